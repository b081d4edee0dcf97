/* How kernels share out marks: a warp has a tile of them, and a lane one word of it. */
#pragma once

#include "cuda/runtime.cuh"

static_assert(MARK_TILE == WARP * MARK_WORD);
constexpr int WARPS = THREADS / WARP;

inline launch_shape warp_per_tile(const marks &marked)
{
    return {divide_up(divide_up(marked.count, MARK_TILE), WARPS)};
}
