/* Reading one line of entry_lines.h. It is inlined into the loop over the lines. */
#ifndef TOPS_IO_ENTRY_LINE_H
#define TOPS_IO_ENTRY_LINE_H

#include "io/entry_lines.h"
#include "io/number_text.h"

#include <math.h>

typedef struct {
    const char *at, *end;
} cursor;

static inline char next_byte(const cursor *c)
{
    return c->at < c->end ? *c->at : '\n';
}

static inline void skip_blanks(cursor *c)
{
    while (next_byte(c) == ' ' || next_byte(c) == '\t')
        c->at++;
}

static inline bool skip_text(cursor *c, const char *text)
{
    size_t size = strlen(text);
    bool is_there = (size_t)(c->end - c->at) >= size && memcmp(c->at, text, size) == 0;
    c->at += is_there ? size : 0;
    return is_there;
}

/* Moves to the next line, if only blanks and a comment are left of this one. */
static inline bool finish_line(cursor *c)
{
    skip_blanks(c);
    if (next_byte(c) == '#' || next_byte(c) == '%')
        while (next_byte(c) != '\n' && next_byte(c) != '\r')
            c->at++;
    return c->at == c->end || skip_text(c, "\n") || skip_text(c, "\r\n") || skip_text(c, "\r");
}

static inline bool at_end_of_number(const cursor *c)
{
    static const bool ends[UINT8_MAX + 1] = {
        [' '] = true, ['\t'] = true, ['\r'] = true, ['\n'] = true,
        [','] = true, ['#'] = true,  ['%'] = true,  ['}'] = true,
    };
    return ends[(unsigned char)next_byte(c)];
}

/* The word at the cursor, for a message. */
static phrase found_at(cursor c)
{
    const char *start = c.at;
    while (!is_ascii_space(next_byte(&c)))
        c.at++;
    return c.at > start ? text_phrase(text_between(start, c.at)) : (phrase){"the end of the line"};
}

/* ---- Numbers. Each moves the cursor only if it succeeds. ---- */

/* Fortran writes 1.5D+03. */
static number_outcome take_fortran_real(cursor *c, double *value)
{
    char copy[NUMBER_TEXT_BYTES];
    cursor next = *c;
    int size = 0;
    for (; !at_end_of_number(&next); next.at++) {
        if (size == sizeof copy)
            return NUMBER_MALFORMED;
        copy[size++] = *next.at == 'D' || *next.at == 'd' ? 'e' : *next.at;
    }
    number_outcome outcome = parse_real((tops_text){copy, size}, '.', value);
    c->at = outcome == NUMBER_OK ? next.at : c->at;
    return outcome;
}

static inline number_outcome take_real(cursor *c, double *value)
{
    cursor next = *c;
    if (scan_real(&next.at, next.end, '.', value) != NUMBER_OK || !at_end_of_number(&next))
        return take_fortran_real(c, value);
    c->at = next.at;
    return NUMBER_OK;
}

static inline number_outcome take_integer(cursor *c, int64_t *value)
{
    cursor next = *c;
    number_outcome outcome = scan_integer(&next.at, next.end, value);
    if (!at_end_of_number(&next))
        return NUMBER_MALFORMED;
    c->at = outcome == NUMBER_OK ? next.at : c->at;
    return outcome;
}

/* Also as NumPy's savetxt and MATLAB write one, 3.000e+00, while a double tells it from the next.
 */
static inline number_outcome take_whole(cursor *c, int64_t *value)
{
    number_outcome outcome = take_integer(c, value);
    if (outcome != NUMBER_MALFORMED)
        return outcome;
    cursor next = *c;
    double real;
    if (take_real(&next, &real) != NUMBER_OK || !(fabs(real) < 0x1p53) || real != trunc(real))
        return NUMBER_MALFORMED;
    c->at = next.at;
    *value = (int64_t)real;
    return NUMBER_OK;
}

/* ---- An entry ---- */

static inline void skip_separator(const entry_layout *layout, cursor *c)
{
    skip_blanks(c);
    if (layout->is_edge_list && skip_text(c, ","))
        skip_blanks(c);
}

static inline tops_status take_id(const entry_layout *layout, int axis, cursor *c, int64_t *id,
                                  tops_error *err)
{
    cursor start = *c;
    EXPECT(
        take_whole(c, id) == NUMBER_OK && *id >= layout->first_id && *id <= layout->last_id[axis],
        "expected a %s id from %" PRId64 " to %" PRId64 ", found %s%s",
        axis == 0 ? "row" : "column", layout->first_id, layout->last_id[axis], found_at(start).text,
        layout->is_edge_list ? "; a header needs a # before it, and names load as csv" : "");
    skip_separator(layout, c);
    return TOPS_OK;
}

/* An edge list does not say that its values are floats, so an integer among them must not round. */
static inline tops_status refuse_long_integer(cursor c, tops_error *err)
{
    cursor next = c;
    int64_t integer;
    number_outcome outcome = take_integer(&next, &integer);
    EXPECT(outcome == NUMBER_MALFORMED || (outcome == NUMBER_OK && !is_long(integer)),
           "the values have fractions, but also %s, which is too long for float64; to keep every "
           "digit, load the file as csv, with dtypes",
           found_at(c).text);
    return TOPS_OK;
}

/* If an edge list's value is of a later kind than the layout's, the failure sets `*needed`. */
static inline tops_status take_value(const entry_layout *layout, cursor *c, void *value,
                                     value_kind *needed, tops_error *err)
{
    number_outcome outcome;
    if (layout->value != INTEGER_VALUE) {
        cursor start = *c;
        outcome = take_real(c, value);
        if (layout->is_edge_list && outcome == NUMBER_OK && may_be_long(*(double *)value))
            TRY(refuse_long_integer(start, err));
    } else if (layout->is_edge_list) {
        outcome = take_integer(c, value);
        *needed = outcome == NUMBER_MALFORMED ? REAL_VALUE : *needed;
        EXPECT(outcome != NUMBER_MALFORMED,
               "expected an integer value, as an earlier one is too long for float64, found %s",
               found_at(*c).text);
    } else {
        outcome = take_whole(c, value);
    }
    if (outcome == NUMBER_OK && layout->value == COMPLEX_VALUE) {
        skip_blanks(c);
        outcome = take_real(c, (double *)value + 1);
    }
    static const char *const wanted[] = {[INTEGER_VALUE] = "an integer value",
                                         [REAL_VALUE] = "a value",
                                         [COMPLEX_VALUE] = "a real and an imaginary part"};
    EXPECT(outcome != NUMBER_MALFORMED, "expected %s, found %s", wanted[layout->value],
           found_at(*c).text);
    EXPECT(outcome == NUMBER_OK, "the value %s is out of range for %s", found_at(*c).text,
           tops_dtype_name(value_dtype(layout->value)));
    return TOPS_OK;
}

static tops_status fail_line_goes_on(const entry_layout *layout, cursor c, tops_error *err)
{
    const char *hint = "";
    if (*c.at == ',' && layout->value != NO_VALUE)
        hint = "; a decimal mark must be a point";
    else if (layout->is_edge_list)
        hint = layout->value == NO_VALUE ? "; the first edge has no value"
                                         : "; more than three columns load as csv";
    return FAIL(TOPS_BAD_FILE, "expected the end of the line after the %s, found %s%s",
                layout->value == NO_VALUE ? "ids" : "value", found_at(c).text, hint);
}

/* Reads from the first number of a line to the start of the next line. */
static inline tops_status take_entry(const entry_layout *layout, cursor *c, int64_t *ids,
                                     void *value, value_kind *needed, tops_error *err)
{
    for (int axis = 0; axis < layout->id_count; axis++)
        TRY(take_id(layout, axis, c, &ids[axis], err));
    bool in_dictionary = layout->is_edge_list && skip_text(c, "{");
    if (layout->value != NO_VALUE) {
        EXPECT(!in_dictionary || skip_text(c, "'weight': "),
               "expected a 'weight' alone in the dictionary, found %s", found_at(*c).text);
        TRY(take_value(layout, c, value, needed, err));
    }
    bool is_closed = !in_dictionary || skip_text(c, "}");
    if (is_closed && finish_line(c))
        return TOPS_OK;
    if (layout->is_edge_list && layout->value == NO_VALUE)
        *needed = INTEGER_VALUE;
    EXPECT(is_closed, "expected \"}\" to close the dictionary, found %s", found_at(*c).text);
    return fail_line_goes_on(layout, *c, err);
}

#endif
