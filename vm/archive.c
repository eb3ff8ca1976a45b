/* Zip archives in memory, for study files. vm/study/archive.lua checks the names. */
#include <sys/stat.h>
#include <zip.h>

#include "bindings/fields.h"
#include "bindings/workspace.h"
#include "io/atomic.h"
#include "io/zip.h"

typedef struct {
    FILE *stream;
    cs_zip zip;
} open_archive;

static int close_archive(lua_State *L) {
    open_archive *archive = lua_touserdata(L, 1);
    cs_zip_close(&archive->zip);
    if (archive->stream) fclose(archive->stream);
    return 0;
}

static bool is_plain_entry(const cs_zip *zip, int index) {
    zip_uint8_t system;
    zip_uint32_t attributes;
    if (zip_file_get_external_attributes(zip->archive, index, 0, &system, &attributes) != 0) return false;
    mode_t kind = attributes >> 16 & S_IFMT;
    return kind == 0 || kind == S_IFREG || kind == S_IFDIR;
}

static void check_zip(lua_State *L, const cs_zip *zip, const char *path, cs_status status) {
    if (status == CS_EFORMAT) cs_raise(L, "%s is refused: %s", path, zip->cause);
    cs_check_status(L, path, status);
}

/* read(path, most_bytes) returns a list of {name, content, plain}. `plain` is false for a link or a device.
 */
static int archive_read(lua_State *L) {
    const char *path = luaL_checkstring(L, 1);
    uint64_t most_bytes = luaL_checkinteger(L, 2);
    open_archive *archive = lua_newuserdatauv(L, sizeof *archive, 0);
    *archive = (open_archive){};
    lua_newtable(L);
    lua_pushcfunction(L, close_archive);
    lua_setfield(L, -2, "__close");
    lua_setmetatable(L, -2);
    lua_toclose(L, -1);
    if (!(archive->stream = fopen(path, "rbe"))) return luaL_fileresult(L, false, path);
    cs_zip *zip = &archive->zip;
    check_zip(L, zip, path, cs_zip_open(zip, archive->stream, most_bytes));

    cs_arena *arena = cs_push_arena(L);
    lua_newtable(L);
    for (int i = 0; i < zip->count; i++) {
        cs_bytes content;
        check_zip(L, zip, path, cs_zip_read(zip, i, arena, &content));
        lua_newtable(L);
        cs_set_string(L, "name", cs_zip_entry_at(zip, i).name);
        cs_set_boolean(L, "plain", is_plain_entry(zip, i));
        lua_pushlstring(L, content.data, content.size);
        lua_setfield(L, -2, "content");
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}

/* write(path, names, contents) replaces the file whole, or not at all. */
static int archive_write(lua_State *L) {
    const char *path = luaL_checkstring(L, 1);
    int count = (int)luaL_len(L, 2);
    cs_zip_member *members = lua_newuserdatauv(L, count * sizeof *members, 0);
    for (int i = 0; i < count; i++, lua_pop(L, 2)) {
        lua_geti(L, 2, i + 1);
        lua_geti(L, 3, i + 1);
        members[i] = (cs_zip_member){.name = luaL_checkstring(L, -2)};
        members[i].content.data = luaL_checklstring(L, -1, &members[i].content.size);
    }
    cs_atomic_file file;
    cs_status status = cs_atomic_open(&file, path);
    if (status == CS_OK) status = cs_atomic_close(&file, cs_zip_write(file.stream, members, count, true));
    if (status != CS_ESYSTEM) cs_check_status(L, path, status);
    return luaL_fileresult(L, status == CS_OK, path);
}

int luaopen_vm_native_archive(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"read", archive_read}, {"write", archive_write}, {nullptr, nullptr}};
    luaL_newlib(L, functions);
    return 1;
}
