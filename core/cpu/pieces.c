/* A row here is some vectors, the last of which may run on into the next row. So the vectors of a
 * row are written from the last to the first, and the rows from the first to the last. */
#include "cpu/pieces.h"

#include "cpu/gather.h"
#include "cpu/lanes.h"

/* The rows that a loop takes at once. */
enum { GROUP = 4 };

/* A piece of so few rows is quickest in a plain loop, if the processor guesses where that ends. */
enum { FEW_ROWS = 4 };

typedef struct {
    const pieces *all;
    char *dst;
    const char *src, *other;
    tops_reduction pass;
} stage;

INLINE int64_t row_bytes_of(tops_dtype kind, const pieces *all)
{
    return all->width * kind_bytes(kind);
}

INLINE int64_t last_vector(int64_t row_bytes)
{
    return (row_bytes - 1) & -VECTOR_BYTES;
}

typedef struct {
    pieces *all;
    const fold_path *path;
    int64_t first;
} bounding;

INLINE void bounds_tile(const void *context, tile part)
{
    const bounding *work = context;
    const fold_path path = *work->path;
    int32_t *restrict bounds = work->all->bounds;
    int64_t count = work->all->count, first = work->first, start = work->all->steps.begin;
    (void)part;
    for (int64_t k = 1; k < count; k++)
        bounds[k] = (int32_t)(fold_bound(&path, first + k) - start);
    bool are_short = bounds[count] <= FEW_ROWS * count;
    int32_t changes = 0;
    for (int64_t k = 1; are_short && k < count; k++)
        changes += bounds[k + 1] - bounds[k] != bounds[k] - bounds[k - 1];
    work->all->are_predictable = are_short && changes < count / 4;
}
VECTORISED(bounds_tile);

void pieces_start(pieces *all, const fold_plan *plan, const fold_stretch *part, range some)
{
    const fold_path *path = &plan->path;
    all->kind = total_dtype(plan->job.terms.dtype);
    all->width = plan->job.terms.width;
    all->count = range_size(some);
    all->steps = piece_of((range){fold_bound(path, some.begin), fold_bound(path, some.end)}, part);
    all->bounds[0] = 0;
    all->bounds[all->count] = (int32_t)range_size(all->steps);
    BEST(bounds_tile)(&(bounding){all, path, some.begin}, NO_TILE);
}

/* ---- Reading ---- */

INLINE void weigh_as(tops_dtype kind, stage work)
{
    int64_t count = range_size(work.all->steps), row_bytes = row_bytes_of(kind, work.all);
    if (work.all->width == 1) {
        multiply_terms(kind, work.dst, work.src, work.other, count);
        return;
    }
    for (int64_t at = last_vector(row_bytes); at >= 0; at -= VECTOR_BYTES)
        for (int64_t step = 0; step < count; step++)
            store_lanes(work.dst + step * row_bytes + at,
                        lanes_scaled(kind, load_lanes(work.src + step * row_bytes + at),
                                     term_at(kind, work.other, step)));
}

INLINE void weigh_tile(const void *context, tile part)
{
    const stage *work = context;
    (void)part;
    WITH_KIND(weigh_as, work->all->kind, *work)
}
VECTORISED(weigh_tile);

static void gather_steps(const reduce_segments_job *job, range steps, void *dst)
{
    int64_t first_bad = NONE;
    gather_here(&(gather_rows_job){
        .dst = dst,
        .src = job->terms.src,
        .ids = ids_from(job->terms.ids, steps.begin),
        .count = range_size(steps),
        .outer = 1,
        .src_rows = job->src_rows,
        .row_bytes = job->terms.width * tops_dtype_bytes(job->terms.dtype),
        .first_bad = &first_bad,
    });
    if (first_bad != NONE && job->first_bad)
        note_fault(job->first_bad, steps.begin + first_bad);
}

const void *read_pieces(const pieces *all, const reduce_segments_job *job, term_run *room,
                        term_run *spare)
{
    const fold_terms *of = &job->terms;
    range elements = {all->steps.begin * all->width, all->steps.end * all->width};
    /* Each stage moves the terms to the other room, and the last must leave them in `room`. */
    term_run *unweighted = of->weights ? spare : room, *other = of->weights ? room : spare;
    const void *terms;
    if (of->ids.data) {
        void *gathered = of->dtype == all->kind ? unweighted : other;
        gather_steps(job, all->steps, gathered);
        terms = read_terms(gathered, of->dtype, (range){0, range_size(elements)}, unweighted);
    } else {
        terms = read_terms(of->src, of->dtype, elements, unweighted);
    }
    if (terms != unweighted && elements.end + SLACK_TERMS > of->of.total * all->width)
        terms = memcpy(unweighted, terms, range_size(elements) * kind_bytes(all->kind));
    if (!of->weights)
        return terms;
    const char *weights = (const char *)of->weights + all->steps.begin * kind_bytes(all->kind);
    BEST(weigh_tile)(&(stage){all, (char *)room, terms, .other = weights}, NO_TILE);
    return room;
}

/* ---- Folding ---- */

/* All of the lanes if `limit` is over `place`, and otherwise none, with no branch to guess. */
INLINE lane_mask all_if_over(int32_t limit, int32_t place)
{
    return (place - limit - (lane_mask){0}) >> 31;
}

/* Folds one vector of each of some rows. As in fold_run, the odd part comes first. */
INLINE lanes fold_down(fold_form form, const char *first, int32_t rows, int64_t stride)
{
    lanes nothing = every_lane(form.kind, pass_start(form.pass)), odd[GROUP];
    int32_t done = ((rows - 1) & (GROUP - 1)) + 1;
#pragma GCC unroll 4
    for (int k = 0; k < GROUP; k++)
        odd[k] = choose_lanes(all_if_over(done, k), load_terms(form, first + k * stride), nothing);
    lanes total =
        merge_lanes(form, merge_lanes(form, odd[0], odd[1]), merge_lanes(form, odd[2], odd[3]));
    for (const char *at = first + done * stride; done < rows; done += GROUP, at += GROUP * stride) {
#pragma GCC unroll 4
        for (int k = 0; k < GROUP; k++)
            __builtin_prefetch(at + k * stride + 2 * STREAM_LEAD);
        total = merge_lanes(form, total,
                            merge_lanes(form, merge_two(form, at, at + stride),
                                        merge_two(form, at + 2 * stride, at + 3 * stride)));
    }
    return total;
}

/* Folds pieces from the k-th on, while they have few rows. Gives the first that it leaves. */
INLINE int64_t fold_few(fold_form form, stage work, int64_t k, int64_t row_bytes, int64_t kept)
{
    const int32_t *bounds = work.all->bounds;
    const char *row = work.src + bounds[k] * row_bytes;
    for (int64_t count = work.all->count; k < count; k++) {
        int32_t rows = bounds[k + 1] - bounds[k];
        lanes total = load_terms(form, row);
        if (__builtin_expect(rows == 1, true)) {
            row += row_bytes;
        } else if (rows == 0) {
            total = load_lanes(work.other);
        } else if (rows <= FEW_ROWS) {
            for (row += row_bytes; rows > 1; rows--, row += row_bytes)
                total = merge_lanes(form, total, load_terms(form, row));
        } else {
            break;
        }
        memcpy(work.dst + k * row_bytes, &total, (size_t)kept);
    }
    return k;
}

/* One vector of the total of each piece. Arithmetic would change the bits of a lone NaN. */
INLINE void fold_each(bool is_flat, fold_form form, stage work, int64_t row_bytes)
{
    const int32_t *bounds = work.all->bounds;
    const int64_t count = work.all->count;
    const int64_t kept = __builtin_constant_p(row_bytes) ? row_bytes : VECTOR_BYTES;
    const bool are_predictable = work.all->are_predictable;
    for (int64_t k = 0; k < count; k++) {
        if (are_predictable && (k = fold_few(form, work, k, row_bytes, kept)) == count)
            break;
        const char *first = work.src + bounds[k] * row_bytes;
        int32_t rows = bounds[k + 1] - bounds[k];
        __builtin_prefetch(first + 2 * STREAM_LEAD);
        lanes total = is_flat ? fold_run(form, first, rows * row_bytes, row_bytes)
                              : fold_down(form, first, rows, row_bytes);
        total = choose_lanes(all_if_over(rows, 1), total,
                             load_terms(form, rows > 0 ? first : work.other));
        memcpy(work.dst + k * row_bytes, &total, (size_t)kept);
    }
}

INLINE void fold_with(tops_reduction pass, tops_dtype kind, simd_level simd, stage work)
{
    const fold_form form = {kind, pass, simd};
    const int64_t row_bytes = row_bytes_of(kind, work.all);
    if (work.all->width == 1)
        fold_each(true, form, work, kind_bytes(kind));
    else if (fills_vectors(row_bytes))
        fold_each(true, form, work, row_bytes);
    else
        for (int64_t at = last_vector(row_bytes); at >= 0; at -= VECTOR_BYTES)
            fold_each(false, form,
                      (stage){work.all, work.dst + at, work.src + at, .other = work.other},
                      row_bytes);
}

INLINE void fold_as(tops_dtype kind, simd_level simd,
                    stage work){WITH_PASS(fold_with, work.pass, kind, simd, work)}

INLINE void fold_tile(const void *context, tile part)
{
    const stage *work = context;
    WITH_KIND(fold_as, work->all->kind, part.simd, *work)
}
VECTORISED(fold_tile);

void fold_pieces(const pieces *all, tops_reduction pass, void *totals, const void *terms,
                 const void *empty)
{
    BEST(fold_tile)(&(stage){all, totals, terms, empty, pass}, NO_TILE);
}

/* Skips the spans of a run of numbers that do not hold its extreme. */
INLINE int64_t skip_to_extreme(tops_dtype kind, const void *terms, range run, term extreme)
{
    const int span = SPAN_BYTES / kind_bytes(kind);
    for (; range_size(run) > span; run.begin += span) {
        int matches = 0;
#pragma GCC unroll 1
        for (int i = 0; i < span; i++)
            matches += term_matches(kind, term_at(kind, terms, run.begin + i), extreme);
        if (matches)
            break;
    }
    return run.begin;
}

INLINE void locate_as(tops_dtype kind, stage work)
{
    const int64_t width = work.all->width;
    for (int64_t k = 0, i = 0; k < work.all->count; k++) {
        range run = {work.all->bounds[k], work.all->bounds[k + 1]};
        for (int64_t column = 0; column < width; column++, i++) {
            term extreme = term_at(kind, work.other, i);
            int64_t at = width == 1 ? skip_to_extreme(kind, work.src, run, extreme) : run.begin;
            while (at < run.end &&
                   !term_matches(kind, term_at(kind, work.src, at * width + column), extreme))
                at++;
            ((int64_t *)work.dst)[i] = work.all->steps.begin + at;
        }
    }
}

INLINE void locate_tile(const void *context, tile part)
{
    const stage *work = context;
    (void)part;
    WITH_KIND(locate_as, work->all->kind, *work)
}
VECTORISED(locate_tile);

void locate_in_pieces(const pieces *all, int64_t *steps, const void *terms, const void *totals)
{
    BEST(locate_tile)(&(stage){all, (char *)steps, terms, .other = totals}, NO_TILE);
}

/* ---- A result for each step ---- */

INLINE void repeat_lanes(char *at, const char *end, int64_t stride, lanes repeated)
{
    do {
#pragma GCC unroll 4
        for (int k = 0; k < GROUP; k++, at += stride)
            store_lanes(at, repeated);
    } while (at < end);
}

INLINE lanes repeat_row(int64_t row_bytes, const char *row)
{
    if (row_bytes < 16) {
        int32_t narrow;
        int64_t wide;
        memcpy(&narrow, row, sizeof narrow);
        memcpy(&wide, row, sizeof wide);
        return row_bytes == 4 ? (lanes)(narrow - (lane_mask){0}) : (lanes)(wide - (long_lanes){0});
    }
    lanes v = load_lanes(row);
    return (lanes){v[0], v[1], v[2], v[3], v[0], v[1], v[2], v[3]};
}

INLINE void spread_tile(const void *context, tile part)
{
    const stage work = *(const stage *)context;
    const int64_t row_bytes = row_bytes_of(work.all->kind, work.all), count = work.all->count;
    const int32_t *bounds = work.all->bounds;
    (void)part;
    for (int64_t at = last_vector(row_bytes); at >= 0; at -= VECTOR_BYTES) {
        for (int64_t k = 0; k < count; k++) {
            char *first = work.dst + bounds[k] * row_bytes + at;
            const char *end = work.dst + bounds[k + 1] * row_bytes;
            const char *total = work.src + k * row_bytes + at;
            if (fills_vectors(row_bytes))
                repeat_lanes(first, end, VECTOR_BYTES, repeat_row(row_bytes, total));
            else
                repeat_lanes(first, end, row_bytes, load_lanes(total));
        }
    }
}
VECTORISED(spread_tile);

void spread_over_pieces(const pieces *all, void *terms, const void *totals)
{
    BEST(spread_tile)(&(stage){all, terms, .src = totals}, NO_TILE);
}

/* Each sum waits for the one before, so the steps of a group are added among themselves first. */
INLINE void sum_along(tops_dtype kind, char *dst, const char *src, range bytes, int64_t stride,
                      lanes before)
{
    lanes nothing = every_lane(kind, pass_start(TOPS_SUM)), sum = nothing;
    int64_t at = bytes.begin;
    do {
        lanes within = nothing;
        __builtin_prefetch(src + at + 2 * STREAM_LEAD);
#pragma GCC unroll 4
        for (int k = 0; k < GROUP; k++, at += stride) {
            within = lanes_plus(kind, within, load_lanes(src + at));
            store_lanes(dst + at, lanes_plus(kind, before, lanes_plus(kind, sum, within)));
        }
        sum = lanes_plus(kind, sum, within);
    } while (at < bytes.end);
}

/* The same for single numbers, which are often in runs too short for so large a group. */
INLINE void sum_along_numbers(tops_dtype kind, void *dst, const void *src, range run, term before)
{
    term sum = pass_start(TOPS_SUM);
    int64_t at = run.begin;
    do {
        term within = pass_start(TOPS_SUM);
#pragma GCC unroll 2
        for (int k = 0; k < GROUP / 2; k++, at++) {
            within = term_plus(within, term_at(kind, src, at));
            term_store(kind, dst, at, term_plus(before, term_plus(sum, within)));
        }
        sum = term_plus(sum, within);
    } while (at < run.end);
}

INLINE void sum_along_as(tops_dtype kind, stage work)
{
    const int64_t row_bytes = row_bytes_of(kind, work.all), count = work.all->count;
    const int32_t *bounds = work.all->bounds;
    if (work.all->width == 1) {
        sum_along_numbers(kind, work.dst, work.src, (range){0, bounds[1]},
                          term_at(kind, work.other, 0));
        for (int64_t k = 1; k < count; k++)
            sum_along_numbers(kind, work.dst, work.src, (range){bounds[k], bounds[k + 1]},
                              pass_start(TOPS_SUM));
        return;
    }
    for (int64_t at = last_vector(row_bytes); at >= 0; at -= VECTOR_BYTES) {
        lanes before = load_lanes(work.other + at);
        for (int64_t k = 0; k < count; k++, before = every_lane(kind, pass_start(TOPS_SUM)))
            sum_along(kind, work.dst + at, work.src + at,
                      (range){bounds[k] * row_bytes, bounds[k + 1] * row_bytes}, row_bytes, before);
    }
}

INLINE void sum_along_tile(const void *context, tile part)
{
    const stage *work = context;
    (void)part;
    WITH_KIND(sum_along_as, work->all->kind, *work)
}
VECTORISED(sum_along_tile);

void sum_along_pieces(const pieces *all, void *sums, const void *terms, const void *before)
{
    BEST(sum_along_tile)(&(stage){all, sums, terms, .other = before}, NO_TILE);
}
