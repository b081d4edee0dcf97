/* Whether two tensors hold the same numbers, or nearly. */
#include "ops/map.h"
#include "selection.h"

/* Replaces `*x` by op(*x, operand). */
static tops_status update(tops_tensor **x, tops_op op, tops_operand operand, tops_error *err)
{
    OWNED tops_tensor *result = NULL;
    TRY(tops_tensor_map(op, (tops_operand[MOST_OPERANDS]){{.tensor = *x}, operand}, &result, err));
    REPLACE(*x, result);
    return TOPS_OK;
}

/* Whether `agrees` is true everywhere, or with `equal_nan` wherever a and b are not both NaN. */
static tops_status all_agree(tops_tensor **agrees, const tops_tensor *a, const tops_tensor *b,
                             bool equal_nan, bool *all, tops_error *err)
{
    if (equal_nan) {
        OWNED tops_tensor *both_nan = NULL, *b_is_nan = NULL;
        TRY(map_unary(TOPS_ISNAN, a, &both_nan, err));
        TRY(map_unary(TOPS_ISNAN, b, &b_is_nan, err));
        TRY(update(&both_nan, TOPS_LOGICAL_AND, (tops_operand){.tensor = b_is_nan}, err));
        TRY(update(agrees, TOPS_LOGICAL_OR, (tops_operand){.tensor = both_nan}, err));
    }
    OWNED selection *agreeing = NULL;
    TRY(selection_of_nonzero(*agrees, (*agrees)->shape.ndim, &agreeing, err));
    *all = agreeing->total == (*agrees)->count;
    return TOPS_OK;
}

/* Promotion alone would round an integer to a narrow float, and find unequal numbers equal. */
static tops_dtype exact_dtype(const tops_tensor *a, const tops_tensor *b)
{
    tops_dtype dtype = dtype_promote(a->dtype, b->dtype);
    bool is_mixed = dtype_is_floating(a->dtype) != dtype_is_floating(b->dtype);
    return is_mixed ? dtype_promote(dtype, TOPS_FLOAT64) : dtype;
}

/* Even float64 rounds a long integer, so it is the floats that are converted. */
static tops_status equal_as_integers(const tops_tensor *integers, const tops_tensor *floats,
                                     bool *equal, tops_error *err)
{
    OWNED tops_tensor *agrees = NULL;
    int64_t lost;
    TRY(elements_convert_checked(floats, TOPS_INT64, &lost, &agrees, err));
    *equal = lost == NONE;
    if (!*equal)
        return TOPS_OK;
    TRY(update(&agrees, TOPS_EQ, (tops_operand){.tensor = integers}, err));
    return all_agree(&agrees, integers, floats, false, equal, err);
}

tops_status tops_tensor_equal(const tops_tensor *a, const tops_tensor *b, bool equal_nan,
                              bool *equal, tops_error *err)
{
    TRY(tensor_check_on(b, "one input", a->on, err));
    if (!shape_equal(&a->shape, &b->shape)) {
        *equal = false;
        return TOPS_OK;
    }
    if (a->dtype == TOPS_INT64 && dtype_is_floating(b->dtype))
        return equal_as_integers(a, b, equal, err);
    if (b->dtype == TOPS_INT64 && dtype_is_floating(a->dtype))
        return equal_as_integers(b, a, equal, err);
    OWNED tops_tensor *agrees = NULL;
    TRY(elements_as(a, exact_dtype(a, b), &agrees, err));
    TRY(update(&agrees, TOPS_EQ, (tops_operand){.tensor = b}, err));
    return all_agree(&agrees, a, b, equal_nan, equal, err);
}

/* Comparing the gap less its limit with 0 finds no number close to an infinite b. */
static tops_status within_tolerance(const tops_tensor *a, const tops_tensor *b,
                                    const tops_tolerance *tolerance, tops_tensor **out,
                                    tops_error *err)
{
    OWNED tops_tensor *gap = NULL, *limit = NULL;
    TRY(map_binary(TOPS_SUBTRACT, a, b, &gap, err));
    TRY(update(&gap, TOPS_ABS, (tops_operand){0}, err));
    TRY(map_unary(TOPS_ABS, b, &limit, err));
    TRY(update(&limit, TOPS_MULTIPLY, (tops_operand){.number = real_scalar(tolerance->relative)},
               err));
    TRY(update(&limit, TOPS_ADD, (tops_operand){.number = real_scalar(tolerance->absolute)}, err));
    TRY(update(&gap, TOPS_SUBTRACT, (tops_operand){.tensor = limit}, err));
    return map_number(TOPS_LE, gap, integer_scalar(0), out, err);
}

tops_status tops_tensor_allclose(const tops_tensor *a, const tops_tensor *b,
                                 const tops_tolerance *tolerance, bool *close, tops_error *err)
{
    REQUIRE(tolerance->relative >= 0 && tolerance->absolute >= 0,
            "rtol and atol must be 0 or more, got %g and %g", tolerance->relative,
            tolerance->absolute);
    tops_dtype dtype = exact_dtype(a, b);
    dtype = dtype_promote(dtype, dtype_is_floating(dtype) ? TOPS_FLOAT32 : TOPS_FLOAT64);
    OWNED tops_tensor *x = NULL, *y = NULL, *agrees = NULL, *near = NULL;
    TRY(elements_as(a, dtype, &x, err));
    TRY(elements_as(b, dtype, &y, err));
    TRY(map_binary(TOPS_EQ, x, y, &agrees, err));
    TRY(within_tolerance(x, y, tolerance, &near, err));
    TRY(update(&agrees, TOPS_LOGICAL_OR, (tops_operand){.tensor = near}, err));
    return all_agree(&agrees, x, y, tolerance->equal_nan, close, err);
}
