/* Division by a number that a whole job shares, as a multiplication: the GPU has no divider. */
#pragma once

#include <cstdint>

struct quotient_remainder {
    int64_t quotient, remainder;
};

struct divider {
    int64_t divisor;
    uint64_t reciprocal;

    divider() = default;
    /* A divisor of 0 belongs to a job with nothing to divide. */
    explicit divider(int64_t by) : divisor(by), reciprocal(by ? UINT64_MAX / by : 0)
    {
    }

    /* For n that is not negative, the estimate is at most 1 short. */
    __device__ quotient_remainder operator()(int64_t n) const
    {
        auto quotient = (int64_t)__umul64hi(n, reciprocal);
        int64_t remainder = n - quotient * divisor;
        bool is_short = remainder >= divisor;
        return {quotient + is_short, is_short ? remainder - divisor : remainder};
    }
};

/* The quotient alone, for numbers whose product with the divisor is under 2^31. */
struct small_divider {
    int divisor;
    unsigned reciprocal;

    small_divider() = default;
    __host__ __device__ explicit small_divider(int by)
        : divisor(by), reciprocal(INT32_MAX / (unsigned)by + 1)
    {
    }

    __device__ int operator()(int n) const
    {
        return (int)__umulhi(2 * n, reciprocal);
    }
};
