#include "flow/path.h"

#include "linalg/dense.h"
#include "solve/ode.h"

typedef struct {
    const cs_path *path;
    int count;
    double sign; /* −1 going back, when the integrator's time is −t */
    double *A;
} driven_flow;

static cs_status driven_slope(void *context, double t, const double *X, double *out) {
    const driven_flow *flow = context;
    int d = flow->path->d;
    CS_TRY(flow->path->weights_at(flow->path->context, flow->sign * t + 0, flow->A));
    if (flow->count == d && flow->sign > 0)
        cs_multiply(d, flow->A, X, out);
    else
        cs_gemm(flow->sign > 0 ? CS_NN : CS_TN, d, flow->count, d, 1, flow->A, X, 0, out);
    out[(size_t)d * flow->count] = cs_dot((size_t)d * d, flow->A, flow->A);
    return CS_OK;
}

cs_status cs_path_carry(cs_arena *arena, const cs_path *path, int count, double tolerance, double *t,
                        double end, double *state) {
    CS_ARENA_SCOPE(arena);
    driven_flow flow = {path, count, end < *t ? -1 : 1, cs_arena_doubles(arena, (size_t)path->d * path->d)};
    if (!flow.A) return CS_ENOMEM;
    cs_ode ode = {path->d * count + 1, path->d, &flow, driven_slope};
    *t *= flow.sign;
    cs_status status = cs_integrate(arena, &ode, tolerance, t, flow.sign * end, state);
    *t *= flow.sign;
    return status;
}

static cs_status coupled_slope(void *context, double, const double *A, double *out) {
    int d = *(const int *)context;
    size_t size = (size_t)d * d;
    cs_gemm(CS_NT, d, d, d, 1, A, A, 0, out);
    cs_gemm(CS_TN, d, d, d, -1, A, A, 1, out);
    cs_multiply(d, A, A + size, out + size);
    return CS_OK;
}

cs_status cs_coupled_flow(cs_arena *arena, int d, double tolerance, double *t, double end, double *state) {
    return cs_integrate(arena, &(cs_ode){2 * d * d, d * d, &d, coupled_slope}, tolerance, t, end, state);
}
