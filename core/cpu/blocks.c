/* Concat and split: copies between blocks and the whole that they lie side by side in. */
#include "cpu/bytes.h"
#include "cpu/primitives.h"

/* The blocks take turns at a strip of the whole's rows, which stays in cache meanwhile. A strip
 * gives the average block a run of about RUN_BYTES. */
enum { RUN_BYTES = 512, MAX_STRIP_ROWS = 64, BLOCKS_AHEAD = 2 };

typedef struct {
    copy_blocks_job job;
    int64_t strip_rows;
    int64_t rows_ahead; /* to the strip that is fetched, or 0 where strips are large or have gaps */
} block_plan;

INLINE const block *first_block_past(const copy_blocks_job *job, int64_t column)
{
    int64_t low = 0, high = job->block_count;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (job->blocks[middle].start + job->blocks[middle].width <= column)
            low = middle + 1;
        else
            high = middle;
    }
    return job->blocks + low;
}

/* Where strips are small, each block fetches its part of a later one, and as large a share of the
 * whole's. Otherwise it fetches for a later block. */
INLINE void prefetch_for(const block_plan *plan, const block *at, range rows)
{
    const copy_blocks_job *job = &plan->job;
    int64_t count = range_size(rows), row = rows.begin + plan->rows_ahead;
    if (!plan->rows_ahead && job->blocks + job->block_count - at > BLOCKS_AHEAD)
        at += BLOCKS_AHEAD;
    if (at->width > STREAM_LEAD)
        return;
    prefetch_bytes(at->data + row * at->width, count * at->width);
    if (plan->rows_ahead)
        prefetch_bytes(job->whole + row * job->row_bytes + count * at->start, count * at->width);
}

INLINE void copy_strip(simd_level simd, const copy_blocks_job *job, block at, range rows,
                       range columns)
{
    range shared = range_overlap(columns, (range){at.start, at.start + at.width});
    char *in_whole = job->whole + rows.begin * job->row_bytes + shared.begin;
    char *in_block = at.data + rows.begin * at.width + (shared.begin - at.start);
    bool joins = job->into_whole;
    copy_rows(simd, joins ? in_whole : in_block, joins ? job->row_bytes : at.width,
              joins ? in_block : in_whole, joins ? at.width : job->row_bytes, range_size(rows),
              range_size(shared));
}

INLINE void copy_blocks_tile(const void *context, tile part)
{
    const block_plan plan = *(const block_plan *)context;
    const block *first = first_block_past(&plan.job, part.columns.begin);
    const block *end = plan.job.blocks + plan.job.block_count;
    for (int64_t row = part.rows.begin; row < part.rows.end; row += plan.strip_rows) {
        range rows = {row, least(row + plan.strip_rows, part.rows.end)};
        for (const block *at = first; at < end && at->start < part.columns.end; at++) {
            prefetch_for(&plan, at, rows);
            copy_strip(part.simd, &plan.job, *at, rows, part.columns);
        }
    }
}
VECTORISED(copy_blocks_tile);

/* Two blocks of one element each, such as the parts of complex numbers, take turns in vectors. */
INLINE void copy_pairs(int64_t bytes, const copy_blocks_job *job, range rows)
{
    char *restrict whole = job->whole, *restrict first = job->blocks[0].data;
    char *restrict second = job->blocks[1].data;
    if (job->into_whole) {
        for (int64_t row = rows.begin; row < rows.end; row++) {
            memcpy(whole + 2 * row * bytes, first + row * bytes, (size_t)bytes);
            memcpy(whole + (2 * row + 1) * bytes, second + row * bytes, (size_t)bytes);
        }
        return;
    }
    for (int64_t row = rows.begin; row < rows.end; row++) {
        memcpy(first + row * bytes, whole + 2 * row * bytes, (size_t)bytes);
        memcpy(second + row * bytes, whole + (2 * row + 1) * bytes, (size_t)bytes);
    }
}

INLINE void copy_pairs_tile(const void *context, tile part)
{
    const copy_blocks_job *job = context;
    WITH_BYTES(copy_pairs, job->row_bytes / 2, job, part.rows)
}
VECTORISED(copy_pairs_tile);

static bool is_of_pairs(const copy_blocks_job *job)
{
    int64_t bytes = job->blocks[0].width;
    return job->block_count == 2 && job->blocks[1].width == bytes && job->row_bytes == 2 * bytes &&
           (bytes == 1 || bytes == 2 || bytes == 4 || bytes == 8);
}

CPU_PRIMITIVE(copy_blocks)
{
    if (job->block_count < 1)
        return TOPS_OK;
    if (is_of_pairs(job)) {
        run_tiles(tile_items(job->rows, job->row_bytes), BEST(copy_pairs_tile), job);
        return TOPS_OK;
    }
    block_plan plan = {.job = *job, .strip_rows = job->rows};
    tiling grid = {job->rows, job->row_bytes, job->rows, job->row_bytes, .threads = 1};
    if (job->rows * job->row_bytes > RUN_BYTES * MAX_STRIP_ROWS) {
        int64_t copied = 0;
        for (int64_t i = 0; i < job->block_count; i++)
            copied += job->blocks[i].width;
        plan.strip_rows = least(least(job->rows, MAX_STRIP_ROWS),
                                divide_up(RUN_BYTES * job->block_count, copied));
        int64_t strip_bytes = plan.strip_rows * job->row_bytes;
        if (copied == job->row_bytes && strip_bytes <= TILE_BYTES)
            plan.rows_ahead = plan.strip_rows * divide_up(STREAM_LEAD, strip_bytes);
        grid.tile_rows = plan.strip_rows * divide_up(TILE_BYTES, strip_bytes);
        grid.tile_columns = TILE_BYTES / plan.strip_rows;
        grid.threads = threads_for(job->rows, copied);
    }
    run_tiles(grid, BEST(copy_blocks_tile), &plan);
    return TOPS_OK;
}
