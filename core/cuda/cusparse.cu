/* cuSPARSE is loaded on first use. */
#include "cuda/cusparse.cuh"

#include "cuda/trial.cuh"
#include "cuda/vectors.cuh"
#include "primitives/products.h"

#include <cusparse.h>
#include <dlfcn.h>
#include <map>
#include <mutex>

namespace
{

#define CUSPARSE_FUNCTIONS(X)                                                                      \
    X(cusparseCreate)                                                                              \
    X(cusparseSetStream)                                                                           \
    X(cusparseGetErrorString)                                                                      \
    X(cusparseCreateConstCsr)                                                                      \
    X(cusparseDestroySpMat)                                                                        \
    X(cusparseCreateDnVec)                                                                         \
    X(cusparseDestroyDnVec)                                                                        \
    X(cusparseCreateDnMat)                                                                         \
    X(cusparseDestroyDnMat)                                                                        \
    X(cusparseSpMV_bufferSize)                                                                     \
    X(cusparseSpMV_preprocess)                                                                     \
    X(cusparseSpMM_preprocess)                                                                     \
    X(cusparseSpMV)                                                                                \
    X(cusparseSpMM_bufferSize)                                                                     \
    X(cusparseSpMM)

/* Threads take turns with a device's handle. */
struct {
    std::mutex turn;
    bool is_loaded;
    std::map<processor *, cusparseHandle_t> handles;
#define MEMBER(name) decltype(::name) *name;
    CUSPARSE_FUNCTIONS(MEMBER)
} library;

tops_status load_cusparse(tops_error *err)
{
    if (library.is_loaded)
        return TOPS_OK;
    char name[32];
    (void)snprintf(name, sizeof name, "libcusparse.so.%d", CUSPARSE_VER_MAJOR);
    void *opened = dlopen(name, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
#define FIND(name) &&(library.name = reinterpret_cast<decltype(::name) *>(dlsym(opened, #name)))
    library.is_loaded = opened CUSPARSE_FUNCTIONS(FIND);
    if (!library.is_loaded)
        return FAIL(TOPS_DEVICE_FAILURE,
                    "sparse products on cuda need cuSPARSE, which did not load: %s", dlerror());
    return TOPS_OK;
}

tops_status cusparse_status(cusparseStatus_t result, tops_error *err)
{
    if (result == CUSPARSE_STATUS_SUCCESS)
        return TOPS_OK;
    return FAIL(result == CUSPARSE_STATUS_ALLOC_FAILED ? TOPS_OUT_OF_MEMORY : TOPS_DEVICE_FAILURE,
                "cuSPARSE failed: %s", library.cusparseGetErrorString(result));
}

#define CUSPARSE_TRY(...) TRY(cusparse_status(library.__VA_ARGS__, err))

/* One product, and the descriptors that it has made. */
struct call {
    const reduce_segments_job &job;
    cudaDataType type;
    const void *one, *zero;
    scratch<char> work;
    cusparseHandle_t handle = nullptr;
    cusparseConstSpMatDescr_t matrix = nullptr;
    cusparseDnVecDescr_t vectors[2] = {};
    cusparseDnMatDescr_t matrices[2] = {};

    /* What keeping the descriptor and a preprocessed buffer with the matrix would gain. It leaks,
     * and knows a matrix only by its address and sizes, so it serves a timing and nothing else. */
    template <typename Run, typename Preprocess, typename Multiply>
    tops_status run_kept(Run run, Preprocess preprocess, Multiply multiply, size_t bytes,
                         tops_error *err)
    {
        static struct {
            const void *ids;
            int64_t total, width;
            cusparseConstSpMatDescr_t matrix;
            void *buffer;
        } kept;
        const fold_terms &terms = job.terms;
        if (kept.ids != terms.ids.data || kept.total != terms.of.total ||
            kept.width != terms.width) {
            kept = {terms.ids.data, terms.of.total, terms.width, matrix, nullptr};
            CUDA_TRY(cudaMalloc(&kept.buffer, bytes + 16));
            TRY(run(preprocess, kept.buffer));
        } else {
            library.cusparseDestroySpMat(matrix);
            matrix = kept.matrix;
        }
        tops_status status = run(multiply, kept.buffer);
        matrix = nullptr;
        return status;
    }

    ~call()
    {
        if (matrix)
            library.cusparseDestroySpMat(matrix);
        for (int i = 0; i < 2; i++) {
            if (vectors[i])
                library.cusparseDestroyDnVec(vectors[i]);
            if (matrices[i])
                library.cusparseDestroyDnMat(matrices[i]);
        }
    }

    tops_status by_vector(tops_error *err)
    {
        CUSPARSE_TRY(cusparseCreateDnVec(&vectors[0], job.src_rows, (void *)job.terms.src, type));
        CUSPARSE_TRY(cusparseCreateDnVec(&vectors[1], job.terms.of.count, job.dst, type));
        auto run = [&](auto function, auto last) {
            return cusparse_status(function(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, one, matrix,
                                            vectors[0], zero, vectors[1], type,
                                            CUSPARSE_SPMV_CSR_ALG2, last),
                                   err);
        };
        size_t bytes;
        TRY(run(library.cusparseSpMV_bufferSize, &bytes));
        if (trial_is(job.terms.width, "cusparse-kept"))
            return run_kept(run, library.cusparseSpMV_preprocess, library.cusparseSpMV, bytes, err);
        TRY(work.allocate((int64_t)bytes, err));
        return run(library.cusparseSpMV, work.data());
    }

    tops_status by_matrix(tops_error *err)
    {
        int64_t width = job.terms.width;
        CUSPARSE_TRY(cusparseCreateDnMat(&matrices[0], job.src_rows, width, width,
                                         (void *)job.terms.src, type, CUSPARSE_ORDER_ROW));
        CUSPARSE_TRY(cusparseCreateDnMat(&matrices[1], job.terms.of.count, width, width, job.dst,
                                         type, CUSPARSE_ORDER_ROW));
        auto run = [&](auto function, auto last) {
            return cusparse_status(function(handle, CUSPARSE_OPERATION_NON_TRANSPOSE,
                                            CUSPARSE_OPERATION_NON_TRANSPOSE, one, matrix,
                                            matrices[0], zero, matrices[1], type,
                                            CUSPARSE_SPMM_CSR_ALG3, last),
                                   err);
        };
        size_t bytes;
        TRY(run(library.cusparseSpMM_bufferSize, &bytes));
        if (trial_is(job.terms.width, "cusparse-kept"))
            return run_kept(run, library.cusparseSpMM_preprocess, library.cusparseSpMM, bytes, err);
        TRY(work.allocate((int64_t)bytes, err));
        return run(library.cusparseSpMM, work.data());
    }
};

} // namespace

bool suits_cusparse(const reduce_segments_job &job)
{
    /* Its SpMM has been reported to give zeros for over a million columns. */
    constexpr int64_t MOST_COLUMNS = 1 << 16;
    const fold_terms &terms = job.terms;
    return is_float_product(&job) && terms.ids.wide == terms.of.bounds.wide && terms.of.total > 0 &&
           terms.width <= MOST_COLUMNS &&
           greatest(terms.of.count, job.src_rows) * terms.width < INT32_MAX &&
           terms.of.total <= terms.of.count * job.src_rows &&
           common_unit((uintptr_t)terms.src, (uintptr_t)terms.ids.data, (uintptr_t)terms.weights,
                       (uintptr_t)terms.of.bounds.data, (uintptr_t)job.dst) == VECTOR_BYTES;
}

tops_status multiply_by_cusparse(processor *on, const reduce_segments_job &job, tops_error *err)
{
    std::lock_guard<std::mutex> hold(library.turn);
    TRY(load_cusparse(err));
    cusparseHandle_t &handle = library.handles[on];
    if (!handle)
        CUSPARSE_TRY(cusparseCreate(&handle));
    CUSPARSE_TRY(cusparseSetStream(handle, state_of(on).stream));

    static const float FLOAT_ONE = 1;
    static const double DOUBLE_ONE = 1, ZERO = 0;
    const fold_terms &terms = job.terms;
    bool is_double = terms.dtype == TOPS_FLOAT64;
    call product{job,
                 is_double ? CUDA_R_64F : CUDA_R_32F,
                 is_double ? (const void *)&DOUBLE_ONE : &FLOAT_ONE,
                 &ZERO,
                 scratch<char>(on),
                 handle};
    cusparseIndexType_t ids = terms.ids.wide ? CUSPARSE_INDEX_64I : CUSPARSE_INDEX_32I;
    CUSPARSE_TRY(cusparseCreateConstCsr(
        &product.matrix, terms.of.count, job.src_rows, terms.of.total, terms.of.bounds.data,
        terms.ids.data, terms.weights, ids, ids, CUSPARSE_INDEX_BASE_ZERO, product.type));
    return terms.width == 1 ? product.by_vector(err) : product.by_matrix(err);
}
