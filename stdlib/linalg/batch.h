/* A batch is `count` n × n matrices, interleaved: entry (i, j) of matrix k is at k + count (i + n j).
 * Vectors then run across the batch, which keeps them full however small n is. A batch of one is a plain
 * matrix. For *_kernel.c files: these unroll when the sizes are `fixed` at compile time. Outputs alias no
 * input. */
#pragma once

#include "linalg/dense.h"
#include "linalg/simd.h"

/* out_k = alpha batch_k x + beta out_k */
CS_INLINE void cs_batch_times(bool fixed, int n, int count, double alpha, const double *batch,
                              const double *x, double beta, double *out) {
    if (!fixed)
        cs_gemm(CS_NN, count * n, n, n, alpha, batch, x, beta, out);
    else if (count == 1)
        cs_inline_product(cs_plain_product(n, n, n, alpha, batch, x, beta, out));
    else /* a row at a time, so that loads line up with the stores of cs_times_batch */
        for (int i = 0; i < n; i++)
            cs_inline_product((cs_product){count, n, n, alpha, beta, batch + i * count, x, out + i * count,
                                           count * n, 1, n, count * n});
}

/* out_k = alpha x batch_k + beta out_k */
CS_INLINE void cs_times_batch(bool fixed, int n, int count, double alpha, const double *x,
                              const double *batch, double beta, double *out) {
    if (count == 1) {
        cs_batch_times(fixed, n, 1, alpha, x, batch, beta, out);
        return;
    }
    for (int at = 0; at < n * count * n; at += count * n) {
        if (fixed)
            cs_inline_product(
                (cs_product){count, n, n, alpha, beta, batch + at, x, out + at, count, n, 1, count});
        else
            cs_gemm(CS_NT, count, n, n, alpha, batch + at, x, beta, out + at);
    }
}

/* out_k = batch_kᵀ */
CS_INLINE void cs_batch_transpose(bool fixed, int n, int count, const double *restrict batch,
                                  double *restrict out) {
    if (!fixed && count == 1)
        cs_transpose(n, n, batch, out);
    else
        for (int j = 0; j < n; j++)
            for (int i = 0; i < n; i++)
                cs_copy(count, batch + count * (i + n * j), out + count * (j + n * i));
}
