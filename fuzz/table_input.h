/* Opens a table with options that a number chooses, so that the fuzzer can vary them. */
#ifndef TOPS_FUZZ_TABLE_INPUT_H
#define TOPS_FUZZ_TABLE_INPUT_H

#include "tensorops.h"

/* `variant` is any number, and 0 for the defaults. */
tops_status open_varied_table(const char *path, bool is_csv, unsigned variant,
                              const tops_load_options *options, tops_table_reader **out,
                              tops_error *err);

#endif
