/* The ways to fold numbers. Each names the `real` type of its terms and the type of its `total`:
 *     start()                        the total of nothing
 *     of(term, step)                 the total of one term
 *     merge(a, b)                    the total of both, whichever came first
 *     result(total, begin, end)      what a segment with these steps reduces to */
#pragma once

#include "cuda/runtime.cuh"

#include <limits>
#include <type_traits>

/* Integers add and multiply as unsigned ones, which wrap. */
template <typename Real>
using wrapping = std::conditional_t<std::is_integral_v<Real>, uint64_t, Real>;

template <typename Real>
struct summing {
    using real = Real;
    using total = Real;
    static constexpr bool MAY_GATHER = true;
    tops_reduction op = TOPS_SUM;

    __device__ total start() const
    {
        return (Real)-0.0;
    }

    __device__ total of(Real term, int64_t) const
    {
        return std::is_floating_point_v<Real> && op == TOPS_NORM ? term * term : term;
    }

    __device__ total merge(total a, total b) const
    {
        return (Real)((wrapping<Real>)a + (wrapping<Real>)b);
    }

    /* The mean of integers is a double, which is stored as its bits. */
    __device__ Real result(total sum, int64_t begin, int64_t end) const
    {
        if (op == TOPS_SUM)
            return sum;
        if constexpr (std::is_integral_v<Real>)
            return __double_as_longlong((double)sum / (double)(end - begin));
        else
            return op == TOPS_NORM ? sqrt(sum) : sum / (Real)(end - begin);
    }
};

template <typename Real>
struct comparing {
    using real = Real;
    using total = Real;
    static constexpr bool MAY_GATHER = true;
    bool is_least = false;

    __device__ total start() const
    {
        using limits = std::numeric_limits<Real>;
        if constexpr (limits::has_infinity)
            return is_least ? limits::infinity() : -limits::infinity();
        else
            return is_least ? limits::max() : limits::lowest();
    }

    __device__ total of(Real term, int64_t) const
    {
        return term;
    }

    __device__ total merge(total a, total b) const
    {
        return DISPLACES(is_least, b, a) ? b : a;
    }

    __device__ Real result(total extreme, int64_t, int64_t) const
    {
        return extreme;
    }
};

template <typename Real>
struct locating {
    using real = Real;
    struct total {
        Real extreme;
        int64_t step;
    };
    static constexpr bool MAY_GATHER = false;
    bool is_least;

    __device__ total start() const
    {
        return {comparing<Real>{is_least}.start(), INT64_MAX};
    }

    __device__ total of(Real term, int64_t step) const
    {
        return {term, step};
    }

    __device__ total merge(total a, total b) const
    {
        bool a_wins = DISPLACES(is_least, a.extreme, b.extreme);
        bool b_wins = DISPLACES(is_least, b.extreme, a.extreme);
        return (a_wins == b_wins ? b.step < a.step : b_wins) ? b : a;
    }

    __device__ int64_t result(total found, int64_t begin, int64_t) const
    {
        return found.step - begin;
    }
};

/* The sum of exp(term - peak), rescaled whenever the peak rises. */
template <typename Real>
struct exponentiating {
    using real = Real;
    struct total {
        Real peak, sum;
    };
    static constexpr bool MAY_GATHER = false;

    __device__ total start() const
    {
        return {comparing<Real>{}.start(), 0};
    }

    __device__ total of(Real term, int64_t) const
    {
        return {term, 1};
    }

    __device__ total merge(total a, total b) const
    {
        bool b_wins = DISPLACES(false, b.peak, a.peak);
        total high = b_wins ? b : a, low = b_wins ? a : b;
        Real gap = low.peak == high.peak ? 0 : low.peak - high.peak;
        return {high.peak, high.sum + low.sum * exp(gap)};
    }

    __device__ Real result(total all, int64_t, int64_t) const
    {
        return isfinite(all.peak) ? all.peak + log(all.sum) : all.peak;
    }
};

/* Calls work with a value of the type that the dtype is folded in. */
template <typename Work>
tops_status with_total_type(tops_dtype dtype, Work work)
{
    switch (total_dtype(dtype)) {
    case TOPS_FLOAT32:
        return work(float{});
    case TOPS_FLOAT64:
        return work(double{});
    default:
        return work(int64_t{});
    }
}
