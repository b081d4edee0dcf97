/* Converting and generating elements. */
#include "cpu/halves.h"
#include "cpu/primitives.h"

/* A conversion goes a batch at a time through the widest dtype of its source's kind, which holds
 * every value exactly. That takes 48 typed loops, where one for each pair would take 144. */
enum { CONVERT_BATCH = 256 };

typedef union {
    _Alignas(CACHE_LINE) int64_t integers[CONVERT_BATCH];
    double reals[2 * CONVERT_BATCH];
} wide_batch;

INLINE tops_dtype widest_like(tops_dtype dtype)
{
    if (dtype == TOPS_COMPLEX64 || dtype == TOPS_COMPLEX128)
        return TOPS_COMPLEX128;
    bool is_float = is_half(dtype) || dtype == TOPS_FLOAT32 || dtype == TOPS_FLOAT64;
    return is_float ? TOPS_FLOAT64 : TOPS_INT64;
}

INLINE void convert_run(tops_dtype to, tops_dtype from, void *restrict dst,
                        const void *restrict src, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        store_scalar(dst, to, i, number_at(src, from, i));
}

INLINE void widen(tops_dtype from, void *wide, const void *src, int64_t count)
{
    convert_run(widest_like(from), from, wide, src, count);
}

INLINE void narrow_from(tops_dtype from, tops_dtype to, void *dst, const void *wide, range batch,
                        int64_t *first_lost)
{
    int64_t count = range_size(batch), lost = 0;
    convert_run(to, from, dst, wide, count);
    if (!first_lost)
        return;
    for (int64_t i = 0; i < count; i++)
        lost += !dtype_holds(to, number_at(wide, from, i));
    for (int64_t i = 0; lost; i++) {
        if (!dtype_holds(to, number_at(wide, from, i))) {
            note_fault(first_lost, batch.begin + i);
            return;
        }
    }
}

INLINE void narrow(tops_dtype to, tops_dtype from, void *dst, const void *wide, range batch,
                   int64_t *first_lost)
{
    switch (from) {
        CONSTANT_CASE(TOPS_INT64, narrow_from, to, dst, wide, batch, first_lost)
        CONSTANT_CASE(TOPS_FLOAT64, narrow_from, to, dst, wide, batch, first_lost)
    default:
        narrow_from(TOPS_COMPLEX128, to, dst, wide, batch, first_lost);
    }
}

INLINE void convert_tile(const void *context, tile part)
{
    const convert_job *job = context;
    tops_dtype through = widest_like(job->src_dtype);
    int64_t src_bytes = tops_dtype_bytes(job->src_dtype),
            dst_bytes = tops_dtype_bytes(job->dst_dtype);
    wide_batch widened;

    for (int64_t at = part.rows.begin; at < part.rows.end; at += CONVERT_BATCH) {
        range batch = {at, least(at + CONVERT_BATCH, part.rows.end)};
        const void *src = (const char *)job->src + at * src_bytes;
        if (job->src_dtype != through) {
            WITH_DTYPE(widen, job->src_dtype, &widened, src, range_size(batch))
            src = &widened;
        }
        WITH_DTYPE(narrow, job->dst_dtype, through, (char *)job->dst + at * dst_bytes, src, batch,
                   job->first_lost)
    }
}
VECTORISED(convert_tile);

CPU_PRIMITIVE(convert)
{
    if (job->first_lost)
        *job->first_lost = NONE;
    run_tiles(tile_items(job->count, sizeof(double)), BEST(convert_tile), job);
    return TOPS_OK;
}

/* Generates a batch in the widest dtype of its kind, then converts it. */
INLINE void generate_batch(generator kind, generate_job job, range batch)
{
    job.kind = kind;
    bool is_integer = kind == GENERATE_INTEGER_RANGE || kind == GENERATE_INTEGERS;
    tops_dtype through = is_integer ? TOPS_INT64 : TOPS_FLOAT64;
    wide_batch made;
    for (int64_t i = 0; i < range_size(batch); i++)
        number_store(&made, through, i, generated_at(&job, batch.begin + i));
    convert_job narrowing = {.dst = (char *)job.dst + batch.begin * tops_dtype_bytes(job.dtype),
                             .src = &made,
                             .dst_dtype = job.dtype,
                             .src_dtype = through};
    BEST(convert_tile)(&narrowing, (tile){.rows = {0, range_size(batch)}});
}

INLINE void generate_tile(const void *context, tile part)
{
    const generate_job *job = context;
    for (int64_t at = part.rows.begin; at < part.rows.end; at += CONVERT_BATCH) {
        range batch = {at, least(at + CONVERT_BATCH, part.rows.end)};
        switch (job->kind) {
            CONSTANT_CASE(GENERATE_INTEGER_RANGE, generate_batch, *job, batch)
            CONSTANT_CASE(GENERATE_REAL_RANGE, generate_batch, *job, batch)
            CONSTANT_CASE(GENERATE_INTEGERS, generate_batch, *job, batch)
            CONSTANT_CASE(GENERATE_UNIFORM, generate_batch, *job, batch)
            CONSTANT_CASE(GENERATE_NORMAL, generate_batch, *job, batch)
        }
    }
}
VECTORISED(generate_tile);

CPU_PRIMITIVE(generate)
{
    /* A random number takes about as long as moving a cache line. */
    bool is_range = job->kind == GENERATE_INTEGER_RANGE || job->kind == GENERATE_REAL_RANGE;
    run_tiles(tile_items(job->count, is_range ? 8 : CACHE_LINE), BEST(generate_tile), job);
    return TOPS_OK;
}
