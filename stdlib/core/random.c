#include "core/random.h"

#include <Random123/philox.h>
#include <math.h>
#include <threads.h>

/* The counter's last word keeps a stream's values apart from its children's keys. */
enum { FOR_VALUES, FOR_CHILDREN };

static inline philox4x64_ctr_t encrypt(const cs_random *random, uint64_t counter, uint64_t purpose) {
    philox4x64_ctr_t plain = {{counter, 0, 0, purpose}};
    philox4x64_key_t key = {{random->seed, random->stream}};
    return philox4x64(plain, key);
}

cs_random cs_random_split(const cs_random *parent, uint64_t index) {
    philox4x64_ctr_t key = encrypt(parent, index, FOR_CHILDREN);
    return cs_random_new(key.v[0], key.v[1]);
}

static inline void refill(cs_random *random) {
    philox4x64_ctr_t block = encrypt(random, random->counter++, FOR_VALUES);
    for (int k = 0; k < 4; k++) random->block[k] = block.v[k];
    random->unread = 4;
}

uint64_t cs_random_bits(cs_random *random) {
    if (random->unread == 0) refill(random);
    return random->block[4 - random->unread--];
}

uint64_t cs_random_below(cs_random *random, uint64_t bound) {
    uint64_t bits;
    do bits = cs_random_bits(random);
    while (bits < bound && bits < -bound % bound); /* the first test nearly always saves the division */
    return bits % bound;
}

static double to_uniform(uint64_t bits) { return (double)(bits >> 11) * 0x1p-53; }

double cs_random_uniform(cs_random *random) { return to_uniform(cs_random_bits(random)); }

void cs_random_uniforms(cs_random *random, size_t count, double *out) {
    size_t i = 0;
    while (i < count && random->unread > 0) out[i++] = cs_random_uniform(random);
    for (; i + 4 <= count; i += 4) {
        philox4x64_ctr_t block = encrypt(random, random->counter++, FOR_VALUES);
        for (int k = 0; k < 4; k++) out[i + k] = to_uniform(block.v[k]);
    }
    while (i < count) out[i++] = cs_random_uniform(random);
}

void cs_random_permutation(cs_random *random, int count, int *out) {
    for (int i = 0; i < count; i++) {
        uint64_t other = cs_random_below(random, i + 1);
        out[i] = i;
        out[i] = out[other];
        out[other] = i;
    }
}

/* Marsaglia and Tsang's ziggurat: layers of equal area under exp(−x²/2), the lowest holding the tail. */
enum { LAYERS = 256 };
constexpr double tail_start = 3.6541528853610088;
static double edge[LAYERS + 1], height[LAYERS + 1];

static void build_ziggurat() {
    edge[1] = tail_start;
    height[1] = exp(-tail_start * tail_start / 2);
    double area = tail_start * height[1] + sqrt(M_PI_2) * erfc(tail_start * M_SQRT1_2);
    edge[0] = area / height[1];
    for (int i = 2; i < LAYERS; i++) {
        height[i] = height[i - 1] + area / edge[i - 1];
        edge[i] = sqrt(-2 * log(height[i]));
    }
    height[LAYERS] = 1;
}

static double normal_tail(cs_random *random) {
    for (;;) {
        double excess = -log1p(-cs_random_uniform(random)) / tail_start;
        if (-2 * log1p(-cs_random_uniform(random)) > excess * excess) return tail_start + excess;
    }
}

/* Sets x to a point in a random layer, and returns whether it is surely under the curve, as 99% are. */
static inline bool propose(uint64_t bits, double *x) {
    *x = (double)((int64_t)bits >> 11) * 0x1p-52 * edge[bits % LAYERS];
    return fabs(*x) < edge[bits % LAYERS + 1];
}

static double normal(cs_random *random) {
    for (;;) {
        uint64_t bits = cs_random_bits(random), layer = bits % LAYERS;
        double x;
        if (propose(bits, &x)) return x;
        if (layer == 0) return copysign(normal_tail(random), x);
        double y = height[layer] + cs_random_uniform(random) * (height[layer + 1] - height[layer]);
        if (y < exp(-x * x / 2)) return x;
    }
}

void cs_random_normal(cs_random *random, size_t count, double *out) {
    static once_flag built = ONCE_FLAG_INIT;
    call_once(&built, build_ziggurat);
    for (size_t i = 0; i < count;) {
        if (random->unread == 0 && count - i >= 4) {
            refill(random);
            int used = 0;
            while (used < 4 && propose(random->block[used], out + i + used)) used++;
            random->unread -= used;
            i += used;
        }
        if (i < count && (random->unread > 0 || count - i < 4)) out[i++] = normal(random);
    }
}
