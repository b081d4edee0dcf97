/* Adding up rows of floats, a block of columns at a time, with the totals in registers. Few
 * instructions a row let many rows be on their way from memory, which is what a lookup waits for.
 */
#include "cpu/bytes.h"
#include "cpu/folds.h"
#include "cpu/halves.h"

enum { VECTOR_BYTES = 32, LANES = VECTOR_BYTES / sizeof(float), MOST_VECTORS = 8 };
enum { STREAM_WIDTH = 128 };

typedef float floats __attribute__((vector_size(VECTOR_BYTES)));
typedef double doubles __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t words __attribute__((vector_size(LANES * sizeof(uint32_t))));
typedef uint16_t halves __attribute__((vector_size(LANES * sizeof(uint16_t))));

#ifdef __x86_64__
FOR_AVX2 static inline void widen_float16(floats *loaded, const char *from)
{
    *loaded = _mm256_cvtph_ps(_mm_loadu_si128((const __m128i *)from));
}
#endif

/* What a loop is compiled for. Where the columns are too few for a vector, each has one lane. */
typedef struct {
    tops_dtype dtype;
    simd_level simd;
    int64_t lanes, vectors;
    bool is_full; /* the block has `vectors` times `lanes` columns */
} block_form;

/* A form uses one of these. Doubles travel as the bits of floats. */
typedef struct {
    floats vector;
    term lone;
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

INLINE void load_vector(block_form form, floats *loaded, const char *from)
{
#ifdef __x86_64__
    if (form.dtype == TOPS_FLOAT16 && form.simd >= SIMD_AVX2) {
        widen_float16(loaded, from);
        return;
    }
#endif
    if (form.dtype == TOPS_BFLOAT16) {
        halves bits;
        memcpy(&bits, from, sizeof bits);
        *loaded = (floats)(__builtin_convertvector(bits, words) << 16);
    } else if (form.dtype == TOPS_FLOAT16) {
        for (int i = 0; i < LANES; i++)
            (*loaded)[i] = float16_to_float(((const uint16_t *)from)[i]);
    } else {
        memcpy(loaded, from, sizeof *loaded);
    }
}

INLINE void add_lanes(block_form form, lane_sums *sums, const char *from, term weight)
{
    if (form.lanes == 1) {
        sums->lone = term_plus(sums->lone, term_times(term_at(form.dtype, from, 0), weight));
        return;
    }
    floats loaded;
    load_vector(form, &loaded, from);
    if (form.dtype == TOPS_FLOAT64)
        sums->vector = (floats)((doubles)sums->vector + (doubles)loaded * weight.f64);
    else
        sums->vector += loaded * weight.f32;
}

INLINE void store_lanes(block_form form, char *to, const lane_sums *sums)
{
    floats vector = sums->vector;
    if (form.lanes == 1)
        term_store(form.dtype, to, 0, sums->lone);
    else
        memcpy(to, &vector, sizeof vector);
}

/* For scattered rows, stopping at the second-level cache measures up to twice as fast. */
INLINE void prefetch_line(const char *line)
{
    __builtin_prefetch(line, 0, 2);
}

/* `columns` count from the folder's first. In a block that is not full, vectors that would pass its
 * end overlap the last one, and come to the same sums. */
INLINE void sum_block(block_form form, const row_folder *folder, range steps, range columns,
                      char *totals)
{
    const fold_terms *terms = &folder->job->terms;
    const tops_dtype kind = total_dtype(form.dtype);
    const int64_t bytes = float_bytes(form.dtype), most = form.vectors * form.lanes;
    const int64_t last = (form.is_full ? most : range_size(columns)) - form.lanes;
    const char *const *rows = folder->rows;
    const void *weights = terms->weights;
    const int64_t origin = folder->first_step, steps_ahead = folder->steps_ahead;
    bool is_aligned = ((uintptr_t)terms->src | terms->width * bytes) % CACHE_LINE == 0;
    lane_sums sums[MOST_VECTORS];
#pragma GCC unroll 8
    for (int k = 0; k < form.vectors; k++)
        sums[k] = (lane_sums){kind == TOPS_FLOAT64 ? (floats) - (doubles){0} : -(floats){0},
                              pass_start(TOPS_SUM)};
    for (int64_t step = steps.begin; step < steps.end; step++) {
        const char *row = rows[step - origin] + columns.begin * bytes;
        const char *ahead = rows[step - origin + steps_ahead] + columns.begin * bytes;
        /* Otherwise GCC gives each vector an offset of its own, and spills them. */
        __asm__("" : "+r"(row));
#pragma GCC unroll 4
        for (int64_t column = 0; column < most; column += CACHE_LINE / bytes)
            prefetch_line(ahead + least(column, last) * bytes);
        if (!is_aligned)
            prefetch_line(ahead + (last + form.lanes) * bytes - 1);
        term weight = weights ? term_at(kind, weights, step) : real_term(1);
#pragma GCC unroll 8
        for (int k = 0; k < form.vectors; k++)
            add_lanes(form, &sums[k], row + least(k * form.lanes, last) * bytes, weight);
    }
#pragma GCC unroll 8
    for (int k = 0; k < form.vectors; k++)
        store_lanes(form, totals + (columns.begin + least(k * form.lanes, last)) * kind_bytes(kind),
                    &sums[k]);
}

/* With the fewest vectors, of 2, 4 or 8, that cover the columns. */
INLINE void sum_columns(block_form form, const row_folder *folder, range steps, range columns,
                        char *totals)
{
    int64_t count = range_size(columns), lanes = form.lanes;
    if (lanes > 1 && count == MOST_VECTORS * lanes)
        sum_block((block_form){form.dtype, form.simd, lanes, MOST_VECTORS, true}, folder, steps,
                  columns, totals);
    else if (count > 4 * lanes)
        sum_block((block_form){form.dtype, form.simd, lanes, MOST_VECTORS, false}, folder, steps,
                  columns, totals);
    else if (count > 2 * lanes)
        sum_block((block_form){form.dtype, form.simd, lanes, 4, false}, folder, steps, columns,
                  totals);
    else
        sum_block((block_form){form.dtype, form.simd, lanes, 2, false}, folder, steps, columns,
                  totals);
}

INLINE void sum_segments(block_form form, const summing *work)
{
    const row_folder *folder = work->folder;
    const int64_t width = range_size(folder->columns), most = MOST_VECTORS * form.lanes;
    const int64_t bytes = kind_bytes(total_dtype(form.dtype));
    const int64_t stride = folder->job->terms.width * bytes;
    char *totals = work->totals;
    for (int64_t segment = 0; segment < work->count; segment++, totals += stride) {
        range steps = {id_at(work->bounds, segment), id_at(work->bounds, segment + 1)};
        if (work->count > 1)
            prefetch_bytes(totals + greatest(stride, STREAM_LEAD), width * bytes);
        if (range_size(steps) == 0)
            memset(totals, 0, width * bytes);
        for (int64_t first = 0; range_size(steps) > 0 && first < width; first += most)
            sum_columns(form, folder, steps,
                        (range){least(first, width - form.lanes), least(first + most, width)},
                        totals);
    }
}

INLINE void sum_as(tops_dtype dtype, const summing *work, simd_level simd)
{
    int64_t lanes = VECTOR_BYTES / kind_bytes(total_dtype(dtype));
    if (is_half(dtype) || range_size(work->folder->columns) >= lanes)
        sum_segments((block_form){.dtype = dtype, .simd = simd, .lanes = lanes}, work);
    else
        sum_segments((block_form){.dtype = dtype, .simd = simd, .lanes = 1}, work);
}

INLINE void sum_tile(const void *context, tile part)
{
    const summing work = *(const summing *)context;
    WITH_FLOAT_DTYPE(sum_as, work.folder->job->terms.dtype, &work, part.simd)
}
VECTORISED(sum_tile);

bool can_sum_rows(const row_folder *folder)
{
    const fold_terms *terms = &folder->job->terms;
    if (first_pass(folder->job->op) != TOPS_SUM || total_dtype(terms->dtype) == TOPS_INT64)
        return false;
    if (terms->ids.data && !is_half(terms->dtype))
        return true;
    /* Long rows of float32 that lie in order stream better whole than a block at a time. */
    bool streams = terms->dtype == TOPS_FLOAT32 && terms->width > STREAM_WIDTH;
    return terms->dtype != TOPS_FLOAT64 && range_size(folder->columns) >= LANES && !streams;
}

void sum_rows(const row_folder *folder, id_array bounds, int64_t count, void *totals)
{
    BEST(sum_tile)(&(summing){folder, bounds, count, totals}, (tile){0});
}
