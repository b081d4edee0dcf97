/* Compiling a loop several times over: for each set of vector instructions, and for each value of
 * an argument that it should see as a constant. */
#ifndef TOPS_CPU_SIMD_H
#define TOPS_CPU_SIMD_H

#include "primitives/common.h"

#define INLINE static inline __attribute__((always_inline))

enum { CACHE_LINE = 64 };

typedef enum { SIMD_PLAIN, SIMD_AVX2, SIMD_AVX512 } simd_level;

/* The best level that the processor has and TENSOROPS_SIMD allows. Set once, by simd_start. */
extern simd_level simd_in_use;

void simd_start(void);
const char *simd_description(void);

#define KERNEL_VERSION(name, suffix, level, ...)                                                   \
    __VA_ARGS__ __attribute__((flatten)) static void name##suffix(const void *context, tile part)  \
    {                                                                                              \
        part.simd = level;                                                                         \
        name(context, part);                                                                       \
    }

#ifdef __x86_64__
#include <immintrin.h>

#define FOR_AVX2 __attribute__((target("avx2,bmi,bmi2,f16c,popcnt")))
#define FOR_AVX512                                                                                 \
    __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,bmi,bmi2,f16c,popcnt")))
#endif

/* VECTORISED(name) compiles an INLINE kernel for each level, and BEST(name) is the one to run.
 * The versions share their source, so a static analyser need read only one. */
#if defined(__x86_64__) && !defined(__clang_analyzer__)
#define VECTORISED(name)                                                                           \
    KERNEL_VERSION(name, _plain, SIMD_PLAIN, )                                                     \
    KERNEL_VERSION(name, _avx2, SIMD_AVX2, FOR_AVX2)                                               \
    KERNEL_VERSION(name, _avx512, SIMD_AVX512, FOR_AVX512)                                         \
    static kernel *const name##_versions[] = {name##_plain, name##_avx2, name##_avx512}
#else
#define VECTORISED(name)                                                                           \
    KERNEL_VERSION(name, _plain, SIMD_PLAIN, )                                                     \
    static kernel *const name##_versions[] = {name##_plain}
#endif

#define BEST(name) (name##_versions[simd_in_use])

/* Each of these calls an INLINE function with a constant in place of its first argument. */

#define CONSTANT_CASE(value, function, ...)                                                        \
    case value:                                                                                    \
        function(value, __VA_ARGS__);                                                              \
        break;

#define WITH_FLAG(function, flag, ...)                                                             \
    ((flag) ? function(true, __VA_ARGS__) : function(false, __VA_ARGS__))

/* Only the sizes of single elements become constants. */
#define WITH_BYTES(function, bytes, ...)                                                           \
    switch (bytes) {                                                                               \
        CONSTANT_CASE(1, function, __VA_ARGS__)                                                    \
        CONSTANT_CASE(2, function, __VA_ARGS__)                                                    \
        CONSTANT_CASE(4, function, __VA_ARGS__)                                                    \
        CONSTANT_CASE(8, function, __VA_ARGS__)                                                    \
        CONSTANT_CASE(16, function, __VA_ARGS__)                                                   \
    default:                                                                                       \
        function(bytes, __VA_ARGS__);                                                              \
    }

#define INTEGER_CASES(function, ...)                                                               \
    CONSTANT_CASE(TOPS_BOOL, function, __VA_ARGS__)                                                \
    CONSTANT_CASE(TOPS_INT8, function, __VA_ARGS__)                                                \
    CONSTANT_CASE(TOPS_UINT8, function, __VA_ARGS__)                                               \
    CONSTANT_CASE(TOPS_INT16, function, __VA_ARGS__)                                               \
    CONSTANT_CASE(TOPS_INT32, function, __VA_ARGS__)                                               \
    CONSTANT_CASE(TOPS_INT64, function, __VA_ARGS__)

#define FLOAT_CASES(function, ...)                                                                 \
    CONSTANT_CASE(TOPS_FLOAT16, function, __VA_ARGS__)                                             \
    CONSTANT_CASE(TOPS_BFLOAT16, function, __VA_ARGS__)                                            \
    CONSTANT_CASE(TOPS_FLOAT32, function, __VA_ARGS__)                                             \
    CONSTANT_CASE(TOPS_FLOAT64, function, __VA_ARGS__)

#define WITH_FLOAT_DTYPE(function, dtype, ...)                                                     \
    switch (dtype) {                                                                               \
        FLOAT_CASES(function, __VA_ARGS__)                                                         \
    default:                                                                                       \
        break;                                                                                     \
    }

#define WITH_REAL_DTYPE(function, dtype, ...)                                                      \
    switch (dtype) {                                                                               \
        INTEGER_CASES(function, __VA_ARGS__)                                                       \
        FLOAT_CASES(function, __VA_ARGS__)                                                         \
    default:                                                                                       \
        break;                                                                                     \
    }

#define WITH_DTYPE(function, dtype, ...)                                                           \
    switch (dtype) {                                                                               \
        INTEGER_CASES(function, __VA_ARGS__)                                                       \
        FLOAT_CASES(function, __VA_ARGS__)                                                         \
        CONSTANT_CASE(TOPS_COMPLEX64, function, __VA_ARGS__)                                       \
        CONSTANT_CASE(TOPS_COMPLEX128, function, __VA_ARGS__)                                      \
    }

/* The same ids, with a width that the compiler knows. */
INLINE id_array ids_as(id_array ids, bool wide)
{
    return (id_array){ids.data, wide};
}

#endif
