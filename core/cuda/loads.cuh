/* Loading early and together, for kernels whose every load waits for another. */
#pragma once

#include "cuda/runtime.cuh"

/* Starts a line of global memory on its way to the card's cache. */
__device__ inline void prefetch_line(const void *address)
{
    asm volatile("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(address)));
}

/* One branch on the width for all, so that none of the loads waits. */
template <int N>
__device__ void load_ids(id_array ids, const int64_t (&positions)[N], int64_t (&loaded)[N])
{
    auto load = [&](const auto *typed) {
#pragma unroll
        for (int k = 0; k < N; k++)
            loaded[k] = typed[positions[k]];
    };
    if (ids.wide)
        load(static_cast<const int64_t *>(ids.data));
    else
        load(static_cast<const int32_t *>(ids.data));
}
