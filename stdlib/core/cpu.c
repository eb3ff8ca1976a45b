#include "core/cpu.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

cs_isa cs_active_isa;

const char *cs_isa_name(cs_isa isa) {
    static const char *const names[] = {
        [CS_PORTABLE] = "portable", [CS_AVX2] = "avx2", [CS_AVX512] = "avx512"};
    return names[isa];
}

static cs_isa best_isa() {
#ifdef __x86_64__
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return CS_PORTABLE;
    return __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") ? CS_AVX512 : CS_AVX2;
#else
    return CS_PORTABLE;
#endif
}

[[gnu::constructor]] static void choose_isa() {
    const char *limit = getenv("COSTATE_KERNELS");
    cs_active_isa = best_isa();
    for (cs_isa isa = CS_PORTABLE; limit && isa < cs_active_isa; isa++)
        if (strcmp(limit, cs_isa_name(isa)) == 0) cs_active_isa = isa;
}

int cs_core_count() {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}
