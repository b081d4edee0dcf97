#include "cpu/simd.h"

#include <stdlib.h>
#include <strings.h>

simd_level simd_in_use;

static const struct {
    const char *setting, *description;
} levels[] = {
    [SIMD_PLAIN] = {"plain", "baseline instructions"},
    [SIMD_AVX2] = {"avx2", "AVX2"},
    [SIMD_AVX512] = {"avx512", "AVX-512"},
};

static simd_level best_supported(void)
{
#ifdef __x86_64__
    __builtin_cpu_init();
    /* Every processor with these two has the rest of FOR_AVX2. */
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2"))
        return SIMD_PLAIN;
    bool has_avx512 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512vl");
    return has_avx512 ? SIMD_AVX512 : SIMD_AVX2;
#else
    return SIMD_PLAIN;
#endif
}

void simd_start(void)
{
    const char *cap = getenv("TENSOROPS_SIMD");
    simd_in_use = best_supported();
    for (simd_level level = SIMD_PLAIN; cap && level < simd_in_use; level++)
        if (strcasecmp(cap, levels[level].setting) == 0)
            simd_in_use = level;
}

const char *simd_description(void)
{
    return levels[simd_in_use].description;
}
