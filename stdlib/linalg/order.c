#include "linalg/order.h"

#include <math.h>
#include <stdint.h>

#include "linalg/dense.h"
#include "linalg/sort_kernel.h"

typedef struct {
    size_t length;
    double *values;
    bool descending, skip_missing;
    int level_count;
    const double *levels;
} line_job;

/* Applies `each` to every line as a contiguous run, whose result has `results` entries. */
static cs_status for_each_line(cs_arena *arena, cs_lines a, int results, line_job job,
                               void (*each)(const line_job *, const double *, double *), double *out) {
    CS_ARENA_SCOPE(arena);
    size_t count = cs_line_count(a);
    bool transposed = a.across && a.rows > 1;
    job.length = cs_line_length(a);
    job.values = cs_arena_doubles(arena, job.level_count > 0 ? job.length : 0);
    double *columns = transposed ? cs_arena_doubles(arena, count * job.length) : nullptr;
    double *runs = transposed ? cs_arena_doubles(arena, count * results) : out;
    if (arena->exhausted) return CS_ENOMEM;
    if (transposed) cs_transpose(a.rows, a.cols, a.data, columns);
    for (size_t k = 0; k < count; k++)
        each(&job, (transposed ? columns : a.data) + k * job.length, runs + k * results);
    if (transposed) cs_transpose(results, a.rows, runs, out);
    return CS_OK;
}

static void sort_all(size_t count, double *x) { CS_DISPATCH(cs_sorter)->sort(count, x, 0, (ptrdiff_t)count); }

static void sort_line(const line_job *job, const double *x, double *out) {
    size_t count = cs_copy_present(job->length, x, 1, out);
    if (job->descending) cs_scale(count, -1, out);
    sort_all(count, out);
    if (job->descending) cs_scale(count, -1, out);
    while (count < job->length) out[count++] = NAN;
}

cs_status cs_sort(cs_arena *arena, cs_lines a, bool descending, double *out) {
    return for_each_line(arena, a, cs_line_length(a), (line_job){.descending = descending}, sort_line, out);
}

/* A key is a positive double whose bits are some leading bits of an entry's rank, and then its position. */
enum { KEY_BITS = 61 };
typedef union {
    double value;
    uint64_t bits;
} number;

static uint64_t bits_of(double x) { return (number){.value = x}.bits; }

/* A whole number that rises as the entry does, or falls. */
static uint64_t rank_of(double x, bool descending) {
    uint64_t bits = bits_of((descending ? -x : x) + 0);
    return isnan(x) ? UINT64_MAX : bits ^ ((uint64_t)((int64_t)bits >> 63) | 1ULL << 63);
}

/* Sorts keys that agree in the first `used` bits of their ranks by the next bits, and then likewise any that
 * tie. */
static void sort_keys(const line_job *job, const double *x, size_t count, double *keys, int used,
                      int position_bits) {
    uint64_t position_mask = (1ULL << position_bits) - 1;
    for (size_t i = 0; i < count; i++) {
        uint64_t position = used == 0 ? i : bits_of(keys[i]) & position_mask;
        uint64_t leading = rank_of(x[position], job->descending) << used >> (64 - KEY_BITS);
        keys[i] = (number){.bits = 1ULL << KEY_BITS | (leading & ~position_mask) | position}.value;
    }
    sort_all(count, keys);
    used += KEY_BITS - position_bits;
    for (size_t first = 0, end = 1; used < 64 && first < count; first = end++) {
        while (end < count && (bits_of(keys[end]) ^ bits_of(keys[first])) <= position_mask) end++;
        if (end - first > 1) sort_keys(job, x, end - first, keys + first, used, position_bits);
    }
}

static void argsort_line(const line_job *job, const double *x, double *out) {
    int position_bits = 64 - __builtin_clzll(job->length | 1);
    sort_keys(job, x, job->length, out, 0, position_bits);
    for (size_t i = 0; i < job->length; i++)
        out[i] = (int)(bits_of(out[i]) & ((1ULL << position_bits) - 1)) + 1;
}

cs_status cs_argsort(cs_arena *arena, cs_lines a, bool descending, double *out) {
    return for_each_line(arena, a, cs_line_length(a), (line_job){.descending = descending}, argsort_line,
                         out);
}

static void quantiles_of_line(const line_job *job, const double *x, double *out) {
    size_t count = cs_copy_present(job->length, x, 1, job->values);
    if (count == 0 || (count < job->length && !job->skip_missing)) {
        for (int k = 0; k < job->level_count; k++) out[k] = NAN;
        return;
    }
    double last = (double)count - 1, lowest = 1, highest = 0;
    for (int k = 0; k < job->level_count; k++) {
        lowest = fmin(lowest, job->levels[k]);
        highest = fmax(highest, job->levels[k]);
    }
    CS_DISPATCH(cs_sorter)->sort(count, job->values, (ptrdiff_t)(lowest * last),
                                 (ptrdiff_t)(highest * last) + 2);
    for (int k = 0; k < job->level_count; k++) {
        double place = job->levels[k] * last, share = place - (int)place;
        const double *pair = job->values + (int)place;
        out[k] = share == 0 || pair[0] == pair[1] ? pair[0] : (1 - share) * pair[0] + share * pair[1];
    }
}

cs_status cs_quantiles(cs_arena *arena, cs_lines a, int count, const double *levels, bool skip_missing,
                       double *out) {
    if (count == 0) return CS_OK;
    line_job job = {.skip_missing = skip_missing, .level_count = count, .levels = levels};
    return for_each_line(arena, a, count, job, quantiles_of_line, out);
}
