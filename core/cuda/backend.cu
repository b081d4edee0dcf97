/* The CUDA backend's table: devices, their memory, and the way into each primitive. */
#include "cuda/runtime.cuh"

#include <cstdlib>
#include <cub/util_device.cuh>
#include <memory>
#include <new>

namespace
{

tops_status count_devices(int *count, tops_error *err)
{
    int driver = 0;
    cudaError_t result = cudaGetDeviceCount(count);
    if (result == cudaSuccess)
        return TOPS_OK;
    (void)cudaGetLastError();
    if (result == cudaErrorStubLibrary || cudaDriverGetVersion(&driver) != cudaSuccess || !driver)
        return FAIL(TOPS_NO_DEVICE, "cuda is not available: no NVIDIA driver is installed");
    if (result == cudaErrorInsufficientDriver)
        return FAIL(TOPS_NO_DEVICE,
                    "cuda is not available: the NVIDIA driver is for CUDA %d.%d, but tensorops "
                    "was built with CUDA %d; update the driver",
                    driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000);
    return FAIL(TOPS_NO_DEVICE, "cuda is not available: %s", cudaGetErrorString(result));
}

tops_status open_device(processor *on, tops_error *err)
{
    cudaDeviceProp card;
    CUDA_TRY(cudaSetDevice(on->id));
    CUDA_TRY(cudaGetDeviceProperties(&card, on->id));
    (void)snprintf(on->description, sizeof on->description, "%.100s, %.0f GiB, sm_%d%d", card.name,
                   (double)card.totalGlobalMem / (1 << 30), card.major, card.minor);

    /* CUB keeps its first answer for good, and on a full device that would be an error. */
    int ptx_version;
    CUDA_TRY(cub::PtxVersionUncached(ptx_version));
    CUDA_TRY(cub::PtxVersion(ptx_version));

    std::unique_ptr<cuda_state> state(new (std::nothrow) cuda_state);
    if (!state)
        return FAIL(TOPS_OUT_OF_MEMORY, "out of memory on cpu");
    state->multiprocessors = card.multiProcessorCount;
    state->resident_blocks =
        card.multiProcessorCount * (card.maxThreadsPerMultiProcessor / THREADS);
    CUDA_TRY(cudaStreamCreateWithFlags(&state->stream, cudaStreamNonBlocking));
    on->capacity = (int64_t)card.totalGlobalMem;
    state->is_watched = getenv("TENSOROPS_WATCHED") != nullptr;
    CUDA_TRY(state->memory.open(on->id, state->stream, on->capacity, state->is_watched));
    on->state = state.release();
    return TOPS_OK;
}

void *allocate(processor *on, int64_t bytes)
{
    return state_of(on).memory.allocate(bytes);
}

void release(processor *on, void *memory, int64_t bytes)
{
    state_of(on).memory.release(memory, bytes);
}

int64_t cached_bytes(processor *on)
{
    return greatest(state_of(on).memory.reserved() - __atomic_load_n(&on->used, __ATOMIC_RELAXED),
                    0);
}

tops_status synchronize(processor *on, tops_error *err)
{
    return cuda_status(cudaStreamSynchronize(state_of(on).stream), err);
}

void *stream(processor *on)
{
    return state_of(on).stream;
}

bool is_idle(processor *on)
{
    bool idle = cudaStreamQuery(state_of(on).stream) == cudaSuccess;
    (void)cudaGetLastError();
    return idle;
}

tops_status order_streams(processor *on, void *first, void *then, tops_error *err)
{
    cudaEvent_t reached;
    CUDA_TRY(cudaSetDevice(on->id));
    CUDA_TRY(cudaEventCreateWithFlags(&reached, cudaEventDisableTiming));
    cudaError_t result = cudaEventRecord(reached, static_cast<cudaStream_t>(first));
    if (result == cudaSuccess)
        result = cudaStreamWaitEvent(static_cast<cudaStream_t>(then), reached);
    (void)cudaEventDestroy(reached); /* CUDA keeps it for as long as the wait needs it */
    return cuda_status(result, err);
}

tops_status synchronize_all(processor *on, tops_error *err)
{
    CUDA_TRY(cudaSetDevice(on->id));
    return cuda_status(cudaDeviceSynchronize(), err);
}

template <typename Job, tops_status (*primitive)(processor *, const Job &, tops_error *)>
tops_status enter(processor *on, const Job *job, tops_error *err)
{
    CUDA_TRY(cudaSetDevice(on->id));
    return primitive(on, *job, err);
}

} // namespace

#define ENTRY(name) enter<name##_job, cuda_##name>,

extern "C" __attribute__((visibility("default")))
const backend_table tops_cuda_backend = {BACKEND_VERSION, count_devices,
                                         open_device,     synchronize,
                                         allocate,        release,
                                         cached_bytes,    cuda_upload,
                                         cuda_download,   stream,
                                         is_idle,         order_streams,
                                         synchronize_all, BACKEND_PRIMITIVES(ENTRY)};
