/* Adding up rows of floats, a block of columns at a time, with the totals in registers. Few
 * instructions a row let many rows be on their way from memory, which is what a lookup waits for.
 */
#include "cpu/folds.h"
#include "cpu/halves.h"
#include "cpu/lanes.h"

enum { MOST_VECTORS = 8, STREAM_WIDTH = 128 };

typedef float line_floats __attribute__((vector_size(CACHE_LINE)));
typedef double line_doubles __attribute__((vector_size(CACHE_LINE)));
typedef uint32_t words __attribute__((vector_size(FLOAT_LANES * sizeof(uint32_t))));
typedef uint16_t halves __attribute__((vector_size(FLOAT_LANES * sizeof(uint16_t))));

#ifdef __x86_64__
FOR_AVX2 static inline void widen_float16(lanes *loaded, const char *from)
{
    *loaded = _mm256_cvtph_ps(_mm_loadu_si128((const __m128i *)from));
}

FOR_AVX512 static inline void widen_line(tops_dtype dtype, line_floats *loaded, const char *from)
{
    __m256i bits = _mm256_loadu_si256((const __m256i *)from);
    *loaded = dtype == TOPS_FLOAT16 ? _mm512_cvtph_ps(bits)
                                    : (__m512)_mm512_slli_epi32(_mm512_cvtepu16_epi32(bits), 16);
}
#endif

/* What a loop is compiled for. */
typedef struct {
    tops_dtype dtype;
    simd_level simd;
    int64_t vector_bytes, vectors;
    int64_t whole; /* so many of the vectors are sure to lie within the block */
} block_form;

/* A form uses one of these. Each column is summed in order, so both come to the same bits. */
typedef struct {
    lanes vector;
    line_floats line;
} lane_sums;

typedef struct {
    const row_folder *folder;
    id_array bounds;
    int64_t count;
    char *totals;
} summing;

INLINE int64_t float_bytes(tops_dtype dtype)
{
    return is_half(dtype) ? 2 : kind_bytes(dtype);
}

INLINE int64_t lanes_in(block_form form)
{
    return form.vector_bytes / kind_bytes(total_dtype(form.dtype));
}

INLINE lanes load_widened(block_form form, const char *from)
{
    lanes loaded = {0};
#ifdef __x86_64__
    if (form.dtype == TOPS_FLOAT16 && form.simd >= SIMD_AVX2) {
        widen_float16(&loaded, from);
        return loaded;
    }
#endif
    if (form.dtype == TOPS_BFLOAT16) {
        halves bits;
        memcpy(&bits, from, sizeof bits);
        return (lanes)(__builtin_convertvector(bits, words) << 16);
    }
    if (form.dtype != TOPS_FLOAT16)
        return load_lanes(from);
    for (int i = 0; i < FLOAT_LANES; i++)
        loaded[i] = float16_to_float(((const uint16_t *)from)[i]);
    return loaded;
}

INLINE void add_weighted(block_form form, lane_sums *sums, const char *from, term weight)
{
    tops_dtype kind = total_dtype(form.dtype);
    if (form.vector_bytes == VECTOR_BYTES) {
        sums->vector =
            lanes_plus(kind, sums->vector, lanes_scaled(kind, load_widened(form, from), weight));
        return;
    }
    line_floats loaded = {0};
    if (!is_half(form.dtype))
        memcpy(&loaded, from, sizeof loaded);
#ifdef __x86_64__
    else
        widen_line(form.dtype, &loaded, from);
#endif
    if (kind == TOPS_FLOAT64)
        sums->line = (line_floats)((line_doubles)sums->line + (line_doubles)loaded * weight.f64);
    else
        sums->line += loaded * weight.f32;
}

INLINE void store_sums(block_form form, char *to, const lane_sums *sums)
{
    line_floats line = sums->line;
    if (form.vector_bytes == VECTOR_BYTES)
        store_lanes(to, sums->vector);
    else
        memcpy(to, &line, sizeof line);
}

/* The column where a vector starts. Any that would pass the block's end start at `last`, and come
 * to the same sums as those that they overlap. */
INLINE int64_t vector_start(block_form form, int64_t k, int64_t last)
{
    return k < form.whole ? k * lanes_in(form) : least(k * lanes_in(form), last);
}

/* `columns` count from the folder's first. */
INLINE void sum_block(block_form form, const row_folder *folder, range steps, range columns,
                      char *totals)
{
    const fold_terms *terms = &folder->job->terms;
    const tops_dtype kind = total_dtype(form.dtype);
    const int64_t bytes = float_bytes(form.dtype), most = form.vectors * lanes_in(form);
    const int64_t last = range_size(columns) - lanes_in(form);
    const char *const *rows = folder->rows;
    const void *weights = terms->weights;
    const int64_t origin = folder->first_step, steps_ahead = folder->steps_ahead;
    bool is_aligned = ((uintptr_t)terms->src | terms->width * bytes) % CACHE_LINE == 0;
    lane_sums sums[MOST_VECTORS];
#pragma GCC unroll 8
    for (int k = 0; k < form.vectors; k++)
        sums[k] = (lane_sums){every_lane(kind, pass_start(TOPS_SUM)),
                              kind == TOPS_FLOAT64 ? (line_floats) - (line_doubles){0}
                                                   : -(line_floats){0}};
    for (int64_t step = steps.begin; step < steps.end; step++) {
        const char *row = rows[step - origin] + columns.begin * bytes;
        const char *ahead = rows[step - origin + steps_ahead] + columns.begin * bytes;
        /* Otherwise GCC gives each vector an offset of its own, and spills them. */
        __asm__("" : "+r"(row));
        if (steps_ahead) {
#pragma GCC unroll 8
            for (int64_t column = 0; column < most; column += CACHE_LINE / bytes)
                prefetch_scattered(ahead +
                                   vector_start(form, column / lanes_in(form), last) * bytes);
            if (!is_aligned)
                prefetch_scattered(ahead + (last + lanes_in(form)) * bytes - 1);
        }
        term weight = weights ? term_at(kind, weights, step) : real_term(1);
#pragma GCC unroll 8
        for (int k = 0; k < form.vectors; k++)
            add_weighted(form, &sums[k], row + vector_start(form, k, last) * bytes, weight);
    }
#pragma GCC unroll 8
    for (int k = 0; k < form.vectors; k++)
        store_sums(form, totals + (columns.begin + vector_start(form, k, last)) * kind_bytes(kind),
                   &sums[k]);
}

INLINE block_form with_vectors(block_form form, int64_t vectors, int64_t whole)
{
    return (block_form){form.dtype, form.simd, form.vector_bytes, vectors, whole};
}

/* With the fewest vectors, of those that it is compiled for, that cover the columns. */
INLINE void sum_columns(block_form form, const row_folder *folder, range steps, range columns,
                        char *totals)
{
    int64_t count = range_size(columns), each = lanes_in(form);
    if (form.simd == SIMD_AVX512 && form.vector_bytes == VECTOR_BYTES)
        count = 2 * each; /* more would be summed by the line, so the others need not be compiled */
    if (count > 6 * each)
        sum_block(with_vectors(form, MOST_VECTORS, 6), folder, steps, columns, totals);
    else if (count > 4 * each)
        sum_block(with_vectors(form, 6, 4), folder, steps, columns, totals);
    else if (count > 3 * each)
        sum_block(with_vectors(form, 4, 3), folder, steps, columns, totals);
    else if (count > 2 * each)
        sum_block(with_vectors(form, 3, 2), folder, steps, columns, totals);
    else
        sum_block(with_vectors(form, 2, 1), folder, steps, columns, totals);
}

INLINE void sum_segments(block_form form, const summing *work)
{
    const row_folder *folder = work->folder;
    const int64_t width = range_size(folder->columns), most = MOST_VECTORS * lanes_in(form);
    const int64_t bytes = kind_bytes(total_dtype(form.dtype));
    const int64_t stride = folder->job->terms.width * bytes;
    char *totals = work->totals;
    for (int64_t segment = 0; segment < work->count; segment++, totals += stride) {
        range steps = {id_at(work->bounds, segment), id_at(work->bounds, segment + 1)};
        if (work->count > 1)
            prefetch_bytes(totals + greatest(stride, STREAM_LEAD), width * bytes);
        if (range_size(steps) == 0)
            for (int64_t at = 0; at < width * bytes; at += VECTOR_BYTES)
                store_lanes(totals + least(at, width * bytes - VECTOR_BYTES), (lanes){0});
        for (int64_t first = 0; range_size(steps) > 0 && first < width; first += most)
            sum_columns(form, folder, steps,
                        (range){least(first, width - lanes_in(form)), least(first + most, width)},
                        totals);
    }
}

/* For gathered rows that are shorter than a vector. */
INLINE void sum_short_rows(tops_dtype kind, simd_level simd, const summing *work)
{
    const row_folder *folder = work->folder;
    const fold_terms terms = folder->job->terms;
    const int64_t bytes = range_size(folder->columns) * kind_bytes(kind);
    const int64_t origin = folder->first_step, steps_ahead = folder->steps_ahead;
    for (int64_t segment = 0; segment < work->count; segment++) {
        range steps = {id_at(work->bounds, segment), id_at(work->bounds, segment + 1)};
        lanes sum = every_lane(kind, real_term(range_size(steps) > 0 ? -0.0 : 0.0));
        for (int64_t step = steps.begin; step < steps.end; step++) {
            prefetch_scattered(folder->rows[step - origin + steps_ahead]);
            lanes row = load_short(simd, folder->rows[step - origin], bytes);
            if (terms.weights)
                row = lanes_scaled(kind, row, term_at(kind, terms.weights, step));
            sum = lanes_plus(kind, sum, row);
        }
        store_short(simd, work->totals + segment * terms.width * kind_bytes(kind), sum, bytes);
    }
}

INLINE void sum_as(tops_dtype dtype, const summing *work, simd_level simd)
{
    int64_t bytes = range_size(work->folder->columns) * kind_bytes(total_dtype(dtype));
    if (!is_half(dtype) && bytes < VECTOR_BYTES)
        sum_short_rows(dtype, simd, work);
    else if (bytes > CACHE_LINE && simd == SIMD_AVX512)
        sum_segments((block_form){.dtype = dtype, .simd = simd, .vector_bytes = CACHE_LINE}, work);
    else
        sum_segments((block_form){.dtype = dtype, .simd = simd, .vector_bytes = VECTOR_BYTES},
                     work);
}

INLINE void sum_tile(const void *context, tile part)
{
    const summing work = *(const summing *)context;
    WITH_FLOAT_DTYPE(sum_as, work.folder->job->terms.dtype, &work, part.simd)
}
VECTORISED(sum_tile);

bool can_sum_rows(const reduce_segments_job *job, range columns)
{
    const fold_terms *terms = &job->terms;
    if (first_pass(job->op) != TOPS_SUM || total_dtype(terms->dtype) == TOPS_INT64)
        return false;
    if (terms->ids.data)
        return is_half(terms->dtype) ? range_size(columns) >= FLOAT_LANES : terms->width > 1;
    if (terms->dtype == TOPS_FLOAT64 || range_size(columns) <= FLOAT_LANES)
        return false;
    /* Of rows that lie in order, narrow ones in short segments fold faster as pieces. Long ones of
     * float32 in long segments stream better whole than a block at a time. */
    if (terms->of.total <= ROWS_AT_ONCE * terms->of.count)
        return terms->width > NARROW_TERMS;
    return terms->dtype != TOPS_FLOAT32 || terms->width <= STREAM_WIDTH;
}

void sum_rows(const row_folder *folder, id_array bounds, int64_t count, void *totals)
{
    BEST(sum_tile)(&(summing){folder, bounds, count, totals}, NO_TILE);
}
