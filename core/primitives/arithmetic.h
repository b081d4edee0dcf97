/* Primitives that compute with elements, and so know dtypes. */
#ifndef TOPS_PRIMITIVES_ARITHMETIC_H
#define TOPS_PRIMITIVES_ARITHMETIC_H

#include "primitives/numbers.h"

/* Stores each number_at src in dst, by number_store. `first_lost`, unless it is NULL, gets the
 * first position whose value fails dtype_holds, or NONE. */
typedef struct {
    void *dst;
    const void *src;
    tops_dtype dst_dtype, src_dtype;
    int64_t count;
    int64_t *first_lost;
} convert_job;

/* dst[i] = a[i] x b[i] for each of the batches, where a is [rows, inner] and b [inner, columns].
 * A stride counts elements, and is 0 or a whole matrix. No size is 0; `inner` and `columns` fit
 * int32, and the pointers are aligned to 16 bytes. The dtype is floating, int32 or int64. Integers
 * wrap, and 16-bit floats add up in float32. */
typedef struct {
    void *dst;
    const void *a, *b;
    tops_dtype dtype;
    int64_t batches, rows, inner, columns, a_stride, b_stride;
} matmul_job;

#endif
