/* Tensors of random numbers. */
#include "ids.h"

/* The two parts of a complex number are drawn apart. */
static tops_status draw(generate_job job, const tops_shape *shape, tops_dtype dtype,
                        tops_device device, tops_tensor **out, tops_error *err)
{
    processor *on;
    OWNED tops_tensor *x = NULL;
    TRY(processor_get(device, &on, err));
    TRY(tensor_new(on, dtype, shape, &x, err));
    bool by_parts = job.kind != GENERATE_INTEGERS;
    job.dst = x->data;
    job.dtype = by_parts ? dtype_component(dtype) : dtype;
    job.count = by_parts ? x->count * dtype_components(dtype) : x->count;
    TRY(on->backend->generate(on, &job, err));
    return GIVE(out, x);
}

static tops_status check_floating(tops_dtype dtype, tops_error *err)
{
    TRY(dtype_check(dtype, err));
    REQUIRE(dtype_is_floating(dtype), "the dtype must be floating, got %s; randint draws integers",
            tops_dtype_name(dtype));
    return TOPS_OK;
}

tops_status tops_tensor_rand(const tops_shape *shape, const tops_random *random, tops_dtype dtype,
                             tops_device device, tops_tensor **out, tops_error *err)
{
    TRY(check_floating(dtype, err));
    /* No more bits than the dtype has, or rounding could reach 1. */
    generate_job job = {
        .kind = GENERATE_UNIFORM, .precision = dtype_precision(dtype), .random = *random};
    return draw(job, shape, dtype, device, out, err);
}

tops_status tops_tensor_randn(const tops_shape *shape, const tops_random *random, tops_dtype dtype,
                              tops_device device, tops_tensor **out, tops_error *err)
{
    TRY(check_floating(dtype, err));
    return draw((generate_job){.kind = GENERATE_NORMAL, .random = *random}, shape, dtype, device,
                out, err);
}

tops_status tops_tensor_randint(int64_t low, int64_t high, const tops_shape *shape,
                                const tops_random *random, tops_dtype dtype, tops_device device,
                                tops_tensor **out, tops_error *err)
{
    REQUIRE(low < high, "low must be less than high, got %" PRId64 " and %" PRId64, low, high);
    TRY(scalar_check(integer_scalar(low), dtype, err));
    TRY(scalar_check(integer_scalar(high - 1), dtype, err));
    generate_job job = {.kind = GENERATE_INTEGERS,
                        .first = low,
                        .span = (uint64_t)high - (uint64_t)low,
                        .random = *random};
    return draw(job, shape, dtype, device, out, err);
}

tops_status tops_tensor_randperm(int64_t count, const tops_random *random, tops_dtype dtype,
                                 tops_device device, tops_tensor **out, tops_error *err)
{
    REQUIRE(count >= 0, "the count must not be negative, got %" PRId64, count);
    TRY(scalar_check(integer_scalar(greatest(count - 1, 0)), dtype, err));
    REQUIRE(!dtype_is_floating(dtype) || count - 1 <= (int64_t)1 << dtype_precision(dtype),
            "%s cannot hold every id under %" PRId64, tops_dtype_name(dtype), count);

    OWNED tops_tensor *keys = NULL, *ids = NULL, *sorted_keys = NULL, *order = NULL;
    TRY(tops_tensor_randint(0, INT64_MAX, SHAPE(count), random, TOPS_INT64, device, &keys, err));
    TRY(ids_range(keys->on, dtype_for_ids(count), count, 1, &ids, err));
    TRY(ids_sort(keys, INT64_MAX, ids, &sorted_keys, &order, err));
    return elements_as(order, dtype, out, err);
}
