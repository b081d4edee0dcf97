/* Dot products of pairs of rows. A sum has a lane for each number of a vector whose size is the
 * same with any instructions, so that all add alike. */
#include "cpu/bytes.h"
#include "cpu/primitives.h"

/* Rows are fetched this many pairs ahead, as far as their first bytes; the processor does the rest.
 */
enum { VECTOR_BYTES = 32, AHEAD = 24, FETCHED_BYTES = 512 };

INLINE void fetch_ahead(const dot_rows_job *job, int64_t i, int64_t row_bytes)
{
    if (i + AHEAD >= job->count)
        return;
    const char *row = (const char *)job->b + id_at(job->b_ids, i + AHEAD) * row_bytes;
    prefetch_bytes(row, least(row_bytes, FETCHED_BYTES));
}

/* A complex number is two `parts`. The lanes of `straight` then hold re x re and im x im in turn,
 * and those of `crossed` re x im and im x re. */
#define DEFINE_DOTS(name, type, parts)                                                             \
    INLINE void name(const dot_rows_job *job, range pairs)                                         \
    {                                                                                              \
        typedef __typeof__(type) number;                                                           \
        enum { LANES = VECTOR_BYTES / sizeof(number), PARTS = (parts) };                           \
        int64_t width = job->width * PARTS, whole = width - width % LANES;                         \
        for (int64_t i = pairs.begin; i < pairs.end; i++) {                                        \
            fetch_ahead(job, i, (int64_t)sizeof(number) * width);                                  \
            const number *a = (const number *)job->a + id_at(job->a_ids, i) * width;               \
            const number *b = (const number *)job->b + id_at(job->b_ids, i) * width;               \
            number __attribute__((vector_size(VECTOR_BYTES))) x, y, straight = {0}, crossed = {0}; \
            for (int64_t k = 0; k < whole; k += LANES) {                                           \
                memcpy(&x, a + k, sizeof x);                                                       \
                memcpy(&y, b + k, sizeof y);                                                       \
                straight += x * y;                                                                 \
                __typeof__(y) swapped = y;                                                         \
                for (int lane = 0; lane < LANES && PARTS == 2; lane++)                             \
                    swapped[lane] = y[lane ^ 1];                                                   \
                crossed += x * swapped;                                                            \
            }                                                                                      \
            number real = 0, imag = 0;                                                             \
            for (int lane = 0; lane < LANES; lane += 2) {                                          \
                real += PARTS == 2 ? straight[lane] - straight[lane + 1]                           \
                                   : straight[lane] + straight[lane + 1];                          \
                imag += crossed[lane] + crossed[lane + 1];                                         \
            }                                                                                      \
            for (int64_t k = whole; k < width; k += PARTS) {                                       \
                real += PARTS == 2 ? a[k] * b[k] - a[k + 1] * b[k + 1] : a[k] * b[k];              \
                imag += PARTS == 2 ? a[k] * b[k + 1] + a[k + 1] * b[k] : 0;                        \
            }                                                                                      \
            ((number *)job->dst)[i * PARTS] = real;                                                \
            if (PARTS == 2)                                                                        \
                ((number *)job->dst)[i * PARTS + 1] = imag;                                        \
        }                                                                                          \
    }

DEFINE_DOTS(dot_int32, uint32_t, 1)
DEFINE_DOTS(dot_int64, uint64_t, 1)
DEFINE_DOTS(dot_float32, float, 1)
DEFINE_DOTS(dot_float64, double, 1)
DEFINE_DOTS(dot_complex64, float, 2)
DEFINE_DOTS(dot_complex128, double, 2)

INLINE void dot_tile(const void *context, tile part)
{
    const dot_rows_job *job = context;
    if (job->dtype == TOPS_FLOAT32)
        dot_float32(job, part.rows);
    else if (job->dtype == TOPS_FLOAT64)
        dot_float64(job, part.rows);
    else if (job->dtype == TOPS_INT32)
        dot_int32(job, part.rows);
    else if (job->dtype == TOPS_INT64)
        dot_int64(job, part.rows);
    else if (job->dtype == TOPS_COMPLEX64)
        dot_complex64(job, part.rows);
    else
        dot_complex128(job, part.rows);
}
VECTORISED(dot_tile);

CPU_PRIMITIVE(dot_rows)
{
    int64_t row_bytes = job->width * tops_dtype_bytes(job->dtype);
    run_tiles(tile_items(job->count, row_bytes + CACHE_LINE), BEST(dot_tile), job);
    return TOPS_OK;
}
