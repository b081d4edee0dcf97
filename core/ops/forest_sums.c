/* subtree_sum and path_sum. Nothing is subtracted: a sum meets only the rows that it is of. */
#include "folds.h"
#include "ops/forest_paths.h"
#include "ops/map.h"

/* The rows of x in the given order, and in the dtype that they add up in. */
static tops_status gather_terms(const tops_tensor *x, const tops_tensor *order, tops_tensor **out,
                                tops_error *err)
{
    OWNED tops_tensor *rows = NULL;
    TRY(elements_gather(x, order, &rows, err));
    return elements_as(rows, dtype_is_complex(x->dtype) ? x->dtype : total_dtype(x->dtype), out,
                       err);
}

/* The reverse, for sums of x's rows. Floats are rounded once, here. */
static tops_status scatter_sums(const tops_tensor *sums, const tops_tensor *order,
                                const tops_tensor *x, tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *rounded = NULL, *by_node = NULL;
    TRY(elements_as(sums, dtype_is_floating(x->dtype) ? x->dtype : sums->dtype, &rounded, err));
    TRY(tensor_new_rows(rounded, order->count, &by_node, err));
    TRY(elements_scatter(by_node, order, rounded, err));
    return GIVE(out, by_node);
}

/* The sum of the rows that each list names. */
static tops_status sum_listed(const tops_tensor *rows, const tops_ragged *lists, tops_tensor **out,
                              tops_error *err)
{
    return fold_segments(rows, lists->level[0], TOPS_SUM, (fold_options){.ids = lists->values}, out,
                         err);
}

/* Each node's row plus the whole of the paths below it, in the order `upward`. */
static tops_status add_paths_below(const heavy_paths *paths, const tops_tensor *x,
                                   tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *terms = NULL, *totals = NULL, *from_below = NULL;
    TRY(gather_terms(x, paths->upward, &terms, err));
    TRY(fold_segments(terms, paths->runs, TOPS_SUM, (fold_options){0}, &totals, err));
    TRY(sum_listed(totals, paths->below, &from_below, err));
    slot_release(&totals);
    return map_binary(TOPS_ADD, terms, from_below, out, err);
}

tops_status tops_forest_subtree_sum(const tops_forest *f, const tops_tensor *x, tops_tensor **out,
                                    tops_error *err)
{
    const heavy_paths *paths;
    OWNED tops_tensor *terms = NULL, *sums = NULL;
    TRY(forest_check_rows(f, x, err));
    TRY(forest_heavy_paths(f, &paths, err));
    TRY(add_paths_below(paths, x, &terms, err));
    TRY(scan_segments(terms, paths->runs, TOPS_CUMSUM, &sums, err));
    slot_release(&terms);
    return scatter_sums(sums, paths->upward, x, out, err);
}

/* Each node's sum from its root, in the order `downward`. */
static tops_status add_paths_above(const heavy_paths *paths, const tops_tensor *x,
                                   tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *terms = NULL, *from_head = NULL, *from_above = NULL;
    TRY(gather_terms(x, paths->downward, &terms, err));
    TRY(scan_segments(terms, paths->runs, TOPS_CUMSUM, &from_head, err));
    slot_release(&terms);
    TRY(sum_listed(from_head, paths->above, &from_above, err));
    return map_segments(TOPS_ADD, from_head, paths->runs, from_above, out, err);
}

tops_status tops_forest_path_sum(const tops_forest *f, const tops_tensor *x, tops_tensor **out,
                                 tops_error *err)
{
    const heavy_paths *paths;
    OWNED tops_tensor *sums = NULL;
    TRY(forest_check_rows(f, x, err));
    TRY(forest_heavy_paths(f, &paths, err));
    TRY(add_paths_above(paths, x, &sums, err));
    return scatter_sums(sums, paths->downward, x, out, err);
}
