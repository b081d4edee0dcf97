/* Reducing each segment to a row: each stretch folds its pieces, and those that were cut are
 * joined.
 */
#include "cpu/folds.h"
#include "cpu/halves.h"
#include "cpu/primitives.h"
#include "primitives/products.h"

INLINE subtotal subtotal_of(tops_dtype kind, term total)
{
    return kind == TOPS_INT64 ? (subtotal){.integer = total.i64}
                              : (subtotal){.real = term_real(kind, total)};
}

static subtotal merge(const reduce_segments_job *job, subtotal earlier, subtotal later)
{
    tops_dtype kind = total_dtype(job->terms.dtype) == TOPS_INT64 ? TOPS_INT64 : TOPS_FLOAT64;
    tops_reduction pass = first_pass(job->op);
    term a = {0, earlier.real, earlier.integer}, b = {0, later.real, later.integer};
    if (pass == TOPS_SUM || pass == TOPS_NORM)
        return subtotal_of(kind, term_plus(a, b));
    bool is_earlier = term_matches(kind, a, pass_merge(kind, pass, a, b));
    subtotal winner = is_earlier ? earlier : later, other = is_earlier ? later : earlier;
    if (job->op == TOPS_LOGSUMEXP && isfinite(winner.real))
        winner.exps += other.exps * exp(other.real - winner.real);
    return winner;
}

static tops_scalar result_of(const reduce_segments_job *job, subtotal total, range extent)
{
    bool is_integer = total_dtype(job->terms.dtype) == TOPS_INT64;
    tops_scalar value = is_integer ? integer_scalar(total.integer) : real_scalar(total.real);
    if (job->op == TOPS_MEAN)
        return real_scalar(scalar_real(value) / (double)range_size(extent));
    if (job->op == TOPS_NORM)
        return real_scalar(sqrt(total.real));
    if (job->op == TOPS_LOGSUMEXP && isfinite(total.real))
        return real_scalar(total.real + log(total.exps));
    return seeks_position(job->op) ? integer_scalar(total.step - extent.begin) : value;
}

/* Writes one element of dst, in any case. The common ones have quicker ways. */
static __attribute__((noinline)) void finish(const reduce_segments_job *job, int64_t segment,
                                             range extent, int64_t column, subtotal total)
{
    int64_t i = segment * job->terms.width + column;
    bool is_copy = range_size(extent) == 1 && keeps_lone_steps(job);
    if (range_size(extent) > 0 && !is_copy) {
        store_scalar(job->dst, job->dst_dtype, i, result_of(job, total, extent));
        return;
    }
    int64_t bytes = tops_dtype_bytes(job->dst_dtype);
    const char *step = job->terms.src;
    memcpy((char *)job->dst + i * bytes,
           is_copy ? step + (extent.begin * job->terms.width + column) * bytes
                   : (const char *)&job->empty[column % 2],
           bytes);
}

INLINE void deliver(const fold_plan *plan, const fold_stretch *part, int64_t segment, range extent,
                    int64_t column, subtotal total)
{
    subtotal *cut = segment == part->open ? plan->tails : plan->heads;
    if (is_cut(part, segment, extent))
        cut[part->index * plan->job.terms.width + column] = total;
    else if (plan->job.dst)
        finish(&plan->job, segment, extent, column, total);
}

/* ---- Steps of one number ---- */

INLINE term run_total(tops_dtype kind, tops_reduction pass, const void *terms, range run)
{
    if (pass == TOPS_SUM)
        return fold_run(kind, TOPS_SUM, terms, run);
    if (pass == TOPS_NORM && kind != TOPS_INT64)
        return fold_run(kind, TOPS_NORM, terms, run);
    return pass == TOPS_MIN ? fold_run(kind, TOPS_MIN, terms, run)
                            : fold_run(kind, TOPS_MAX, terms, run);
}

INLINE int64_t locate(tops_dtype kind, const void *terms, range run, term extreme)
{
    for (; range_size(run) > RUN_LANES; run.begin += RUN_LANES) {
        int matches = 0;
#pragma omp simd reduction(+ : matches)
        for (int i = 0; i < RUN_LANES; i++)
            matches += term_matches(kind, term_at(kind, terms, run.begin + i), extreme);
        if (matches)
            break;
    }
    while (run.begin < run.end && !term_matches(kind, term_at(kind, terms, run.begin), extreme))
        run.begin++;
    return run.begin;
}

INLINE double sum_exps(tops_dtype kind, const void *terms, range run, term peak, term_run *room)
{
    shift_terms(kind, room, terms, shift_below(peak), run);
    exponentiate(kind, (char *)room + run.begin * kind_bytes(kind), range_size(run));
    return term_real(kind, fold_run(kind, TOPS_SUM, room, run));
}

/* Copies whole segments of one step, from `segment` on, and gives the first that is not one. */
INLINE int64_t copy_lone_steps(bool wide, tops_dtype kind, const fold_plan *plan,
                               const fold_stretch *part, int64_t segment, const void *terms)
{
    id_array bounds = ids_as(plan->path.of.bounds, wide);
    void *dst = plan->job.dst;
    int64_t last = part->last, step = id_at(bounds, segment), start = part->start;
    for (; segment < last && id_at(bounds, segment + 1) == step + 1; segment++, step++)
        term_store(kind, dst, segment, term_at(kind, terms, step - start));
    return segment;
}

INLINE void reduce_numbers(tops_dtype kind, const fold_plan *plan, const fold_stretch *part)
{
    const reduce_segments_job *job = &plan->job;
    tops_reduction pass = first_pass(job->op);
    id_array bounds = plan->path.of.bounds;
    bool is_direct = job->dst && stores_totals(job);
    term_run room;
    const void *terms = read_steps(job, (range){part->start, part->stop}, &room);
    for (int64_t segment = part->first; segment <= part->last; segment++) {
        if (is_direct && bounds.data && segment > part->first)
            segment = WITH_FLAG(copy_lone_steps, bounds.wide, kind, plan, part, segment, terms);
        range extent = fold_extent(&plan->path, segment);
        range run = range_from(piece_of(extent, part), part->start);
        bool is_whole = !is_cut(part, segment, extent);
        if (is_whole && !job->dst)
            continue;
        term total = range_size(run) == 1 && pass != TOPS_NORM ? term_at(kind, terms, run.begin)
                                                               : run_total(kind, pass, terms, run);
        if (is_whole && is_direct && range_size(run) > 0) {
            term_store(kind, job->dst, segment, total);
            continue;
        }
        subtotal piece = subtotal_of(kind, total);
        if (seeks_position(job->op))
            piece.step = part->start + locate(kind, terms, run, total);
        else if (job->op == TOPS_LOGSUMEXP && kind != TOPS_INT64)
            piece.exps = sum_exps(kind, terms, run, total, &room);
        deliver(plan, part, segment, extent, 0, piece);
    }
}

INLINE void numbers_tile(const void *context, tile part)
{
    const fold_plan plan = *(const fold_plan *)context;
    for (int64_t index = part.rows.begin; index < part.rows.end; index++) {
        const fold_stretch steps = stretch_at(&plan, index);
        WITH_KIND(reduce_numbers, total_dtype(plan.job.terms.dtype), &plan, &steps)
    }
}
VECTORISED(numbers_tile);

/* ---- Rows ---- */

INLINE void divide_totals(tops_dtype kind, row_folder *folder, int64_t length)
{
    for (int64_t i = 0; i < range_size(folder->columns); i++) {
        term sum = term_at(kind, &folder->totals, i);
        term_store(kind, &folder->totals, i,
                   (term){sum.f32 / (float)length, sum.f64 / (double)length, 0});
    }
}

static void deliver_row(const fold_plan *plan, const fold_stretch *part, int64_t segment,
                        range extent, row_folder *folder)
{
    const reduce_segments_job *job = &plan->job;
    tops_dtype kind = total_dtype(job->terms.dtype);
    bool is_plain = job->op <= TOPS_MAX && total_dtype(job->dst_dtype) == kind;
    if (is_plain && !is_cut(part, segment, extent) && range_size(extent) > 0) {
        if (job->op == TOPS_MEAN)
            WITH_KIND(divide_totals, kind, folder, range_size(extent))
        write_terms(job->dst, job->dst_dtype, row_elements(&job->terms, segment, folder->columns),
                    &folder->totals);
        return;
    }
    for (int64_t i = 0; i < range_size(folder->columns); i++) {
        subtotal piece = subtotal_of(kind, term_at(kind, &folder->totals, i));
        if (seeks_position(job->op))
            piece.step = folder->extras.i64[i];
        else if (job->op == TOPS_LOGSUMEXP)
            piece.exps = term_real(kind, term_at(kind, &folder->extras, i));
        deliver(plan, part, segment, extent, folder->columns.begin + i, piece);
    }
}

static void copy_row(const reduce_segments_job *job, int64_t segment, int64_t step, range columns)
{
    int64_t bytes = tops_dtype_bytes(job->dst_dtype);
    memcpy((char *)job->dst + row_elements(&job->terms, segment, columns).begin * bytes,
           (const char *)job->terms.src + row_elements(&job->terms, step, columns).begin * bytes,
           range_size(columns) * bytes);
}

/* Whether sum_rows can write the results of whole segments as they are. */
static bool sums_into_dst(const reduce_segments_job *job, const row_folder *folder)
{
    return job->dst && job->op == TOPS_SUM && stores_totals(job) && !keeps_lone_steps(job) &&
           job->terms.of.bounds.data && (job->empty[0] | job->empty[1]) == 0 &&
           can_sum_rows(folder);
}

/* Those between the first and the last of a stretch, which are never cut. */
static void sum_inner_segments(const reduce_segments_job *job, const fold_stretch *part,
                               const row_folder *folder)
{
    int64_t first = part->first + 1;
    int64_t element = row_elements(&job->terms, first, folder->columns).begin;
    sum_rows(folder, ids_from(job->terms.of.bounds, first), part->last - first,
             (char *)job->dst + element * kind_bytes(job->dst_dtype));
}

static void rows_tile(const void *context, tile part)
{
    const fold_plan *plan = context;
    row_folder folder;
    row_folder_start(&folder, &plan->job, part.columns);
    bool is_direct = sums_into_dst(&plan->job, &folder);
    for (int64_t index = part.rows.begin; index < part.rows.end; index++) {
        const fold_stretch steps = stretch_at(plan, index);
        row_folder_enter(&folder, &steps);
        for (int64_t segment = steps.first; segment <= steps.last; segment++) {
            if (is_direct && segment > steps.first && segment < steps.last) {
                sum_inner_segments(&plan->job, &steps, &folder);
                segment = steps.last;
            }
            range extent = fold_extent(&plan->path, segment);
            bool is_whole = !is_cut(&steps, segment, extent);
            if (is_whole && !plan->job.dst)
                continue;
            if (is_whole && range_size(extent) == 1 && keeps_lone_steps(&plan->job)) {
                copy_row(&plan->job, segment, extent.begin, part.columns);
                continue;
            }
            fold_rows(&folder, piece_of(extent, &steps));
            deliver_row(plan, &steps, segment, extent, &folder);
        }
    }
}

/* ---- Segments that were cut ---- */

/* The stretch where a segment ends adds up the tails before it, in double precision. */
static void join_tile(const void *context, tile part)
{
    const fold_plan *plan = context;
    int64_t width = plan->job.terms.width;
    for (int64_t index = part.rows.begin; index < part.rows.end; index++) {
        const fold_stretch steps = stretch_at(plan, index);
        range extent = fold_extent(&plan->path, steps.first);
        if (steps.first == steps.open || extent.begin >= steps.start)
            continue;
        for (int64_t at = stretch_holding(&plan->path, steps.first, extent.begin); at < index;
             at++) {
            subtotal *next = (at + 1 < index ? plan->tails : plan->heads) + (at + 1) * width;
            for (int64_t i = part.columns.begin; i < part.columns.end; i++)
                next[i] = merge(&plan->job, plan->tails[at * width + i], next[i]);
        }
        for (int64_t i = part.columns.begin; plan->job.dst && i < part.columns.end; i++)
            finish(&plan->job, steps.first, extent, i, plan->heads[index * width + i]);
    }
}

tiling fold_tiling(const fold_plan *plan)
{
    int64_t width = plan->job.terms.width, bytes = tops_dtype_bytes(plan->job.terms.dtype);
    int64_t places = least(plan->path.places, plan->path.of.total + plan->path.of.count);
    tiling grid = tile_items(plan->path.stretches, places * width * bytes);
    grid.columns = width;
    grid.tile_columns = ROW_TERMS;
    return grid;
}

static bool is_vector_product(const reduce_segments_job *job)
{
    return job->terms.width == 1 && is_float_product(job);
}

/* A short stretch of rows keeps their sums accurate. Gathered ones spend less time on joins. */
static int64_t stretch_places(const reduce_segments_job *job)
{
    const fold_terms *terms = &job->terms;
    if (is_vector_product(job))
        return TILE_BYTES / kind_bytes(terms->dtype);
    return greatest(RUN_TERMS / terms->width, terms->ids.data ? MOST_ROWS : MOST_ROWS / 4);
}

static void search_tile(const void *context, tile part)
{
    const fold_plan *plan = context;
    for (int64_t index = part.rows.begin; index < part.rows.end; index++)
        plan->befores[index] = segments_before(&plan->path, index);
}

/* Makes room for the pieces of cut segments, and finds where the stretches start. */
static tops_status prepare_cuts(processor *on, scratch *memory, fold_plan *plan, tops_error *err)
{
    enum { SEARCH_BYTES = 64 * CACHE_LINE }; /* a search takes as long as reading these */
    int64_t stretches = plan->path.stretches, count = stretches * plan->job.terms.width;
    int64_t bytes =
        2 * count * (int64_t)sizeof(subtotal) + (stretches + 1) * (int64_t)sizeof(int64_t);
    TRY(scratch_new(on, bytes, memory, err));
    plan->heads = memory->data;
    plan->tails = plan->heads + count;
    if (plan->path.of.bounds.data) {
        plan->befores = (int64_t *)(plan->tails + count);
        run_tiles(tile_items(stretches + 1, SEARCH_BYTES), search_tile, plan);
    }
    return TOPS_OK;
}

tops_status fold_stretches(processor *on, const reduce_segments_job *job, scratch *memory,
                           fold_plan *plan, tops_error *err)
{
    int64_t width = job->terms.width;
    *plan = (fold_plan){.job = *job, .path = fold_path_of(job->terms.of, stretch_places(job))};
    if (plan->path.cuts_segments)
        TRY(prepare_cuts(on, memory, plan, err));
    if (is_vector_product(job))
        run_tiles(fold_tiling(plan), sum_products, plan);
    else if (job->dst || plan->path.cuts_segments)
        run_tiles(fold_tiling(plan), width == 1 ? BEST(numbers_tile) : rows_tile, plan);
    if (plan->path.cuts_segments)
        run_tiles(fold_tiling(plan), join_tile, plan);
    return TOPS_OK;
}

CPU_PRIMITIVE(reduce_segments)
{
    if (job->first_bad)
        *job->first_bad = NONE;
    if (job->terms.of.count == 0 || job->terms.width == 0)
        return TOPS_OK;
    SCRATCH memory = {0};
    fold_plan plan;
    return fold_stretches(on, job, &memory, &plan, err);
}
