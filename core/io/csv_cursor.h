/* Steps through the cells of a record. The text must go on to a line end, which stops every scan.
 */
#ifndef TOPS_IO_CSV_CURSOR_H
#define TOPS_IO_CSV_CURSOR_H

#include "io/csv_cells.h"
#include "io/csv_records.h"

typedef struct {
    const char *at;
    const char *end; /* a line end, past which no quoted cell may go */
    char *unescaped; /* room for the cells that have doubled quotes */
    int64_t line_breaks;
    enum { WELL_FORMED, QUOTE_LEFT_OPEN, TEXT_AFTER_QUOTE, TOO_MANY_CELLS } fault;
} csv_cursor;

static inline bool is_line_end(char byte)
{
    return byte == '\n' || byte == '\r';
}

static inline const char *past_line_end(const char *at)
{
    return at + (at[0] == '\r' && at[1] == '\n' ? 2 : 1);
}

/* The size of the longest start of the text that is UTF-8 without zeros. */
static inline int64_t csv_valid_size(tops_text text)
{
    int64_t ascii = 0;
    while (ascii < text.size && (signed char)text.bytes[ascii] > 0)
        ascii++;
    if (ascii == text.size)
        return ascii;
    return text_valid_size((tops_text){text.bytes, (int64_t)strnlen(text.bytes, text.size)});
}

static inline bool csv_ends_cell(const csv_records *r, const char *at)
{
    return r->may_end_cell[(unsigned char)*at] &&
           (r->separator_size == 1 || is_line_end(*at) ||
            strncmp(at, r->separator, r->separator_size) == 0);
}

static inline const char *csv_skip_spaces(const csv_records *r, const char *at)
{
    while (*at == ' ' || (*at == '\t' && r->separator[0] != '\t'))
        at++;
    return at;
}

static inline tops_text csv_undouble(csv_cursor *c, const char *at, const char *end)
{
    const char *start = c->unescaped;
    for (; at < end; at += *at == '"' ? 2 : 1)
        *c->unescaped++ = *at;
    return text_between(start, c->unescaped);
}

static inline tops_text csv_scan_quoted(const csv_records *r, csv_cursor *c, const char *start)
{
    const char *at = start;
    bool has_doubled = false;
    for (;; at++) {
        if ((unsigned char)*at > '"')
            continue;
        if (at == c->end) {
            c->at = at;
            c->fault = QUOTE_LEFT_OPEN;
            return text_between(start, at);
        }
        c->line_breaks += *at == '\r' || (*at == '\n' && at[-1] != '\r');
        if (*at != '"')
            continue;
        if (at[1] != '"')
            break;
        has_doubled = true;
        at++;
    }
    c->at = csv_ends_cell(r, at + 1) ? at + 1 : csv_skip_spaces(r, at + 1);
    if (!csv_ends_cell(r, c->at))
        c->fault = TEXT_AFTER_QUOTE;
    return has_doubled ? csv_undouble(c, start, at) : text_between(start, at);
}

/* Stops at the separator or line end after the cell, or at a fault. */
static inline csv_cell csv_scan_cell(const csv_records *r, csv_cursor *c)
{
    const char *start = csv_skip_spaces(r, c->at), *at = start;
    if (*start == '"' && !r->no_quotes)
        return (csv_cell){csv_scan_quoted(r, c, start + 1), true};
    while (!csv_ends_cell(r, at))
        at++;
    c->at = at;
    return (csv_cell){cell_trimmed(text_between(start, at)), false};
}

#endif
