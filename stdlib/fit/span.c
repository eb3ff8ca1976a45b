#include "fit/span.h"

#include <float.h>
#include <math.h>

#include "core/cancel.h"
#include "linalg/dense.h"
#include "linalg/spectral.h"
#include "linalg/triangle.h"

/* The eigenvectors of XᵀX give the SVD several times faster, but leave U orthonormal only to ε cond(X)². */
constexpr double LARGEST_SQUARED_CONDITION = 2.5e5;

/* `tall` is the factor on X's longer side, and `square` the other. CS_ESINGULAR if X needs a true SVD. */
static cs_status span_from_gram(cs_arena *arena, int rows, int cols, const double *X, double *tall, double *s,
                                double *square) {
    CS_ARENA_SCOPE(arena);
    bool is_tall = rows >= cols;
    int k = is_tall ? cols : rows, length = is_tall ? rows : cols;
    double *vectors = cs_arena_doubles(arena, (size_t)k * k), *values = cs_arena_doubles(arena, k);
    if (arena->exhausted) return CS_ENOMEM;
    cs_gram(is_tall, k, length, 1, X, vectors);
    if (cs_eigh(arena, k, vectors, true, values) != CS_OK || values[0] < 0x1p-900 ||
        values[0] * LARGEST_SQUARED_CONDITION < values[k - 1])
        return CS_ESINGULAR;
    for (size_t j = 0; j < (size_t)k; j++) {
        s[j] = sqrt(values[k - 1 - j]);
        cs_copy(k, vectors + (k - 1 - j) * k, square + j * k);
    }
    for (size_t j = 0; j < (size_t)k; j++) cs_combine(k, 1 / s[j], square + j * k, 0, s, vectors + j * k);
    cs_gemm(is_tall ? CS_NN : CS_TN, length, k, k, 1, X, vectors, 0, tall);
    return CS_OK;
}

cs_status cs_fit_span(cs_arena *arena, int rows, int cols, const double *X, double *U, double *s, double *V,
                      int *rank) {
    int k = *rank = rows < cols ? rows : cols;
    if (k == 0) return CS_OK;
    cs_status status = span_from_gram(arena, rows, cols, X, rows >= cols ? U : V, s, rows >= cols ? V : U);
    if (status != CS_ESINGULAR) return status;

    CS_ARENA_SCOPE(arena);
    double *Vt = cs_arena_doubles(arena, (size_t)k * cols);
    if (arena->exhausted) return CS_ENOMEM;
    CS_TRY(cs_svd(arena, rows, cols, X, U, s, Vt));
    cs_transpose(k, cols, Vt, V);
    while (*rank > 0 && s[*rank - 1] <= s[0] * cs_rank_tolerance(rows, cols)) --*rank;
    return CS_OK;
}

cs_status cs_fit_expand(cs_arena *arena, int n, int r, const double *U, const double *core, double outside,
                        double *out) {
    CS_ARENA_SCOPE(arena);
    double *change = cs_arena_doubles(arena, (size_t)r * r), *half = cs_arena_doubles(arena, (size_t)n * r);
    if (arena->exhausted) return CS_ENOMEM;
    if (r == n) outside = 0; /* nothing lies outside, and a small core keeps its digits */
    cs_copy((size_t)r * r, core, change);
    cs_add_identity(r, -outside, change);
    cs_gemm(CS_NN, n, r, r, 1, U, change, 0, half);
    if (cs_is_symmetric(r, core))
        cs_symmetric_product(n, r, half, U, out);
    else
        cs_gemm(CS_NT, n, n, r, 1, half, U, 0, out);
    cs_add_identity(n, outside, out);
    return CS_OK;
}

/* Every Schur complement of I + U D Uᵀ has the same form, so row i of R is its pivot on the diagonal and
 * gains_iᵀ u_j beyond, where u_j is row j of U. */
cs_status cs_fit_apply_cholesky(cs_arena *arena, int n, int r, const double *U, const double *core, int count,
                                double *X) {
    CS_ARENA_SCOPE(arena);
    double *D = cs_arena_doubles(arena, (size_t)r * r), *pivots = cs_arena_doubles(arena, n);
    double *rows = cs_arena_doubles(arena, (size_t)r * n), *gains = cs_arena_doubles(arena, (size_t)r * n);
    double *tail = cs_arena_doubles(arena, r);
    if (arena->exhausted) return CS_ENOMEM;
    cs_transpose(n, r, U, rows);
    cs_copy((size_t)r * r, core, D);
    cs_add_identity(r, -1, D);
    double rounding = 4 * r * DBL_EPSILON * fmax(1, cs_max_abs((size_t)r * r, core));
    for (size_t i = 0; i < (size_t)n; i++) {
        CS_TRY(cs_poll_cancel());
        double *gain = gains + i * r;
        cs_gemm(CS_NN, r, 1, r, 1, D, rows + i * r, 0, gain);
        double square = 1 + cs_dot(r, rows + i * r, gain);
        pivots[i] = square > rounding ? sqrt(square) : 0;
        cs_scale(r, square > rounding ? 1 / pivots[i] : 0, gain);
        cs_gemm(CS_NT, r, r, 1, -1, gain, gain, 1, D);
    }
    for (double *x = X; x < X + (size_t)n * count; x += n) {
        CS_TRY(cs_poll_cancel());
        cs_zero(r, tail);
        for (size_t i = n; i-- > 0;) {
            double entry = x[i];
            x[i] = pivots[i] * entry + cs_dot(r, gains + i * r, tail);
            cs_combine(r, 1, tail, entry, rows + i * r, tail);
        }
    }
    return CS_OK;
}
