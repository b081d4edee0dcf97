#include "ops/sparse_hubs.h"

#include "ops/map.h"
#include "ops/order.h"

enum {
    LEAST_COLUMNS = 1 << 17, /* a shorter vector is cached as it is */
    LEAST_READS = 8,         /* of the mean column, to pay for putting the vector in order */
    HUB_READS = 8,           /* a hub is read so many times as often as the mean column */
    HUBS_HOLD_ONE_IN = 3     /* of the entries, or more */
};

static void hub_order_clear(void *self)
{
    hub_order *order = self;
    tops_release(order->columns);
    tops_release(order->ids);
}

/* The columns that are no hubs keep their order, and with it whatever locality they have. */
static tops_status find_hubs(const tops_tensor *ids, int64_t columns, hub_order *found,
                             tops_error *err)
{
    OWNED tops_tensor *counts = NULL, *is_hub = NULL, *hub_counts = NULL;
    id_summary in_hubs, used;
    TRY(ids_count(ids, columns, &counts, err));
    tops_scalar threshold = integer_scalar(HUB_READS * (ids->count / columns));
    TRY(map_number(TOPS_GE, counts, threshold, &is_hub, err));
    TRY(map_binary(TOPS_MULTIPLY, counts, is_hub, &hub_counts, err));
    TRY(ids_summarize(hub_counts, 0, INT64_MAX, &in_hubs, err));
    if (in_hubs.sum < ids->count / HUBS_HOLD_ONE_IN)
        return TOPS_OK;

    OWNED tops_tensor *is_used = NULL, *keys = NULL, *order = NULL, *range = NULL, *places = NULL;
    TRY(ids_map_constant(IDS_LEAST, counts, 1, TOPS_INT32, &is_used, err));
    TRY(ids_summarize(is_used, 0, 1, &used, err));
    TRY(ids_map(IDS_ADD, hub_counts, is_used, dtype_for_ids(ids->count + 1), &keys, err));
    TRY(order_positions(keys, NULL, true, ids->dtype, &order, err));
    TRY(ids_range(ids->on, ids->dtype, columns, 1, &range, err));
    TRY(tensor_new(ids->on, ids->dtype, SHAPE(columns), &places, err));
    TRY(elements_scatter(places, order, range, err));
    TRY(tensor_view(order, 0, order->dtype, SHAPE(used.sum), &found->columns, err));
    return elements_gather(places, ids, &found->ids, err);
}

tops_status sparse_hub_order(const tops_sparse *s, const tops_tensor *ids, const hub_order **out,
                             tops_error *err)
{
    tops_sparse *keeper = (tops_sparse *)s;
    int64_t columns = s->shape.sizes[s->shape.ndim - 1];
    *out = NULL;
    if (columns < LEAST_COLUMNS || ids->count / columns < LEAST_READS)
        return TOPS_OK;

    /* Only one thread draws the second ticket. */
    if (atomic_fetch_add(&keeper->vector_products, 1) == 1) {
        OWNED hub_order *found = NULL;
        TRY(object_new(sizeof *found, hub_order_clear, &found, err));
        tops_status status = find_hubs(ids, columns, found, err);
        if (status != TOPS_OK)
            return status == TOPS_OUT_OF_MEMORY ? TOPS_OK : status; /* the product needs no order */
        if (found->ids)
            atomic_store(&keeper->hubs, MOVE(found));
    }
    *out = atomic_load(&keeper->hubs);
    return TOPS_OK;
}
