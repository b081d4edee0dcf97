/* Primitives over trees. */
#ifndef TOPS_PRIMITIVES_TREES_H
#define TOPS_PRIMITIVES_TREES_H

#include "primitives/common.h"

/* Gives each node its depth and its root, from parents that are in range or NONE. `on_cycle` gets
 * the least node that is its own ancestor, or NONE; after a cycle the outputs mean nothing. */
typedef struct {
    id_array depths, roots, parents;
    int64_t nodes;
    int64_t *on_cycle;
} trace_roots_job;

/* Fills segment i with the node firsts[i] and then its nearest ancestors. Without `firsts` it
 * starts with the parent of node i. No segment outruns the root. */
typedef struct {
    id_array ancestors, parents, firsts;
    segments into;
} list_ancestors_job;

PORTABLE void list_ancestors_of(const list_ancestors_job *job, int64_t i)
{
    int64_t node = id_at(job->firsts.data ? job->firsts : job->parents, i);
    int64_t end = id_at(job->into.bounds, i + 1);
    for (int64_t at = id_at(job->into.bounds, i); at < end; at++) {
        id_store(job->ancestors, at, node);
        node = id_at(job->parents, node);
    }
}

enum { PLANES = 3, SIDE_PLANES = 2, TOP_PLANE = 2 };

/* What a node weighs in the patch of an ancestor `distance` above it, for a distance under `depth`.
 * With down = distance / reach and p = rank / (siblings - 1), or 1/2 for an only child:
 *     top = 1 - down,  leading = down * p,  trailing = down * (1 - leading).
 * The planes are (leading, trailing, top), or with `mirrored` (trailing, leading, top). */
typedef struct {
    int64_t depth, reach;
    bool mirrored;
    id_array ranks;    /* each node's position among its parent's children */
    id_array siblings; /* how many children its parent has */
} patch_weights;

/* tree2col. For x of [nodes, width] real floats, dst[u, f, :] is (0, 0, x[u, f]) plus the weights
 * of v times x[v, f] for each v in segment u of `members`. The order of a sum depends on the bounds
 * alone, and 16-bit floats add up in float32.
 * With `heads`, segment u is the patch of the node heads[u], whose own features are left out. If
 * the members are also children, dst has only the SIDE_PLANES, from which the top one follows. */
typedef struct {
    void *dst;
    const void *x;
    tops_dtype dtype;
    int64_t width;
    segments patches;
    int64_t longest; /* of the patches */
    id_array members;
    id_array depths; /* a distance is a difference of these; without them members are children */
    id_array heads;
    patch_weights weights;
} sum_patches_job;

/* dst[ids[i]] += src[i], for rows of `width` real floats and trusted, distinct ids. */
typedef struct {
    void *dst;
    const void *src;
    tops_dtype dtype;
    int64_t width;
    id_array ids;
    int64_t count;
} add_rows_job;

/* For each node v, sums over the heads u of the patches that hold it, v first and then upward:
 *   with `from_planes` (col2tree)  dst[v, f] += the weights of v . src[u, f, :]
 *   without (transposed tree2col)  dst[v, f, :] += the weights of v times src[u, f]
 * The job covers `nodes` nodes from `first` on, and dst has rows for those alone. */
typedef struct {
    void *dst;
    const void *src;
    tops_dtype dtype;
    int64_t first, nodes, width;
    id_array parents;
    patch_weights weights;
    bool from_planes;
} sum_ancestors_job;

enum { TDM_ITEM_COLUMN = 0, TDM_CHILD_COLUMN = 3 };

/* Writes [count, child_count] children and leaf flags from an info table of [rows, columns].
 * `first_bad` gets the first position in `ids` that tdm_child_of refuses, or NONE. */
typedef struct {
    id_array children, leaf_mask, ids, info;
    int64_t count, child_count, rows, columns;
    int64_t *first_bad;
} tdm_child_job;

/* Writes one child of the i-th id. False if the id, or that child, is outside the table. */
PORTABLE bool tdm_child_of(const tdm_child_job *job, int64_t i, int64_t slot)
{
    int64_t id = id_at(job->ids, i);
    if (is_outside(id, job->rows))
        return false;
    id_array stored = ids_from(job->info, id * job->columns + TDM_CHILD_COLUMN);
    int64_t first = id_at(stored, 0), child = id_at(stored, slot);
    if (id == 0 || first == 0)
        child = 0;
    if (is_outside(child, job->rows))
        return false;
    bool is_leaf = child != 0 && id_at(job->info, child * job->columns + TDM_ITEM_COLUMN) != 0;
    id_store(job->children, i * job->child_count + slot, child);
    id_store(job->leaf_mask, i * job->child_count + slot, is_leaf);
    return true;
}

#endif
