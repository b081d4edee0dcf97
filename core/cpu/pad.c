/* Moves between segments and padded rows. */
#include "cpu/bytes.h"
#include "cpu/primitives.h"
#include "cpu/segments.h"

typedef struct {
    pad_segments_job job;
    pattern padding, ones;
} pad_plan;

/* Writes the bytes of `wanted`, if any, in a row that `padding` would fill from its start. */
INLINE void write_padding(simd_level simd, char *row, const pattern *padding, int64_t origin,
                          range wanted)
{
    if (wanted.begin < wanted.end)
        pattern_write(simd, row + wanted.begin, padding, wanted.begin - origin, range_size(wanted));
}

/* Rows are spans, and columns are the bytes of their padded rows. */
INLINE void pad_batch_major_tile(const void *context, tile part)
{
    const pad_plan *plan = context;
    const pad_segments_job job = plan->job;
    int64_t step = job.step_bytes, row_bytes = job.length * step;
    for (int64_t i = part.rows.begin; i < part.rows.end; i++) {
        padded_span span = pad_span(&job, i);
        range real = {span.shift * step, (span.shift + span.kept) * step};
        range copied = range_overlap(real, part.columns);
        char *row = (char *)job.dst + i * row_bytes;

        write_padding(part.simd, row, &plan->padding, 0,
                      range_overlap((range){0, real.begin}, part.columns));
        if (!job.src)
            write_padding(part.simd, row, &plan->ones, real.begin, copied);
        else if (copied.begin < copied.end)
            copy_bytes(part.simd, row + copied.begin,
                       (const char *)job.src + span.source * step + (copied.begin - real.begin),
                       range_size(copied));
        write_padding(part.simd, row, &plan->padding, real.end,
                      range_overlap((range){real.end, row_bytes}, part.columns));
    }
}
VECTORISED(pad_batch_major_tile);

enum { TIME_TILE_SPANS = 256 };

INLINE void place_steps(int64_t step, const pad_plan *plan, const padded_span *spans, tile part)
{
    const pad_segments_job job = plan->job;
    int64_t count = range_size(part.rows);
    const char *padding = plan->padding.bytes, *src = job.src ? job.src : plan->ones.bytes;
    int64_t src_stride = job.src ? step : 0;
    bool patterns_hold_step = plan->padding.size >= step && (job.src || plan->ones.size >= step);

    for (int64_t time = part.columns.begin; time < part.columns.end; time++) {
        char *dst = (char *)job.dst + (time * job.count + part.rows.begin) * step;
        for (int64_t i = 0; i < count; i++, dst += step) {
            int64_t at = time - spans[i].shift;
            bool is_real = !is_outside(at, spans[i].kept);
            /* A choice of offsets, unlike one of pointers, compiles without a branch. */
            const char *sources[] = {padding, src};
            int64_t offset = (spans[i].source + at) * src_stride & -(int64_t)is_real;
            if (patterns_hold_step || (is_real && job.src))
                copy_bytes(part.simd, dst, sources[is_real] + offset, step);
            else
                pattern_write(part.simd, dst, is_real ? &plan->ones : &plan->padding, 0, step);
        }
    }
}

/* Rows are spans, and columns are times. */
INLINE void pad_time_major_tile(const void *context, tile part)
{
    const pad_plan *plan = context;
    padded_span spans[TIME_TILE_SPANS];
    for (int64_t i = part.rows.begin; i < part.rows.end; i++)
        spans[i - part.rows.begin] = pad_span(&plan->job, i);
    WITH_BYTES(place_steps, plan->job.step_bytes, plan, spans, part)
}
VECTORISED(pad_time_major_tile);

CPU_PRIMITIVE(pad_segments)
{
    int64_t step = job->step_bytes, row_bytes = job->length * step;
    if (job->count == 0 || row_bytes == 0)
        return TOPS_OK;
    pad_plan plan;
    plan.job = *job;
    pattern_start(&plan.padding, job->fill ? job->fill : "\0", job->fill ? step : 1, row_bytes);
    pattern_start(&plan.ones, "\1", 1, job->src ? 0 : row_bytes);

    tiling grid = tile_rows(job->count, row_bytes, 1);
    if (job->time_major && job->count > 1) {
        grid.columns = job->length;
        grid.tile_rows =
            least(least(job->count, TIME_TILE_SPANS), divide_up(TILE_BYTES / 16, step));
        grid.tile_columns = divide_up(TILE_BYTES, grid.tile_rows * step);
        run_tiles(grid, BEST(pad_time_major_tile), &plan);
    } else {
        run_tiles(grid, BEST(pad_batch_major_tile), &plan);
    }
    return TOPS_OK;
}

/* Rows are a path with a place a byte. */
INLINE void copy_runs_tile(const void *context, tile part)
{
    const copy_segments_job job = *(const copy_segments_job *)context;
    segment_path path = {job.into, job.step_bytes};
    range touched = path_segments_touching(path, part.rows);
    for (int64_t i = touched.begin; i < touched.end; i++) {
        range steps = path_extent((segment_path){job.into, 1}, i);
        range extent = path_extent(path, i), share = path_share(extent, i, part.rows);
        int64_t source = segment_source(&job, i, range_size(steps)) * job.step_bytes;
        if (share.begin < share.end)
            copy_bytes(part.simd, (char *)job.dst + share.begin,
                       (const char *)job.src + source + (share.begin - extent.begin),
                       range_size(share));
    }
}
VECTORISED(copy_runs_tile);

/* Rows are a path with a place a step. */
INLINE void copy_steps_tile(const void *context, tile part)
{
    const copy_segments_job job = *(const copy_segments_job *)context;
    segment_path path = {job.into, 1};
    range touched = path_segments_touching(path, part.rows);
    for (int64_t i = touched.begin; i < touched.end; i++) {
        range extent = path_extent(path, i), share = path_share(extent, i, part.rows);
        int64_t source = segment_source(&job, i, range_size(extent)) +
                         (share.begin - extent.begin) * job.step_stride;
        if (share.begin < share.end)
            copy_rows(part.simd, (char *)job.dst + share.begin * job.step_bytes, job.step_bytes,
                      (const char *)job.src + source * job.step_bytes,
                      job.step_stride * job.step_bytes, range_size(share), job.step_bytes);
    }
}
VECTORISED(copy_steps_tile);

CPU_PRIMITIVE(copy_segments)
{
    if (job->into.total == 0 || job->step_bytes == 0)
        return TOPS_OK;
    if (job->step_stride == 1)
        run_tiles(tile_items(path_length((segment_path){job->into, job->step_bytes}), 1),
                  BEST(copy_runs_tile), job);
    else
        run_tiles(tile_items(path_length((segment_path){job->into, 1}), job->step_bytes),
                  BEST(copy_steps_tile), job);
    return TOPS_OK;
}
