/* Reductions, scans and differences along an axis. */
#include "folds.h"
#include "ops/map.h"

typedef struct {
    int from, to;
} axis_span;

static tops_status span_of(const tops_tensor *x, const int *axis, axis_span *span, tops_error *err)
{
    *span = (axis_span){0, x->shape.ndim};
    if (axis) {
        span->from = *axis;
        TRY(shape_axis(x->shape.ndim, &span->from, err));
        span->to = span->from + 1;
    }
    return TOPS_OK;
}

/* A view of what x was reduced to, with a size of 1 for each axis that went. */
static tops_status with_axes_kept(const tops_tensor *reduced, const tops_tensor *x, axis_span span,
                                  tops_tensor **out, tops_error *err)
{
    tops_shape shape = x->shape;
    for (int axis = span.from; axis < span.to; axis++)
        shape.sizes[axis] = 1;
    return tensor_view(reduced, 0, reduced->dtype, &shape, out, err);
}

/* The norm of complex numbers is that of the norms of their two parts. */
static tops_status complex_norm(const tops_tensor *x, axis_span span, tops_tensor **out,
                                tops_error *err)
{
    OWNED tops_tensor *parts = NULL, *by_part = NULL, *norms = NULL;
    const tops_shape *all = &x->shape;
    tops_shape shape =
        *SHAPE(shape_product(all, 0, span.from), shape_product(all, span.from, span.to),
               shape_product(all, span.to, all->ndim), 2);
    TRY(tensor_view(x, 0, dtype_component(x->dtype), &shape, &parts, err));
    TRY(fold_axes(parts, 1, 2, TOPS_NORM, &by_part, err));
    TRY(fold_axes(by_part, 2, 3, TOPS_NORM, &norms, err));
    TRY(shape_splice(all, span.from, span.to, &(tops_shape){0}, &shape, err));
    return tensor_view(norms, 0, norms->dtype, &shape, out, err);
}

static tops_status reduce(const tops_tensor *x, tops_reduction op, axis_span span, bool keep_axes,
                          tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *reduced = NULL;
    if (op == TOPS_NORM && dtype_is_complex(x->dtype))
        TRY(complex_norm(x, span, &reduced, err));
    else
        TRY(fold_axes(x, span.from, span.to, op, &reduced, err));
    return keep_axes ? with_axes_kept(reduced, x, span, out, err) : GIVE(out, reduced);
}

tops_status tops_tensor_reduce(const tops_tensor *x, tops_reduction op, const int *axis,
                               bool keep_axes, tops_tensor **out, tops_error *err)
{
    axis_span span;
    TRY(span_of(x, axis, &span, err));
    return reduce(x, op, span, keep_axes, out, err);
}

/* The mean comes off first: a difference of sums of squares would cancel. */
tops_status tops_tensor_std(const tops_tensor *x, int64_t ddof, const int *axis, bool keep_axes,
                            tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *precise = NULL, *mean = NULL, *deviations = NULL, *norm = NULL, *std = NULL;
    axis_span span;
    REQUIRE(ddof >= 0, "ddof must not be negative, got %" PRId64, ddof);
    TRY(span_of(x, axis, &span, err));
    bool is_half = x->dtype == TOPS_FLOAT16 || x->dtype == TOPS_BFLOAT16;
    TRY(elements_as(x, is_half ? TOPS_FLOAT32 : x->dtype, &precise, err));
    TRY(reduce(precise, TOPS_MEAN, span, true, &mean, err));
    TRY(map_binary(TOPS_SUBTRACT, precise, mean, &deviations, err));
    TRY(reduce(deviations, TOPS_NORM, span, keep_axes, &norm, err));
    int64_t freedom = greatest(shape_product(&x->shape, span.from, span.to) - ddof, 0);
    TRY(map_number(TOPS_DIVIDE, norm, real_scalar(sqrt((double)freedom)), &std, err));
    return elements_as(std, is_half ? x->dtype : std->dtype, out, err);
}

tops_status tops_tensor_scan(const tops_tensor *x, tops_scan op, const int *axis, tops_tensor **out,
                             tops_error *err)
{
    OWNED tops_tensor *flat = NULL;
    axis_span span;
    if (!axis) {
        TRY(tensor_view(x, 0, x->dtype, SHAPE(x->count), &flat, err));
        return scan_axis(flat, 0, op, out, err);
    }
    TRY(span_of(x, axis, &span, err));
    return scan_axis(x, span.from, op, out, err);
}

/* Along the first axis, a view will do. */
static tops_status part_of(const tops_tensor *x, int axis, int64_t start, int64_t stop,
                           tops_tensor **out, tops_error *err)
{
    return axis == 0 ? tensor_rows(x, start, stop, out, err)
                     : tops_tensor_slice(x, axis, start, stop, out, err);
}

tops_status tops_tensor_diff(const tops_tensor *x, int axis, tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *earlier = NULL, *later = NULL;
    TRY(shape_axis(x->shape.ndim, &axis, err));
    int64_t size = x->shape.sizes[axis], gaps = greatest(size - 1, 0);
    TRY(part_of(x, axis, 0, gaps, &earlier, err));
    TRY(part_of(x, axis, size - gaps, size, &later, err));
    return map_binary(x->dtype == TOPS_BOOL ? TOPS_NE : TOPS_SUBTRACT, later, earlier, out, err);
}
