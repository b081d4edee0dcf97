/* Scanning each segment. Those that are cut are reduced first, and then each stretch is on its own.
 */
#include "cpu/folds.h"
#include "cpu/primitives.h"

typedef struct {
    fold_plan cuts;
    scan_segments_job job;
} scan_plan;

/* The sum of the steps that a segment has before this stretch. */
INLINE term sum_before(const fold_plan *cuts, const fold_stretch *part, range extent,
                       int64_t column)
{
    if (extent.begin >= part->start)
        return pass_start(TOPS_SUM);
    subtotal sum = cuts->tails[(part->index - 1) * cuts->job.terms.width + column];
    return (term){(float)sum.real, sum.real, sum.integer};
}

/* The peak and the exps of the whole of a segment that was cut. */
INLINE const subtotal *whole_of(const fold_plan *cuts, int64_t segment, range extent)
{
    return cuts->heads + stretch_holding(&cuts->path, segment, extent.end) * cuts->job.terms.width;
}

INLINE term softmax_scale(double peak, double exps)
{
    return real_term(isfinite(peak) ? 1 / exps : NAN);
}

/* Where to work out some elements of dst: there, unless they must be converted afterwards. */
INLINE void *results_at(tops_dtype kind, const scan_segments_job *job, int64_t first, void *room)
{
    bool is_direct = kind != TOPS_FLOAT32 || job->terms.dtype == kind;
    return is_direct ? (char *)job->dst + first * kind_bytes(kind) : room;
}

/* ---- Steps of one number ---- */

INLINE void sum_numbers(tops_dtype kind, const fold_plan *cuts, const fold_stretch *part,
                        const void *terms, void *results)
{
    for (int64_t segment = part->first; segment <= part->last; segment++) {
        range extent = fold_extent(&cuts->path, segment);
        range run = range_from(piece_of(extent, part), part->start);
        term before = sum_before(cuts, part, extent, 0), sum = pass_start(TOPS_SUM);
        for (int64_t i = run.begin; i < run.end; i++) {
            sum = term_plus(sum, term_at(kind, terms, i));
            term_store(kind, results, i, term_plus(before, sum));
        }
    }
}

/* The exps are taken in one go, so that short segments fill the vectors too. */
INLINE void softmax_numbers(tops_dtype kind, const fold_plan *cuts, const fold_stretch *part,
                            const void *terms, void *results)
{
    for (int64_t segment = part->first; segment <= part->last; segment++) {
        range extent = fold_extent(&cuts->path, segment);
        range run = range_from(piece_of(extent, part), part->start);
        term peak = range_size(run) > 0 && is_cut(part, segment, extent)
                        ? real_term(whole_of(cuts, segment, extent)->real)
                        : fold_run(kind, TOPS_MAX, terms, run);
        shift_terms(kind, results, terms, term_times(peak, real_term(-1)), run);
    }
    exponentiate(kind, results, part->stop - part->start);
    for (int64_t segment = part->first; segment <= part->last; segment++) {
        range extent = fold_extent(&cuts->path, segment);
        range run = range_from(piece_of(extent, part), part->start);
        subtotal all =
            range_size(run) > 0 && is_cut(part, segment, extent)
                ? *whole_of(cuts, segment, extent)
                : (subtotal){.exps = term_real(kind, fold_run(kind, TOPS_SUM, results, run))};
        term scale = softmax_scale(all.real, all.exps);
        for (int64_t i = run.begin; i < run.end; i++)
            term_store(kind, results, i, term_times(term_at(kind, results, i), scale));
    }
}

INLINE void scan_numbers(tops_dtype kind, const scan_plan *plan, const fold_stretch *part)
{
    term_run room;
    range steps = {part->start, part->stop};
    const void *terms = read_terms(plan->job.terms.src, plan->job.terms.dtype, steps, &room);
    void *results = results_at(kind, &plan->job, steps.begin, &room);
    if (plan->job.op == TOPS_SOFTMAX && kind != TOPS_INT64)
        softmax_numbers(kind, &plan->cuts, part, terms, results);
    else
        sum_numbers(kind, &plan->cuts, part, terms, results);
    if (results == &room)
        write_terms(plan->job.dst, plan->job.terms.dtype, steps, results);
}

INLINE void numbers_tile(const void *context, tile part)
{
    const scan_plan plan = *(const scan_plan *)context;
    for (int64_t index = part.rows.begin; index < part.rows.end; index++) {
        const fold_stretch steps = stretch_at(&plan.cuts, index);
        WITH_KIND(scan_numbers, total_dtype(plan.job.terms.dtype), &plan, &steps)
    }
}
VECTORISED(numbers_tile);

/* ---- Rows ---- */

/* Sets the folder's totals to what is added to each column, and its extras to the running sums or
 * to the factors of the exps. */
INLINE void start_piece(tops_dtype kind, const scan_plan *plan, const fold_stretch *part,
                        int64_t segment, range extent, row_folder *folder)
{
    bool is_softmax = plan->job.op == TOPS_SOFTMAX, was_cut = is_cut(part, segment, extent);
    const subtotal *whole = was_cut ? whole_of(&plan->cuts, segment, extent) : NULL;
    if (is_softmax && !was_cut)
        fold_rows(folder, extent);
    for (int64_t i = 0; i < range_size(folder->columns); i++) {
        int64_t column = folder->columns.begin + i;
        term shift, extra = pass_start(TOPS_SUM);
        if (is_softmax) {
            double peak =
                whole ? whole[column].real : term_real(kind, term_at(kind, &folder->totals, i));
            double exps =
                whole ? whole[column].exps : term_real(kind, term_at(kind, &folder->extras, i));
            shift = real_term(-peak);
            extra = softmax_scale(peak, exps);
        } else {
            shift = sum_before(&plan->cuts, part, extent, column);
        }
        term_store(kind, &folder->totals, i, shift);
        term_store(kind, &folder->extras, i, extra);
    }
}

INLINE void scan_row(tops_dtype kind, const scan_segments_job *job, int64_t step,
                     row_folder *folder)
{
    range elements = row_elements(&job->terms, step, folder->columns);
    int64_t width = range_size(elements);
    const void *terms = read_row(kind, folder, step, folder->rooms);
    void *results = results_at(kind, job, elements.begin, folder->rooms);
    if (job->op == TOPS_SOFTMAX && kind != TOPS_INT64) {
#pragma omp simd
        for (int64_t i = 0; i < width; i++) {
            term shifted = term_plus(term_at(kind, terms, i), term_at(kind, &folder->totals, i));
            term_store(kind, results, i,
                       term_times(term_exp(kind, shifted), term_at(kind, &folder->extras, i)));
        }
    } else {
        add_terms(kind, &folder->extras, &folder->extras, terms, width);
        add_terms(kind, results, &folder->totals, &folder->extras, width);
    }
    if (results == folder->rooms)
        write_terms(job->dst, job->terms.dtype, elements, results);
}

INLINE void scan_rows(tops_dtype kind, const scan_plan *plan, const fold_stretch *part,
                      row_folder *folder)
{
    for (int64_t segment = part->first; segment <= part->last; segment++) {
        range extent = fold_extent(&plan->cuts.path, segment), steps = piece_of(extent, part);
        if (range_size(steps) > 0)
            start_piece(kind, plan, part, segment, extent, folder);
        for (int64_t step = steps.begin; step < steps.end; step++)
            scan_row(kind, &plan->job, step, folder);
    }
}

INLINE void rows_tile(const void *context, tile part)
{
    const scan_plan *plan = context;
    row_folder folder;
    row_folder_start(&folder, &plan->cuts.job, part.columns);
    for (int64_t index = part.rows.begin; index < part.rows.end; index++) {
        const fold_stretch steps = stretch_at(&plan->cuts, index);
        row_folder_enter(&folder, &steps);
        WITH_KIND(scan_rows, total_dtype(plan->job.terms.dtype), plan, &steps, &folder)
    }
}
VECTORISED(rows_tile);

CPU_PRIMITIVE(scan_segments)
{
    if (job->terms.of.total == 0 || job->terms.width == 0)
        return TOPS_OK;
    SCRATCH memory = {0};
    scan_plan plan = {.job = *job};
    reduce_segments_job cuts = {.terms = job->terms,
                                .op = job->op == TOPS_SOFTMAX ? TOPS_LOGSUMEXP : TOPS_SUM};
    TRY(fold_stretches(on, &cuts, &memory, &plan.cuts, err));
    run_tiles(fold_tiling(&plan.cuts), job->terms.width == 1 ? BEST(numbers_tile) : BEST(rows_tile),
              &plan);
    return TOPS_OK;
}
