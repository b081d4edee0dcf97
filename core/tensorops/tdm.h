/* Tree-based retrieval. Include <tensorops.h>, not this file. */

/* Looks up the children of each id in `info`, whose row v is [item, layer, parent, child ids...]
 * with 0 for none. Both results are [ids' shape..., count] of `dtype`, int32 or int64; the mask is
 * 1 where the child has an item. A NULL count takes every child column. */
tops_status tops_tdm_child(const tops_tensor *ids, const tops_tensor *info, const int64_t *count,
                           tops_dtype dtype, tops_tensor **children, tops_tensor **leaf_mask,
                           tops_error *err);
