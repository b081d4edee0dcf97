/* A sparse matrix times a vector. Rows are too short and too uneven for a loop each, whose end the
 * processor would guess wrong. So one loop multiplies a chunk of entries, whatever their rows, and
 * each row then adds up its products under a mask. */
#include "cpu/bytes.h"
#include "cpu/folds.h"

enum {
    CHUNK = 256,
    LEAD = 2 * STREAM_LEAD,
    GROUP = 4,
    VECTOR_BYTES = 32,
    SPAN_BYTES = 2 * VECTOR_BYTES
};

typedef float floats __attribute__((vector_size(VECTOR_BYTES)));
typedef double doubles __attribute__((vector_size(VECTOR_BYTES)));
typedef int32_t bits __attribute__((vector_size(VECTOR_BYTES)));
typedef float float_group __attribute__((vector_size(GROUP * sizeof(float))));
typedef double double_group __attribute__((vector_size(GROUP * sizeof(double))));

/* A sum reads up to a span past its last product. */
typedef TERM_ARRAY(CHUNK + SPAN_BYTES / sizeof(float)) chunk;

/* Narrow ids load in pairs, since loads are what this waits for. Trusted ids are not negative. */
INLINE void load_group(bool wide, int64_t group[GROUP], const void *ids, int64_t step)
{
#pragma GCC unroll 2
    for (int i = 0; i < GROUP; i += 2) {
        uint64_t pair;
        memcpy(&pair, (const char *)ids + (step + i) * (wide ? 8 : 4), sizeof pair);
        group[i] = (int64_t)(wide ? pair : pair & UINT32_MAX);
        group[i + 1] = wide ? ((const int64_t *)ids)[step + i + 1] : (int64_t)(pair >> 32);
    }
}

INLINE void multiply_group(bool wide, tops_dtype kind, const fold_terms *terms, int64_t step,
                           void *products)
{
    int64_t ids[GROUP];
    load_group(wide, ids, terms->ids.data, step);
    if (kind == TOPS_FLOAT32) {
        const float *x = terms->src;
        float_group weights, found = {x[ids[0]], x[ids[1]], x[ids[2]], x[ids[3]]};
        memcpy(&weights, (const float *)terms->weights + step, sizeof weights);
        *(float_group *)products = weights * found;
    } else {
        const double *x = terms->src;
        double_group weights, found = {x[ids[0]], x[ids[1]], x[ids[2]], x[ids[3]]};
        memcpy(&weights, (const double *)terms->weights + step, sizeof weights);
        *(double_group *)products = weights * found;
    }
}

INLINE void multiply_chunk(bool wide, tops_dtype kind, const fold_terms *terms, range steps,
                           chunk *products)
{
    const int64_t bytes = kind_bytes(kind), line = CACHE_LINE / (wide ? 8 : bytes);
    const id_array ids = ids_as(terms->ids, wide);
    int64_t step = steps.begin;
    for (; step + line <= steps.end; step += line) {
        __builtin_prefetch((const char *)ids_from(ids, step).data + LEAD);
        __builtin_prefetch((const char *)terms->weights + step * bytes + LEAD);
#pragma GCC unroll 4
        for (int64_t i = 0; i < line; i += GROUP)
            multiply_group(wide, kind, terms, step + i,
                           (char *)products + (step + i - steps.begin) * bytes);
    }
    for (; step < steps.end; step++)
        term_store(kind, products, step - steps.begin,
                   term_times(term_at(kind, terms->weights, step),
                              term_at(kind, terms->src, id_at(ids, step))));
}

/* Doubles travel as the bits of floats. */
INLINE void add_vector(tops_dtype kind, floats *sum, const floats *more)
{
    *sum = kind == TOPS_FLOAT32 ? *sum + *more : (floats)((doubles)*sum + (doubles)*more);
}

/* The lanes are the same for any vector instructions. */
INLINE term sum_run(tops_dtype kind, const chunk *products, range run)
{
    static const int32_t MASKS[2 * SPAN_BYTES / sizeof(int32_t)] = {-1, -1, -1, -1, -1, -1, -1, -1,
                                                                    -1, -1, -1, -1, -1, -1, -1, -1};
    const char *at = (const char *)products + run.begin * kind_bytes(kind);
    int64_t left = range_size(run) * kind_bytes(kind);
    floats sums[2], loaded;
    /* The odd part comes first. It is the whole of a run that fits a span, even an empty one. */
    int64_t odd = left - (left - 1) / SPAN_BYTES * SPAN_BYTES;
#pragma GCC unroll 2
    for (int64_t half = 0; half < 2; half++) {
        bits mask;
        memcpy(&mask, (const char *)MASKS + SPAN_BYTES - odd + half * VECTOR_BYTES, sizeof mask);
        memcpy(&loaded, at + half * VECTOR_BYTES, sizeof loaded);
        sums[half] = (floats)((bits)loaded & mask);
    }
    for (int64_t done = odd; done < left; done += SPAN_BYTES) {
#pragma GCC unroll 2
        for (int64_t half = 0; half < 2; half++) {
            memcpy(&loaded, at + done + half * VECTOR_BYTES, sizeof loaded);
            add_vector(kind, &sums[half], &loaded);
        }
    }
    add_vector(kind, &sums[0], &sums[1]);
    if (kind == TOPS_FLOAT64) {
        doubles sum = (doubles)sums[0];
        sum += (doubles){sum[2], sum[3], sum[0], sum[1]};
        return (term){.f64 = sum[0] + sum[1]};
    }
    floats all = sums[0];
    float_group sum = (float_group){all[0], all[1], all[2], all[3]} +
                      (float_group){all[4], all[5], all[6], all[7]};
    sum += (float_group){sum[2], sum[3], sum[2], sum[3]};
    return (term){.f32 = sum[0] + sum[1]};
}

INLINE void multiply_stretch(bool wide_bounds, tops_dtype kind, const fold_plan *plan,
                             const fold_stretch *part)
{
    const fold_terms terms = plan->job.terms;
    const id_array ends = ids_from(ids_as(terms.of.bounds, wide_bounds), 1);
    void *dst = plan->job.dst;
    chunk products = {0};
    term carried = {0}; /* by the segment, from earlier chunks */
    int64_t segment = part->first, start = part->start, open = part->open;
    do {
        int64_t stop = least(start + CHUNK, part->stop), begin = 0;
        WITH_FLAG(multiply_chunk, terms.ids.wide, kind, &terms, (range){start, stop}, &products);
        for (; segment < open && id_at(ends, segment) <= stop; segment++) {
            int64_t end = id_at(ends, segment) - start;
            term_store(kind, dst, segment,
                       term_plus(carried, sum_run(kind, &products, (range){begin, end})));
            carried = (term){0};
            begin = end;
        }
        carried = term_plus(carried, sum_run(kind, &products, (range){begin, stop - start}));
        start = stop;
    } while (start < part->stop);

    /* The first segment's piece went to dst, which no other stretch writes, and the join mends it.
     */
    if (plan->path.cuts_segments && part->first < open)
        plan->heads[part->index].real = term_real(kind, term_at(kind, dst, part->first));
    if (plan->path.cuts_segments)
        plan->tails[part->index].real = term_real(kind, carried);
}

INLINE void products_tile(const void *context, tile part)
{
    const fold_plan *plan = context;
    bool wide_bounds = plan->path.of.bounds.wide;
    for (int64_t index = part.rows.begin; index < part.rows.end; index++) {
        const fold_stretch steps = stretch_at(plan, index);
        if (plan->job.terms.dtype == TOPS_FLOAT32)
            WITH_FLAG(multiply_stretch, wide_bounds, TOPS_FLOAT32, plan, &steps);
        else
            WITH_FLAG(multiply_stretch, wide_bounds, TOPS_FLOAT64, plan, &steps);
    }
}
VECTORISED(products_tile);

void sum_products(const void *plan, tile part)
{
    BEST(products_tile)(plan, part);
}
