/* The dtype in which an elementwise op works. */
#include "ops/map.h"

static bool has_own_dtype(const tops_operand *operand)
{
    return operand->tensor && !operand->adopts;
}

/* The dtype that an operand would have alone. */
static tops_dtype natural_dtype(const tops_operand *operand)
{
    if (operand->tensor)
        return operand->tensor->dtype;
    if (operand->number.kind == TOPS_SCALAR_INTEGER)
        return operand->is_boolean ? TOPS_BOOL : TOPS_INT64;
    return operand->number.kind == TOPS_SCALAR_REAL ? TOPS_FLOAT64 : TOPS_COMPLEX128;
}

static tops_status has_fraction(const tops_operand *operand, bool *found, tops_error *err)
{
    if (!operand->tensor) {
        double number = scalar_real(operand->number);
        *found = !isfinite(number) || number != trunc(number);
        return TOPS_OK;
    }
    OWNED tops_tensor *whole = NULL;
    int64_t lost;
    TRY(elements_convert_checked(operand->tensor, TOPS_INT64, &lost, &whole, err));
    *found = lost != NONE;
    return TOPS_OK;
}

/* An infinite bound that nothing reaches must not turn integers into floats, which would round. */
static bool is_open_bound(tops_op op, const tops_operand *operand, int place)
{
    bool is_low = place == 1 && (op == TOPS_MAXIMUM || op == TOPS_CLIP);
    bool is_high = op == TOPS_MINIMUM ? place == 1 : op == TOPS_CLIP && place == 2;
    return (is_low || is_high) && !operand->tensor &&
           scalar_real(operand->number) == (is_low ? -INFINITY : INFINITY);
}

/* Widens `dtype` as far as the kind of the operand's numbers demands. */
static tops_status make_room(tops_op op, const tops_operand *operand, int place, tops_dtype *dtype,
                             tops_error *err)
{
    tops_dtype natural = natural_dtype(operand);
    if (dtype_is_complex(natural))
        *dtype = dtype_is_floating(*dtype) ? dtype_promote(*dtype, TOPS_COMPLEX64) : natural;
    if (dtype_is_floating(*dtype) || natural == TOPS_BOOL)
        return TOPS_OK;
    bool is_fraction;
    TRY(has_fraction(operand, &is_fraction, err));
    if (is_fraction && !is_open_bound(op, operand, place))
        *dtype = TOPS_FLOAT64;
    else if (!is_comparison(op))
        *dtype = *dtype == TOPS_BOOL ? TOPS_INT64 : *dtype;
    else if (operand->tensor || !dtype_holds(*dtype, operand->number))
        *dtype = dtype_holds(TOPS_INT64, operand->number) ? TOPS_INT64 : TOPS_FLOAT64;
    return TOPS_OK;
}

static tops_status promote(tops_op op, const tops_operand *operands, int count, tops_dtype *dtype,
                           tops_error *err)
{
    bool any_has_own = false;
    for (int i = 0; i < count; i++)
        any_has_own |= has_own_dtype(&operands[i]);
    *dtype = TOPS_BOOL;
    for (int i = 0; i < count; i++) {
        if (has_own_dtype(&operands[i]) || !any_has_own)
            *dtype = dtype_promote(*dtype, natural_dtype(&operands[i]));
    }
    for (int i = 0; i < count && any_has_own; i++) {
        if (!has_own_dtype(&operands[i]))
            TRY(make_room(op, &operands[i], i, dtype, err));
    }
    return TOPS_OK;
}

static bool needs_order(tops_op op)
{
    return op == TOPS_FLOOR || op == TOPS_ROUND || op == TOPS_RELU || op == TOPS_FLOORDIV ||
           op == TOPS_REMAINDER || op == TOPS_MINIMUM || op == TOPS_MAXIMUM || op == TOPS_CLIP ||
           (op >= TOPS_LT && op <= TOPS_GE);
}

tops_status map_dtype(tops_op op, const tops_operand *operands, int arity, tops_dtype *dtype,
                      tops_error *err)
{
    int conditions = op == TOPS_WHERE;
    TRY(promote(op, operands + conditions, arity - conditions, dtype, err));
    REQUIRE(!dtype_is_complex(*dtype) || !needs_order(op),
            "needs real numbers, got %s; take :real(), :imag() or :abs() first",
            tops_dtype_name(*dtype));
    REQUIRE(*dtype != TOPS_BOOL || (op != TOPS_NEGATE && op != TOPS_SUBTRACT),
            "bool has no minus; use :logical_not() or :ne(), or convert with :astype()");
    if (!dtype_is_floating(*dtype) &&
        (op == TOPS_DIVIDE || (op >= TOPS_SQRT && op <= TOPS_SIGMOID)))
        *dtype = TOPS_FLOAT64;
    else if (*dtype == TOPS_BOOL && op >= TOPS_FLOORDIV && op <= TOPS_POWER)
        *dtype = TOPS_INT8;
    return TOPS_OK;
}

tops_status map_arity(tops_op op, int *arity, tops_error *err)
{
    REQUIRE_KNOWN(op, TOPS_WHERE, "op");
    *arity = op < TOPS_ADD ? 1 : op < TOPS_CLIP ? 2 : 3;
    return TOPS_OK;
}
