#include "matfun/logm.h"

#include <math.h>

#include "linalg/schur.h"
#include "matfun/block.h"
#include "matfun/cluster.h"
#include "matfun/iteration.h"
#include "matfun/triangular.h"

typedef struct {
    double angle, modulus, noise;
    int row; /* the first of its two */
} plane;

typedef struct {
    cs_arena *arena;
    cs_form form;
    int *branch_of; /* by the id of an eigenvalue */
    cs_logm_fault *fault;
} job;

static int *branch_at(const job *j, int row) { return &j->branch_of[j->form.eigenvalues[row].id]; }

static bool comes_before(plane a, plane b, const cs_form *form) {
    double noise = CS_LENIENCE * (a.noise + b.noise);
    if (fabs(a.angle - b.angle) > noise) return a.angle > b.angle;
    if (fabs(a.modulus - b.modulus) > noise * a.modulus) return a.modulus > b.modulus;
    return b.row >= form->front && form->eigenvalues[a.row].id < form->eigenvalues[b.row].id;
}

static void insert_plane(const cs_form *form, int row, double imaginary, plane *planes, int *count) {
    double real = form->t[(size_t)row * (form->n + 1)], modulus = hypot(real, imaginary);
    plane added = {atan2(imaginary, real), modulus, form->eigenvalues[row].noise / modulus, row};
    int at = (*count)++;
    for (; at > 0 && comes_before(added, planes[at - 1], form); at--) planes[at] = planes[at - 1];
    planes[at] = added;
}

static cs_status assign_branches(job *j, const int *branches, int branch_count) {
    const cs_form *form = &j->form;
    int n = form->n, count = 0;
    plane *planes = cs_arena_take(j->arena, n / 2, sizeof *planes);
    if (j->arena->exhausted) return CS_ENOMEM;
    for (const cs_part *part = form->parts; part < form->parts + form->part_count; part++)
        for (int k = 0; k < cs_cluster_planes(part); k++)
            insert_plane(form, part->start + 2 * k, 0, planes, &count);
    for (int i = form->front; i < n; i++)
        if (cs_schur_block(n, form->t, n, i) == 2)
            insert_plane(form, i, cs_schur_imaginary(n, form->t, n, i), planes, &count);
    j->fault->planes = count;
    if (branch_count == CS_EVERY_PLANE ? count == 0 : count != branch_count) return CS_EDOMAIN;
    for (int k = 0; k < count; k++)
        *branch_at(j, planes[k].row) = *branch_at(j, planes[k].row + 1) =
            branches[branch_count == CS_EVERY_PLANE ? 0 : k];
    return CS_OK;
}

/* CS_EDOMAIN if a part shares a Jordan block with the rows after it: their splitter is then so large that
 * noise could close the gap between their eigenvalues. */
static cs_status check_independent(const job *j, const cs_part *part) {
    CS_ARENA_SCOPE(j->arena);
    const cs_form *form = &j->form;
    int end = part->start + part->size;
    const double *x = cs_form_splitter(j->arena, form, part->start, part->size);
    if (!x) return CS_ENOMEM;
    double norm = cs_norm((size_t)part->size * (form->n - end), x);
    if (norm < 1e4) return CS_OK;
    for (const cs_eigenvalue *a = form->eigenvalues + part->start; a < form->eigenvalues + end; a++)
        for (const cs_eigenvalue *b = form->eigenvalues + end; b < form->eigenvalues + form->n; b++)
            if (!(hypot(a->real - b->real, a->imaginary - b->imaginary) >
                  CS_LENIENCE * a->noise * (a->exact && b->exact ? 1 : norm))) {
                j->fault->coupled = true;
                return CS_EDOMAIN;
            }
    return CS_OK;
}

/* Makes one part of the complex pairs on each branch but the principal one. */
static cs_status gather_branches(job *j) {
    cs_form *form = &j->form;
    bool *chosen = cs_arena_take(j->arena, form->n, sizeof *chosen);
    if (!chosen) return CS_ENOMEM;
    for (;;) {
        cs_part part = {.start = form->front};
        int branch = 0;
        for (int i = form->front; i < form->n; i++) {
            if (branch == 0) branch = *branch_at(j, i);
            part.size += chosen[form->eigenvalues[i].id] = branch != 0 && *branch_at(j, i) == branch;
        }
        if (branch == 0) return CS_OK;
        cs_status status = cs_form_gather(j->arena, form, chosen);
        j->fault->coupled = status == CS_ENOCONVERGE;
        CS_TRY(j->fault->coupled ? CS_EDOMAIN : status);
        CS_TRY(check_independent(j, &part));
        form->parts[form->part_count++] = part;
        form->front += part.size;
    }
}

/* Overwrites the part's block B, which has the leading dimension of the form, with its logarithm. */
static cs_status part_logarithm(const job *j, const cs_part *part, double *b) {
    CS_ARENA_SCOPE(j->arena);
    int n = j->form.n, k = part->size;
    size_t size = (size_t)k * k;
    double *own = cs_take_block(j->arena, k, k, b, n), *turn = cs_take_block(j->arena, k, k, b, n);
    double *angles = cs_arena_doubles(j->arena, k / 2);
    if (j->arena->exhausted) return CS_ENOMEM;
    if (part->value < 0) cs_scale(size, -1, own);
    CS_TRY(cs_triangular_logarithm(j->arena, k, own, k));
    if (part->widths) {
        for (int i = 0; i < k / 2; i++)
            angles[i] = M_PI * (2.0 * *branch_at(j, part->start + 2 * i) + (part->value < 0));
        cs_status status = cs_cluster_turn(j->arena, &j->form, part, angles, turn);
        j->fault->coupled = status == CS_EDOMAIN;
        CS_TRY(status);
    } else {
        /* With no real eigenvalue, log B − log(−B) = π J. */
        double twice = 2.0 * *branch_at(j, part->start);
        cs_scale(size, -1, turn);
        CS_TRY(cs_triangular_logarithm(j->arena, k, turn, k));
        cs_combine(size, 1, own, -1, turn, turn);
        cs_scale(size, twice, turn);
    }
    cs_combine(size, 1, own, 1, turn, own);
    cs_copy_block(k, k, own, k, b, n);
    return CS_OK;
}

static cs_status schur_logarithm(job *j, const cs_input *input, const int *branches, int branch_count,
                                 double *out) {
    cs_form *form = &j->form;
    int n = input->n;
    CS_TRY(cs_make_form(j->arena, input, form));
    if (!form->singular) CS_TRY(cs_find_clusters(j->arena, form, CS_NEGATIVE_PAIRS, &j->fault->eigenvalue));
    if (form->singular) return CS_ESINGULAR;
    j->branch_of = cs_arena_ints(j->arena, n);
    if (!j->branch_of) return CS_ENOMEM;
    memset(j->branch_of, 0, n * sizeof *j->branch_of);
    if (branches) {
        CS_TRY(cs_find_clusters(j->arena, form, CS_POSITIVE_PAIRS, &j->fault->eigenvalue));
        CS_TRY(assign_branches(j, branches, branch_count));
        CS_TRY(gather_branches(j));
    }
    double *f = cs_take_block(j->arena, n, n, form->t, n);
    if (!f) return CS_ENOMEM;
    for (const cs_part *part = form->parts; part < form->parts + form->part_count; part++)
        CS_TRY(part_logarithm(j, part, f + (size_t)part->start * (n + 1)));
    if (form->front < n)
        CS_TRY(cs_triangular_logarithm(j->arena, n - form->front, f + (size_t)form->front * (n + 1), n));
    return cs_form_restore(j->arena, form, f, out);
}

cs_status cs_logm_explained(cs_arena *arena, int n, const double *a, const int *branches, int branch_count,
                            double *out, cs_logm_fault *fault) {
    *fault = (cs_logm_fault){};
    if (branches && branch_count == CS_EVERY_PLANE && branches[0] == 0) branches = nullptr;
    if (n == 0) return branches && branch_count != 0 ? CS_EDOMAIN : CS_OK;
    CS_ARENA_SCOPE(arena);
    cs_input input;
    CS_TRY(cs_inspect_input(arena, n, a, &input));
    cs_status status =
        input.iterate && !branches ? cs_iterate_logarithm(arena, n, input.a, out) : CS_ENOCONVERGE;
    if (status == CS_ENOCONVERGE) {
        job j = {.arena = arena, .fault = fault};
        status = schur_logarithm(&j, &input, branches, branch_count, out);
        fault->eigenvalue = ldexp(fault->eigenvalue, input.exponent);
        for (int i = 0; status == CS_OK && i < j.form.front; i++)
            input.symmetric &= j.branch_of[j.form.eigenvalues[i].id] == 0 && j.form.eigenvalues[i].real > 0;
    }
    CS_TRY(status);
    if (input.symmetric) cs_symmetrize(n, out);
    if (input.exponent != 0) cs_add_identity(n, input.exponent * M_LN2, out);
    return cs_finite((size_t)n * n, out) ? CS_OK : CS_EOVERFLOW;
}

cs_status cs_logm(cs_arena *arena, int n, const double *a, const int *branches, int branch_count,
                  double *out) {
    cs_logm_fault unused;
    return cs_logm_explained(arena, n, a, branches, branch_count, out, &unused);
}
