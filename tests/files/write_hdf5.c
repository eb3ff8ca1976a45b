/* write_hdf5 CHUNKED LINK STORAGE RAW writes three MAT 7.3 files with a variable X: compressed in the file
 * itself, as a link to the first file, and stored in the file RAW. */
#include <hdf5.h>
#include <stdio.h>

static void write_file(const char *path, hid_t layout, const char *link_target) {
    hid_t creation = H5Pcreate(H5P_FILE_CREATE);
    H5Pset_userblock(creation, 512);
    hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, creation, H5P_DEFAULT);
    if (link_target) {
        H5Lcreate_external(link_target, "/X", file, "X", H5P_DEFAULT, H5P_DEFAULT);
    } else {
        hid_t space = H5Screate_simple(2, (hsize_t[]){3, 2}, nullptr), text = H5Tcopy(H5T_C_S1);
        hid_t data = H5Dcreate2(file, "X", H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, layout, H5P_DEFAULT);
        H5Dwrite(data, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, (double[]){1, 2, 3, 4, 5, 6});
        H5Tset_size(text, 6);
        hid_t class = H5Acreate2(data, "MATLAB_class", text, H5Screate(H5S_SCALAR), H5P_DEFAULT, H5P_DEFAULT);
        H5Awrite(class, text, "double");
        H5Aclose(class);
        H5Dclose(data);
    }
    H5Fclose(file);
    FILE *stream = fopen(path, "r+b");
    fprintf(stream, "%-124s%c\2IM", "MATLAB 7.3 MAT-file", 0);
    fclose(stream);
}

int main(int count, char **paths) {
    if (count != 5) return 1;
    hid_t chunked = H5Pcreate(H5P_DATASET_CREATE), external = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(chunked, 2, (hsize_t[]){2, 1});
    H5Pset_deflate(chunked, 3);
    H5Pset_external(external, paths[4], 0, 48);
    write_file(paths[1], chunked, nullptr);
    write_file(paths[2], H5P_DEFAULT, paths[1]);
    write_file(paths[3], external, nullptr);
    return 0;
}
