/* Choosing single elements, listing those that are not zero, and repeating slices. */
#include "offsets.h"
#include "ops/map.h"
#include "selection.h"

static tops_status check_along(const tops_tensor *x, const tops_tensor *ids, int axis,
                               tops_error *err)
{
    bool fits = ids->shape.ndim == x->shape.ndim;
    for (int i = 0; fits && i < x->shape.ndim; i++) {
        int64_t size = x->shape.sizes[i], given = ids->shape.sizes[i];
        fits = i == axis || size == given || size == 1 || given == 1;
    }
    REQUIRE(fits, "ids is %s, but must have the axes of %s and broadcast with all but axis %d",
            shape_phrase(&ids->shape).text, shape_phrase(&x->shape).text, axis);
    return ids_check_range(ids, x->shape.sizes[axis], err);
}

/* Adds to positions in x what the coordinates on its axes from..to - 1 contribute. */
static tops_status add_coordinates(const tops_tensor *x, int from, int to, tops_tensor **positions,
                                   tops_error *err)
{
    int64_t count = shape_product(&x->shape, from, to);
    if (count == 1)
        return TOPS_OK;
    tops_shape shape = x->shape;
    for (int axis = 0; axis < shape.ndim; axis++)
        shape.sizes[axis] = axis >= from && axis < to ? shape.sizes[axis] : 1;
    OWNED tops_tensor *starts = NULL, *shaped = NULL, *sum = NULL;
    TRY(ids_range(x->on, (*positions)->dtype, count, shape_product(&x->shape, to, shape.ndim),
                  &starts, err));
    TRY(tensor_view(starts, 0, starts->dtype, &shape, &shaped, err));
    TRY(map_binary(TOPS_ADD, *positions, shaped, &sum, err));
    REPLACE(*positions, sum);
    return TOPS_OK;
}

tops_status tops_tensor_take_along(const tops_tensor *x, const tops_tensor *ids, int axis,
                                   tops_tensor **out, tops_error *err)
{
    int ndim = x->shape.ndim;
    OWNED tops_tensor *wanted = NULL, *positions = NULL, *flat = NULL, *taken = NULL;
    TRY(shape_axis(ndim, &axis, err));
    TRY(ids_accept(ids, "ids", x->on, &wanted, err));
    TRY(check_along(x, wanted, axis, err));
    tops_shape shape = wanted->shape;
    for (int i = 0; i < ndim; i++)
        shape.sizes[i] = i != axis && shape.sizes[i] == 1 ? x->shape.sizes[i] : shape.sizes[i];
    if (x->count == 0 || wanted->count == 0)
        return tensor_new(x->on, x->dtype, &shape, out, err);

    TRY(ids_map_constant(IDS_MULTIPLY, wanted, shape_product(&x->shape, axis + 1, ndim),
                         dtype_for_ids(x->count), &positions, err));
    TRY(add_coordinates(x, 0, axis, &positions, err));
    TRY(add_coordinates(x, axis + 1, ndim, &positions, err));
    TRY(tensor_view(x, 0, x->dtype, SHAPE(x->count), &flat, err));
    TRY(elements_gather(flat, positions, &taken, err));
    return tensor_view(taken, 0, x->dtype, &shape, out, err);
}

tops_status tops_tensor_nonzero(const tops_tensor *x, tops_tensor **out, tops_error *err)
{
    int ndim = x->shape.ndim;
    OWNED selection *chosen = NULL;
    OWNED tops_tensor *ids = NULL;
    TRY(tensor_check_rows(x, "the tensor", err));
    TRY(selection_of_nonzero(x, ndim, &chosen, err));
    TRY(tensor_new(x->on, TOPS_INT64, SHAPE(ndim, chosen->total), &ids, err));
    place_marked_job job = {.marked = chosen->marked, .cells.axes = ndim};
    for (int axis = 0; axis < ndim; axis++) {
        job.cells.ids[axis] = ids_from(tensor_ids(ids), axis * chosen->total);
        job.cells.sizes[axis] = x->shape.sizes[axis];
    }
    TRY(x->on->backend->place_marked(x->on, &job, err));
    return GIVE(out, ids);
}

static tops_status new_resized(const tops_tensor *x, int axis, int64_t size, tops_tensor **out,
                               tops_error *err)
{
    tops_shape shape = x->shape;
    shape.sizes[axis] = size;
    return tensor_new(x->on, x->dtype, &shape, out, err);
}

static tops_status repeat_evenly(const tops_tensor *x, const tops_tensor *count, int axis,
                                 tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *ids = NULL, *repeated = NULL;
    int64_t times, size, slice_bytes = tensor_bytes_from(x, axis + 1);
    TRY(ids_accept(count, "counts", x->on, &ids, err));
    TRY(ids_read(x->on, tensor_ids(ids), 0, &times, err));
    REQUIRE(times >= 0, "counts must not be negative, got %" PRId64, times);
    REQUIRE(!__builtin_mul_overflow(x->shape.sizes[axis], times, &size),
            "%s is too large to repeat %" PRId64 " times", shape_phrase(&x->shape).text, times);
    TRY(new_resized(x, axis, size, &repeated, err));
    if (repeated->count > 0)
        TRY(RUN(x->on, copy_strided, .dst = repeated->data, .src = x->data,
                .run_bytes = slice_bytes, .ndim = 2,
                .sizes = {shape_product(&x->shape, 0, axis + 1), times},
                .strides = {slice_bytes, 0}));
    return GIVE(out, repeated);
}

static tops_status fill_repeats(tops_tensor *dst, const tops_tensor *x, const offsets *repeats,
                                int axis, tops_error *err)
{
    int64_t outer = shape_product(&x->shape, 0, axis), slice_bytes = tensor_bytes_from(x, axis + 1);
    if (outer == 1)
        return RUN(x->on, copy_segments, .dst = dst->data, .src = x->data,
                   .step_bytes = slice_bytes, .into = offsets_segments(repeats),
                   .segment_stride = 1, .step_stride = 0);
    OWNED tops_tensor *ids = NULL;
    TRY(offsets_step_ids(repeats, dtype_for_ids(repeats->count), &ids, err));
    return RUN(x->on, gather_rows, .dst = dst->data, .src = x->data, .outer = outer,
               .src_rows = repeats->count, .row_bytes = slice_bytes, .ids = tensor_ids(ids),
               .count = ids->count);
}

tops_status tops_tensor_repeat_each(const tops_tensor *x, const tops_tensor *counts, int axis,
                                    tops_tensor **out, tops_error *err)
{
    TRY(shape_axis(x->shape.ndim, &axis, err));
    if (counts->shape.ndim == 0)
        return repeat_evenly(x, counts, axis, out, err);
    OWNED offsets *repeats = NULL;
    OWNED tops_tensor *repeated = NULL;
    TRY(offsets_from_lengths(counts, "counts", x->on, NONE, TOPS_INDEX_DEFAULT, &repeats, err));
    REQUIRE(repeats->count == x->shape.sizes[axis], "counts has %s, but axis %d of %s has %" PRId64,
            COUNTED(repeats->count, "element"), axis, shape_phrase(&x->shape).text,
            x->shape.sizes[axis]);
    TRY(new_resized(x, axis, repeats->total, &repeated, err));
    if (repeated->count > 0)
        TRY(fill_repeats(repeated, x, repeats, axis, err));
    return GIVE(out, repeated);
}
