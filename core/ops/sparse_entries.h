/* The entries of a sparse tensor, whatever its format: where they lie, and tensors made of them. */
#ifndef TOPS_OPS_SPARSE_ENTRIES_H
#define TOPS_OPS_SPARSE_ENTRIES_H

#include "ops/sparse.h"
#include "selection.h"

/* Refuses a tensor without the two sparse axes that are rows and columns. */
tops_status sparse_check_matrices(const tops_sparse *s, tops_error *err);

/* ---- Where they lie. Ids have either width, and may be views of those of s. ---- */

/* Each entry's id on a sparse axis. */
tops_status sparse_axis_ids(const tops_sparse *s, int axis, tops_tensor **out, tops_error *err);

/* For each entry, the sum of its ids times their axes' strides, which is at most `largest`. */
tops_status sparse_strided_ids(const tops_sparse *s, const int64_t *strides, int64_t largest,
                               tops_tensor **out, tops_error *err);

/* Each entry's row-major position in a grid with the sparse axes of s. An axis of the grid has the
 * size of that of s or, to leave its ids out, 1. The grid's cells must be countable in int64. */
tops_status sparse_positions_in(const tops_sparse *s, const tops_shape *grid, tops_tensor **out,
                                tops_error *err);

/* The runs of entries that agree on all sparse axes but the last. Only CSR lists the empty ones. */
tops_status sparse_row_runs(const tops_sparse *s, offsets **out, tops_error *err);

/* ---- Tensors made of them. Ids are at least as wide as `id_dtype`. ---- */

/* Fills a blank s with canonical parts, which nobody else will write. `rows` is NULL for COO. */
tops_status sparse_adopt(tops_sparse *s, const offsets *rows, const tops_tensor *ids,
                         const tops_tensor *values, tops_dtype id_dtype, tops_error *err);

/* The cells of s without any dense axes, each with one int32 value. */
tops_status sparse_tagged(const tops_sparse *s, int tag, tops_sparse **out, tops_error *err);

/* Entries in any order: a vector of ids for each sparse axis, and their values. */
typedef struct {
    object header;
    tops_tensor *ids[TOPS_MAX_AXES];
    tops_tensor *values;
} loose_entries;

tops_status loose_entries_new(loose_entries **out, tops_error *err);

/* Fills a blank s, summing the entries that repeat. It uses them up, to lower the peak of memory.
 */
tops_status sparse_collect(tops_sparse *s, loose_entries *entries, tops_dtype id_dtype,
                           tops_error *err);

/* The entries whose row of `mask` is not all zeros. */
tops_status sparse_compress(const tops_sparse *s, const tops_tensor *mask, tops_sparse **out,
                            tops_error *err);

#endif
