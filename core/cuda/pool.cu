#include "cuda/pool.cuh"

#include "backend.h"

#include <algorithm>

/* Waiting blocks serve no other size, so a large request cuts them to a part of the device. */
constexpr int64_t LARGE_BYTES = 1 << 20, WAITING_PART = 32;

bool device_lacks(int64_t bytes)
{
    size_t spare, total;
    return cudaMemGetInfo(&spare, &total) == cudaSuccess && (int64_t)spare < bytes;
}

cudaError_t memory_pool::open(int device, cudaStream_t stream, int64_t capacity, bool is_watched)
{
    recent_limit_ = is_watched ? 0 : RECENT_BLOCKS;
    device_ = device;
    stream_ = stream;
    capacity_ = capacity;
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = device;
    cudaError_t result = cudaMemPoolCreate(&pool_, &properties);
    uint64_t keep_everything = UINT64_MAX;
    return result == cudaSuccess
               ? cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &keep_everything)
               : result;
}

void memory_pool::forget(int index)
{
    std::copy(recent_ + index + 1, recent_ + recent_count_, recent_ + index);
    recent_count_--;
}

void memory_pool::return_to_cuda(int64_t kept_bytes)
{
    for (int i = recent_count_ - 1; i >= 0; i--) {
        if (recent_[i].bytes <= kept_bytes) {
            kept_bytes -= recent_[i].bytes;
            continue;
        }
        (void)cudaFreeAsync(recent_[i].memory, stream_);
        forget(i);
    }
}

void *memory_pool::take_from_cuda(int64_t bytes)
{
    int64_t before = reserved(), words_bytes = divide_up(bytes, GPU_WORD_BYTES) * GPU_WORD_BYTES;
    void *memory;
    if (cudaMallocFromPoolAsync(&memory, words_bytes, pool_, stream_) != cudaSuccess)
        return nullptr;
    if (reserved() > before && device_lacks(LEFT_TO_CUDA)) {
        (void)cudaFreeAsync(memory, stream_);
        return nullptr;
    }
    if (words_bytes > bytes)
        (void)cudaMemsetAsync((char *)memory + words_bytes - GPU_WORD_BYTES, 0, GPU_WORD_BYTES,
                              stream_);
    return memory;
}

void memory_pool::trim_locked()
{
    return_to_cuda(0);
    (void)cudaStreamSynchronize(stream_);
    (void)cudaMemPoolTrimTo(pool_, 0);
    (void)cudaGetLastError();
}

void memory_pool::trim()
{
    std::lock_guard<std::mutex> guard(lock_);
    trim_locked();
}

void *memory_pool::allocate(int64_t bytes)
{
    if (bytes > capacity_)
        return nullptr;
    std::lock_guard<std::mutex> guard(lock_);
    for (int i = recent_count_ - 1; i >= 0; i--) {
        if (recent_[i].bytes == bytes) {
            void *memory = recent_[i].memory;
            forget(i);
            return memory;
        }
    }
    if (cudaSetDevice(device_) != cudaSuccess)
        return nullptr;
    if (bytes >= LARGE_BYTES)
        return_to_cuda(capacity_ / WAITING_PART);
    for (int attempt = 0; attempt < 2; attempt++) {
        if (void *memory = take_from_cuda(bytes))
            return memory;
        trim_locked();
    }
    return nullptr;
}

void memory_pool::release(void *memory, int64_t bytes)
{
    std::lock_guard<std::mutex> guard(lock_);
    recent_[recent_count_++] = {memory, bytes};
    if (recent_count_ > recent_limit_) {
        /* This fails only once CUDA is unloading or broken, when the memory is gone anyway. */
        if (cudaSetDevice(device_) == cudaSuccess)
            (void)cudaFreeAsync(recent_[0].memory, stream_);
        forget(0);
    }
}

int64_t memory_pool::reserved() const
{
    uint64_t bytes = 0;
    (void)cudaMemPoolGetAttribute(pool_, cudaMemPoolAttrReservedMemCurrent, &bytes);
    return (int64_t)bytes;
}
