/* OpenBLAS, loaded on first use and without threads of its own. */
#ifndef TOPS_CPU_BLAS_H
#define TOPS_CPU_BLAS_H

#include "error.h"

/* It has buffers for a fixed number of callers at once, which is at least this. */
enum { BLAS_MOST_THREADS = 48 };

/* dst = a x b, for row-major matrices. The rows of b and of dst are `pitch` elements apart. */
typedef struct {
    void *dst;
    const void *a, *b;
    int rows, inner, columns, pitch;
} matrix_product;

tops_status blas_load(tops_error *err);

/* After blas_load, for float32, float64 and the complex dtypes. It runs on the calling thread. */
void blas_multiply(tops_dtype dtype, const matrix_product *p);

#endif
