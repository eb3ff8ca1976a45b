#include "matfun/sqrtm.h"

#include <float.h>
#include <math.h>

#include "linalg/factor.h"
#include "linalg/schur.h"
#include "matfun/block.h"
#include "matfun/cluster.h"
#include "matfun/iteration.h"
#include "matfun/triangular.h"

/* Brings the zero eigenvalues together. Their block must vanish, or no function of the matrix is its root. */
static cs_status gather_zeros(cs_arena *arena, cs_form *form) {
    int n = form->n, count = 0;
    bool *chosen = cs_arena_take(arena, n, sizeof *chosen);
    if (!chosen) return CS_ENOMEM;
    memset(chosen, 0, n * sizeof *chosen);
    double size = form->coupling;
    for (int i = form->front; i < n; i += cs_schur_block(n, form->t, n, i))
        if (cs_schur_block(n, form->t, n, i) == 1 && form->t[(size_t)i * (n + 1)] == 0) {
            chosen[form->eigenvalues[i].id] = true;
            size = fmax(size, form->eigenvalues[i].size);
            count++;
        }
    if (count < 2) return CS_OK;
    CS_TRY(cs_form_gather(arena, form, chosen));
    double *corner = form->t + (size_t)form->front * (n + 1);
    for (size_t j = 0; j < (size_t)count; j++)
        if (cs_max_abs(count, corner + j * n) > 4096 * DBL_EPSILON * size) return CS_ESINGULAR;
    cs_scale_block(count, count, 0, corner, n);
    return CS_OK;
}

/* Overwrites √(−B), which has the leading dimension of the form, with √(−B) J. */
static cs_status turn_by_quarter(cs_arena *arena, const cs_form *form, const cs_part *cluster, double *root) {
    CS_ARENA_SCOPE(arena);
    int k = cluster->size;
    double *plain = cs_take_block(arena, k, k, root, form->n), *turn = cs_arena_doubles(arena, (size_t)k * k);
    double *ones = cs_arena_doubles(arena, k / 2);
    if (arena->exhausted) return CS_ENOMEM;
    for (int i = 0; i < k / 2; i++) ones[i] = 1;
    CS_TRY(cs_cluster_turn(arena, form, cluster, ones, turn));
    cs_gemm_strided(CS_NN, k, k, k, 1, plain, k, turn, k, 0, root, form->n);
    return CS_OK;
}

static cs_status schur_root(cs_arena *arena, cs_input *input, double *real, double *imaginary,
                            double *culprit) {
    int n = input->n;
    cs_form form;
    CS_TRY(cs_make_form(arena, input, &form));
    CS_TRY(cs_find_clusters(arena, &form, imaginary ? CS_ALL_NEGATIVE : CS_NEGATIVE_PAIRS, culprit));
    if (form.singular) CS_TRY(gather_zeros(arena, &form));
    double *f = cs_take_block(arena, n, n, form.t, n);
    if (!f) return CS_ENOMEM;
    for (const cs_part *part = form.parts; part < form.parts + form.part_count; part++) {
        double *block = f + (size_t)part->start * (n + 1);
        cs_scale_block(part->size, part->size, -1, block, n);
        cs_triangular_root(part->size, block, n);
        if (!imaginary) CS_TRY(turn_by_quarter(arena, &form, part, block));
    }
    if (form.front < n) cs_triangular_root(n - form.front, f + (size_t)form.front * (n + 1), n);
    if (form.front > 0 && !imaginary) input->symmetric = false;
    if (form.front > 0 && imaginary) {
        double *g = cs_arena_doubles(arena, (size_t)n * n);
        if (!g) return CS_ENOMEM;
        cs_zero((size_t)n * n, g);
        cs_copy((size_t)n * form.front, f, g);
        cs_zero((size_t)n * form.front, f);
        CS_TRY(cs_form_restore(arena, &form, g, imaginary));
    }
    return cs_form_restore(arena, &form, f, real);
}

static cs_status finish(const cs_input *input, double *root) {
    size_t size = (size_t)input->n * input->n;
    if (input->symmetric) cs_symmetrize(input->n, root);
    if (input->exponent != 0) cs_scale(size, ldexp(1, input->exponent / 2), root);
    return cs_finite(size, root) ? CS_OK : CS_EOVERFLOW;
}

/* Newton's method fails when the eigenvalues span many decades. Their geometric mean then lies far below the
 * typical singular value, and finding that costs a small part of one step. */
static cs_status suits_iteration(cs_arena *arena, const cs_input *input, bool *suits) {
    enum { SMALLEST_TESTED = 5, WIDEST_GAP_BITS = 5 };
    int n = input->n, exponent;
    double fraction;
    *suits = input->iterate;
    if (!*suits || n < SMALLEST_TESTED) return CS_OK;
    CS_TRY(cs_determinant(arena, n, input->a, &fraction, &exponent));
    *suits = fraction != 0 &&
             (double)exponent / n + WIDEST_GAP_BITS > log2(cs_norm((size_t)n * n, input->a) / sqrt(n));
    return CS_OK;
}

cs_status cs_sqrtm(cs_arena *arena, int n, const double *a, double *real, double *imaginary,
                   double *culprit) {
    if (n == 0) return CS_OK;
    CS_ARENA_SCOPE(arena);
    cs_input input;
    CS_TRY(cs_inspect_input(arena, n, a, &input));
    if (imaginary) cs_zero((size_t)n * n, imaginary);
    bool iterate;
    CS_TRY(suits_iteration(arena, &input, &iterate));
    cs_status status = iterate ? cs_iterate_root(arena, n, input.a, real) : CS_ENOCONVERGE;
    if (status == CS_ENOCONVERGE) {
        double negative = 0;
        status = schur_root(arena, &input, real, imaginary, &negative);
        if (culprit) *culprit = ldexp(negative, input.exponent);
    }
    CS_TRY(status);
    if (imaginary) CS_TRY(finish(&input, imaginary));
    return finish(&input, real);
}
