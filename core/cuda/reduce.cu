/* reduce_segments. */
#include "cuda/dtypes.cuh"
#include "cuda/fold.cuh"

#include <limits>

namespace
{

template <typename T>
struct reduced_rows {
    using total = accumulator<T>;
    static constexpr int CHUNK = 256;

    const T *src;
    int64_t width;
    reduction op;
    total identity;

    __device__ total start() const
    {
        return identity;
    }

    __device__ void merge(total &sum, total term) const
    {
        if (op != REDUCE_SUM) {
            if (term != term || (op == REDUCE_MIN ? term < sum : term > sum))
                sum = term;
        } else if constexpr (std::is_integral_v<total>) {
            sum = (total)((uint64_t)sum + (uint64_t)term);
        } else {
            sum += term;
        }
    }

    __device__ void add(total &sum, int64_t, int64_t begin, int64_t end, int64_t column) const
    {
        for (int64_t row = begin; row < end; row++)
            merge(sum, (total)src[row * width + column]);
    }
};

template <typename Total>
Total identity_of(reduction op)
{
    using limits = std::numeric_limits<Total>;
    if (op == REDUCE_SUM)
        return (Total)-0.0;
    if constexpr (limits::has_infinity)
        return op == REDUCE_MIN ? limits::infinity() : -limits::infinity();
    else
        return op == REDUCE_MIN ? limits::max() : limits::lowest();
}

constexpr int BATCH = 4;

/* A segment of one row is copied, bits and all, and a thread has several such loads in flight. */
template <typename T, typename Bound>
__global__ void __launch_bounds__(THREADS)
    reduce_kernel(const __grid_constant__ folder<reduced_rows<T>> folding, T *dst)
{
    int64_t first = (int64_t)blockIdx.x * THREADS * BATCH + threadIdx.x;
    int64_t width = folding.columns.divisor, count = folding.of.count * width;
    auto *bounds = static_cast<const Bound *>(folding.of.bounds.data);
    T heads[BATCH];
    unsigned longer = 0;
#pragma unroll
    for (int k = 0; k < BATCH; k++) {
        auto [segment, column] = folding.columns(least(first + k * THREADS, count - 1));
        heads[k] = folding.terms.src[bounds[segment] * width + column];
        longer |= (bounds[segment + 1] - bounds[segment] > 1 && first + k * THREADS < count) << k;
    }
#pragma unroll
    for (int k = 0; k < BATCH && first + k * THREADS < count; k++)
        dst[first + k * THREADS] = heads[k];
    for (; longer; longer &= longer - 1) {
        int64_t i = first + (__ffs(longer) - 1) * THREADS;
        auto [segment, column] = folding.columns(i);
        dst[i] = (T)folding.fold(segment, bounds[segment], bounds[segment + 1], column);
    }
}

} // namespace

tops_status cuda_reduce_segments(processor *on, const reduce_segments_job &job, tops_error *err)
{
    reduction op = job.dtype == TOPS_BOOL && job.op == REDUCE_SUM ? REDUCE_MAX : job.op;
    int64_t longest = job.of.total - job.of.count + 1;
    return with_real(job.dtype, [&](auto number) {
        using T = decltype(number);
        reduced_rows<T> terms{(const T *)job.src, job.width, op, identity_of<accumulator<T>>(op)};
        return with_folder(on, terms, job.of, longest, job.width, err, [&](const auto &folding) {
            auto kernel =
                job.of.bounds.wide ? reduce_kernel<T, int64_t> : reduce_kernel<T, int32_t>;
            return launch(on, err, kernel, {divide_up(job.of.count * job.width, THREADS * BATCH)},
                          folding, (T *)job.dst);
        });
    });
}
