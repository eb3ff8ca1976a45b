/* Run-time choice of instruction set. The Makefile compiles each *_kernel.c once per set, with CS_ISA naming
 * it.
 *
 *     header:   CS_DECLARE_KERNEL(cs_thing_kernels, cs_thing);
 *     kernel:   const cs_thing_kernels CS_KERNEL(cs_thing) = {...};
 *     caller:   CS_DISPATCH(cs_thing)->function(...);
 */
#pragma once

typedef enum { CS_PORTABLE, CS_AVX2, CS_AVX512 } cs_isa;

/* The best set that the CPU has, lowered by COSTATE_KERNELS=portable|avx2. Fixed when the program loads. */
extern cs_isa cs_active_isa;

const char *cs_isa_name(cs_isa isa);

/* The number of cores that this process may use. */
int cs_core_count();

#define CS_PASTE(name, isa) name##_##isa
#define CS_WITH_ISA(name, isa) CS_PASTE(name, isa)
#define CS_KERNEL(name) CS_WITH_ISA(name, CS_ISA)

#ifdef __x86_64__
#define CS_DECLARE_KERNEL(type, name) extern const type name##_portable, name##_avx2, name##_avx512
#define CS_DISPATCH(name)                                                                                    \
    (cs_active_isa == CS_AVX512 ? &name##_avx512 : cs_active_isa == CS_AVX2 ? &name##_avx2 : &name##_portable)
#else
#define CS_DECLARE_KERNEL(type, name) extern const type name##_portable
#define CS_DISPATCH(name) (&name##_portable)
#endif
