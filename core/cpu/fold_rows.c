/* Folding the rows of a piece into a row of totals, with the vector lanes across the columns. */
#include "cpu/bytes.h"
#include "cpu/folds.h"

/* How much of a gathered row is asked for ahead of time. */
enum { PREFETCH_BYTES = 8 * CACHE_LINE };

/* Enough gathered rows are on their way to keep memory busy, even where many are in a cache. */
enum { BYTES_AHEAD = 12 << 10, LEAST_AHEAD = 16 };

INLINE void prefetch_ahead(const row_folder *folder, int64_t step, int64_t element_bytes)
{
    const char *start = folder->rows[step - folder->first_step + folder->steps_ahead];
    int64_t bytes = least(range_size(folder->columns) * element_bytes, PREFETCH_BYTES);
    prefetch_run(start, bytes);
}

/* A row that is `nothing`, with a weight of 1, fills out the last few. */
typedef struct {
    const void *rows[ROWS_AT_ONCE];
    term weights[ROWS_AT_ONCE];
} row_group;

INLINE term group_term(tops_dtype kind, tops_reduction pass, const row_group *group, int k,
                       int64_t i)
{
    return pass_term(pass, term_times(term_at(kind, group->rows[k], i), group->weights[k]));
}

INLINE void absorb(tops_reduction pass, tops_dtype kind, void *totals, const row_group *group,
                   int64_t width)
{
#pragma GCC ivdep
    for (int64_t i = 0; i < width; i++) {
        term_store(kind, totals, i,
                   pass_merge(pass, term_at(kind, totals, i),
                              pass_merge(pass,
                                         pass_merge(pass, group_term(kind, pass, group, 0, i),
                                                    group_term(kind, pass, group, 1, i)),
                                         pass_merge(pass, group_term(kind, pass, group, 2, i),
                                                    group_term(kind, pass, group, 3, i)))));
    }
}

INLINE void total_rows(tops_dtype kind, row_folder *folder, range steps)
{
    const reduce_segments_job *job = folder->job;
    int64_t width = range_size(folder->columns);
    int64_t bytes =
        job->terms.dtype == kind ? kind_bytes(kind) : tops_dtype_bytes(job->terms.dtype);
    tops_reduction pass = first_pass(job->op);
    for (int64_t first = steps.begin; first < steps.end; first += ROWS_AT_ONCE) {
        row_group group;
        for (int k = 0; k < ROWS_AT_ONCE; k++) {
            group.rows[k] = &folder->nothing;
            group.weights[k] = (term){1, 1, 1};
            if (first + k >= steps.end)
                continue;
            group.rows[k] = read_row(kind, folder, first + k, &folder->rooms[k]);
            if (job->terms.weights)
                group.weights[k] = term_at(kind, job->terms.weights, first + k);
            if (job->terms.ids.data && folder->steps_ahead)
                prefetch_ahead(folder, first + k, bytes);
        }
        WITH_PASS(absorb, pass, kind, &folder->totals, &group, width)
    }
}

/* Backwards, so that the first of equal extremes is the one that stays. */
INLINE void locate_extremes(tops_dtype kind, row_folder *folder, range steps)
{
    int64_t width = range_size(folder->columns), *found = folder->extras.i64;
    for (int64_t step = steps.end - 1; step >= steps.begin; step--) {
        const void *row = read_row(kind, folder, step, folder->rooms);
#pragma GCC ivdep
        for (int64_t i = 0; i < width; i++)
            found[i] = term_matches(kind, term_at(kind, row, i), term_at(kind, &folder->totals, i))
                           ? step
                           : found[i];
    }
}

INLINE void sum_exps(tops_dtype kind, row_folder *folder, range steps)
{
    int64_t width = range_size(folder->columns);
    int64_t stride = folder->job->terms.width * kind_bytes(kind);
    for (int64_t step = steps.begin; step < steps.end; step++) {
        const void *row = read_row(kind, folder, step, folder->rooms);
        void *exps =
            folder->exps ? folder->exps + (step - steps.begin) * stride : (void *)&folder->rooms[1];
        exps_below(kind, exps, row, &folder->totals, width, (char *)exps + stride);
        add_terms(kind, &folder->extras, &folder->extras, exps, width);
    }
}

INLINE void fold_as(tops_dtype kind, row_folder *folder, range steps)
{
    tops_reduction op = folder->job->op;
    size_t width = range_size(folder->columns);
    memcpy(&folder->totals, &folder->nothing, width * kind_bytes(kind));
    total_rows(kind, folder, steps);
    if (seeks_position(op) || op == TOPS_LOGSUMEXP)
        memset(&folder->extras, 0, width * sizeof(int64_t));
    if (seeks_position(op))
        locate_extremes(kind, folder, steps);
    else if (op == TOPS_LOGSUMEXP && kind != TOPS_INT64)
        sum_exps(kind, folder, steps);
}

INLINE void fold_tile(const void *context, tile part)
{
    row_folder *folder = (row_folder *)context;
    (void)part;
    WITH_KIND(fold_as, total_dtype(folder->job->terms.dtype), folder, folder->steps)
}
VECTORISED(fold_tile);

void row_folder_start(row_folder *folder, const reduce_segments_job *job, range columns)
{
    folder->job = job;
    folder->columns = columns;
    folder->exps = NULL;
    int64_t rows = BYTES_AHEAD / (range_size(columns) * tops_dtype_bytes(job->terms.dtype));
    folder->steps_ahead =
        job->terms.ids.data ? least(greatest(rows, LEAST_AHEAD), MOST_AHEAD) : LEAST_AHEAD;
    if (job->terms.ids.data &&
        job->src_rows * job->terms.width * tops_dtype_bytes(job->terms.dtype) <= CACHED_BYTES)
        folder->steps_ahead = 0;
    for (int64_t i = 0; i < range_size(columns); i++)
        term_store(total_dtype(job->terms.dtype), &folder->nothing, i,
                   pass_start(first_pass(job->op)));
}

/* What row_of_step would find, in a loop that vectorises. Gives whether any id is bad. */
INLINE bool find_gathered(bool wide, const reduce_segments_job *job, range steps,
                          const char *origin, int64_t row_bytes, const char **restrict rows)
{
    id_array ids = ids_from(ids_as(job->terms.ids, wide), steps.begin);
    int64_t limit = job->src_rows, faults = 0;
    for (int64_t i = 0; i < range_size(steps); i++) {
        int64_t id = id_at(ids, i);
        faults += is_outside(id, limit);
        rows[i] = origin + (is_outside(id, limit) ? 0 : id) * row_bytes;
    }
    return faults > 0;
}

INLINE void find_tile(const void *context, tile part)
{
    row_folder *folder = (row_folder *)context;
    const reduce_segments_job *job = folder->job;
    int64_t bytes = tops_dtype_bytes(job->terms.dtype), row_bytes = job->terms.width * bytes;
    const char *origin = (const char *)job->terms.src + folder->columns.begin * bytes;
    range steps = {part.rows.begin, least(part.rows.end, job->terms.of.total)};
    if (!job->terms.ids.data ||
        WITH_FLAG(find_gathered, job->terms.ids.wide, job, steps, origin, row_bytes, folder->rows))
        for (int64_t step = steps.begin; step < steps.end; step++)
            folder->rows[step - steps.begin] = origin + row_of_step(job, step) * row_bytes;
    for (int64_t step = steps.end; step < part.rows.end; step++)
        folder->rows[step - steps.begin] = origin;
}
VECTORISED(find_tile);

void row_folder_enter(row_folder *folder, const fold_stretch *part)
{
    folder->first_step = part->start;
    BEST(find_tile)(folder, (tile){.rows = {part->start, part->stop + folder->steps_ahead}});
}

void fold_rows(row_folder *folder, range steps)
{
    folder->steps = steps;
    if (range_size(steps) > 0 && can_sum_rows(folder->job, folder->columns))
        sum_rows(folder, (id_array){(int64_t[]){steps.begin, steps.end}, true}, 1, &folder->totals);
    else
        BEST(fold_tile)(folder, NO_TILE);
}
