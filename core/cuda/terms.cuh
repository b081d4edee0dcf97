/* Reading the terms of a fold and writing its results. Kernels are compiled for the three types
 * that numbers are folded in, and branch on the dtype once for a whole batch of loads. */
#pragma once

#include "cuda/dtypes.cuh"
#include "cuda/reducers.cuh"
#include "cuda/vectors.cuh"

/* Calls work with a value of the dtype's type, which is among those folded as Real. */
template <typename Real, typename Work>
__device__ void with_stored_type(tops_dtype dtype, Work work)
{
    if constexpr (std::is_same_v<Real, float>) {
        if (dtype == TOPS_FLOAT16)
            return work(__half{});
        if (dtype == TOPS_BFLOAT16)
            return work(__nv_bfloat16{});
    } else if constexpr (std::is_integral_v<Real>) {
        if (dtype == TOPS_BOOL || dtype == TOPS_UINT8)
            return work(uint8_t{});
        if (dtype == TOPS_INT8)
            return work(int8_t{});
        if (dtype == TOPS_INT16)
            return work(int16_t{});
        if (dtype == TOPS_INT32)
            return work(int32_t{});
    }
    work(Real{});
}

template <typename Real>
__device__ void store_number(void *dst, tops_dtype dtype, int64_t i, Real value)
{
    with_stored_type<Real>(dtype, [&](auto number) {
        using T = decltype(number);
        static_cast<T *>(dst)[i] = (T)value;
    });
}

/* N columns of up to ROWS steps, whose loads are all in flight together. */
template <typename Real, int ROWS, int N>
struct term_batch {
    Real at[ROWS][N];

    /* The k-th of the `count` steps is first + k * stride. */
    __device__ void load(const fold_terms &terms, int64_t width, int64_t first, int stride,
                         int count, int64_t column)
    {
        load_from(terms, first * width + column, count, [=](int k) { return k * stride * width; });
    }

    /* The same through the ids and weights, where a bad id is noted and reads as 0. */
    __device__ void gather(const reduce_segments_job &job, first_noted *bad, int64_t width,
                           int64_t first, int stride, int count, int64_t column)
    {
        const fold_terms &terms = job.terms;
        int64_t rows[ROWS];
        if (terms.ids.wide)
            load_each(rows, (const int64_t *)terms.ids.data + first, stride, count);
        else if (terms.ids.data)
            load_each(rows, (const int32_t *)terms.ids.data + first, stride, count);
        int first_bad = NONE;
#pragma unroll
        for (int k = ROWS - 1; k >= 0; k--) {
            if (!terms.ids.data) {
                rows[k] = first + k * stride;
            } else if (is_outside(rows[k], job.src_rows)) {
                rows[k] = 0;
                first_bad = k;
            }
        }
        if (first_bad != NONE && bad)
            bad->note(first + first_bad * stride);
        load_from(terms, column, count, [&](int k) { return rows[k] * width; });
        if (terms.weights)
            weigh((const Real *)terms.weights + first, stride, count);
    }

  private:
    template <typename Into, typename T>
    static __device__ void load_each(Into (&into)[ROWS], const T *from, int stride, int count)
    {
        T loaded[ROWS] = {};
#pragma unroll
        for (int k = 0; k < ROWS; k++)
            if (k < count)
                loaded[k] = from[k * stride];
#pragma unroll
        for (int k = 0; k < ROWS; k++)
            into[k] = loaded[k];
    }

    template <typename Offset>
    __device__ void load_from(const fold_terms &terms, int64_t origin, int count, Offset offset)
    {
        with_stored_type<Real>(terms.dtype, [&](auto number) {
            using T = decltype(number);
            const T *src = static_cast<const T *>(terms.src) + origin;
            pack<T, N> loaded[ROWS] = {};
#pragma unroll
            for (int k = 0; k < ROWS; k++)
                if (k < count)
                    loaded[k] = load_pack<pack<T, N>>(src + offset(k));
#pragma unroll
            for (int i = 0; i < ROWS * N; i++)
                at[i / N][i % N] = (Real)loaded[i / N].at[i % N];
        });
    }

    __device__ void weigh(const Real *weights, int stride, int count)
    {
        wrapping<Real> factors[ROWS];
        load_each(factors, weights, stride, count);
#pragma unroll
        for (int i = 0; i < ROWS * N; i++)
            at[i / N][i % N] = (Real)((wrapping<Real>)at[i / N][i % N] * factors[i / N]);
    }
};
