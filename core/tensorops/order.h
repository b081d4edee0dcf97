/* Sorting, and the ops that rest on it. Include <tensorops.h>, not this file.
 *
 * They take real dtypes. -0.0 equals 0.0, NaN comes last in either direction, equal numbers keep
 * their order, and every number keeps its bits. The ids that they give are int64. */

/* ---- Along an axis ---- */

tops_status tops_tensor_sort(const tops_tensor *x, int axis, bool descending, tops_tensor **out,
                             tops_error *err);
tops_status tops_tensor_argsort(const tops_tensor *x, int axis, bool descending, tops_tensor **out,
                                tops_error *err);
/* The first k of a descending sort, and their ids. */
tops_status tops_tensor_topk(const tops_tensor *x, int64_t k, int axis, tops_tensor **values,
                             tops_tensor **ids, tops_error *err);

/* ---- In each innermost sequence; where steps have axes, for each of their elements ---- */

tops_status tops_ragged_sort(const tops_ragged *r, bool descending, tops_ragged **out,
                             tops_error *err);
tops_status tops_ragged_argsort(const tops_ragged *r, bool descending, tops_ragged **out,
                                tops_error *err);
/* A sequence shorter than k gives all its steps. */
tops_status tops_ragged_topk(const tops_ragged *r, int64_t k, tops_ragged **values,
                             tops_ragged **positions, tops_error *err);

/* ---- Distinct values, sorted. The first of those that are equal stands for them all, and all
 * NaNs count as equal. ---- */

/* `inverse` has x's shape, and holds the place of each element among the values. */
tops_status tops_tensor_unique(const tops_tensor *x, tops_tensor **values, tops_tensor **inverse,
                               tops_tensor **counts, tops_error *err);
/* In the order of their bytes. */
tops_status tops_strings_unique(const tops_strings *s, tops_strings **values, tops_tensor **inverse,
                                tops_tensor **counts, tops_error *err);
/* Of each innermost sequence, whose steps are single numbers. */
tops_status tops_ragged_unique(const tops_ragged *r, tops_ragged **out, tops_error *err);

/* A sequence for each distinct key, of the rows of `values` that have it: in the order of the
 * vector `order_by`, or as they came if that is NULL. */
tops_status tops_ragged_group_by(const tops_tensor *keys, const tops_tensor *values,
                                 const tops_tensor *order_by, tops_ragged **groups,
                                 tops_tensor **distinct_keys, tops_error *err);

/* ---- Search. Integers compare exactly with each other, and as float64 with floats. ---- */

/* Where each wanted number would go in the ascending vector: to the given side of its equals. */
tops_status tops_tensor_searchsorted(const tops_tensor *sorted, const tops_tensor *wanted,
                                     tops_side side, tops_tensor **out, tops_error *err);
/* Whether each element of x equals any of `members`, which NaN never does. */
tops_status tops_tensor_isin(const tops_tensor *x, const tops_tensor *members, tops_tensor **out,
                             tops_error *err);
