/* Between the elements of any real dtype and the terms of a fold. */
#include "cpu/terms.h"

#include "cpu/halves.h"

/* Each kernel here moves the tile's rows of one side, and the other side from its start. */
typedef struct {
    void *dst;
    const void *src;
    tops_dtype dtype;
} transfer;

INLINE term element_at(const void *src, tops_dtype dtype, int64_t i)
{
    tops_scalar value = number_at(src, dtype, i);
    return (term){(float)value.real, value.real, value.integer};
}

INLINE void read_as(tops_dtype dtype, void *restrict dst, const void *src, range elements)
{
    for (int64_t i = 0; i < range_size(elements); i++)
        term_store(total_dtype(dtype), dst, i, element_at(src, dtype, elements.begin + i));
}

INLINE void read_tile(const void *context, tile part)
{
    const transfer *move = context;
    WITH_REAL_DTYPE(read_as, move->dtype, move->dst, move->src, part.rows)
}
VECTORISED(read_tile);

const void *read_terms(const void *src, tops_dtype dtype, range elements, void *room)
{
    if (dtype == total_dtype(dtype))
        return (const char *)src + elements.begin * kind_bytes(dtype);
    BEST(read_tile)(&(transfer){room, src, dtype}, (tile){.rows = elements});
    return room;
}

INLINE void gather_as(tops_dtype dtype, const reduce_segments_job *job, range steps,
                      void *restrict dst)
{
    tops_dtype kind = total_dtype(dtype);
    for (int64_t step = steps.begin; step < steps.end; step++) {
        term value = element_at(job->terms.src, dtype, row_of_step(job, step));
        if (job->terms.weights)
            value = term_times(value, term_at(kind, job->terms.weights, step));
        term_store(kind, dst, step - steps.begin, value);
    }
}

const void *read_steps(const reduce_segments_job *job, range steps, term_run *room)
{
    if (!job->terms.ids.data && !job->terms.weights)
        return read_terms(job->terms.src, job->terms.dtype, steps, room);
    WITH_REAL_DTYPE(gather_as, job->terms.dtype, job, steps, room)
    return room;
}

INLINE void write_as(tops_dtype dtype, void *restrict dst, const void *terms, range elements)
{
    tops_dtype kind = total_dtype(dtype);
    for (int64_t i = 0; i < range_size(elements); i++) {
        term value = term_at(kind, terms, i);
        if (is_half(dtype))
            store_float(dst, dtype, elements.begin + i, value.f32);
        else if (dtype != kind)
            number_store(dst, dtype, elements.begin + i, integer_scalar(value.i64));
    }
}

INLINE void write_tile(const void *context, tile part)
{
    const transfer *move = context;
    WITH_REAL_DTYPE(write_as, move->dtype, move->dst, move->src, part.rows)
}
VECTORISED(write_tile);

void write_terms(void *dst, tops_dtype dtype, range elements, const void *terms)
{
    if (dtype == total_dtype(dtype))
        memcpy((char *)dst + elements.begin * kind_bytes(dtype), terms,
               range_size(elements) * kind_bytes(dtype));
    else
        BEST(write_tile)(&(transfer){dst, terms, dtype}, (tile){.rows = elements});
}

INLINE void exponentiate_tile(const void *context, tile part)
{
    const transfer *move = context;
    float *floats = move->dst;
    double *doubles = move->dst;
    if (move->dtype == TOPS_FLOAT32)
        for (int64_t i = 0; i < part.rows.end; i++)
            floats[i] = float_exp(floats[i]);
    else
        for (int64_t i = 0; i < part.rows.end; i++)
            doubles[i] = double_exp(doubles[i]);
}
VECTORISED(exponentiate_tile);

void exponentiate(tops_dtype kind, void *terms, int64_t count)
{
    BEST(exponentiate_tile)(&(transfer){terms, terms, kind}, (tile){.rows = {0, count}});
}
