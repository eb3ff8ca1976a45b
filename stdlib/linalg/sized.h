/* The operations of batch.h for *_kernel.c files: inlined and unrolled when the sizes are `fixed` at compile
 * time. */
#pragma once

#include "linalg/batch.h"
#include "linalg/simd.h"

CS_INLINE void cs_sized_batch_times(bool fixed, int n, int count, double alpha, const double *batch,
                                    const double *x, double beta, double *out) {
    if (!fixed)
        cs_batch_times(n, count, alpha, batch, x, beta, out);
    else if (count == 1)
        cs_inline_product(cs_plain_product(n, n, n, alpha, batch, x, beta, out));
    else /* a row at a time, so that loads line up with the stores of cs_sized_times_batch */
        for (int i = 0; i < n; i++)
            cs_inline_product((cs_product){count, n, n, alpha, beta, batch + i * count, x, out + i * count,
                                           count * n, 1, n, count * n});
}

CS_INLINE void cs_sized_times_batch(bool fixed, int n, int count, double alpha, const double *x,
                                    const double *batch, double beta, double *out) {
    if (!fixed)
        cs_times_batch(n, count, alpha, x, batch, beta, out);
    else if (count == 1)
        cs_inline_product(cs_plain_product(n, n, n, alpha, x, batch, beta, out));
    else
        for (int j = 0; j < n; j++)
            cs_inline_product((cs_product){count, n, n, alpha, beta, batch + j * count * n, x,
                                           out + j * count * n, count, n, 1, count});
}

CS_INLINE void cs_sized_transpose(bool fixed, int n, int count, const double *restrict batch,
                                  double *restrict out) {
    if (!fixed)
        cs_batch_transpose(n, count, batch, out);
    else
        for (int j = 0; j < n; j++)
            for (int i = 0; i < n; i++)
                cs_copy(count, batch + count * (i + n * j), out + count * (j + n * i));
}
