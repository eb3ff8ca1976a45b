/* Functions of one and two numbers, applied to every entry. A test gives 1 or 0. An entry's result depends on
 * its value alone, never on its position. */
#pragma once

#include <stddef.h>

/* clang-format off */
/* Those that the C library computes, in vector form where it has one, to within 4 units in the last place. */
#define CS_LIBRARY_FUNCTIONS(X) \
    X(exp) X(expm1) X(log) X(log1p) X(log2) X(sin) X(cos) X(tan) X(asin) X(acos) X(atan) \
    X(sinh) X(cosh) X(asinh) X(acosh) X(atanh) X(erf) X(erfc)
#define CS_LIBRARY_OPERATIONS(X) X(pow) X(atan2) X(hypot)

#define CS_FUNCTIONS(X) \
    CS_LIBRARY_FUNCTIONS(X) X(log10) X(tanh) \
    X(abs) X(sqrt) X(sign) X(floor) X(ceil) X(round) X(sigmoid) X(isnan) X(isinf) X(isfinite)
#define CS_OPERATIONS(X) \
    CS_LIBRARY_OPERATIONS(X) X(add) X(subtract) X(times) X(divide) X(mod) X(minimum) X(maximum) \
    X(lt) X(le) X(gt) X(ge) X(eq) X(ne) X(both) X(either) X(differ)

#define CS_ENUMERATE_EACH(name) CS_EACH_##name,
typedef enum { CS_FUNCTIONS(CS_ENUMERATE_EACH) CS_FUNCTION_COUNT } cs_function;
typedef enum { CS_OPERATIONS(CS_ENUMERATE_EACH) CS_OPERATION_COUNT } cs_operation;
/* clang-format on */

/* A matrix that is repeated along any dimension of size 1. */
typedef struct {
    int rows, cols;
    const double *data;
} cs_operand;

static inline double cs_operand_at(cs_operand a, int row, int col) {
    return a.data[(a.rows == 1 ? 0 : row) + (a.cols == 1 ? 0 : (size_t)col * a.rows)];
}

/* out = function(x). out may be x. Returns whether any result is NaN. */
bool cs_apply(cs_function function, size_t count, const double *x, double *out);

/* out = operation(a, b), where a step is 1 for a run of `count` values and 0 for a single one. out may be
 * such a run. Returns whether any result is NaN. */
bool cs_operate(cs_operation operation, size_t count, const double *a, size_t a_step, const double *b,
                size_t b_step, double *out);

/* out (rows × cols) = operation(a, b). out may be an operand of that size. Returns whether any result is NaN.
 */
bool cs_broadcast(cs_operation operation, cs_operand a, cs_operand b, int rows, int cols, double *out);

/* out (rows × cols) = a, repeated. */
void cs_expand(cs_operand a, int rows, int cols, double *out);

/* out = yes where test is not zero, and otherwise no. out may be any of them. */
void cs_where(size_t count, const double *test, const double *yes, const double *no, double *out);

void cs_fill(size_t count, double value, double *out);

/* out = whether |a − b| <= absolute + relative max(|a|, |b|), where b_step is 0 for a single b and
 * otherwise 1. An `absolute` of NaN stands for 1e-12 times the largest finite magnitude of them all. */
void cs_close(size_t count, const double *a, const double *b, size_t b_step, double relative, double absolute,
              double *out);
