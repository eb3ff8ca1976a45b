#include "linalg/fold.h"

#include "linalg/fold_kernel.h"

static cs_lines contiguous_if_possible(cs_lines a) {
    return a.across && a.rows == 1 ? (cs_lines){a.cols, 1, a.data, false} : a;
}

void cs_fold(cs_fold_kind kind, cs_lines a, const double *shifts, double *out) {
    CS_DISPATCH(cs_folds)->fold[kind](contiguous_if_possible(a), shifts, out);
}

void cs_find_in_lines(cs_lines a, double *values) {
    CS_DISPATCH(cs_folds)->find(contiguous_if_possible(a), values);
}
