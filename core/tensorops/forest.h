/* Ordered trees over one numbering of nodes. Include <tensorops.h>, not this file. */

typedef struct tops_forest tops_forest;

/* ---- Make ---- */

/* A root's parent is -1. Children are in id order. */
tops_status tops_forest_from_parents(const tops_tensor *parents, tops_index_dtype index_dtype,
                                     tops_forest **out, tops_error *err);

/* edges is [E, 2] of (parent, child), or a padded batch [B, E, 2]; children are in edge order. With
 * base 1, a row that holds a 0 is padding. `nodes` holds the node count, or one a sample; if it is
 * NULL, that is what the largest id needs, or for a batch each sample's edges and one. */
tops_status tops_forest_from_edges(const tops_tensor *edges, const tops_tensor *nodes, int base,
                                   tops_index_dtype index_dtype, tops_forest **out,
                                   tops_error *err);

/* The trees of each part in turn, its nodes numbered on from those of the parts before. Messages
 * number the parts from 1. */
tops_status tops_forest_concat(const tops_forest *const *parts, int64_t count, tops_forest **out,
                               tops_error *err);

/* The trees that the ids name, which may repeat, numbered one after another. Nodes and children
 * keep their order within a tree. `old_ids` gets the id in f of each node. */
tops_status tops_forest_take(const tops_forest *f, const tops_tensor *ids, tops_forest **out,
                             tops_tensor **old_ids, tops_error *err);

tops_status tops_forest_to(const tops_forest *f, tops_device device, tops_forest **out,
                           tops_error *err);

/* ---- Look. Trees are in the order of their roots' ids. ---- */

int64_t tops_forest_tree_count(const tops_forest *f);
int64_t tops_forest_node_count(const tops_forest *f);
const tops_tensor *tops_forest_parents(const tops_forest *f);
const tops_tensor *tops_forest_roots(const tops_forest *f);
const tops_tensor *tops_forest_depths(const tops_forest *f);
const tops_tensor *tops_forest_tree_ids(const tops_forest *f);
const tops_ragged *tops_forest_children(const tops_forest *f);
tops_status tops_forest_is_leaf(const tops_forest *f, tops_tensor **out, tops_error *err);
/* Each tree's node count. */
tops_status tops_forest_sizes(const tops_forest *f, tops_tensor **out, tops_error *err);
/* For each id, the nodes from its parent up to its root. */
tops_status tops_forest_ancestors(const tops_forest *f, const tops_tensor *ids, tops_ragged **out,
                                  tops_error *err);
/* The nodes at each depth, in id order. */
tops_status tops_forest_levels(const tops_forest *f, tops_ragged **out, tops_error *err);

/* ---- Reduce x, which has a row a node. Dtypes are as for tops_ragged_reduce. ---- */

/* A row a tree. `op` is the sum, mean, min or max. */
tops_status tops_forest_pool(const tops_forest *f, const tops_tensor *x, tops_reduction op,
                             tops_tensor **out, tops_error *err);
/* For each node, the sum of its row and those of its descendants. */
tops_status tops_forest_subtree_sum(const tops_forest *f, const tops_tensor *x, tops_tensor **out,
                                    tops_error *err);
/* For each node, the sum of its row and those of its ancestors. */
tops_status tops_forest_path_sum(const tops_forest *f, const tops_tensor *x, tops_tensor **out,
                                 tops_error *err);

/* ---- Convolve ---- */

typedef enum { TOPS_WEIGHTS_PADDLE, TOPS_WEIGHTS_TBCNN } tops_tree_weights;

/* A node's patch is itself and its descendants at a distance under `depth`. */
typedef struct {
    int64_t depth;
    tops_tree_weights weights;
} tops_patch_options;

/* [N, F] to [N, F, 3]: the sum over each node's patch of (left, right, top) times x. */
tops_status tops_forest_tree2col(const tops_forest *f, const tops_tensor *x,
                                 const tops_patch_options *options, tops_tensor **out,
                                 tops_error *err);

/* [N, C] to [N, C, 3]: a node's weights times x at the head of each patch that holds it, summed. */
tops_status tops_forest_tree2col_transposed(const tops_forest *f, const tops_tensor *x,
                                            const tops_patch_options *options, tops_tensor **out,
                                            tops_error *err);

/* [N, F, 3] to [N, F]: the adjoint of tree2col. */
tops_status tops_forest_col2tree(const tops_forest *f, const tops_tensor *cols,
                                 const tops_patch_options *options, tops_tensor **out,
                                 tops_error *err);

/* [N, F] and a filter of [F, 3, ...] to [N, ...]: tree2col of x, times the filter. */
tops_status tops_forest_conv(const tops_forest *f, const tops_tensor *x, const tops_tensor *filter,
                             const tops_patch_options *options, tops_tensor **out, tops_error *err);

/* From the gradient for the result of tops_forest_conv, those for x and for the filter. */
tops_status tops_forest_conv_backward(const tops_forest *f, const tops_tensor *x,
                                      const tops_tensor *filter, const tops_tensor *grad,
                                      const tops_patch_options *options, tops_tensor **for_x,
                                      tops_tensor **for_filter, tops_error *err);
