/* A short cut for the lines that programs write: ids of bare digits, blanks, a value, the line's
 * end. Any other line, right or wrong, is left to entry_line.h. */
#ifndef TOPS_IO_PLAIN_ENTRY_H
#define TOPS_IO_PLAIN_ENTRY_H

#include "cpu/simd.h"
#include "io/digits.h"
#include "io/entry_lines.h"
#include "io/number_text.h"

/* The bytes that reading an id looks at. */
enum { ID_WINDOW = 2 * RUN_DIGITS };

INLINE digit_run leading_id(const char *at)
{
    digit_run high = leading_digits(at);
    if (high.count < RUN_DIGITS)
        return high;
    digit_run low = leading_digits(at + RUN_DIGITS);
    return (digit_run){RUN_DIGITS + low.count, append_digits(high.value, low)};
}

INLINE const char *after_blanks(const char *at)
{
    while (*at == ' ' || *at == '\t')
        at++;
    return at;
}

INLINE const char *after_plain_value(value_kind kind, const char *at, const char *end, void *value)
{
    if (kind == INTEGER_VALUE)
        return scan_integer(&at, end, value) == NUMBER_OK ? at : NULL;
    if (scan_real(&at, end, '.', value) != NUMBER_OK)
        return NULL;
    if (kind == REAL_VALUE)
        return may_be_long(*(double *)value) ? NULL : at;
    if (*at != ' ')
        return NULL;
    at = after_blanks(at);
    return scan_real(&at, end, '.', (double *)value + 1) == NUMBER_OK ? at : NULL;
}

/* Gives the start of the next line, or NULL if this one is not plain. `last` points at an LF, which
 * stops every scan. `id_count` is the layout's, as a constant. */
INLINE const char *after_plain_entry(int id_count, const entry_layout *layout, const char *at,
                                     const char *last, int64_t *ids, void *value)
{
    at = after_blanks(at);
    for (int axis = 0; axis < id_count; axis++) {
        if (last - at < ID_WINDOW)
            return NULL;
        digit_run id = leading_id(at);
        ids[axis] = (int64_t)id.value;
        if (id.count == 0 || ids[axis] < layout->first_id || ids[axis] > layout->last_id[axis])
            return NULL;
        at += id.count;
        if (*at == ' ' || *at == '\t')
            at = after_blanks(at + 1);
        else if (axis + 1 < id_count || layout->value != NO_VALUE)
            return NULL;
    }
    if (layout->value != NO_VALUE && !(at = after_plain_value(layout->value, at, last, value)))
        return NULL;
    at = after_blanks(at);
    at += *at == '\r';
    return *at == '\n' ? at + 1 : NULL;
}

#endif
