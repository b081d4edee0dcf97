/* What the sparse products share, and the product that those of two sparse factors come down to. */
#ifndef TOPS_OPS_SPARSE_FACTOR_H
#define TOPS_OPS_SPARSE_FACTOR_H

#include "ops/sparse_entries.h"

/* Refuses all but a matrix or a batch of them. Messages call it `name`. */
tops_status factor_check(const tops_sparse *s, const char *name, tops_error *err);

/* The dtype that the terms of a product add up in. Narrow integers wrap alike in int32, and
 * booleans count their true pairs there. */
static inline tops_dtype factor_sum_dtype(tops_dtype dtype)
{
    bool is_half = dtype == TOPS_FLOAT16 || dtype == TOPS_BFLOAT16;
    return dtype_promote(dtype, is_half ? TOPS_FLOAT32 : TOPS_INT32);
}

/* The matrices in a shape of 2 or 3 axes. */
static inline int64_t factor_batches(const tops_shape *shape)
{
    return shape->ndim == 3 ? shape->sizes[0] : 1;
}

/* The id of each entry along an axis, which counts from the last: -1, -2 or -3. */
static inline tops_status factor_ids(const tops_sparse *s, int axis, tops_tensor **out,
                                     tops_error *err)
{
    return sparse_axis_ids(s, s->sparse_dim + axis, out, err);
}

/* A matrix as its rows. It borrows the tensors. */
typedef struct {
    const offsets *rows;
    const tops_tensor *cols, *values;
} factor_rows;

/* Multiplies a, whose columns name rows of b, by b. `product` is a blank of the whole result, which
 * gets its values; `rows` and `cols` have the dtype for its ids. Both factors have entries. */
tops_status factor_multiply(factor_rows a, factor_rows b, tops_index_dtype index_dtype,
                            tops_sparse *product, offsets **rows, tops_tensor **cols,
                            tops_error *err);

#endif
