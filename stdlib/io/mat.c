#include "io/mat.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <matio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/pool.h"
#include "io/elements.h"
#include "io/process.h"

enum { PIECE = 1 << 13 /* doubles, which fill a pipe */ };

/* Loading matio takes longer than starting costate, so it waits for the first MAT file. The Makefile
 * names the version whose header was compiled. */
#ifndef MATIO_SONAME
#define MATIO_SONAME "libmatio.so"
#endif

/* clang-format off */
#define MATIO_FUNCTIONS(X) X(Mat_LogInitFunc) X(Mat_Open) X(Mat_GetVersion) X(Mat_VarReadNextInfo) \
    X(Mat_VarReadDataAll) X(Mat_VarReadDataLinear) X(Mat_VarFree)
/* clang-format on */
#define DECLARE(name) typeof(name) *(name);
static struct {
    MATIO_FUNCTIONS(DECLARE)
} matio;

static cs_status load_matio(cs_input *input) {
    static void *library;
    if (library) return CS_OK;
    if (!(library = dlopen(MATIO_SONAME, RTLD_LAZY)))
        return cs_refuse(input, 0, "MAT files need the matio library: %s", dlerror());
#define FIND(name) *(void **)&matio.name = dlsym(library, #name);
    MATIO_FUNCTIONS(FIND)
    return CS_OK;
}

typedef struct {
    cs_input *input;
    const cs_variable *wanted; /* null to list them all */
    double *data;              /* in the caller */
    mat_t *file;               /* in the worker, like the rest */
    matvar_t *variable;
    cs_buffer reply;
} mat_job;

/* A reply is this and then its payload, which for a failure is the cause. */
typedef int64_t reply_status;

static char complaint[CS_CAUSE_SIZE / 2];

static void on_complaint(int level, char *message) {
    if (level <= MATIO_LOG_LEVEL_WARNING && !*complaint)
        snprintf(complaint, sizeof complaint, "%.*s", (int)strcspn(message, "\n"), message);
}

static cs_status refuse_damage(const mat_job *job) {
    return cs_refuse(job->input, 0,
                     "the MAT file is damaged, or refers to other files, which is not allowed%s%s",
                     *complaint ? "; matio says: " : "", complaint);
}

static cs_status open_confined(mat_job *job) {
    const double spare_bytes = 1 << 28, least_seconds = 10, bytes_a_second = 5e7;
    double bytes = job->input->most_bytes;
    char pages[32] = {};
    int usage = open("/proc/self/statm", O_RDONLY);
    if (usage >= 0 && read(usage, pages, sizeof pages - 1) > 0)
        cs_lower_limit(RLIMIT_AS, strtod(pages, nullptr) * getpagesize() + 2 * bytes + spare_bytes);
    cs_lower_limit(RLIMIT_CPU, least_seconds + bytes / bytes_a_second);
    cs_lower_limit(RLIMIT_CORE, 0);
    close(STDERR_FILENO); /* HDF5 and malloc print their failures */
    open("/dev/null", O_WRONLY);
    matio.Mat_LogInitFunc("costate", on_complaint);
    job->file = matio.Mat_Open(job->input->path, MAT_ACC_RDONLY);
    if (!cs_lower_limit(RLIMIT_NOFILE, 0)) return CS_ESYSTEM;
    return job->file ? CS_OK : refuse_damage(job);
}

static bool is_vector(const matvar_t *variable) {
    return variable->rank == 2 && (variable->dims[0] <= 1 || variable->dims[1] <= 1);
}

static bool holds_strings(const matvar_t *variable) {
    matvar_t *const *cells = variable->data;
    if (!is_vector(variable) || !cells) return false;
    for (size_t i = 0; i < variable->dims[0] * variable->dims[1]; i++) {
        if (!cells[i] || cells[i]->rank != 2) return false;
        bool is_empty = cells[i]->dims[0] == 0 || cells[i]->dims[1] == 0;
        if (!is_empty && (cells[i]->class_type != MAT_C_CHAR || cells[i]->dims[0] > 1)) return false;
    }
    return true;
}

static cs_variable describe(const matvar_t *found) {
    cs_variable variable = {};
    int64_t extents[2] = {};
    int rank = found->dims ? found->rank : 0;
    while (rank > 2 && found->dims[rank - 1] == 1) rank--;
    for (int i = 0; i < 2 && i < rank; i++) extents[i] = (int64_t)found->dims[i];
    cs_describe_array(&variable, rank, extents);
    if (found->class_type == MAT_C_CELL)
        cs_set_kind(&variable, rank && holds_strings(found) ? CS_STRINGS_KIND : "cell array");
    else if (found->class_type == MAT_C_CHAR)
        cs_set_kind(&variable, "string");
    else if (found->class_type == MAT_C_STRUCT)
        cs_set_kind(&variable, "struct");
    else if (found->class_type < MAT_C_SPARSE || found->class_type > MAT_C_UINT64)
        cs_set_kind(&variable, "MATLAB object");
    else if (found->isComplex)
        cs_set_kind(&variable, "complex array");
    return variable;
}

static cs_status list_variables(mat_job *job) {
    matvar_t *found;
    for (int64_t position = 0; (found = matio.Mat_VarReadNextInfo(job->file)); position++) {
        cs_variable variable = describe(found);
        variable.position = position;
        /* MATLAB keeps the insides of its objects in a variable without a name. */
        if (found->name && *found->name)
            CS_TRY(cs_add_variable(job->input, &variable, (cs_bytes){found->name, strlen(found->name)}));
        matio.Mat_VarFree(found);
        *complaint = '\0';
    }
    if (*complaint) return refuse_damage(job);
    return cs_buffer_append(&job->reply, job->input->variables.data, job->input->variables.size);
}

static bool is_read_in_pieces(const mat_job *job) {
    return matio.Mat_GetVersion(job->file) == MAT_FT_MAT5 &&
           job->variable->compression == MAT_COMPRESSION_NONE && job->variable->class_type == MAT_C_DOUBLE;
}

static cs_status find_variable(mat_job *job) {
    for (int64_t position = 0; position <= job->wanted->position; position++) {
        if (job->variable) matio.Mat_VarFree(job->variable);
        *complaint = '\0';
        if (!(job->variable = matio.Mat_VarReadNextInfo(job->file))) return refuse_damage(job);
    }
    cs_variable found = describe(job->variable);
    if (found.rows != job->wanted->rows || found.cols != job->wanted->cols ||
        strcmp(found.kind, job->wanted->kind) != 0)
        return cs_refuse(job->input, 0, "the file changed while it was read");
    if (is_read_in_pieces(job)) return CS_OK;
    return matio.Mat_VarReadDataAll(job->file, job->variable) != 0 || *complaint ? refuse_damage(job) : CS_OK;
}

static cs_element element_of(const matvar_t *variable) {
    static const cs_element by_type[] = {[MAT_T_INT8] = {'i', 1, false},   [MAT_T_UINT8] = {'u', 1, false},
                                         [MAT_T_INT16] = {'i', 2, false},  [MAT_T_UINT16] = {'u', 2, false},
                                         [MAT_T_INT32] = {'i', 4, false},  [MAT_T_UINT32] = {'u', 4, false},
                                         [MAT_T_SINGLE] = {'f', 4, false}, [MAT_T_DOUBLE] = {'f', 8, false},
                                         [MAT_T_INT64] = {'i', 8, false},  [MAT_T_UINT64] = {'u', 8, false}};
    return by_type[(unsigned)variable->data_type <= MAT_T_UINT64 ? variable->data_type : MAT_T_UNKNOWN];
}

/* The entries from `start` of a sparse matrix, in the order of a dense one. */
static cs_status expand_sparse(const mat_job *job, size_t start, size_t count, double *values) {
    const mat_sparse_t *sparse = job->variable->data;
    cs_element element = element_of(job->variable);
    size_t rows = job->wanted->rows;
    memset(values, 0, count * sizeof *values);
    if (sparse->njc != job->wanted->cols + 1) return refuse_damage(job);
    for (size_t j = start / rows; j * rows < start + count; j++)
        for (size_t k = sparse->jc[j]; k < sparse->jc[j + 1]; k++) {
            if (k >= sparse->nir || k >= sparse->ndata || sparse->ir[k] >= rows || !element.size)
                return refuse_damage(job);
            size_t at = sparse->ir[k] + j * rows - start;
            if (at < count)
                cs_convert_elements(element, (char *)sparse->data + k * element.size, 1, values + at);
        }
    return CS_OK;
}

static size_t piece_size(const mat_job *job, int piece) {
    size_t left = job->wanted->rows * job->wanted->cols - (size_t)piece * PIECE;
    return left < PIECE ? left : PIECE;
}

static cs_status send_piece(mat_job *job, int piece) {
    matvar_t *variable = job->variable;
    size_t start = (size_t)piece * PIECE, count = piece_size(job, piece);
    CS_TRY(cs_buffer_reserve(&job->reply, count * sizeof(double)));
    double *values = (double *)(job->reply.data + job->reply.size);
    job->reply.size += count * sizeof(double);
    if (is_read_in_pieces(job)) {
        bool failed =
            matio.Mat_VarReadDataLinear(job->file, variable, values, (int)start, 1, (int)count) != 0;
        return failed || *complaint ? refuse_damage(job) : CS_OK;
    }
    if (!variable->data) return refuse_damage(job);
    if (variable->class_type == MAT_C_SPARSE) return expand_sparse(job, start, count, values);
    cs_element element = element_of(variable);
    if (!element.size || variable->nbytes < (start + count) * element.size) return refuse_damage(job);
    cs_convert_elements(element, (char *)variable->data + start * element.size, count, values);
    return CS_OK;
}

/* The worker cannot load a converter for UTF-16, so it sends each string as it is, after this. */
typedef struct {
    uint32_t size, unit;
} string_header;

static cs_status send_strings(mat_job *job) {
    matvar_t *const *cells = job->variable->data;
    for (int64_t i = 0; i < job->wanted->rows * job->wanted->cols; i++) {
        bool is_empty = !cells[i]->data || cells[i]->dims[0] == 0 || cells[i]->dims[1] == 0;
        string_header header = {is_empty ? 0 : cells[i]->nbytes, cells[i]->data_size};
        CS_TRY(cs_buffer_append(&job->reply, &header, sizeof header));
        CS_TRY(cs_buffer_append(&job->reply, cells[i]->data, header.size));
    }
    return CS_OK;
}

static cs_status receive_strings(cs_input *input, cs_bytes reply) {
    for (string_header header; reply.size >= sizeof header;) {
        memcpy(&header, reply.data, sizeof header);
        if (header.size > reply.size - sizeof header) return CS_ESYSTEM;
        cs_bytes text = {reply.data + sizeof header, header.size};
        CS_TRY(cs_add_label(input, CS_ROWS, text, header.unit == 2 ? "UTF-16" : "UTF-8", 0));
        reply = (cs_bytes){text.data + text.size, reply.size - sizeof header - text.size};
    }
    return CS_OK;
}

static cs_status answer(mat_job *job, int task) {
    if (task == 0) CS_TRY(open_confined(job));
    if (!job->file) return CS_EFORMAT;
    if (!job->wanted) return list_variables(job);
    if (task == 0) CS_TRY(find_variable(job));
    return cs_is_matrix(job->wanted) ? send_piece(job, task) : send_strings(job);
}

static cs_status work(void *context, cs_arena *, int task, cs_bytes *result) {
    mat_job *job = context;
    reply_status status = CS_OK;
    job->reply.size = 0;
    CS_TRY(cs_buffer_append(&job->reply, &status, sizeof status));
    if ((status = answer(job, task)) != CS_OK) {
        job->file = nullptr;
        job->reply.size = 0;
        CS_TRY(cs_buffer_append(&job->reply, &status, sizeof status));
        CS_TRY(cs_buffer_append(&job->reply, job->input->cause, strlen(job->input->cause)));
    }
    *result = cs_buffer_bytes(&job->reply);
    return CS_OK;
}

static cs_status receive_variables(cs_input *input, cs_bytes reply) {
    cs_variable variable;
    for (size_t at = 0; at + sizeof variable <= reply.size; at += sizeof variable) {
        memcpy(&variable, reply.data + at, sizeof variable);
        variable.kind[CS_KIND_SIZE - 1] = '\0';
        CS_TRY(cs_add_variable(input, &variable,
                               (cs_bytes){variable.name, strnlen(variable.name, CS_NAME_SIZE)}));
    }
    return CS_OK;
}

static cs_status collect(void *context, int task, cs_bytes reply) {
    mat_job *job = context;
    reply_status status;
    if (reply.size < sizeof status) return CS_ESYSTEM;
    memcpy(&status, reply.data, sizeof status);
    reply = (cs_bytes){reply.data + sizeof status, reply.size - sizeof status};
    if (status == CS_EFORMAT) return cs_refuse(job->input, 0, "%.*s", (int)reply.size, reply.data);
    if (status != CS_OK) return (cs_status)status;
    if (!job->wanted) return receive_variables(job->input, reply);
    if (!cs_is_matrix(job->wanted)) return receive_strings(job->input, reply);
    if (task < 0 || (int64_t)task * PIECE >= job->wanted->rows * job->wanted->cols ||
        reply.size != piece_size(job, task) * sizeof(double))
        return CS_ESYSTEM;
    memcpy(job->data + (size_t)task * PIECE, reply.data, reply.size);
    return CS_OK;
}

static cs_status lost(void *context, int, int wait_status) {
    bool timed_out = WIFSIGNALED(wait_status) && WTERMSIG(wait_status) == SIGKILL;
    return cs_refuse(((mat_job *)context)->input, 0, "the MAT file is damaged: matio %s",
                     timed_out ? "ran past its limit of time or memory" : "crashed on it");
}

static cs_status run(mat_job *job, int tasks) {
    if (!job->input->path) return cs_refuse(job->input, 0, "a MAT file cannot be read from a pipe");
    CS_TRY(load_matio(job->input));
    cs_arena arena = {};
    cs_status status = cs_pool_run(&arena, &(cs_pool_job){tasks, 1, true, job, work, collect, lost});
    cs_arena_free(&arena);
    return status;
}

static uint32_t word_at(const unsigned char *bytes, bool big_endian) {
    uint32_t word = 0;
    for (int i = 0; i < 4; i++) word = word << 8 | bytes[big_endian ? i : 3 - i];
    return word;
}

/* matio takes a short file's end for the end of its variables, and pads the last one. */
static cs_status check_length(cs_input *input) {
    unsigned char head[128] = {};
    if (fseeko(input->stream, 0, SEEK_SET) != 0) return CS_ESYSTEM;
    bool is_version_4 = fread(head, 1, sizeof head, input->stream) < sizeof head || memchr(head, 0, 4);
    bool big_endian = is_version_4 ? word_at(head, false) >= 5000 : head[126] == 'M';
    if (!is_version_4 && head[big_endian ? 124 : 125] != 1) return CS_OK; /* HDF5 checks its own */
    size_t tag_size = is_version_4 ? 20 : 8;
    double at = is_version_4 ? 0 : sizeof head, size = (double)input->size;
    for (int count = 0; at < size && count <= CS_MOST_VARIABLES; count++) {
        if (fseeko(input->stream, (off_t)at, SEEK_SET) != 0) return CS_ESYSTEM;
        at += (double)tag_size;
        if (fread(head, 1, tag_size, input->stream) < tag_size) break;
        double length = word_at(head + 4, big_endian);
        if (is_version_4) {
            static const int sizes[10] = {8, 4, 4, 2, 2, 1};
            length *= word_at(head + 8, big_endian) * (1.0 + word_at(head + 12, big_endian));
            length = length * sizes[word_at(head, big_endian) / 10 % 10] + word_at(head + 16, big_endian);
        }
        at += length;
    }
    return at <= size ? CS_OK
                      : cs_refuse(input, 0, "the MAT file is cut short: it needs %.0f bytes, but has %.0f",
                                  at, size);
}

static cs_status list_mat(cs_input *input) {
    CS_TRY(check_length(input));
    return run(&(mat_job){.input = input}, 1);
}

static cs_status read_mat(cs_input *input, const cs_variable *variable) {
    mat_job job = {.input = input, .wanted = variable};
    if (!cs_is_matrix(variable)) return run(&job, 1);
    CS_TRY(cs_new_matrix(input, variable->rows, variable->cols, &job.data));
    return run(&job, (int)((variable->rows * variable->cols + PIECE - 1) / PIECE));
}

const cs_container cs_mat = {list_mat, read_mat};
