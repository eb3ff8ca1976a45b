/* The data term of every fit, as a function of the outputs P = Z X:
 *   covariance   ½ Σ |PᵀJP − target|²        response   ½ Σ |J(P − target)|²
 * The sum is over pairs. J = I − e eᵀ removes the mean over units, or is I. */
#pragma once

#include <stddef.h>

#include "core/arena.h"
#include "core/status.h"

typedef struct {
    int size;             /* columns: the rank of this pair's X */
    const double *inputs; /* n × size, with orthogonal columns that are not zero */
    const double *target; /* size × size, or n × size for a response */
} cs_fit_pair;

typedef struct {
    int n, count;
    const cs_fit_pair *pairs;
    bool response;
    const double *ones; /* e: the unit vector of equal entries, in the basis of the inputs; or null */
    double lambda;
} cs_fit_problem;

/* The sum of the pairs' sizes raised to `power`, which is 1 or 2. */
size_t cs_fit_total(const cs_fit_problem *problem, int power);

/* A cost that rounding alone can leave. */
double cs_fit_rounding(const cs_fit_problem *problem);

/* Adds p pᵀ to out (n × n), where p (room for n) holds the squared norm of each row of the inputs. That is
 * near the diagonal of W ↦ X XᵀW X Xᵀ. */
void cs_fit_add_powers(int n, int size, const double *inputs, double *p, double *out);

/* Overwrites P (n × size) with JP. */
void cs_fit_center(const cs_fit_problem *problem, int size, double *P);

/* One pair's term. Overwrites P (n × size) with JP, and sets error to the matrix inside the norm, which is
 * shaped like the target. `gradient` gets the derivative by P, unless it is null. */
double cs_fit_loss(const cs_fit_problem *problem, const cs_fit_pair *pair, double *P, double *error,
                   double *gradient);

/* The whole data term at Z, which is n × n, or the n gains of a diagonal matrix. Adds its derivative to
 * `gradient`, which is shaped like Z. */
cs_status cs_fit_misfit(cs_arena *arena, const cs_fit_problem *problem, bool diagonal, const double *Z,
                        double *misfit, double *gradient);

/* At a dense Z, the data term curves by about output[i] input[j] along Z_ij. Each has n entries. */
cs_status cs_fit_powers(cs_arena *arena, const cs_fit_problem *problem, const double *Z, double *output,
                        double *input);

/* At a dense Z, the cost curves by about ⟨E, left E right⟩ along E. Both are n × n and positive definite. */
cs_status cs_fit_metric(cs_arena *arena, const cs_fit_problem *problem, const double *Z, double *left,
                        double *right);

/* The loss at P = diag(gains) X, kept up to date while one gain moves at a time. */
typedef struct {
    const cs_fit_problem *problem;
    double *errors;   /* each pair's error; for a response, its product with the inputs, unit by unit */
    double *means;    /* eᵀP, for the columns of every pair; for a response, its change since the start */
    double *x, *p;    /* one unit's row of X and of JP, likewise */
    double *original; /* the gains at the start */
    double *work;
} cs_fit_rows;

/* Takes its memory from the arena. */
cs_status cs_fit_rows_start(cs_arena *arena, const cs_fit_problem *problem, const double *gains,
                            cs_fit_rows *rows);

/* Adds to c the coefficients of t … t⁴ in the change of the loss when this unit's gain grows by t. */
void cs_fit_rows_quartic(cs_fit_rows *rows, int unit, double gain, double c[4]);

/* Grows the gain of the unit whose quartic was taken last. */
void cs_fit_rows_move(cs_fit_rows *rows, int unit, double t);
