#include "linalg/schur.h"

#include <float.h>
#include <lapacke.h>
#include <math.h>

#include "linalg/dense.h"

cs_status cs_schur(cs_arena *arena, int n, double *a, double *q) {
    if (n == 0) return CS_OK;
    if (!cs_finite((size_t)n * n, a)) return CS_ENONFINITE;
    CS_ARENA_SCOPE(arena);
    int size = 70 * n + 4200, unused; /* room for the blocked reduction */
    double *work = cs_arena_doubles(arena, size), *values = cs_arena_doubles(arena, 2 * (size_t)n);
    if (arena->exhausted) return CS_ENOMEM;
    int info = LAPACKE_dgees_work(LAPACK_COL_MAJOR, q ? 'V' : 'N', 'N', nullptr, n, a, n, &unused, values,
                                  values + n, q, n, work, size, nullptr);
    return info != 0 ? CS_ENOCONVERGE : cs_finite((size_t)n * n, a) ? CS_OK : CS_EOVERFLOW;
}

double cs_schur_imaginary(int n, const double *t, int ldt, int i) {
    if (cs_schur_block(n, t, ldt, i) == 1) return 0;
    double above = fabs(t[i + (i + (size_t)1) * ldt]), below = fabs(t[i + 1 + (size_t)i * ldt]);
    return above == below ? above : sqrt(above) * sqrt(below);
}

cs_status cs_schur_reorder(cs_arena *arena, int n, const int *chosen, double *t, double *q) {
    CS_ARENA_SCOPE(arena);
    double *work = cs_arena_doubles(arena, 3 * (size_t)n), unused;
    if (!work) return CS_ENOMEM;
    int count, integer_work;
    int info = LAPACKE_dtrsen_work(LAPACK_COL_MAJOR, 'N', 'V', chosen, n, t, n, q, n, work + n,
                                   work + 2 * (size_t)n, &count, &unused, &unused, work, n, &integer_work, 1);
    return info == 0 ? CS_OK : CS_ENOCONVERGE;
}

static double divide(double x, double pivot, double least) {
    return x == 0 ? 0 : x / (fabs(pivot) < least ? copysign(least, pivot) : pivot);
}

/* One diagonal block of s against one of t: up to four unknowns, by elimination with complete pivoting. */
static void solve_blocks(const cs_sylvester_system *p, int row, int height, int column, int width) {
    const double *s = p->s + (size_t)row * (p->lds + 1), *t = p->t + (size_t)column * (p->ldt + 1);
    double *c = p->c + row + (size_t)column * p->ldc, a[4][4] = {{0}}, b[4] = {}, x[4] = {};
    int count = height * width, rows[4] = {0, 1, 2, 3}, columns[4] = {0, 1, 2, 3};
    if (count == 1) {
        *c = divide(*c, *s + p->sign * *t, p->least_pivot);
        return;
    }
    for (int j = 0; j < width; j++)
        for (int i = 0; i < height; i++) {
            b[i + j * height] = c[i + j * p->ldc];
            for (int k = 0; k < height; k++) a[i + j * height][k + j * height] += s[i + k * p->lds];
            for (int k = 0; k < width; k++) a[i + j * height][i + k * height] += p->sign * t[k + j * p->ldt];
        }
    for (int k = 0; k + 1 < count; k++) {
        int best_row = k, best_column = k;
        double largest = 0;
        for (int i = k; i < count; i++)
            for (int j = k; j < count; j++)
                if (fabs(a[rows[i]][columns[j]]) > largest) {
                    largest = fabs(a[rows[i]][columns[j]]);
                    best_row = i;
                    best_column = j;
                }
        int r = rows[best_row], u = columns[best_column];
        rows[best_row] = rows[k];
        columns[best_column] = columns[k];
        rows[k] = r;
        columns[k] = u;
        for (int i = k + 1; i < count; i++) {
            double factor = divide(a[rows[i]][u], a[r][u], p->least_pivot);
            for (int j = 0; j < 4; j++) a[rows[i]][j] -= factor * a[r][j];
            b[rows[i]] -= factor * b[r];
        }
    }
    for (int k = count - 1; k >= 0; k--) {
        double sum =
            b[rows[k]]; /* NOLINT(clang-analyzer-security.ArrayBound): a block has at most 4 entries */
        for (int j = k + 1; j < count; j++) sum -= a[rows[k]][columns[j]] * x[columns[j]];
        x[columns[k]] = divide(sum, a[rows[k]][columns[k]], p->least_pivot);
    }
    for (int j = 0; j < width; j++)
        for (int i = 0; i < height; i++) c[i + j * p->ldc] = x[i + j * height];
}

static void subtract_multiple(int count, double factor, const double *restrict x, double *restrict y) {
    for (int i = 0; i < count; i++) y[i] -= factor * x[i];
}

static void substitute_by_blocks(const cs_sylvester_system *p) {
    for (int column = 0, width; column < p->n; column += width) {
        width = cs_schur_block(p->n, p->t, p->ldt, column);
        double *c = p->c + (size_t)column * p->ldc;
        for (size_t j = 0; j < (size_t)width; j++)
            for (size_t k = 0; k < (size_t)column; k++)
                subtract_multiple(p->m, p->sign * p->t[k + (column + j) * p->ldt], p->c + k * p->ldc,
                                  c + j * p->ldc);
        for (int end = p->m, row; end > 0; end = row) {
            row = end - (end > 1 ? cs_schur_block(p->m, p->s, p->lds, end - 2) : 1);
            solve_blocks(p, row, end - row, column, width);
            for (size_t j = 0; j < (size_t)width; j++)
                for (size_t k = row; k < (size_t)end; k++)
                    subtract_multiple(row, c[k + j * p->ldc], p->s + k * p->lds, c + j * p->ldc);
        }
    }
}

/* Halves the longer side, so that nearly all the work is in products. */
void cs_schur_substitute(cs_sylvester_system system) {
    enum { LARGEST_UNSPLIT = 12 };
    cs_sylvester_system first = system, second = system;
    if (system.m <= LARGEST_UNSPLIT && system.n <= LARGEST_UNSPLIT) {
        substitute_by_blocks(&system);
        return;
    }
    if (system.m >= system.n) {
        size_t half = second.m = cs_schur_middle(system.m, system.s, system.lds);
        first.m -= second.m;
        first.s += half * (system.lds + 1);
        first.c += half;
        cs_schur_substitute(first);
        cs_gemm_strided(CS_NN, second.m, system.n, first.m, -1, system.s + half * system.lds, system.lds,
                        first.c, system.ldc, 1, second.c, system.ldc);
    } else {
        size_t half = first.n = cs_schur_middle(system.n, system.t, system.ldt);
        second.n -= first.n;
        second.t += half * (system.ldt + 1);
        second.c += half * system.ldc;
        cs_schur_substitute(first);
        cs_gemm_strided(CS_NN, system.m, second.n, first.n, -system.sign, first.c, system.ldc,
                        system.t + half * system.ldt, system.ldt, 1, second.c, system.ldc);
    }
    cs_schur_substitute(second);
}

cs_status cs_schur_sylvester(int m, int n, const double *s, const double *t, double *c) {
    size_t size = (size_t)m * n;
    if (!cs_finite(size, c)) return CS_ENONFINITE;
    double least = DBL_EPSILON * fmax(cs_max_abs((size_t)m * m, s), cs_max_abs((size_t)n * n, t));
    for (int i = 0; i < m; i += cs_schur_block(m, s, m, i))
        for (int j = 0; j < n; j += cs_schur_block(n, t, n, j))
            if (fabs(s[(size_t)i * (m + 1)] + t[(size_t)j * (n + 1)]) <= least &&
                fabs(cs_schur_imaginary(m, s, m, i) - cs_schur_imaginary(n, t, n, j)) <= least)
                return CS_ESINGULAR;
    cs_schur_substitute((cs_sylvester_system){m, n, s, t, c, m, n, m, 1, 0});
    return cs_finite(size, c) ? CS_OK : CS_EOVERFLOW;
}
