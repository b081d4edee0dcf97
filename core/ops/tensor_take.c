/* Choosing slices by ids or by a mask, and counting ids. */
#include "ids.h"
#include "selection.h"

/* `first_bad` is as for gather_rows. */
static tops_status gather(const tops_tensor *x, const tops_tensor *ids, int axis,
                          const tops_tensor *fill, int64_t *first_bad, tops_tensor **out,
                          tops_error *err)
{
    OWNED tops_tensor *taken = NULL;
    tops_shape shape;
    TRY(shape_splice(&x->shape, axis, axis + 1, &ids->shape, &shape, err));
    TRY(tensor_new(x->on, x->dtype, &shape, &taken, err));
    TRY(RUN(x->on, gather_rows, .dst = taken->data, .src = x->data,
            .fill = fill ? fill->data : NULL, .outer = shape_product(&x->shape, 0, axis),
            .src_rows = x->shape.sizes[axis], .row_bytes = tensor_bytes_from(x, axis + 1),
            .ids = tensor_ids(ids), .count = ids->count, .first_bad = first_bad));
    return GIVE(out, taken);
}

tops_status tops_tensor_take(const tops_tensor *x, const tops_tensor *ids, int axis,
                             const tops_scalar *fill, tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *wanted = NULL, *fill_row = NULL, *taken = NULL;
    TRY(shape_axis(x->shape.ndim, &axis, err));
    TRY(ids_accept(ids, "ids", x->on, &wanted, err));
    if (fill) {
        tops_shape row = shape_part(&x->shape, axis + 1, x->shape.ndim);
        TRY(elements_full(x->on, x->dtype, &row, *fill, &fill_row, err));
    }
    int64_t bad, id;
    TRY(gather(x, wanted, axis, fill_row, &bad, &taken, err));
    if (bad == NONE)
        return GIVE(out, taken);
    TRY(ids_read(x->on, tensor_ids(wanted), bad, &id, err));
    REQUIRE(id != NONE, "id -1, at position %" PRId64 ", means none; pass fill to give it a value",
            bad);
    return ids_out_of_range(wanted, bad, x->shape.sizes[axis], err);
}

tops_status tops_tensor_compress(const tops_tensor *x, const tops_tensor *mask, int axis,
                                 tops_tensor **out, tops_error *err)
{
    TRY(shape_axis(x->shape.ndim, &axis, err));
    TRY(tensor_check_on(mask, "mask", x->on, err));
    TRY(tensor_check_ndim(mask, "mask", 1, err));
    REQUIRE(mask->count == x->shape.sizes[axis], "mask has %s, but axis %d of %s has %" PRId64,
            COUNTED(mask->count, "element"), axis, shape_phrase(&x->shape).text,
            x->shape.sizes[axis]);
    if (axis > 0) {
        OWNED tops_tensor *ids = NULL;
        TRY(selection_positions(mask, dtype_for_ids(mask->count), &ids, err));
        return gather(x, ids, axis, NULL, NULL, out, err);
    }
    OWNED selection *chosen = NULL;
    OWNED tops_tensor *kept = NULL;
    TRY(selection_of_nonzero(mask, 1, &chosen, err));
    TRY(tensor_new_rows(x, chosen->total, &kept, err));
    TRY(selection_place(chosen, x, kept, (place_marked_job){0}, err));
    return GIVE(out, kept);
}

tops_status tops_tensor_bincount(const tops_tensor *ids, const int64_t *size, tops_tensor **out,
                                 tops_error *err)
{
    OWNED tops_tensor *counted = NULL;
    TRY(ids_accept_vector(ids, "ids", ids->on, &counted, err));
    if (size) {
        REQUIRE(*size >= 0, "size must not be negative, got %" PRId64, *size);
        return ids_count(counted, *size, out, err);
    }
    id_summary summary;
    TRY(ids_summarize(counted, 0, INT64_MAX, &summary, err));
    return ids_count(counted, size_holding(summary.largest), out, err);
}
