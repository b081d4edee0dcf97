/* convert and generate. */
#include "cuda/runtime.cuh"

namespace
{

constexpr int BATCH = 4;

/* Only the source's dtype is compiled in, which is enough for the loads to overlap. */
template <tops_dtype from>
__global__ void __launch_bounds__(THREADS) convert_kernel(convert_job job, first_noted *first_lost)
{
    int64_t first = (int64_t)blockIdx.x * THREADS * BATCH + threadIdx.x;
    tops_scalar values[BATCH];
#pragma unroll
    for (int k = 0; k < BATCH; k++)
        values[k] = number_at(job.src, from, least(first + k * THREADS, job.count - 1));
#pragma unroll
    for (int k = 0; k < BATCH && first + k * THREADS < job.count; k++) {
        number_store(job.dst, job.dst_dtype, first + k * THREADS, values[k]);
        if (first_lost && !dtype_holds(job.dst_dtype, values[k]))
            first_lost->note(first + k * THREADS);
    }
}

template <int from = TOPS_BOOL>
auto convert_kernel_for(tops_dtype dtype) -> void (*)(convert_job, first_noted *)
{
    if constexpr (from < TOPS_COMPLEX128) {
        if (dtype != from)
            return convert_kernel_for<from + 1>(dtype);
    }
    return convert_kernel<(tops_dtype)from>;
}

} // namespace

tops_status cuda_convert(processor *on, const convert_job &job, tops_error *err)
{
    return with_note(on, job.first_lost, err, [&](first_noted *first_lost) {
        return launch(on, err, convert_kernel_for(job.src_dtype),
                      {divide_up(job.count, THREADS * BATCH)}, job, first_lost);
    });
}

tops_status cuda_generate(processor *on, const generate_job &job, tops_error *err)
{
    return for_each(on, job.count, err, [=] __device__(int64_t i) { generate_element(&job, i); });
}
