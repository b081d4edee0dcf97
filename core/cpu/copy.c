/* Moves of regular shape: fills, and plain and strided copies. */
#include "cpu/bytes.h"
#include "cpu/primitives.h"

typedef struct {
    char *dst;
    const char *src;
} plain_copy;

INLINE void copy_tile(const void *context, tile part)
{
    const plain_copy *copy = context;
    copy_onward(part.simd, copy->dst + part.rows.begin, copy->src + part.rows.begin,
                range_size(part.rows), INT64_MAX);
}
VECTORISED(copy_tile);

void copy_in_parallel(void *dst, const void *src, int64_t bytes)
{
    run_tiles(tile_items(bytes, 1), BEST(copy_tile), &(plain_copy){dst, src});
}

typedef struct {
    char *dst;
    pattern value;
} pattern_fill;

INLINE void fill_tile(const void *context, tile part)
{
    const pattern_fill *fill = context;
    pattern_write(part.simd, fill->dst + part.rows.begin, &fill->value, part.rows.begin,
                  range_size(part.rows));
}
VECTORISED(fill_tile);

static void fill_in_parallel(void *dst, const void *value, int64_t value_bytes, int64_t count)
{
    pattern_fill fill;
    fill.dst = dst;
    pattern_start(&fill.value, value, value_bytes, count * value_bytes);
    run_tiles(tile_items(count * value_bytes, 1), BEST(fill_tile), &fill);
}

void set_in_parallel(void *dst, unsigned char byte, int64_t bytes)
{
    fill_in_parallel(dst, &byte, 1, bytes);
}

CPU_PRIMITIVE(fill)
{
    fill_in_parallel(job->dst, job->element, job->element_bytes, job->count);
    return TOPS_OK;
}

/* The side of a square of runs whose cache lines stay loaded while it is transposed. */
enum { TRANSPOSE_SIDE = 64, STRIP_RUNS = 32 };

/* Rows are the lines of runs along the last axis, and columns are the runs of a line. */
INLINE void copy_lines_tile(const void *context, tile part)
{
    const copy_strided_job *job = context;
    int last = job->ndim - 1;
    int64_t run = job->run_bytes, stride = job->strides[last], line_bytes = job->sizes[last] * run;
    int64_t strip = stride > run ? STRIP_RUNS : range_size(part.columns);

    int64_t first[TOPS_MAX_AXES] = {0}, first_offset = 0, left = part.rows.begin;
    for (int axis = last - 1; axis >= 0; left /= job->sizes[axis--]) {
        first[axis] = left % job->sizes[axis];
        first_offset += first[axis] * job->strides[axis];
    }
    for (int64_t column = part.columns.begin; column < part.columns.end; column += strip) {
        int64_t at[TOPS_MAX_AXES], offset = first_offset + column * stride;
        memcpy(at, first, sizeof at);
        for (int64_t line = part.rows.begin; line < part.rows.end; line++) {
            copy_rows(part.simd, (char *)job->dst + line * line_bytes + column * run, run,
                      (const char *)job->src + offset, stride,
                      least(strip, part.columns.end - column), run);
            for (int axis = last - 1; axis >= 0; axis--) {
                offset += job->strides[axis];
                if (++at[axis] < job->sizes[axis])
                    break;
                offset -= at[axis] * job->strides[axis];
                at[axis] = 0;
            }
        }
    }
}
VECTORISED(copy_lines_tile);

/* Rows are runs, and columns are their bytes. */
INLINE void copy_long_runs_tile(const void *context, tile part)
{
    const copy_strided_job *job = context;
    for (int64_t run = part.rows.begin; run < part.rows.end; run++) {
        int64_t offset = part.columns.begin, left = run;
        for (int axis = job->ndim - 1; axis >= 0; left /= job->sizes[axis--])
            offset += left % job->sizes[axis] * job->strides[axis];
        copy_onward(part.simd, (char *)job->dst + run * job->run_bytes + part.columns.begin,
                    (const char *)job->src + offset, range_size(part.columns),
                    range_size(part.columns));
    }
}
VECTORISED(copy_long_runs_tile);

CPU_PRIMITIVE(copy_strided)
{
    int64_t runs = 1;
    for (int axis = 0; axis < job->ndim; axis++)
        runs *= job->sizes[axis];
    if (runs == 0 || job->run_bytes == 0)
        return TOPS_OK;
    if (job->ndim == 0 || job->run_bytes > TILE_BYTES / TRANSPOSE_SIDE) {
        run_tiles(tile_rows(runs, job->run_bytes, 1), BEST(copy_long_runs_tile), job);
        return TOPS_OK;
    }
    int64_t line_runs = job->sizes[job->ndim - 1];
    tiling grid = tile_rows(runs / line_runs, line_runs, job->run_bytes);
    if (grid.tile_rows < TRANSPOSE_SIDE && grid.rows > 1) {
        grid.tile_rows = least(TRANSPOSE_SIDE, grid.rows);
        grid.tile_columns /= grid.tile_rows;
    }
    run_tiles(grid, BEST(copy_lines_tile), job);
    return TOPS_OK;
}
