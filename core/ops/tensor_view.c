/* Other shapes over the same elements. */
#include "tensor.h"

tops_status tops_tensor_at(const tops_tensor *x, int64_t row, tops_tensor **out, tops_error *err)
{
    TRY(tensor_check_rows(x, "the tensor", err));
    TRY(shape_check_position(row, x->shape.sizes[0], err));
    tops_shape shape = shape_part(&x->shape, 1, x->shape.ndim);
    return tensor_view(x, row * tensor_bytes_from(x, 1), x->dtype, &shape, out, err);
}

tops_status tops_tensor_rows(const tops_tensor *x, int64_t start, int64_t stop, tops_tensor **out,
                             tops_error *err)
{
    TRY(tensor_check_rows(x, "the tensor", err));
    TRY(shape_check_range(start, stop, x->shape.sizes[0], err));
    return tensor_rows(x, start, stop, out, err);
}

tops_status tops_tensor_reshape(const tops_tensor *x, const tops_shape *shape, tops_tensor **out,
                                tops_error *err)
{
    tops_shape known = *shape;
    int rest = NONE;
    for (int axis = 0; axis < least(shape->ndim, TOPS_MAX_AXES); axis++) {
        if (shape->sizes[axis] == -1) {
            REQUIRE(rest == NONE, "only one size may be -1");
            known.sizes[rest = axis] = 1;
        }
    }
    TRY(shape_check_dense(&known, 1, err));
    int64_t count = shape_product(&known, 0, known.ndim);
    REQUIRE(rest == NONE ? count == x->count : count > 0 && x->count % count == 0,
            "cannot fit the %s of %s into the shape %s", COUNTED(x->count, "element"),
            shape_phrase(&x->shape).text, shape_phrase(shape).text);
    if (rest != NONE)
        known.sizes[rest] = x->count / count;
    return tensor_view(x, 0, x->dtype, &known, out, err);
}

tops_status tops_tensor_squeeze(const tops_tensor *x, const int *axis, tops_tensor **out,
                                tops_error *err)
{
    int only = axis ? *axis : 0;
    if (axis) {
        TRY(shape_axis(x->shape.ndim, &only, err));
        REQUIRE(x->shape.sizes[only] == 1, "axis %d of %s has size %" PRId64 ", not 1", only,
                shape_phrase(&x->shape).text, x->shape.sizes[only]);
    }
    tops_shape shape = {0};
    for (int i = 0; i < x->shape.ndim; i++) {
        if (axis ? i != only : x->shape.sizes[i] != 1)
            shape.sizes[shape.ndim++] = x->shape.sizes[i];
    }
    return tensor_view(x, 0, x->dtype, &shape, out, err);
}

tops_status tops_tensor_unsqueeze(const tops_tensor *x, int axis, tops_tensor **out,
                                  tops_error *err)
{
    tops_shape shape;
    TRY(shape_axis(x->shape.ndim + 1, &axis, err));
    TRY(shape_splice(&x->shape, axis, axis, SHAPE(1), &shape, err));
    return tensor_view(x, 0, x->dtype, &shape, out, err);
}
