#include "elements.h"

tops_status elements_fill(tops_tensor *dst, tops_scalar value, tops_error *err)
{
    TRY(scalar_check(value, dst->dtype, err));
    _Alignas(16) unsigned char element[16] = {0};
    number_store(element, dst->dtype, 0, value);
    fill_job job = {dst->data, dst->count, tops_dtype_bytes(dst->dtype), {0}};
    memcpy(job.element, element, sizeof element);
    return dst->on->backend->fill(dst->on, &job, err);
}

tops_status elements_copy(tops_tensor *dst, const tops_tensor *src, tops_error *err)
{
    if (dst->dtype == src->dtype)
        return RUN(dst->on, copy_strided, .dst = dst->data, .src = src->data,
                   .run_bytes = tensor_bytes(dst));
    return RUN(dst->on, convert, .dst = dst->data, .src = src->data, .dst_dtype = dst->dtype,
               .src_dtype = src->dtype, .count = dst->count);
}

tops_status elements_copy_strided(tops_tensor *dst, const tops_tensor *src, int64_t start,
                                  const int64_t *strides, tops_error *err)
{
    if (dst->count == 0)
        return TOPS_OK;
    int64_t bytes = tops_dtype_bytes(dst->dtype);
    copy_strided_job job = {.dst = dst->data, .src = src->data + start * bytes, .run_bytes = bytes};
    /* Fewer axes and longer runs: join each axis to the one before it where it carries on. */
    for (int axis = 0; axis < dst->shape.ndim; axis++) {
        int64_t size = dst->shape.sizes[axis], stride = strides[axis] * bytes;
        if (size == 1)
            continue;
        if (job.ndim > 0 && job.strides[job.ndim - 1] == size * stride)
            size *= job.sizes[--job.ndim];
        job.sizes[job.ndim] = size;
        job.strides[job.ndim++] = stride;
    }
    if (job.ndim > 0 && job.strides[job.ndim - 1] == bytes)
        job.run_bytes *= job.sizes[--job.ndim];
    return dst->on->backend->copy_strided(dst->on, &job, err);
}

tops_status elements_broadcast(tops_tensor *dst, const tops_tensor *src, const char *name,
                               tops_error *err)
{
    int64_t strides[TOPS_MAX_AXES] = {0};
    for (int axis = 0; axis < src->shape.ndim; axis++) {
        int64_t size = src->shape.sizes[axis];
        int into = axis + dst->shape.ndim - src->shape.ndim;
        if (size == 1)
            continue;
        REQUIRE(into >= 0 && size == dst->shape.sizes[into],
                "%s has the shape %s, which does not broadcast to %s", name,
                shape_phrase(&src->shape).text, shape_phrase(&dst->shape).text);
        strides[into] = shape_product(&src->shape, axis + 1, src->shape.ndim);
    }
    return elements_copy_strided(dst, src, 0, strides, err);
}

tops_status elements_scatter(tops_tensor *dst, const tops_tensor *ids, const tops_tensor *src,
                             tops_error *err)
{
    return RUN(dst->on, scatter_rows, .dst = dst->data, .src = src->data,
               .row_bytes = tensor_bytes_from(dst, 1), .ids = tensor_ids(ids), .count = ids->count);
}

tops_status elements_full(processor *on, tops_dtype dtype, const tops_shape *shape,
                          tops_scalar value, tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *x = NULL;
    TRY(tensor_new(on, dtype, shape, &x, err));
    TRY(elements_fill(x, value, err));
    return GIVE(out, x);
}

tops_status elements_convert(const tops_tensor *x, tops_dtype dtype, tops_tensor **out,
                             tops_error *err)
{
    OWNED tops_tensor *converted = NULL;
    TRY(tensor_new(x->on, dtype, &x->shape, &converted, err));
    TRY(elements_copy(converted, x, err));
    return GIVE(out, converted);
}

tops_status elements_convert_checked(const tops_tensor *x, tops_dtype dtype, int64_t *first_lost,
                                     tops_tensor **out, tops_error *err)
{
    *first_lost = NONE;
    if (dtype == x->dtype)
        return elements_convert(x, dtype, out, err);
    OWNED tops_tensor *converted = NULL;
    TRY(tensor_new(x->on, dtype, &x->shape, &converted, err));
    TRY(RUN(x->on, convert, .dst = converted->data, .src = x->data, .dst_dtype = dtype,
            .src_dtype = x->dtype, .count = x->count, .first_lost = first_lost));
    return GIVE(out, converted);
}

tops_status elements_strided(const tops_tensor *x, const tops_shape *shape, int64_t start,
                             const int64_t *strides, tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *copy = NULL;
    TRY(tensor_new(x->on, x->dtype, shape, &copy, err));
    TRY(elements_copy_strided(copy, x, start, strides, err));
    return GIVE(out, copy);
}

tops_status elements_gather(const tops_tensor *x, const tops_tensor *ids, tops_tensor **out,
                            tops_error *err)
{
    OWNED tops_tensor *rows = NULL;
    TRY(tensor_new_rows(x, ids->count, &rows, err));
    TRY(RUN(x->on, gather_rows, .dst = rows->data, .src = x->data, .outer = 1,
            .src_rows = x->shape.sizes[0], .row_bytes = tensor_bytes_from(x, 1),
            .ids = tensor_ids(ids), .count = ids->count));
    return GIVE(out, rows);
}

tops_status elements_as(const tops_tensor *x, tops_dtype dtype, tops_tensor **out, tops_error *err)
{
    return x->dtype == dtype ? SHARE(out, x) : elements_convert(x, dtype, out, err);
}

tops_status elements_aligned(const tops_tensor *x, tops_dtype dtype, tops_tensor **out,
                             tops_error *err)
{
    return ((uintptr_t)x->data % 16 == 0 ? elements_as : elements_convert)(x, dtype, out, err);
}

tops_status elements_on(const tops_tensor *x, processor *on, tops_tensor **out, tops_error *err)
{
    if (x->on == on)
        return SHARE(out, x);

    /* Between two GPUs the way leads through the host. */
    OWNED tops_tensor *host = NULL, *moved = NULL;
    if (x->on != processor_cpu()) {
        TRY(tensor_new(processor_cpu(), x->dtype, &x->shape, &host, err));
        TRY(x->on->backend->download(x->on, host->data, x->data, tensor_bytes(x), err));
    }
    if (on == processor_cpu())
        return GIVE(out, host);
    TRY(tensor_new(on, x->dtype, &x->shape, &moved, err));
    TRY(on->backend->upload(on, moved->data, host ? host->data : x->data, tensor_bytes(x), err));
    return GIVE(out, moved);
}
