/* Tensors from a value, from bytes, or from a range. */
#include "elements.h"

tops_status tops_tensor_full(const tops_shape *shape, const tops_scalar *value, tops_dtype dtype,
                             tops_device device, tops_tensor **out, tops_error *err)
{
    processor *on;
    TRY(processor_get(device, &on, err));
    return elements_full(on, dtype, shape, *value, out, err);
}

tops_status tops_tensor_from_bytes(const void *bytes, const tops_shape *shape, tops_dtype dtype,
                                   tops_device device, tops_tensor **out, tops_error *err)
{
    processor *on;
    OWNED tops_tensor *x = NULL;
    TRY(processor_get(device, &on, err));
    /* Any byte but 0 is true, and is stored as 1. */
    TRY(tensor_new(on, dtype == TOPS_BOOL ? TOPS_UINT8 : dtype, shape, &x, err));
    if (x->count > 0) {
        REQUIRE(bytes, "the pointer to the bytes is NULL");
        TRY(on->backend->upload(on, x->data, bytes, tensor_bytes(x), err));
    }
    return elements_as(x, dtype, out, err);
}

static tops_status plan_integer_range(int64_t start, int64_t stop, int64_t step, generate_job *job,
                                      tops_error *err)
{
    __int128_t count = ((__int128_t)stop - start + step + (step > 0 ? -1 : 1)) / step;
    REQUIRE(count <= INT64_MAX, "the range from %" PRId64 " to %" PRId64 " is too long", start,
            stop);
    *job = (generate_job){.kind = GENERATE_INTEGER_RANGE,
                          .count = count > 0 ? (int64_t)count : 0,
                          .first = start,
                          .step = step};
    return TOPS_OK;
}

static tops_status plan_real_range(double start, double stop, double step, generate_job *job,
                                   tops_error *err)
{
    REQUIRE(isfinite(start) && isfinite(stop) && isfinite(step),
            "start, stop and step must be finite, got %.30s, %.30s and %.30s",
            scalar_phrase(real_scalar(start)).text, scalar_phrase(real_scalar(stop)).text,
            scalar_phrase(real_scalar(step)).text);
    double count = ceil((stop - start) / step);
    REQUIRE(count < 0x1p63, "the range from %g to %g by %g is too long", start, stop, step);
    *job = (generate_job){.kind = GENERATE_REAL_RANGE,
                          .count = count > 0 ? (int64_t)count : 0,
                          .real_first = start,
                          .real_step = step};
    return TOPS_OK;
}

static tops_status plan_range(tops_scalar start, tops_scalar stop, tops_scalar step,
                              generate_job *job, tops_error *err)
{
    REQUIRE(scalar_imag(start) == 0 && scalar_imag(stop) == 0 && scalar_imag(step) == 0,
            "start, stop and step must be real");
    REQUIRE(scalar_real(step) != 0, "step must not be 0");
    if (dtype_holds(TOPS_INT64, start) && dtype_holds(TOPS_INT64, stop) &&
        dtype_holds(TOPS_INT64, step))
        return plan_integer_range(scalar_integer(start, INT64_MIN, INT64_MAX),
                                  scalar_integer(stop, INT64_MIN, INT64_MAX),
                                  scalar_integer(step, INT64_MIN, INT64_MAX), job, err);
    return plan_real_range(scalar_real(start), scalar_real(stop), scalar_real(step), job, err);
}

tops_status tops_tensor_arange(const tops_scalar *start, const tops_scalar *stop,
                               const tops_scalar *step, tops_dtype dtype, tops_device device,
                               tops_tensor **out, tops_error *err)
{
    processor *on;
    generate_job job;
    TRY(processor_get(device, &on, err));
    TRY(plan_range(*start, *stop, *step, &job, err));
    /* A dtype that holds the first two and the last holds them all. */
    for (int64_t i = 0; i < least(job.count, 3); i++)
        TRY(scalar_check(generated_at(&job, i < 2 ? i : job.count - 1), dtype, err));

    OWNED tops_tensor *x = NULL;
    TRY(tensor_new(on, dtype, SHAPE(job.count), &x, err));
    job.dst = x->data;
    job.dtype = dtype;
    TRY(on->backend->generate(on, &job, err));
    return GIVE(out, x);
}
