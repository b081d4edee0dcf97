/* Adding up rows in float32, a block of columns at a time, with the totals in registers. Few
 * instructions a row let many rows be on their way from memory, which is what a lookup waits for.
 */
#include "cpu/folds.h"

enum { LANES = SUM_ROWS_WIDTH, VECTORS = 8, BLOCK_COLUMNS = LANES * VECTORS };

typedef float floats __attribute__((vector_size(LANES * sizeof(float))));
typedef uint32_t words __attribute__((vector_size(LANES * sizeof(uint32_t))));
typedef uint16_t halves __attribute__((vector_size(LANES * sizeof(uint16_t))));

#ifdef __x86_64__
FOR_AVX2 static inline void widen_float16(floats *loaded, const char *from)
{
    *loaded = _mm256_cvtph_ps(_mm_loadu_si128((const __m128i *)from));
}
#endif

INLINE void load_floats(tops_dtype dtype, simd_level simd, floats *loaded, const char *from)
{
#ifdef __x86_64__
    if (dtype == TOPS_FLOAT16 && simd >= SIMD_AVX2) {
        widen_float16(loaded, from);
        return;
    }
#endif
    (void)simd;
    if (dtype == TOPS_FLOAT32) {
        memcpy(loaded, from, sizeof *loaded);
    } else if (dtype == TOPS_BFLOAT16) {
        halves bits;
        memcpy(&bits, from, sizeof bits);
        *loaded = (floats)(__builtin_convertvector(bits, words) << 16);
    } else {
        for (int i = 0; i < LANES; i++)
            (*loaded)[i] = float16_to_float(((const uint16_t *)from)[i]);
    }
}

/* In a block that is not full, vectors that would pass its end overlap the last one, and come to
 * the same sums. */
INLINE void sum_block(bool is_full, tops_dtype dtype, row_folder *folder, tile part)
{
    const fold_terms *terms = &folder->job->terms;
    const int64_t bytes = dtype == TOPS_FLOAT32 ? 4 : 2;
    const int64_t last = (is_full ? BLOCK_COLUMNS : range_size(part.columns)) - LANES;
    const int64_t skipped = part.columns.begin - folder->columns.begin;
    const char *const *rows = folder->rows + (part.rows.begin - folder->first_step);
    const float *weights = terms->weights ? (const float *)terms->weights + part.rows.begin : NULL;
    bool is_aligned = ((uintptr_t)terms->src | terms->width * bytes) % CACHE_LINE == 0;
    floats sums[VECTORS];
#pragma GCC unroll 8
    for (int k = 0; k < VECTORS; k++)
        sums[k] = -(floats){0};
    for (int64_t i = 0; i < range_size(part.rows); i++) {
        const char *row = rows[i] + skipped * bytes;
        const char *ahead = rows[i + STEPS_AHEAD] + skipped * bytes;
        __asm__(""
                : "+r"(row)); /* or GCC gives each vector an offset of its own, and spills them */
        for (int64_t column = 0; column < BLOCK_COLUMNS; column += CACHE_LINE / bytes)
            __builtin_prefetch(ahead + least(column, last) * bytes);
        if (!is_aligned)
            __builtin_prefetch(ahead + (last + LANES) * bytes - 1);
#pragma GCC unroll 8
        for (int k = 0; k < VECTORS; k++) {
            floats loaded;
            load_floats(dtype, part.simd, &loaded, row + least(k * LANES, last) * bytes);
            sums[k] += loaded * (weights ? weights[i] : 1);
        }
    }
    float *totals = folder->totals.f32 + skipped;
#pragma GCC unroll 8
    for (int k = 0; k < VECTORS; k++) {
        floats sum = sums[k];
        memcpy(totals + least(k * LANES, last), &sum, sizeof sum);
    }
}

INLINE void sum_blocks(tops_dtype dtype, row_folder *folder, tile part)
{
    const range all = folder->columns;
    for (int64_t first = all.begin; first < all.end; first += BLOCK_COLUMNS) {
        part.columns =
            (range){least(first, all.end - LANES), least(first + BLOCK_COLUMNS, all.end)};
        WITH_FLAG(sum_block, range_size(part.columns) == BLOCK_COLUMNS, dtype, folder, part);
    }
}

INLINE void sum_tile(const void *context, tile part)
{
    row_folder *folder = (row_folder *)context;
    part.rows = folder->steps;
    switch (folder->job->terms.dtype) {
        CONSTANT_CASE(TOPS_FLOAT16, sum_blocks, folder, part)
        CONSTANT_CASE(TOPS_BFLOAT16, sum_blocks, folder, part)
    default:
        sum_blocks(TOPS_FLOAT32, folder, part);
    }
}
VECTORISED(sum_tile);

void sum_rows(row_folder *folder)
{
    BEST(sum_tile)(folder, (tile){0});
}
