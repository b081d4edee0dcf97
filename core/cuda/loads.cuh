/* Loading ids together and early, for kernels whose every load waits for another. */
#pragma once

#include "cuda/runtime.cuh"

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

/* Starts to bring ids first..last into the cache, as far as a sector a thread reaches. */
__device__ inline void prefetch_ids(id_array ids, int64_t first, int64_t last)
{
    constexpr int SECTOR_BYTES = 32;
    const char *sector = (const char *)ids_from(ids, first).data + threadIdx.x * SECTOR_BYTES;
    if (sector <= ids_from(ids, last).data)
        asm volatile("prefetch.global.L2 [%0];" ::"l"(sector));
}
