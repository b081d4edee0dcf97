/* Steps that all the lanes of a warp take together. */
#pragma once

#include "cuda/runtime.cuh"

/* The sum of the numbers of the lanes up to this one, and of its own. */
__device__ inline int sum_to_lane(int number)
{
    for (int distance = 1; distance < WARP; distance *= 2) {
        int before = __shfl_up_sync(ALL_LANES, number, distance);
        if ((int)threadIdx.x % WARP >= distance)
            number += before;
    }
    return number;
}
