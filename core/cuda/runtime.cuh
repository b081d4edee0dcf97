/* What every primitive of the CUDA backend stands on: the stream, launches, scratch and reports. */
#pragma once

#include "backend.h"
#include "cuda/pool.cuh"

#include <atomic>
#include <cuda_runtime.h>

/* The primitives. The backend's table makes their device current before it calls them. */
#define DECLARE_PRIMITIVE(name)                                                                    \
    tops_status cuda_##name(processor *on, const name##_job &job, tops_error *err);
BACKEND_PRIMITIVES(DECLARE_PRIMITIVE)
#undef DECLARE_PRIMITIVE

constexpr int WARP = 32, THREADS = 256;
constexpr unsigned ALL_LANES = 0xffffffff;

/* The least of the positions that threads note, or NONE. */
struct first_noted {
    unsigned long long position;
    bool *raised;

    __device__ void note(int64_t candidate)
    {
        if ((unsigned long long)candidate < *(volatile unsigned long long *)&position &&
            atomicMin(&position, (unsigned long long)candidate) == (unsigned long long)NONE)
            *raised = true;
    }
};

/* A device's one note, which jobs take in turn. */
class note_board
{
  public:
    template <typename Work>
    tops_status lend(processor *on, int64_t *position, tops_error *err, Work work)
    {
        std::lock_guard<std::mutex> guard(lock_);
        TRY(prepare(on, err));
        /* Work that fails may have queued a kernel that writes the note. */
        tops_status status = work(note_);
        TRY(collect(on, position, err));
        return status;
    }

    tops_status prepare(processor *on, tops_error *err);
    tops_status collect(processor *on, int64_t *position, tops_error *err) const;

  private:
    std::mutex lock_;
    first_noted *note_ = nullptr;
    bool *raised_ = nullptr;
};

/* Host memory that the device can reach. Each part is made when it is first needed. */
struct pinned_memory {
    std::mutex lock;
    char *mailbox = nullptr; /* kernels write small downloads here */
    char *buffers[2] = {};
    cudaEvent_t crossed[2] = {}; /* the end of each buffer's last copy over the bus */
};

struct cuda_state {
    cudaStream_t stream;
    memory_pool memory;
    pinned_memory pinned;
    note_board notes;
    bool is_watched; /* by compute-sanitizer, under tools/check-kernels */
    int multiprocessors;
    int resident_blocks;                    /* how many of THREADS fill the card once */
    struct cublasContext *cublas = nullptr; /* made by the first product */
};

inline cuda_state &state_of(const processor *on)
{
    return *static_cast<cuda_state *>(on->state);
}

inline tops_status cuda_status(cudaError_t result, tops_error *err)
{
    if (result == cudaSuccess)
        return TOPS_OK;
    (void)cudaGetLastError(); /* or the next launch would report it again */
    if (result == cudaErrorMemoryAllocation)
        return FAIL(TOPS_OUT_OF_MEMORY, "out of memory on cuda");
    return FAIL(TOPS_DEVICE_FAILURE, "CUDA failed: %s", cudaGetErrorString(result));
}

#define CUDA_TRY(...) TRY(cuda_status((__VA_ARGS__), err))

tops_status cuda_upload(processor *on, void *dst, const void *host, int64_t bytes, tops_error *err);
tops_status cuda_download(processor *on, void *host, const void *src, int64_t bytes,
                          tops_error *err);

/* Device memory for the length of a scope. Releasing it is queued after the work that uses it. */
template <typename T>
class scratch
{
  public:
    explicit scratch(processor *on) : on_(on)
    {
    }
    scratch(const scratch &) = delete;
    scratch &operator=(const scratch &) = delete;
    ~scratch()
    {
        if (memory_)
            processor_release(on_, memory_, bytes_);
    }

    tops_status allocate(int64_t count, tops_error *err)
    {
        bytes_ = greatest(count, 1) * (int64_t)sizeof(T);
        return processor_allocate(on_, bytes_, &memory_, err);
    }

    tops_status allocate_filled(int64_t count, int byte, tops_error *err)
    {
        TRY(allocate(count, err));
        return cuda_status(cudaMemsetAsync(memory_, byte, bytes_, state_of(on_).stream), err);
    }

    /* Waits for the device. */
    tops_status read(void *host, tops_error *err) const
    {
        return cuda_download(on_, host, memory_, bytes_, err);
    }

    T *data() const
    {
        return static_cast<T *>(memory_);
    }

  private:
    processor *on_;
    void *memory_ = nullptr;
    int64_t bytes_ = 0;
};

/* Calls work(first_noted *), and reads the note into `result`. Without one, it passes NULL. */
template <typename Work>
tops_status with_note(processor *on, int64_t *result, tops_error *err, Work work)
{
    return result ? state_of(on).notes.lend(on, result, err, work) : work(nullptr);
}

/* Fails unless the device has so much beside the pool, which first gives back what is idle. */
inline tops_status require_room(processor *on, int64_t bytes, tops_error *err)
{
    if (!device_lacks(bytes))
        return TOPS_OK;
    state_of(on).memory.trim();
    return device_lacks(bytes) ? cuda_status(cudaErrorMemoryAllocation, err) : TOPS_OK;
}

/* CUDA loads a file's code when it is first used, and if there is no room then, all later uses fail
 * too. Another library may have filled the device, so each place of use looks before its first. */
class first_use
{
  public:
    tops_status check(processor *on, tops_error *err)
    {
        constexpr int64_t CODE_BYTES = 32 << 20;
        uint64_t device = uint64_t{1} << on->id;
        if (past_.load(std::memory_order_relaxed) & device)
            return TOPS_OK;
        TRY(require_room(on, CODE_BYTES, err));
        past_ |= device;
        return TOPS_OK;
    }

  private:
    std::atomic<uint64_t> past_{0};
};

struct launch_shape {
    int64_t blocks;
    int threads = THREADS;
    int shared_bytes = 0;
};

template <typename... Parameters, typename... Arguments>
static tops_status launch(processor *on, tops_error *err, void (*kernel)(Parameters...),
                          launch_shape shape, const Arguments &...arguments)
{
    if (shape.blocks == 0)
        return TOPS_OK;
    REQUIRE(shape.blocks <= INT32_MAX, "the job is too large for one CUDA launch");
    static first_use use;
    TRY(use.check(on, err));
    kernel<<<(unsigned)shape.blocks, shape.threads, shape.shared_bytes, state_of(on).stream>>>(
        arguments...);
    return cuda_status(cudaGetLastError(), err);
}

/* For a kernel that strides over `count` items, and so needs no more blocks than fill the card. */
inline launch_shape striding(const processor *on, int64_t count)
{
    return {least(divide_up(count, THREADS), state_of(on).resident_blocks)};
}

__device__ inline int64_t thread_index()
{
    return (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
}

__device__ inline int64_t thread_count()
{
    return (int64_t)gridDim.x * blockDim.x;
}

template <typename Body>
__global__ void __launch_bounds__(THREADS)
    for_each_kernel(int64_t count, const __grid_constant__ Body body)
{
    if (thread_index() < count)
        body(thread_index());
}

/* Runs body(i) on the device for each i under `count`. */
template <typename Body>
tops_status for_each(processor *on, int64_t count, tops_error *err, Body body)
{
    return launch(on, err, for_each_kernel<Body>, {divide_up(count, THREADS)}, count, body);
}

/* Runs a CUB algorithm, given as call(memory, bytes, stream): once for its size, then for real. */
template <typename Call>
tops_status run_cub(processor *on, tops_error *err, Call call)
{
    static first_use use;
    TRY(use.check(on, err));
    size_t bytes = 0;
    scratch<char> memory(on);
    CUDA_TRY(call(nullptr, bytes, state_of(on).stream));
    TRY(memory.allocate((int64_t)bytes, err));
    return cuda_status(call(memory.data(), bytes, state_of(on).stream), err);
}

/* Calls work with a value of the type that the ids have. */
template <typename Work>
tops_status with_id_type(id_array ids, Work work)
{
    return ids.wide ? work(int64_t{}) : work(int32_t{});
}
