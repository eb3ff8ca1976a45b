#include "solve/lbfgs.h"

#include <float.h>
#include <lbfgs.h>
#include <math.h>

#include "core/cancel.h"
#include "linalg/dense.h"

enum { MOST_LEVEL_TRIALS = 4 };

typedef struct {
    const cs_objective *objective;
    const cs_lbfgs_options *options;
    cs_lbfgs_result *result;
    double *accepted; /* the last good x */
    cs_status status;
    bool started;
    int level_trials; /* of this line search, whose values differ from its start's by rounding alone */
} lbfgs_run;

static double evaluate(void *context, const double *x, double *gradient, int size, double) {
    lbfgs_run *run = context;
    double value = NAN;
    cs_status status = run->status != CS_OK ? run->status : cs_poll_cancel();
    if (status == CS_OK && run->level_trials >= MOST_LEVEL_TRIALS) status = CS_EOVERFLOW;
    if (status == CS_OK) status = run->objective->evaluate(run->objective->context, x, &value, gradient);
    if (status == CS_OK && !(isfinite(value) && cs_finite(size, gradient))) status = CS_EOVERFLOW;
    if (status != CS_OK) {
        /* liblbfgs has no way out of a line search, but soon gives up on a wall like this. */
        if (status != CS_EOVERFLOW || !run->started) run->status = status;
        cs_zero(size, gradient);
        return DBL_MAX;
    }
    if (!run->started) {
        run->started = true;
        run->result->value = value;
        run->result->gradient_norm = cs_norm(size, gradient);
    } else if (fabs(value - run->result->value) <= 16 * DBL_EPSILON * fabs(value)) {
        run->level_trials++;
    }
    return value;
}

static int observe(void *context, const double *x, const double *gradient, double value, double,
                   double gradient_norm, double, int size, int iteration, int) {
    lbfgs_run *run = context;
    /* Once rounding makes sᵀy zero, liblbfgs takes a step of NaN, and accepts it. */
    if (value == DBL_MAX) return true;
    cs_copy(size, x, run->accepted);
    run->level_trials = 0;
    *run->result = (cs_lbfgs_result){.iterations = iteration, .value = value, .gradient_norm = gradient_norm};
    bool stop =
        gradient_norm <= run->options->gradient_tolerance || iteration >= run->options->max_iterations;
    if (run->objective->observe) {
        bool asked = false;
        run->status = run->objective->observe(run->objective->context, x, value, gradient, &asked);
        stop |= asked || run->status != CS_OK;
    }
    return stop;
}

cs_status cs_lbfgs(const cs_objective *objective, const cs_lbfgs_options *options, double *x,
                   cs_lbfgs_result *result) {
    lbfgs_parameter_t parameters;
    lbfgs_parameter_init(&parameters);
    parameters.m = options->memory;
    parameters.epsilon = 0; /* its own test is relative to |x| */
    /* Unlike interpolation, backtracking copes with rejected points. */
    parameters.linesearch = LBFGS_LINESEARCH_BACKTRACKING_WOLFE;
    parameters.max_linesearch = 60;

    *result = (cs_lbfgs_result){};
    double *moving = lbfgs_malloc(objective->size);
    if (!moving) return CS_ENOMEM;
    cs_copy(objective->size, x, moving);
    lbfgs_run run = {.objective = objective, .options = options, .result = result, .accepted = x};
    int outcome = lbfgs(objective->size, moving, nullptr, evaluate, observe, &run, &parameters);
    lbfgs_free(moving);
    if (outcome == LBFGSERR_OUTOFMEMORY) return CS_ENOMEM;
    result->converged = result->gradient_norm <= options->gradient_tolerance;
    return run.status;
}
