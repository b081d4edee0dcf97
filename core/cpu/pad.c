/* Moves between segments and padded rows. */
#include "cpu/bytes.h"
#include "cpu/primitives.h"
#include "cpu/segments.h"

typedef struct {
    pattern padding, ones;
    pad_segments_job job;
    bool repeats_by_line; /* whether a line holds whole copies of the padding */
} pad_plan;

/* Copies a run, or with a stride of 0 repeats a line. Where copies and fills alternate,
 * fetching ahead measures slower. */
INLINE void write_lines(simd_level simd, char *dst, const char *src, int64_t stride, int64_t bytes)
{
    for (; bytes > CACHE_LINE; bytes -= CACHE_LINE, dst += CACHE_LINE, src += stride) {
        /* Otherwise GCC turns the loop into a call. */
        __asm__("" : "+r"(dst));
        copy_piece(simd, dst, src, CACHE_LINE);
    }
    copy_bytes(simd, dst, src, bytes);
}

/* Writes the bytes of `wanted`, if any, of padding that starts at `origin` in a row. */
INLINE void write_padding(simd_level simd, char *row, const pad_plan *plan, int64_t origin,
                          range wanted)
{
    if (wanted.begin >= wanted.end)
        return;
    if (plan->repeats_by_line)
        write_lines(simd, row + wanted.begin, plan->padding.bytes, 0, range_size(wanted));
    else
        pattern_write(simd, row + wanted.begin, &plan->padding, wanted.begin - origin,
                      range_size(wanted));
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

        write_padding(part.simd, row, plan, 0, range_overlap((range){0, real.begin}, part.columns));
        if (copied.begin < copied.end && !job.src)
            write_lines(part.simd, row + copied.begin, plan->ones.bytes, 0, range_size(copied));
        else if (copied.begin < copied.end)
            write_lines(part.simd, row + copied.begin,
                        (const char *)job.src + span.source * step + (copied.begin - real.begin),
                        CACHE_LINE, range_size(copied));
        write_padding(part.simd, row, plan, real.end,
                      range_overlap((range){real.end, row_bytes}, part.columns));
    }
}
VECTORISED(pad_batch_major_tile);

/* Narrow steps are laid out in a stage that fits the nearest cache, and leave it as whole lines. */
enum { STAGE_BYTES = 32 << 10, STAGE_LINE_BYTES = 512 };

/* Writes the tile's padding, and then its steps over that, with `stride` bytes between times. */
INLINE void lay_out_times(const pad_plan *plan, char *dst, int64_t stride, tile part)
{
    const pad_segments_job job = plan->job;
    int64_t step = job.step_bytes;
    for (int64_t time = 0; time < range_size(part.columns); time++)
        pattern_write(part.simd, dst + time * stride, &plan->padding, 0,
                      range_size(part.rows) * step);
    for (int64_t i = part.rows.begin; i < part.rows.end; i++, dst += step) {
        padded_span span = pad_span(&job, i);
        range times = range_overlap(part.columns, (range){span.shift, span.shift + span.kept});
        if (times.begin >= times.end)
            continue;
        char *first = dst + (times.begin - part.columns.begin) * stride;
        if (job.src) {
            const char *src =
                (const char *)job.src + (span.source + times.begin - span.shift) * step;
            __builtin_prefetch(src + STREAM_LEAD);
            copy_rows(part.simd, first, stride, src, step, range_size(times), step);
        } else {
            for (int64_t byte = 0; byte < step; byte++)
                copy_rows(part.simd, first + byte, stride, "\1", 0, range_size(times), 1);
        }
    }
}

/* Rows are spans, and columns are times. */
INLINE void pad_time_major_tile(const void *context, tile part)
{
    const pad_plan *plan = context;
    int64_t step = plan->job.step_bytes, stride = plan->job.count * step;
    int64_t line_bytes = range_size(part.rows) * step, times = range_size(part.columns);
    char *dst = (char *)plan->job.dst + part.columns.begin * stride + part.rows.begin * step;

    _Alignas(CACHE_LINE) char stage[STAGE_BYTES + STAGE_BYTES / STAGE_LINE_BYTES * CACHE_LINE];
    /* Lines a power of two apart would compete for the same few places in the cache. */
    int64_t stage_stride = line_bytes + CACHE_LINE;
    bool is_staged = step < CACHE_LINE && times * stage_stride <= (int64_t)sizeof stage;
    lay_out_times(plan, is_staged ? stage : dst, is_staged ? stage_stride : stride, part);
    for (int64_t time = 0; is_staged && time < times; time++) {
        prefetch_bytes(dst + (time + 2) * stride, line_bytes);
        copy_bytes(part.simd, dst + time * stride, stage + time * stage_stride, line_bytes);
    }
}
VECTORISED(pad_time_major_tile);

CPU_PRIMITIVE(pad_segments)
{
    int64_t step = job->step_bytes, row_bytes = job->length * step;
    if (job->count == 0 || row_bytes == 0)
        return TOPS_OK;
    pad_plan plan;
    plan.job = *job;
    bool is_time_major = job->time_major && job->count > 1;
    pattern_start(&plan.padding, job->fill ? job->fill : "\0", job->fill ? step : 1,
                  is_time_major ? job->count * step : row_bytes);
    plan.repeats_by_line = !job->fill || CACHE_LINE % step == 0;
    pattern_start(&plan.ones, "\1", 1, job->src ? 0 : row_bytes);

    tiling grid = tile_rows(job->count, row_bytes, 1);
    if (is_time_major) {
        int64_t line_bytes = step < CACHE_LINE ? STAGE_LINE_BYTES : 4 * STREAM_LEAD;
        grid.columns = job->length;
        grid.tile_rows = least(job->count, greatest(line_bytes / step, 1));
        grid.tile_columns = greatest(STAGE_BYTES / (grid.tile_rows * step), 1);
    }
    run_tiles(grid, is_time_major ? BEST(pad_time_major_tile) : BEST(pad_batch_major_tile), &plan);
    return TOPS_OK;
}

enum { SEGMENTS_AHEAD = 16, RUN_BATCH = 256 };

/* Where some segments lie in bytes: one after another in dst, and anywhere in src. */
typedef struct {
    int64_t bounds[RUN_BATCH + SEGMENTS_AHEAD + 1], sources[RUN_BATCH + SEGMENTS_AHEAD];
} run_batch;

/* In loops that vectorise. Those past the last segment are empty. */
INLINE void locate_runs(run_batch *restrict runs, const copy_segments_job *job, int64_t first,
                        int64_t wanted)
{
    const int64_t count = least(wanted, job->into.count - first), step = job->step_bytes;
    int64_t *bounds = runs->bounds, *sources = runs->sources;
    for (int64_t i = 0; i <= count; i++)
        bounds[i] = id_at(job->into.bounds, first + i);
    for (int64_t i = 0; i < count; i++) {
        int64_t length = bounds[i + 1] - bounds[i];
        /* An empty one names a line that is in cache. */
        sources[i] = segment_source(job, first + i, length) * step & -(int64_t)(length > 0);
    }
    for (int64_t i = 0; i <= count; i++)
        bounds[i] *= step;
    for (int64_t i = count; i < wanted; i++) {
        bounds[i + 1] = bounds[i];
        sources[i] = 0;
    }
}

/* Rows are a path with a place a byte. Only a tile's outermost segments may reach out of it. */
INLINE void copy_runs_tile(const void *context, tile part)
{
    const copy_segments_job job = *(const copy_segments_job *)context;
    const char *src = job.src;
    segment_path path = {job.into, job.step_bytes};
    range touched = path_segments_touching(path, part.rows);
    run_batch runs;
    for (int64_t first = touched.begin; first < touched.end; first += RUN_BATCH) {
        int64_t count = least(RUN_BATCH, touched.end - first), *bounds = runs.bounds;
        locate_runs(&runs, &job, first, count + SEGMENTS_AHEAD);
        /* NOLINTBEGIN(clang-analyzer-core.*): it cannot tell that the batch has a segment */
        int64_t skipped = greatest(part.rows.begin - first - bounds[0], 0);
        bounds[0] += skipped;
        runs.sources[0] += skipped;
        bounds[count] = least(bounds[count], part.rows.end - (first + count - 1));
        /* NOLINTEND(clang-analyzer-core.*) */
        for (int64_t i = 0, ahead = SEGMENTS_AHEAD; i < count; i++, ahead++) {
            prefetch_run(src + runs.sources[ahead],
                         least(bounds[ahead + 1] - bounds[ahead], STREAM_LEAD));
            /* Copying nothing costs less than a wrong guess at whether the segment is empty. */
            int64_t bytes = bounds[i + 1] - bounds[i];
            copy_onward(part.simd, (char *)job.dst + bounds[i], src + runs.sources[i], bytes,
                        bytes);
        }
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
