/* Numbers of every dtype, read into a tops_scalar and written from one. */
#ifndef TOPS_PRIMITIVES_NUMBERS_H
#define TOPS_PRIMITIVES_NUMBERS_H

#include "primitives/common.h"

#include <math.h>
#include <string.h>

/* The layout of a 16-bit float, as the number of its fraction bits. */
enum { FLOAT16_FRACTION = 10, BFLOAT16_FRACTION = 7 };

PORTABLE float float_from_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

PORTABLE float bfloat16_to_float(uint16_t bits)
{
    return float_from_bits((uint32_t)bits << 16);
}

PORTABLE float float16_to_float(uint16_t bits)
{
    uint32_t magnitude = (uint32_t)(bits & 0x7fff) << 13;
    /* Scaling corrects the exponent's bias, for subnormals too. */
    float value = (bits & 0x7c00) == 0x7c00 ? float_from_bits(magnitude | 0x7f800000)
                                            : float_from_bits(magnitude) * 0x1p112f;
    return copysignf(value, bfloat16_to_float(bits));
}

/* Rounds to nearest even in one step: going through a float would round twice. */
PORTABLE uint16_t round_to_16_bits(double value, int fraction_bits)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    uint64_t sign = bits >> 48 & 0x8000, infinity = 0x7fffu >> fraction_bits << fraction_bits;
    if (value != value)
        return (uint16_t)(sign | infinity | 1u << (fraction_bits - 1));

    int bias = (1 << (14 - fraction_bits)) - 1;
    int64_t exponent = (int64_t)(bits >> 52 & 0x7ff) - 1023 + bias;
    int64_t dropped = least(52 - fraction_bits + greatest(1 - exponent, 0), 54);
    uint64_t digits = (bits & 0xfffffffffffffu) | (uint64_t)1 << 52;
    digits = (digits + ((uint64_t)1 << (dropped - 1)) - 1 + (digits >> dropped & 1)) >> dropped;
    /* The leading digit carries into the exponent. */
    uint64_t magnitude = ((uint64_t)greatest(exponent - 1, 0) << fraction_bits) + digits;
    return (uint16_t)(sign | (magnitude < infinity ? magnitude : infinity));
}

PORTABLE tops_scalar integer_scalar(int64_t value)
{
    tops_scalar scalar = {TOPS_SCALAR_INTEGER, value, 0, 0};
    return scalar;
}

PORTABLE tops_scalar real_scalar(double value)
{
    tops_scalar scalar = {TOPS_SCALAR_REAL, 0, value, 0};
    return scalar;
}

PORTABLE tops_scalar complex_scalar(double real, double imag)
{
    tops_scalar scalar = {TOPS_SCALAR_COMPLEX, 0, real, imag};
    return scalar;
}

PORTABLE tops_scalar number_at(const void *data, tops_dtype dtype, int64_t i)
{
    switch (dtype) {
    case TOPS_BOOL:
        return integer_scalar(((const uint8_t *)data)[i] != 0);
    case TOPS_INT8:
        return integer_scalar(((const int8_t *)data)[i]);
    case TOPS_UINT8:
        return integer_scalar(((const uint8_t *)data)[i]);
    case TOPS_INT16:
        return integer_scalar(((const int16_t *)data)[i]);
    case TOPS_INT32:
        return integer_scalar(((const int32_t *)data)[i]);
    case TOPS_INT64:
        return integer_scalar(((const int64_t *)data)[i]);
    case TOPS_FLOAT16:
        return real_scalar(float16_to_float(((const uint16_t *)data)[i]));
    case TOPS_BFLOAT16:
        return real_scalar(bfloat16_to_float(((const uint16_t *)data)[i]));
    case TOPS_FLOAT32:
        return real_scalar(((const float *)data)[i]);
    case TOPS_FLOAT64:
        return real_scalar(((const double *)data)[i]);
    case TOPS_COMPLEX64:
        return complex_scalar(((const float *)data)[2 * i], ((const float *)data)[2 * i + 1]);
    default:
        return complex_scalar(((const double *)data)[2 * i], ((const double *)data)[2 * i + 1]);
    }
}

PORTABLE double scalar_real(tops_scalar value)
{
    return value.kind == TOPS_SCALAR_INTEGER ? (double)value.integer : value.real;
}

PORTABLE double scalar_imag(tops_scalar value)
{
    return value.kind == TOPS_SCALAR_COMPLEX ? value.imag : 0;
}

PORTABLE float scalar_float(tops_scalar value)
{
    return value.kind == TOPS_SCALAR_INTEGER ? (float)value.integer : (float)value.real;
}

/* An integer wraps when the caller narrows it; a float is cut and clamped to low..high. */
PORTABLE int64_t scalar_integer(tops_scalar value, int64_t low, int64_t high)
{
    if (value.kind == TOPS_SCALAR_INTEGER)
        return value.integer;
    if (value.real >= (double)high)
        return high;
    if (value.real <= (double)low)
        return low;
    return value.real == value.real ? (int64_t)value.real : 0;
}

PORTABLE void number_store(void *data, tops_dtype dtype, int64_t i, tops_scalar value)
{
    switch (dtype) {
    case TOPS_BOOL:
        ((uint8_t *)data)[i] = scalar_real(value) != 0 || scalar_imag(value) != 0;
        break;
    case TOPS_INT8:
        ((int8_t *)data)[i] = (int8_t)scalar_integer(value, INT8_MIN, INT8_MAX);
        break;
    case TOPS_UINT8:
        ((uint8_t *)data)[i] = (uint8_t)scalar_integer(value, 0, UINT8_MAX);
        break;
    case TOPS_INT16:
        ((int16_t *)data)[i] = (int16_t)scalar_integer(value, INT16_MIN, INT16_MAX);
        break;
    case TOPS_INT32:
        ((int32_t *)data)[i] = (int32_t)scalar_integer(value, INT32_MIN, INT32_MAX);
        break;
    case TOPS_INT64:
        ((int64_t *)data)[i] = scalar_integer(value, INT64_MIN, INT64_MAX);
        break;
    case TOPS_FLOAT16:
        ((uint16_t *)data)[i] = round_to_16_bits(scalar_real(value), FLOAT16_FRACTION);
        break;
    case TOPS_BFLOAT16:
        ((uint16_t *)data)[i] = round_to_16_bits(scalar_real(value), BFLOAT16_FRACTION);
        break;
    case TOPS_FLOAT32:
        ((float *)data)[i] = scalar_float(value);
        break;
    case TOPS_FLOAT64:
        ((double *)data)[i] = scalar_real(value);
        break;
    case TOPS_COMPLEX64:
        ((float *)data)[2 * i] = scalar_float(value);
        ((float *)data)[2 * i + 1] = (float)scalar_imag(value);
        break;
    default:
        ((double *)data)[2 * i] = scalar_real(value);
        ((double *)data)[2 * i + 1] = scalar_imag(value);
    }
}

PORTABLE bool scalar_is_whole_in(tops_scalar value, int64_t low, int64_t high)
{
    if (value.kind == TOPS_SCALAR_INTEGER)
        return value.integer >= low && value.integer <= high;
    return value.real >= (double)low && value.real < (double)high + 1 &&
           value.real == trunc(value.real) && scalar_imag(value) == 0;
}

/* Whether storing the value would lose nothing but rounding, which may be to an infinity. */
PORTABLE bool dtype_holds(tops_dtype dtype, tops_scalar value)
{
    switch (dtype) {
    case TOPS_BOOL:
        return scalar_is_whole_in(value, 0, 1);
    case TOPS_INT8:
        return scalar_is_whole_in(value, INT8_MIN, INT8_MAX);
    case TOPS_UINT8:
        return scalar_is_whole_in(value, 0, UINT8_MAX);
    case TOPS_INT16:
        return scalar_is_whole_in(value, INT16_MIN, INT16_MAX);
    case TOPS_INT32:
        return scalar_is_whole_in(value, INT32_MIN, INT32_MAX);
    case TOPS_INT64:
        return scalar_is_whole_in(value, INT64_MIN, INT64_MAX);
    case TOPS_COMPLEX64:
    case TOPS_COMPLEX128:
        return true;
    default:
        return scalar_imag(value) == 0;
    }
}

#endif
