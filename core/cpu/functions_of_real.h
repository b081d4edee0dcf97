/* The body of functions.h, which includes it once for float and once for double. */

#define FRACTION_BITS BY_PRECISION(FLT_MANT_DIG - 1, DBL_MANT_DIG - 1)
#define BIAS BY_PRECISION(FLT_MAX_EXP - 1, DBL_MAX_EXP - 1)
/* Adding this rounds a number to a whole one, which then stands in the lowest bits. */
#define ROUNDER BY_PRECISION(0x1.8p23f, 0x1.8p52)
/* log 2 in two parts, the first so short that its product with any exponent is exact. */
#define LOG2_HIGH BY_PRECISION(0x1.62e4p-1f, 0x1.62e42feep-1)
#define LOG2_LOW BY_PRECISION(0x1.7f7d1cp-20f, 0x1.a39ef35793c76p-33)
/* Beyond this, exp is 0 or infinite. Scaling in two steps reaches both. */
#define EXP_LIMIT BY_PRECISION(110.0f, 750.0)

INLINE BITS NAMED(to_word)(REAL x)
{
    BITS word;
    memcpy(&word, &x, sizeof word);
    return word;
}

INLINE REAL NAMED(from_word)(BITS word)
{
    REAL x;
    memcpy(&x, &word, sizeof x);
    return x;
}

/* The even and the odd terms are summed apart, which halves the chain of waits. */
INLINE REAL NAMED(series)(REAL x, const double *factors, int terms)
{
    REAL even = (REAL)factors[terms - 2], odd = (REAL)factors[terms - 1];
#pragma GCC unroll 8
    for (int i = terms - 4; i >= 0; i -= 2) {
        even = even * (x * x) + (REAL)factors[i];
        odd = odd * (x * x) + (REAL)factors[i + 1];
    }
    return even + odd * x;
}

/* 2 to the whole number nearest to `exponent`. */
INLINE REAL NAMED(power_of_2)(REAL exponent)
{
    return NAMED(from_word)((NAMED(to_word)(exponent + ROUNDER) + BIAS) << FRACTION_BITS);
}

/* Gives the small excess in e^x = 2^exponent (1 + excess). */
INLINE REAL NAMED(split_exp)(REAL x, REAL *exponent)
{
    *exponent = x * (REAL)M_LOG2E + ROUNDER - ROUNDER;
    REAL r = x - *exponent * LOG2_HIGH - *exponent * LOG2_LOW;
    return r + r * r * NAMED(series)(r, EXP_SERIES, BY_PRECISION(6, 12));
}

INLINE REAL NAMED(exp)(REAL x)
{
    const REAL limit = EXP_LIMIT;
    REAL exponent, excess = NAMED(split_exp)(x > limit    ? limit
                                             : x < -limit ? -limit
                                                          : x,
                                             &exponent);
    BITS both = NAMED(to_word)(exponent + ROUNDER) + 2 * BIAS, first = both >> 1;
    return (1 + excess) * NAMED(from_word)(first << FRACTION_BITS) *
           NAMED(from_word)((both - first) << FRACTION_BITS);
}

/* The same for an x that is not positive, in fewer steps. NaN gives 0. */
INLINE REAL NAMED(exp_under_one)(REAL x)
{
    /* Negative floats rise with their bits, and NaN is over them all. */
    BITS word = NAMED(to_word)(x) | NAMED(to_word)(-(REAL)0), limit = NAMED(to_word)(-EXP_LIMIT);
    REAL exponent,
        excess = NAMED(split_exp)(NAMED(from_word)(word < limit ? word : limit), &exponent);
    return (1 + excess) * NAMED(power_of_2)(exponent + 64) * (REAL)0x1p-64;
}

INLINE REAL NAMED(tanh)(REAL x)
{
    const REAL limit = 20; /* from here on the result rounds to 1 */
    REAL size = BY_PRECISION(fabsf, fabs)(x);
    REAL exponent, excess = NAMED(split_exp)(2 * (size > limit ? limit : size), &exponent);
    REAL scale = NAMED(power_of_2)(exponent), growth = scale * excess + (scale - 1);
    return BY_PRECISION(copysignf, copysign)(growth / (growth + 2), x);
}

/* log(x) + nudge, where the nudge is tiny. */
INLINE REAL NAMED(nudged_log)(REAL x, REAL nudge)
{
    /* x = 2^exponent (1 + f), with 1 + f between sqrt(1/2) and sqrt(2). */
    bool is_subnormal = x < BY_PRECISION(FLT_MIN, DBL_MIN);
    BITS word = NAMED(to_word)(is_subnormal ? x * (REAL)0x1p64 : x);
    BITS biased = (word + NAMED(to_word)(1) - NAMED(to_word)((REAL)M_SQRT1_2)) >> FRACTION_BITS;
    REAL f = NAMED(from_word)(word - ((biased - BIAS) << FRACTION_BITS)) - 1;
    REAL exponent = NAMED(from_word)(NAMED(to_word)(ROUNDER) + biased) -
                    (is_subnormal ? ROUNDER + BIAS + 64 : ROUNDER + BIAS);

    /* log(1 + f) = 2 atanh(s), and 2 s = f - s f. */
    REAL s = f / (2 + f), rest = s * s * NAMED(series)(s * s, LOG_SERIES, BY_PRECISION(4, 10));
    REAL result = exponent * LOG2_HIGH + (f - (s * (f - rest) - (exponent * LOG2_LOW + nudge)));
    result = x < (REAL)INFINITY ? result : x;
    result = x < 0 ? (REAL)NAN : result;
    return x == 0 ? -(REAL)INFINITY : result;
}

INLINE REAL NAMED(log)(REAL x)
{
    return NAMED(nudged_log)(x, 0);
}

INLINE REAL NAMED(log1p)(REAL x)
{
    REAL sum = 1 + x, result = NAMED(nudged_log)(sum, (x - (sum - 1)) / sum);
    return x == 0 ? x : result;
}

#undef FRACTION_BITS
#undef BIAS
#undef ROUNDER
#undef LOG2_HIGH
#undef LOG2_LOW
#undef EXP_LIMIT
#undef REAL
#undef BITS
#undef NAMED
#undef BY_PRECISION
