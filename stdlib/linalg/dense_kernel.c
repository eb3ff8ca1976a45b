#include "linalg/dense_kernel.h"

#include "linalg/lanes.h"

#define DEFINE_SQUARE(n)                                                                                     \
    static void square##n(const double *restrict a, const double *restrict b, double *restrict c) {          \
        cs_inline_product(cs_plain_product(n, n, n, 1, a, b, 0, c));                                         \
    }
CS_SMALL_SIZES(DEFINE_SQUARE)

static void product(const cs_product *p) {
    /* The largest fixed size is a common width, and most products in expm and its derivative add to their
     * output. */
    enum { N = CS_LARGEST_FIXED_SIZE };
    bool square = p->m == N && p->n == N && p->k == N && p->lda == N && p->ldc == N && p->b_down == 1 &&
                  p->b_across == N;
    if (square && p->alpha == 1 && p->beta == 1)
        cs_inline_product(cs_plain_product(N, N, N, 1, p->a, p->b, 1, p->c));
    else if (square && p->alpha == 1 && p->beta == 0)
        square16(p->a, p->b, p->c);
    else
        cs_inline_product(*p);
}

/* Swaps the lanes of x that have `bit` in their number with the lanes of y that do not. */
CS_INLINE void swap_corners(int bit, cs_vec *x, cs_vec *y) {
    cs_bits lanes = cs_lane_numbers(), from_y = ((lanes & bit) != 0) & (int)CS_LANES;
    cs_vec first = cs_shuffle(*x, *y, (lanes & ~bit) + from_y);
    *y = cs_shuffle(*x, *y, (lanes | bit) + from_y);
    *x = first;
}

CS_INLINE cs_vec add_corners(int bit, cs_vec x, cs_vec y) {
    swap_corners(bit, &x, &y);
    return x + y;
}

/* The sums of the lanes of four vectors. */
CS_INLINE void four_sums(const cs_vec x[4], double *sums) {
    cs_vec pairs[] = {add_corners(1, x[0], x[1]), add_corners(1, x[2], x[3])};
    if (CS_LANES > 2) pairs[0] = add_corners(2, pairs[0], pairs[1]);
    if (CS_LANES > 4) pairs[0] += cs_exchange(pairs[0], 4 % CS_LANES);
    CS_UNROLL
    for (int i = 0; i < 4; i++) sums[i] = pairs[i / CS_LANES][i % CS_LANES];
}

/* Entries of c in squares of two by two. A last row or column that is alone is computed twice, and stored
 * once. */
static void inner_products(const cs_product *product) {
    cs_product p = *product;
    size_t whole = (size_t)p.k / CS_LANES * CS_LANES;
    for (int j = 0; j < p.n; j += 2)
        for (int i = 0; i < p.m; i += 2) {
            bool tall = i + 1 < p.m, wide = j + 1 < p.n;
            const double *a[] = {p.a + i * p.lda, p.a + (i + tall) * p.lda};
            const double *b[] = {p.b + j * p.b_across, p.b + (j + wide) * p.b_across};
            cs_vec sum[4] = {}, zero = {};
            for (size_t l = 0; l < whole; l += CS_LANES) {
                CS_UNROLL
                for (int e = 0; e < 4; e++)
                    sum[e] += *(const cs_vec *)(a[e % 2] + l) * *(const cs_vec *)(b[e / 2] + l);
            }
            CS_UNROLL
            for (int e = 0; e < 4; e++)
                if (whole < (size_t)p.k)
                    sum[e] += cs_load_part(p.k - whole, a[e % 2] + whole, zero) *
                              cs_load_part(p.k - whole, b[e / 2] + whole, zero);
            double sums[4];
            four_sums(sum, sums);
            CS_UNROLL
            for (int e = 0; e < 4; e++) {
                if (e % 2 > tall || e / 2 > wide) continue;
                double *c = p.c + i + e % 2 + (j + e / 2) * p.ldc;
                *c = p.alpha * sums[e] + (p.beta == 0 ? 0 : p.beta * *c);
            }
        }
}

static double dot(size_t count, const double *x, const double *y) { return cs_inline_dot(count, x, y); }

static void combine(size_t count, double a, const double *x, double b, const double *y, double *out) {
    _Pragma("omp simd") for (size_t i = 0; i < count; i++) out[i] = a * x[i] + b * y[i];
}

/* A square of CS_LANES vectors, transposed in registers by swapping ever larger corners. */
CS_INLINE void transpose_tile(double scale, const double *a, size_t lda, double *out, size_t ldout) {
    enum { LEVELS = CS_LANES == 8 ? 3 : CS_LANES / 2 };
    cs_vec column[CS_LANES];
    CS_UNROLL
    for (int j = 0; j < CS_LANES; j++) column[j] = *(const cs_vec *)(a + j * lda);
    CS_UNROLL
    for (int level = 0; level < LEVELS; level++) {
        int bit = 1 << level;
        CS_UNROLL
        for (int j = 0; j < CS_LANES; j++)
            if (!(j & bit)) swap_corners(bit, &column[j], &column[j | bit]);
    }
    CS_UNROLL
    for (int j = 0; j < CS_LANES; j++) *(cs_vec *)(out + j * ldout) = scale * column[j];
}

static void transpose(size_t rows, size_t cols, double scale, const double *a, double *out) {
    enum { BAND = 256 }; /* columns of a whose lines stay in cache */
    for (size_t first = 0; first < cols; first += BAND) {
        size_t end = cols - first < BAND ? cols : first + BAND;
        if (rows < CS_LANES || cols < CS_LANES) {
            for (size_t i = 0; i < rows; i++)
                for (size_t j = first; j < end; j++) out[j + i * cols] = scale * a[i + j * rows];
            continue;
        }
        /* The last tile each way overlaps the one before it. */
        for (size_t row = 0; row < rows; row += CS_LANES)
            for (size_t col = first; col < end; col += CS_LANES) {
                size_t i = row + CS_LANES <= rows ? row : rows - CS_LANES,
                       j = col + CS_LANES <= cols ? col : cols - CS_LANES;
                transpose_tile(scale, a + i + j * rows, rows, out + j + i * cols, cols);
            }
    }
}

#define LIST_SQUARE(n) square##n,
const cs_dense_kernels CS_KERNEL(cs_dense) = {
    {nullptr, CS_SMALL_SIZES(LIST_SQUARE)}, product, inner_products, dot, combine, transpose};
