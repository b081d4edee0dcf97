/* What the text of a cell looks like, to us and to a spreadsheet. */
#ifndef TOPS_IO_CSV_CELLS_H
#define TOPS_IO_CSV_CELLS_H

#include "text/text.h"

tops_text cell_trimmed_slowly(tops_text text);

/* Without the spaces, tabs and no-break spaces around it. */
static inline tops_text cell_trimmed(tops_text text)
{
    bool is_plain = text.size > 0 && (signed char)text.bytes[0] > ' ' &&
                    (signed char)text.bytes[text.size - 1] > ' ';
    return is_plain ? text : cell_trimmed_slowly(text);
}

typedef enum {
    CELL_MISSING, /* empty, or such as NA */
    CELL_INTEGER,
    CELL_REAL,      /* with either decimal mark */
    CELL_FORMATTED, /* a number made up for people: 1,234.50 or $5 or 12% or (3) or <0.01 */
    CELL_WORDS,
} cell_look;

cell_look cell_look_of(tops_text text);

/* Whether the one mark in a number might as well set off its thousands, as in 1,234 and 12.500. */
bool cell_may_be_grouped(tops_text number);

enum { UNGROUPED_BYTES = 64 };

/* A number without the marks between its thousands, in `room`; or else the text as it was. A space
 * stands for no-break spaces too, and an apostrophe for a curly one. */
tops_text cell_ungrouped(tops_text text, char mark, char room[UNGROUPED_BYTES]);

/* The text with "-" for a typographic minus at its start, in `room`, where it may already be. */
tops_text cell_with_plain_minus(tops_text text, char room[UNGROUPED_BYTES]);

/* Gives whether the text is true or false, in any letter case, and if so which. */
bool cell_is_boolean(tops_text text, bool *value);

/* Whether text needs an apostrophe before it to stay text. So does such text after apostrophes of
 * its own, which lets cell_unescaped take exactly one off. */
bool cell_needs_escape(tops_text text);

static inline tops_text cell_unescaped(tops_text text)
{
    bool is_escaped = text.size > 0 && text.bytes[0] == '\'' && cell_needs_escape(text);
    return is_escaped ? (tops_text){text.bytes + 1, text.size - 1} : text;
}

#endif
