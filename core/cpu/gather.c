/* Moves of the rows that ids name. */
#include "cpu/gather.h"

#include "cpu/bytes.h"
#include "cpu/primitives.h"

/* How many rows ahead a random access is asked for, and how much of each row. */
enum { ROWS_AHEAD = 32, BYTES_AHEAD = 256 };

/* Copies have no sum to wait for, so on their own they keep up with a source of up to this size. */
enum { FAR_BYTES = 4 * CACHED_BYTES };

INLINE void prefetch_row(const char *row, int64_t bytes)
{
    prefetch_run(row, least(bytes, BYTES_AHEAD));
}

/* Gathers `bytes` of each row for the ids in `wanted`, from one of the outer matrices. */
INLINE void gather_with(bool wide, int64_t bytes, const gather_rows_job *job, int64_t matrix,
                        range wanted, tile part)
{
    const id_array ids = ids_as(job->ids, wide);
    const int64_t stride = job->row_bytes, column = part.columns.begin, rows = job->src_rows;
    const int64_t last_ahead = rows * stride > FAR_BYTES ? job->count - ROWS_AHEAD : 0;
    const char *src = (const char *)job->src + matrix * rows * stride + column;
    char *dst = (char *)job->dst + (matrix * job->count + wanted.begin) * stride + column;
    for (int64_t i = wanted.begin; i < wanted.end; i++, dst += stride) {
        if (i < last_ahead && !is_outside(id_at(ids, i + ROWS_AHEAD), rows))
            prefetch_row(src + id_at(ids, i + ROWS_AHEAD) * stride, bytes);
        int64_t id = id_at(ids, i);
        if (__builtin_expect(!is_outside(id, rows), true))
            copy_row(part.simd, dst, src + id * stride, bytes);
        else if (id == NONE && job->fill)
            copy_bytes(part.simd, dst, (const char *)job->fill + column, bytes);
        else if (job->first_bad)
            note_fault(job->first_bad, i);
    }
}

INLINE void gather_from(int64_t bytes, const gather_rows_job *job, int64_t matrix, range wanted,
                        tile part)
{
    WITH_FLAG(gather_with, job->ids.wide, bytes, job, matrix, wanted, part);
}

/* Rows are those of dst, and columns are their bytes. */
INLINE void gather_tile(const void *context, tile part)
{
    const gather_rows_job job = *(const gather_rows_job *)context;
    for (int64_t matrix = part.rows.begin / job.count; matrix * job.count < part.rows.end;
         matrix++) {
        int64_t first = matrix * job.count;
        range wanted = range_overlap((range){0, job.count},
                                     (range){part.rows.begin - first, part.rows.end - first});
        WITH_BYTES(gather_from, range_size(part.columns), &job, matrix, wanted, part)
    }
}
VECTORISED(gather_tile);

void gather_here(const gather_rows_job *job)
{
    if (job->count > 0)
        BEST(gather_tile)(job, (tile){.rows = {0, job->count}, .columns = {0, job->row_bytes}});
}

static void check_ids_tile(const void *context, tile part)
{
    const gather_rows_job *job = context;
    for (int64_t i = part.rows.begin; i < part.rows.end; i++) {
        int64_t id = id_at(job->ids, i);
        if (is_outside(id, job->src_rows) && !(id == NONE && job->fill)) {
            note_fault(job->first_bad, i);
            return;
        }
    }
}

/* A row at a random place costs a cache line, however short it is. */
static tiling tile_random_rows(int64_t rows, int64_t row_bytes)
{
    tiling grid = tile_rows(rows, greatest(row_bytes, CACHE_LINE / 4), 1);
    grid.columns = row_bytes;
    return grid;
}

CPU_PRIMITIVE(gather_rows)
{
    if (job->first_bad)
        *job->first_bad = NONE;
    if (job->outer > 0 && job->row_bytes > 0)
        run_tiles(tile_random_rows(job->outer * job->count, job->row_bytes), BEST(gather_tile),
                  job);
    else if (job->first_bad)
        run_tiles(tile_items(job->count, sizeof(int64_t)), check_ids_tile, job);
    return TOPS_OK;
}

INLINE void scatter_part(int64_t bytes, const scatter_rows_job *job, tile part)
{
    char *dst = (char *)job->dst + part.columns.begin;
    const char *src = (const char *)job->src + part.columns.begin;
    for (int64_t i = part.rows.begin; i < part.rows.end; i++) {
        prefetch_row(dst + id_at(job->ids, least(i + ROWS_AHEAD, job->count - 1)) * job->row_bytes,
                     bytes);
        copy_row(part.simd, dst + id_at(job->ids, i) * job->row_bytes, src + i * job->row_bytes,
                 bytes);
    }
}

INLINE void scatter_tile(const void *context, tile part)
{
    const scatter_rows_job job = *(const scatter_rows_job *)context;
    WITH_BYTES(scatter_part, range_size(part.columns), &job, part)
}
VECTORISED(scatter_tile);

CPU_PRIMITIVE(scatter_rows)
{
    run_tiles(tile_random_rows(job->count, job->row_bytes), BEST(scatter_tile), job);
    return TOPS_OK;
}
