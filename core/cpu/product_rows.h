/* How the rows of a sparse product are shared among threads: whole, and by their work. */
#ifndef TOPS_CPU_PRODUCT_ROWS_H
#define TOPS_CPU_PRODUCT_ROWS_H

#include "cpu/primitives.h"

enum {
    /* Work counts terms, entries of a and rows, each as if it moved STEP_BYTES. */
    TILE_WORK = 1 << 13,
    STEP_BYTES = 16,
    /* How many entries of a ahead their rows of b are fetched. */
    AHEAD = 6,
};

/* Memory for each thread, whose first `zeroed_bytes` start as zeros. */
typedef struct {
    char *data;
    int64_t bytes, zeroed_bytes;
} worker_memory;

INLINE int64_t work_before(const sparse_factors *of, int64_t row)
{
    return of->term_bounds[row] - of->term_bounds[0] + id_at(of->a_bounds, row) -
           id_at(of->a_bounds, 0) + row;
}

/* The first row that starts at or after a point in the work. */
INLINE int64_t row_from(const sparse_factors *of, int64_t work)
{
    int64_t low = 0;
    for (int64_t high = of->rows; low < high;) {
        int64_t middle = low + (high - low) / 2;
        if (work_before(of, middle) < work)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Runs a kernel whose rows are points in the work. `memory` is a member of its context. */
static inline tops_status share_work(processor *on, const sparse_factors *of, worker_memory *memory,
                                     kernel *run, const void *context, tops_error *err)
{
    int64_t work = work_before(of, of->rows);
    tiling grid = tile_every(work, TILE_WORK, STEP_BYTES);
    /* A thread is worth its dense row only if it has as much work. */
    grid.threads = (int)least(grid.threads, 1 + work / greatest(of->columns, 1));
    SCRATCH all = {0};
    TRY(scratch_new(on, grid.threads * memory->bytes, &all, err));
    memory->data = all.data;
    for (int worker = 0; worker < grid.threads; worker++)
        set_in_parallel(memory->data + worker * memory->bytes, 0, memory->zeroed_bytes);
    run_tiles(grid, run, context);
    return TOPS_OK;
}

INLINE int64_t whole_lines(int64_t bytes)
{
    return divide_up(bytes, CACHE_LINE) * CACHE_LINE;
}

/* `a_end` is where the entries of a end. */
INLINE void fetch_ahead(const sparse_factors *of, int64_t entry, int64_t a_end,
                        const char *b_values, int64_t value_bytes)
{
    if (entry + AHEAD + AHEAD >= a_end)
        return;
    __builtin_prefetch(ids_from(of->b_bounds, id_at(of->a_cols, entry + AHEAD + AHEAD)).data);
    entry_span span = paired_span(of, entry + AHEAD);
    __builtin_prefetch(of->b_cols + span.begin);
    __builtin_prefetch(of->b_cols + span.end);
    if (value_bytes) {
        __builtin_prefetch(b_values + span.begin * value_bytes);
        __builtin_prefetch(b_values + span.end * value_bytes);
    }
}

#endif
