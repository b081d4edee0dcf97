/* Training examples for a retrieval tree. The steps work on [items, layers, slots], over which the
 * facts of a layer, as [layers, 1], broadcast. */
#include "ops/map.h"
#include "ops/tree_index.h"

/* Far more than any layer has nodes, so remainders are even; and a place can be added to it. */
static const int64_t DRAW_SPAN = (int64_t)1 << 62;

/* What a slot of the result takes while it is drawn. */
enum { SLOT_BYTES = 40 };

/* *x = op(*x, other) */
static tops_status apply(tops_op op, tops_tensor **x, const tops_tensor *other, tops_error *err)
{
    OWNED tops_tensor *result = NULL;
    TRY(map_binary(op, *x, other, &result, err));
    REPLACE(*x, result);
    return TOPS_OK;
}

static tops_status refuse_item(const tops_tree_index *index, const tops_tensor *items,
                               int64_t position, tops_error *err)
{
    int64_t item;
    TRY(ids_read(items->on, tensor_ids(items), position, &item, err));
    return FAIL(TOPS_BAD_ARGUMENT,
                "item %" PRId64 ", at position %" PRId64 ", is not among the %s of the index", item,
                position, COUNTED(index->items->count, "item"));
}

static tops_status find_leaves(const tops_tree_index *index, const tops_tensor *items,
                               tops_tensor **out, tops_error *err)
{
    if (index->items->count == 0 && items->count > 0)
        return refuse_item(index, items, 0, err);
    OWNED tops_tensor *places = NULL, *ranks = NULL, *found = NULL;
    int64_t stray;
    TRY(tops_tensor_searchsorted(index->items, items, TOPS_SIDE_LEFT, &places, err));
    TRY(ids_map_constant(IDS_LEAST, places, index->items->count - 1, TOPS_INT32, &ranks, err));
    TRY(elements_gather(index->items, ranks, &found, err));
    TRY(ids_first_where(IDS_UNEQUAL, found, items, &stray, err));
    if (stray != NONE)
        return refuse_item(index, items, stray, err);
    return elements_gather(index->leaves, ranks, out, err);
}

/* Column s has the node s steps above each leaf, or 0 past the top. */
static tops_status climb(const tops_tree_index *index, const tops_tensor *leaves, tops_tensor **out,
                         tops_error *err)
{
    OWNED tops_tensor *steps = NULL, *nodes = tops_retain(leaves);
    TRY(tensor_new(leaves->on, TOPS_INT32, SHAPE(index->layers->count + 1, leaves->count), &steps,
                   err));
    for (int64_t step = 0; step <= index->layers->count; step++) {
        OWNED tops_tensor *row = NULL, *parents = NULL;
        TRY(tensor_rows(steps, step, step + 1, &row, err));
        TRY(elements_copy(row, nodes, err));
        TRY(elements_gather(index->parents, nodes, &parents, err));
        REPLACE(nodes, parents);
    }
    return tops_tensor_transpose(steps, NULL, 0, out, err);
}

/* [items, layers, 1]: the node above each leaf at each depth from `first`; 0 below the leaf. */
static tops_status ancestors_by_layer(const tops_tree_index *index, const tops_tensor *leaves,
                                      int64_t first, tops_tensor **out, tops_error *err)
{
    int64_t end = index->layers->count;
    OWNED tops_tensor *paths = NULL, *all = NULL, *depths = NULL, *own = NULL, *steps = NULL,
                      *wrapped = NULL, *ancestors = NULL;
    TRY(climb(index, leaves, &paths, err));
    TRY(ids_range(leaves->on, TOPS_INT32, end, 1, &all, err));
    TRY(tensor_rows(all, first, end, &depths, err));
    TRY(elements_gather(index->depths, leaves, &own, err));
    TRY(tops_tensor_unsqueeze(own, 1, &steps, err));
    TRY(apply(TOPS_SUBTRACT, &steps, depths, err));
    /* A negative count of steps wraps to a column that is past the top. */
    TRY(map_number(TOPS_REMAINDER, steps, integer_scalar(end + 1), &wrapped, err));
    TRY(tops_tensor_take_along(paths, wrapped, 1, &ancestors, err));
    return tops_tensor_unsqueeze(ancestors, 2, out, err);
}

/* In each layer, a place under `limits` for each of the `slots`, 0, 1, 2, ... They are distinct as
 * far as the limit allows: sorted draws are pushed apart by their slots, and then all are turned by
 * one more draw, which makes every place as likely. */
static tops_status draw_places(int64_t items, const tops_tensor *limits, const tops_tensor *slots,
                               const tops_random *random, tops_tensor **out, tops_error *err)
{
    int64_t count = slots->count;
    OWNED tops_tensor *draws = NULL, *turns = NULL, *starts = NULL, *spare = NULL, *choices = NULL,
                      *spans = NULL, *places = NULL;
    TRY(tops_tensor_randint(0, DRAW_SPAN, SHAPE(items, limits->count, count + 1), random,
                            TOPS_INT64, tops_tensor_device(limits), &draws, err));
    TRY(tops_tensor_slice(draws, 2, 0, count, &starts, err));
    TRY(tops_tensor_slice(draws, 2, count, count + 1, &turns, err));
    TRY(map_number(TOPS_SUBTRACT, limits, integer_scalar(count - 1), &spare, err));
    TRY(map_number(TOPS_MAXIMUM, spare, integer_scalar(1), &choices, err));
    TRY(map_number(TOPS_MAXIMUM, limits, integer_scalar(1), &spans, err));

    TRY(apply(TOPS_REMAINDER, &starts, choices, err));
    TRY(tops_tensor_sort(starts, 2, false, &places, err));
    TRY(apply(TOPS_ADD, &places, slots, err));
    TRY(apply(TOPS_ADD, &places, turns, err));
    return map_binary(TOPS_REMAINDER, places, spans, out, err);
}

/* Where each layer from `first` starts among the layers' nodes, and its last place there. */
static tops_status layer_ends(const offsets *layers, int64_t first, tops_tensor **starts,
                              tops_tensor **lasts, tops_error *err)
{
    OWNED tops_tensor *bounds = NULL, *column = NULL, *stops = NULL;
    TRY(elements_as(layers->bounds, TOPS_INT64, &bounds, err));
    TRY(tops_tensor_unsqueeze(bounds, 1, &column, err));
    TRY(tensor_rows(column, first, layers->count, starts, err));
    TRY(tensor_rows(column, first + 1, layers->count + 1, &stops, err));
    return map_number(TOPS_SUBTRACT, stops, integer_scalar(1), lasts, err);
}

/* Draws from all of a layer but its last node, which stands in if the ancestor is drawn. */
static tops_status draw_others(const tops_tree_index *index, const tops_tensor *ancestors,
                               int64_t first, int64_t count, const tops_random *random,
                               tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *starts = NULL, *lasts = NULL, *limits = NULL, *slots = NULL, *places = NULL;
    TRY(layer_ends(index->layers, first, &starts, &lasts, err));
    TRY(map_binary(TOPS_SUBTRACT, lasts, starts, &limits, err));
    TRY(ids_range(ancestors->on, TOPS_INT64, count, 1, &slots, err));
    TRY(draw_places(ancestors->shape.sizes[0], limits, slots, random, &places, err));
    TRY(apply(TOPS_ADD, &places, starts, err));

    OWNED tops_tensor *drawn = NULL, *spares = NULL, *clashes = NULL, *others = NULL, *kept = NULL;
    TRY(tops_tensor_take(index->layer_nodes, places, 0, NULL, &drawn, err));
    TRY(tops_tensor_take(index->layer_nodes, lasts, 0, NULL, &spares, err));
    TRY(map_binary(TOPS_EQ, drawn, ancestors, &clashes, err));
    tops_operand choice[] = {{.tensor = clashes}, {.tensor = spares}, {.tensor = drawn}};
    TRY(tops_tensor_map(TOPS_WHERE, choice, &others, err));
    TRY(map_binary(TOPS_LT, slots, limits, &kept, err));
    TRY(apply(TOPS_LOGICAL_AND, &kept, ancestors, err));
    return map_binary(TOPS_MULTIPLY, others, kept, out, err);
}

/* Each item's layers one after another, each with its first slot and then the rest. */
static tops_status join_slots(const tops_tensor *first, const tops_tensor *rest,
                              const tops_shape *shape, tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *joined = NULL;
    TRY(tops_tensor_concat((const tops_tensor *[]){first, rest}, 2, 2, &joined, err));
    return tensor_view(joined, 0, joined->dtype, shape, out, err);
}

tops_status tops_tree_index_sample(const tops_tree_index *index, const tops_tensor *items,
                                   int64_t negatives, const tops_random *random,
                                   tops_tensor **nodes, tops_tensor **labels, tops_tensor **mask,
                                   tops_error *err)
{
    processor *on = index->info->on;
    REQUIRE(negatives >= 0 && negatives < INT32_MAX, "negatives must be from 0 to %d, got %" PRId64,
            INT32_MAX - 1, negatives);
    OWNED tops_tensor *ids = NULL, *flat = NULL, *leaves = NULL, *ancestors = NULL, *others = NULL;
    TRY(ids_accept(items, "items", on, &ids, err));
    TRY(tensor_view(ids, 0, ids->dtype, SHAPE(ids->count), &flat, err));
    TRY(find_leaves(index, flat, &leaves, err));

    int64_t first = index->top_links->count == 1; /* a lone top node is the root */
    int64_t columns = (index->layers->count - first) * (1 + negatives);
    tops_shape shape;
    TRY(shape_splice(&ids->shape, ids->shape.ndim, ids->shape.ndim, SHAPE(columns), &shape, err));
    TRY(tensor_check_room(on, greatest(columns, negatives), greatest(ids->count, 1) * SLOT_BYTES,
                          err));
    TRY(ancestors_by_layer(index, leaves, first, &ancestors, err));
    TRY(draw_others(index, ancestors, first, negatives, random, &others, err));

    OWNED tops_tensor *all = NULL, *ones = NULL, *zeros = NULL, *marked = NULL, *present = NULL;
    TRY(join_slots(ancestors, others, &shape, &all, err));
    TRY(ids_map_constant(IDS_UNEQUAL, all, 0, TOPS_INT32, &present, err));
    TRY(ids_map_constant(IDS_UNEQUAL, ancestors, 0, TOPS_INT32, &ones, err));
    TRY(elements_full(on, TOPS_INT32, &others->shape, integer_scalar(0), &zeros, err));
    TRY(join_slots(ones, zeros, &shape, &marked, err));
    *nodes = MOVE(all);
    *labels = MOVE(marked);
    return GIVE(mask, present);
}
