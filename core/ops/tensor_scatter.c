/* Sending rows to ids. Grouping them first fixes the order in which rows that meet are reduced. */
#include "folds.h"

/* For each id, the positions that hold it, in order. */
static tops_status group_positions(const tops_tensor *ids, int64_t size, offsets **groups,
                                   tops_tensor **positions, tops_error *err)
{
    OWNED tops_tensor *all = NULL;
    TRY(ids_check_range(ids, size, err));
    TRY(ids_range(ids->on, dtype_for_ids(ids->count), ids->count, 1, &all, err));
    return offsets_group(ids, all, size, groups, positions, err);
}

tops_status tops_tensor_scatter(const tops_tensor *values, const tops_tensor *ids, int64_t size,
                                const tops_reduction *op, const tops_scalar *fill,
                                tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *targets = NULL, *positions = NULL, *lasts = NULL;
    OWNED offsets *groups = NULL;
    REQUIRE(size >= 0, "size must not be negative, got %" PRId64, size);
    TRY(shape_check_dense(SHAPE(size), sizeof(int64_t), err));
    if (op)
        TRY(fold_check_gathering(*op, err));
    TRY(tensor_check_rows(values, "values", err));
    TRY(ids_accept_vector(ids, "ids", values->on, &targets, err));
    REQUIRE(targets->count == values->shape.sizes[0], "got %s for the %s of %s; give one a row",
            COUNTED(targets->count, "id"), COUNTED(values->shape.sizes[0], "row"),
            tensor_phrase(values).text);
    TRY(group_positions(targets, size, &groups, &positions, err));
    if (op)
        return fold_segments(values, groups, *op, (fold_options){.ids = positions, .empty = fill},
                             out, err);

    tops_scalar none = integer_scalar(NONE);
    TRY(fold_segments(positions, groups, TOPS_MAX, (fold_options){.empty = &none}, &lasts, err));
    return tops_tensor_take(values, lasts, 0, fill, out, err);
}
