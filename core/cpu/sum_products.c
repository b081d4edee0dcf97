/* A sparse matrix times a vector. Rows are too short and too uneven for a loop each, whose end the
 * processor would guess wrong. So one loop multiplies a chunk of entries, whatever their rows, and
 * each row then adds up its products under a mask. */
#include "cpu/folds.h"
#include "cpu/lanes.h"

enum { CHUNK = 256, LEAD = 2 * STREAM_LEAD, GROUP = 4 };
enum { REGULAR_LENGTH = 6, REGULAR_SAMPLE = 256 };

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

INLINE term product_at(bool wide, tops_dtype kind, const fold_terms *terms, int64_t step)
{
    return term_times(term_at(kind, terms->weights, step),
                      term_at(kind, terms->src, id_at(ids_as(terms->ids, wide), step)));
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
        term_store(kind, products, step - steps.begin, product_at(wide, kind, terms, step));
}

INLINE term sum_run(tops_dtype kind, const chunk *products, range run)
{
    return first_lane(fold_run((fold_form){.kind = kind, .pass = TOPS_SUM},
                               (const char *)products + run.begin * kind_bytes(kind),
                               range_size(run) * kind_bytes(kind), kind_bytes(kind)));
}

/* Whether the rows are short, and nearly all as long as the one before. */
INLINE bool has_regular_rows(id_array bounds, const fold_stretch *part)
{
    int64_t rows = part->open - part->first, changes = 0;
    if (part->stop - part->start > REGULAR_LENGTH * rows)
        return false;
    for (int64_t i = part->first + 1; i < part->first + least(rows, REGULAR_SAMPLE); i++)
        changes +=
            id_at(bounds, i + 1) - id_at(bounds, i) != id_at(bounds, i) - id_at(bounds, i - 1);
    return changes < REGULAR_SAMPLE / 16;
}

/* There the processor learns where a loop for each row ends. Gives the sum of the open piece. */
INLINE term sum_by_rows(bool wide, tops_dtype kind, id_array ends, const fold_plan *plan,
                        const fold_stretch *part)
{
    const fold_terms terms = plan->job.terms;
    void *dst = plan->job.dst;
    for (int64_t segment = part->first, step = part->start, open = part->open;; segment++) {
        term sum = {0};
        for (int64_t end = segment < open ? id_at(ends, segment) : part->stop; step < end; step++) {
            /* Vectorising so short a loop would slow it. */
            __asm__("" : "+r"(step));
            sum = term_plus(sum, product_at(wide, kind, &terms, step));
        }
        if (segment == open)
            return sum;
        term_store(kind, dst, segment, sum);
    }
}

/* Likewise, for any rows. */
INLINE term sum_by_chunks(tops_dtype kind, id_array ends, const fold_plan *plan,
                          const fold_stretch *part)
{
    const fold_terms terms = plan->job.terms;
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
    return carried;
}

INLINE void multiply_stretch(bool wide_bounds, tops_dtype kind, const fold_plan *plan,
                             const fold_stretch *part)
{
    const id_array bounds = ids_as(plan->path.of.bounds, wide_bounds), ends = ids_from(bounds, 1);
    term carried = has_regular_rows(bounds, part)
                       ? WITH_FLAG(sum_by_rows, plan->job.terms.ids.wide, kind, ends, plan, part)
                       : sum_by_chunks(kind, ends, plan, part);
    /* The first piece went to dst, which no other stretch writes, and the join mends it. */
    if (plan->path.cuts_segments && part->first < part->open)
        plan->heads[part->index].real = term_real(kind, term_at(kind, plan->job.dst, part->first));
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
