/* What reducing and scanning segments share. A tile's rows are stretches of the fold's path. */
#ifndef TOPS_CPU_FOLDS_H
#define TOPS_CPU_FOLDS_H

#include "cpu/memory.h"
#include "cpu/terms.h"

/* The total of some steps, whatever their kind and the reduction. */
typedef struct {
    union {
        double real;
        int64_t integer;
    };
    union {
        double exps;  /* for a logsumexp, the sum of exp(term - real) */
        int64_t step; /* where the extreme is */
    };
} subtotal;

typedef struct {
    reduce_segments_job job;
    fold_path path;
    /* If segments are cut, a row for each stretch: the whole total of one that began earlier and
     * ends in it, and the total so far of the one that ends later. */
    subtotal *heads, *tails;
    int64_t *befores; /* segments_before each stretch, if that takes a search */
} fold_plan;

/* Reduces a job that has segments and columns; without a dst, only those that are cut. The plan
 * points into `memory`. */
tops_status fold_stretches(processor *on, const reduce_segments_job *job, scratch *memory,
                           fold_plan *plan, tops_error *err);

tiling fold_tiling(const fold_plan *plan);

/* The kernel for a plan of one column that is_float_product. Its stretches may be of any length. */
kernel sum_products;

INLINE fold_stretch stretch_at(const fold_plan *plan, int64_t index)
{
    const fold_path *path = &plan->path;
    if (plan->befores)
        return stretch_between(path, index, plan->befores[index], plan->befores[index + 1]);
    return stretch_between(path, index, segments_before(path, index),
                           segments_before(path, index + 1));
}

INLINE range fold_extent(const fold_path *path, int64_t segment)
{
    return (range){fold_bound(path, segment), fold_bound(path, segment + 1)};
}

INLINE range piece_of(range extent, const fold_stretch *part)
{
    return range_overlap(extent, (range){part->start, part->stop});
}

INLINE range range_from(range span, int64_t origin)
{
    return (range){span.begin - origin, span.end - origin};
}

INLINE bool is_cut(const fold_stretch *part, int64_t segment, range extent)
{
    return segment == part->open || extent.begin < part->start;
}

/* The segments of a stretch that it holds whole. */
INLINE range whole_segments(const fold_path *path, const fold_stretch *part)
{
    range whole = {part->first + (fold_bound(path, part->first) < part->start), part->open};
    return (range){whole.begin, greatest(whole.begin, whole.end)};
}

/* Folds some columns of wide rows, a piece at a time. */
enum { ROWS_AT_ONCE = 4, MOST_AHEAD = 96, MOST_ROWS = 2048 };

typedef struct {
    term_row totals; /* of the first pass */
    term_row extras; /* the sums of exps, or as int64 the steps of the extremes */
    term_row nothing, rooms[ROWS_AT_ONCE];
    const reduce_segments_job *job;
    range columns, steps;
    char *exps; /* if not NULL, a logsumexp leaves its exps here, in rows as long as the job's */
    int64_t first_step, steps_ahead; /* of `rows` */
    /* Where the columns lie for each step of a stretch, and for those that it prefetches. */
    const char *rows[MOST_ROWS + MOST_AHEAD];
} row_folder;

void row_folder_start(row_folder *folder, const reduce_segments_job *job, range columns);
/* Goes on to a stretch, whose ids it checks, and then folds any piece of it. */
void row_folder_enter(row_folder *folder, const fold_stretch *part);
void fold_rows(row_folder *folder, range steps);

/* A quicker way, for most sums of floats. It adds up `count` runs of the folder's stretch, each
 * into a row of `totals` as long as the job's. An empty run gives 0. */
bool can_sum_rows(const reduce_segments_job *job, range columns);
void sum_rows(const row_folder *folder, id_array bounds, int64_t count, void *totals);

/* Whether the job's rows go through pieces.h, rather than a row_folder. A scan's job has no dst,
 * and its narrow rows always do. */
INLINE bool is_narrow(const reduce_segments_job *job)
{
    return job->terms.width <= NARROW_TERMS &&
           !(job->dst && can_sum_rows(job, (range){0, job->terms.width}));
}

/* The elements of some columns of a row. */
INLINE range row_elements(const fold_terms *terms, int64_t row, range columns)
{
    return range_from(columns, -row * terms->width);
}

/* The folder's columns of a step, as read_terms gives them. */
INLINE const void *read_row(tops_dtype kind, const row_folder *folder, int64_t step, term_row *room)
{
    const char *row = folder->rows[step - folder->first_step];
    tops_dtype dtype = folder->job->terms.dtype;
    return dtype == kind ? row
                         : read_terms(row, dtype, (range){0, range_size(folder->columns)}, room);
}

#endif
