#include "flow/problem.h"

#include "linalg/dense.h"

double cs_data_cost(const cs_problem *problem, const double *transition, double *error, double *pull) {
    size_t size = (size_t)problem->d * problem->d;
    cs_combine(size, 1, problem->R, -1, transition, error);
    cs_multiply(problem->d, error, problem->Sigma, pull);
    return cs_dot(size, error, pull) / 2 + cs_noise_cost(problem);
}
