#include "io/number_text.h"

#include "dtype.h"
#include "io/digits.h"
#include "primitives/numbers.h"

#include <float.h>
#include <stdlib.h>

typedef unsigned __int128 uint128;

/* ---- Powers of ten ---- */

/* Past these, no number of 19 digits is both finite and other than zero. */
enum { LARGEST_POWER = 345, MOST_DIGITS = 19 };

/* About significand * 2^exponent. The top bit is set, and the error is below 2^POWER_DOUBT. */
typedef struct {
    uint128 significand;
    int exponent;
} binary_number;

enum { POWER_DOUBT = 16 };

static binary_number power_table[2 * LARGEST_POWER + 1];
static binary_number *const powers_of_ten = power_table + LARGEST_POWER;

static binary_number normalized(uint128 significand, int exponent)
{
    int shift = __builtin_clzll((uint64_t)(significand >> 64));
    return (binary_number){significand << shift, exponent - shift};
}

__attribute__((constructor)) static void fill_power_table(void)
{
    powers_of_ten[0] = (binary_number){(uint128)1 << 127, -127};
    for (int n = 0; n < LARGEST_POWER; n++) {
        binary_number up = powers_of_ten[n], down = powers_of_ten[-n];
        powers_of_ten[n + 1] = normalized((up.significand >> 4) * 10, up.exponent + 4);
        powers_of_ten[-n - 1] = normalized(down.significand / 10, down.exponent);
    }
}

/* The factor is not zero. */
static inline binary_number times_power_of_ten(uint64_t factor, int power)
{
    int shift = __builtin_clzll(factor);
    uint128 wide = factor << shift;
    binary_number ten = powers_of_ten[power];
    uint128 product =
        wide * (uint64_t)(ten.significand >> 64) + (wide * (uint64_t)ten.significand >> 64);
    int lacking = !(product >> 127);
    return (binary_number){product + (product & -(uint128)lacking),
                           ten.exponent + 64 - shift - lacking};
}

/* The double nearest to digits * 10^power, unless it is not normal or too near a tie to tell. */
static inline bool round_quickly(uint64_t digits, int64_t power, double *value)
{
    if (digits == 0) {
        *value = 0;
        return true;
    }
    if (power < -LARGEST_POWER || power > LARGEST_POWER)
        return false;
    enum { DROPPED = 128 - DBL_MANT_DIG, FRACTION = DBL_MANT_DIG - 1, BIAS = DBL_MAX_EXP - 1 };
    binary_number exact = times_power_of_ten(digits, (int)power);
    uint128 half = (uint128)1 << (DROPPED - 1), doubt = (uint128)1 << POWER_DOUBT;
    uint128 rest = exact.significand & (2 * half - 1);
    int exponent = exact.exponent + 127 + BIAS;
    if (rest - half + doubt < 2 * doubt || exponent < 1 || exponent >= 2 * BIAS)
        return false;
    /* The leading bit, and any carry, add to the exponent. */
    uint64_t bits = ((uint64_t)(exponent - 1) << FRACTION) +
                    (uint64_t)(exact.significand >> DROPPED) + (uint64_t)(rest >> (DROPPED - 1));
    memcpy(value, &bits, sizeof bits);
    return true;
}

/* A double holds this many digits exactly, and these powers, so one division rounds rightly. */
enum { SHORT_DIGITS = 15 };
static const double short_powers[SHORT_DIGITS + 1] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                      1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

/* The same for any digits, among which a decimal mark is passed over. The C library gets them
 * without a mark, which is the one thing that it would read by the locale. */
static double round_surely(tops_text digits, int64_t power)
{
    enum { DECIDING_DIGITS = 770 }; /* more than any tie between two doubles has */
    char text[DECIDING_DIGITS + NUMBER_TEXT_BYTES] = "0", *at = text + 1;
    bool lost = false;
    for (int64_t i = 0; i < digits.size; i++) {
        char digit = digits.bytes[i];
        if (!is_ascii_digit(digit) || (digit == '0' && at == text + 1))
            continue;
        if (at < text + DECIDING_DIGITS) {
            *at++ = digit;
        } else {
            lost |= digit != '0';
            power++;
        }
    }
    *at++ = lost ? '1' : '0';
    *at++ = 'e';
    *format_integer(at, power - 1) = '\0';
    return strtod(text, NULL);
}

/* ---- Reading ---- */

/* Appends a run of digits to `*number`, which wraps if they are too many. */
static inline const char *scan_digits(const char *at, const char *end, uint64_t *number)
{
    uint64_t sum = *number;
    for (; at < end && is_ascii_digit(*at); at++)
        sum = 10 * sum + (uint64_t)(*at - '0');
    *number = sum;
    return at;
}

/* The same, eight at a time: fractions tend to be long. */
static inline const char *scan_many_digits(const char *at, const char *end, uint64_t *number)
{
    for (; end - at >= RUN_DIGITS; at += RUN_DIGITS) {
        digit_run run = leading_digits(at);
        *number = append_digits(*number, run);
        if (run.count < RUN_DIGITS)
            return at + run.count;
    }
    return scan_digits(at, end, number);
}

static inline bool scan_minus(const char **at, const char *end)
{
    if (*at == end)
        return false;
    char first = **at;
    *at += (first == '-') | (first == '+');
    return first == '-';
}

/* Whether at most MOST_DIGITS follow the leading zeros. */
static bool has_few_digits(const char *at, const char *end)
{
    int64_t count = 0;
    for (; at < end && count <= MOST_DIGITS; at++)
        count += is_ascii_digit(*at) && (count > 0 || *at != '0');
    return count <= MOST_DIGITS;
}

number_outcome scan_integer(const char **at, const char *end, int64_t *value)
{
    const char *start = *at;
    bool negative = scan_minus(&start, end);
    uint64_t size = 0;
    const char *stop = scan_digits(start, end, &size);
    if (stop == start)
        return NUMBER_MALFORMED;
    *at = stop;
    if (stop - start >= MOST_DIGITS &&
        (!has_few_digits(start, stop) || size > (uint64_t)INT64_MAX + negative))
        return NUMBER_OUT_OF_RANGE;
    *value = (int64_t)(negative ? -size : size);
    return NUMBER_OK;
}

static bool scan_word(const char **at, const char *end, const char *lower_case)
{
    tops_text word = {*at, least(end - *at, text_of(lower_case).size)};
    if (!text_spells(word, lower_case))
        return false;
    *at += word.size;
    return true;
}

static inline int64_t scan_exponent(const char **at, const char *end)
{
    /* No text has the digits to make up for a larger one. */
    const int64_t vast = INT64_MAX / 16;
    if (*at == end || (**at != 'e' && **at != 'E'))
        return 0;
    const char *next = *at + 1;
    bool negative = scan_minus(&next, end);
    int64_t size = 0;
    for (; next < end && is_ascii_digit(*next); *at = ++next)
        size = least(10 * size + (*next - '0'), vast);
    return negative ? -size : size;
}

number_outcome scan_real(const char **at, const char *end, char point, double *value)
{
    const char *start = *at;
    bool negative = scan_minus(&start, end);
    uint64_t digits = 0;
    const char *stop = scan_digits(start, end, &digits);
    int64_t whole = stop - start, decimals = 0;
    if (stop < end && *stop == point) {
        stop = scan_many_digits(stop + 1, end, &digits);
        decimals = stop - start - whole - 1;
    }

    double size;
    if (whole + decimals > 0) {
        *at = stop;
        int64_t power = scan_exponent(at, end) - decimals;
        bool fits = whole + decimals <= MOST_DIGITS || has_few_digits(start, stop);
        if (whole + decimals <= SHORT_DIGITS && power == -decimals) {
            size = (double)(int64_t)digits / short_powers[decimals];
        } else if (!fits || !round_quickly(digits, power, &size)) {
            size = round_surely(text_between(start, stop), power);
            if (isinf(size))
                return NUMBER_OUT_OF_RANGE;
        }
    } else if (scan_word(&start, end, "infinity") || scan_word(&start, end, "inf")) {
        *at = start;
        size = INFINITY;
    } else if (scan_word(&start, end, "nan")) {
        *at = start;
        size = NAN;
    } else {
        return NUMBER_MALFORMED;
    }
    *value = copysign(size, -(int)negative);
    return NUMBER_OK;
}

/* ---- Writing ---- */

static char *put(char *at, const char *bytes, int64_t size)
{
    return mempcpy(at, bytes, size);
}

static char *put_zeros(char *at, int64_t count)
{
    return (char *)memset(at, '0', count) + count;
}

char *format_integer(char *at, int64_t value)
{
    char text[MOST_DIGITS], *end = text + sizeof text, *start = end;
    uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do
        *--start = (char)('0' + size % 10);
    while (size /= 10);
    if (value < 0)
        *at++ = '-';
    return put(at, start, end - start);
}

/* digits * 10^power */
typedef struct {
    int64_t digits;
    int power;
} decimal_number;

static bool reads_back(decimal_number written, double value, tops_dtype dtype)
{
    double read;
    if (!round_quickly(written.digits, written.power, &read)) {
        char text[NUMBER_TEXT_BYTES];
        read =
            round_surely(text_between(text, format_integer(text, written.digits)), written.power);
    }
    if (dtype == TOPS_FLOAT64)
        return read == value;
    if (dtype == TOPS_FLOAT32)
        return (float)read == value;
    int fraction_bits = dtype_precision(dtype) - 1;
    return round_to_16_bits(read, fraction_bits) == round_to_16_bits(value, fraction_bits);
}

/* The value is positive and finite. Starts from a power of ten above the gap between its
 * neighbours, of which at most one multiple can read back, and tries ever finer ones. */
static decimal_number shortest_decimal(double value, tops_dtype dtype)
{
    int exponent;
    uint64_t significand = (uint64_t)(frexp(value, &exponent) * 0x1p53);
    int least_exponent = dtype == TOPS_FLOAT64   ? DBL_MIN_EXP
                         : dtype == TOPS_FLOAT16 ? -13
                                                 : FLT_MIN_EXP;
    int64_t gap_exponent = greatest(exponent, least_exponent) - dtype_precision(dtype);
    for (int power = (int)floor((double)gap_exponent * (M_LN2 / M_LN10)) + 1;; power--) {
        binary_number scaled = times_power_of_ten(significand, -power);
        uint128 fixed = scaled.significand >> (DBL_MANT_DIG - exponent - scaled.exponent - 64);
        int64_t below = (int64_t)(fixed >> 64);
        bool rounds_up = (uint64_t)fixed > (UINT64_C(1) << 63) - (below & 1);
        decimal_number nearer = {below + rounds_up, power}, farther = {below + !rounds_up, power};
        if (reads_back(nearer, value, dtype))
            return nearer;
        if (reads_back(farther, value, dtype))
            return farther;
    }
}

static char *format_decimal(char *at, decimal_number number)
{
    enum { MOST_WHOLE_DIGITS = 16, MOST_LEADING_ZEROS = 3 };
    char digits[NUMBER_TEXT_BYTES];
    int64_t count = format_integer(digits, number.digits) - digits, whole = count + number.power;
    while (count > 1 && digits[count - 1] == '0')
        count--;

    if (whole > MOST_WHOLE_DIGITS || whole < -MOST_LEADING_ZEROS) {
        *at++ = digits[0];
        if (count > 1)
            at = put(put(at, ".", 1), digits + 1, count - 1);
        at = put(at, whole > 0 ? "e+" : "e-", 2);
        return format_integer(put_zeros(at, llabs(whole - 1) < 10), llabs(whole - 1));
    }
    if (whole <= 0)
        return put(put_zeros(put(at, "0.", 2), -whole), digits, count);
    if (whole >= count)
        return put(put_zeros(put(at, digits, count), whole - count), ".0", 2);
    return put(put(put(at, digits, whole), ".", 1), digits + whole, count - whole);
}

char *format_real(char *at, double value, tops_dtype dtype)
{
    if (isnan(value))
        return put(at, "nan", 3);
    if (signbit(value))
        *at++ = '-';
    if (isinf(value) || value == 0)
        return put(at, value == 0 ? "0.0" : "inf", 3);
    return format_decimal(at, shortest_decimal(fabs(value), dtype_component(dtype)));
}

char *format_element(char *at, const void *data, tops_dtype dtype, int64_t position)
{
    tops_scalar value = number_at(data, dtype, position);
    return value.kind == TOPS_SCALAR_INTEGER ? format_integer(at, value.integer)
                                             : format_real(at, value.real, dtype);
}
