/* The weighted sums of tree convolution: tree2col, its transpose, col2tree and add_rows. */
#include "cpu/bytes.h"
#include "cpu/halves.h"
#include "cpu/planes.h"
#include "cpu/primitives.h"
#include "cpu/segments.h"

/* Planes a power of two apart would compete for the same few places in the cache. */
enum { SUM_COLUMNS = 1024 + 80, NODES_AHEAD = 2, FETCHED_BYTES = 1536 };

/* The running sums of some columns: in double for float64, and otherwise in float. */
typedef union {
    _Alignas(CACHE_LINE) float narrow[PLANES][SUM_COLUMNS];
    double wide[PLANES][SUM_COLUMNS];
} plane_sums;

INLINE double sum_at(tops_dtype dtype, const plane_sums *sums, int plane, int64_t i)
{
    return dtype == TOPS_FLOAT64 ? sums->wide[plane][i] : sums->narrow[plane][i];
}

INLINE void sum_set(tops_dtype dtype, plane_sums *sums, int plane, int64_t i, double value)
{
    if (dtype == TOPS_FLOAT64)
        sums->wide[plane][i] = value;
    else
        sums->narrow[plane][i] = (float)value;
}

INLINE void sum_add(tops_dtype dtype, plane_sums *sums, int plane, int64_t i, double weight,
                    double value)
{
    if (dtype == TOPS_FLOAT64)
        sums->wide[plane][i] += weight * value;
    else
        sums->narrow[plane][i] += (float)weight * (float)value;
}

INLINE void sum_store(tops_dtype dtype, const plane_sums *sums, int plane, int64_t i, void *dst,
                      int64_t at)
{
    if (dtype == TOPS_FLOAT64)
        ((double *)dst)[at] = sums->wide[plane][i];
    else
        store_float(dst, dtype, at, sums->narrow[plane][i]);
}

/* Some columns of the rows of a matrix of real floats. */
typedef struct {
    tops_dtype dtype;
    int64_t stride, first, count;
} column_strip;

INLINE double strip_at(column_strip strip, const void *data, int64_t row, int64_t i)
{
    return number_at(data, strip.dtype, row * strip.stride + strip.first + i).real;
}

/* Where a column's planes start in a matrix of [rows, stride, planes]. */
INLINE int64_t planes_start(column_strip strip, int64_t row, int64_t i, int planes)
{
    return (row * strip.stride + strip.first + i) * planes;
}

/* Fetches a row of a matrix that has `planes` numbers a column. */
INLINE void prefetch_strip(column_strip strip, const void *data, int64_t row, int planes)
{
    int64_t bytes = planes * (is_half(strip.dtype) ? 2 : strip.dtype == TOPS_FLOAT32 ? 4 : 8);
    prefetch_bytes((const char *)data + (row * strip.stride + strip.first) * bytes,
                   least(strip.count * bytes, FETCHED_BYTES));
}

/* A node weighs (0, 0, 1) in its own patch. */
INLINE void start_planes(column_strip strip, plane_sums *restrict sums, const void *x, int64_t node)
{
    for (int64_t i = 0; i < strip.count; i++)
        for (int plane = 0; plane < PLANES; plane++)
            sum_set(strip.dtype, sums, plane, i,
                    plane == TOP_PLANE ? strip_at(strip, x, node, i) : 0);
}

INLINE void clear_planes(column_strip strip, plane_sums *sums)
{
    for (int64_t i = 0; i < strip.count; i++)
        for (int plane = 0; plane < PLANES; plane++)
            sum_set(strip.dtype, sums, plane, i, 0);
}

INLINE void add_to_planes(column_strip strip, plane_sums *restrict sums, plane_weights weights,
                          const void *x, int64_t node)
{
    for (int64_t i = 0; i < strip.count; i++)
        for (int plane = 0; plane < PLANES; plane++)
            sum_add(strip.dtype, sums, plane, i, weights.of[plane], strip_at(strip, x, node, i));
}

INLINE void store_planes(column_strip strip, void *restrict dst, int64_t row,
                         const plane_sums *sums, int planes)
{
    for (int64_t i = 0; i < strip.count; i++)
        for (int plane = 0; plane < planes; plane++)
            sum_store(strip.dtype, sums, plane, i, dst,
                      planes_start(strip, row, i, planes) + plane);
}

typedef struct {
    sum_patches_job job;
    double *carries; /* [stretches, PLANES, width] */
} patch_plan;

INLINE double *carry_at(const patch_plan *plan, int64_t stretch, int plane, column_strip strip)
{
    return plan->carries + (stretch * PLANES + plane) * strip.stride + strip.first;
}

INLINE void add_members(column_strip strip, plane_sums *sums, const sum_patches_job *job,
                        int64_t patch, range members)
{
    int64_t head = job->heads.data ? id_at(job->heads, patch) : patch;
    for (int64_t at = members.begin; at < members.end; at++) {
        prefetch_strip(strip, job->x,
                       id_at(job->members, least(at + NODES_AHEAD, job->patches.total - 1)), 1);
        int64_t node = id_at(job->members, at);
        add_to_planes(strip, sums, member_weights(job, head, node), job->x, node);
    }
}

INLINE void carry_as(tops_dtype dtype, const patch_plan *plan, tile part)
{
    int64_t patch;
    range members = sum_carried_steps(plan->job.patches, part.rows, &patch);
    if (members.begin >= members.end)
        return;
    column_strip strip = {dtype, plan->job.width, part.columns.begin, range_size(part.columns)};
    plane_sums sums;
    clear_planes(strip, &sums);
    add_members(strip, &sums, &plan->job, patch, members);
    for (int plane = 0; plane < PLANES; plane++)
        for (int64_t i = 0; i < strip.count; i++)
            carry_at(plan, part.rows.begin / SUM_STRETCH, plane, strip)[i] =
                sum_at(dtype, &sums, plane, i);
}

static void carry_tile(const void *context, tile part)
{
    const patch_plan plan = *(const patch_plan *)context;
    WITH_FLOAT_DTYPE(carry_as, plan.job.dtype, &plan, part)
}

INLINE void sum_patches_as(tops_dtype dtype, const patch_plan *plan, tile part)
{
    const sum_patches_job *job = &plan->job;
    column_strip strip = {dtype, job->width, part.columns.begin, range_size(part.columns)};
    int planes = job->heads.data && !job->depths.data ? SIDE_PLANES : PLANES;
    bool is_narrow = has_narrow_planes(dtype, job->width) && !job->heads.data;
    range patches = path_segments_starting((segment_path){job->patches, 1}, part.rows);
    for (int64_t patch = patches.begin; patch < patches.end; patch++) {
        sum_terms terms = sum_terms_of(job->patches, patch, part.rows);
        if (is_narrow && range_size(terms.carries) == 0) {
            sum_narrow_patch(part.simd, job, patch, terms.steps);
            continue;
        }
        prefetch_strip(strip, job->dst, patch + NODES_AHEAD, planes);
        plane_sums sums;
        if (job->heads.data)
            clear_planes(strip, &sums);
        else
            start_planes(strip, &sums, job->x, patch);
        add_members(strip, &sums, job, patch, terms.steps);
        for (int64_t carry = terms.carries.begin; carry < terms.carries.end; carry++)
            for (int plane = 0; plane < PLANES; plane++)
                for (int64_t i = 0; i < strip.count; i++)
                    sum_add(dtype, &sums, plane, i, 1, carry_at(plan, carry, plane, strip)[i]);
        if (planes == PLANES) /* a constant, so that the interleaving vectorises */
            store_planes(strip, job->dst, patch, &sums, PLANES);
        else
            store_planes(strip, job->dst, patch, &sums, SIDE_PLANES);
    }
}

INLINE void sum_patches_tile(const void *context, tile part)
{
    const patch_plan plan = *(const patch_plan *)context;
    WITH_FLOAT_DTYPE(sum_patches_as, plan.job.dtype, &plan, part)
}
VECTORISED(sum_patches_tile);

CPU_PRIMITIVE(sum_patches)
{
    int64_t row_bytes = job->width * PLANES * (int64_t)sizeof(double);
    tiling grid = sum_tiling(job->patches, job->width, SUM_COLUMNS, row_bytes);
    patch_plan plan = {.job = *job};
    SCRATCH carries = {0};
    if (job->longest > SUM_STRETCH) {
        TRY(scratch_new(on, divide_up(grid.rows, SUM_STRETCH) * row_bytes, &carries, err));
        plan.carries = carries.data;
        run_tiles(grid, carry_tile, &plan);
    }
    run_tiles(grid, BEST(sum_patches_tile), &plan);
    return TOPS_OK;
}

INLINE void spread_to_planes(column_strip strip, const sum_ancestors_job *job, int64_t node)
{
    plane_sums sums;
    start_planes(strip, &sums, job->src, node);
    int64_t head = id_at(job->parents, node);
    for (int64_t distance = 1; distance < job->weights.depth && head != NONE; distance++) {
        add_to_planes(strip, &sums, weights_at(&job->weights, node, distance), job->src, head);
        head = id_at(job->parents, head);
    }
    store_planes(strip, job->dst, node - job->first, &sums, PLANES);
}

INLINE double plane_at(column_strip strip, const void *cols, int64_t row, int64_t i, int plane)
{
    return number_at(cols, strip.dtype, planes_start(strip, row, i, PLANES) + plane).real;
}

INLINE void collect_from_planes(column_strip strip, const sum_ancestors_job *job, int64_t node)
{
    plane_sums sums;
    for (int64_t i = 0; i < strip.count; i++)
        sum_set(strip.dtype, &sums, 0, i, plane_at(strip, job->src, node, i, TOP_PLANE));
    int64_t head = id_at(job->parents, node);
    for (int64_t distance = 1; distance < job->weights.depth && head != NONE; distance++) {
        plane_weights weights = weights_at(&job->weights, node, distance);
        for (int64_t i = 0; i < strip.count; i++)
            for (int plane = 0; plane < PLANES; plane++)
                sum_add(strip.dtype, &sums, 0, i, weights.of[plane],
                        plane_at(strip, job->src, head, i, plane));
        head = id_at(job->parents, head);
    }
    for (int64_t i = 0; i < strip.count; i++)
        sum_store(strip.dtype, &sums, 0, i, job->dst, planes_start(strip, node - job->first, i, 1));
}

INLINE void sum_ancestors_as(tops_dtype dtype, const sum_ancestors_job *job, tile part)
{
    column_strip strip = {dtype, job->width, part.columns.begin, range_size(part.columns)};
    if (has_narrow_planes(dtype, job->width)) {
        WITH_FLAG(sum_narrow_ancestors, job->from_planes, part.simd, job, part.rows);
        return;
    }
    for (int64_t row = part.rows.begin; row < part.rows.end; row++) {
        int64_t node = job->first + row;
        prefetch_strip(strip, job->src, node + NODES_AHEAD, job->from_planes ? PLANES : 1);
        prefetch_strip(strip, job->dst, row + NODES_AHEAD, job->from_planes ? 1 : PLANES);
        if (job->from_planes)
            collect_from_planes(strip, job, node);
        else
            spread_to_planes(strip, job, node);
    }
}

INLINE void sum_ancestors_tile(const void *context, tile part)
{
    const sum_ancestors_job job = *(const sum_ancestors_job *)context;
    WITH_FLOAT_DTYPE(sum_ancestors_as, job.dtype, &job, part)
}
VECTORISED(sum_ancestors_tile);

CPU_PRIMITIVE(sum_ancestors)
{
    tiling grid = tile_rows(job->nodes, job->width, (PLANES + 1) * sizeof(float));
    grid.tile_columns = SUM_COLUMNS;
    run_tiles(grid, BEST(sum_ancestors_tile), job);
    return TOPS_OK;
}

INLINE void add_rows_as(tops_dtype dtype, const add_rows_job *job, tile part)
{
    column_strip strip = {dtype, job->width, part.columns.begin, range_size(part.columns)};
    for (int64_t row = part.rows.begin; row < part.rows.end; row++) {
        prefetch_strip(strip, job->dst, id_at(job->ids, least(row + NODES_AHEAD, job->count - 1)),
                       1);
        int64_t target = id_at(job->ids, row);
        plane_sums sums;
        for (int64_t i = 0; i < strip.count; i++) {
            sum_set(dtype, &sums, 0, i, strip_at(strip, job->dst, target, i));
            sum_add(dtype, &sums, 0, i, 1, strip_at(strip, job->src, row, i));
        }
        for (int64_t i = 0; i < strip.count; i++)
            sum_store(dtype, &sums, 0, i, job->dst, planes_start(strip, target, i, 1));
    }
}

INLINE void add_rows_tile(const void *context, tile part)
{
    const add_rows_job job = *(const add_rows_job *)context;
    WITH_FLOAT_DTYPE(add_rows_as, job.dtype, &job, part)
}
VECTORISED(add_rows_tile);

CPU_PRIMITIVE(add_rows)
{
    tiling grid = tile_rows(job->count, job->width, 2 * sizeof(float));
    grid.tile_columns = SUM_COLUMNS;
    run_tiles(grid, BEST(add_rows_tile), job);
    return TOPS_OK;
}
