/* Products and solves in which one triangle of a matrix says everything. Outputs alias no input. */
#pragma once

#include "core/arena.h"
#include "core/status.h"

/* out (n × n) = a bᵀ for a and b (n × k), where that is known to be symmetric: half the work of cs_gemm. */
void cs_symmetric_product(int n, int k, const double *a, const double *b, double *out);

/* out (cols × cols) = aᵀ middle a, exactly symmetric, for a (rows × cols). `half` is room shaped like a. out
 * may be middle. */
void cs_congruence(int rows, int cols, const double *a, const double *middle, double *half, double *out);

/* As cs_cholesky, but clears the upper triangle, so that L can enter products. */
cs_status cs_cholesky_factor(int n, double *a);

/* Overwrites a lower triangular matrix, whose diagonal holds no zero, with its inverse. */
void cs_invert_lower(int n, double *l);

/* Vectors with vᵀ b v = I and vᵀ a v diagonal, for symmetric a and positive definite b. Destroys a and b. */
cs_status cs_eigh_pencil(cs_arena *arena, int n, double *a, double *b, double *v);
