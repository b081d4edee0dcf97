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

/* Divides each row of `width` real floats by its divisor. dst may be src. */
typedef struct {
    void *dst;
    const void *src;
    tops_dtype dtype;
    id_array divisors;
    int64_t rows, width;
} divide_rows_job;

/* A quotient in double rounds to the same narrower float as one in that float's own precision. */
PORTABLE void divide_element(const divide_rows_job *job, int64_t i)
{
    double divisor = (double)id_at(job->divisors, i / job->width);
    number_store(job->dst, job->dtype, i,
                 real_scalar(number_at(job->src, job->dtype, i).real / divisor));
}

typedef enum { REDUCE_SUM, REDUCE_MIN, REDUCE_MAX } reduction;

/* Reduces each segment of src's rows of `width` real numbers to one row of the same dtype. No
 * segment is empty. Integer sums wrap, a sum of booleans is their "or", 16-bit floats add up in
 * float32, and NaN spreads through min and max. The order of a sum depends on the bounds alone. */
typedef struct {
    void *dst;
    const void *src;
    tops_dtype dtype;
    int64_t width;
    segments of;
    reduction op;
} reduce_segments_job;

#endif
