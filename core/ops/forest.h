/* A forest, checked and indexed when it is made. */
#ifndef TOPS_OPS_FOREST_H
#define TOPS_OPS_FOREST_H

#include "ops/ragged.h"

/* An object that the first op to need it works out, and the forest keeps. NULL until then. */
typedef _Atomic(void *) forest_index;

/* The ids are read-only and share one dtype. All but the roots have an element a node. */
struct tops_forest {
    object header;
    tops_tensor *parents, *roots, *depths, *tree_ids;
    tops_tensor *ranks;    /* each node's position among its parent's children */
    tops_tensor *siblings; /* how many children its parent has; 1 for a root */
    tops_ragged *children;
    forest_index members, paths, patches;
};

/* Indexes the forest of `nodes` nodes whose edges, in order, lead from parents[i] to children[i].
 * The ids are in range and no child repeats, but there may be a cycle. Messages add `base` to ids.
 */
tops_status forest_from_links(const tops_tensor *parents, const tops_tensor *children,
                              int64_t nodes, int base, tops_index_dtype index_dtype,
                              tops_forest **out, tops_error *err);

/* Puts a share of the index in an empty slot. Gives what the slot then holds, which may be another
 * thread's. */
const void *forest_keep(const forest_index *slot, void *index);

/* A vector over the nodes: values[i] at ids[i], and `otherwise` elsewhere. */
tops_status forest_by_node(int64_t nodes, const tops_tensor *ids, const tops_tensor *values,
                           int64_t otherwise, tops_tensor **out, tops_error *err);

/* List i has counts[i] nodes: firsts[i], and then each one's link, which is not NONE. */
tops_status forest_climb(const tops_tensor *links, const tops_tensor *firsts,
                         const tops_tensor *counts, tops_ragged **out, tops_error *err);

/* Checks that x is on the forest's device, with a row a node. */
tops_status forest_check_rows(const tops_forest *f, const tops_tensor *x, tops_error *err);
/* A user's vector of ids, each of which must be under `count`. */
tops_status forest_accept_ids(const tops_forest *f, const tops_tensor *given, int64_t count,
                              tops_tensor **out, tops_error *err);

#endif
