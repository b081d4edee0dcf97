/* Sparse x sparse, a row at a time. Each thread adds the terms into a dense row of its own, lists
 * the columns that they reach, and then puts those in order. */
#include "cpu/primitives.h"

enum {
    /* Work counts terms, entries of a and rows, each as if it moved STEP_BYTES. */
    TILE_WORK = 1 << 13,
    STEP_BYTES = 16,
    /* How many entries of a ahead their rows of b are fetched. */
    AHEAD = 6,
    /* Up to so many columns are sorted by comparing all pairs, a vector of them at a time. */
    FEW_COLUMNS = 64,
    LANES = 16,
    WORD_BITS = 64,
    TREE_LEVELS = 3,
};

/* A thread's memory. Between rows, `sums`, `seen` and `tree` are all zeros. */
typedef struct {
    void *sums;
    uint8_t *seen;
    int32_t *listed;
    uint64_t *tree[TREE_LEVELS]; /* a bit for each column, then for each word of the level below */
} workspace;

typedef struct {
    multiply_sparse_job job;
    int32_t *lengths; /* if the rows are only measured */
    int64_t sum_bytes, a_end;
    char *memory;
    int64_t worker_bytes, zeroed_bytes;
} product_plan;

INLINE int64_t whole_lines(int64_t bytes)
{
    return divide_up(bytes, CACHE_LINE) * CACHE_LINE;
}

INLINE int64_t tree_bytes(int64_t columns, int level)
{
    return whole_lines(((columns >> 6 * (level + 1)) + 1) * 8);
}

INLINE workspace workspace_of(const product_plan *plan, int worker)
{
    int64_t columns = plan->job.of.columns;
    char *next = plan->memory + worker * plan->worker_bytes;
    workspace space = {.sums = next, .listed = (int32_t *)(next + plan->zeroed_bytes)};
    next += whole_lines(columns * plan->sum_bytes);
    for (int level = 0; level < TREE_LEVELS; next += tree_bytes(columns, level++))
        space.tree[level] = (uint64_t *)next;
    space.seen = (uint8_t *)next;
    return space;
}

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

INLINE void fetch_ahead(const product_plan *plan, int64_t entry, int64_t value_bytes)
{
    const sparse_factors *of = &plan->job.of;
    if (entry + AHEAD + AHEAD >= plan->a_end)
        return;
    __builtin_prefetch(ids_from(of->b_bounds, id_at(of->a_cols, entry + AHEAD + AHEAD)).data);
    entry_span span = paired_span(of, entry + AHEAD);
    __builtin_prefetch(of->b_cols + span.begin);
    __builtin_prefetch(of->b_cols + span.end);
    if (value_bytes) {
        __builtin_prefetch((const char *)plan->job.b_values + span.begin * value_bytes);
        __builtin_prefetch((const char *)plan->job.b_values + span.end * value_bytes);
    }
}

/* Lists a column unless it has been seen, with no branch. Gives the new length of the list. */
INLINE int64_t list_column(const workspace *space, int64_t length, int32_t column)
{
    space->listed[length] = column;
    length += 1 - space->seen[column];
    space->seen[column] = 1;
    return length;
}

INLINE int64_t measure_row(const product_plan *plan, const workspace *space, int64_t row)
{
    const sparse_factors *of = &plan->job.of;
    entry_span entries = row_span(of->a_bounds, row);
    if (entries.end - entries.begin <= 1)
        return of->term_bounds[row + 1] - of->term_bounds[row];
    int64_t length = 0;
    for (int64_t entry = entries.begin; entry < entries.end && length < of->columns; entry++) {
        fetch_ahead(plan, entry, 0);
        entry_span span = paired_span(of, entry);
        for (int64_t at = span.begin; at < span.end; at++)
            length = list_column(space, length, of->b_cols[at]);
    }
    for (int64_t i = 0; i < length; i++)
        space->seen[space->listed[i]] = 0;
    return length;
}

static void measure_tile(const void *context, tile part)
{
    /* Copies, which a store to `seen` cannot be taken to change. */
    product_plan plan = *(const product_plan *)context;
    workspace space = workspace_of(&plan, part.worker);
    int64_t end = row_from(&plan.job.of, part.rows.end);
    for (int64_t row = row_from(&plan.job.of, part.rows.begin); row < end; row++)
        plan.lengths[row] = (int32_t)measure_row(&plan, &space, row);
}

/* A column's place is the number of those that are less. */
INLINE void sort_few(int32_t *listed, int64_t length)
{
    int32_t columns[FEW_COLUMNS], places[FEW_COLUMNS];
    for (int64_t first = 0; first < length; first += LANES) {
        int32_t less[LANES] = {0};
        memcpy(columns + first, listed + first, sizeof less);
        for (int64_t i = 0; i < length; i++) {
#pragma omp simd
            for (int lane = 0; lane < LANES; lane++)
                less[lane] += listed[i] < columns[first + lane];
        }
        memcpy(places + first, less, sizeof less);
    }
    for (int64_t i = 0; i < length; i++)
        listed[places[i]] = columns[i];
}

/* Empties the words of a level that `listed` names, and lists their bits in their place. The list
 * only grows, so it is written from its end, over what has been read. */
INLINE void list_bits(uint64_t *level, int32_t *listed, int64_t words, int64_t bits)
{
    uint64_t word = 0;
    int32_t first = 0;
    while (bits > 0) {
        bool is_spent = word == 0;
        words -= is_spent;
        first = is_spent ? listed[words] : first;
        word = level[first];
        int bit = WORD_BITS - 1 - __builtin_clzll(word);
        level[first] = word ^= (uint64_t)1 << bit;
        listed[--bits] = first * WORD_BITS + bit;
    }
}

/* Sets the columns' bits in the tree, and reads them back from its top. */
INLINE void sort_many(const workspace *space, int64_t length)
{
    int32_t *listed = space->listed, lowest = INT32_MAX, highest = 0;
    int64_t counts[TREE_LEVELS + 1] = {length};
    for (int level = 0; level < TREE_LEVELS; level++) {
        int64_t words = 0;
        for (int64_t i = 0; i < counts[level]; i++) {
            uint32_t id = (uint32_t)listed[i];
            uint64_t before = space->tree[level][id / WORD_BITS];
            space->tree[level][id / WORD_BITS] = before | (uint64_t)1 << id % WORD_BITS;
            listed[words] = (int32_t)(id / WORD_BITS);
            words += before == 0;
        }
        counts[level + 1] = words;
    }
    for (int64_t i = 0; i < counts[TREE_LEVELS]; i++) {
        lowest = (int32_t)least(lowest, listed[i]);
        highest = (int32_t)greatest(highest, listed[i]);
    }
    for (int32_t word = lowest, words = 0; word <= highest; word++) {
        listed[words] = word;
        words += space->tree[TREE_LEVELS - 1][word] != 0;
    }
    for (int level = TREE_LEVELS - 1; level >= 0; level--)
        list_bits(space->tree[level], listed, counts[level + 1], counts[level]);
}

INLINE void sort_columns(const workspace *space, int64_t length)
{
    if (length <= FEW_COLUMNS)
        sort_few(space->listed, length);
    else
        sort_many(space, length);
}

#define REAL_TIMES(a, b) ((a) * (b))
/* C's own product of complex numbers calls a function, to look for infinities. */
#define COMPLEX_TIMES(a, b)                                                                        \
    __builtin_complex(__real__(a) * __real__(b) - __imag__(a) * __imag__(b),                       \
                      __real__(a) * __imag__(b) + __imag__(a) * __real__(b))

#define DEFINE_FILL_ROW(name, type, TIMES)                                                         \
    INLINE void name(const product_plan *plan, const workspace *space, int64_t row)                \
    {                                                                                              \
        typedef __typeof__(type) number;                                                           \
        const multiply_sparse_job *job = &plan->job;                                               \
        const number *a = job->a_values, *b = job->b_values;                                       \
        number *sums = space->sums, *values = job->values;                                         \
        entry_span entries = row_span(job->of.a_bounds, row);                                      \
        int64_t length = 0, first = id_at(job->bounds, row);                                       \
        for (int64_t entry = entries.begin; entry < entries.end; entry++) {                        \
            fetch_ahead(plan, entry, sizeof(number));                                              \
            entry_span span = paired_span(&job->of, entry);                                        \
            number factor = a[entry];                                                              \
            for (int64_t at = span.begin; at < span.end; at++) {                                   \
                int32_t column = job->of.b_cols[at];                                               \
                sums[column] += TIMES(factor, b[at]);                                              \
                length = list_column(space, length, column);                                       \
            }                                                                                      \
        }                                                                                          \
        if (entries.end - entries.begin > 1)                                                       \
            sort_columns(space, length);                                                           \
        for (int64_t i = 0; i < length; i++) {                                                     \
            int32_t column = space->listed[i];                                                     \
            id_store(job->cols, first + i, column);                                                \
            values[first + i] = sums[column];                                                      \
            sums[column] = 0;                                                                      \
            space->seen[column] = 0;                                                               \
        }                                                                                          \
    }

DEFINE_FILL_ROW(fill_int32, uint32_t, REAL_TIMES)
DEFINE_FILL_ROW(fill_int64, uint64_t, REAL_TIMES)
DEFINE_FILL_ROW(fill_float32, float, REAL_TIMES)
DEFINE_FILL_ROW(fill_float64, double, REAL_TIMES)
DEFINE_FILL_ROW(fill_complex64, float _Complex, COMPLEX_TIMES)
DEFINE_FILL_ROW(fill_complex128, double _Complex, COMPLEX_TIMES)

INLINE void fill_tile(const void *context, tile part)
{
    product_plan plan = *(const product_plan *)context;
    workspace space = workspace_of(&plan, part.worker);
    tops_dtype dtype = plan.job.dtype;
    int64_t end = row_from(&plan.job.of, part.rows.end);
    for (int64_t row = row_from(&plan.job.of, part.rows.begin); row < end; row++) {
        if (dtype == TOPS_FLOAT32)
            fill_float32(&plan, &space, row);
        else if (dtype == TOPS_FLOAT64)
            fill_float64(&plan, &space, row);
        else if (dtype == TOPS_INT32)
            fill_int32(&plan, &space, row);
        else if (dtype == TOPS_INT64)
            fill_int64(&plan, &space, row);
        else if (dtype == TOPS_COMPLEX64)
            fill_complex64(&plan, &space, row);
        else
            fill_complex128(&plan, &space, row);
    }
}
VECTORISED(fill_tile);

static tops_status run_plan(processor *on, product_plan plan, kernel *run, tops_error *err)
{
    const sparse_factors *of = &plan.job.of;
    int64_t work = work_before(of, of->rows);
    tiling grid = tile_every(work, TILE_WORK, STEP_BYTES);
    /* A thread is worth its dense row only if it has as much work. */
    grid.threads = (int)least(grid.threads, 1 + work / greatest(of->columns, 1));

    plan.a_end = id_at(of->a_bounds, of->rows);
    plan.zeroed_bytes = whole_lines(of->columns * plan.sum_bytes) + whole_lines(of->columns);
    for (int level = 0; level < TREE_LEVELS; level++)
        plan.zeroed_bytes += tree_bytes(of->columns, level);
    plan.worker_bytes = plan.zeroed_bytes + whole_lines((of->columns + LANES) * 4);
    SCRATCH memory = {0};
    TRY(scratch_new(on, grid.threads * plan.worker_bytes, &memory, err));
    plan.memory = memory.data;
    for (int worker = 0; worker < grid.threads; worker++)
        set_in_parallel(plan.memory + worker * plan.worker_bytes, 0, plan.zeroed_bytes);
    run_tiles(grid, run, &plan);
    return TOPS_OK;
}

CPU_PRIMITIVE(measure_product)
{
    return run_plan(on, (product_plan){.job.of = job->of, .lengths = job->lengths}, measure_tile,
                    err);
}

CPU_PRIMITIVE(multiply_sparse)
{
    product_plan plan = {.job = *job, .sum_bytes = tops_dtype_bytes(job->dtype)};
    return run_plan(on, plan, BEST(fill_tile), err);
}
