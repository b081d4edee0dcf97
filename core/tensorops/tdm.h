/* Tree-based retrieval. Include <tensorops.h>, not this file. */

/* Looks up the children of each id in `info`, whose row v is [item, layer, parent, child ids...]
 * with 0 for none. Both results are [ids' shape..., count] of `dtype`, int32 or int64; the mask is
 * 1 where the child has an item. A NULL count takes every child column. */
tops_status tops_tdm_child(const tops_tensor *ids, const tops_tensor *info, const int64_t *count,
                           tops_dtype dtype, tops_tensor **children, tops_tensor **leaf_mask,
                           tops_error *err);

/* ---- An index: a tree whose leaves are items, with a vector for each node ---- */

typedef struct tops_tree_index tops_tree_index;

/* `info` is as above, and holds each item's number + 1. The top nodes are those, other than 0,
 * whose parent is 0. `vectors` has a row a node, and is shared if it is float32 or float64. */
tops_status tops_tdm_from_info(const tops_tensor *info, const tops_tensor *vectors,
                               tops_tree_index **out, tops_error *err);

int64_t tops_tree_index_item_count(const tops_tree_index *index);
const tops_tensor *tops_tree_index_info(const tops_tree_index *index);
const tops_tensor *tops_tree_index_vectors(const tops_tree_index *index);
