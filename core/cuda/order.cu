/* survey_ranks, pack_ranks and search_ranks. Each is one kernel for all dtypes. */
#include "cuda/runtime.cuh"

namespace
{

/* Calls work with the dtype as a constant, so that no branch comes between its loads. */
template <int candidate = TOPS_BOOL, typename Work>
__device__ __forceinline__ void with_constant(tops_dtype dtype, Work work)
{
    if (candidate == TOPS_FLOAT64 || dtype == candidate)
        work((tops_dtype)candidate);
    else if constexpr (candidate < TOPS_FLOAT64)
        with_constant<candidate + 1>(dtype, work);
}

constexpr int BATCH = 8, TILE = THREADS * BATCH;

/* A thread's share of a tile. Positions past the end repeat the last. */
__device__ __forceinline__ void load_ranks(ranked numbers, int64_t tile, int64_t count,
                                           int64_t (&ranks)[BATCH])
{
    int last = (int)least(count - tile * TILE, TILE) - 1;
    with_constant(numbers.dtype, [&](tops_dtype dtype) {
#pragma unroll
        for (int k = 0; k < BATCH; k++)
            ranks[k] = rank_at({numbers.data, dtype, numbers.descending},
                               tile * TILE + min(k * THREADS + (int)threadIdx.x, last));
    });
}

using counter = unsigned long long;
constexpr counter SIGN_BIT = 1ULL << 63;

/* A span in a form that starts as zeros, and then only grows by atomics. */
struct span_counters {
    counter lowest_inverted, highest, ones, zeros;

    __device__ void merge(const span_counters &other)
    {
        *this = {max(lowest_inverted, other.lowest_inverted), max(highest, other.highest),
                 ones | other.ones, zeros | other.zeros};
    }

    __device__ void merge_lanes()
    {
        for (int distance = WARP / 2; distance > 0; distance /= 2) {
            auto other = [=](counter value) { return __shfl_xor_sync(ALL_LANES, value, distance); };
            merge({other(lowest_inverted), other(highest), other(ones), other(zeros)});
        }
    }
};

__global__ void __launch_bounds__(THREADS) survey_kernel(survey_ranks_job job, span_counters *total)
{
    span_counters own{};
    for (int64_t tile = blockIdx.x; tile * TILE < job.count; tile += gridDim.x) {
        int64_t ranks[BATCH];
        load_ranks(job.numbers, tile, job.count, ranks);
#pragma unroll
        for (int k = 0; k < BATCH; k++) {
            counter biased = (counter)ranks[k] ^ SIGN_BIT;
            own.merge({~biased, biased, biased, ~biased});
        }
    }
    __shared__ span_counters warps[THREADS / WARP];
    own.merge_lanes();
    if (threadIdx.x % WARP == 0)
        warps[threadIdx.x / WARP] = own;
    __syncthreads();
    if (threadIdx.x >= WARP)
        return;
    own = warps[threadIdx.x % (THREADS / WARP)];
    own.merge_lanes();
    if (threadIdx.x == 0) {
        atomicMax(&total->lowest_inverted, own.lowest_inverted);
        atomicMax(&total->highest, own.highest);
        atomicOr(&total->ones, own.ones);
        atomicOr(&total->zeros, own.zeros);
    }
}

__global__ void __launch_bounds__(THREADS)
    pack_ranks_kernel(const __grid_constant__ pack_ranks_job job)
{
    uint64_t keys[BATCH] = {};
#pragma unroll 1
    for (int n = 0; n < job.field_count; n++) {
        int64_t ranks[BATCH];
        load_ranks(job.fields[n].numbers, blockIdx.x, job.count, ranks);
#pragma unroll
        for (int k = 0; k < BATCH; k++)
            keys[k] |= field_bits(&job.fields[n], ranks[k]);
    }
    int64_t first = (int64_t)blockIdx.x * TILE + threadIdx.x;
#pragma unroll
    for (int k = 0; k < BATCH; k++) {
        if (first + k * THREADS < job.count)
            id_store(job.keys, first + k * THREADS, (int64_t)keys[k]);
    }
}

} // namespace

tops_status cuda_survey_ranks(processor *on, const survey_ranks_job &job, tops_error *err)
{
    scratch<span_counters> counters(on);
    span_counters total;
    TRY(counters.allocate_filled(1, 0, err));
    TRY(launch(on, err, survey_kernel, striding(on, divide_up(job.count, BATCH)), job,
               counters.data()));
    TRY(counters.read(&total, err));
    *job.span = {(int64_t)(~total.lowest_inverted ^ SIGN_BIT), (int64_t)(total.highest ^ SIGN_BIT),
                 total.ones & total.zeros};
    return TOPS_OK;
}

tops_status cuda_pack_ranks(processor *on, const pack_ranks_job &job, tops_error *err)
{
    return launch(on, err, pack_ranks_kernel, {divide_up(job.count, TILE)}, job);
}

tops_status cuda_search_ranks(processor *on, const search_ranks_job &job, tops_error *err)
{
    return for_each(on, job.count, err, [=] __device__(int64_t i) {
        int64_t wanted = common_rank_at(job.wanted, job.as_reals, i), place;
        with_constant(job.sorted.dtype,
                      [&](tops_dtype dtype) { search_together(dtype, &job, &wanted, &place, 1); });
        search_report(&job, i, wanted, place);
    });
}
