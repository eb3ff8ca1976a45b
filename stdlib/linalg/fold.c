#include "linalg/fold.h"

#include "linalg/fold_kernel.h"

void cs_fold(cs_fold_kind kind, cs_lines a, const double *shifts, double *out) {
    if (a.across && a.rows == 1) a = (cs_lines){a.cols, 1, a.data, false};
    CS_DISPATCH(cs_folds)->fold[kind](a, shifts, out);
}
