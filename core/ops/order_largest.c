/* The k largest of each segment, without sorting it all.
 *
 * Cut a segment into pieces, and order them by the first number that each would give a sort. A
 * number whose piece has k others before it has k numbers before it. So only the first k pieces
 * need sorting, and finding those is the same job on a number a piece. */
#include "folds.h"
#include "ops/order.h"
#include "ops/ragged.h"

/* Shorter pieces, or fewer numbers, save less than the cutting costs. */
enum { LEAST_PIECE = 4, LEAST_NUMBERS = 1 << 14 };

/* Sorts `*positions` by x, as order_carry does, and gives the first k of each segment. */
static tops_status sort_and_cut(const tops_tensor *x, const offsets *within, bool descending,
                                int64_t k, tops_tensor **positions, tops_ragged **out,
                                tops_error *err)
{
    OWNED tops_ragged *sorted = NULL;
    TRY(order_carry(x, within, descending, positions, err));
    TRY(ragged_new(*positions, (offsets *const *)&within, 1, &sorted, err));
    return tops_ragged_truncate(sorted, k, TOPS_KEEP_FIRST, 0, out, err);
}

static tops_status first_of_all(const tops_tensor *x, const offsets *within, bool descending,
                                int64_t k, tops_ragged **out, tops_error *err)
{
    OWNED tops_tensor *positions = NULL;
    TRY(ids_range(x->on, dtype_for_ids(x->count), x->count, 1, &positions, err));
    return sort_and_cut(x, within, descending, k, &positions, out, err);
}

/* Fills segment i with starts[i], starts[i] + stride, ... */
static tops_status count_from(const offsets *o, const tops_tensor *starts, int64_t stride,
                              tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *owners = NULL, *bases = NULL, *positions = NULL, *distances = NULL;
    TRY(offsets_step_ids(o, dtype_for_ids(o->count), &owners, err));
    TRY(elements_gather(starts, owners, &bases, err));
    TRY(offsets_step_positions(o, starts->dtype, &positions, err));
    TRY(ids_map_constant(IDS_MULTIPLY, positions, stride, starts->dtype, &distances, err));
    return ids_map(IDS_ADD, bases, distances, starts->dtype, out, err);
}

/* Gives the pieces of each segment, and the steps of each piece: `size`, but for a segment's last.
 */
static tops_status cut(const offsets *within, int64_t size, offsets **pieces, offsets **steps,
                       tops_error *err)
{
    processor *on = within->bounds->on;
    tops_dtype dtype = dtype_for_ids(within->total + size);
    OWNED tops_tensor *lengths = NULL, *rounded = NULL, *counts = NULL;
    TRY(offsets_lengths(within, dtype, &lengths, err));
    TRY(ids_map_constant(IDS_ADD, lengths, size - 1, dtype, &rounded, err));
    TRY(ids_map_constant(IDS_DIVIDE, rounded, size, dtype, &counts, err));
    TRY(offsets_from_lengths(counts, "the pieces", on, NONE, TOPS_INDEX_DEFAULT, pieces, err));

    OWNED tops_tensor *starts = NULL, *bounds = NULL;
    TRY(count_from(*pieces, within->bounds, size, &starts, err));
    TRY(elements_full(on, starts->dtype, SHAPE(starts->count + 1), integer_scalar(within->total),
                      &bounds, err));
    TRY(RUN(on, copy_strided, .dst = bounds->data, .src = starts->data,
            .run_bytes = tensor_bytes(starts)));
    return offsets_adopt(bounds, within->total, steps, err);
}

/* The ids of each segment's first k pieces, in the order in which they lie. */
static tops_status choose_pieces(const tops_tensor *ranks, const offsets *pieces,
                                 const offsets *steps, int64_t k, tops_ragged **out,
                                 tops_error *err)
{
    OWNED tops_tensor *firsts = NULL, *rising = NULL;
    OWNED tops_ragged *chosen = NULL;
    TRY(fold_segments(ranks, steps, TOPS_MIN, (fold_options){0}, &firsts, err));
    TRY(first_of_all(firsts, pieces, false, k, &chosen, err));
    TRY(order_values(chosen->values, NULL, false, &rising, err));
    return ragged_new(rising, chosen->level, 1, out, err);
}

static tops_status first_of_pieces(const tops_tensor *x, const offsets *within, int64_t size,
                                   int64_t k, tops_ragged **out, tops_error *err)
{
    OWNED offsets *pieces = NULL, *steps = NULL, *left = NULL;
    OWNED tops_tensor *ranks = NULL, *starts = NULL, *positions = NULL;
    OWNED tops_ragged *chosen = NULL, *all = NULL, *taken = NULL;
    TRY(order_ranks(x, true, &ranks, err));
    TRY(cut(within, size, &pieces, &steps, err));
    TRY(choose_pieces(ranks, pieces, steps, k, &chosen, err));

    TRY(ragged_new(ranks, &steps, 1, &all, err));
    TRY(ragged_gather(all, chosen->values, &taken, err));
    TRY(elements_gather(steps->bounds, chosen->values, &starts, err));
    TRY(count_from(taken->level[0], starts, 1, &positions, err));
    TRY(offsets_flatten(chosen->level[0], taken->level[0], &left, err));
    return sort_and_cut(taken->values, left, false, k, &positions, out, err);
}

tops_status order_largest(const tops_tensor *x, const offsets *within, int64_t k, offsets **kept,
                          tops_tensor **positions, tops_error *err)
{
    /* This size makes the two sorts equal. */
    int64_t size = (int64_t)sqrt((double)x->count / (double)greatest(within->count, 1) /
                                 (double)greatest(k, 1));
    OWNED tops_ragged *first = NULL;
    if (size >= LEAST_PIECE && x->count >= LEAST_NUMBERS)
        TRY(first_of_pieces(x, within, size, k, &first, err));
    else
        TRY(first_of_all(x, within, true, k, &first, err));
    *kept = tops_retain(first->level[0]);
    return SHARE(positions, first->values);
}
