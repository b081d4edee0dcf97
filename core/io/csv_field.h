/* Puts the cells of one csv column into a table's column, and judges whether they are numbers. */
#ifndef TOPS_IO_CSV_FIELD_H
#define TOPS_IO_CSV_FIELD_H

#include "io/csv_records.h"
#include "io/table_column.h"
#include "text/word_table.h"

/* A cell that a later message may cite. */
typedef struct {
    int64_t line; /* 0 if there is none */
    char quoted[48];
} cited_cell;

typedef struct {
    table_column *column; /* NULL if the cells are not wanted */
    bool must_be_empty;   /* the header gives it no name */

    const word_table *missing; /* further spellings of a missing number, or NULL */
    char thousands;            /* their mark, or 0 */
    char point;                /* the decimal mark; 0 until a cell shows it */
    bool point_known;          /* from the options, or from a cell that can be read only one way */
    cited_cell doubtful;

    int64_t numbers, words;
    int64_t repeats; /* of the first word, which may only stand for a missing number */
    bool has_fractions, has_missing, has_bare_missing;
    tops_text first_word; /* its start, in `first_word_bytes` */
    char first_word_bytes[32];
    cited_cell first_word_cell;
} csv_field;

/* Takes note of a cell beforehand. csv_field_choose_type then goes by the cells noted. */
void csv_field_survey(csv_field *f, const csv_cell *cell, int64_t line);
tops_status csv_field_choose_type(csv_field *f, tops_error *err);

tops_status csv_field_add(csv_field *f, const csv_cell *cell, int64_t line, tops_error *err);

/* These change nothing, and give whether adding the cell would leave the field and the type of its
 * column as they are. The first is for a column of numbers, and gives the cell as an element. */
bool csv_field_convert(const csv_field *f, const csv_cell *cell, void *element);
bool csv_field_keeps_as_text(const csv_field *f, const csv_cell *cell);

/* Fails, and sets the line to blame, if what was read of the fields may have been misread. */
tops_status csv_fields_check(csv_field *fields, int64_t count, const char *separator, int64_t *line,
                             tops_error *err);

#endif
