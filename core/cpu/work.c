#include "cpu/work.h"

#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>

/* Each thread takes about this many shares of the tiles, so that a slow one holds little up. */
enum { SHARES_PER_THREAD = 32 };

static atomic_int thread_count;

/* OpenMP's threads do not survive a fork, and a child that asked for them would wait for ever. */
static bool is_forked;

static void note_fork(void)
{
    is_forked = true;
}

void work_start(void)
{
    cpu_set_threads(omp_get_max_threads());
    (void)pthread_atfork(NULL, NULL, note_fork);
}

int cpu_threads(void)
{
    return is_forked ? 1 : atomic_load_explicit(&thread_count, memory_order_relaxed);
}

void cpu_set_threads(int count)
{
    atomic_store_explicit(&thread_count, count, memory_order_relaxed);
}

static tile tile_at(const tiling *grid, int64_t down, int64_t across, int worker)
{
    int64_t row = down * grid->tile_rows, column = across * grid->tile_columns;
    return (tile){.rows = {row, least(row + grid->tile_rows, grid->rows)},
                  .columns = {column, least(column + grid->tile_columns, grid->columns)},
                  .worker = worker};
}

void run_many_tiles(const tiling *grid, kernel *run, const void *context)
{
    int64_t across = divide_up(grid->columns, grid->tile_columns);
    int64_t tiles = divide_up(grid->rows, grid->tile_rows) * across;
    int threads = (int)least(grid->threads, tiles);
    if (threads == 1) {
        for (int64_t i = 0; i < tiles; i++)
            run(context, tile_at(grid, i / across, i % across, 0));
        return;
    }
    int64_t share = 1 + tiles / threads / SHARES_PER_THREAD;
    _Atomic int64_t taken = 0;
    /* The team keeps its size even where fewer work: OpenMP would end the spare threads, and have
     * to start them again for the next call. */
#pragma omp parallel num_threads(cpu_threads())
    for (int worker = omp_get_thread_num(); worker < threads;) {
        int64_t first = atomic_fetch_add_explicit(&taken, share, memory_order_relaxed);
        if (first >= tiles)
            break;
        for (int64_t i = first; i < least(first + share, tiles); i++)
            run(context, tile_at(grid, i / across, i % across, worker));
    }
}
