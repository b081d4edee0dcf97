#include "shape.h"

#include <string.h>

static tops_status check_ndim(int ndim, tops_error *err)
{
    REQUIRE(ndim >= 0 && ndim <= TOPS_MAX_AXES, "a tensor has at most %d axes, but this needs %d",
            TOPS_MAX_AXES, ndim);
    return TOPS_OK;
}

tops_status shape_check(const tops_shape *shape, tops_error *err)
{
    TRY(check_ndim(shape->ndim, err));
    for (int axis = 0; axis < shape->ndim; axis++)
        REQUIRE(shape->sizes[axis] >= 0, "the shape %s has a negative size",
                shape_phrase(shape).text);
    return TOPS_OK;
}

tops_status shape_check_dense(const tops_shape *shape, int element_bytes, tops_error *err)
{
    TRY(shape_check(shape, err));
    /* The spare factor lets anyone round a size up without a check of their own. */
    int64_t bytes = 2 * (int64_t)element_bytes;
    for (int axis = 0; axis < shape->ndim; axis++) {
        int64_t size = shape->sizes[axis];
        REQUIRE(size == 0 || !__builtin_mul_overflow(bytes, size, &bytes),
                "the shape %s is too large for any memory", shape_phrase(shape).text);
    }
    return TOPS_OK;
}

int64_t shape_product(const tops_shape *shape, int from, int to)
{
    int64_t product = 1;
    for (int axis = from; axis < to; axis++)
        product *= shape->sizes[axis];
    return product;
}

bool shape_equal(const tops_shape *a, const tops_shape *b)
{
    return a->ndim == b->ndim && memcmp(a->sizes, b->sizes, a->ndim * sizeof *a->sizes) == 0;
}

tops_shape shape_part(const tops_shape *shape, int from, int to)
{
    tops_shape part = {.ndim = to - from};
    memcpy(part.sizes, shape->sizes + from, part.ndim * sizeof *part.sizes);
    return part;
}

tops_status shape_splice(const tops_shape *shape, int from, int to, const tops_shape *with,
                         tops_shape *out, tops_error *err)
{
    tops_shape spliced = shape_part(shape, 0, from);
    TRY(check_ndim(shape->ndim - (to - from) + with->ndim, err));
    for (int axis = 0; axis < with->ndim; axis++)
        spliced.sizes[spliced.ndim++] = with->sizes[axis];
    for (int axis = to; axis < shape->ndim; axis++)
        spliced.sizes[spliced.ndim++] = shape->sizes[axis];
    *out = spliced;
    return TOPS_OK;
}

bool shape_broadcast(tops_shape *shape, const tops_shape *other)
{
    const tops_shape *shorter = shape->ndim < other->ndim ? shape : other;
    tops_shape wide = shorter == shape ? *other : *shape;
    int64_t *sizes = wide.sizes + (wide.ndim - shorter->ndim);
    for (int axis = 0; axis < shorter->ndim; axis++) {
        if (sizes[axis] == 1)
            sizes[axis] = shorter->sizes[axis];
        else if (shorter->sizes[axis] != 1 && shorter->sizes[axis] != sizes[axis])
            return false;
    }
    *shape = wide;
    return true;
}

tops_status shape_of_matmul(const tops_shape *a, const tops_shape *b, tops_shape *out,
                            tops_error *err)
{
    int a_batch_axes = a->ndim > 1 ? a->ndim - 2 : 0, b_batch_axes = b->ndim > 1 ? b->ndim - 2 : 0;
    int64_t columns = a->sizes[a->ndim - 1], rows = b->sizes[b_batch_axes];
    REQUIRE(columns == rows, "cannot multiply %s by %s: the first has %s, but the second %s",
            shape_phrase(a).text, shape_phrase(b).text, COUNTED(columns, "column"),
            COUNTED(rows, "row"));
    tops_shape batches = shape_part(b, 0, b_batch_axes);
    *out = shape_part(a, 0, a_batch_axes);
    REQUIRE(shape_broadcast(out, &batches),
            "cannot multiply %s by %s: the axes before the last two do not broadcast",
            shape_phrase(a).text, shape_phrase(b).text);
    if (a->ndim > 1)
        out->sizes[out->ndim++] = a->sizes[a->ndim - 2];
    if (b->ndim > 1)
        out->sizes[out->ndim++] = b->sizes[b->ndim - 1];
    return TOPS_OK;
}

tops_status shape_axis(int ndim, int *axis, tops_error *err)
{
    REQUIRE(*axis >= -ndim && *axis < ndim, "axis %d is out of range for %s; axes count from 0",
            *axis, COUNTED_AXES(ndim));
    if (*axis < 0)
        *axis += ndim;
    return TOPS_OK;
}

tops_status shape_order(const tops_shape *shape, const int *axes, int axis_count, int *order,
                        tops_error *err)
{
    REQUIRE(axis_count == shape->ndim, "%s has %s, but the list has %d", shape_phrase(shape).text,
            COUNTED_AXES(shape->ndim), axis_count);
    bool seen[TOPS_MAX_AXES] = {0};
    for (int i = 0; i < axis_count; i++) {
        order[i] = axes[i];
        TRY(shape_axis(axis_count, &order[i], err));
        REQUIRE(!seen[order[i]], "axis %d is given twice", order[i]);
        seen[order[i]] = true;
    }
    return TOPS_OK;
}

tops_status shape_check_position(int64_t position, int64_t size, tops_error *err)
{
    REQUIRE(position >= 0, "position %" PRId64 " is negative; positions count from 0", position);
    REQUIRE(size > 0, "position %" PRId64 " is out of range: the size is 0", position);
    REQUIRE(position < size,
            "position %" PRId64 " is out of range for size %" PRId64
            "; positions count from 0, so the last is %" PRId64,
            position, size, size - 1);
    return TOPS_OK;
}

tops_status shape_check_range(int64_t start, int64_t stop, int64_t size, tops_error *err)
{
    REQUIRE(start >= 0 && start <= stop && stop <= size,
            "the range %" PRId64 " to %" PRId64 " does not fit size %" PRId64
            "; ranges count from 0 and leave out their end",
            start, stop, size);
    return TOPS_OK;
}

phrase shape_phrase(const tops_shape *shape)
{
    phrase said = {"["};
    size_t at = 1;
    for (int axis = 0; axis < shape->ndim; axis++)
        at += snprintf(said.text + at, sizeof said.text - at, "%s%" PRId64, axis ? ", " : "",
                       shape->sizes[axis]);
    said.text[at] = ']';
    return said;
}
