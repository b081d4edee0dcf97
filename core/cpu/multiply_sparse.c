/* Sparse x sparse, a row at a time. Each thread adds the terms into a dense row of its own, and
 * then reads out the columns that they reached. */
#include "cpu/flags.h"
#include "cpu/product_rows.h"

enum {
    /* So few terms need no dense row: their columns are all compared, a vector at a time. */
    FEW_TERMS = 64,
    LANES = 16,
    /* The columns of more are flagged in a tree, where a flag stands for a block of the level
       below. */
    LEVELS = 3,
    BLOCK_BITS = 6,
    /* A block's flags are listed this many at a time, which may write past the last. */
    BURST = 4,
};

/* Between rows, the sums and the flags are all zeros. */
typedef struct {
    void *sums;
    uint8_t *flags[LEVELS];
    int32_t *columns, *blocks;
} dense_row;

/* The members of a dense_row, in their order in a worker's memory. */
enum { AT_SUMS, AT_FLAGS, AT_COLUMNS = AT_FLAGS + LEVELS, AT_BLOCKS, AT_END };

typedef struct {
    multiply_sparse_job job;
    worker_memory memory;
    int64_t starts[AT_END + 1];
} fill_plan;

/* Clears a block of flags, lists those that were set from `next` on, and gives the list's end. */
INLINE int32_t *list_block(uint8_t *flags, int32_t id, int32_t *next)
{
    int32_t first = id << BLOCK_BITS;
    uint64_t word = pack_flags(flags + first);
    memset(flags + first, 0, MARK_WORD);
    int32_t *end = next + __builtin_popcountll(word);
    do {
        for (int i = 0; i < BURST; i++, word &= word - 1)
            *next++ = first + __builtin_ctzll(word | (uint64_t)1 << (MARK_WORD - 1));
    } while (next < end);
    return end;
}

/* Lists the flagged columns in order, from the top of the tree down. They lie within `reach`. */
INLINE void list_flagged(const dense_row *row, range reach)
{
    int32_t *top_end = row->columns, *blocks_end = row->blocks, *end = row->columns;
    int top = LEVELS * BLOCK_BITS;
    for (int64_t id = reach.begin >> top; id <= (reach.end - 1) >> top; id++)
        top_end = list_block(row->flags[2], (int32_t)id, top_end);
    for (const int32_t *id = row->columns; id < top_end; id++)
        blocks_end = list_block(row->flags[1], *id, blocks_end);
    for (const int32_t *id = row->blocks; id < blocks_end; id++)
        end = list_block(row->flags[0], *id, end);
}

#define COMPLEX_TIMES(a, b)                                                                        \
    __builtin_complex(__real__(a) * __real__(b) - __imag__(a) * __imag__(b),                       \
                      __real__(a) * __imag__(b) + __imag__(a) * __real__(b))

/* A number of any of the dtypes. With a constant dtype, it lives in registers. */
typedef union {
    uint32_t int32;
    uint64_t int64;
    float float32;
    double float64;
    float _Complex complex64;
    double _Complex complex128;
} number;

/* C's own product of complex numbers would call a function, to look for infinities. */
INLINE void add_term(tops_dtype dtype, void *sums, int64_t column, number a, const void *b,
                     int64_t at)
{
    if (dtype == TOPS_INT32)
        ((uint32_t *)sums)[column] += a.int32 * ((const uint32_t *)b)[at];
    else if (dtype == TOPS_INT64)
        ((uint64_t *)sums)[column] += a.int64 * ((const uint64_t *)b)[at];
    else if (dtype == TOPS_FLOAT32)
        ((float *)sums)[column] += a.float32 * ((const float *)b)[at];
    else if (dtype == TOPS_FLOAT64)
        ((double *)sums)[column] += a.float64 * ((const double *)b)[at];
    else if (dtype == TOPS_COMPLEX64)
        ((float _Complex *)sums)[column] +=
            COMPLEX_TIMES(a.complex64, ((const float _Complex *)b)[at]);
    else
        ((double _Complex *)sums)[column] +=
            COMPLEX_TIMES(a.complex128, ((const double _Complex *)b)[at]);
}

INLINE int64_t number_bytes(tops_dtype dtype)
{
    return dtype == TOPS_COMPLEX128 ? 16 : dtype == TOPS_INT32 || dtype == TOPS_FLOAT32 ? 4 : 8;
}

INLINE number a_value(tops_dtype dtype, const multiply_sparse_job *job, int64_t entry)
{
    number value = {0};
    int64_t bytes = number_bytes(dtype);
    memcpy(&value, (const char *)job->a_values + entry * bytes, (size_t)bytes);
    return value;
}

/* Moves a sum to an entry of the product, and leaves 0. */
INLINE void read_out(tops_dtype dtype, const multiply_sparse_job *job, int64_t entry,
                     int32_t column, void *sums, int64_t slot)
{
    int64_t bytes = number_bytes(dtype);
    id_store(job->cols, entry, column);
    memcpy((char *)job->values + entry * bytes, (char *)sums + slot * bytes, (size_t)bytes);
    memset((char *)sums + slot * bytes, 0, (size_t)bytes);
}

/* For each of `count` columns, how many are less. Both arrays are FEW_TERMS long. */
INLINE void count_lesser(const int32_t *columns, int count, int32_t *lesser)
{
    for (int first = 0; first < count; first += LANES) {
        int32_t lanes[LANES] = {0};
        for (int i = 0; i < count; i++) {
#pragma omp simd
            for (int lane = 0; lane < LANES; lane++)
                lanes[lane] += columns[i] < columns[first + lane];
        }
        memcpy(lesser + first, lanes, sizeof lanes);
    }
}

/* A term's slot is the number of terms with a lesser column, so the slots are in order. */
INLINE void fill_short_row(tops_dtype dtype, const multiply_sparse_job *job, const dense_row *dense,
                           int64_t row, int64_t a_end)
{
    int64_t a_entries[FEW_TERMS], b_entries[FEW_TERMS];
    int32_t slots[FEW_TERMS], slot_columns[FEW_TERMS];
    int count = 0;
    entry_span entries = row_span(job->of.a_bounds, row);
    for (int64_t entry = entries.begin; entry < entries.end; entry++) {
        fetch_ahead(&job->of, entry, a_end, job->b_values, number_bytes(dtype));
        entry_span span = paired_span(&job->of, entry);
        for (int64_t at = span.begin; at < span.end; at++, count++) {
            a_entries[count] = entry;
            b_entries[count] = at;
            dense->columns[count] = job->of.b_cols[at];
        }
    }
    count_lesser(dense->columns, count, slots);
    uint64_t used = 0;
    for (int i = 0; i < count; i++) {
        add_term(dtype, dense->sums, slots[i], a_value(dtype, job, a_entries[i]), job->b_values,
                 b_entries[i]);
        slot_columns[slots[i]] = dense->columns[i];
        used |= (uint64_t)1 << slots[i];
    }
    for (int64_t entry = id_at(job->bounds, row); used; used &= used - 1, entry++) {
        int slot = __builtin_ctzll(used);
        read_out(dtype, job, entry, slot_columns[slot], dense->sums, slot);
    }
}

INLINE void fill_long_row(tops_dtype dtype, const multiply_sparse_job *job, const dense_row *dense,
                          int64_t row, int64_t a_end)
{
    const int32_t *b_cols = job->of.b_cols;
    range reach = {job->of.columns, 0};
    entry_span entries = row_span(job->of.a_bounds, row), into = row_span(job->bounds, row);
    for (int64_t entry = entries.begin; entry < entries.end; entry++) {
        fetch_ahead(&job->of, entry, a_end, job->b_values, number_bytes(dtype));
        entry_span span = paired_span(&job->of, entry);
        number factor = a_value(dtype, job, entry);
        for (int64_t at = span.begin; at < span.end; at++) {
            int64_t column = b_cols[at];
            add_term(dtype, dense->sums, column, factor, job->b_values, at);
            for (int level = 0; level < LEVELS; level++)
                dense->flags[level][column >> level * BLOCK_BITS] = 1;
        }
        if (span.begin < span.end)
            reach = (range){least(reach.begin, b_cols[span.begin]),
                            greatest(reach.end, b_cols[span.end - 1] + 1)};
    }
    list_flagged(dense, reach);
    for (int64_t entry = into.begin; entry < into.end; entry++) {
        int32_t column = dense->columns[entry - into.begin];
        read_out(dtype, job, entry, column, dense->sums, column);
    }
}

INLINE void fill_rows(tops_dtype dtype, const fill_plan *plan, tile part)
{
    /* A copy, which the compiler knows that no store changes. */
    multiply_sparse_job job = plan->job;
    char *own = plan->memory.data + part.worker * plan->memory.bytes;
    dense_row dense = {.sums = own + plan->starts[AT_SUMS],
                       .columns = (int32_t *)(own + plan->starts[AT_COLUMNS]),
                       .blocks = (int32_t *)(own + plan->starts[AT_BLOCKS])};
    for (int level = 0; level < LEVELS; level++)
        dense.flags[level] = (uint8_t *)own + plan->starts[AT_FLAGS + level];

    int64_t end = row_from(&job.of, part.rows.end), a_end = id_at(job.of.a_bounds, job.of.rows);
    for (int64_t row = row_from(&job.of, part.rows.begin); row < end; row++) {
        if (terms_in(&job.of, row) <= FEW_TERMS)
            fill_short_row(dtype, &job, &dense, row, a_end);
        else
            fill_long_row(dtype, &job, &dense, row, a_end);
    }
}

INLINE void fill_tile(const void *context, tile part)
{
    const fill_plan *plan = context;
    switch (plan->job.dtype) {
        CONSTANT_CASE(TOPS_INT32, fill_rows, plan, part)
        CONSTANT_CASE(TOPS_INT64, fill_rows, plan, part)
        CONSTANT_CASE(TOPS_FLOAT32, fill_rows, plan, part)
        CONSTANT_CASE(TOPS_FLOAT64, fill_rows, plan, part)
        CONSTANT_CASE(TOPS_COMPLEX64, fill_rows, plan, part)
    default:
        fill_rows(TOPS_COMPLEX128, plan, part);
    }
}
VECTORISED(fill_tile);

CPU_PRIMITIVE(multiply_sparse)
{
    int64_t columns = greatest(job->of.columns, FEW_TERMS);
    int64_t sizes[AT_END] = {[AT_SUMS] = columns * number_bytes(job->dtype),
                             [AT_COLUMNS] = (columns + BURST) * 4,
                             [AT_BLOCKS] = ((columns >> BLOCK_BITS) + 1 + BURST) * 4};
    for (int level = 0; level < LEVELS; level++)
        sizes[AT_FLAGS + level] = (columns >> level * BLOCK_BITS) + 1;
    fill_plan plan = {.job = *job};
    for (int member = 0; member < AT_END; member++)
        plan.starts[member + 1] = plan.starts[member] + whole_lines(sizes[member]);
    plan.memory.bytes = plan.starts[AT_END];
    plan.memory.zeroed_bytes = plan.starts[AT_COLUMNS];
    return share_work(on, &job->of, &plan.memory, BEST(fill_tile), &plan, err);
}
