/* map_ids, gather_spans, summarize_ids, bound_ids and count_ids. */
#include "cuda/search.cuh"

namespace
{

using counter = unsigned long long;

/* A summary in a form that starts as zeros, and then only grows by atomics. */
struct summary_counters {
    counter largest_biased, sum, first_outside_inverted;
};

constexpr counter SIGN_BIT = 1ULL << 63;

template <typename Id>
__global__ void __launch_bounds__(THREADS)
    summarize_kernel(summarize_ids_job job, summary_counters *total)
{
    summary_counters own{};
#pragma unroll 4
    for (int64_t i = thread_index(); i < job.count; i += thread_count()) {
        int64_t id = static_cast<const Id *>(job.ids.data)[i];
        own.largest_biased = max(own.largest_biased, (counter)id ^ SIGN_BIT);
        own.sum += (counter)id;
        if (id < job.low || id > job.high)
            own.first_outside_inverted = max(own.first_outside_inverted, ~(counter)i);
    }
    __shared__ summary_counters warps[THREADS / WARP];
    auto merge_lanes = [&own] {
        for (int distance = WARP / 2; distance > 0; distance /= 2) {
            auto other = [=](counter value) { return __shfl_xor_sync(ALL_LANES, value, distance); };
            own = {max(own.largest_biased, other(own.largest_biased)), own.sum + other(own.sum),
                   max(own.first_outside_inverted, other(own.first_outside_inverted))};
        }
    };
    merge_lanes();
    if (threadIdx.x % WARP == 0)
        warps[threadIdx.x / WARP] = own;
    __syncthreads();
    if (threadIdx.x >= WARP)
        return;
    own = threadIdx.x < THREADS / WARP ? warps[threadIdx.x] : summary_counters{};
    merge_lanes();
    if (threadIdx.x == 0) {
        atomicMax(&total->largest_biased, own.largest_biased);
        atomicAdd(&total->sum, own.sum);
        atomicMax(&total->first_outside_inverted, own.first_outside_inverted);
    }
}

/* Think of the bounds merged into the ids, each before the first id of its segment. Equal tiles of
 * that merge are equal work, however many segments are empty. */
constexpr int MERGE_PER_THREAD = 16, MERGE_TILE = THREADS * MERGE_PER_THREAD;

__device__ int64_t merge_start(const bound_ids_job &job, int64_t tile)
{
    return least(tile * MERGE_TILE, job.count + job.segment_count + 1);
}

tops_status split_merge(processor *on, const bound_ids_job &job, int64_t tiles,
                        int64_t *bounds_before, tops_error *err)
{
    return search_each(on, tiles + 1, bounds_before, err, [=] __device__(int64_t tile) {
        int64_t start = merge_start(job, tile);
        return team_search(
            greatest(start - job.count, 0), least(start, job.segment_count + 1),
            [&](int64_t bound) { return bound <= id_at(job.ids, start - bound - 1); });
    });
}

template <typename Id>
__global__ void __launch_bounds__(THREADS)
    bound_kernel(bound_ids_job job, const int64_t *bounds_before)
{
    __shared__ int ids[MERGE_TILE];
    int64_t first_bound = bounds_before[blockIdx.x];
    int bounds = (int)(bounds_before[blockIdx.x + 1] - first_bound);
    if (bounds == 0)
        return;
    int64_t start = merge_start(job, blockIdx.x), first_id = start - first_bound;
    int count = (int)(merge_start(job, blockIdx.x + 1) - start) - bounds;

    Id loaded[MERGE_PER_THREAD];
    const Id *from = static_cast<const Id *>(job.ids.data) + first_id + threadIdx.x;
#pragma unroll
    for (int k = 0; k < MERGE_PER_THREAD; k++)
        loaded[k] = k * THREADS + (int)threadIdx.x < count ? from[k * THREADS] : 0;
#pragma unroll
    for (int k = 0; k < MERGE_PER_THREAD; k++)
        ids[k * THREADS + threadIdx.x] = (int)(loaded[k] - first_bound);
    __syncthreads();

    for (int bound = threadIdx.x; bound < bounds; bound += THREADS) {
        int before = 0;
#pragma unroll
        for (int step = MERGE_TILE / 2; step > 0; step /= 2) {
            if (before + step <= count && ids[before + step - 1] < bound)
                before += step;
        }
        id_store(job.bounds, first_bound + bound, first_id + before);
    }
}

/* Few counters are contended, so each block keeps its own until the end. */
constexpr int PRIVATE_COUNTERS = 4096;

__global__ void __launch_bounds__(THREADS) count_kernel(count_ids_job job, first_noted *first_bad)
{
    __shared__ unsigned own[PRIVATE_COUNTERS];
    auto *counts = reinterpret_cast<counter *>(job.counts);
    int kept = (int)least(job.size, PRIVATE_COUNTERS);
    for (int id = threadIdx.x; id < kept; id += THREADS)
        own[id] = 0;
    __syncthreads();
    for (int64_t i = thread_index(); i < job.count; i += thread_count()) {
        int64_t id = id_at(job.ids, i);
        if (is_outside(id, job.size)) {
            if (first_bad)
                first_bad->note(i);
        } else if (id < kept) {
            atomicAdd(&own[id], 1);
        } else {
            unsigned same = __match_any_sync(__activemask(), id);
            if (threadIdx.x % WARP == __ffs(same) - 1)
                atomicAdd(&counts[id], __popc(same));
        }
    }
    __syncthreads();
    for (int id = threadIdx.x; id < kept; id += THREADS) {
        if (own[id])
            atomicAdd(&counts[id], own[id]);
    }
}

} // namespace

tops_status cuda_map_ids(processor *on, const map_ids_job &job, tops_error *err)
{
    return for_each(on, job.count, err, [=] __device__(int64_t i) { map_id(&job, i); });
}

tops_status cuda_gather_spans(processor *on, const gather_spans_job &job, tops_error *err)
{
    return for_each(on, job.count, err, [=] __device__(int64_t i) { gather_span(&job, i); });
}

tops_status cuda_summarize_ids(processor *on, const summarize_ids_job &job, tops_error *err)
{
    scratch<summary_counters> counters(on);
    summary_counters total;
    TRY(counters.allocate_filled(1, 0, err));
    TRY(with_id_type(job.ids, [&](auto id) {
        return launch(on, err, summarize_kernel<decltype(id)>, striding(on, job.count), job,
                      counters.data());
    }));
    TRY(counters.read(&total, err));
    *job.summary = {(int64_t)(total.largest_biased ^ SIGN_BIT), (int64_t)total.sum,
                    (int64_t)~total.first_outside_inverted};
    return TOPS_OK;
}

tops_status cuda_bound_ids(processor *on, const bound_ids_job &job, tops_error *err)
{
    int64_t tiles = divide_up(job.count + job.segment_count + 1, MERGE_TILE);
    scratch<int64_t> bounds_before(on);
    TRY(bounds_before.allocate(tiles + 1, err));
    TRY(split_merge(on, job, tiles, bounds_before.data(), err));
    return with_id_type(job.ids, [&](auto id) {
        return launch(on, err, bound_kernel<decltype(id)>, {tiles}, job, bounds_before.data());
    });
}

tops_status cuda_count_ids(processor *on, const count_ids_job &job, tops_error *err)
{
    if (job.size > 0)
        CUDA_TRY(
            cudaMemsetAsync(job.counts, 0, job.size * sizeof *job.counts, state_of(on).stream));
    return with_note(on, job.first_bad, err, [&](first_noted *first_bad) {
        return launch(on, err, count_kernel, striding(on, job.count), job, first_bad);
    });
}
