/* A device's memory, in the order of its one stream: what is released may be handed out at once. */
#pragma once

#include <cstdint>
#include <cuda_runtime.h>
#include <mutex>

/* CUDA needs memory beside the pool, for kernels' code and for cuBLAS. */
constexpr int64_t LEFT_TO_CUDA = 256 << 20;

/* Whether the current device has less than so much that nobody has taken. It is slow to ask. */
bool device_lacks(int64_t bytes);

class memory_pool
{
  public:
    /* A sanitizer knows a block to be free only if CUDA does, so no block waits in a watched pool.
     */
    cudaError_t open(int device, cudaStream_t stream, int64_t capacity, bool is_watched);

    /* NULL if it would fill the device, even with all that is idle given back. */
    void *allocate(int64_t bytes);
    void release(void *memory, int64_t bytes);

    /* Gives all that is idle back to the device. */
    void trim();

    /* What it has taken from the device, in use or not. */
    int64_t reserved() const;

  private:
    /* A call to CUDA's pool takes microseconds, so the last blocks released wait in front of it for
     * a request of the same size, as loops make them. */
    static constexpr int RECENT_BLOCKS = 64;

    struct recent_block {
        void *memory;
        int64_t bytes;
    };

    void *take_from_cuda(int64_t bytes);
    void trim_locked();
    void forget(int index);
    /* All the waiting blocks but the newest that fit in `kept_bytes`. */
    void return_to_cuda(int64_t kept_bytes);

    int device_;
    cudaStream_t stream_;
    cudaMemPool_t pool_;
    int64_t capacity_;
    std::mutex lock_;
    recent_block recent_[RECENT_BLOCKS + 1]; /* the oldest first */
    int recent_count_ = 0, recent_limit_;
};
