#include "dtype.h"

#include "primitives/numbers.h"

#include <stdlib.h>

static const struct {
    const char *name;
    int bytes, precision;
    tops_dtype component;
} DTYPES[] = {
    [TOPS_BOOL] = {"bool", 1, 0, TOPS_BOOL},
    [TOPS_INT8] = {"int8", 1, 0, TOPS_INT8},
    [TOPS_UINT8] = {"uint8", 1, 0, TOPS_UINT8},
    [TOPS_INT16] = {"int16", 2, 0, TOPS_INT16},
    [TOPS_INT32] = {"int32", 4, 0, TOPS_INT32},
    [TOPS_INT64] = {"int64", 8, 0, TOPS_INT64},
    [TOPS_FLOAT16] = {"float16", 2, 11, TOPS_FLOAT16},
    [TOPS_BFLOAT16] = {"bfloat16", 2, 8, TOPS_BFLOAT16},
    [TOPS_FLOAT32] = {"float32", 4, 24, TOPS_FLOAT32},
    [TOPS_FLOAT64] = {"float64", 8, 53, TOPS_FLOAT64},
    [TOPS_COMPLEX64] = {"complex64", 8, 24, TOPS_FLOAT32},
    [TOPS_COMPLEX128] = {"complex128", 16, 53, TOPS_FLOAT64},
};

static bool is_dtype(tops_dtype dtype)
{
    return (unsigned)dtype < sizeof DTYPES / sizeof *DTYPES;
}

const char *tops_dtype_name(tops_dtype dtype)
{
    return is_dtype(dtype) ? DTYPES[dtype].name : NULL;
}

int tops_dtype_bytes(tops_dtype dtype)
{
    return is_dtype(dtype) ? DTYPES[dtype].bytes : 0;
}

tops_status dtype_check(tops_dtype dtype, tops_error *err)
{
    REQUIRE(is_dtype(dtype), "%d is not a dtype", (int)dtype);
    return TOPS_OK;
}

bool dtype_is_complex(tops_dtype dtype)
{
    return DTYPES[dtype].component != dtype;
}

bool dtype_is_floating(tops_dtype dtype)
{
    return DTYPES[dtype].precision > 0;
}

tops_dtype dtype_component(tops_dtype dtype)
{
    return DTYPES[dtype].component;
}

int dtype_components(tops_dtype dtype)
{
    return dtype_is_complex(dtype) ? 2 : 1;
}

int dtype_precision(tops_dtype dtype)
{
    return DTYPES[dtype].precision;
}

tops_dtype dtype_promote(tops_dtype a, tops_dtype b)
{
    /* The later dtype holds the earlier, but for three pairs. */
    tops_dtype earlier = a < b ? a : b, later = a < b ? b : a;
    if (earlier == TOPS_INT8 && later == TOPS_UINT8)
        return TOPS_INT16;
    if (earlier == TOPS_FLOAT16 && later == TOPS_BFLOAT16)
        return TOPS_FLOAT32;
    return earlier == TOPS_FLOAT64 && later == TOPS_COMPLEX64 ? TOPS_COMPLEX128 : later;
}

tops_dtype dtype_for_ids(int64_t largest)
{
    return largest <= INT32_MAX ? TOPS_INT32 : TOPS_INT64;
}

tops_status dtype_for_index(tops_index_dtype asked, int64_t largest, tops_dtype *dtype,
                            tops_error *err)
{
    REQUIRE_KNOWN(asked, TOPS_INDEX_INT64, "index dtype");
    *dtype = asked == TOPS_INDEX_INT64 ? TOPS_INT64 : dtype_for_ids(largest);
    REQUIRE(asked != TOPS_INDEX_INT32 || *dtype == TOPS_INT32,
            "index_dtype int32 cannot hold %" PRId64 "; use int64", largest);
    return TOPS_OK;
}

tops_index_dtype index_dtype_of(tops_dtype ids)
{
    return ids == TOPS_INT64 ? TOPS_INDEX_INT64 : TOPS_INDEX_DEFAULT;
}

/* The fewest digits that read back as the same number. */
static int digits_needed(double value)
{
    char text[32];
    int digits = 15;
    for (; digits < 17; digits++) {
        (void)snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    return digits;
}

phrase scalar_phrase(tops_scalar value)
{
    phrase said;
    if (value.kind == TOPS_SCALAR_INTEGER)
        (void)snprintf(said.text, sizeof said.text, "%" PRId64, value.integer);
    else if (value.kind == TOPS_SCALAR_COMPLEX)
        (void)snprintf(said.text, sizeof said.text, "%g%+gi", value.real, value.imag);
    else /* the sign of a NaN says nothing */
        (void)snprintf(said.text, sizeof said.text, "%.*g", digits_needed(value.real),
                       isnan(value.real) ? NAN : value.real);
    return said;
}

tops_status scalar_check(tops_scalar value, tops_dtype dtype, tops_error *err)
{
    TRY(dtype_check(dtype, err));
    REQUIRE(dtype_holds(dtype, value), "%s cannot hold %s", DTYPES[dtype].name,
            scalar_phrase(value).text);
    return TOPS_OK;
}
