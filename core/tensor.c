#include "tensor.h"

/* Tensors without elements point here, so that no data pointer is NULL. */
static _Alignas(16) char no_elements[1];

static void tensor_clear(void *self)
{
    tops_tensor *x = self;
    if (x->base)
        tops_release(x->base);
    else if (x->data != no_elements)
        processor_release(x->on, x->data, tensor_bytes(x));
}

static tops_status tensor_header(processor *on, tops_dtype dtype, const tops_shape *shape,
                                 tops_tensor **out, tops_error *err)
{
    TRY(dtype_check(dtype, err));
    TRY(shape_check_dense(shape, tops_dtype_bytes(dtype), err));
    tops_tensor *x;
    TRY(object_new(sizeof *x, tensor_clear, &x, err));
    x->data = no_elements;
    x->on = on;
    x->count = shape_product(shape, 0, shape->ndim);
    x->shape = *shape;
    x->dtype = dtype;
    *out = x;
    return TOPS_OK;
}

tops_status tensor_check_room(const processor *on, int64_t count, int64_t item_bytes,
                              tops_error *err)
{
    int64_t bytes, used = __atomic_load_n(&on->used, __ATOMIC_RELAXED);
    REQUIRE(!__builtin_mul_overflow(count, item_bytes, &bytes),
            "the result is too large for any memory");
    if (bytes == 0 || bytes <= on->capacity - used)
        return processor_check_available(on, bytes, err);
    return FAIL(TOPS_OUT_OF_MEMORY,
                "out of memory on %s: asked for %" PRId64 " bytes with %" PRId64 " in use",
                on->name, bytes, used);
}

tops_status tensor_new(processor *on, tops_dtype dtype, const tops_shape *shape, tops_tensor **out,
                       tops_error *err)
{
    OWNED tops_tensor *x = NULL;
    TRY(tensor_header(on, dtype, shape, &x, err));
    if (x->count > 0) {
        void *memory;
        /* The system would grant each block that fits by itself, and end the process later. */
        TRY(tensor_check_room(on, x->count, tops_dtype_bytes(dtype), err));
        TRY(processor_allocate(on, tensor_bytes(x), &memory, err));
        x->data = memory;
    }
    return GIVE(out, x);
}

tops_status tensor_define_gaps(tops_tensor *bytes, tops_error *err)
{
    if (bytes->on->id == TOPS_CPU)
        return TOPS_OK;
    return RUN(bytes->on, fill, .dst = bytes->data, .count = bytes->count, .element_bytes = 1);
}

tops_status tensor_view(const tops_tensor *x, int64_t byte_offset, tops_dtype dtype,
                        const tops_shape *shape, tops_tensor **out, tops_error *err)
{
    tops_tensor *view;
    TRY(tensor_header(x->on, dtype, shape, &view, err));
    view->base = tops_retain(x->base ? x->base : x);
    view->data = x->data + byte_offset;
    view->read_only = x->read_only;
    *out = view;
    return TOPS_OK;
}

tops_status tensor_rows(const tops_tensor *x, int64_t start, int64_t stop, tops_tensor **out,
                        tops_error *err)
{
    tops_shape shape = x->shape;
    shape.sizes[0] = stop - start;
    return tensor_view(x, start * tensor_bytes_from(x, 1), x->dtype, &shape, out, err);
}

tops_status tensor_new_rows(const tops_tensor *x, int64_t rows, tops_tensor **out, tops_error *err)
{
    tops_shape shape = x->shape;
    shape.sizes[0] = rows;
    return tensor_new(x->on, x->dtype, &shape, out, err);
}

tops_status tensor_host_array(int64_t count, int64_t item_bytes, tops_tensor **holder, void *array,
                              tops_error *err)
{
    TRY(tensor_new(processor_cpu(), TOPS_UINT8, SHAPE(count, item_bytes), holder, err));
    memcpy(array, &(*holder)->data, sizeof(void *));
    return TOPS_OK;
}

tops_status tensor_read(const tops_tensor *x, int64_t position, tops_scalar *value, tops_error *err)
{
    _Alignas(16) char element[16];
    int bytes = tops_dtype_bytes(x->dtype);
    TRY(x->on->backend->download(x->on, element, x->data + position * bytes, bytes, err));
    *value = number_at(element, x->dtype, 0);
    return TOPS_OK;
}

phrase tensor_phrase(const tops_tensor *x)
{
    phrase said;
    (void)snprintf(said.text, sizeof said.text, "%s %.180s on %s", tops_dtype_name(x->dtype),
                   shape_phrase(&x->shape).text, x->on->name);
    return said;
}

tops_status tensor_check_on(const tops_tensor *x, const char *name, const processor *on,
                            tops_error *err)
{
    REQUIRE(x->on == on, "%s is %s, but the other input is on %s; move one with :to()", name,
            tensor_phrase(x).text, on->name);
    return TOPS_OK;
}

tops_status tensor_check_ndim(const tops_tensor *x, const char *name, int ndim, tops_error *err)
{
    REQUIRE(x->shape.ndim == ndim, "%s must have %s, got %s", name, COUNTED_AXES(ndim),
            tensor_phrase(x).text);
    return TOPS_OK;
}

tops_status tensor_check_rows(const tops_tensor *x, const char *name, tops_error *err)
{
    REQUIRE(x->shape.ndim > 0, "%s must have at least 1 axis, got %s", name, tensor_phrase(x).text);
    return TOPS_OK;
}

const tops_shape *tops_tensor_shape(const tops_tensor *x)
{
    return &x->shape;
}

int64_t tops_tensor_count(const tops_tensor *x)
{
    return x->count;
}

tops_dtype tops_tensor_dtype(const tops_tensor *x)
{
    return x->dtype;
}

tops_device tops_tensor_device(const tops_tensor *x)
{
    return x->on->id;
}

bool tops_tensor_is_read_only(const tops_tensor *x)
{
    return x->read_only;
}

void *tops_tensor_data(const tops_tensor *x)
{
    return x->data;
}
