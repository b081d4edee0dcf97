/* Searches that find where each tile of a job starts. They are few, and every step waits for
 * memory, so a team of threads shares each one and takes a third of the steps. */
#pragma once

#include "cuda/runtime.cuh"

constexpr int TEAM = 8;

/* The first of low..high - 1 that is not `before`, or else high. A whole team calls it. */
template <typename Before>
__device__ int64_t team_search(int64_t low, int64_t high, Before before)
{
    int member = threadIdx.x % TEAM;
    unsigned team = ((1u << TEAM) - 1) << (threadIdx.x % WARP - member);
    while (low < high) {
        int64_t step = divide_up(high - low, TEAM), probe = low + (member + 1) * step - 1;
        low += __popc(__ballot_sync(team, probe < high && before(probe)) & team) * step;
        high = least(high, low + step - 1);
    }
    return low;
}

template <typename Search>
struct searching {
    int64_t *found;
    Search search;

    __device__ void operator()(int64_t thread) const
    {
        int64_t result = search(thread / TEAM);
        if (thread % TEAM == 0)
            found[thread / TEAM] = result;
    }
};

/* Sets found[i] = search(i) for each i under `count`, with a team for each. */
template <typename Search>
tops_status search_each(processor *on, int64_t count, int64_t *found, tops_error *err,
                        Search search)
{
    return for_each(on, count * TEAM, err, searching<Search>{found, search});
}
