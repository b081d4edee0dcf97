/* Offsets from lengths, and between offsets and ids. */
#include "cpu/primitives.h"
#include "cpu/segments.h"

enum { ID_BYTES = sizeof(int64_t), SCAN_TILES = 256 };

typedef struct {
    scan_lengths_job job;
    int64_t tile_items;
    int64_t *starts; /* of each tile */
} scan_plan;

INLINE void sum_lengths_tile(const void *context, tile part)
{
    const scan_plan *plan = context;
    int64_t sum = 0;
    for (int64_t i = part.rows.begin; i < part.rows.end; i++)
        sum += id_at(plan->job.lengths, i);
    plan->starts[part.rows.begin / plan->tile_items + 1] = sum;
}
VECTORISED(sum_lengths_tile);

static void scan_tile(const void *context, tile part)
{
    const scan_plan plan = *(const scan_plan *)context;
    int64_t sum = plan.starts[part.rows.begin / plan.tile_items];
    for (int64_t i = part.rows.begin; i < part.rows.end; i++) {
        sum += id_at(plan.job.lengths, i);
        id_store(plan.job.bounds, i + 1, sum);
    }
}

CPU_PRIMITIVE(scan_lengths)
{
    tiling grid = tile_items(job->count, ID_BYTES);
    grid.tile_rows =
        greatest(grid.tile_rows, divide_up(job->count, grid.threads > 1 ? SCAN_TILES : 1));
    int64_t starts[SCAN_TILES + 1] = {0};
    scan_plan plan = {*job, grid.tile_rows, starts};
    if (job->count > grid.tile_rows) {
        run_tiles(grid, BEST(sum_lengths_tile), &plan);
        for (int64_t i = 1; i * grid.tile_rows < job->count; i++)
            starts[i] += starts[i - 1];
    }
    run_tiles(grid, scan_tile, &plan);
    id_store(job->bounds, 0, 0);
    return TOPS_OK;
}

/* Ids are written this many at once, and later segments overwrite those that ran over. */
enum { ID_BURST = 16 };

INLINE void write_burst(id_array dst, int64_t at, int64_t first, int64_t step)
{
#pragma omp simd
    for (int64_t i = 0; i < ID_BURST; i++)
        id_store(dst, at + i, first + i * step);
}

INLINE void expand_stretch(bool wide, bool positions, expand_offsets_job job, range stretch)
{
    id_array dst = ids_as(job.dst, wide);
    segment_path path = {job.of, 1};
    range touched = path_segments_touching(path, stretch);
    int64_t last = touched.end - 1, limit = path_share(path_extent(path, last), last, stretch).end;
    for (int64_t i = touched.begin; i < touched.end; i++) {
        range extent = path_extent(path, i), share = path_share(extent, i, stretch);
        int64_t at = share.begin;
        for (; at + ID_BURST <= limit; at += ID_BURST) {
            write_burst(dst, at, positions ? at - extent.begin : i, positions);
            if (at + ID_BURST >= share.end) {
                at = share.end;
                break;
            }
        }
        for (; at < share.end; at++)
            id_store(dst, at, positions ? at - extent.begin : i);
    }
}

INLINE void expand_tile(const void *context, tile part)
{
    const expand_offsets_job *job = context;
    if (job->positions)
        WITH_FLAG(expand_stretch, job->dst.wide, true, *job, part.rows);
    else
        WITH_FLAG(expand_stretch, job->dst.wide, false, *job, part.rows);
}
VECTORISED(expand_tile);

CPU_PRIMITIVE(expand_offsets)
{
    run_tiles(tile_items(path_length((segment_path){job->of, 1}), ID_BYTES), BEST(expand_tile),
              job);
    return TOPS_OK;
}

/* Ids and bounds are merged along one path, where id i comes after the bounds 0..ids[i]. This is
 * how many ids come before a place. */
static int64_t ids_before(const bound_ids_job *job, int64_t place)
{
    int64_t low = 0, high = job->count;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (middle + id_at(job->ids, middle) + 1 < place)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Each id ends its segment until the next says otherwise, which needs no branch on the ids. */
INLINE void bound_tile(const void *context, tile part)
{
    const bound_ids_job job = *(const bound_ids_job *)context;
    range ids = {ids_before(&job, part.rows.begin), ids_before(&job, part.rows.end)};
    range bounds = {part.rows.begin - ids.begin, part.rows.end - ids.end};
    for (int64_t i = bounds.begin; i < bounds.end; i++)
        id_store(job.bounds, i, 0);
    /* The last segment may end in a later tile. */
    while (ids.end > ids.begin && id_at(job.ids, ids.end - 1) + 1 == bounds.end)
        ids.end--;
#pragma GCC unroll 4
    for (int64_t i = ids.begin; i < ids.end; i++)
        id_store(job.bounds, id_at(job.ids, i) + 1, i + 1);
    int64_t bound = ids.begin;
    for (int64_t i = bounds.begin; i < bounds.end; i++) {
        bound = greatest(bound, id_at(job.bounds, i));
        id_store(job.bounds, i, bound);
    }
}
VECTORISED(bound_tile);

CPU_PRIMITIVE(bound_ids)
{
    run_tiles(tile_items(job->count + job->segment_count + 1, ID_BYTES), BEST(bound_tile), job);
    return TOPS_OK;
}
