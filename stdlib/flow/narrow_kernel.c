/* Single-sample SGD at widths up to CS_WIDEST_NARROW. The layers are cut into one run for each vector lane.
 * The runs' products are formed side by side, so the sample waits on CS_LANES matrices and not on every
 * layer. */
#include "flow/single.h"
#include "flow/vector.h"

enum { WIDEST = CS_WIDEST_NARROW };

/* Of a sample's gradient, at worst. It keeps the layers' own maps at rounding level. */
constexpr double tolerance = 2e-13;

#define EACH(i)                                                                                              \
    CS_UNROLL                                                                                                \
    for (int(i) = 0; (i) < d; (i)++)
#define EACH_ENTRY(i) _Pragma("GCC unroll 16") for (int(i) = 0; (i) < d * d; (i)++)

/* The layers at one depth of every run. Lanes past the last layer hold zero weights, and stay so. */
typedef struct {
    cs_vec A[WIDEST * WIDEST], map[WIDEST * WIDEST], x[WIDEST];
    cs_vec live;
} slice;

/* out = a x, or aᵀ x. out may be x. */
CS_INLINE void apply(int d, bool transposed, const cs_vec *a, const cs_vec *x, cs_vec *out) {
    cs_vec sum[WIDEST];
    EACH(i) {
        sum[i] = a[transposed ? i * d : i] * x[0];
        EACH(j) if (j > 0) sum[i] += a[transposed ? j + i * d : i + j * d] * x[j];
    }
    EACH(i) out[i] = sum[i];
}

CS_INLINE void form_map(int d, int degree, double h, slice *layer) {
    cs_vec map[WIDEST * WIDEST];
    EACH_ENTRY(i) map[i] = h * cs_reciprocal[degree] * layer->A[i] + (double)(i % (d + 1) == 0);
    for (int power = degree - 1; power > 0; power--) {
        EACH(j) apply(d, false, layer->A, map + j * d, map + j * d);
        EACH_ENTRY(i) map[i] = h * cs_reciprocal[power] * map[i] + (double)(i % (d + 1) == 0);
    }
    EACH_ENTRY(i) layer->map[i] = map[i];
}

/* Updates the weights, by the adjoint of Horner's rule on the layer's input. y is the output's costate. */
CS_INLINE void update(int d, int degree, double h, double keep, double rate, const cs_vec *y, slice *layer) {
    cs_vec inner[CS_HIGHEST_DEGREE + 1][WIDEST], u[WIDEST], w[WIDEST], A[WIDEST * WIDEST];
    EACH(i) u[i] = layer->x[i];
    for (int power = degree; power > 1; power--) {
        EACH(i) inner[power][i] = u[i];
        apply(d, false, layer->A, u, u);
        EACH(i) u[i] = layer->x[i] + h * cs_reciprocal[power] * u[i];
    }
    EACH(i) w[i] = rate * layer->live * y[i];
    EACH_ENTRY(i) A[i] = keep * layer->A[i] + w[i % d] * u[i / d];
    for (int power = 2; power <= degree; power++) {
        apply(d, true, layer->A, w, w);
        EACH(i) w[i] *= h * cs_reciprocal[power];
        EACH_ENTRY(i) A[i] += w[i % d] * inner[power][i / d];
    }
    EACH_ENTRY(i) layer->A[i] = A[i];
}

/* Carries v through the runs, or back through them, and notes in `entering` what enters each. */
CS_INLINE void cross_runs(int d, bool back, const cs_vec *product, double *v, cs_vec *entering) {
    double maps[WIDEST * WIDEST][CS_LANES], noted[WIDEST][CS_LANES];
    EACH_ENTRY(i) CS_AT(maps[i]) = product[i];
    _Pragma("GCC unroll 1") for (int crossed = 0; crossed < CS_LANES; crossed++) {
        int lane = back ? CS_LANES - 1 - crossed : crossed;
        double sum[WIDEST];
        EACH(i) {
            noted[i][lane] = v[i];
            sum[i] = maps[back ? i * d : i][lane] * v[0];
            EACH(j) if (j > 0) sum[i] += maps[back ? j + i * d : i + j * d][lane] * v[j];
        }
        EACH(i) v[i] = sum[i];
    }
    EACH(i) entering[i] = CS_AT(noted[i]);
}

/* False, with the weights as they were, if the sample's cost is above the ceiling. */
CS_INLINE bool step(int d, int degree, int depth, slice *slices, cs_single_run *run) {
    double h = cs_layer_step(run->network), rate = run->rates[run->done], v[WIDEST], cost = 0;
    cs_vec product[WIDEST * WIDEST], x[WIDEST], y[WIDEST];
    for (int p = 0; p < depth; p++) form_map(d, degree, h, &slices[p]);
    EACH_ENTRY(i) product[i] = slices[0].map[i];
    for (int p = 1; p < depth; p++) EACH(j) apply(d, false, slices[p].map, product + j * d, product + j * d);

    EACH(i) v[i] = run->samples->X[run->done * d + i];
    cross_runs(d, false, product, v, x);
    EACH(i) {
        v[i] = run->samples->Z[run->done * d + i] - v[i];
        cost += v[i] * v[i] / 2;
    }
    if (!(cost <= run->ceiling)) return false;
    run->cost_sum += cost;
    cross_runs(d, true, product, v, y);

    for (int p = 0; p < depth; p++) {
        EACH(i) slices[p].x[i] = x[i];
        apply(d, false, slices[p].map, x, x);
    }
    for (int p = depth - 1; p >= 0; p--) {
        update(d, degree, h, 1 - rate * run->network->lambda, rate, y, &slices[p]);
        apply(d, true, slices[p].map, y, y);
    }
    return true;
}

/* The largest |A|² of any layer. */
CS_INLINE double largest_squares(int d, int depth, const slice *slices) {
    double lanes[CS_LANES] = {}, largest = 0;
    for (int p = 0; p < depth; p++) {
        cs_vec squares = {};
        EACH_ENTRY(i) squares += slices[p].A[i] * slices[p].A[i];
        _Pragma("omp simd") for (int i = 0; i < CS_LANES; i++) lanes[i] =
            squares[i] > lanes[i] ? squares[i] : lanes[i];
    }
    for (int i = 0; i < CS_LANES; i++) largest = lanes[i] > largest ? lanes[i] : largest;
    return largest;
}

CS_INLINE void take_steps(int d, int depth, slice *slices, cs_single_run *run) {
    cs_scheme scheme = run->network->scheme;
    double h = cs_layer_step(run->network);
    for (; run->done < run->samples->count; run->done++) {
        int degree = cs_scheme_degree(scheme);
        if (scheme == CS_EXACT) {
            double squares = h * h * largest_squares(d, depth, slices);
            if (!(squares <= 1)) return;
            degree = cs_series_degree(squares, tolerance);
        }
        if (!(degree == 1 ? step(d, 1, depth, slices, run) : step(d, degree, depth, slices, run))) return;
    }
}

static cs_status descend(cs_arena *arena, cs_single_run *run) {
    CS_ARENA_SCOPE(arena);
    int d = run->network->d, layers = run->network->layers, depth = (layers - 1) / CS_LANES + 1;
    size_t size = (size_t)d * d;
    slice *slices = cs_arena_take(arena, depth, sizeof *slices);
    if (!slices) return CS_ENOMEM;
    for (int p = 0; p < depth; p++)
        for (int lane = 0; lane < CS_LANES; lane++) {
            int k = lane * depth + p;
            slices[p].live[lane] = k < layers;
            for (size_t i = 0; i < size; i++)
                slices[p].A[i][lane] = k < layers ? run->weights[k * size + i] : 0;
        }
    switch (d) {
    case 1: take_steps(1, depth, slices, run); break;
    case 2: take_steps(2, depth, slices, run); break;
    case 3: take_steps(3, depth, slices, run); break;
    default: take_steps(WIDEST, depth, slices, run);
    }
    for (int k = 0; k < layers; k++)
        for (size_t i = 0; i < size; i++) run->weights[k * size + i] = slices[k % depth].A[i][k / depth];
    return CS_OK;
}

const cs_single_kernels CS_KERNEL(cs_narrow) = {descend};
