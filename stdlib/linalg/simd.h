/* Size-generic building blocks for *_kernel.c files. All are inlined, so that a constant size unrolls them.
 * Outputs alias no input. */
#pragma once

#include <stddef.h>

/* A tile's sums and operands must leave a register to spare: one sum in memory halves the speed. */
#if defined(__AVX512F__)
enum { CS_LANES = 8, CS_TILE_VECTORS = 4, CS_TILE_COLUMNS = 4 };
#elif defined(__AVX2__)
enum { CS_LANES = 4, CS_TILE_VECTORS = 2, CS_TILE_COLUMNS = 6 };
#else
enum { CS_LANES = 2, CS_TILE_VECTORS = 2, CS_TILE_COLUMNS = 4 };
#endif

#ifdef __SANITIZE_ADDRESS__ /* instrumented, the unrolled code takes many minutes to compile */
#define CS_INLINE [[gnu::noinline, maybe_unused]] static
#else
#define CS_INLINE [[gnu::always_inline]] static inline
#endif
#define CS_UNROLL _Pragma("GCC unroll 8")
#define CS_VECTOR(lanes) __attribute__((vector_size((lanes) * sizeof(double)), aligned(8), may_alias))

typedef double cs_vec1, cs_vec2 CS_VECTOR(2), cs_vec4 CS_VECTOR(4), cs_vec8 CS_VECTOR(8);
typedef double cs_vec CS_VECTOR(CS_LANES);

/* c = alpha a b + beta c, for an m × k matrix a. Entry (i, j) of b is b[i b_down + j b_across], so that a
 * transposed b costs nothing. With beta = 0, c is not read. */
typedef struct {
    int m, n, k;
    double alpha, beta;
    const double *a, *b;
    double *c;
    ptrdiff_t lda, b_down, b_across, ldc;
} cs_product;

/* A block of c, `vectors` high and `columns` wide, summed in registers. Its last vector starts at row `last`,
 * and overlaps the one before it when the height is no multiple of the width: that needs no masks. */
#define CS_DEFINE_TILE(width)                                                                                \
    CS_INLINE void cs_tile##width(cs_product p, int row, int last, int column, int vectors, int columns) {   \
        cs_vec##width sum[CS_TILE_VECTORS][CS_TILE_COLUMNS] = {};                                            \
        int start[CS_TILE_VECTORS] = {};                                                                     \
        CS_UNROLL                                                                                            \
        for (int v = 0; v < vectors; v++) start[v] = v + 1 < vectors ? row + v * (width) : last;             \
        for (int l = 0; l < p.k; l++) {                                                                      \
            CS_UNROLL                                                                                        \
            for (int j = 0; j < columns; j++) {                                                              \
                double factor = p.b[l * p.b_down + (column + j) * p.b_across];                               \
                CS_UNROLL                                                                                    \
                for (int v = 0; v < vectors; v++)                                                            \
                    sum[v][j] += *(const cs_vec##width *)(p.a + l * p.lda + start[v]) * factor;              \
            }                                                                                                \
        }                                                                                                    \
        CS_UNROLL                                                                                            \
        for (int j = 0; j < columns; j++) {                                                                  \
            double *c = p.c + (column + j) * p.ldc;                                                          \
            CS_UNROLL                                                                                        \
            for (int v = 0; v < vectors; v++) {                                                              \
                sum[v][j] *= p.alpha;                                                                        \
                if (p.beta != 0) sum[v][j] += p.beta * *(cs_vec##width *)(c + start[v]);                     \
            }                                                                                                \
            CS_UNROLL                                                                                        \
            for (int v = 0; v < vectors; v++) *(cs_vec##width *)(c + start[v]) = sum[v][j];                  \
        }                                                                                                    \
    }

CS_DEFINE_TILE(1)
CS_DEFINE_TILE(2)
CS_DEFINE_TILE(4)
CS_DEFINE_TILE(8)

CS_INLINE void cs_tile(cs_product p, int width, int row, int last, int column, int vectors, int columns) {
    if (width == 8)
        cs_tile8(p, row, last, column, vectors, columns);
    else if (width == 4)
        cs_tile4(p, row, last, column, vectors, columns);
    else if (width == 2)
        cs_tile2(p, row, last, column, vectors, columns);
    else
        cs_tile1(p, row, last, column, vectors, columns);
}

/* Rows row … end − 1 of c. */
CS_INLINE void cs_panel(cs_product p, int width, int row, int end, int vectors) {
    int column = 0;
    /* Wide tiles stop early rather than leave one or two columns, whose few sums would wait on each other. */
    for (; CS_TILE_COLUMNS > 4 && (p.n - column > CS_TILE_COLUMNS + 2 || p.n - column == CS_TILE_COLUMNS);
         column += CS_TILE_COLUMNS)
        cs_tile(p, width, row, end - width, column, vectors, CS_TILE_COLUMNS);
    for (; column + 4 <= p.n; column += 4) cs_tile(p, width, row, end - width, column, vectors, 4);
    if (p.n - column == 3)
        cs_tile(p, width, row, end - width, column, vectors, 3);
    else if (p.n - column == 2)
        cs_tile(p, width, row, end - width, column, vectors, 2);
    else if (p.n - column == 1)
        cs_tile(p, width, row, end - width, column, vectors, 1);
}

CS_INLINE void cs_narrow_panel(cs_product p, int width) {
    if (p.m == width)
        cs_panel(p, width, 0, width, 1);
    else
        cs_panel(p, width, 0, p.m, 2);
}

CS_INLINE void cs_inline_product(cs_product p) {
    if (p.m == 1)
        cs_panel(p, 1, 0, 1, 1);
    else if (p.m < (CS_LANES < 4 ? CS_LANES : 4))
        cs_narrow_panel(p, 2);
    else if (p.m < CS_LANES)
        cs_narrow_panel(p, 4);
    else
        for (int row = 0, end; row < p.m; row = end) {
            int left = (p.m - row + CS_LANES - 1) / CS_LANES;
            /* The last vector may overlap, so it must share a panel with the one before it. */
            int vectors = left <= CS_TILE_VECTORS ? left : CS_TILE_VECTORS - (left == CS_TILE_VECTORS + 1);
            end = vectors == left ? p.m : row + vectors * CS_LANES;
            if (vectors == CS_TILE_VECTORS)
                cs_panel(p, CS_LANES, row, end, CS_TILE_VECTORS);
            else if (CS_TILE_VECTORS > 3 && vectors == 3)
                cs_panel(p, CS_LANES, row, end, 3);
            else if (vectors == 2)
                cs_panel(p, CS_LANES, row, end, 2);
            else
                cs_panel(p, CS_LANES, row, end, 1);
        }
}

/* c = alpha a b + beta c, for contiguous a (m × k), b (k × n) and c. */
CS_INLINE cs_product cs_plain_product(int m, int n, int k, double alpha, const double *a, const double *b,
                                      double beta, double *c) {
    return (cs_product){m, n, k, alpha, beta, a, b, c, m, 1, k, m};
}

CS_INLINE double cs_lane_sum(cs_vec x) {
    CS_UNROLL
    for (int half = CS_LANES / 2; half > 0; half /= 2) {
        CS_UNROLL
        for (int i = 0; i < half; i++) x[i] += x[i + half];
    }
    return x[0];
}

CS_INLINE double cs_inline_dot(size_t count, const double *x, const double *y) {
    enum { CHAINS = 4 }; /* independent sums hide the latency of an addition */
    size_t i = 0;
    double total = 0;
    if (count >= CS_LANES) {
        cs_vec sum = {};
        if (count >= 2 * CHAINS * CS_LANES) {
            cs_vec chain[CHAINS] = {};
            for (; i + CHAINS * CS_LANES <= count; i += CHAINS * CS_LANES) {
                CS_UNROLL
                for (int c = 0; c < CHAINS; c++)
                    chain[c] += ((const cs_vec *)(x + i))[c] * ((const cs_vec *)(y + i))[c];
            }
            sum = (chain[0] + chain[1]) + (chain[2] + chain[3]);
        }
        for (; i + CS_LANES <= count; i += CS_LANES)
            sum += *(const cs_vec *)(x + i) * *(const cs_vec *)(y + i);
        total = cs_lane_sum(sum);
    }
    for (size_t left = count % CS_LANES; left > 0; left--, i++) total += x[i] * y[i];
    return total;
}

/* Expands X(n) for each size that is worth a specialization of its own. */
#define CS_TINY_SIZES(X) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8)
#define CS_SMALL_SIZES(X) CS_TINY_SIZES(X) X(9) X(10) X(11) X(12) X(13) X(14) X(15) X(16)
