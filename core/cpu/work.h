/* How a job is cut into tiles and shared among threads. */
#ifndef TOPS_CPU_WORK_H
#define TOPS_CPU_WORK_H

#include "cpu/cpu.h"
#include "cpu/simd.h"

/* A tile moves about TILE_BYTES, and a thread is worth waking for THREAD_BYTES. */
enum { TILE_BYTES = 128 << 10, THREAD_BYTES = 128 << 10 };

typedef struct {
    int64_t begin, end;
} range;

/* A grid of work. Its tiles are the same for any number of threads. */
typedef struct {
    int64_t rows, columns, tile_rows, tile_columns;
    int threads;
} tiling;

/* A piece of the grid, never empty. */
typedef struct {
    range rows, columns;
    int worker;      /* which of the tiling's threads runs it */
    simd_level simd; /* a constant within a VECTORISED kernel, and otherwise SIMD_PLAIN */
} tile;

typedef void kernel(const void *context, tile part);

/* For a kernel that is called often, and finds all in its context. Copying a tile that has just
 * been written would wait for every load and store before it. */
#define NO_TILE ((tile){0})

void work_start(void);
void run_many_tiles(const tiling *grid, kernel *run, const void *context);

/* Calls the kernel once for each tile, in any order. */
INLINE void run_tiles(tiling grid, kernel *run, const void *context)
{
    if (grid.rows <= 0 || grid.columns <= 0)
        return;
    if (grid.rows <= grid.tile_rows && grid.columns <= grid.tile_columns)
        run(context, (tile){.rows = {0, grid.rows}, .columns = {0, grid.columns}});
    else
        run_many_tiles(&grid, run, context);
}

INLINE int64_t range_size(range span)
{
    return span.end - span.begin;
}

INLINE range range_overlap(range a, range b)
{
    return (range){greatest(a.begin, b.begin), least(a.end, b.end)};
}

/* The threads that are worth using on `count` items that each move about `item_bytes`. */
INLINE int threads_for(int64_t count, int64_t item_bytes)
{
    double worth = (double)count * (double)item_bytes / THREAD_BYTES;
    if (worth < 2)
        return 1;
    int threads = cpu_threads();
    return worth < threads ? (int)worth : threads;
}

/* Items in tiles of `tile_items`. */
INLINE tiling tile_every(int64_t count, int64_t tile_items, int64_t item_bytes)
{
    return (tiling){count, 1, greatest(tile_items, 1), 1, threads_for(count, item_bytes)};
}

/* Items that are never cut. */
INLINE tiling tile_items(int64_t count, int64_t item_bytes)
{
    return tile_every(count, TILE_BYTES / greatest(item_bytes, 1), item_bytes);
}

/* Rows, several to a tile where they are short and cut where they are long. */
INLINE tiling tile_rows(int64_t rows, int64_t columns, int64_t column_bytes)
{
    tiling grid = tile_items(rows, columns * column_bytes);
    grid.columns = columns;
    grid.tile_columns = TILE_BYTES / column_bytes;
    return grid;
}

/* Lowers `*first`, which starts as NONE, to a position at which a kernel found a fault. */
static inline void note_fault(int64_t *first, int64_t position)
{
    int64_t seen = __atomic_load_n(first, __ATOMIC_RELAXED);
    while ((uint64_t)position < (uint64_t)seen &&
           !__atomic_compare_exchange_n(first, &seen, position, true, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED)) {
    }
}

#endif
