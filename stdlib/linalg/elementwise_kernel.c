#include "linalg/elementwise_kernel.h"

#include <math.h>

#include "linalg/lanes.h"

#define BY_LANE(name, expression)                                                                            \
    static inline cs_vec each_##name(cs_vec x, [[maybe_unused]] cs_vec y) {                                  \
        CS_UNROLL                                                                                            \
        for (int i = 0; i < CS_LANES; i++) x[i] = (expression);                                              \
        return x;                                                                                            \
    }
#define BY_VECTOR(name, expression)                                                                          \
    static inline cs_vec each_##name(cs_vec x, [[maybe_unused]] cs_vec y) { return (expression); }
#define TEST(name, expression) BY_VECTOR(name, (cs_vec)((expression) & (cs_bits)cs_splat(1)))

/* libmvec is called by name. Left to the compiler, a loop's last entries would go to the scalar function,
 * which rounds differently, and exp of a symmetric matrix would not be symmetric. */
#if defined(__x86_64__) && defined(__GLIBC__) && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 235
#if defined(__AVX512F__)
#define VECTOR_ABI "_ZGVeN8"
#elif defined(__AVX2__)
#define VECTOR_ABI "_ZGVdN4"
#else
#define VECTOR_ABI "_ZGVbN2"
#endif
#define LIBRARY_FUNCTION(name)                                                                               \
    cs_vec vector_##name(cs_vec) __asm__(VECTOR_ABI "v_" #name);                                             \
    BY_VECTOR(name, vector_##name(x))
#define LIBRARY_OPERATION(name)                                                                              \
    cs_vec vector_##name(cs_vec, cs_vec) __asm__(VECTOR_ABI "vv_" #name);                                    \
    BY_VECTOR(name, vector_##name(x, y))
#else
#define LIBRARY_FUNCTION(name) BY_LANE(name, name(x[i]))
#define LIBRARY_OPERATION(name) BY_LANE(name, name(x[i], y[i]))
#endif

/* The remainder with the divisor's sign, as in Lua. */
static inline double modulo(double x, double y) {
    double left = fmod(x, y);
    return left != 0 && (left < 0) != (y < 0) ? left + y : left;
}

static inline cs_vec with_sign(cs_vec magnitude, cs_vec x) {
    return (cs_vec)((cs_bits)magnitude | ((cs_bits)x & INT64_MIN));
}

/* The nearest whole number, halves to even: past 2^52 a double has no fraction. */
static inline cs_vec nearest(cs_vec x) {
    cs_vec size = cs_magnitude(x);
    return cs_choose(size < 0x1p52, with_sign((size + 0x1p52) - 0x1p52, x), x);
}

/* clang-format off */
CS_LIBRARY_FUNCTIONS(LIBRARY_FUNCTION)
CS_LIBRARY_OPERATIONS(LIBRARY_OPERATION)
BY_LANE(sqrt, sqrt(x[i]))
BY_LANE(mod, modulo(x[i], y[i]))
BY_VECTOR(abs, cs_magnitude(x))
BY_VECTOR(sign, cs_choose(cs_magnitude(x) > 0, with_sign(cs_splat(1), x), x))
BY_VECTOR(floor, cs_choose(nearest(x) > x, nearest(x) - 1, nearest(x)))
BY_VECTOR(ceil, -each_floor(-x, y))
BY_VECTOR(round, cs_choose(cs_magnitude(x - nearest(x)) == 0.5, x + with_sign(cs_splat(0.5), x), nearest(x)))
BY_VECTOR(sigmoid, 1 / (1 + each_exp(-x, y)))
BY_VECTOR(add, x + y)
BY_VECTOR(subtract, x - y)
BY_VECTOR(times, x * y)
BY_VECTOR(divide, x / y)
BY_VECTOR(minimum, cs_lesser(x, y))
BY_VECTOR(maximum, cs_greater(x, y))
TEST(isnan, cs_is_nan(x))
TEST(isinf, cs_magnitude(x) == HUGE_VAL)
TEST(isfinite, cs_magnitude(x) < HUGE_VAL)
TEST(lt, x < y)
TEST(le, x <= y)
TEST(gt, x > y)
TEST(ge, x >= y)
TEST(eq, x == y)
TEST(ne, x != y)
TEST(both, (x != 0) & (y != 0))
TEST(either, (x != 0) | (y != 0))
TEST(differ, (x != 0) ^ (y != 0))
/* clang-format on */

#ifdef __AVX512F__
LIBRARY_FUNCTION(tanh)
#else
/* Without AVX-512's permutations, libmvec's own takes twice as long. Past 20 the result rounds to 1. */
static inline cs_vec each_tanh(cs_vec x, cs_vec y) {
    cs_vec excess = each_expm1(2 * cs_plain_min(cs_splat(20), cs_magnitude(x)), y);
    return with_sign(excess / (excess + 2), x);
}
#endif

/* Decades are counted with floor and ceil, so near a whole number the scalar function decides: it is exact
 * at a power of ten. */
static inline cs_vec each_log10(cs_vec x, cs_vec y) {
    cs_vec rough = each_log(x, y) * M_LOG10E;
    cs_bits doubtful = cs_magnitude(rough - nearest(rough)) < 1e-12;
    if (!cs_any_lane(doubtful)) return rough;
    for (int i = 0; i < CS_LANES; i++)
        if (doubtful[i]) rough[i] = log10(x[i]);
    return rough;
}

typedef cs_vec each_function(cs_vec x, cs_vec y);

/* Spare lanes repeat the first entry, so that they raise no NaN of their own. */
CS_INLINE cs_bits apply_to_part(each_function *each, size_t count, const double *a, const double *b,
                                double *out) {
    cs_vec result = each(cs_load_part(count, a, cs_splat(*a)), cs_load_part(count, b, cs_splat(*b)));
    cs_store_part(count, result, out);
    return cs_is_nan(result);
}

CS_INLINE cs_bits apply_to_vectors(each_function *each, size_t first, size_t end, const double *a,
                                   size_t a_step, const double *b, size_t b_step, double *out) {
    cs_bits missing = {};
    for (size_t i = first; i < end; i += CS_LANES) {
        cs_vec result = each(*(const cs_vec *)(a + i * a_step), *(const cs_vec *)(b + i * b_step));
        *(cs_vec *)(out + i) = result;
        missing |= cs_is_nan(result);
    }
    return missing;
}

CS_INLINE bool apply(each_function *each, size_t count, const double *a, size_t a_step, const double *b,
                     size_t b_step, double *out) {
    enum { WORTH_ALIGNING = 16 * CS_LANES };
    if (count == 0) return false;
    cs_vec a_single = cs_splat(*a), b_single = cs_splat(*b);
    if (!a_step) a = (const double *)&a_single;
    if (!b_step) b = (const double *)&b_single;
    cs_bits missing = {};
    size_t i = count < WORTH_ALIGNING ? 0 : -((uintptr_t)out / sizeof *out) % CS_LANES;
    if (i > 0) missing = apply_to_part(each, i, a, b, out);
    size_t end = count - (count - i) % CS_LANES;
    missing |= a_step && b_step ? apply_to_vectors(each, i, end, a, 1, b, 1, out)
                                : apply_to_vectors(each, i, end, a, a_step, b, b_step, out);
    i = end;
    if (i < count) missing |= apply_to_part(each, count - i, a + i * a_step, b + i * b_step, out + i);
    return cs_any_lane(missing);
}

#define DEFINE_FUNCTION(name)                                                                                \
    static bool apply_##name(size_t count, const double *x, double *out) {                                   \
        return apply(each_##name, count, x, 1, x, 1, out);                                                   \
    }
#define DEFINE_OPERATION(name)                                                                               \
    static bool apply_##name(size_t count, const double *a, size_t a_step, const double *b, size_t b_step,   \
                             double *out) {                                                                  \
        return apply(each_##name, count, a, a_step, b, b_step, out);                                         \
    }
CS_FUNCTIONS(DEFINE_FUNCTION)
CS_OPERATIONS(DEFINE_OPERATION)

static void where(size_t count, const double *test, const double *yes, const double *no, double *out) {
    size_t i = 0;
    for (; i + CS_LANES <= count; i += CS_LANES)
        *(cs_vec *)(out + i) = cs_choose(*(const cs_vec *)(test + i) != 0, *(const cs_vec *)(yes + i),
                                         *(const cs_vec *)(no + i));
    for (; i < count; i++) out[i] = test[i] != 0 ? yes[i] : no[i];
}

static void repeat(size_t count, const double *values, size_t times, double *out) {
    const double *end = out + count * times;
    for (size_t k = 0; k < count; k++, out += times) {
        cs_vec value = cs_splat(values[k]);
        size_t i = 0;
        /* A whole vector may spill into the next run, which overwrites it. */
        for (; i < times && end - (out + i) >= CS_LANES; i += CS_LANES) *(cs_vec *)(out + i) = value;
        if (i < times) cs_store_part(times - i, value, out + i);
    }
}

#define LIST(name) apply_##name,
const cs_elementwise_kernels CS_KERNEL(cs_elementwise) = {
    {CS_FUNCTIONS(LIST)}, {CS_OPERATIONS(LIST)}, where, repeat};
