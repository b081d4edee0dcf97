/* Dense products: floats by cuBLAS, which is loaded on first use, and integers by a kernel. */
#include "cuda/runtime.cuh"

#include <cublas_v2.h>
#include <dlfcn.h>
#include <mutex>

namespace
{

#define CUBLAS_FUNCTIONS(X)                                                                        \
    X(cublasCreate_v2)                                                                             \
    X(cublasSetStream_v2)                                                                          \
    X(cublasSetMathMode)                                                                           \
    X(cublasGetStatusString)                                                                       \
    X(cublasGemmEx_64)                                                                             \
    X(cublasGemmStridedBatchedEx_64)

/* Threads take turns, since a handle has one workspace. */
struct {
    std::mutex turn;
    bool is_loaded;
#define MEMBER(name) decltype(::name) *name;
    CUBLAS_FUNCTIONS(MEMBER)
} cublas;

tops_status load_cublas(tops_error *err)
{
    if (cublas.is_loaded)
        return TOPS_OK;
    char name[32];
    (void)snprintf(name, sizeof name, "libcublas.so.%d", CUBLAS_VER_MAJOR);
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
#define FIND(name) &&(cublas.name = reinterpret_cast<decltype(::name) *>(dlsym(library, #name)))
    cublas.is_loaded = library CUBLAS_FUNCTIONS(FIND);
    if (!cublas.is_loaded)
        return FAIL(TOPS_DEVICE_FAILURE, "products on cuda need cuBLAS, which did not load: %s",
                    dlerror());
    return TOPS_OK;
}

tops_status cublas_status(cublasStatus_t result, tops_error *err)
{
    if (result == CUBLAS_STATUS_SUCCESS)
        return TOPS_OK;
    const char *reason = cublas.cublasGetStatusString(result);
    if (result == CUBLAS_STATUS_ALLOC_FAILED || device_lacks(LEFT_TO_CUDA))
        return FAIL(TOPS_OUT_OF_MEMORY, "out of memory on cuda: cuBLAS has no room (%s)", reason);
    return FAIL(TOPS_DEVICE_FAILURE, "cuBLAS failed: %s", reason);
}

tops_status start_cublas(processor *on, tops_error *err)
{
    cuda_state &state = state_of(on);
    TRY(load_cublas(err));
    if (state.cublas)
        return TOPS_OK;
    TRY(require_room(on, LEFT_TO_CUDA / 2, err));
    cublasHandle_t handle;
    TRY(cublas_status(cublas.cublasCreate_v2(&handle), err));
    TRY(cublas_status(cublas.cublasSetStream_v2(handle, state.stream), err));
    /* The default mode has no TF32, but would let partial sums be added in 16 bits. */
    TRY(cublas_status(
        cublas.cublasSetMathMode(handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION), err));
    state.cublas = handle;
    return TOPS_OK;
}

cudaDataType cublas_type(tops_dtype dtype)
{
    switch (dtype) {
    case TOPS_FLOAT16:
        return CUDA_R_16F;
    case TOPS_BFLOAT16:
        return CUDA_R_16BF;
    case TOPS_FLOAT32:
        return CUDA_R_32F;
    case TOPS_FLOAT64:
        return CUDA_R_64F;
    case TOPS_COMPLEX64:
        return CUDA_C_32F;
    default:
        return CUDA_C_64F;
    }
}

template <typename T>
tops_status clear_product(processor *on, const matmul_job &job, tops_error *err)
{
    int64_t bytes = job.batches * job.rows * job.columns * (int64_t)sizeof(T);
    return cuda_status(cudaMemsetAsync(job.dst, 0, bytes, state_of(on).stream), err);
}

/* cuBLAS is column-major, so it is asked for the transpose: b x a. */
tops_status multiply_floats(processor *on, const matmul_job &job, tops_error *err)
{
    std::lock_guard<std::mutex> hold(cublas.turn);
    TRY(start_cublas(on, err));
    /* cuBLAS stores 16-bit products through tensor maps, which initcheck does not see. */
    if (state_of(on).is_watched && (job.dtype == TOPS_FLOAT16 || job.dtype == TOPS_BFLOAT16))
        TRY(clear_product<uint16_t>(on, job, err));
    /* Each is 1 and then 0, as complex numbers. */
    alignas(16) static const float FLOATS[] = {1, 0, 0, 0};
    alignas(16) static const double DOUBLES[] = {1, 0, 0, 0};
    bool is_double = job.dtype == TOPS_FLOAT64 || job.dtype == TOPS_COMPLEX128;
    const void *one = is_double ? (const void *)DOUBLES : FLOATS;
    const void *zero = is_double ? (const void *)(DOUBLES + 2) : FLOATS + 2;
    cublasComputeType_t sums = is_double ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F;
    cudaDataType type = cublas_type(job.dtype);
    cublasHandle_t handle = state_of(on).cublas;
    return cublas_status(job.batches == 1
                             ? cublas.cublasGemmEx_64(
                                   handle, CUBLAS_OP_N, CUBLAS_OP_N, job.columns, job.rows,
                                   job.inner, one, job.b, type, job.columns, job.a, type, job.inner,
                                   zero, job.dst, type, job.columns, sums, CUBLAS_GEMM_DEFAULT)
                             : cublas.cublasGemmStridedBatchedEx_64(
                                   handle, CUBLAS_OP_N, CUBLAS_OP_N, job.columns, job.rows,
                                   job.inner, one, job.b, type, job.columns, job.b_stride, job.a,
                                   type, job.inner, job.a_stride, zero, job.dst, type, job.columns,
                                   job.rows * job.columns, job.batches, sums, CUBLAS_GEMM_DEFAULT),
                         err);
}

constexpr int SIDE = WARP, WARPS = THREADS / WARP;

/* A block adds up one square of the product over one share of the inner axis. Sums of integers are
 * the same in any order, so the shares meet by atomics. */
template <typename T>
__global__ void __launch_bounds__(THREADS)
    integer_product_kernel(matmul_job job, int64_t shares, int64_t share_length)
{
    __shared__ T a_square[SIDE][SIDE], b_square[SIDE][SIDE];
    int64_t across = divide_up(job.columns, SIDE), down = divide_up(job.rows, SIDE);
    int64_t square = blockIdx.x / shares, batch = square / across / down;
    int64_t begin = blockIdx.x % shares * share_length,
            end = least(begin + share_length, job.inner);
    int lane = threadIdx.x % WARP, warp = threadIdx.x / WARP;
    int64_t top = square / across % down * SIDE, column = square % across * SIDE + lane;
    const T *a = static_cast<const T *>(job.a) + batch * job.a_stride;
    const T *b = static_cast<const T *>(job.b) + batch * job.b_stride;

    T sums[SIDE / WARPS] = {};
    for (int64_t first = begin; first < end; first += SIDE) {
#pragma unroll
        for (int i = warp; i < SIDE; i += WARPS) {
            bool in_a = top + i < job.rows && first + lane < end;
            bool in_b = first + i < end && column < job.columns;
            a_square[i][lane] = in_a ? a[(top + i) * job.inner + first + lane] : 0;
            b_square[i][lane] = in_b ? b[(first + i) * job.columns + column] : 0;
        }
        __syncthreads();
#pragma unroll 8
        for (int k = 0; k < SIDE; k++) {
#pragma unroll
            for (int i = 0; i < SIDE / WARPS; i++)
                sums[i] += a_square[warp + i * WARPS][k] * b_square[k][lane];
        }
        __syncthreads();
    }
    T *dst = static_cast<T *>(job.dst) + batch * job.rows * job.columns;
#pragma unroll
    for (int i = 0; i < SIDE / WARPS; i++) {
        int64_t row = top + warp + i * WARPS;
        if (row < job.rows && column < job.columns)
            atomicAdd(dst + row * job.columns + column, sums[i]);
    }
}

template <typename T>
tops_status multiply_integers(processor *on, const matmul_job &job, tops_error *err)
{
    int64_t squares = job.batches * divide_up(job.rows, SIDE) * divide_up(job.columns, SIDE);
    int64_t wanted = divide_up(state_of(on).resident_blocks, squares);
    int64_t share_length = divide_up(job.inner, wanted * SIDE) * SIDE;
    int64_t shares = divide_up(job.inner, share_length);
    TRY(clear_product<T>(on, job, err));
    return launch(on, err, integer_product_kernel<T>, {squares * shares}, job, shares,
                  share_length);
}

} // namespace

tops_status cuda_matmul(processor *on, const matmul_job &job, tops_error *err)
{
    if (job.dtype == TOPS_INT32)
        return multiply_integers<unsigned>(on, job, err);
    if (job.dtype == TOPS_INT64)
        return multiply_integers<unsigned long long>(on, job, err);
    return multiply_floats(on, job, err);
}
