#include "critical/family.h"

#include <math.h>

#include "linalg/dense.h"

/* Up to this size a dense Jacobian is affordable at every step, and it shows the bifurcations for free. */
enum { LARGEST_DENSE = 10 };
enum { MU, HORIZON, NOISE, SCALARS };

static size_t matrix_size(const cs_family_curve *curve) {
    return (size_t)curve->family.base.d * curve->family.base.d;
}

static cs_status sample(const cs_family_curve *curve, double parameter, double *packed) {
    size_t size = matrix_size(curve);
    cs_problem problem;
    CS_TRY(curve->family.custom(curve->family.context, parameter, &problem));
    packed[MU] = cs_unit_time_lambda(&problem);
    packed[HORIZON] = problem.T;
    packed[NOISE] = problem.noise;
    cs_copy(size, problem.R, packed + SCALARS);
    cs_copy(size, problem.Sigma, packed + SCALARS + size);
    return CS_OK;
}

static cs_problem unpack(const cs_family_curve *curve, const double *packed) {
    return (cs_problem){curve->family.base.d,         packed + SCALARS, packed + SCALARS + matrix_size(curve),
                        packed[MU] * packed[HORIZON], packed[HORIZON],  packed[NOISE]};
}

/* Differentiates the user's family through a parabola. It is never asked outside its range, where it may be
 * undefined: a step that overshoots sees its tangent line. */
static cs_status set_custom(cs_family_curve *curve, cs_arena *arena, double parameter) {
    if (parameter == curve->parameter) return CS_OK;
    CS_ARENA_SCOPE(arena);
    size_t count = SCALARS + 2 * matrix_size(curve);
    double *near = cs_arena_doubles(arena, count), *far = cs_arena_doubles(arena, count);
    if (arena->exhausted) return CS_ENOMEM;
    double low = curve->family.low, high = curve->family.high, inside = fmin(fmax(parameter, low), high);
    double h = 1e-6 * (high - low);
    double to_near = inside + h <= high ? h : -h;
    double to_far = inside + h <= high && inside - h >= low ? -h : 2 * to_near;
    CS_TRY(sample(curve, inside, curve->values));
    CS_TRY(sample(curve, inside + to_near, near));
    CS_TRY(sample(curve, inside + to_far, far));
    for (size_t i = 0; i < count; i++) {
        double near_slope = (near[i] - curve->values[i]) / to_near,
               far_slope = (far[i] - curve->values[i]) / to_far;
        curve->rates[i] = (near_slope * to_far - far_slope * to_near) / (to_far - to_near);
    }
    double mu = curve->values[MU];
    if (parameter != inside) {
        cs_combine(count - SCALARS, 1, curve->values + SCALARS, parameter - inside, curve->rates + SCALARS,
                   curve->values + SCALARS);
        /* Along its logarithm's tangent, so that μ stays positive. */
        if (mu > 0)
            curve->values[MU] *= exp(fmax(-30, fmin(30, (parameter - inside) * curve->rates[MU] / mu)));
    }
    curve->parameter = parameter;
    curve->mu_rate = mu > 0 ? curve->rates[MU] * curve->values[MU] / mu : 0;
    curve->equation.problem = unpack(curve, curve->values);
    curve->equation.knows_sigma = false;
    return CS_OK;
}

cs_status cs_family_curve_set(cs_family_curve *curve, cs_arena *arena, double parameter) {
    cs_problem *problem = &curve->equation.problem;
    if (curve->family.kind == CS_CUSTOM) return set_custom(curve, arena, parameter);
    double value = exp(parameter);
    if (!(value > 0 && value < INFINITY)) return CS_EOVERFLOW;
    if (curve->family.kind == CS_LOG_LAMBDA)
        problem->lambda = value;
    else
        problem->T = value;
    curve->mu_rate = (curve->family.kind == CS_LOG_LAMBDA ? 1 : -1) * cs_unit_time_lambda(problem);
    return CS_OK;
}

static cs_status curve_evaluate(void *context, cs_arena *arena, const double *y, double *value,
                                double *scale) {
    cs_family_curve *curve = context;
    CS_TRY(cs_family_curve_set(curve, arena, y[matrix_size(curve)]));
    CS_TRY(cs_equation_move(&curve->equation, arena, y));
    *scale = cs_equation_value(&curve->equation, value);
    return CS_OK;
}

static cs_status curve_parameter_derivative(void *context, cs_arena *, double *out) {
    const cs_family_curve *curve = context;
    const cs_equation *equation = &curve->equation;
    int d = equation->problem.d;
    size_t size = matrix_size(curve);
    cs_combine(size, curve->mu_rate, equation->X, 0, equation->X, out);
    if (curve->family.kind != CS_CUSTOM) return CS_OK;
    const double *r_rate = curve->rates + SCALARS, *sigma_rate = r_rate + size;
    if (equation->problem.lambda == 0) {
        cs_combine(size, 1, out, -1, r_rate, out);
        return CS_OK;
    }
    cs_multiply(d, r_rate, equation->problem.Sigma, equation->work);
    cs_gemm(CS_NN, d, d, d, 1, equation->error, sigma_rate, 1, equation->work);
    cs_gemm(CS_NN, d, d, d, -1, equation->Ft, equation->work, 1, out);
    return CS_OK;
}

/* On a family of points, each generator S gives G′ a null vector v = [S, X], and by Noether's theorem a left
 * null vector w. Adding w vᵀ makes G′ regular, and makes every step and tangent normal to the family. */
static cs_status curve_jacobian(void *context, cs_arena *arena, double *jacobian, int stride) {
    cs_family_curve *curve = context;
    cs_equation *equation = &curve->equation;
    CS_TRY(cs_equation_system(equation, true).jacobian(equation, arena, jacobian, stride));
    if (curve->symmetry.dimension == 0) return CS_OK;

    CS_ARENA_SCOPE(arena);
    int d = equation->problem.d, size = d * d;
    double *v = cs_arena_doubles(arena, size), *w = cs_arena_doubles(arena, size);
    double *inverse = cs_arena_doubles(arena, size), *work = cs_arena_doubles(arena, size);
    if (arena->exhausted) return CS_ENOMEM;
    cs_combine(size, -1, equation->Xt, 0, equation->Xt, work);
    CS_TRY(cs_expm(arena, d, work, w));
    cs_gemm(CS_NT, d, d, d, 1, w, equation->spin, 0, inverse);

    /* Any smooth weight will do; this one puts the new term on the scale of the others. */
    bool at_limit = equation->problem.lambda == 0;
    double weight = cs_dot(size, equation->F, equation->F) / (1 + cs_dot(size, equation->X, equation->X));
    if (!at_limit) weight *= cs_norm(size, equation->problem.Sigma);
    for (const double *S = curve->symmetry.generators;
         S < curve->symmetry.generators + curve->symmetry.dimension * size; S += size) {
        cs_commutator(d, S, equation->X, v);
        if (at_limit)
            cs_gemm(CS_TN, d, d, d, 1, inverse, v, 0, w);
        else {
            cs_commutator(d, S, equation->F, work);
            cs_multiply(d, inverse, work, w);
        }
        cs_gemm_strided(CS_NT, size, size, 1, weight, w, size, v, size, 1, jacobian, stride);
    }
    return CS_OK;
}

/* A custom family keeps only the symmetry that holds at two unremarkable places in its range. */
static cs_status find_symmetry(cs_family_curve *curve, cs_arena *arena) {
    const cs_family *family = &curve->family;
    cs_problem problems[2] = {curve->equation.problem};
    if (family->kind != CS_CUSTOM) return cs_symmetry_find(arena, problems, 1, &curve->symmetry);
    double *packed[] = {curve->values, curve->rates};
    for (int i = 0; i < 2; i++) {
        CS_TRY(sample(curve, family->low + (family->high - family->low) / (i ? M_PI : M_SQRT2), packed[i]));
        problems[i] = unpack(curve, packed[i]);
    }
    return cs_symmetry_find(arena, problems, 2, &curve->symmetry);
}

cs_status cs_family_curve_init(cs_arena *arena, const cs_family *family, cs_family_curve *curve) {
    *curve = (cs_family_curve){.family = *family, .parameter = NAN};
    CS_TRY(cs_equation_init(arena, &family->base, &curve->equation));
    if (family->kind == CS_CUSTOM) {
        curve->values = cs_arena_doubles(arena, SCALARS + 2 * matrix_size(curve));
        curve->rates = cs_arena_doubles(arena, SCALARS + 2 * matrix_size(curve));
        if (arena->exhausted) return CS_ENOMEM;
    } else
        CS_TRY(cs_family_curve_set(curve, arena, family->low));
    CS_TRY(find_symmetry(curve, arena));

    curve->curve = (cs_curve){cs_equation_system(&curve->equation, false), curve_parameter_derivative, 0};
    curve->curve.system.evaluate = curve_evaluate;
    if (family->base.d <= LARGEST_DENSE) curve->curve.system.jacobian = curve_jacobian;
    return CS_OK;
}
