/* Numbers to and from decimal text: exact, and the same in every locale. */
#ifndef TOPS_IO_NUMBER_TEXT_H
#define TOPS_IO_NUMBER_TEXT_H

#include "text/text.h"

#include <math.h>

typedef enum { NUMBER_OK, NUMBER_MALFORMED, NUMBER_OUT_OF_RANGE } number_outcome;

/* Up to here, a double holds every integer. */
#define LONGEST_EXACT (INT64_C(1) << 53)

static inline bool is_long(int64_t integer)
{
    return integer > LONGEST_EXACT || integer < -LONGEST_EXACT;
}

static inline bool may_be_long(double real)
{
    return fabs(real) >= (double)LONGEST_EXACT;
}

/* These read the number that starts at `*at`, move `*at` past it, and never look at `end` or
 * beyond. They skip no spaces. Only NUMBER_OK sets the value. */

/* Digits, with or without a sign. */
number_outcome scan_integer(const char **at, const char *end, int64_t *value);

/* Such as -12, 1.5, .5, 5. and 1E-3, with `point` as the decimal mark; also inf, infinity and nan
 * in any letter case. Gives the nearest double. A finite number beyond them all is out of range. */
number_outcome scan_real(const char **at, const char *end, char point, double *value);

/* The same, for a text that must hold nothing else. */

static inline number_outcome parse_integer(tops_text text, int64_t *value)
{
    const char *at = text.bytes, *end = at + text.size;
    number_outcome outcome = scan_integer(&at, end, value);
    return at == end ? outcome : NUMBER_MALFORMED;
}

static inline number_outcome parse_real(tops_text text, char point, double *value)
{
    const char *at = text.bytes, *end = at + text.size;
    number_outcome outcome = scan_real(&at, end, point, value);
    return at == end ? outcome : NUMBER_MALFORMED;
}

/* These write at most NUMBER_TEXT_BYTES, with no zero after them, and return where they stopped. */
enum { NUMBER_TEXT_BYTES = 64 };

char *format_integer(char *at, int64_t value);

/* The fewest digits that give the value again once read and stored in `dtype`, a floating dtype
 * that holds it. Never looks like an integer: 3.0, 0.001, 1e+16, 1.5e-07, -inf, nan. */
char *format_real(char *at, double value, tops_dtype dtype);

/* Element `position` of CPU memory, in any dtype but a complex one. A bool is 0 or 1. */
char *format_element(char *at, const void *data, tops_dtype dtype, int64_t position);

#endif
