/* A forest, checked and indexed when it is made. */
#ifndef TOPS_OPS_FOREST_H
#define TOPS_OPS_FOREST_H

#include "ops/ragged.h"

/* The ids are read-only and share one dtype. All but the roots have an element a node. */
struct tops_forest {
    object header;
    tops_tensor *parents, *roots, *depths, *tree_ids;
    tops_tensor *ranks;    /* each node's position among its parent's children */
    tops_tensor *siblings; /* how many children its parent has; 1 for a root */
    tops_ragged *children;
};

/* Indexes the forest of `nodes` nodes whose edges, in order, lead from parents[i] to children[i].
 * The ids are in range and no child repeats, but there may be a cycle. Messages add `base` to ids.
 */
tops_status forest_from_links(const tops_tensor *parents, const tops_tensor *children,
                              int64_t nodes, int base, tops_index_dtype index_dtype,
                              tops_forest **out, tops_error *err);

#endif
