/* Reading and overwriting a tensor's elements. */
#include "elements.h"

static tops_status check_writable(const tops_tensor *x, tops_error *err)
{
    REQUIRE(!x->read_only,
            "this tensor is read-only, since a structure or another library depends on it; "
            "write to a :clone()");
    return TOPS_OK;
}

static bool overlap(const tops_tensor *a, const tops_tensor *b)
{
    uintptr_t first = (uintptr_t)a->data, second = (uintptr_t)b->data;
    return first < second + tensor_bytes(b) && second < first + tensor_bytes(a);
}

tops_status tops_tensor_to_bytes(const tops_tensor *x, void *bytes, tops_error *err)
{
    if (x->count == 0)
        return TOPS_OK;
    return x->on->backend->download(x->on, bytes, x->data, tensor_bytes(x), err);
}

tops_status tops_tensor_get(const tops_tensor *x, int64_t position, tops_scalar *value,
                            tops_error *err)
{
    TRY(shape_check_position(position, x->count, err));
    return tensor_read(x, position, value, err);
}

tops_status tops_tensor_set(tops_tensor *x, int64_t position, const tops_scalar *value,
                            tops_error *err)
{
    OWNED tops_tensor *element = NULL;
    TRY(shape_check_position(position, x->count, err));
    TRY(tensor_view(x, position * tops_dtype_bytes(x->dtype), x->dtype, SHAPE(1), &element, err));
    return tops_tensor_fill(element, value, err);
}

tops_status tops_tensor_fill(tops_tensor *x, const tops_scalar *value, tops_error *err)
{
    TRY(check_writable(x, err));
    return elements_fill(x, *value, err);
}

tops_status tops_tensor_assign(tops_tensor *x, const tops_tensor *value, tops_error *err)
{
    TRY(check_writable(x, err));
    TRY(tensor_check_on(value, "the value", x->on, err));
    OWNED tops_tensor *copy = NULL;
    if (value->dtype != x->dtype || overlap(x, value))
        TRY(elements_convert(value, x->dtype, &copy, err));
    return elements_broadcast(x, copy ? copy : value, "the value", err);
}
