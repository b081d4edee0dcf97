/* Works out from a csv file's first rows what separates its cells and where its table starts. */
#ifndef TOPS_IO_CSV_LAYOUT_H
#define TOPS_IO_CSV_LAYOUT_H

#include "io/csv_records.h"

/* Sets the separator, and moves to the table's first row. Fails where it would have to guess.
 * A short header has no cell for the first column, as when R's write.table saves row names. */
tops_status csv_find_layout(csv_records *r, const tops_csv_options *options, bool *has_short_header,
                            tops_error *err);

#endif
