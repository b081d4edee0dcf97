#include "cpu/map_loops.h"

#include "cpu/functions.h"
#include "primitives/map.h"

#include <tgmath.h>

/* clang-format off */
#define FOR_TYPE_OF(x, name)                                                                       \
    _Generic((x), float: float_##name, double: double_##name,                                      \
                  float complex: c##name##f, double complex: c##name)
#define exp_of(x) FOR_TYPE_OF(x, exp)(x)
#define log_of(x) FOR_TYPE_OF(x, log)(x)
#define tanh_of(x) FOR_TYPE_OF(x, tanh)(x)
#define log1p_of(x)                                                                                \
    _Generic((x), float: float_log1p, double: double_log1p, default: complex_log1p)(x)
#define modulus_of(x) fabs(x)
#define WORD_FOR(type) __typeof__(_Generic((type)0, int64_t: (uint64_t)0, default: (uint32_t)0))
/* Doubles divide narrow integers exactly, and unlike them they have vector instructions for it. */
#define quotient_of(a, b) (sizeof(word) == sizeof(uint32_t) ? (word)((double)(a) / (b)) : (a) / (b))
/* clang-format on */

static double complex complex_log1p(double complex x)
{
    return log(1 + x);
}

#define LOOP(result, op, value)                                                                    \
    case op:                                                                                       \
        _Pragma("GCC ivdep") for (int64_t i = 0; i < count; i++)                                   \
        {                                                                                          \
            __attribute__((unused)) const element a = as[i], b = bs[i];                            \
            ((result *)dst)[i] = (result)(value);                                                  \
        }                                                                                          \
        break;
#define NUMBER_LOOP(op, value) LOOP(element, op, value)
#define TEST_LOOP(op, value) LOOP(uint8_t, op, value)

#define DEFINE_LOOPS(name, type, loops)                                                            \
    INLINE void name(const void *context, tile part)                                               \
    {                                                                                              \
        typedef __typeof__(type) element;                                                          \
        typedef __attribute__((unused)) WORD_FOR(element) word;                                    \
        const map_batch *batch = context;                                                          \
        const element *as = batch->a, *bs = batch->b, one = 1;                                     \
        __attribute__((unused)) const element c = *(const element *)batch->c;                      \
        void *dst = batch->dst;                                                                    \
        int64_t count = batch->count;                                                              \
        (void)part;                                                                                \
        switch (batch->op) {                                                                       \
            loops(NUMBER_LOOP, TEST_LOOP) default : break;                                         \
        }                                                                                          \
    }

#define INTEGER_LOOPS(NUMBER, TEST)                                                                \
    INTEGER_ARITHMETIC(NUMBER) INTEGER_DIVISIONS(NUMBER) REAL_TESTS(TEST)
#define REAL_LOOPS(NUMBER, TEST)                                                                   \
    REAL_ARITHMETIC(NUMBER) REAL_DIVISIONS(NUMBER) FLOATING_FUNCTIONS(NUMBER) REAL_TESTS(TEST)
#define COMPLEX_LOOPS(NUMBER, TEST)                                                                \
    COMPLEX_ARITHMETIC(NUMBER)                                                                     \
    COMPLEX_DIVISIONS(NUMBER) COMPLEX_FUNCTIONS(NUMBER) EQUALITY_TESTS(TEST)

DEFINE_LOOPS(map_int8, int8_t, INTEGER_LOOPS)
DEFINE_LOOPS(map_uint8, uint8_t, INTEGER_LOOPS)
DEFINE_LOOPS(map_int16, int16_t, INTEGER_LOOPS)
DEFINE_LOOPS(map_int32, int32_t, INTEGER_LOOPS)
DEFINE_LOOPS(map_int64, int64_t, INTEGER_LOOPS)
DEFINE_LOOPS(map_float32, float, REAL_LOOPS)
DEFINE_LOOPS(map_float64, double, REAL_LOOPS)
DEFINE_LOOPS(map_complex64, float complex, COMPLEX_LOOPS)
DEFINE_LOOPS(map_complex128, double complex, COMPLEX_LOOPS)

VECTORISED(map_int8);
VECTORISED(map_uint8);
VECTORISED(map_int16);
VECTORISED(map_int32);
VECTORISED(map_int64);
VECTORISED(map_float32);
VECTORISED(map_float64);

kernel *map_loop(tops_dtype dtype)
{
    switch (dtype) {
    case TOPS_BOOL:
    case TOPS_UINT8:
        return BEST(map_uint8);
    case TOPS_INT8:
        return BEST(map_int8);
    case TOPS_INT16:
        return BEST(map_int16);
    case TOPS_INT32:
        return BEST(map_int32);
    case TOPS_INT64:
        return BEST(map_int64);
    case TOPS_FLOAT32:
        return BEST(map_float32);
    case TOPS_FLOAT64:
        return BEST(map_float64);
    case TOPS_COMPLEX64:
        return map_complex64;
    default:
        return map_complex128;
    }
}
