/* searchsorted and isin. */
#include "ops/order.h"

static search_ranks_job search_for(const tops_tensor *wanted, const tops_tensor *sorted)
{
    return (search_ranks_job){.sorted = {sorted->data, sorted->dtype, false},
                              .wanted = {wanted->data, wanted->dtype, false},
                              .sorted_count = sorted->count,
                              .count = wanted->count,
                              .as_reals = dtype_is_floating(sorted->dtype) ||
                                          dtype_is_floating(wanted->dtype)};
}

static tops_status check_operands(const tops_tensor *x, const tops_tensor *values, tops_error *err)
{
    TRY(tensor_check_on(values, "values", x->on, err));
    TRY(order_check(x, "the tensor", err));
    return order_check(values, "values", err);
}

tops_status tops_tensor_searchsorted(const tops_tensor *sorted, const tops_tensor *wanted,
                                     tops_side side, tops_tensor **out, tops_error *err)
{
    REQUIRE_KNOWN(side, TOPS_SIDE_LEFT, "side");
    TRY(tensor_check_ndim(sorted, "the sorted tensor", 1, err));
    TRY(check_operands(sorted, wanted, err));
    OWNED tops_tensor *places = NULL;
    TRY(tensor_new(sorted->on, TOPS_INT64, &wanted->shape, &places, err));
    search_ranks_job job = search_for(wanted, sorted);
    job.places = (int64_t *)places->data;
    job.after_equals = side == TOPS_SIDE_RIGHT;
    TRY(sorted->on->backend->search_ranks(sorted->on, &job, err));
    return GIVE(out, places);
}

tops_status order_count_under(const tops_tensor *sorted, int64_t limit, int64_t *count,
                              tops_error *err)
{
    OWNED tops_tensor *wanted = NULL, *place = NULL;
    TRY(elements_full(sorted->on, TOPS_INT64, SHAPE(1), integer_scalar(limit), &wanted, err));
    TRY(tops_tensor_searchsorted(sorted, wanted, TOPS_SIDE_LEFT, &place, err));
    return ids_read(place->on, tensor_ids(place), 0, count, err);
}

tops_status tops_tensor_isin(const tops_tensor *x, const tops_tensor *members, tops_tensor **out,
                             tops_error *err)
{
    TRY(check_operands(x, members, err));
    OWNED tops_tensor *sorted = NULL, *found = NULL;
    TRY(order_values(members, NULL, false, &sorted, err));
    TRY(tensor_new(x->on, TOPS_BOOL, &x->shape, &found, err));
    search_ranks_job job = search_for(x, sorted);
    job.found = (uint8_t *)found->data;
    TRY(x->on->backend->search_ranks(x->on, &job, err));
    return GIVE(out, found);
}
