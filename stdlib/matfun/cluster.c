#include "matfun/cluster.h"

#include <float.h>
#include <math.h>

#include "core/cancel.h"
#include "linalg/gauss_jordan.h"
#include "linalg/schur.h"
#include "linalg/spectral.h"
#include "matfun/block.h"

typedef struct {
    cs_arena *arena;
    cs_form *form;
    cs_cluster_goal goal;
    double *culprit;
    cs_eigenvalue *candidates; /* in an order that keeps each group of near neighbours together */
    double *links;             /* the distance from each candidate to the nearest one before it */
    bool *chosen;
} search;

/* Candidates that may be one eigenvalue. */
typedef struct {
    int count;
    double mean, size, noise;
    bool exact;
} group;

static int blocks_of_size(const cs_part *cluster, int size) {
    return cluster->widths[size - 1] - cluster->widths[size];
}

int cs_cluster_planes(const cs_part *cluster) {
    int planes = 0;
    for (int size = 1; cluster->widths[size - 1] > 0; size++)
        planes += blocks_of_size(cluster, size) / 2 * size;
    return planes;
}

/* A cheap first test. The squares of a ring of eigenvalues sum to nearly nothing, as a nilpotent's do. */
static bool may_be_one(const cs_eigenvalue *members, group *g) {
    for (int i = 0; i < g->count; i++) {
        g->mean += (members[i].real - g->mean) / (i + 1);
        g->size = fmax(g->size, members[i].size);
        g->noise = fmax(g->noise, members[i].noise);
        g->exact &= members[i].exact;
    }
    double squares = 0, radius = 0;
    for (int i = 0; i < g->count; i++) {
        double x = (members[i].real - g->mean) / g->size, y = members[i].imaginary / g->size;
        squares += x * x - y * y;
        radius = fmax(radius, fabs(x) + y);
    }
    return g->exact ? radius * g->size <= CS_LENIENCE * g->noise : fabs(squares) <= 1e-8 * g->count;
}

/* The error in the block at the front: the matrix's own, magnified by the block's spectral projector. */
static cs_status block_noise(const search *s, const group *g, double *noise) {
    CS_ARENA_SCOPE(s->arena);
    const cs_form *form = s->form;
    const double *x = cs_form_splitter(s->arena, form, form->front, g->count);
    if (!x) return CS_ENOMEM;
    double projector = hypot(1, cs_norm((size_t)g->count * (form->n - form->front - g->count), x));
    *noise = fmin((g->noise + DBL_EPSILON * form->coupling) * projector, 1e-9 * g->size);
    return CS_OK;
}

/* The same test on the block itself, once its tolerance is known. It spares most groups the staircase. */
static bool may_be_nilpotent(int n, const double *b, double norm, double tolerance) {
    double trace_of_square = 0;
    for (size_t j = 0; j < (size_t)n; j++)
        for (size_t i = 0; i < (size_t)n; i++) trace_of_square += b[i + j * n] / norm * (b[j + i * n] / norm);
    return fabs(trace_of_square) <= 2 * sqrt(n) * (tolerance / norm + 1e-4);
}

/* Brings b to staircase form, uᵀ b u. `widths` is all zero if b is not nilpotent within the tolerance. */
static cs_status climb_staircase(cs_arena *arena, int n, double *b, double *u, double tolerance,
                                 int *widths) {
    int done = 0, steps = 0;
    cs_identity(n, u);
    for (; done < n; done += widths[steps++]) {
        CS_TRY(cs_deflate(arena, n, b, u, done, &tolerance, &widths[steps]));
        if (widths[steps] == 0 || (steps > 0 && widths[steps] > widths[steps - 1])) break;
    }
    widths[done == n ? steps : 0] = 0;
    return CS_OK;
}

/* Turns each plane the way that its rounding-sized rotation did, which is the principal way. */
static void keep_orientation(int size, const double *block, int ld, double *u) {
    for (size_t i = 1; i < (size_t)size; i += 2)
        if (block[i + (i - 1) * ld] < 0) cs_scale(size, -1, u + i * size);
}

/* Judges the gathered group, whose staircase goes in `part`. `settled` stays false if its members are apart.
 */
static cs_status judge(const search *s, const group *g, cs_part part, bool *settled) {
    CS_ARENA_SCOPE(s->arena);
    cs_form *form = s->form;
    int n = form->n, k = g->count;
    double *corner = form->t + (size_t)part.start * (n + 1), noise = 0;
    double *b = cs_take_block(s->arena, k, k, corner, n), *u = cs_arena_doubles(s->arena, (size_t)k * k);
    if (s->arena->exhausted) return CS_ENOMEM;
    CS_TRY(block_noise(s, g, &noise));
    int real = 0;
    for (int i = 0; i < k; i += cs_schur_block(k, b, k, i)) real += cs_schur_block(k, b, k, i) == 1;
    if (s->goal != CS_POSITIVE_PAIRS && cs_norm((size_t)k * k, b) <= CS_LENIENCE * noise) {
        cs_scale_block(k, k, 0, corner, n);
        *settled = form->singular = true;
        return CS_OK;
    }

    part.value = b[0];
    for (int i = 1; i < k; i++) part.value += (b[(size_t)i * (k + 1)] - part.value) / (i + 1);
    cs_add_identity(k, -part.value, b);
    /* Complex pairs have a principal value. They give it up only to noise, or to a clear Jordan block. */
    double spread = cs_norm((size_t)k * k, b);
    if (real == 0 && spread > noise && spread < 1e3 * CS_LENIENCE * noise) return CS_OK;
    if (spread > CS_LENIENCE * noise && !may_be_nilpotent(k, b, spread, CS_LENIENCE * noise)) return CS_OK;
    CS_TRY(climb_staircase(s->arena, k, b, u, CS_LENIENCE * noise, part.widths));
    if (part.widths[0] == 0) return CS_OK;

    int planes = cs_cluster_planes(&part);
    bool has_principal = real == 0 && g->exact;
    *settled = true;
    if (s->goal == CS_ALL_NEGATIVE) {
        if (!has_principal) form->front += k;
        return CS_OK;
    }
    if (s->goal == CS_NEGATIVE_PAIRS && 2 * planes < k) {
        /* Near neighbours can mimic a faint Jordan block. They are then tried apart. */
        *settled = k == 1 || spread > 1e7 * noise;
        *s->culprit = part.value;
        return has_principal || !*settled ? CS_OK : CS_ENOREAL;
    }
    if (planes == 0 && has_principal) return CS_OK;
    if (part.widths[0] == k) keep_orientation(k, corner, n, u);
    cs_add_identity(k, part.value, b);
    CS_TRY(cs_rotate_block(s->arena, n, form->t, form->q, part.start, k, b, u));
    if (planes > 0) {
        form->parts[form->part_count++] = part;
        form->front += k;
    }
    return CS_OK;
}

/* Tries candidates first … end − 1 as one eigenvalue, and then on each side of their widest gap. */
static cs_status divide(const search *s, int first, int end) {
    CS_TRY(cs_poll_cancel());
    cs_form *form = s->form;
    group g = {.count = end - first, .exact = true};
    if (g.count == 1 && s->goal == CS_POSITIVE_PAIRS) return CS_OK;
    if (may_be_one(s->candidates + first, &g)) {
        cs_part part = {
            .start = form->front, .size = g.count, .widths = cs_arena_ints(s->arena, g.count + 1)};
        if (!part.widths) return CS_ENOMEM;
        memset(s->chosen, 0, form->n * sizeof *s->chosen);
        for (int i = first; i < end; i++) s->chosen[s->candidates[i].id] = true;
        CS_TRY(cs_form_gather(s->arena, form, s->chosen));
        bool settled = false;
        CS_TRY(judge(s, &g, part, &settled));
        if (settled) return CS_OK;
    }
    int widest = 0;
    for (int i = first + 1; i < end; i++)
        if (s->links[i] > (widest ? s->links[widest] : 0)) widest = i;
    if (widest == 0) return CS_OK;
    CS_TRY(divide(s, first, widest));
    return divide(s, widest, end);
}

/* Prim's order for the minimum spanning tree, in which every single-linkage cluster is a run. */
static void order_by_nearness(int count, cs_eigenvalue *points, double *links) {
    for (int i = 0; i < count; i++) links[i] = INFINITY;
    for (int i = 1; i < count; i++) {
        int nearest = i;
        for (int j = i; j < count; j++) {
            links[j] = fmin(links[j], fabs(points[j].real - points[i - 1].real) +
                                          fabs(points[j].imaginary - points[i - 1].imaginary));
            if (links[j] < links[nearest]) nearest = j;
        }
        cs_eigenvalue point = points[nearest];
        double link = links[nearest];
        points[nearest] = points[i];
        links[nearest] = links[i];
        points[i] = point;
        links[i] = link;
    }
}

/* Deals with real negative eigenvalues that no cluster took. */
static cs_status collect_strays(const search *s) {
    cs_form *form = s->form;
    int n = form->n, count = 0;
    memset(s->chosen, 0, n * sizeof *s->chosen);
    for (int i = form->front; i < n; i += cs_schur_block(n, form->t, n, i))
        if (cs_schur_block(n, form->t, n, i) == 1 && form->t[(size_t)i * (n + 1)] < 0) {
            *s->culprit = form->t[(size_t)i * (n + 1)];
            s->chosen[form->eigenvalues[i].id] = true;
            count++;
        }
    if (s->goal == CS_NEGATIVE_PAIRS) return count > 0 ? CS_ENOREAL : CS_OK;
    if (count > 0) CS_TRY(cs_form_gather(s->arena, form, s->chosen));
    form->front += count;
    if (form->front > 0) form->parts[form->part_count++] = (cs_part){.size = form->front};
    return CS_OK;
}

cs_status cs_find_clusters(cs_arena *arena, cs_form *form, cs_cluster_goal goal, double *culprit) {
    int n = form->n, count = 0;
    search s = {.arena = arena, .form = form, .goal = goal, .links = cs_arena_doubles(arena, n)};
    s.culprit = culprit;
    s.candidates = cs_arena_take(arena, n, sizeof *s.candidates);
    s.chosen = cs_arena_take(arena, n, sizeof *s.chosen);
    if (arena->exhausted) return CS_ENOMEM;
    double sign = goal == CS_POSITIVE_PAIRS ? 1 : -1;
    for (int i = form->front; i < n; i++)
        if (sign * form->eigenvalues[i].real > 2 * form->eigenvalues[i].imaginary)
            s.candidates[count++] = form->eigenvalues[i];
    order_by_nearness(count, s.candidates, s.links);
    if (count > 0) CS_TRY(divide(&s, 0, count));
    return goal == CS_POSITIVE_PAIRS ? CS_OK : collect_strays(&s);
}

/* Completes the first `known` columns of a step's diagonal block with an orthonormal complement. */
static cs_status start_chains(cs_arena *arena, int width, int known, double *step, int ld) {
    CS_ARENA_SCOPE(arena);
    size_t size = (size_t)width * width;
    double *block = cs_take_block(arena, width, width, step, ld), *values = cs_arena_doubles(arena, width);
    double *u = cs_arena_doubles(arena, size), *vt = cs_arena_doubles(arena, size);
    if (arena->exhausted) return CS_ENOMEM;
    if (known == 0)
        cs_identity(width, u);
    else
        CS_TRY(cs_svd(arena, width, width, block, u, values, vt));
    cs_copy_block(width, width - known, u + (size_t)known * width, width, step + (size_t)known * ld, ld);
    return CS_OK;
}

/* A Jordan basis, laid out like the staircase: column c of each step belongs to chain c. */
static cs_status find_chains(cs_arena *arena, const cs_form *form, const cs_part *cluster, int steps,
                             double *chains) {
    int k = cluster->size;
    double *nilpotent = cs_take_block(arena, k, k, form->t + (size_t)cluster->start * (form->n + 1), form->n);
    if (!nilpotent) return CS_ENOMEM;
    cs_add_identity(k, -cluster->value, nilpotent);
    cs_zero((size_t)k * k, chains);
    for (int step = steps - 1, row = k; step >= 0; step--) {
        int width = cluster->widths[step], known = cluster->widths[step + 1];
        row -= width;
        double *columns = chains + (size_t)row * k;
        if (known > 0) {
            cs_gemm(CS_NN, k, known, k, 1, nilpotent, columns + (size_t)width * k, 0, columns);
            cs_scale((size_t)k * known, 1 / cs_norm((size_t)k * known, columns), columns);
        }
        if (width > known) CS_TRY(start_chains(arena, width, known, columns + row, k));
    }
    return CS_OK;
}

cs_status cs_cluster_turn(cs_arena *arena, const cs_form *form, const cs_part *cluster, const double *angles,
                          double *turn) {
    CS_ARENA_SCOPE(arena);
    size_t k = cluster->size;
    double *chains = cs_arena_doubles(arena, k * k), *turned = cs_arena_doubles(arena, k * k);
    if (arena->exhausted) return CS_ENOMEM;
    int steps = 0;
    while (cluster->widths[steps] > 0) steps++;
    CS_TRY(find_chains(arena, form, cluster, steps, chains));
    cs_zero(k * k, turned);
    for (int length = steps; length > 0; length--)
        for (int chain = cluster->widths[length]; chain + 1 < cluster->widths[length - 1]; chain += 2) {
            size_t at = chain * k;
            for (int step = 0; step < length; at += cluster->widths[step++] * k) {
                if (angles[step] != angles[0]) return CS_EDOMAIN;
                for (size_t i = at; i < at + k; i++) {
                    turned[i] = angles[0] * chains[i + k];
                    turned[i + k] = -angles[0] * chains[i];
                }
            }
            angles += length;
        }
    CS_TRY(cs_gauss_jordan(arena, cluster->size, chains));
    cs_multiply(cluster->size, turned, chains, turn);
    return CS_OK;
}
