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

/* Clusters [items, features] by balanced recursive k-means. The root is node 1, and an inner node's
 * vector is the mean of its items. */
tops_status tops_tdm_build(const tops_tensor *item_vectors, int64_t branching,
                           const tops_random *random, tops_tree_index **out, tops_error *err);

tops_status tops_tree_index_to(const tops_tree_index *index, tops_device device,
                               tops_tree_index **out, tops_error *err);

/* For each layer under the root, which is a lone top node or else node 0: the item's ancestor, and
 * `negatives` distinct other nodes of the layer, with 0 for none. The results are int32 of [items'
 * shape..., layers * (1 + negatives)]. `labels` is 1 for an ancestor, and `mask` for any node. */
tops_status tops_tree_index_sample(const tops_tree_index *index, const tops_tensor *items,
                                   int64_t negatives, const tops_random *random,
                                   tops_tensor **nodes, tops_tensor **labels, tops_tensor **mask,
                                   tops_error *err);

int64_t tops_tree_index_item_count(const tops_tree_index *index);
const tops_tensor *tops_tree_index_info(const tops_tree_index *index);
const tops_tensor *tops_tree_index_vectors(const tops_tree_index *index);
