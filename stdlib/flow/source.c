#include "flow/source.h"

#include "linalg/dense.h"

static cs_status draw_normal(cs_arena *arena, const cs_source *source, int d, int count, double *X,
                             double *Z) {
    CS_ARENA_SCOPE(arena);
    bool noisy = source->noise > 0;
    if (!noisy && !source->factor) {
        cs_random_normal(source->random, (size_t)d * count, X);
    } else {
        /* Each sample's noise follows its input in the stream. */
        size_t stride = noisy ? 2 * d : d;
        double *normal = cs_arena_doubles(arena, stride * count);
        if (!normal) return CS_ENOMEM;
        cs_random_normal(source->random, stride * count, normal);
        if (source->factor)
            cs_gemm_strided(CS_NN, d, count, d, 1, source->factor, d, normal, (int)stride, 0, X, d);
        for (size_t j = 0; noisy && j < (size_t)count; j++) {
            if (!source->factor) cs_copy(d, normal + j * stride, X + j * d);
            cs_copy(d, normal + j * stride + d, Z + j * d);
        }
    }
    cs_gemm(CS_NN, d, count, d, 1, source->R, X, source->noise, Z);
    return CS_OK;
}

cs_status cs_source_draw(cs_arena *arena, cs_source *source, int d, int count, cs_samples *drawn) {
    const cs_samples *all = &source->samples;
    if (source->kind == CS_WHOLE) {
        *drawn = *all;
        return CS_OK;
    }
    if (source->kind == CS_IN_ORDER) {
        if (count > all->count - source->used) return CS_EDOMAIN;
        size_t offset = (size_t)source->used * d;
        *drawn = (cs_samples){count, all->X + offset, all->Z + offset, 0};
        source->used += count;
        return CS_OK;
    }
    double *X = cs_arena_doubles(arena, (size_t)d * count), *Z = cs_arena_doubles(arena, (size_t)d * count);
    if (arena->exhausted) return CS_ENOMEM;
    *drawn = (cs_samples){count, X, Z, 0};
    for (int first = 0; source->kind == CS_NORMAL && first < count; first += CS_SAMPLES_IN_GROUP)
        CS_TRY(draw_normal(arena, source, d, cs_group_size(first, count), X + (size_t)first * d,
                           Z + (size_t)first * d));
    for (size_t j = 0; source->kind == CS_RESAMPLE && j < (size_t)count; j++) {
        size_t chosen = cs_random_below(source->random, all->count);
        cs_copy(d, all->X + chosen * d, X + j * d);
        cs_copy(d, all->Z + chosen * d, Z + j * d);
    }
    return CS_OK;
}
