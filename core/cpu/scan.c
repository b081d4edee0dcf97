/* Scanning each segment. Those that are cut are reduced first, and then each stretch is on its own.
 */
#include "cpu/folds.h"
#include "cpu/pieces.h"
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

/* Turns sums of exps into their factors. A peak that is not finite makes its factor NaN. */
INLINE void invert_sums(tops_dtype kind, void *restrict sums, const void *peaks, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        term peak = term_at(kind, peaks, i),
             factor = term_over(real_term(1), term_at(kind, sums, i));
        term_store(kind, sums, i,
                   (term){fabsf(peak.f32) < INFINITY ? factor.f32 : NAN,
                          fabs(peak.f64) < INFINITY ? factor.f64 : NAN, 0});
    }
}

/* Where to work out some elements of dst: there, unless they must be converted afterwards. */
INLINE void *results_at(tops_dtype kind, const scan_segments_job *job, int64_t first, void *room)
{
    bool is_direct = kind != TOPS_FLOAT32 || job->terms.dtype == kind;
    return is_direct ? (char *)job->dst + first * kind_bytes(kind) : room;
}

/* ---- Narrow rows ---- */

/* Gives the first and the last piece, where they were cut, the peaks or exps of their wholes. */
static void use_wholes(const fold_plan *cuts, const fold_stretch *part, bool exps, void *totals)
{
    int64_t width = cuts->job.terms.width, ends[] = {part->first, part->last};
    for (int end = 0; end < 2; end++) {
        range extent = fold_extent(&cuts->path, ends[end]);
        if (!is_cut(part, ends[end], extent) || range_size(piece_of(extent, part)) <= 0)
            continue;
        const subtotal *whole = whole_of(cuts, ends[end], extent);
        for (int64_t i = 0; i < width; i++)
            term_store(total_dtype(cuts->job.terms.dtype), totals,
                       (ends[end] - part->first) * width + i,
                       real_term(exps ? whole[i].exps : whole[i].real));
    }
}

/* The exps are taken in one go, so that short segments fill the vectors too. */
INLINE void softmax_pieces(tops_dtype kind, const fold_plan *cuts, const fold_stretch *part,
                           const pieces *all, const void *terms, term_run *exps, void *results)
{
    static const double ZEROS[NARROW_TERMS] = {0};
    term_run peaks, sums, spread;
    int64_t count = range_size(all->steps) * all->width;
    fold_pieces(all, TOPS_MAX, &peaks, terms, ZEROS);
    use_wholes(cuts, part, false, &peaks);
    spread_over_pieces(all, &spread, &peaks);
    exps_below(kind, exps, terms, &spread, count, results);
    fold_pieces(all, TOPS_SUM, &sums, exps, ZEROS);
    use_wholes(cuts, part, true, &sums);
    invert_sums(kind, &sums, &peaks, all->count * all->width);
    spread_over_pieces(all, &spread, &sums);
    multiply_terms(kind, results, exps, &spread, count);
}

INLINE void scan_pieces(tops_dtype kind, const scan_plan *plan, const fold_stretch *part)
{
    const scan_segments_job *job = &plan->job;
    pieces all;
    term_run room, spare;
    pieces_start(&all, &plan->cuts, part, (range){part->first, part->last + 1});
    const void *terms = read_pieces(&all, &plan->cuts.job, &room, &spare);
    range elements = {part->start * all.width, part->stop * all.width};
    void *results = &spare;
    if (job->op == TOPS_SOFTMAX && kind != TOPS_INT64) {
        results = results_at(kind, job, elements.begin, &spare);
        softmax_pieces(kind, &plan->cuts, part, &all, terms, &spare, results);
    } else {
        TERM_ARRAY(NARROW_TERMS) before = {0};
        for (int64_t i = 0; i < all.width; i++)
            term_store(
                kind, &before, i,
                sum_before(&plan->cuts, part, fold_extent(&plan->cuts.path, part->first), i));
        sum_along_pieces(&all, results, terms, &before);
    }
    if (results == &spare)
        write_terms(job->dst, kind == TOPS_INT64 ? kind : job->terms.dtype, elements, results);
}

INLINE void narrow_tile(const void *context, tile part)
{
    const scan_plan *plan = context;
    for (int64_t index = part.rows.begin; index < part.rows.end; index++) {
        const fold_stretch steps = stretch_at(&plan->cuts, index);
        WITH_KIND(scan_pieces, total_dtype(plan->job.terms.dtype), plan, &steps)
    }
}
VECTORISED(narrow_tile);

/* ---- Wide rows ---- */

/* The folder's totals hold the sums before the piece, and its extras the sums within it. */
INLINE void sum_along_rows(tops_dtype kind, const scan_plan *plan, const fold_stretch *part,
                           range extent, row_folder *folder)
{
    const scan_segments_job *job = &plan->job;
    int64_t width = range_size(folder->columns);
    for (int64_t i = 0; i < width; i++) {
        term_store(kind, &folder->totals, i,
                   sum_before(&plan->cuts, part, extent, folder->columns.begin + i));
        term_store(kind, &folder->extras, i, pass_start(TOPS_SUM));
    }
    range steps = piece_of(extent, part);
    for (int64_t step = steps.begin; step < steps.end; step++) {
        range elements = row_elements(&job->terms, step, folder->columns);
        void *results = results_at(kind, job, elements.begin, folder->rooms);
        add_terms(kind, &folder->extras, &folder->extras,
                  read_row(kind, folder, step, folder->rooms), width);
        add_terms(kind, results, &folder->totals, &folder->extras, width);
        if (results == folder->rooms)
            write_terms(job->dst, job->terms.dtype, elements, results);
    }
}

/* The folder's totals hold the peaks, and its extras the factors of the exps. */
INLINE void softmax_rows(tops_dtype kind, const scan_plan *plan, const fold_stretch *part,
                         int64_t segment, row_folder *folder)
{
    const scan_segments_job *job = &plan->job;
    int64_t width = range_size(folder->columns);
    range extent = fold_extent(&plan->cuts.path, segment), steps = piece_of(extent, part);
    folder->exps = NULL;
    if (is_cut(part, segment, extent)) {
        const subtotal *whole = whole_of(&plan->cuts, segment, extent) + folder->columns.begin;
        for (int64_t i = 0; i < width; i++) {
            term_store(kind, &folder->totals, i, real_term(whole[i].real));
            term_store(kind, &folder->extras, i, real_term(whole[i].exps));
        }
    } else {
        folder->exps = results_at(
            kind, job, row_elements(&job->terms, steps.begin, folder->columns).begin, NULL);
        fold_rows(folder, steps);
    }
    invert_sums(kind, &folder->extras, &folder->totals, width);
    for (int64_t step = steps.begin; step < steps.end; step++) {
        range elements = row_elements(&job->terms, step, folder->columns);
        void *results = results_at(kind, job, elements.begin, &folder->rooms[1]);
        if (!folder->exps)
            exps_below(kind, results, read_row(kind, folder, step, folder->rooms), &folder->totals,
                       width, (char *)results + job->terms.width * kind_bytes(kind));
        multiply_terms(kind, results, results, &folder->extras, width);
        if (results == &folder->rooms[1])
            write_terms(job->dst, job->terms.dtype, elements, results);
    }
}

INLINE void scan_rows(tops_dtype kind, const scan_plan *plan, const fold_stretch *part,
                      row_folder *folder)
{
    for (int64_t segment = part->first; segment <= part->last; segment++) {
        range extent = fold_extent(&plan->cuts.path, segment);
        if (range_size(piece_of(extent, part)) <= 0)
            continue;
        if (plan->job.op == TOPS_SOFTMAX && kind != TOPS_INT64)
            softmax_rows(kind, plan, part, segment, folder);
        else
            sum_along_rows(kind, plan, part, extent, folder);
    }
}

INLINE void wide_tile(const void *context, tile part)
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
VECTORISED(wide_tile);

CPU_PRIMITIVE(scan_segments)
{
    if (job->terms.of.total == 0 || job->terms.width == 0)
        return TOPS_OK;
    SCRATCH memory = {0};
    scan_plan plan = {.job = *job};
    reduce_segments_job cuts = {.terms = job->terms,
                                .op = job->op == TOPS_SOFTMAX ? TOPS_LOGSUMEXP : TOPS_SUM};
    TRY(fold_stretches(on, &cuts, &memory, &plan.cuts, err));
    run_tiles(fold_tiling(&plan.cuts), is_narrow(&cuts) ? BEST(narrow_tile) : BEST(wide_tile),
              &plan);
    return TOPS_OK;
}
