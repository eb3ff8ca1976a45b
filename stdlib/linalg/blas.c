#include "linalg/blas.h"

#include <cblas.h>

void cs_blas_set_threads(int count) {
    /* After a fork, any call starts the threads again. */
    if (count != cs_blas_threads()) openblas_set_num_threads(count);
}

int cs_blas_threads() { return openblas_get_num_threads(); }

const char *cs_blas_kernel() { return openblas_get_corename(); }

const char *cs_blas_config() { return openblas_get_config(); }

/* Replaces LAPACK's handler, which prints. The failure still comes back in `info`. */
[[gnu::visibility("default")]] void xerbla_(const char *, const int *, size_t) {}
