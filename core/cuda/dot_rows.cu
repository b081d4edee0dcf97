/* Dot products of pairs of rows. A group of lanes takes a few pairs, and loads vectors of all of
 * them at once. */
#include "cuda/loads.cuh"
#include "cuda/pairings.cuh"
#include "cuda/vectors.cuh"

namespace
{

constexpr int PAIRS = 4;

template <typename T>
__device__ T from_lane_across(T number, int distance)
{
    return __shfl_xor_sync(ALL_LANES, number, distance);
}

template <typename Real>
__device__ complex_of<Real> from_lane_across(complex_of<Real> number, int distance)
{
    return {from_lane_across(number.real, distance), from_lane_across(number.imag, distance)};
}

/* A group has 2^group_bits lanes, and a row is `packs` of N numbers. Lanes past the end repeat the
 * last pair, so that whole warps shuffle. */
template <typename T, int N>
__global__ void __launch_bounds__(THREADS)
    dot_kernel(const __grid_constant__ dot_rows_job job, int64_t packs, int group_bits)
{
    using Pack = pack<T, N>;
    int lanes = 1 << group_bits, lane = threadIdx.x & (lanes - 1);
    int64_t first = (thread_index() >> group_bits) * PAIRS;
    int64_t pairs[PAIRS], a_rows[PAIRS], b_rows[PAIRS];
#pragma unroll
    for (int p = 0; p < PAIRS; p++)
        pairs[p] = least(first + p, job.count - 1);
    load_ids(job.a_ids, pairs, a_rows);
    load_ids(job.b_ids, pairs, b_rows);

    T sums[PAIRS] = {};
#pragma unroll 1
    for (int64_t at = lane; at < packs; at += lanes) {
        Pack a[PAIRS], b[PAIRS];
#pragma unroll
        for (int p = 0; p < PAIRS; p++) {
            a[p] = load_pack<Pack>(static_cast<const Pack *>(job.a) + a_rows[p] * packs + at);
            b[p] = load_pack<Pack>(static_cast<const Pack *>(job.b) + b_rows[p] * packs + at);
        }
#pragma unroll
        for (int p = 0; p < PAIRS; p++) {
#pragma unroll
            for (int k = 0; k < N; k++)
                sums[p] += a[p].at[k] * b[p].at[k];
        }
    }
    for (int distance = lanes / 2; distance > 0; distance /= 2) {
#pragma unroll
        for (int p = 0; p < PAIRS; p++)
            sums[p] += from_lane_across(sums[p], distance);
    }
#pragma unroll
    for (int p = 0; p < PAIRS; p++) {
        if (lane == (p & (lanes - 1)) && first + p < job.count)
            static_cast<T *>(job.dst)[first + p] = sums[p];
    }
}

/* Lanes take two packs or more each, once a group is wide enough to load whole cache lines. */
template <typename T, int N>
tops_status dot_in_packs(processor *on, const dot_rows_job &job, tops_error *err)
{
    constexpr int LINE_LANES = 128 / VECTOR_BYTES;
    int64_t packs = job.width / N;
    int64_t wanted = least(greatest(least(packs, LINE_LANES), packs / 2), WARP);
    int group_bits = 0;
    while (1 << group_bits < wanted)
        group_bits++;
    int64_t threads = divide_up(job.count, PAIRS) << group_bits;
    return launch(on, err, dot_kernel<T, N>, {divide_up(threads, THREADS)}, job, packs, group_bits);
}

} // namespace

tops_status cuda_dot_rows(processor *on, const dot_rows_job &job, tops_error *err)
{
    return with_summed_type(job.dtype, [&](auto number) {
        using T = decltype(number);
        constexpr int N = VECTOR_BYTES / sizeof(T);
        return job.width % N == 0 ? dot_in_packs<T, N>(on, job, err)
                                  : dot_in_packs<T, 1>(on, job, err);
    });
}
