/* The ranks of numbers: their span, sort keys made of them, and searches among them. */
#include "cpu/primitives.h"

/* Ranks are worked out this many at once, so that they stay in the nearest cache. */
enum { RANK_BATCH = 512, RANK_BYTES = sizeof(int64_t) };

typedef struct {
    ranked numbers;
    int64_t *ranks;
} rank_batch;

INLINE void rank_as(tops_dtype dtype, rank_batch batch, range items)
{
    batch.numbers.dtype = dtype;
    for (int64_t i = items.begin; i < items.end; i++)
        batch.ranks[i - items.begin] = rank_at(batch.numbers, i);
}

INLINE void rank_tile(const void *context, tile part)
{
    const rank_batch *batch = context;
    WITH_REAL_DTYPE(rank_as, batch->numbers.dtype, *batch, part.rows)
}
VECTORISED(rank_tile);

/* Ranks a batch from `first`, and gives its size. This one call keeps dtypes out of the kernels. */
static int64_t rank_from(ranked numbers, int64_t first, int64_t end, int64_t *ranks)
{
    range items = {first, least(first + RANK_BATCH, end)};
    BEST(rank_tile)(&(rank_batch){numbers, ranks}, (tile){.rows = items});
    return range_size(items);
}

INLINE void survey_tile(const void *context, tile part)
{
    const survey_ranks_job *job = context;
    int64_t ranks[RANK_BATCH] = {0}, first = rank_at(job->numbers, 0);
    rank_span own = {first, first, 0}, *all = job->span;
    for (int64_t at = part.rows.begin; at < part.rows.end; at += RANK_BATCH) {
        int64_t count = rank_from(job->numbers, at, part.rows.end, ranks);
        for (int64_t i = 0; i < count; i++) {
            own.lowest = least(own.lowest, ranks[i]);
            own.highest = greatest(own.highest, ranks[i]);
            own.varying |= (uint64_t)(ranks[i] ^ first);
        }
    }
#pragma omp critical(survey_ranks)
    *all = (rank_span){least(all->lowest, own.lowest), greatest(all->highest, own.highest),
                       all->varying | own.varying};
}
VECTORISED(survey_tile);

CPU_PRIMITIVE(survey_ranks)
{
    *job->span = (rank_span){INT64_MAX, INT64_MIN, 0};
    run_tiles(tile_items(job->count, RANK_BYTES), BEST(survey_tile), job);
    return TOPS_OK;
}

INLINE void store_keys(bool wide, id_array dst, const uint64_t *keys, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        id_store(ids_as(dst, wide), i, (int64_t)keys[i]);
}

INLINE void pack_ranks_tile(const void *context, tile part)
{
    const pack_ranks_job *job = context;
    int64_t ranks[RANK_BATCH] = {0};
    for (int64_t at = part.rows.begin; at < part.rows.end; at += RANK_BATCH) {
        uint64_t keys[RANK_BATCH] = {0};
        int64_t count = 0;
        for (int n = 0; n < job->field_count; n++) {
            const rank_field field = job->fields[n];
            count = rank_from(field.numbers, at, part.rows.end, ranks);
            for (int64_t i = 0; i < count; i++)
                keys[i] |= field_bits(&field, ranks[i]);
        }
        WITH_FLAG(store_keys, job->keys.wide, ids_from(job->keys, at), keys, count);
    }
}
VECTORISED(pack_ranks_tile);

CPU_PRIMITIVE(pack_ranks)
{
    run_tiles(tile_items(job->count, RANK_BYTES), BEST(pack_ranks_tile), job);
    return TOPS_OK;
}

/* A search is mostly waiting for memory, and costs about as much as moving SEARCH_BYTES. */
enum { SEARCH_BATCH = 32, SEARCH_BYTES = 256 };

static void search_tile(const void *context, tile part)
{
    const search_ranks_job job = *(const search_ranks_job *)context;
    int64_t wanted[SEARCH_BATCH], places[SEARCH_BATCH] = {0};
    for (int64_t at = part.rows.begin; at < part.rows.end; at += SEARCH_BATCH) {
        int count = (int)least(SEARCH_BATCH, part.rows.end - at);
        for (int k = 0; k < count; k++)
            wanted[k] = common_rank_at(job.wanted, job.as_reals, at + k);
        WITH_REAL_DTYPE(search_together, job.sorted.dtype, &job, wanted, places, count)
        for (int k = 0; k < count; k++)
            search_report(&job, at + k, wanted[k], places[k]);
    }
}

CPU_PRIMITIVE(search_ranks)
{
    run_tiles(tile_items(job->count, SEARCH_BYTES), search_tile, job);
    return TOPS_OK;
}
