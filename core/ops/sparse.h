/* A sparse tensor, whose entries are sorted and distinct. */
#ifndef TOPS_OPS_SPARSE_H
#define TOPS_OPS_SPARSE_H

#include "offsets.h"

typedef struct hub_order hub_order;

/* The ids are read-only and share one dtype, which also holds the number of entries. */
struct tops_sparse {
    object header;
    tops_sparse_format format;
    tops_shape shape;
    int sparse_dim;
    tops_tensor *values; /* [nnz, dense axes...] */
    tops_tensor *ids;    /* COO: [sparse_dim, nnz]. CSR: the column of each entry */
    offsets *rows;       /* CSR: the rows of all the batches, one after another */
    /* What its products keep; see sparse_hubs.h. */
    atomic_llong vector_products;
    hub_order *_Atomic hubs;
};

/* Checks that the format can have the shape. The caller sets the values, the ids and any rows. */
tops_status sparse_blank(tops_sparse_format format, const tops_shape *shape, int sparse_dim,
                         tops_sparse **out, tops_error *err);

/* The dtype for the ids of `nnz` entries of s. */
tops_status sparse_index_dtype(const tops_sparse *s, int64_t nnz, tops_index_dtype asked,
                               tops_dtype *dtype, tops_error *err);

/* Refuses `nnz` entries of a blank s, with values like these, if memory cannot hold them. */
tops_status sparse_check_room(const tops_sparse *s, int64_t nnz, const tops_tensor *values,
                              tops_error *err);

/* Gives a blank s its ids, which are still to be written. */
tops_status sparse_allocate_ids(tops_sparse *s, processor *on, int64_t nnz, tops_index_dtype asked,
                                tops_error *err);

/* The grid of s, with its ids if it has them. For CSR that is two axes, the rows of all the batches
 * and the columns, and the first has no ids. */
coordinates sparse_cells(const tops_sparse *s);

/* Fills a blank s from a user's entries: checks them, sorts them, and merges those that repeat.
 * `ids` has an array for each axis of sparse_cells(s), and the values a row for each entry. */
tops_status sparse_canonicalize(tops_sparse *s, const id_array *ids, const tops_tensor *values,
                                const tops_sparse_options *options, tops_error *err);

/* The same for a matrix. It takes over the vectors of rows, columns and values, and releases each
 * as soon as it can, which lowers the peak of memory. */
tops_status sparse_canonicalize_owned(tops_sparse *s, tops_tensor **rows, tops_tensor **cols,
                                      tops_tensor **values, const tops_sparse_options *options,
                                      tops_error *err);

#endif
