/* Single-sample SGD at widths up to CS_WIDEST_SINGLE, padded with zeros to n, a multiple of 8. A layer acts on
 * the sample as Σ c_j A^j x, with c_j = h^j / j!, and its pull is Σ c_{i+j+1} / h (Aᵀ)^i y (A^j x)ᵀ. */
#include "flow/single.h"
#include "flow/vector.h"
#include "linalg/dense.h"

enum { PADDING = 8, CHAINS = 4 };

#define UNROLL_DEGREE _Pragma("GCC unroll 10")

typedef struct {
    double *A, *squares; /* each layer's A and A² */
    double *powers;      /* each layer's A^j x, and last the output */
    double *costates;    /* (Aᵀ)^j y for one layer */
    double *mixtures, *transposes;
    double c[CS_HIGHEST_DEGREE + 1], c_over_h[CS_HIGHEST_DEGREE + 1];
    double largest; /* |A|² of any layer */
} workspace;

/* Hides where an array came from, so that its entries are broadcast by loads, which cost no arithmetic, and are
 * not shuffled out of the register that was stored. */
CS_INLINE const double *from_memory(const double *x) {
    __asm__("" : "+r"(x));
    return x;
}

CS_INLINE void apply(size_t n, const double *a, const double *x, double *out) {
    x = from_memory(x);
    for (size_t row = 0; row < n; row += CS_LANES) {
        cs_vec sum[CHAINS];
        CS_UNROLL
        for (size_t j = 0; j < CHAINS; j++) sum[j] = CS_AT(a + row + j * n) * x[j];
        for (size_t first = CHAINS; first < n; first += CHAINS) {
            CS_UNROLL
            for (size_t j = 0; j < CHAINS; j++) sum[j] += CS_AT(a + row + (first + j) * n) * x[first + j];
        }
        CS_AT(out + row) = (sum[0] + sum[1]) + (sum[2] + sum[3]);
    }
}

/* Fills in powers_j = a^j powers_0, and sets out = Σ c_j powers_j. With a², odd and even powers make two chains
 * of half the length. */
CS_INLINE void series(size_t n, int degree, const double *c, const double *a, const double *square,
                      double *powers, double *out) {
    UNROLL_DEGREE
    for (int j = 1; j <= degree; j++)
        if (square && j > 1)
            apply(n, square, powers + (j - 2) * n, powers + j * n);
        else
            apply(n, a, powers + (j - 1) * n, powers + j * n);
    for (size_t row = 0; row < n; row += CS_LANES) {
        cs_vec sum = CS_AT(powers + row);
        UNROLL_DEGREE
        for (int j = 1; j <= degree; j++) sum += c[j] * CS_AT(powers + j * n + row);
        CS_AT(out + row) = sum;
    }
}

/* Returns |A|² of the new weights, if `measured`. */
CS_INLINE double update(size_t n, int degree, bool measured, double keep, double rate, const workspace *work,
                        const double *powers, const double *costates, double *A) {
    for (size_t row = 0; row < n; row += CS_LANES) {
        UNROLL_DEGREE
        for (int i = 0; i < degree; i++) {
            cs_vec sum = work->c_over_h[i + 1] * CS_AT(powers + row);
            UNROLL_DEGREE
            for (int j = 1; i + j < degree; j++) sum += work->c_over_h[i + j + 1] * CS_AT(powers + j * n + row);
            CS_AT(work->mixtures + i * n + row) = rate * sum;
        }
    }
    const double *mixtures = from_memory(work->mixtures);
    cs_vec squares = {0};
    for (size_t first = 0; first < n; first += PADDING)
        for (size_t row = 0; row < n; row += CS_LANES) {
            cs_vec column[PADDING];
            CS_UNROLL
            for (size_t j = 0; j < PADDING; j++) column[j] = keep * CS_AT(A + row + (first + j) * n);
            UNROLL_DEGREE
            for (int i = 0; i < degree; i++) {
                CS_UNROLL
                for (size_t j = 0; j < PADDING; j++)
                    column[j] += CS_AT(costates + i * n + row) * mixtures[i * n + first + j];
            }
            CS_UNROLL
            for (size_t j = 0; j < PADDING; j++) {
                CS_AT(A + row + (first + j) * n) = column[j];
                squares += column[j] * column[j];
            }
        }
    return measured ? cs_lane_sum(squares) : 0;
}

/* False, with the weights as they were, if the sample's cost is above the ceiling. */
CS_INLINE bool step(size_t n, int degree, bool measured, workspace *shared, cs_single_run *run) {
    const workspace work = *shared;
    size_t d = run->network->d, layers = run->network->layers, stride = (degree + 1) * n;
    bool paired = n == PADDING && degree > 4;
    double *powers = work.powers;
    for (size_t i = 0; i < n; i++) powers[i] = i < d ? run->samples->X[run->done * d + i] : 0;
    for (size_t k = 0; k < layers; k++, powers += stride) {
        double *A = work.A + k * n * n, *square = work.squares + k * n * n;
        if (paired) cs_inline_product(cs_plain_product(PADDING, PADDING, PADDING, 1, A, from_memory(A), 0, square));
        if (paired)
            series(n, degree, work.c, A, square, powers, powers + stride);
        else
            series(n, degree, work.c, A, NULL, powers, powers + stride);
    }

    double *costates = work.costates, *earlier = work.costates + stride;
    for (size_t i = 0; i < n; i++) costates[i] = i < d ? run->samples->Z[run->done * d + i] - powers[i] : 0;
    double cost = cs_inline_dot(n, costates, costates) / 2, rate = run->rates[run->done], largest = 0;
    if (!(cost <= run->ceiling)) return false;
    run->cost_sum += cost;

    double keep = 1 - rate * run->network->lambda, small[2 * PADDING * PADDING];
    for (size_t k = layers; k-- > 0;) {
        double *A = work.A + k * n * n, *transposed = n == PADDING ? small : work.transposes;
        cs_inline_transpose(n, 1, A, transposed);
        if (paired) cs_inline_transpose(n, 1, work.squares + k * n * n, transposed + n * n);
        series(n, degree, work.c, transposed, paired ? transposed + n * n : NULL, costates, earlier);
        double squares = update(n, degree, measured, keep, rate, &work, powers -= stride, costates, A);
        largest = squares > largest ? squares : largest;
        double *spent = costates;
        costates = earlier;
        earlier = spent;
    }
    shared->largest = largest;
    return true;
}

static bool step_any_size(size_t n, int degree, workspace *work, cs_single_run *run) {
    if (run->network->scheme == CS_EULER)
        return n == 8 ? step(8, 1, false, work, run)
               : n == 16 ? step(16, 1, false, work, run)
                         : step(n, 1, false, work, run);
    /* A higher degree than the exponential needs does no harm. */
    if (n == 8 && degree <= 4) return step(8, 4, true, work, run);
    if (n == 8 && degree <= 8) return step(8, 8, true, work, run);
    if (n == 8 && degree <= 10) return step(8, 10, true, work, run);
    return n == 16 ? step(16, degree, true, work, run) : step(n, degree, true, work, run);
}

static cs_status descend(cs_arena *arena, cs_single_run *run) {
    CS_ARENA_SCOPE(arena);
    size_t d = run->network->d, layers = run->network->layers, n = (d + PADDING - 1) / PADDING * PADDING;
    size_t longest = (CS_HIGHEST_DEGREE + 1) * n;
    workspace work = {.A = cs_arena_doubles(arena, layers * n * n),
                      .squares = cs_arena_doubles(arena, layers * n * n),
                      .powers = cs_arena_doubles(arena, (layers + 1) * longest),
                      .costates = cs_arena_doubles(arena, 2 * longest),
                      .mixtures = cs_arena_doubles(arena, longest),
                      .transposes = cs_arena_doubles(arena, n * n),
                      .c = {1}};
    if (arena->exhausted) return CS_ENOMEM;
    double h = cs_layer_step(run->network);
    for (int j = 1; j <= CS_HIGHEST_DEGREE; j++) {
        work.c_over_h[j] = work.c[j - 1] * cs_reciprocal[j];
        work.c[j] = h * work.c_over_h[j];
    }
    cs_zero(layers * n * n, work.A);
    for (size_t k = 0; k < layers; k++) {
        double *A = work.A + k * n * n;
        for (size_t j = 0; j < d; j++) cs_copy(d, run->weights + (k * d + j) * d, A + j * n);
        double squares = cs_inline_dot(n * n, A, A);
        work.largest = squares > work.largest ? squares : work.largest;
    }
    for (; run->done < run->samples->count; run->done++) {
        int degree = cs_scheme_degree(run->network->scheme);
        if (run->network->scheme == CS_EXACT) {
            if (!(h * h * work.largest <= 1)) break;
            degree = cs_series_degree(h * h * work.largest, cs_single_tolerance);
        }
        if (!step_any_size(n, degree, &work, run)) break;
    }
    for (size_t k = 0; k < layers; k++)
        for (size_t j = 0; j < d; j++) cs_copy(d, work.A + (k * n + j) * n, run->weights + (k * d + j) * d);
    return CS_OK;
}

const cs_single_kernels CS_KERNEL(cs_wide) = {descend};
