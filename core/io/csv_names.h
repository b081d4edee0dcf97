/* Names a csv file's columns from its first row. */
#ifndef TOPS_IO_CSV_NAMES_H
#define TOPS_IO_CSV_NAMES_H

#include "io/csv_records.h"

/* Moves past the header, if there is one. Fails where that might as well be a row of data. */
tops_status csv_read_names(csv_records *r, const tops_csv_options *options, bool has_short_header,
                           tops_strings **out, tops_error *err);

#endif
