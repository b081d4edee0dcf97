/* Reads runs of ordinary csv rows in parallel. A row is ordinary if it has a cell for every field,
 * and none that would change a column's type, show its decimal mark or be an error. The caller
 * reads any other row itself, so the result is that of reading every row that way. */
#ifndef TOPS_IO_CSV_BATCH_H
#define TOPS_IO_CSV_BATCH_H

#include "io/csv_field.h"

typedef struct csv_batch csv_batch;

/* Borrows the records and the fields. */
tops_status csv_batch_new(csv_records *r, csv_field *fields, int64_t width, csv_batch **out,
                          tops_error *err);

/* Adds from 0 to `limit` rows to the fields' columns. */
tops_status csv_batch_read(csv_batch *b, int64_t limit, int64_t *rows, tops_error *err);

#endif
