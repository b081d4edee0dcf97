/* A column of a table that is being read. Its type follows its values until it is settled, but
 * never in a way that would lose something. */
#ifndef TOPS_IO_TABLE_COLUMN_H
#define TOPS_IO_TABLE_COLUMN_H

#include "io/reader.h"

enum { MAX_LIST_DEPTH = 8 };

/* A blank column has had only missing values. It keeps them as text, in case it turns out to be. */
typedef enum { HOLDS_BLANKS, HOLDS_NUMBERS, HOLDS_TEXT } column_content;

typedef struct {
    tops_column result; /* owns its name and its value */
    column_content content;
    tops_dtype dtype;
    bool asked;   /* the user chose the type */
    bool settled; /* the type can no longer change */
    column numbers;
    text_column text;
    int levels;                     /* of lists around the numbers */
    column lengths[MAX_LIST_DEPTH]; /* int64, outermost first */
} table_column;

void table_column_free(table_column *c);

/* Takes a type as tops_table_options gives it. */
void table_column_ask(table_column *c, int32_t type);

/* The option that gives the column a type, as in: dtypes = { ["id"] = "string" } */
phrase table_column_option(const table_column *c, const char *type);

/* Fails because the column cannot take what was `found`, and proposes reading it as text. */
tops_status table_column_refuse(const table_column *c, const char *found, tops_error *err);

/* Makes a blank column one of numbers: of `dtype`, or of float64 if it has blanks for NaN. */
tops_status table_column_start_numbers(table_column *c, tops_dtype dtype, tops_error *err);

/* To a column that holds numbers. */
tops_status table_column_add_number(table_column *c, tops_scalar value, tops_error *err);

/* To any column. It is NaN among numbers, and `spelling` among text. */
tops_status table_column_add_missing(table_column *c, tops_text spelling, tops_error *err);

/* To a column that is blank or holds numbers. Leaves `*is_number` false, and adds nothing, if the
 * text is no number. `point` is its decimal mark. */
tops_status table_column_add_written(table_column *c, tops_text text, char point, bool *is_number,
                                     tops_error *err);

/* Gives the text as an element of a column of numbers, if the column can take it just as it is. */
bool table_column_convert(const table_column *c, tops_text text, char point, void *element);

static inline int64_t table_column_texts(const table_column *c)
{
    return c->text.offsets.size / (int64_t)sizeof(int64_t);
}

/* Drops the values and the result, and keeps the type. */
void table_column_empty(table_column *c);

/* Moves the values to the result, and settles the type. */
tops_status table_column_finish(table_column *c, tops_device device, tops_error *err);

#endif
