/* pack_keys. */
#include "cuda/runtime.cuh"

namespace
{

constexpr int BATCH = 8;

template <typename Id>
__device__ void load_ids(const void *ids, int64_t first, int count, int64_t (&loaded)[BATCH])
{
#pragma unroll
    for (int k = 0; k < BATCH; k++)
        loaded[k] = static_cast<const Id *>(ids)[first + min(k, count - 1) * THREADS];
}

__global__ void __launch_bounds__(THREADS)
    pack_kernel(const __grid_constant__ pack_keys_job job, first_noted *first_bad)
{
    int64_t first = (int64_t)blockIdx.x * THREADS * BATCH + threadIdx.x;
    if (first >= job.count)
        return;
    int count = (int)least(divide_up(job.count - first, THREADS), BATCH);
    uint64_t keys[BATCH] = {};
#pragma unroll 1
    for (int axis = 0; axis < job.cells.axes; axis++) {
        int64_t ids[BATCH], size = job.cells.sizes[axis];
        if (job.cells.ids[axis].wide)
            load_ids<int64_t>(job.cells.ids[axis].data, first, count, ids);
        else
            load_ids<int32_t>(job.cells.ids[axis].data, first, count, ids);
#pragma unroll
        for (int k = 0; k < BATCH && k < count; k++) {
            uint64_t id = (uint64_t)ids[k] - job.base;
            if (id >= (uint64_t)size)
                first_bad->note(first + k * THREADS);
            keys[k] = keys[k] * size + id;
            if (job.keys[axis]) {
                job.keys[axis][first + k * THREADS] = (int64_t)keys[k];
                keys[k] = 0;
            }
        }
    }
}

__device__ bool falls_at(const pack_keys_job &job, int64_t i)
{
    for (int axis = 0; axis < job.cells.axes; axis++) {
        const int64_t *keys = job.keys[axis];
        if (keys && keys[i] != keys[i - 1])
            return keys[i] < keys[i - 1];
    }
    return false;
}

/* Any one fall settles it, so unsorted input costs next to nothing. */
__global__ void __launch_bounds__(THREADS)
    order_kernel(const __grid_constant__ pack_keys_job job, volatile int64_t *fall)
{
    int64_t stride = thread_count() * BATCH;
    for (int64_t first = (int64_t)blockIdx.x * THREADS * BATCH; first < job.count;
         first += stride) {
        bool falls = threadIdx.x == 0 && *fall != NONE;
        for (int k = 0; k < BATCH; k++) {
            int64_t i = first + k * THREADS + threadIdx.x + 1;
            falls |= i < job.count && falls_at(job, i);
        }
        if (__syncthreads_or(falls)) {
            if (threadIdx.x == 0)
                *fall = first;
            return;
        }
    }
}

} // namespace

tops_status cuda_pack_keys(processor *on, const pack_keys_job &job, tops_error *err)
{
    scratch<int64_t> fall(on);
    int64_t first_fall;
    TRY(fall.allocate_filled(1, 0xff, err));
    TRY(with_note(on, &job.report->first_bad, err, [&](first_noted *first_bad) {
        TRY(launch(on, err, pack_kernel, {divide_up(job.count, THREADS * BATCH)}, job, first_bad));
        TRY(launch(on, err, order_kernel, striding(on, divide_up(job.count, BATCH)), job,
                   fall.data()));
        return fall.read(&first_fall, err);
    }));
    job.report->in_order = first_fall == NONE;
    return TOPS_OK;
}
