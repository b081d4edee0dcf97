/* Arithmetic on ids, and counts of them. */
#include "cpu/primitives.h"

enum { ID_BYTES = sizeof(int64_t) };

/* Ids are widened a batch at a time, so that one loop an op serves every mix of widths. */
enum { ID_BATCH = 256 };

INLINE void copy_ids(id_array dst, id_array src, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        id_store(dst, i, id_at(src, i));
}

INLINE id_array widened(id_array ids, int64_t *room, int64_t count)
{
    if (ids.wide)
        return ids;
    copy_ids((id_array){room, true}, ids_as(ids, false), count);
    return (id_array){room, true};
}

INLINE void map_with(id_op op, id_array dst, id_array a, id_array b, int64_t count)
{
    const map_ids_job job = {ids_as(dst, true), ids_as(a, true), ids_as(b, true), .op = op};
#pragma GCC ivdep
    for (int64_t i = 0; i < count; i++)
        map_id(&job, i);
}

INLINE void map_tile(const void *context, tile part)
{
    const map_ids_job job = *(const map_ids_job *)context;
    _Alignas(CACHE_LINE) int64_t first[ID_BATCH], second[ID_BATCH];
    for (int64_t i = 0; i < least(ID_BATCH, range_size(part.rows)); i++)
        second[i] = job.constant;
    for (int64_t at = part.rows.begin; at < part.rows.end; at += ID_BATCH) {
        int64_t count = least(ID_BATCH, part.rows.end - at);
        id_array a = widened(ids_from(job.a, at), first, count), b = {second, true};
        id_array dst = job.dst.wide ? ids_from(job.dst, at) : (id_array){first, true};
        if (job.b.data)
            b = widened(ids_from(job.b, at), second, count);
        switch (job.op) {
            CONSTANT_CASE(IDS_ADD, map_with, dst, a, b, count)
            CONSTANT_CASE(IDS_SUBTRACT, map_with, dst, a, b, count)
            CONSTANT_CASE(IDS_MULTIPLY, map_with, dst, a, b, count)
            CONSTANT_CASE(IDS_DIVIDE, map_with, dst, a, b, count)
            CONSTANT_CASE(IDS_REMAINDER, map_with, dst, a, b, count)
            CONSTANT_CASE(IDS_LEAST, map_with, dst, a, b, count)
            CONSTANT_CASE(IDS_EQUAL, map_with, dst, a, b, count)
            CONSTANT_CASE(IDS_UNEQUAL, map_with, dst, a, b, count)
        }
        if (!job.dst.wide)
            copy_ids(ids_as(ids_from(job.dst, at), false), ids_as(dst, true), count);
    }
}
VECTORISED(map_tile);

CPU_PRIMITIVE(map_ids)
{
    run_tiles(tile_items(job->count, ID_BYTES), BEST(map_tile), job);
    return TOPS_OK;
}

static void raise_largest(id_summary *summary, int64_t value)
{
    int64_t seen = __atomic_load_n(&summary->largest, __ATOMIC_RELAXED);
    while (value > seen && !__atomic_compare_exchange_n(&summary->largest, &seen, value, true,
                                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
}

INLINE void summarize_tile(const void *context, tile part)
{
    const summarize_ids_job job = *(const summarize_ids_job *)context;
    int64_t smallest = INT64_MAX, largest = INT64_MIN;
    uint64_t sum = 0;
    for (int64_t i = part.rows.begin; i < part.rows.end; i++) {
        int64_t id = id_at(job.ids, i);
        smallest = least(smallest, id);
        largest = greatest(largest, id);
        sum += (uint64_t)id;
    }
    raise_largest(job.summary, largest);
    __atomic_fetch_add(&job.summary->sum, (int64_t)sum, __ATOMIC_RELAXED);
    if (smallest >= job.low && largest <= job.high)
        return;
    int64_t i = part.rows.begin;
    while (id_at(job.ids, i) >= job.low && id_at(job.ids, i) <= job.high)
        i++;
    note_fault(&job.summary->first_outside, i);
}
VECTORISED(summarize_tile);

CPU_PRIMITIVE(summarize_ids)
{
    *job->summary = (id_summary){.largest = INT64_MIN, .first_outside = NONE};
    run_tiles(tile_items(job->count, ID_BYTES), BEST(summarize_tile), job);
    return TOPS_OK;
}

/* The most memory that threads may spend on counts of their own. */
enum { PRIVATE_COUNT_BYTES = 16 << 20, COUNTS_AHEAD = 32 };

/* Worker 0 uses the job's counts. The others have rows of `others`, or without it share those. */
typedef struct {
    count_ids_job job;
    int threads;
    int64_t *others;
    int64_t stride;
} count_plan;

INLINE void count_into(bool shared, int64_t *counts, count_ids_job job, range items)
{
    for (int64_t i = items.begin; i < items.end; i++) {
        int64_t id = id_at(job.ids, i);
        if (is_outside(id, job.size)) {
            if (job.first_bad)
                note_fault(job.first_bad, i);
            return;
        }
        if (!shared) {
            counts[id]++;
            continue;
        }
        /* An atomic add waits for its cache line, and a run of one id needs only one. */
        int64_t later = id_at(job.ids, least(i + COUNTS_AHEAD, job.count - 1)), run = 1;
        __builtin_prefetch(counts + (is_outside(later, job.size) ? id : later), 1);
        for (; i + 1 < items.end && id_at(job.ids, i + 1) == id; i++)
            run++;
        __atomic_fetch_add(&counts[id], run, __ATOMIC_RELAXED);
    }
}

static void count_tile(const void *context, tile part)
{
    const count_plan *plan = context;
    int64_t *counts = plan->others && part.worker > 0
                          ? plan->others + (part.worker - 1) * plan->stride
                          : plan->job.counts;
    WITH_FLAG(count_into, plan->threads > 1 && !plan->others, counts, plan->job, part.rows);
}

static void merge_counts_tile(const void *context, tile part)
{
    const count_plan plan = *(const count_plan *)context;
    for (int other = 0; other < plan.threads - 1; other++)
        for (int64_t id = part.rows.begin; id < part.rows.end; id++)
            plan.job.counts[id] += plan.others[other * plan.stride + id];
}

CPU_PRIMITIVE(count_ids)
{
    tiling grid = tile_items(job->count, ID_BYTES);
    /* The gap keeps threads off each other's cache lines. */
    count_plan plan = {*job, grid.threads, NULL, job->size + CACHE_LINE};
    SCRATCH others = {0};
    if (grid.threads > 1 && plan.stride <= PRIVATE_COUNT_BYTES / ID_BYTES / (grid.threads - 1)) {
        TRY(scratch_new(on, plan.stride * ID_BYTES * (grid.threads - 1), &others, err));
        set_in_parallel(others.data, 0, others.bytes);
        plan.others = others.data;
    }
    if (job->first_bad)
        *job->first_bad = NONE;
    set_in_parallel(job->counts, 0, job->size * ID_BYTES);
    run_tiles(grid, count_tile, &plan);
    if (plan.others)
        run_tiles(tile_items(job->size, (int64_t)ID_BYTES * grid.threads), merge_counts_tile,
                  &plan);
    return TOPS_OK;
}
