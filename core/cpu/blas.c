#include "cpu/blas.h"

#include <cblas.h>
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>

#define BLAS_FUNCTIONS(X) X(sgemm) X(dgemm) X(cgemm) X(zgemm) X(sgemv) X(dgemv) X(cgemv) X(zgemv)

#define MEMBER(name) __typeof__(cblas_##name) *(name);
static struct {
    BLAS_FUNCTIONS(MEMBER)
} blas;

static phrase failure;

/* As it loads, OpenBLAS starts a thread for each further processor that the caller may run on. */
static void *open_on_one_processor(const char *name)
{
    cpu_set_t allowed, one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    bool is_pinned = sched_getaffinity(0, sizeof allowed, &allowed) == 0 &&
                     sched_setaffinity(0, sizeof one, &one) == 0;
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (is_pinned)
        (void)sched_setaffinity(0, sizeof allowed, &allowed);
    return library;
}

static void load(void)
{
    void *library = open_on_one_processor("libopenblas.so.0");
    void (*set_threads)(int) = library ? dlsym(library, "openblas_set_num_threads") : NULL;
#define FIND(name) &&(blas.name = dlsym(library, "cblas_" #name))
    if (set_threads BLAS_FUNCTIONS(FIND))
        set_threads(1); /* in case the process had loaded it already */
    else
        (void)snprintf(failure.text, sizeof failure.text, "%s", dlerror());
}

tops_status blas_load(tops_error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, load);
    if (*failure.text)
        return FAIL(TOPS_DEVICE_FAILURE,
                    "products on the cpu need OpenBLAS (Debian's libopenblas0), which did not "
                    "load: %s",
                    failure.text);
    return TOPS_OK;
}

/* With one row or one column, gemv saves the copy that gemm makes of the matrix. */
#define MULTIPLY(gemm, gemv, one, zero)                                                            \
    if (p->pitch == 1)                                                                             \
        gemv(CblasRowMajor, CblasNoTrans, p->rows, p->inner, one, p->a, p->inner, p->b, 1, zero,   \
             p->dst, 1);                                                                           \
    else if (p->rows == 1)                                                                         \
        gemv(CblasRowMajor, CblasTrans, p->inner, p->columns, one, p->b, p->pitch, p->a, 1, zero,  \
             p->dst, 1);                                                                           \
    else                                                                                           \
        gemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, p->rows, p->columns, p->inner, one, p->a,  \
             p->inner, p->b, p->pitch, zero, p->dst, p->pitch);

void blas_multiply(tops_dtype dtype, const matrix_product *p)
{
    static const float ONE_FLOAT[] = {1, 0}, ZERO_FLOAT[] = {0, 0};
    static const double ONE_DOUBLE[] = {1, 0}, ZERO_DOUBLE[] = {0, 0};
    /* gemv scales its output by zero, and some versions keep any NaN that was there. */
    if (p->pitch == 1 || p->rows == 1)
        memset(p->dst, 0, (size_t)p->rows * p->columns * tops_dtype_bytes(dtype));
    switch (dtype) {
    case TOPS_FLOAT32:
        MULTIPLY(blas.sgemm, blas.sgemv, 1, 0)
        break;
    case TOPS_FLOAT64:
        MULTIPLY(blas.dgemm, blas.dgemv, 1, 0)
        break;
    case TOPS_COMPLEX64:
        MULTIPLY(blas.cgemm, blas.cgemv, ONE_FLOAT, ZERO_FLOAT)
        break;
    default:
        MULTIPLY(blas.zgemm, blas.zgemv, ONE_DOUBLE, ZERO_DOUBLE)
    }
}
