/* Copies of one tensor: whole or in part, in another order, dtype or device. */
#include "elements.h"

tops_status tops_tensor_clone(const tops_tensor *x, tops_tensor **out, tops_error *err)
{
    return elements_convert(x, x->dtype, out, err);
}

tops_status tops_tensor_to(const tops_tensor *x, tops_device device, tops_tensor **out,
                           tops_error *err)
{
    processor *on;
    TRY(processor_get(device, &on, err));
    return elements_on(x, on, out, err);
}

static int64_t stride_of(const tops_tensor *x, int axis)
{
    return shape_product(&x->shape, axis + 1, x->shape.ndim);
}

tops_status tops_tensor_slice(const tops_tensor *x, int axis, int64_t start, int64_t stop,
                              tops_tensor **out, tops_error *err)
{
    TRY(shape_axis(x->shape.ndim, &axis, err));
    TRY(shape_check_range(start, stop, x->shape.sizes[axis], err));
    tops_shape shape = x->shape;
    shape.sizes[axis] = stop - start;
    int64_t strides[TOPS_MAX_AXES] = {0};
    for (int i = 0; i < shape.ndim; i++)
        strides[i] = stride_of(x, i);
    return elements_strided(x, &shape, start * strides[axis], strides, out, err);
}

tops_status tops_tensor_transpose(const tops_tensor *x, const int *axes, int axis_count,
                                  tops_tensor **out, tops_error *err)
{
    tops_shape shape = {.ndim = x->shape.ndim};
    int order[TOPS_MAX_AXES] = {0};
    if (axes)
        TRY(shape_order(&x->shape, axes, axis_count, order, err));
    int64_t strides[TOPS_MAX_AXES] = {0};
    for (int i = 0; i < shape.ndim; i++) {
        int axis = axes ? order[i] : shape.ndim - 1 - i;
        shape.sizes[i] = x->shape.sizes[axis];
        strides[i] = stride_of(x, axis);
    }
    return elements_strided(x, &shape, 0, strides, out, err);
}

tops_status tops_tensor_astype(const tops_tensor *x, tops_dtype dtype, tops_tensor **out,
                               tops_error *err)
{
    return elements_convert(x, dtype, out, err);
}

tops_status tops_tensor_astype_checked(const tops_tensor *x, tops_dtype dtype, tops_tensor **out,
                                       tops_error *err)
{
    OWNED tops_tensor *converted = NULL;
    int64_t lost;
    TRY(elements_convert_checked(x, dtype, &lost, &converted, err));
    if (lost == NONE)
        return GIVE(out, converted);
    tops_scalar value;
    TRY(tensor_read(x, lost, &value, err));
    return FAIL(TOPS_BAD_ARGUMENT, "%s cannot hold %s, at position %" PRId64,
                tops_dtype_name(dtype), scalar_phrase(value).text, lost);
}
