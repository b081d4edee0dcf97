/* The rows of one Arrow array, as a value. */
#ifndef TOPS_EXCHANGE_ARROW_ROWS_H
#define TOPS_EXCHANGE_ARROW_ROWS_H

#include "exchange/arrow_layout.h"
#include "exchange/loan.h"

typedef struct {
    const loan *from;
    const arrow_schema *schema;
    const arrow_array *array; /* may be NULL if there are no rows */
    int64_t start, count;     /* `start` leaves out the array's own offset */
    int64_t first_row;        /* in the whole column, for messages; NONE inside a list */
} arrow_rows;

/* Sets one of the column's values, which the caller then owns. */
tops_status arrow_rows_read(arrow_rows rows, tops_column *out, tops_error *err);

tops_status arrow_rows_check_nulls(arrow_rows rows, tops_error *err);

static inline void column_release(tops_column *column)
{
    tops_release(column->tensor);
    tops_release(column->strings);
    tops_release(column->ragged);
}

#define OWNED_COLUMN __attribute__((cleanup(column_release))) tops_column

#endif
