/* Single-sample SGD at widths up to CS_WIDEST_SINGLE, padded with zeros to n whole vectors. With B = hA, a
 * layer acts on the sample as Σ B^j x / j!, and its pull is Σ (Bᵀ)^i y (B^j x)ᵀ / (i + j + 1)!.
 * B is stored in squares of CS_LANES, each by its wrapped diagonals: lane i of diagonal r is entry (i, i +
 * r). Products with B and with Bᵀ then need only rotations, and never leave the registers. */
#include "flow/single.h"
#include "flow/vector.h"
#include "linalg/dense.h"

enum { MOST_VECTORS = CS_WIDEST_SINGLE / CS_LANES, MOST_TERMS = CS_HIGHEST_DEGREE + 1 };

#define EACH_DIAGONAL(r)                                                                                     \
    CS_UNROLL                                                                                                \
    for (int(r) = 0; (r) < CS_LANES; (r)++)
#define EACH_VECTOR(v) _Pragma("GCC unroll 2") for (int(v) = 0; (v) < n; (v)++)
#define UNROLL_DEGREE _Pragma("GCC unroll 10")

typedef struct {
    cs_vec *B, *squares; /* each layer's B, and its B² if it is one square */
    cs_vec *powers;      /* each layer's B^j x */
    double largest;      /* |B|² of any layer */
} workspace;

/* Of a sample's gradient, if the Frobenius norm of B were all in one direction. At these widths it is spread
 * out, and the error is about a thousandth of this. */
constexpr double tolerance = 1e-9;
enum { WIDEST_LOOSE = 64 }; /* wider layers are summed to rounding */

static const double inverse_factorial[MOST_TERMS] = {1,
                                                     1,
                                                     1 / 2.0,
                                                     1 / 6.0,
                                                     1 / 24.0,
                                                     1 / 120.0,
                                                     1 / 720.0,
                                                     1 / 5040.0,
                                                     1 / 40320.0,
                                                     1 / 362880.0,
                                                     1 / 3628800.0,
                                                     1 / 39916800.0,
                                                     1 / 479001600.0,
                                                     1 / 6227020800.0,
                                                     1 / 87178291200.0,
                                                     1 / 1307674368000.0,
                                                     1 / 20922789888000.0,
                                                     1 / 355687428096000.0,
                                                     1 / 6402373705728000.0,
                                                     1 / 121645100408832000.0,
                                                     1 / 2432902008176640000.0};

CS_INLINE int square_at(int n, int row, int column) { return (row + column * n) * CS_LANES; }

/* Pairwise, so that few additions wait on each other. */
CS_INLINE cs_vec add_up(int count, cs_vec *terms) {
    CS_UNROLL
    for (int half = count / 2; half > 0; half /= 2) {
        CS_UNROLL
        for (int i = 0; i < half; i++) terms[i] += terms[i + half];
    }
    return terms[0];
}

/* out = B x, or x + B x. */
CS_INLINE void apply(int n, bool plus_x, const cs_vec *B, const cs_vec *x, cs_vec *out) {
    enum { CHAINS = CS_LANES / 2 };
    EACH_VECTOR(row) {
        cs_vec sum[CHAINS];
        EACH_DIAGONAL(r) {
            cs_vec term = B[square_at(n, row, 0) + r] * cs_rotate(x[0], r);
            if (r == 0 && plus_x) term += x[row];
            if (r >= CHAINS) term += sum[r % CHAINS];
            sum[r % CHAINS] = term;
        }
        for (int column = 1; column < n; column++)
            EACH_DIAGONAL(r) sum[r % CHAINS] += B[square_at(n, row, column) + r] * cs_rotate(x[column], r);
        out[row] = add_up(CHAINS, sum);
    }
}

/* out = Bᵀ y, or y + Bᵀ y. */
CS_INLINE void apply_transposed(int n, bool plus_y, const cs_vec *B, const cs_vec *y, cs_vec *out) {
    EACH_VECTOR(column) {
        cs_vec sum[CS_LANES];
        EACH_DIAGONAL(r) sum[r] = B[square_at(n, 0, column) + r] * y[0];
        if (plus_y) sum[0] += y[column];
        for (int row = 1; row < n; row++)
            EACH_DIAGONAL(r) sum[r] += B[square_at(n, row, column) + r] * y[row];
        EACH_DIAGONAL(r) sum[r] = cs_rotate(sum[r], (CS_LANES - r) % CS_LANES);
        out[column] = add_up(CS_LANES, sum);
    }
}

/* Sets powers_j = B^j x for j < degree, and then x = Σ B^j x / j!; or the same with Bᵀ. With B², the odd and
 * the even powers make two chains of half the length. */
CS_INLINE void series(int n, int degree, bool transposed, const cs_vec *B, const cs_vec *square, cs_vec *x,
                      cs_vec *powers) {
    EACH_VECTOR(v) powers[v] = x[v];
    UNROLL_DEGREE
    for (int j = 1; j <= degree; j++) {
        bool skips = square && j > 1;
        const cs_vec *factor = skips ? square : B, *from = powers + (j - 1 - skips) * n;
        cs_vec *to = degree == 1 ? x : powers + j * n;
        if (transposed)
            apply_transposed(n, degree == 1, factor, from, to);
        else
            apply(n, degree == 1, factor, from, to);
        if (degree > 1) EACH_VECTOR(v) x[v] += inverse_factorial[j] * to[v];
    }
}

/* Returns |B|² of the new weights, lane by lane. */
CS_INLINE cs_vec update(int n, int degree, double keep, double gain, const cs_vec *powers,
                        const cs_vec *costates, cs_vec *B) {
    cs_vec squares = {}, mixtures[MOST_TERMS];
    EACH_VECTOR(column) {
        UNROLL_DEGREE
        for (int i = 0; i < degree; i++) {
            cs_vec sum = inverse_factorial[i + 1] * powers[column];
            UNROLL_DEGREE
            for (int j = 1; i + j < degree; j++) sum += inverse_factorial[i + j + 1] * powers[j * n + column];
            mixtures[i] = gain * sum;
        }
        EACH_VECTOR(row) {
            cs_vec diagonal[CS_LANES], *square = B + square_at(n, row, column);
            EACH_DIAGONAL(r) diagonal[r] = keep * square[r];
            UNROLL_DEGREE
            for (int i = 0; i < degree; i++)
                EACH_DIAGONAL(r) diagonal[r] += costates[i * n + row] * cs_rotate(mixtures[i], r);
            EACH_DIAGONAL(r) {
                square[r] = diagonal[r];
                squares += diagonal[r] * diagonal[r];
            }
        }
    }
    return squares;
}

CS_INLINE void form_square(const cs_vec *B, cs_vec *square) {
    cs_vec diagonal[CS_LANES];
    EACH_DIAGONAL(r) diagonal[r] = B[r];
    EACH_DIAGONAL(r) {
        cs_vec sum = diagonal[0] * diagonal[r];
        EACH_DIAGONAL(s)
        if (s > 0) sum += diagonal[s] * cs_rotate(diagonal[(r + CS_LANES - s) % CS_LANES], s);
        square[r] = sum;
    }
}

CS_INLINE void load_sample(int n, int d, const double *sample, cs_vec *out) {
    EACH_VECTOR(v) {
        double rest[CS_LANES] = {};
        for (int i = 0; (v + 1) * CS_LANES > d && v * CS_LANES + i < d; i++)
            rest[i] = sample[v * CS_LANES + i];
        out[v] = CS_AT((v + 1) * CS_LANES > d ? rest : sample + v * CS_LANES);
    }
}

/* False, with the weights as they were, if the sample's cost is above the ceiling. `room` has space for
 * degree + 3 states. */
CS_INLINE bool step(int n, int degree, bool measured, cs_vec *room, workspace *shared, cs_single_run *run) {
    const workspace work = *shared;
    int d = run->network->d;
    size_t layers = run->network->layers, size = (size_t)n * n * CS_LANES, kept = (size_t)degree * n;
    bool paired = n == 1 && degree > 4;
    cs_vec *x = room, *y = room + n, *powers = room + 2 * n, square[CS_LANES], squares = {};
    load_sample(n, d, run->samples->X + run->done * d, x);
    load_sample(n, d, run->samples->Z + run->done * d, y);
    for (size_t k = 0; k < layers; k++) {
        if (paired) {
            form_square(work.B + k * size, square);
            EACH_DIAGONAL(r) work.squares[k * size + r] = square[r];
        }
        series(n, degree, false, work.B + k * size, paired ? square : nullptr, x, powers);
        UNROLL_DEGREE
        for (size_t i = 0; i < kept; i++) work.powers[k * kept + i] = powers[i];
    }
    EACH_VECTOR(v) {
        y[v] -= x[v];
        squares += y[v] * y[v];
    }
    double cost = cs_lane_sum(squares) / 2, rate = run->rates[run->done], largest = 0;
    if (!(cost <= run->ceiling)) return false;
    run->cost_sum += cost;

    double keep = 1 - rate * run->network->lambda, gain = rate * cs_layer_step(run->network);
    for (size_t k = layers; k-- > 0;) {
        series(n, degree, true, work.B + k * size, paired ? work.squares + k * size : nullptr, y, powers);
        squares = update(n, degree, keep, gain, work.powers + k * kept, powers, work.B + k * size);
        double norm = measured ? cs_lane_sum(squares) : 0;
        largest = norm > largest ? norm : largest;
    }
    shared->largest = largest;
    return true;
}

static bool step_any_size(int n, int degree, workspace *work, cs_single_run *run) {
    /* Each case has a room of its own, which constant sizes turn into registers. */
#define STEP(vectors, terms, most_vectors, most_terms)                                                       \
    do {                                                                                                     \
        cs_vec room[(most_vectors) * ((most_terms) + 3)];                                                    \
        return step(vectors, terms, (most_terms) > 1, room, work, run);                                      \
    } while (0)
    bool euler = run->network->scheme == CS_EULER;
    if (euler && n == 1) STEP(1, 1, 1, 1);
    if (euler && n == 2) STEP(2, 1, 2, 1);
    if (euler) STEP(n, 1, MOST_VECTORS, 1);
    /* A higher degree than the exponential needs does no harm. */
    if (n == 1 && degree <= 4) STEP(1, 4, 1, 4);
    if (n == 1 && degree <= 5) STEP(1, 5, 1, 5);
    if (n == 1 && degree <= 6) STEP(1, 6, 1, 6);
    if (n == 1 && degree <= 7) STEP(1, 7, 1, 7);
    if (n == 1 && degree <= 8) STEP(1, 8, 1, 8);
    if (n == 1 && degree <= 10) STEP(1, 10, 1, 10);
    if (n == 2) STEP(2, degree, 2, CS_HIGHEST_DEGREE);
    STEP(n, degree, MOST_VECTORS, CS_HIGHEST_DEGREE);
#undef STEP
}

/* Where each entry of a layer is among its diagonals. */
static void find_places(int d, int n, int *places) {
    for (int j = 0; j < d; j++)
        for (int i = 0; i < d; i++) {
            int diagonal = (j + CS_LANES - i % CS_LANES) % CS_LANES;
            *places++ = (square_at(n, i / CS_LANES, j / CS_LANES) + diagonal) * CS_LANES + i % CS_LANES;
        }
}

static cs_status descend(cs_arena *arena, cs_single_run *run) {
    CS_ARENA_SCOPE(arena);
    int d = run->network->d, n = (d - 1) / CS_LANES + 1, *places = cs_arena_ints(arena, (size_t)d * d);
    size_t layers = run->network->layers, size = (size_t)d * d, padded = (size_t)n * n * CS_LANES * CS_LANES;
    double *B = cs_arena_doubles(arena, layers * padded), h = cs_layer_step(run->network), depth = 1 / h;
    workspace work = {(cs_vec *)B, cs_arena_take(arena, layers * CS_LANES, sizeof(cs_vec)),
                      cs_arena_take(arena, layers * MOST_TERMS * n, sizeof(cs_vec)), 0};
    if (arena->exhausted) return CS_ENOMEM;
    find_places(d, n, places);
    if (size < padded) cs_zero(layers * padded, B);
    for (size_t k = 0; k < layers; k++) {
        const double *A = run->weights + k * size;
        for (size_t i = 0; i < size; i++) B[k * padded + places[i]] = h * A[i];
        double squares = h * h * cs_inline_dot(size, A, A);
        work.largest = squares > work.largest ? squares : work.largest;
    }
    int first = run->done;
    for (; run->done < run->samples->count; run->done++) {
        int degree = cs_scheme_degree(run->network->scheme);
        if (run->network->scheme == CS_EXACT) {
            if (!(work.largest <= 1)) break;
            degree = cs_series_degree(work.largest, d <= WIDEST_LOOSE ? tolerance : 1e-15);
        }
        if (!step_any_size(n, degree, &work, run)) break;
    }
    for (size_t k = 0; run->done > first && k < layers; k++)
        for (size_t i = 0; i < size; i++) run->weights[k * size + i] = depth * B[k * padded + places[i]];
    return CS_OK;
}

const cs_single_kernels CS_KERNEL(cs_wide) = {descend};
