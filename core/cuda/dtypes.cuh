/* From a dtype to the C++ type of its numbers. */
#pragma once

#include "cuda/runtime.cuh"

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <type_traits>

/* The type that numbers add up in. */
template <typename T>
using accumulator = std::conditional_t<std::is_arithmetic_v<T>, T, float>;

/* Each calls work with a value of the dtype's type. */
template <typename Work>
tops_status with_real_float(tops_dtype dtype, Work work)
{
    switch (dtype) {
    case TOPS_FLOAT16:
        return work(__half{});
    case TOPS_BFLOAT16:
        return work(__nv_bfloat16{});
    case TOPS_FLOAT32:
        return work(float{});
    default:
        return work(double{});
    }
}

/* Booleans are bytes. */
template <typename Work>
tops_status with_real(tops_dtype dtype, Work work)
{
    switch (dtype) {
    case TOPS_BOOL:
    case TOPS_UINT8:
        return work(uint8_t{});
    case TOPS_INT8:
        return work(int8_t{});
    case TOPS_INT16:
        return work(int16_t{});
    case TOPS_INT32:
        return work(int32_t{});
    case TOPS_INT64:
        return work(int64_t{});
    default:
        return with_real_float(dtype, work);
    }
}
