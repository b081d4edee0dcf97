/* Offsets and CSR matrices from the arrays of a binary file. */
#ifndef TOPS_IO_STORED_IDS_H
#define TOPS_IO_STORED_IDS_H

#include "offsets.h"

/* These do as offsets_from_bounds and tops_sparse_csr do, for CPU tensors that a file gave and that
 * nothing else will write. Ids that need no mending, as nearly always, are kept with no copy. */
tops_status stored_offsets(tops_tensor *bounds, const char *name, int64_t total,
                           tops_index_dtype index_dtype, offsets **out, tops_error *err);
tops_status stored_csr(tops_tensor *crows, tops_tensor *cols, const tops_tensor *values,
                       const tops_shape *shape, tops_duplicates duplicates, tops_sparse **out,
                       tops_error *err);

#endif
