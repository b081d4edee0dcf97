/* The primitive that computes each element from the same element of its inputs. */
#ifndef TOPS_PRIMITIVES_MAP_H
#define TOPS_PRIMITIVES_MAP_H

#include "primitives/numbers.h"

/* An input as the result sees it: an array of these sizes, read at the sum of the coordinates times
 * the strides, in elements. The last stride is 0 or 1. Without data it is a constant. */
typedef struct {
    const void *data;
    int ndim;
    int64_t sizes[TOPS_MAX_AXES], strides[TOPS_MAX_AXES];
    unsigned char constant[16]; /* as many copies as fit */
} map_input;

/* dst[i] = op(a[i], b[i]), by the tables below, which list what each dtype can do. Booleans count
 * as uint8, and 16-bit floats are computed in float32. dst is aligned to 16 bytes, and has the
 * inputs' dtype, or for a test is bool. The input c is the constant of TOPS_CLIP, or the booleans
 * with which TOPS_WHERE, for every dtype, chooses a over b. `first_bad`, unless it is NULL, gets
 * the first position where integers meet is_undefined, or NONE. */
typedef struct {
    void *dst;
    tops_dtype dtype;
    tops_op op;
    int64_t count;
    map_input a, b, c;
    int64_t *first_bad;
} map_job;

PORTABLE bool is_undefined(tops_op op, int64_t b)
{
    return op == TOPS_POWER ? b < 0 : b == 0;
}

PORTABLE int64_t integer_power(uint64_t base, int64_t exponent)
{
    uint64_t power = 1;
    for (; exponent > 0; exponent >>= 1, base *= base)
        power *= exponent & 1 ? base : 1;
    return (int64_t)power;
}

/* Both take what fmod left of a division by b. */

PORTABLE double floored_remainder(double left, double b)
{
    return left == 0 ? copysign(0.0, b) : (left < 0) != (b < 0) ? left + b : left;
}

/* floor(a / b) would be one too many where the quotient rounds up to a whole number. */
PORTABLE double floored_quotient(double left, double a, double b)
{
    if (b == 0)
        return a / b;
    double quotient = rint((a - left) / b) - (left != 0 && (left < 0) != (b < 0));
    return quotient == 0 ? copysign(0.0, a / b) : quotient;
}

/* Each table lists X(op, its value) in terms of a, b, c and `one`, which have one type. A backend
 * supplies the functions whose names end in _of, and `word`, the unsigned type of 32 or 64 bits
 * in which integers are divided. */
/* clang-format off */

#define LESSER(a, b) (((a) < (b)) | ((a) != (a)) ? (a) : (b))
#define GREATER(a, b) (((a) > (b)) | ((a) != (a)) ? (a) : (b))

#define ORDER_ARITHMETIC(X)                                                                        \
    X(TOPS_MINIMUM, LESSER(a, b))                                                                  \
    X(TOPS_MAXIMUM, GREATER(a, b))                                                                 \
    X(TOPS_CLIP, (GREATER(a, b) > c) | (c != c) ? c : GREATER(a, b))

#define INTEGER_ARITHMETIC(X)                                                                      \
    X(TOPS_ADD, (uint64_t)a + (uint64_t)b)                                                         \
    X(TOPS_SUBTRACT, (uint64_t)a - (uint64_t)b)                                                    \
    X(TOPS_MULTIPLY, (uint64_t)a * (uint64_t)b)                                                    \
    X(TOPS_NEGATE, -(uint64_t)a)                                                                   \
    X(TOPS_ABS, a > 0 ? (uint64_t)a : -(uint64_t)a)                                                \
    ORDER_ARITHMETIC(X)

#define FLOATING_ARITHMETIC(X)                                                                     \
    X(TOPS_ADD, a + b)                                                                             \
    X(TOPS_SUBTRACT, a - b)                                                                        \
    X(TOPS_MULTIPLY, a * b)                                                                        \
    X(TOPS_NEGATE, -a)

#define REAL_ARITHMETIC(X)                                                                         \
    FLOATING_ARITHMETIC(X)                                                                         \
    X(TOPS_ABS, fabs(a))                                                                           \
    X(TOPS_FLOOR, floor(a))                                                                        \
    X(TOPS_ROUND, rint(a))                                                                         \
    ORDER_ARITHMETIC(X)

#define COMPLEX_ARITHMETIC(X)                                                                      \
    FLOATING_ARITHMETIC(X)                                                                         \
    X(TOPS_CONJ, conj(a))

#define EQUALITY_TESTS(X)                                                                          \
    X(TOPS_EQ, a == b)                                                                             \
    X(TOPS_NE, a != b)                                                                             \
    X(TOPS_LOGICAL_AND, (a != one - one) & (b != one - one))                                       \
    X(TOPS_LOGICAL_OR, (a != one - one) | (b != one - one))

#define REAL_TESTS(X)                                                                              \
    EQUALITY_TESTS(X)                                                                              \
    X(TOPS_LT, a < b)                                                                              \
    X(TOPS_LE, a <= b)

/* Dividing the magnitudes cannot overflow. Where the signs differ, it rounds up and then negates.
 * A divisor of 0 would trap, so 1 stands in. */
#define MAGNITUDE(x) ((x) > 0 ? (word)(x) : -(word)(x))
#define DIVISOR(b) (MAGNITUDE(b) + ((b) == 0))
#define SIGN_MASK(a, b) (-(word)(((a) > 0) != ((b) > 0)))
#define FLOOR_DIVIDE(a, b)                                                                         \
    ((quotient_of(MAGNITUDE(a) + ((DIVISOR(b) - 1) & SIGN_MASK(a, b)), DIVISOR(b)) ^               \
      SIGN_MASK(a, b)) - SIGN_MASK(a, b))

#define INTEGER_DIVISIONS(X)                                                                       \
    X(TOPS_FLOORDIV, FLOOR_DIVIDE(a, b))                                                           \
    X(TOPS_REMAINDER, (word)a - FLOOR_DIVIDE(a, b) * (word)b)                                      \
    X(TOPS_POWER, integer_power(a, b))

#define REAL_DIVISIONS(X)                                                                          \
    X(TOPS_DIVIDE, a / b)                                                                          \
    X(TOPS_FLOORDIV, floored_quotient(fmod(a, b), a, b))                                           \
    X(TOPS_REMAINDER, floored_remainder(fmod(a, b), b))                                            \
    X(TOPS_POWER, pow(a, b))

#define COMPLEX_DIVISIONS(X)                                                                       \
    X(TOPS_DIVIDE, a / b)                                                                          \
    X(TOPS_POWER, b == one - one ? one : pow(a, b))

#define FLOATING_FUNCTIONS(X)                                                                      \
    X(TOPS_SQRT, sqrt(a))                                                                          \
    X(TOPS_EXP, exp_of(a))                                                                         \
    X(TOPS_LOG, log_of(a))                                                                         \
    X(TOPS_LOG1P, log1p_of(a))                                                                     \
    X(TOPS_TANH, tanh_of(a))                                                                       \
    X(TOPS_SIGMOID, one / (one + exp_of(-a)))

#define COMPLEX_FUNCTIONS(X)                                                                       \
    FLOATING_FUNCTIONS(X)                                                                          \
    X(TOPS_ABS, modulus_of(a))

/* clang-format on */

PORTABLE bool is_test(tops_op op)
{
    return op >= TOPS_EQ && op <= TOPS_LOGICAL_OR;
}

#endif
