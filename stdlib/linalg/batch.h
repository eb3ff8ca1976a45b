/* A batch is `count` n × n matrices, interleaved: entry (i, j) of matrix k is at k + count (i + n j).
 * Vectors then run across the batch, which keeps them full however small n is. A batch of one is a plain
 * matrix. Outputs alias no input. */
#pragma once

#include <stdbool.h>

#include "linalg/dense.h"

/* out_k = alpha batch_k x + beta out_k */
static inline void cs_batch_times(int n, int count, double alpha, const double *batch, const double *x,
                                  double beta, double *out) {
    cs_gemm(CS_NN, count * n, n, n, alpha, batch, x, beta, out);
}

/* out_k = alpha x batch_k + beta out_k */
static inline void cs_times_batch(int n, int count, double alpha, const double *x, const double *batch,
                                  double beta, double *out) {
    if (count == 1)
        cs_gemm(CS_NN, n, n, n, alpha, x, batch, beta, out);
    else
        for (int j = 0; j < n; j++)
            cs_gemm(CS_NT, count, n, n, alpha, batch + j * count * n, x, beta, out + j * count * n);
}

/* out_k = batch_kᵀ */
static inline void cs_batch_transpose(int n, int count, const double *restrict batch, double *restrict out) {
    if (count == 1)
        cs_transpose(n, n, batch, out);
    else
        for (int j = 0; j < n; j++)
            for (int i = 0; i < n; i++)
                for (int k = 0; k < count; k++) out[k + count * (j + n * i)] = batch[k + count * (i + n * j)];
}
