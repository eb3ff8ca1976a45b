#include "matfun/form.h"

#include <float.h>
#include <math.h>

#include "core/cancel.h"
#include "linalg/factor.h"
#include "linalg/graded.h"
#include "linalg/schur.h"
#include "linalg/spectral.h"
#include "matfun/block.h"
#include "matfun/pattern.h"

/* An irreducible diagonal block on its way to Schur form: t becomes uᵀ t u. */
typedef struct {
    int n;
    double *t, *u;
    double size, noise;
    bool singular, graded;
} block;

static cs_status test_singular(cs_arena *arena, block *b) {
    double unused;
    cs_status status = cs_solve(arena, b->n, b->t, 0, &unused);
    b->singular = status == CS_ESINGULAR;
    return b->singular ? CS_OK : status;
}

static bool has_graded_diagonal(const block *b) {
    double low = INFINITY, high = 0;
    for (size_t i = 0; i < (size_t)b->n; i++) {
        low = fmin(low, b->t[i * (b->n + 1)]);
        high = fmax(high, b->t[i * (b->n + 1)]);
    }
    return low > 0 && low < 1e-4 * high;
}

static cs_status reduce_symmetric(cs_arena *arena, block *b) {
    int n = b->n;
    double *values = cs_arena_doubles(arena, n), least = INFINITY;
    if (!values) return CS_ENOMEM;
    cs_symmetrize(n, b->t);
    cs_copy((size_t)n * n, b->t, b->u);
    CS_TRY(cs_eigh(arena, n, b->u, true, values));
    double largest = cs_max_abs(n, values);
    for (int i = 0; i < n; i++) least = fmin(least, fabs(values[i]));
    if (least < 1e-8 * largest) {
        CS_TRY(test_singular(arena, b));
        if (!b->singular && has_graded_diagonal(b)) {
            cs_status status = cs_graded_eigh(arena, n, b->t, b->u, values);
            if (status != CS_ENOTPD) CS_TRY(status);
            b->graded = status == CS_OK;
        }
    }
    double highest_zero = b->singular ? 2 * DBL_EPSILON * largest : 0;
    cs_zero((size_t)n * n, b->t);
    for (size_t i = 0; i < (size_t)n; i++)
        if (values[i] > highest_zero || values[i] < -CS_LENIENCE * b->noise) b->t[i * (n + 1)] = values[i];
    return CS_OK;
}

/* The Schur form of a normal matrix is block diagonal, with blocks that are multiples of rotations. Where
 * only rounding says otherwise it is made so, and an orthogonal matrix keeps a skew logarithm near −1. */
static cs_status restore_normality(cs_arena *arena, block *b) {
    int n = b->n;
    size_t size = (size_t)n * n;
    double *normal = cs_arena_doubles(arena, size), *gap = cs_arena_doubles(arena, size);
    if (arena->exhausted) return CS_ENOMEM;
    cs_zero(size, normal);
    for (int i = 0; i < n; i++) {
        size_t at = (size_t)i * (n + 1);
        normal[at] = b->t[at];
        if (cs_schur_block(n, b->t, n, i) == 1) continue;
        normal[at + 1] = b->t[at + 1] / 2 - b->t[at + n] / 2;
        normal[at + n] = -normal[at + 1];
    }
    cs_combine(size, 1, b->t, -1, normal, gap);
    /* A larger matrix spreads its departure over more entries, and each moves the result less. */
    double departure = cs_norm(size, gap), allowed = (n > 4 ? 3 : 1.5) * b->noise;
    /* This near the negative axis, the departure would reach the leading digits of the result. */
    for (int i = 0; i < n; i += cs_schur_block(n, normal, n, i))
        if (normal[(size_t)i * (n + 1)] < 0 && cs_schur_block(n, normal, n, i) == 2 &&
            cs_schur_imaginary(n, normal, n, i) < 1e3 * departure)
            allowed = CS_LENIENCE * b->noise;
    if (departure <= allowed) cs_copy(size, normal, b->t);
    return CS_OK;
}

static cs_status reduce_general(cs_arena *arena, block *b) {
    int n = b->n, zeros = 0;
    CS_TRY(test_singular(arena, b));
    if (!b->singular) {
        CS_TRY(cs_schur(arena, n, b->t, b->u));
        /* Entries that are small beside the norm can still matter to eigenvalues that are as small. */
        for (int i = 0; i < n; i += cs_schur_block(n, b->t, n, i))
            if (fabs(b->t[(size_t)i * (n + 1)]) + cs_schur_imaginary(n, b->t, n, i) < 1e-4 * b->size)
                return CS_OK;
        return restore_normality(arena, b);
    }
    /* Singular values find zero eigenvalues reliably, and a second step shows whether they are defective. */
    cs_identity(n, b->u);
    double tolerance = 2 * DBL_EPSILON * b->size;
    for (int step = 0, nullity = 1; step < 2 && nullity > 0 && zeros < n; step++, zeros += nullity)
        CS_TRY(cs_deflate(arena, n, b->t, b->u, zeros, &tolerance, &nullity));
    int rest = n - zeros;
    if (rest == 0) return CS_OK;
    double *t = cs_take_block(arena, rest, rest, b->t + (size_t)zeros * (n + 1), n);
    double *u = cs_arena_doubles(arena, (size_t)rest * rest);
    if (arena->exhausted) return CS_ENOMEM;
    CS_TRY(cs_schur(arena, rest, t, u));
    return cs_rotate_block(arena, n, b->t, b->u, zeros, rest, t, u);
}

/* Balances a diagonal block of the form, if that shrinks it much. */
static cs_status balance(cs_arena *arena, cs_form *form, int start, int size) {
    CS_ARENA_SCOPE(arena);
    size_t n = form->n, count = (size_t)size * size;
    double *copy = cs_take_block(arena, size, size, form->t + start * (n + 1), form->n);
    double *scales = cs_arena_doubles(arena, size);
    if (arena->exhausted) return CS_ENOMEM;
    double norm = cs_norm(count, copy);
    cs_balance(size, copy, scales);
    if (!(cs_norm(count, copy) < norm / 4)) return CS_OK;
    for (int k = 0; k < size; k++) {
        form->scales[start + k] = scales[k];
        cs_scale(start, scales[k], form->t + (start + k) * n);
        for (size_t j = start + size; j < n; j++) form->t[start + k + j * n] /= scales[k];
    }
    cs_copy_block(size, size, copy, size, form->t + start * (n + 1), form->n);
    return CS_OK;
}

static cs_status reduce_block(cs_arena *arena, cs_form *form, bool symmetric, int start, int size) {
    CS_TRY(cs_poll_cancel());
    CS_ARENA_SCOPE(arena);
    int n = form->n;
    double *corner = form->t + (size_t)start * (n + 1);
    if (size > 1 && !symmetric) CS_TRY(balance(arena, form, start, size));
    block b = {.n = size, .t = cs_take_block(arena, size, size, corner, n)};
    b.u = cs_arena_doubles(arena, (size_t)size * size);
    if (arena->exhausted) return CS_ENOMEM;
    b.size = cs_norm((size_t)size * size, b.t);
    b.noise = 2 * sqrt(size) * DBL_EPSILON * b.size;
    bool exact = size == 1 || (size == 2 && b.t[0] == b.t[3] && (b.t[1] < 0) != (b.t[2] < 0));
    if (exact) {
        if (size == 2) CS_TRY(restore_normality(arena, &b));
        cs_copy_block(size, size, b.t, size, corner, n);
    } else {
        CS_TRY(symmetric ? reduce_symmetric(arena, &b) : reduce_general(arena, &b));
        if (size < n)
            CS_TRY(cs_rotate_block(arena, n, form->t, form->q, start, size, b.t, b.u));
        else {
            cs_copy((size_t)n * n, b.t, form->t);
            cs_copy((size_t)n * n, b.u, form->q);
        }
    }
    for (int i = 0; i < size; i++) {
        bool second = i > 0 && cs_schur_block(size, b.t, size, i - 1) == 2;
        double real = b.t[(size_t)i * (size + 1)],
               imaginary = cs_schur_imaginary(size, b.t, size, i - second);
        double share = b.graded ? real / b.size : 1;
        form->eigenvalues[start + i] =
            (cs_eigenvalue){real, imaginary, share * b.size, share * b.noise, exact, start + i};
        form->singular |= b.singular || (real == 0 && imaginary == 0);
    }
    for (size_t j = start; j < (size_t)start + size; j++)
        form->coupling = hypot(form->coupling, cs_norm(start, form->t + j * n));
    return CS_OK;
}

cs_status cs_make_form(cs_arena *arena, const cs_input *input, cs_form *form) {
    int n = input->n, *ends = cs_arena_ints(arena, n);
    *form = (cs_form){.n = n};
    form->t = cs_arena_doubles(arena, (size_t)n * n);
    form->q = cs_arena_doubles(arena, (size_t)n * n);
    form->scales = cs_arena_doubles(arena, n);
    form->order = cs_arena_ints(arena, n);
    form->eigenvalues = cs_arena_take(arena, n, sizeof *form->eigenvalues);
    form->parts = cs_arena_take(arena, n, sizeof *form->parts);
    if (arena->exhausted) return CS_ENOMEM;
    CS_TRY(cs_order_by_pattern(arena, n, input->a, form->order, ends));
    for (size_t j = 0; j < (size_t)n; j++) {
        form->scales[j] = 1;
        for (int i = 0; i < n; i++)
            form->t[i + j * n] = input->a[form->order[i] + (size_t)form->order[j] * n];
    }
    cs_identity(n, form->q);
    for (int start = 0; start < n; start = *ends++)
        CS_TRY(reduce_block(arena, form, input->symmetric, start, *ends - start));
    return cs_finite((size_t)n * n, form->t) ? CS_OK : CS_EOVERFLOW;
}

cs_status cs_form_gather(cs_arena *arena, cs_form *form, const bool *chosen) {
    CS_ARENA_SCOPE(arena);
    int n = form->n, *rows = cs_arena_ints(arena, n), count = 0;
    cs_eigenvalue *old = cs_arena_take(arena, n, sizeof *old);
    if (arena->exhausted) return CS_ENOMEM;
    for (int i = 0; i < n; i++) {
        old[i] = form->eigenvalues[i];
        rows[i] = i < form->front || chosen[old[i].id];
    }
    for (int wanted = 1; wanted >= 0; wanted--)
        for (int i = 0; i < n; i++)
            if (rows[i] == wanted) form->eigenvalues[count++] = old[i];
    return cs_schur_reorder(arena, n, rows, form->t, form->q);
}

double *cs_form_splitter(cs_arena *arena, const cs_form *form, int start, int size) {
    int n = form->n, rest = n - start - size;
    const double *b = form->t + (size_t)start * (n + 1), *c = b + (rest > 0 ? (size_t)size * n : 0);
    double *x = cs_take_block(arena, size, rest, c, n), noise = 0;
    for (int i = start; i < start + size; i++) noise = fmax(noise, form->eigenvalues[i].noise);
    /* Equal eigenvalues with independent eigenvectors divide noise by noise, and any modest quotient serves.
     */
    if (x && !cs_block_is_zero(size, rest, c, n))
        cs_schur_substitute((cs_sylvester_system){size, rest, b, c + size, x, n, n, size, -1, noise});
    return x;
}

static cs_status join_part(cs_arena *arena, const cs_form *form, const cs_part *part, double *f) {
    CS_ARENA_SCOPE(arena);
    int n = form->n, size = part->size, rest = n - part->start - size;
    if (rest == 0) return CS_OK;
    double *x = cs_form_splitter(arena, form, part->start, size);
    if (!x) return CS_ENOMEM;
    double *own = f + (size_t)part->start * (n + 1), *between = own + (size_t)size * n;
    cs_gemm_strided(CS_NN, size, rest, size, 1, own, n, x, size, 0, between, n);
    cs_gemm_strided(CS_NN, size, rest, rest, -1, x, size, between + size, n, 1, between, n);
    return cs_poll_cancel();
}

/* The first diagonal entry, if all the others are so near that they lose nothing when it is taken out. It
 * then bypasses the change of basis, whose rounding would spread it over smaller entries. */
static double common_diagonal(int n, const double *f) {
    for (size_t i = 1; i < (size_t)n; i++)
        if (!(fabs(f[i * (n + 1)] - f[0]) <= fabs(f[0]) / 2)) return 0;
    return f[0];
}

cs_status cs_form_restore(cs_arena *arena, const cs_form *form, double *f, double *out) {
    int n = form->n;
    for (int k = form->part_count - 1; k >= 0; k--) CS_TRY(join_part(arena, form, &form->parts[k], f));
    double shift = common_diagonal(n, f);
    cs_add_identity(n, -shift, f);
    cs_multiply(n, form->q, f, out);
    cs_gemm(CS_NT, n, n, n, 1, out, form->q, 0, f);
    cs_add_identity(n, shift, f);
    for (size_t j = 0; j < (size_t)n; j++)
        for (int i = 0; i < n; i++) {
            double entry = f[i + j * n], row = form->scales[i], column = form->scales[j];
            out[form->order[i] + (size_t)form->order[j] * n] =
                row == column ? entry : ldexp(entry, ilogb(row) - ilogb(column));
        }
    return CS_OK;
}
