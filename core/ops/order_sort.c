/* sort, argsort and topk. An axis and a ragged's sequences are both segments of steps, in which
 * each element of a step is put in order by itself. */
#include "ops/order.h"
#include "ops/ragged.h"

/* A vector in which each lane, one element of the steps of one segment, is a segment. */
typedef struct {
    object header;
    tops_tensor *numbers;
    offsets *within;
    int64_t width; /* of the steps that it came from */
} lanes;

static void lanes_clear(void *self)
{
    tops_release(((lanes *)self)->numbers);
    tops_release(((lanes *)self)->within);
}

/* The elements of x, as a matrix of `rows`, transposed and then given the shape. */
static tops_status transposed(const tops_tensor *x, int64_t rows, const tops_shape *shape,
                              tops_tensor **out, tops_error *err)
{
    if (x->count == 0 || rows == 1 || rows == x->count)
        return tensor_view(x, 0, x->dtype, shape, out, err);
    OWNED tops_tensor *matrix = NULL, *turned = NULL;
    TRY(tensor_view(x, 0, x->dtype, SHAPE(rows, x->count / rows), &matrix, err));
    TRY(tops_tensor_transpose(matrix, NULL, 0, &turned, err));
    return tensor_view(turned, 0, x->dtype, shape, out, err);
}

static tops_status offsets_repeated(const offsets *o, int64_t times, offsets **out, tops_error *err)
{
    if (times == 1)
        return SHARE(out, o);
    OWNED tops_tensor *lengths = NULL, *all = NULL, *flat = NULL;
    TRY(offsets_lengths(o, o->bounds->dtype, &lengths, err));
    TRY(tensor_new(lengths->on, lengths->dtype, SHAPE(times, o->count), &all, err));
    TRY(elements_broadcast(all, lengths, "lengths", err));
    TRY(tensor_view(all, 0, all->dtype, SHAPE(all->count), &flat, err));
    return offsets_from_lengths(flat, "lengths", flat->on, NONE, TOPS_INDEX_DEFAULT, out, err);
}

static tops_status lanes_of_steps(const tops_tensor *x, const offsets *o, lanes **out,
                                  tops_error *err)
{
    OWNED lanes *made = NULL;
    TRY(order_check(x, "the values", err));
    TRY(object_new(sizeof *made, lanes_clear, &made, err));
    made->width = o->total > 0 ? x->count / o->total : 0;
    TRY(transposed(x, o->total, SHAPE(x->count), &made->numbers, err));
    TRY(offsets_repeated(o, made->width, &made->within, err));
    return GIVE(out, made);
}

static tops_status lanes_along(const tops_tensor *x, int axis, lanes **out, tops_error *err)
{
    OWNED tops_tensor *bounds = NULL;
    OWNED offsets *o = NULL;
    int64_t length = x->shape.sizes[axis];
    int64_t count = x->count > 0 ? shape_product(&x->shape, 0, axis) : 0;
    TRY(ids_range(x->on, dtype_for_ids(count * length), count + 1, length, &bounds, err));
    TRY(offsets_adopt(bounds, count * length, &o, err));
    return lanes_of_steps(x, o, out, err);
}

/* The position of each number in its lane. */
static tops_status lane_positions(const lanes *all, tops_tensor **out, tops_error *err)
{
    return offsets_step_positions(all->within, dtype_for_ids(all->within->total), out, err);
}

/* Gives the sorted numbers or, if `as_ids`, where they were. */
static tops_status sort_lanes(const lanes *all, bool descending, bool as_ids,
                              const tops_shape *shape, tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *sorted = NULL, *steps = NULL;
    if (!as_ids) {
        TRY(order_values(all->numbers, all->within, descending, &sorted, err));
        return transposed(sorted, all->width, shape, out, err);
    }
    TRY(lane_positions(all, &sorted, err));
    TRY(order_carry(all->numbers, all->within, descending, &sorted, err));
    TRY(transposed(sorted, all->width, shape, &steps, err));
    return elements_as(steps, TOPS_INT64, out, err);
}

static tops_status largest_of_lanes(const lanes *all, int64_t k, const tops_shape *shape,
                                    tops_tensor **values, tops_tensor **ids, tops_error *err)
{
    OWNED offsets *kept = NULL;
    OWNED tops_tensor *positions = NULL, *largest = NULL, *owners = NULL, *starts = NULL,
                      *in_lane = NULL, *steps = NULL;
    TRY(order_largest(all->numbers, all->within, k, &kept, &positions, err));
    TRY(elements_gather(all->numbers, positions, &largest, err));
    TRY(offsets_step_ids(kept, dtype_for_ids(kept->count), &owners, err));
    TRY(elements_gather(all->within->bounds, owners, &starts, err));
    TRY(ids_map(IDS_SUBTRACT, positions, starts, TOPS_INT64, &in_lane, err));
    TRY(transposed(largest, all->width, shape, &steps, err));
    TRY(transposed(in_lane, all->width, shape, ids, err));
    return GIVE(values, steps);
}

static tops_status sort_along(const tops_tensor *x, int axis, bool descending, bool as_ids,
                              tops_tensor **out, tops_error *err)
{
    OWNED lanes *all = NULL;
    TRY(shape_axis(x->shape.ndim, &axis, err));
    TRY(lanes_along(x, axis, &all, err));
    return sort_lanes(all, descending, as_ids, &x->shape, out, err);
}

tops_status tops_tensor_sort(const tops_tensor *x, int axis, bool descending, tops_tensor **out,
                             tops_error *err)
{
    return sort_along(x, axis, descending, false, out, err);
}

tops_status tops_tensor_argsort(const tops_tensor *x, int axis, bool descending, tops_tensor **out,
                                tops_error *err)
{
    return sort_along(x, axis, descending, true, out, err);
}

tops_status tops_tensor_topk(const tops_tensor *x, int64_t k, int axis, tops_tensor **values,
                             tops_tensor **ids, tops_error *err)
{
    TRY(shape_axis(x->shape.ndim, &axis, err));
    REQUIRE(k >= 0 && k <= x->shape.sizes[axis],
            "k is %" PRId64 ", but must be from 0 to %" PRId64 ", the size of axis %d of %s", k,
            x->shape.sizes[axis], axis, shape_phrase(&x->shape).text);
    OWNED lanes *all = NULL;
    TRY(lanes_along(x, axis, &all, err));
    tops_shape shape = x->shape;
    shape.sizes[axis] = k;
    return largest_of_lanes(all, k, &shape, values, ids, err);
}

static tops_status sort_sequences(const tops_ragged *r, bool descending, bool as_ids,
                                  tops_ragged **out, tops_error *err)
{
    OWNED lanes *all = NULL;
    OWNED tops_tensor *sorted = NULL;
    TRY(lanes_of_steps(r->values, r->level[r->levels - 1], &all, err));
    TRY(sort_lanes(all, descending, as_ids, &r->values->shape, &sorted, err));
    return ragged_new(sorted, r->level, r->levels, out, err);
}

tops_status tops_ragged_sort(const tops_ragged *r, bool descending, tops_ragged **out,
                             tops_error *err)
{
    return sort_sequences(r, descending, false, out, err);
}

tops_status tops_ragged_argsort(const tops_ragged *r, bool descending, tops_ragged **out,
                                tops_error *err)
{
    return sort_sequences(r, descending, true, out, err);
}

tops_status tops_ragged_topk(const tops_ragged *r, int64_t k, tops_ragged **values,
                             tops_ragged **positions, tops_error *err)
{
    REQUIRE(k >= 0, "k must not be negative, got %" PRId64, k);
    OWNED lanes *all = NULL;
    OWNED tops_tensor *largest = NULL, *ids = NULL;
    OWNED tops_ragged *cut = NULL, *made = NULL;
    TRY(lanes_of_steps(r->values, r->level[r->levels - 1], &all, err));
    TRY(tops_ragged_truncate(r, k, TOPS_KEEP_FIRST, r->levels - 1, &cut, err));
    TRY(largest_of_lanes(all, k, &cut->values->shape, &largest, &ids, err));
    TRY(tops_ragged_with_values(cut, largest, &made, err));
    TRY(tops_ragged_with_values(cut, ids, positions, err));
    return GIVE(values, made);
}
