#include "io/stored.h"

static void swap_bytes(tops_tensor *x)
{
    int size = tops_dtype_bytes(dtype_component(x->dtype));
    int64_t count = x->count * dtype_components(x->dtype);
    uint16_t *two = (uint16_t *)x->data;
    uint32_t *four = (uint32_t *)x->data;
    uint64_t *eight = (uint64_t *)x->data;
    for (int64_t i = 0; size == 2 && i < count; i++)
        two[i] = __builtin_bswap16(two[i]);
    for (int64_t i = 0; size == 4 && i < count; i++)
        four[i] = __builtin_bswap32(four[i]);
    for (int64_t i = 0; size == 8 && i < count; i++)
        eight[i] = __builtin_bswap64(eight[i]);
}

/* Ops rely on a bool being 0 or 1, while a file may hold any byte. */
static void normalize_bools(char *flags, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        flags[i] = (char)(flags[i] != 0);
}

static tops_status check_fits_int64(const uint64_t *values, int64_t count, tops_error *err)
{
    for (int64_t i = 0; i < count; i++)
        EXPECT(values[i] <= INT64_MAX,
               "stored element %" PRId64 " is the uint64 %" PRIu64 ", which int64 cannot hold", i,
               values[i]);
    return TOPS_OK;
}

static tops_status widen_unsigned(const tops_tensor *x, tops_tensor **out, tops_error *err)
{
    int64_t count = x->count;
    if (x->dtype == TOPS_INT64) {
        TRY(check_fits_int64((const uint64_t *)x->data, count, err));
        *out = tops_retain(x);
    } else if (x->dtype == TOPS_INT32) {
        TRY(tensor_new(x->on, TOPS_INT64, &x->shape, out, err));
        int64_t *wide = (int64_t *)(*out)->data;
        for (int64_t i = 0; i < count; i++)
            wide[i] = ((const uint32_t *)x->data)[i];
    } else {
        TRY(tensor_new(x->on, TOPS_INT32, &x->shape, out, err));
        int32_t *wide = (int32_t *)(*out)->data;
        for (int64_t i = 0; i < count; i++)
            wide[i] = ((const uint16_t *)x->data)[i];
    }
    return TOPS_OK;
}

/* E4M3 has the exponent bias 7, no infinities, and NaN where all its other bits are set. */
static uint16_t e4m3_as_float16(uint8_t bits)
{
    int sign = (bits & 0x80) << 8, magnitude = bits & 0x7F, exponent_shift = 15 - 7;
    if (magnitude == 0 || magnitude == 0x7F)
        return sign | (magnitude ? 0x7E00 : 0);
    for (; magnitude < 8; magnitude *= 2) /* subnormal here, but not in float16 */
        exponent_shift--;
    return sign | ((magnitude << 7) + (exponent_shift << 10));
}

static tops_status widen_float8(const tops_tensor *x, float8_kind kind, tops_tensor **out,
                                tops_error *err)
{
    uint16_t widened[UINT8_MAX + 1];
    for (int bits = 0; bits <= UINT8_MAX; bits++)
        widened[bits] = kind == FLOAT8_E5M2 ? bits << 8 : e4m3_as_float16(bits);
    TRY(tensor_new(x->on, TOPS_FLOAT16, &x->shape, out, err));
    uint16_t *wide = (uint16_t *)(*out)->data;
    for (int64_t i = 0; i < x->count; i++)
        wide[i] = widened[(uint8_t)x->data[i]];
    return TOPS_OK;
}

tops_status stored_read(reader *in, stored_type type, const tops_shape *shape, tops_tensor **out,
                        tops_error *err)
{
    OWNED tops_tensor *x = NULL;
    TRY(reader_tensor(in, type.dtype, shape, "the data", &x, err));
    if (type.big_endian)
        swap_bytes(x);
    if (type.dtype == TOPS_BOOL)
        normalize_bools(x->data, x->count);
    if (type.is_unsigned)
        return widen_unsigned(x, out, err);
    if (type.float8 != FLOAT8_NONE)
        return widen_float8(x, type.float8, out, err);
    return GIVE(out, x);
}
