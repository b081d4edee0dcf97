/* unique and group_by: sort, then find the runs. */
#include "ops/order.h"
#include "ops/ragged.h"

/* The number that comes first in each of the groups that order_groups gave. */
static tops_status first_of_groups(const tops_tensor *x, const offsets *groups,
                                   const tops_tensor *positions, tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *flat = NULL, *starts = NULL, *firsts = NULL;
    TRY(tensor_view(x, 0, x->dtype, SHAPE(x->count), &flat, err));
    TRY(tensor_rows(groups->bounds, 0, groups->count, &starts, err));
    TRY(elements_gather(positions, starts, &firsts, err));
    return elements_gather(flat, firsts, out, err);
}

static tops_status group_of_each(const tops_shape *shape, const offsets *groups,
                                 const tops_tensor *positions, tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *sorted = NULL, *placed = NULL;
    TRY(offsets_step_ids(groups, TOPS_INT64, &sorted, err));
    TRY(tensor_new_rows(sorted, sorted->count, &placed, err));
    TRY(elements_scatter(placed, positions, sorted, err));
    return tensor_view(placed, 0, TOPS_INT64, shape, out, err);
}

tops_status tops_tensor_unique(const tops_tensor *x, tops_tensor **values, tops_tensor **inverse,
                               tops_tensor **counts, tops_error *err)
{
    OWNED offsets *groups = NULL;
    OWNED tops_tensor *positions = NULL, *distinct = NULL, *places = NULL;
    TRY(order_check(x, "the values", err));
    TRY(order_groups(x, NULL, &groups, &positions, err));
    TRY(first_of_groups(x, groups, positions, &distinct, err));
    TRY(group_of_each(&x->shape, groups, positions, &places, err));
    TRY(offsets_lengths(groups, TOPS_INT64, counts, err));
    *inverse = MOVE(places);
    return GIVE(values, distinct);
}

static tops_status select_distinct(const tops_tensor *sorted, const offsets *within,
                                   selection **out, tops_error *err)
{
    OWNED tops_tensor *ranks = NULL, *owners = NULL;
    TRY(order_ranks(sorted, false, &ranks, err));
    TRY(offsets_step_ids(within, dtype_for_ids(within->count), &owners, err));
    return selection_of_runs((tops_tensor *[]){ranks, owners}, 2, out, err);
}

tops_status tops_ragged_unique(const tops_ragged *r, tops_ragged **out, tops_error *err)
{
    REQUIRE(r->values->shape.ndim == 1, "the steps must be single numbers, but the values are %s",
            tensor_phrase(r->values).text);
    OWNED tops_ragged *sorted = NULL;
    OWNED selection *distinct = NULL;
    TRY(tops_ragged_sort(r, false, &sorted, err));
    TRY(select_distinct(sorted->values, r->level[r->levels - 1], &distinct, err));
    return ragged_select(sorted, distinct, out, err);
}

static tops_status check_column(const tops_tensor *column, const char *name,
                                const tops_tensor *values, tops_error *err)
{
    TRY(tensor_check_on(column, name, values->on, err));
    TRY(tensor_check_ndim(column, name, 1, err));
    REQUIRE(column->count == values->shape.sizes[0],
            "%s has %s, but needs one for each row of values, which is %s", name,
            COUNTED(column->count, "element"), tensor_phrase(values).text);
    return order_check(column, name, err);
}

tops_status tops_ragged_group_by(const tops_tensor *keys, const tops_tensor *values,
                                 const tops_tensor *order_by, tops_ragged **groups,
                                 tops_tensor **distinct_keys, tops_error *err)
{
    TRY(tensor_check_rows(values, "values", err));
    TRY(check_column(keys, "keys", values, err));
    if (order_by)
        TRY(check_column(order_by, "order_by", values, err));
    OWNED offsets *runs = NULL;
    OWNED tops_tensor *positions = NULL, *distinct = NULL, *steps = NULL;
    TRY(order_groups(keys, order_by, &runs, &positions, err));
    TRY(first_of_groups(keys, runs, positions, &distinct, err));
    TRY(elements_gather(values, positions, &steps, err));
    TRY(ragged_new(steps, &runs, 1, groups, err));
    return GIVE(distinct_keys, distinct);
}
