/* number_store's rounding to 16-bit floats, in 32-bit steps without branches so that it vectorises.
 */
#ifndef TOPS_CPU_HALVES_H
#define TOPS_CPU_HALVES_H

#include "cpu/simd.h"
#include "primitives/numbers.h"

INLINE bool is_half(tops_dtype dtype)
{
    return dtype == TOPS_FLOAT16 || dtype == TOPS_BFLOAT16;
}

INLINE int32_t float_bits(float value)
{
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

INLINE int32_t choose_bits(bool condition, int32_t if_true, int32_t if_false)
{
    return if_false ^ ((if_true ^ if_false) & -(int32_t)condition);
}

/* To nearest, and a tie to even. */
INLINE int32_t drop_bits(int32_t bits, int count)
{
    return (bits + (1 << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

INLINE uint16_t float_to_half(float value, tops_dtype dtype)
{
    int32_t sign = float_bits(value) >> 16 & 0x8000, size = float_bits(fabsf(value));
    bool is_nan = size > float_bits(INFINITY);
    int32_t limit = float_bits(dtype == TOPS_BFLOAT16 ? INFINITY : 0x1p16f);
    size = size < limit ? size : limit;
    if (dtype == TOPS_BFLOAT16)
        return (uint16_t)(sign | choose_bits(is_nan, 0x7fc0, drop_bits(size, 16)));

    /* Floats near 1/2 are as far apart as float16's subnormals, so adding it rounds to those. */
    int32_t subnormal = float_bits(float_from_bits((uint32_t)size) + 0.5f) - float_bits(0.5f);
    int32_t normal = drop_bits(size - float_bits(0x1p-15f), 23 - FLOAT16_FRACTION);
    int32_t rounded = choose_bits(size < float_bits(0x1p-14f), subnormal, normal);
    return (uint16_t)(sign | choose_bits(is_nan, 0x7e00, rounded));
}

/* An inexact value goes to the odd one of its two neighbours. That is never a tie for a narrower
 * float, so rounding again gives what rounding once would. */
INLINE float round_to_odd(double value)
{
    float nearest = (float)value;
    int32_t toward_zero = float_bits(nearest) - (fabs((double)nearest) > fabs(value));
    return float_from_bits((uint32_t)(toward_zero | (nearest != value)));
}

/* Both store what number_store would. */

INLINE void store_float(void *data, tops_dtype dtype, int64_t i, float value)
{
    if (is_half(dtype))
        ((uint16_t *)data)[i] = float_to_half(value, dtype);
    else
        number_store(data, dtype, i, real_scalar(value));
}

INLINE void store_scalar(void *data, tops_dtype dtype, int64_t i, tops_scalar value)
{
    if (is_half(dtype))
        store_float(data, dtype, i, round_to_odd(scalar_real(value)));
    else
        number_store(data, dtype, i, value);
}

#endif
