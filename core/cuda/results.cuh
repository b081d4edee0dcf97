/* What the two ways of reducing segments share: choosing the fold, and storing its results. */
#pragma once

#include "cuda/terms.cuh"

/* Calls work with the fold that gives the job's reduction. */
template <typename Work>
tops_status with_fold(const reduce_segments_job &job, Work work)
{
    return with_total_type(job.terms.dtype, [&](auto number) {
        using Real = decltype(number);
        if (job.op == TOPS_MIN || job.op == TOPS_MAX)
            return work(comparing<Real>{seeks_least(job.op)});
        if (seeks_position(job.op))
            return work(locating<Real>{seeks_least(job.op)});
        if constexpr (std::is_floating_point_v<Real>)
            if (job.op == TOPS_LOGSUMEXP)
                return work(exponentiating<Real>{});
        return work(summing<Real>{job.op});
    });
}

/* Stores the result for a column of the segment that has these steps, from its total. */
template <typename Fold>
__device__ void store_result(const Fold &fold, const reduce_segments_job &job, int64_t segment,
                             int64_t begin, int64_t end, int64_t column, typename Fold::total sum)
{
    auto result = fold.result(sum, begin, end);
    int64_t i = segment * job.terms.width + column;
    auto copy_bits = [&](const void *from, int64_t position) {
        with_stored_type<decltype(result)>(job.dst_dtype, [&](auto number) {
            using T = decltype(number);
            static_cast<T *>(job.dst)[i] = static_cast<const T *>(from)[position];
        });
    };
    if (begin == end)
        copy_bits(&job.empty[column & 1], 0);
    else if (result != result && end - begin == 1 && keeps_lone_steps(&job))
        copy_bits(job.terms.src, begin * job.terms.width + column);
    else
        store_number(job.dst, job.dst_dtype, i, result);
}

/* The same for a pack of columns, in one store where the totals are the results. */
template <typename Fold, int N>
__device__ void store_results(const Fold &fold, const reduce_segments_job &job, int64_t segment,
                              int64_t begin, int64_t end, int64_t column,
                              const typename Fold::total (&sums)[N])
{
    using Real = typename Fold::real;
    if constexpr (std::is_same_v<typename Fold::total, Real>) {
        pack<Real, N> row;
        bool is_plain = stores_totals(&job);
#pragma unroll
        for (int i = 0; i < N; i++) {
            uint64_t empty = job.empty[(column + i) & 1];
            row.at[i] = begin < end ? sums[i] : with_bits_of<Real>(empty);
            is_plain &= sums[i] == sums[i];
        }
        if (is_plain)
            return store_pack(static_cast<Real *>(job.dst) + segment * job.terms.width + column,
                              row);
    }
#pragma unroll
    for (int i = 0; i < N; i++)
        store_result(fold, job, segment, begin, end, column + i, sums[i]);
}
