/* The note on which kernels report bad input. It stays blank between jobs, and raises a flag in
 * host memory when it is written, so a job with good input pays only for the wait. */
#include "cuda/runtime.cuh"

tops_status note_board::prepare(processor *on, tops_error *err)
{
    if (!raised_)
        CUDA_TRY(cudaMallocHost(&raised_, sizeof *raised_));
    if (!note_) {
        CUDA_TRY(cudaMalloc(&note_, sizeof *note_));
        *raised_ = true;
    }
    if (!*raised_)
        return TOPS_OK;
    const first_noted blank = {(unsigned long long)NONE, raised_};
    TRY(for_each(on, 1, err, [note = note_, blank] __device__(int64_t) { *note = blank; }));
    *raised_ = false;
    return TOPS_OK;
}

tops_status note_board::collect(processor *on, int64_t *position, tops_error *err) const
{
    CUDA_TRY(cudaStreamSynchronize(state_of(on).stream));
    *position = NONE;
    return *raised_ ? cuda_download(on, position, &note_->position, sizeof *position, err)
                    : TOPS_OK;
}
