/* A retrieval tree, checked and indexed when it is made. */
#ifndef TOPS_OPS_TREE_INDEX_H
#define TOPS_OPS_TREE_INDEX_H

#include "offsets.h"

/* Node 0 stands for none. All tensors but `vectors` are read-only, and int32 unless noted. */
struct tops_tree_index {
    object header;
    tops_tensor *info;    /* [nodes, 3 + branching], int32 or int64, as it was given */
    tops_tensor *vectors; /* [nodes, width], float32 or float64, at a multiple of 16 bytes */

    tops_tensor *parents; /* of each node; 0 for a top node */
    tops_tensor *depths;  /* of each node; 0 for a top node, and NONE for node 0 */
    /* Segment d of `layer_nodes` has the nodes of depth d, by id. Blank rows are in no layer. */
    offsets *layers;
    tops_tensor *layer_nodes;

    /* The items, counted from 0, rise and may have gaps. An item's rank is its position here. */
    tops_tensor *items;      /* int64 */
    tops_tensor *leaves;     /* the node of each rank */
    tops_tensor *item_ranks; /* the rank of each node's item, or NONE */

    /* A link is an inner node's id, a leaf's id negated, or 0 if it leads to neither. */
    tops_tensor *top_links; /* none of them 0 */
    tops_tensor *links;     /* [nodes, branching], to each node's children */
};

/* Refuses a matrix, which messages call `name`, that holds NaN or an infinity. */
tops_status tree_index_check_finite(const tops_tensor *vectors, const char *name, tops_error *err);

/* The dtype in which an index keeps vectors of a real dtype. */
static inline tops_dtype tree_index_dtype(tops_dtype given)
{
    return dtype_is_floating(given) && given != TOPS_FLOAT64 ? TOPS_FLOAT32 : TOPS_FLOAT64;
}

#endif
