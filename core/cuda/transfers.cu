/* Copies between the host and a device. The bus reaches only pinned memory, and the driver fills
 * its own with one thread. So large copies go by way of two pinned buffers here, one of which all
 * the threads work on while the other is on the bus. */
#include "cuda/runtime.cuh"

namespace
{

constexpr int64_t MAILBOX_BYTES = 128, LEAST_STAGED_BYTES = 4 << 20;

/* With two buffers of half this size, a large copy measures half as fast. */
constexpr int64_t BUFFER_BYTES = 16 << 20;

/* The first and the last piece overlap with nothing, so a smaller copy has smaller pieces. */
int64_t piece_bytes(int64_t bytes)
{
    constexpr int64_t LEAST_PIECES = 8, GRAIN = LEAST_STAGED_BYTES / 2;
    return least(greatest(bytes / LEAST_PIECES / GRAIN, 1) * GRAIN, BUFFER_BYTES);
}

tops_status prepare(pinned_memory &pinned, tops_error *err)
{
    for (int i = 0; i < 2; i++) {
        if (!pinned.buffers[i])
            CUDA_TRY(cudaMallocHost(&pinned.buffers[i], BUFFER_BYTES));
        if (!pinned.crossed[i])
            CUDA_TRY(cudaEventCreateWithFlags(&pinned.crossed[i], cudaEventDisableTiming));
    }
    return TOPS_OK;
}

/* Queues a copy to or from a buffer, and marks its end. */
tops_status start_crossing(processor *on, int buffer, void *dst, const void *src, int64_t bytes,
                           tops_error *err)
{
    cuda_state &state = state_of(on);
    CUDA_TRY(cudaMemcpyAsync(dst, src, bytes, cudaMemcpyDefault, state.stream));
    return cuda_status(cudaEventRecord(state.pinned.crossed[buffer], state.stream), err);
}

tops_status upload_staged(processor *on, char *dst, const char *host, int64_t bytes,
                          tops_error *err)
{
    pinned_memory &pinned = state_of(on).pinned;
    std::lock_guard<std::mutex> guard(pinned.lock);
    TRY(prepare(pinned, err));
    int buffer = 0;
    for (int64_t at = 0, piece = piece_bytes(bytes); at < bytes; at += piece, buffer ^= 1) {
        int64_t size = least(piece, bytes - at);
        CUDA_TRY(cudaEventSynchronize(pinned.crossed[buffer]));
        on->copy_on_host(pinned.buffers[buffer], host + at, size);
        TRY(start_crossing(on, buffer, dst + at, pinned.buffers[buffer], size, err));
    }
    return TOPS_OK;
}

tops_status download_staged(processor *on, char *host, const char *src, int64_t bytes,
                            tops_error *err)
{
    pinned_memory &pinned = state_of(on).pinned;
    std::lock_guard<std::mutex> guard(pinned.lock);
    TRY(prepare(pinned, err));
    const int64_t piece = piece_bytes(bytes);
    auto start = [&](int buffer, int64_t at) {
        return start_crossing(on, buffer, pinned.buffers[buffer], src + at,
                              least(piece, bytes - at), err);
    };
    TRY(start(0, 0));
    int buffer = 0;
    for (int64_t at = 0; at < bytes; at += piece, buffer ^= 1) {
        if (at + piece < bytes)
            TRY(start(buffer ^ 1, at + piece));
        CUDA_TRY(cudaEventSynchronize(pinned.crossed[buffer]));
        on->copy_on_host(host + at, pinned.buffers[buffer], least(piece, bytes - at));
    }
    return TOPS_OK;
}

/* A kernel that writes to the host follows the last one sooner than a transfer would. */
tops_status download_by_mailbox(processor *on, void *host, const char *src, int64_t bytes,
                                tops_error *err)
{
    pinned_memory &pinned = state_of(on).pinned;
    std::lock_guard<std::mutex> guard(pinned.lock);
    if (!pinned.mailbox)
        CUDA_TRY(cudaMallocHost(&pinned.mailbox, MAILBOX_BYTES));
    char *mailbox = pinned.mailbox;
    TRY(for_each(on, bytes, err, [=] __device__(int64_t i) { mailbox[i] = src[i]; }));
    CUDA_TRY(cudaStreamSynchronize(state_of(on).stream));
    memcpy(host, mailbox, bytes);
    return TOPS_OK;
}

tops_status copy_directly(processor *on, void *dst, const void *src, int64_t bytes,
                          cudaMemcpyKind direction, tops_error *err)
{
    if (bytes == 0)
        return TOPS_OK;
    CUDA_TRY(cudaMemcpyAsync(dst, src, bytes, direction, state_of(on).stream));
    return cuda_status(cudaStreamSynchronize(state_of(on).stream), err);
}

} // namespace

tops_status cuda_upload(processor *on, void *dst, const void *host, int64_t bytes, tops_error *err)
{
    CUDA_TRY(cudaSetDevice(on->id));
    if (bytes >= LEAST_STAGED_BYTES)
        return upload_staged(on, (char *)dst, (const char *)host, bytes, err);
    return copy_directly(on, dst, host, bytes, cudaMemcpyHostToDevice, err);
}

tops_status cuda_download(processor *on, void *host, const void *src, int64_t bytes,
                          tops_error *err)
{
    CUDA_TRY(cudaSetDevice(on->id));
    if (bytes >= LEAST_STAGED_BYTES)
        return download_staged(on, (char *)host, (const char *)src, bytes, err);
    if (bytes > 0 && bytes <= MAILBOX_BYTES)
        return download_by_mailbox(on, host, (const char *)src, bytes, err);
    return copy_directly(on, host, src, bytes, cudaMemcpyDeviceToHost, err);
}
