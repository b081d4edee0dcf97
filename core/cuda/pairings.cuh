/* The numbers that the primitives of pairings.h multiply and add. */
#pragma once

#include "cuda/runtime.cuh"

template <typename Real>
struct alignas(2 * sizeof(Real)) complex_of {
    Real real, imag;

    __device__ complex_of operator*(const complex_of &other) const
    {
        return {real * other.real - imag * other.imag, real * other.imag + imag * other.real};
    }

    __device__ void operator+=(const complex_of &other)
    {
        real += other.real;
        imag += other.imag;
    }
};

/* Calls work with a value of the dtype's type. Integers are unsigned, so that they wrap. */
template <typename Work>
tops_status with_summed_type(tops_dtype dtype, Work work)
{
    switch (dtype) {
    case TOPS_INT32:
        return work(0u);
    case TOPS_INT64:
        return work(0ull);
    case TOPS_FLOAT32:
        return work(float{});
    case TOPS_FLOAT64:
        return work(double{});
    case TOPS_COMPLEX64:
        return work(complex_of<float>{});
    default:
        return work(complex_of<double>{});
    }
}
