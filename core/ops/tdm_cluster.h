/* Balanced k-means, as an order of the items in which those under each node of a tree are a run. */
#ifndef TOPS_OPS_TDM_CLUSTER_H
#define TOPS_OPS_TDM_CLUSTER_H

#include "offsets.h"

/* The runs of a layer of `nodes` nodes. Their lengths differ by at most 1, and a layer with a
 * multiple of these nodes divides each run further. */
tops_status cluster_runs(processor *on, int64_t items, int64_t nodes, offsets **out,
                         tops_error *err);

/* Orders the rows of a matrix for the layers of 1, branching, branching^2, ... nodes. It is float32
 * or float64, lies at a multiple of 16 bytes, is not empty, and has at most INT32_MAX / 2 rows. */
tops_status cluster_order(const tops_tensor *vectors, int64_t branching, tops_random random,
                          tops_tensor **out, tops_error *err);

#endif
