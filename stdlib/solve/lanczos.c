/* Block Lanczos with thick restarts, in Davidson's form: the space grows by residuals, which a preconditioner
 * may improve first. A block sees repeated eigenvalues, which a single vector cannot. */
#include "solve/lanczos.h"

#include <float.h>
#include <math.h>

#include "core/random.h"
#include "linalg/dense.h"
#include "linalg/spectral.h"

enum { BLOCKS_IN_SPACE = 5, MOST_ITERATIONS = 20000, UNITS_AT_ONCE = 32 };

typedef struct {
    const cs_symmetric_operator *op;
    cs_arena *arena;
    int block, capacity, count;
    double *basis, *images; /* size × capacity: orthonormal V, and H V */
    double *projected;      /* Vᵀ H V, with leading dimension `capacity` */
    double *ritz, *values;  /* its eigenvectors (count × count) and eigenvalues */
    double *previous;       /* the lowest block of the last iteration's eigenvectors */
    int previous_count;
    double *work, *small_work;
} search_space;

/* Makes the `added` columns after the first `known` orthonormal to all before them, dropping any that are
 * dependent. Returns how many are left. */
static int orthonormalize(int size, int known, int added, double *columns, double *overlaps) {
    double *fresh = columns + (size_t)known * size;
    for (int pass = 0; pass < 2; pass++) {
        for (double *v = fresh; pass == 0 && v < fresh + (size_t)added * size; v += size)
            cs_scale(size, 1 / fmax(cs_norm(size, v), DBL_MIN), v);
        if (known > 0) {
            cs_gemm(CS_TN, known, added, size, 1, columns, fresh, 0, overlaps);
            cs_gemm(CS_NN, size, added, known, -1, columns, overlaps, 1, fresh);
        }
        int kept = 0;
        for (int j = 0; j < added; j++) {
            double *v = fresh + (size_t)j * size;
            for (double *u = fresh; u < fresh + (size_t)kept * size; u += size)
                cs_combine(size, 1, v, -cs_dot(size, u, v), u, v);
            double norm = cs_norm(size, v);
            if (norm > (pass == 0 ? 1e-12 : 0.1))
                cs_combine(size, 1 / norm, v, 0, v, fresh + (size_t)kept++ * size);
        }
        added = kept;
    }
    return added;
}

/* Takes in the `added` columns after the basis, and solves the projected problem. */
static cs_status extend(search_space *space, int added) {
    int size = space->op->size, known = space->count, stride = space->capacity;
    added = orthonormalize(size, known, added, space->basis, space->small_work);
    if (added == 0) return CS_ENOCONVERGE;
    int count = space->count += added;
    CS_TRY(space->op->apply(space->op->context, space->arena, added, space->basis + (size_t)known * size,
                            space->images + (size_t)known * size));
    cs_gemm_strided(CS_TN, added, count, size, 1, space->images + (size_t)known * size, size, space->basis,
                    size, 0, space->projected + known, stride);
    for (int j = 0; j < count; j++)
        cs_copy(count - j, space->projected + j * (stride + 1), space->ritz + j * (count + 1));
    return cs_eigh(space->arena, count, space->ritz, true, space->values);
}

/* Shrinks the space to the lowest two blocks and the previous iterate, whose difference from this one carries
 * what a longer recurrence would have known. */
static void restart(search_space *space) {
    int size = space->op->size, count = space->count, kept = 2 * space->block, stride = space->capacity;
    for (int j = 0; j < space->block; j++) {
        double *column = space->ritz + (kept + j) * count;
        cs_zero(count, column);
        cs_copy(space->previous_count, space->previous + j * space->previous_count, column);
    }
    kept += orthonormalize(count, kept, space->block, space->ritz, space->small_work);
    double *tall[] = {space->basis, space->images};
    for (int i = 0; i < 2; i++) {
        cs_gemm(CS_NN, size, kept, count, 1, tall[i], space->ritz, 0, space->work);
        cs_copy((size_t)size * kept, space->work, tall[i]);
    }
    cs_gemm_strided(CS_TN, kept, kept, size, 1, space->images, size, space->basis, size, 0, space->projected,
                    stride);
    space->count = kept;
    cs_identity(kept, space->ritz);
}

/* How much rounding the operator leaves in the image of a unit vector: no residual gets far below that. */
static cs_status measure_noise(const search_space *space, double *noise) {
    int size = space->op->size;
    double *scaled = space->work, *image = space->work + size;
    cs_combine(size, 3, space->basis, 0, space->basis, scaled);
    CS_TRY(space->op->apply(space->op->context, space->arena, 1, scaled, image));
    cs_combine(size, 1.0 / 3, image, -1, space->images, image);
    *noise = cs_norm(size, image);
    return CS_OK;
}

/* Stops early once `wanted` proves too few. Leaves the Ritz vectors in space->work. */
static cs_status converge(search_space *space, const cs_spectrum_options *options, int wanted) {
    const cs_symmetric_operator *op = space->op;
    int size = op->size, added = space->block;
    cs_random random = cs_random_new(0, 0);
    cs_random_normal(&random, (size_t)size * added, space->basis);
    double largest = 0, noise = 0;
    for (int iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
        CS_TRY(cs_report_progress(options->progress, iteration, 0));
        CS_TRY(extend(space, added));
        if (space->values[wanted - 1] <= options->zero) return CS_OK;
        if (iteration == 0) CS_TRY(measure_noise(space, &noise));
        largest = fmax(largest, fmax(-space->values[0], space->values[space->count - 1]));
        if (space->count + space->block > space->capacity) restart(space);
        space->previous_count = space->count;
        cs_copy((size_t)space->count * space->block, space->ritz, space->previous);

        double *residuals = space->basis + (size_t)space->count * size;
        cs_gemm(CS_NN, size, space->block, space->count, 1, space->basis, space->ritz, 0, space->work);
        cs_gemm(CS_NN, size, space->block, space->count, 1, space->images, space->ritz, 0, residuals);
        double tolerance = fmax(options->tolerance, fmax(100 * DBL_EPSILON * largest, 10 * noise));
        added = 0;
        for (int j = 0; j < space->block && (added > 0 || j < wanted); j++) {
            double *residual = residuals + (size_t)added * size;
            cs_combine(size, 1, residuals + (size_t)j * size, -space->values[j],
                       space->work + (size_t)j * size, residual);
            if (cs_norm(size, residual) <= tolerance) continue;
            if (op->precondition) CS_TRY(op->precondition(op->context, space->arena, residual));
            added++;
        }
        if (added == 0) return CS_OK;
    }
    return CS_ENOCONVERGE;
}

static cs_status iterate(cs_arena *arena, const cs_symmetric_operator *op, const cs_spectrum_options *options,
                         int block, cs_spectrum *spectrum) {
    search_space space = {.op = op, .arena = arena, .block = block, .capacity = BLOCKS_IN_SPACE * block};
    size_t tall = (size_t)op->size * space.capacity, small = (size_t)space.capacity * space.capacity;
    spectrum->values = space.values = cs_arena_doubles(arena, space.capacity);
    spectrum->vectors = space.work = cs_arena_doubles(arena, (size_t)op->size * 3 * block);
    space.basis = cs_arena_doubles(arena, tall);
    space.images = cs_arena_doubles(arena, tall);
    space.projected = cs_arena_doubles(arena, small);
    space.ritz = cs_arena_doubles(arena, small);
    space.previous = cs_arena_doubles(arena, small);
    space.small_work = cs_arena_doubles(arena, small);
    return arena->exhausted ? CS_ENOMEM : converge(&space, options, spectrum->count);
}

static cs_status decompose(cs_arena *arena, const cs_symmetric_operator *op, bool want_vectors,
                           cs_spectrum *spectrum) {
    size_t size = op->size;
    double *units = cs_arena_doubles(arena, size * UNITS_AT_ONCE);
    spectrum->values = cs_arena_doubles(arena, size);
    spectrum->vectors = cs_arena_doubles(arena, size * size);
    if (arena->exhausted) return CS_ENOMEM;
    for (size_t first = 0, count; first < size; first += count) {
        count = size - first < UNITS_AT_ONCE ? size - first : UNITS_AT_ONCE;
        cs_zero(size * count, units);
        for (size_t j = 0; j < count; j++) units[first + j * (size + 1)] = 1;
        CS_TRY(op->apply(op->context, arena, (int)count, units, spectrum->vectors + first * size));
    }
    cs_symmetrize(op->size, spectrum->vectors);
    return cs_eigh(arena, op->size, spectrum->vectors, want_vectors, spectrum->values);
}

cs_status cs_lowest_spectrum(cs_arena *arena, const cs_symmetric_operator *op,
                             const cs_spectrum_options *options, cs_spectrum *spectrum) {
    cs_arena_mark start = cs_arena_here(arena);
    int least = options->wanted < op->size ? options->wanted : op->size;
    for (int wanted = least;; wanted *= 2) {
        cs_arena_release(&start);
        /* Spare vectors widen the gap that sets the speed. */
        int block = wanted + 3 + wanted / 4;
        *spectrum = (cs_spectrum){.count = wanted};
        if (op->size <= CS_LARGEST_DENSE_SPECTRUM || block > op->size / (2 * BLOCKS_IN_SPACE)) {
            spectrum->count = op->size;
            CS_TRY(decompose(arena, op, options->want_vectors, spectrum));
            break;
        }
        CS_TRY(iterate(arena, op, options, block, spectrum));
        if (spectrum->values[wanted - 1] > options->zero) break;
    }
    for (int i = 0; i < spectrum->count && spectrum->values[i] <= options->zero; i++)
        ++*(spectrum->values[i] < -options->zero ? &spectrum->index : &spectrum->nullity);
    int needed = spectrum->index + spectrum->nullity + 1;
    if (needed < least) needed = least;
    if (needed < spectrum->count) spectrum->count = needed;
    if (!options->want_vectors) spectrum->vectors = nullptr;
    return CS_OK;
}
