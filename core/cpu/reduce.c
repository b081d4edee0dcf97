/* Reducing each segment to a row: each stretch folds its pieces, and those that were cut are
 * joined.
 */
#include "cpu/bytes.h"
#include "cpu/folds.h"
#include "cpu/halves.h"
#include "cpu/pieces.h"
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
    bool is_earlier = term_matches(kind, a, pass_merge(pass, a, b));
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

/* Some columns of dst, and what they hold for an empty segment. */
typedef struct {
    const fold_plan *plan;
    range columns;
    int64_t element_bytes;
    term_row empty;
} outlet;

static void outlet_start(outlet *out, const fold_plan *plan, range columns)
{
    out->plan = plan;
    out->columns = columns;
    out->element_bytes = tops_dtype_bytes(plan->job.dst_dtype);
    /* The columns start at an even one. Each copy overwrites the excess of the one before. */
    for (int64_t i = 0; plan->job.dst && i < greatest(range_size(columns), NARROW_TERMS); i++)
        memcpy((char *)&out->empty + i * out->element_bytes, &plan->job.empty[i % 2],
               sizeof(uint64_t));
}

/* Writes the result of a segment that takes no arithmetic, and gives whether it was one. */
INLINE bool copy_result(const outlet *out, int64_t segment, range extent)
{
    const reduce_segments_job *job = &out->plan->job;
    if (range_size(extent) > (keeps_lone_steps(job) ? 1 : 0))
        return false;
    int64_t bytes = out->element_bytes;
    const char *from =
        range_size(extent) == 0
            ? (const char *)&out->empty
            : (const char *)job->terms.src +
                  row_elements(&job->terms, extent.begin, out->columns).begin * bytes;
    copy_onward(SIMD_PLAIN,
                (char *)job->dst + row_elements(&job->terms, segment, out->columns).begin * bytes,
                from, range_size(out->columns) * bytes, 0);
    return true;
}

/* Writes one element of dst, in any case but those. The common ones have quicker ways. */
static void finish(const reduce_segments_job *job, int64_t segment, range extent, int64_t column,
                   subtotal total)
{
    store_scalar(job->dst, job->dst_dtype, segment * job->terms.width + column,
                 result_of(job, total, extent));
}

/* The totals of a piece's first pass, and its sums of exps or, as int64, the steps of extremes. */
typedef struct {
    void *totals;
    const void *extras;
} piece_row;

static void deliver(const outlet *out, const fold_stretch *part, int64_t segment, piece_row row)
{
    const fold_plan *plan = out->plan;
    const reduce_segments_job *job = &plan->job;
    tops_dtype kind = total_dtype(job->terms.dtype);
    range extent = fold_extent(&plan->path, segment);
    subtotal *cut = segment == part->open ? plan->tails : plan->heads;
    bool has_steps = range_size(piece_of(extent, part)) > 0;
    for (int64_t i = 0; i < range_size(out->columns); i++) {
        subtotal piece = subtotal_of(kind, has_steps ? term_at(kind, row.totals, i)
                                                     : pass_start(first_pass(job->op)));
        if (has_steps && seeks_position(job->op))
            /* NOLINTNEXTLINE(clang-analyzer-core.*): it lets the op change meanwhile */
            piece.step = ((const int64_t *)row.extras)[i];
        else if (has_steps && job->op == TOPS_LOGSUMEXP)
            piece.exps = term_real(kind, term_at(kind, row.extras, i));
        if (is_cut(part, segment, extent))
            cut[part->index * job->terms.width + out->columns.begin + i] = piece;
        else
            finish(job, segment, extent, out->columns.begin + i, piece);
    }
}

/* Whether the totals of whole segments, divided if they are means, are terms of dst. */
static bool is_plain(const reduce_segments_job *job)
{
    return job->op <= TOPS_MAX && total_dtype(job->dst_dtype) == total_dtype(job->terms.dtype);
}

INLINE void divide_totals(tops_dtype kind, void *totals, int64_t width, int64_t length)
{
    for (int64_t i = 0; i < width; i++)
        term_store(kind, totals, i, term_over(term_at(kind, totals, i), real_term((double)length)));
}

/* ---- Narrow rows ---- */

/* fold_pieces has dealt with segments of one step or none, but a half may lose a NaN's bits. */
static void write_plain_totals(const outlet *out, range whole, char *totals)
{
    const reduce_segments_job *job = &out->plan->job;
    const fold_path *path = &out->plan->path;
    tops_dtype kind = total_dtype(job->terms.dtype);
    int64_t width = job->terms.width;
    for (int64_t i = whole.begin; job->op == TOPS_MEAN && i < whole.end; i++) {
        int64_t length = range_size(fold_extent(path, i));
        if (length > 1)
            WITH_KIND(divide_totals, kind, totals + (i - whole.begin) * width * kind_bytes(kind),
                      width, length)
    }
    write_terms(job->dst, job->dst_dtype, (range){whole.begin * width, whole.end * width}, totals);
    for (int64_t i = whole.begin; is_half(job->dst_dtype) && i < whole.end; i++)
        copy_result(out, i, fold_extent(path, i));
}

static void reduce_pieces(const outlet *out, const fold_stretch *part, range some)
{
    const reduce_segments_job *job = &out->plan->job;
    pieces all;
    term_run room, totals, extras, spare;
    pieces_start(&all, out->plan, part, some);
    const void *terms = read_pieces(&all, job, &room, &spare);
    const void *empty =
        job->dst ? read_terms(&out->empty, job->dst_dtype, (range){0, NARROW_TERMS}, &extras)
                 : &out->empty;
    fold_pieces(&all, first_pass(job->op), &totals, terms, empty);
    if (seeks_position(job->op)) {
        locate_in_pieces(&all, extras.i64, terms, &totals);
    } else if (job->op == TOPS_LOGSUMEXP) {
        spread_over_pieces(&all, &extras, &totals);
        exps_below(all.kind, &spare, terms, &extras, range_size(all.steps) * all.width, &spare);
        fold_pieces(&all, TOPS_SUM, &extras, &spare, &out->empty);
    }

    int64_t row_bytes = all.width * kind_bytes(all.kind);
    int64_t extra_bytes =
        seeks_position(job->op) ? all.width * (int64_t)sizeof(int64_t) : row_bytes;
    range whole = range_overlap(some, whole_segments(&out->plan->path, part));
    bool is_quick = is_plain(job) && whole.begin < whole.end;
    for (int64_t segment = some.begin; segment < some.end; segment++) {
        int64_t k = segment - some.begin;
        range extent = fold_extent(&out->plan->path, segment);
        piece_row row = {(char *)&totals + k * row_bytes, (char *)&extras + k * extra_bytes};
        if (is_quick && segment == whole.begin) {
            write_plain_totals(out, whole, row.totals);
            segment = whole.end - 1;
        } else if (is_cut(part, segment, extent) || !copy_result(out, segment, extent)) {
            deliver(out, part, segment, row);
        }
    }
}

static void narrow_tile(const void *context, tile part)
{
    const fold_plan *plan = context;
    outlet out;
    outlet_start(&out, plan, part.columns);
    for (int64_t index = part.rows.begin; index < part.rows.end; index++) {
        const fold_stretch steps = stretch_at(plan, index);
        range whole = whole_segments(&plan->path, &steps);
        if (plan->job.dst) {
            reduce_pieces(&out, &steps, (range){steps.first, steps.last + 1});
            continue;
        }
        if (steps.first < whole.begin)
            reduce_pieces(&out, &steps, (range){steps.first, whole.begin});
        if (whole.end <= steps.last)
            reduce_pieces(&out, &steps, (range){whole.end, steps.last + 1});
    }
}

/* ---- Wide rows ---- */

/* Whether sum_rows can write the results of whole segments as they are. */
static bool sums_into_dst(const reduce_segments_job *job, range columns)
{
    return job->dst && job->op == TOPS_SUM && stores_totals(job) && !keeps_lone_steps(job) &&
           job->terms.of.bounds.data && (job->empty[0] | job->empty[1]) == 0 &&
           can_sum_rows(job, columns);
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

static void reduce_rows(const outlet *out, const fold_stretch *part, int64_t segment,
                        row_folder *folder)
{
    const reduce_segments_job *job = &out->plan->job;
    range extent = fold_extent(&out->plan->path, segment);
    bool is_whole = !is_cut(part, segment, extent);
    if (is_whole && (!job->dst || copy_result(out, segment, extent)))
        return;
    fold_rows(folder, piece_of(extent, part));
    if (!is_whole || !is_plain(job)) {
        deliver(out, part, segment, (piece_row){&folder->totals, &folder->extras});
        return;
    }
    if (job->op == TOPS_MEAN)
        WITH_KIND(divide_totals, total_dtype(job->terms.dtype), &folder->totals,
                  range_size(out->columns), range_size(extent))
    write_terms(job->dst, job->dst_dtype, row_elements(&job->terms, segment, out->columns),
                &folder->totals);
}

static void wide_tile(const void *context, tile part)
{
    const fold_plan *plan = context;
    outlet out;
    row_folder folder;
    outlet_start(&out, plan, part.columns);
    row_folder_start(&folder, &plan->job, part.columns);
    bool is_direct = sums_into_dst(&plan->job, part.columns);
    for (int64_t index = part.rows.begin; index < part.rows.end; index++) {
        const fold_stretch steps = stretch_at(plan, index);
        row_folder_enter(&folder, &steps);
        for (int64_t segment = steps.first; segment <= steps.last; segment++) {
            if (is_direct && segment > steps.first && segment < steps.last) {
                sum_inner_segments(&plan->job, &steps, &folder);
                segment = steps.last;
            }
            reduce_rows(&out, &steps, segment, &folder);
        }
    }
}

/* ---- Segments that were cut ---- */

/* The stretch where a segment ends adds up the tails before it, in double precision. */
static void join_tile(const void *context, tile part)
{
    const fold_plan *plan = context;
    int64_t width = plan->job.terms.width;
    outlet out;
    outlet_start(&out, plan, part.columns);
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
        if (!plan->job.dst || copy_result(&out, steps.first, extent))
            continue;
        for (int64_t i = part.columns.begin; i < part.columns.end; i++)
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
    if (is_narrow(job))
        return RUN_TERMS / terms->width;
    return terms->ids.data ? MOST_ROWS : MOST_ROWS / 4;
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
    *plan = (fold_plan){.job = *job, .path = fold_path_of(job->terms.of, stretch_places(job))};
    if (plan->path.cuts_segments)
        TRY(prepare_cuts(on, memory, plan, err));
    if (is_vector_product(job))
        run_tiles(fold_tiling(plan), sum_products, plan);
    else if (job->dst || plan->path.cuts_segments)
        run_tiles(fold_tiling(plan), is_narrow(job) ? narrow_tile : wide_tile, plan);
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
