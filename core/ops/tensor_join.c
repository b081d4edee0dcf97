/* concat and stack. */
#include "tensor.h"

/* So few parts need no allocation for their table. */
enum { FEW_PARTS = 32 };

/* Parts must agree but for their size along `free_axis`, which is NONE if they must agree there. */
static tops_status check_part(const tops_tensor *const *parts, int64_t i, int free_axis,
                              tops_error *err)
{
    const tops_tensor *first = parts[0], *part = parts[i];
    REQUIRE(part->on == first->on,
            "parts[%" PRId64 "] is %s, but parts[1] is on %s; move one with :to()", i + 1,
            tensor_phrase(part).text, first->on->name);
    REQUIRE(part->dtype == first->dtype,
            "parts[%" PRId64 "] is %s, but parts[1] is %s; convert one with :astype()", i + 1,
            tensor_phrase(part).text, tops_dtype_name(first->dtype));
    bool fits = part->shape.ndim == first->shape.ndim;
    for (int axis = 0; fits && axis < part->shape.ndim; axis++)
        fits = axis == free_axis || part->shape.sizes[axis] == first->shape.sizes[axis];
    REQUIRE(fits, "parts[%" PRId64 "] has the shape %s, but parts[1] has %s; %s", i + 1,
            shape_phrase(&part->shape).text, shape_phrase(&first->shape).text,
            free_axis == NONE ? "they must be the same" : "only the joined axis may differ");
    return TOPS_OK;
}

/* Lays the parts side by side, each as a matrix whose rows are its axes from `axis` on. */
static tops_status join(const tops_tensor *const *parts, int64_t count, int axis,
                        const tops_shape *shape, tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *whole = NULL, *table = NULL;
    block few[FEW_PARTS], *blocks = few;
    TRY(tensor_new(parts[0]->on, parts[0]->dtype, shape, &whole, err));
    if (count > FEW_PARTS)
        TRY(tensor_host_array(count, sizeof *blocks, &table, &blocks, err));

    int64_t used = 0, start = 0;
    for (int64_t i = 0; i < count; i++) {
        int64_t width = tensor_bytes_from(parts[i], axis);
        if (width > 0)
            blocks[used++] = (block){parts[i]->data, start, width};
        start += width;
    }
    TRY(RUN(whole->on, copy_blocks, .whole = whole->data, .rows = shape_product(shape, 0, axis),
            .row_bytes = start, .blocks = blocks, .block_count = used, .into_whole = true));
    return GIVE(out, whole);
}

tops_status tops_tensor_concat(const tops_tensor *const *parts, int64_t count, int axis,
                               tops_tensor **out, tops_error *err)
{
    REQUIRE(count > 0, "there must be at least one part");
    TRY(tensor_check_rows(parts[0], "parts[1]", err));
    tops_shape shape = parts[0]->shape;
    TRY(shape_axis(shape.ndim, &axis, err));
    int64_t *size = &shape.sizes[axis];
    for (int64_t i = 1; i < count; i++) {
        TRY(check_part(parts, i, axis, err));
        REQUIRE(!__builtin_add_overflow(*size, parts[i]->shape.sizes[axis], size),
                "the joined axis is too large for any memory");
    }
    return join(parts, count, axis, &shape, out, err);
}

tops_status tops_tensor_stack(const tops_tensor *const *parts, int64_t count, int axis,
                              tops_tensor **out, tops_error *err)
{
    REQUIRE(count > 0, "there must be at least one part");
    tops_shape shape;
    TRY(shape_axis(parts[0]->shape.ndim + 1, &axis, err));
    TRY(shape_splice(&parts[0]->shape, axis, axis, SHAPE(count), &shape, err));
    for (int64_t i = 1; i < count; i++)
        TRY(check_part(parts, i, NONE, err));
    return join(parts, count, axis, &shape, out, err);
}
