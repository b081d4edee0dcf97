/* Laying sparse tensors in one grid. */
#ifndef TOPS_OPS_SPARSE_JOIN_H
#define TOPS_OPS_SPARSE_JOIN_H

#include "ops/sparse.h"

/* Lays b over a, which has its device, dtype, shape and sparse_dim, and sums where they meet. */
tops_status sparse_overlay(const tops_sparse *a, const tops_sparse *b, tops_sparse **out,
                           tops_error *err);

#endif
