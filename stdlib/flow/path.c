#include "flow/path.h"

#include "linalg/dense.h"
#include "solve/ode.h"

typedef struct {
    const cs_path *path;
    double *A;
} driven_flow;

static cs_status driven_slope(void *context, double t, const double *X, double *out) {
    const driven_flow *flow = context;
    size_t size = (size_t)flow->path->d * flow->path->d;
    CS_TRY(flow->path->weights_at(flow->path->context, t, flow->A));
    cs_multiply(flow->path->d, flow->A, X, out);
    out[size] = cs_dot(size, flow->A, flow->A);
    return CS_OK;
}

cs_status cs_path_transition(cs_arena *arena, const cs_path *path, double tolerance, double *t, double end,
                             double *out) {
    CS_ARENA_SCOPE(arena);
    int size = path->d * path->d;
    driven_flow flow = {path, cs_arena_doubles(arena, size)};
    if (!flow.A) return CS_ENOMEM;
    cs_identity(path->d, out);
    out[size] = 0;
    return cs_integrate(arena, &(cs_ode){size + 1, size, &flow, driven_slope}, tolerance, t, end, out);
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
