#include "linalg/elementwise.h"

#include <math.h>

#include "linalg/dense.h"
#include "linalg/elementwise_kernel.h"

/* Short columns are taken several at a time, with the repeated operand written out in a buffer. */
enum { BUFFER = 512 };

bool cs_apply(cs_function function, size_t count, const double *x, double *out) {
    return CS_DISPATCH(cs_elementwise)->function[function](count, x, out);
}

bool cs_operate(cs_operation operation, size_t count, const double *a, size_t a_step, const double *b,
                size_t b_step, double *out) {
    return CS_DISPATCH(cs_elementwise)->operation[operation](count, a, a_step, b, b_step, out);
}

void cs_where(size_t count, const double *test, const double *yes, const double *no, double *out) {
    CS_DISPATCH(cs_elementwise)->where(count, test, yes, no, out);
}

void cs_fill(size_t count, double value, double *out) {
    CS_DISPATCH(cs_elementwise)->repeat(1, &value, count, out);
}

void cs_expand(cs_operand a, int rows, int cols, double *out) {
    size_t size = (size_t)rows * cols, done = (size_t)rows * a.cols;
    if (size == 0) return;
    if (a.rows == rows)
        cs_copy(done, a.data, out);
    else if (a.cols == cols)
        CS_DISPATCH(cs_elementwise)->repeat(cols, a.data, rows, out);
    else
        cs_fill(done = size, *a.data, out);
    for (size_t block = done; done < size; done += block) {
        if (block < BUFFER) block = done;
        cs_copy(block < size - done ? block : size - done, out, out + done);
    }
}

typedef struct {
    const double *data;
    size_t step;
} run;

static bool is_flat(cs_operand a, int rows, int cols) {
    return (a.rows == rows && a.cols == cols) || (a.rows == 1 && a.cols == 1);
}

/* Columns first … first + count − 1 of the operand. A column, once in the buffer, serves every later call. */
static run columns_of(cs_operand a, int rows, int cols, int first, int count, double *buffer) {
    const double *start = a.data + (a.cols == 1 ? 0 : (size_t)first * a.rows);
    if (count == 1 || is_flat(a, rows, cols)) return (run){start, a.rows > 1 || (a.cols > 1 && count > 1)};
    if (a.cols > 1 || first == 0)
        cs_expand((cs_operand){a.rows, a.cols == 1 ? 1 : count, start}, rows, count, buffer);
    return (run){buffer, 1};
}

bool cs_broadcast(cs_operation operation, cs_operand a, cs_operand b, int rows, int cols, double *out) {
    if (rows == 0 || cols == 0) return false;
    double a_buffer[BUFFER], b_buffer[BUFFER];
    int together = is_flat(a, rows, cols) && is_flat(b, rows, cols) ? cols
                   : rows > BUFFER / 8                              ? 1
                                                                    : BUFFER / rows;
    bool missing = false;
    for (int first = 0, count; first < cols; first += count) {
        count = cols - first < together ? cols - first : together;
        run x = columns_of(a, rows, cols, first, count, a_buffer),
            y = columns_of(b, rows, cols, first, count, b_buffer);
        missing |= cs_operate(operation, (size_t)rows * count, x.data, x.step, y.data, y.step,
                              out + (size_t)first * rows);
    }
    return missing;
}

static double largest_finite(size_t count, const double *x) {
    double largest = cs_max_abs(count, x);
    if (isfinite(largest)) return largest;
    largest = 0;
    for (size_t i = 0; i < count; i++)
        if (isfinite(x[i])) largest = fmax(largest, fabs(x[i]));
    return largest;
}

void cs_close(size_t count, const double *a, const double *b, size_t b_step, double relative, double absolute,
              double *out) {
    if (isnan(absolute))
        absolute = 1e-12 * fmax(largest_finite(count, a), largest_finite(b_step ? count : 1, b));
    for (size_t i = 0; i < count; i++) {
        double x = a[i], y = b[i * b_step], gap = fabs(x - y);
        out[i] = x == y ||
                 (gap < INFINITY && gap <= absolute + relative * (fabs(x) > fabs(y) ? fabs(x) : fabs(y)));
    }
}
