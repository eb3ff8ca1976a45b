#include "matfun/input.h"

#include <float.h>
#include <math.h>

#include "linalg/dense.h"

/* Above this size, the symmetric eigenproblem costs less than the iterations. */
enum { LARGEST_ITERATED_SYMMETRIC = 48 };

/* Stricter than cs_is_symmetric: the asymmetry must be rounding beside its own row's and column's diagonal,
 * and beside the entries off the diagonal. A rotation by 1e-17 is not symmetric. */
static bool is_symmetric(int n, const double *a) {
    double asymmetry = 0, largest = 0;
    for (size_t j = 1; j < (size_t)n; j++)
        for (size_t i = 0; i < j; i++) {
            double entry = fabs(a[i + j * n]), gap = fabs(a[i + j * n] - a[j + i * n]);
            if (entry > largest) largest = entry;
            if (gap == 0) continue;
            if (gap > 4 * DBL_EPSILON * (entry + sqrt(fabs(a[i * (n + 1)])) * sqrt(fabs(a[j * (n + 1)]))))
                return false;
            if (gap > asymmetry) asymmetry = gap;
        }
    return asymmetry <= 1e-13 * largest;
}

/* Moves the entries towards 1 and none past it, so that no logarithm cancels with that of the scale. The very
 * largest get some headroom too, unless that would flush the smallest. */
static int choose_exponent(size_t size, const double *a, double largest) {
    if (largest < 1) return largest > 0 ? ilogb(largest) : 0;
    double least = largest;
    for (size_t i = 0; i < size; i++)
        if (a[i] != 0) least = fmin(least, fabs(a[i]));
    return ilogb(fmax(least, largest > 0x1p990 && least > 0x1p-990 ? 0x1p32 : 1));
}

cs_status cs_inspect_input(cs_arena *arena, int n, const double *a, cs_input *input) {
    size_t size = (size_t)n * n;
    *input = (cs_input){.n = n, .a = a};
    double squares = cs_dot(size, a, a);
    if (!(squares > 0x1p-900 && squares < INFINITY)) {
        double largest = cs_max_abs(size, a);
        if (!isfinite(largest)) return CS_ENONFINITE;
        input->exponent = choose_exponent(size, a, largest) / 2 * 2;
    }
    if (input->exponent != 0) {
        double *scaled = cs_arena_doubles(arena, size);
        if (!scaled) return CS_ENOMEM;
        for (size_t i = 0; i < size; i++) scaled[i] = ldexp(a[i], -input->exponent);
        input->a = scaled;
    }
    input->symmetric = is_symmetric(n, input->a);
    input->iterate = !cs_find_triangle(n, a) && !(input->symmetric && n > LARGEST_ITERATED_SYMMETRIC);
    return CS_OK;
}
