#include "cpu/merge.h"

#include "cpu/work.h"

enum { PAIR_BYTES = 16, KEYS_AT_ONCE = 256 };

typedef struct {
    sort_pairs_job job;
    int64_t falls, second; /* where the second run starts */
} merging;

INLINE uint64_t key_at(id_array keys, int64_t i)
{
    return (uint64_t)id_at(keys, i);
}

/* Most keys are in no order, which their first few show. */
INLINE void find_falls_tile(const void *context, tile part)
{
    merging *work = (merging *)context;
    const id_array keys = work->job.keys;
    for (int64_t at = greatest(part.rows.begin, 1); at < part.rows.end; at += KEYS_AT_ONCE) {
        int64_t falls = 0, fall = at;
        if (__atomic_load_n(&work->falls, __ATOMIC_RELAXED) > 1)
            return;
        for (int64_t i = at; i < least(at + KEYS_AT_ONCE, part.rows.end); i++)
            falls += key_at(keys, i) < key_at(keys, i - 1);
        if (falls == 0)
            continue;
        while (key_at(keys, fall) >= key_at(keys, fall - 1))
            fall++;
        __atomic_store_n(&work->second, fall, __ATOMIC_RELAXED);
        __atomic_fetch_add(&work->falls, falls, __ATOMIC_RELAXED);
    }
}
VECTORISED(find_falls_tile);

/* How many of the pairs before a place in the result come from the first run. */
static int64_t firsts_before(const merging *work, int64_t place)
{
    id_array keys = work->job.keys;
    int64_t low = greatest(place - (work->job.count - work->second), 0);
    for (int64_t high = least(place, work->second); low < high;) {
        int64_t middle = low + (high - low) / 2;
        if (key_at(keys, middle) <= key_at(keys, work->second + place - middle - 1))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* What is left of each run for a stretch of the result, which goes on at `place`. */
typedef struct {
    range first, second;
    int64_t place;
} cursor;

static cursor cursor_for(const merging *work, range places)
{
    range first = {firsts_before(work, places.begin), firsts_before(work, places.end)};
    return (cursor){
        first,
        {work->second + places.begin - first.begin, work->second + places.end - first.end},
        places.begin};
}

INLINE int64_t safe_steps(cursor at)
{
    return least(range_size(at.first), range_size(at.second));
}

INLINE void take(const sort_pairs_job *job, cursor *at, bool from_second)
{
    int64_t i = at->first.begin + ((at->second.begin - at->first.begin) & -(int64_t)from_second);
    id_store(job->sorted_keys, at->place, id_at(job->keys, i));
    id_store(job->sorted_payload, at->place++, id_at(job->payload, i));
    at->first.begin += !from_second;
    at->second.begin += from_second;
}

INLINE void take_least(const sort_pairs_job *job, cursor *at)
{
    take(job, at, key_at(job->keys, at->second.begin) < key_at(job->keys, at->first.begin));
}

INLINE void take_all(const sort_pairs_job *job, cursor at)
{
    while (safe_steps(at) > 0)
        take_least(job, &at);
    while (range_size(at.first) + range_size(at.second) > 0)
        take(job, &at, range_size(at.first) == 0);
}

/* Each step waits for the one before, so the two halves of a tile take turns. */
INLINE void merge(bool wide_keys, bool wide_payload, const merging *work, range places)
{
    sort_pairs_job job = work->job;
    job.keys.wide = job.sorted_keys.wide = wide_keys;
    job.payload.wide = job.sorted_payload.wide = wide_payload;
    int64_t middle = places.begin + range_size(places) / 2;
    cursor low = cursor_for(work, (range){places.begin, middle});
    cursor high = cursor_for(work, (range){middle, places.end});
    for (int64_t steps; (steps = least(safe_steps(low), safe_steps(high))) > 0;) {
        for (; steps > 0; steps--) {
            take_least(&job, &low);
            take_least(&job, &high);
        }
    }
    take_all(&job, low);
    take_all(&job, high);
}

static void merge_tile(const void *context, tile part)
{
    const merging *work = context;
    if (work->job.payload.wide)
        WITH_FLAG(merge, work->job.keys.wide, true, work, part.rows);
    else
        WITH_FLAG(merge, work->job.keys.wide, false, work, part.rows);
}

bool merge_two_runs(const sort_pairs_job *job)
{
    merging work = {*job, 0, job->count};
    tiling grid = tile_items(job->count, PAIR_BYTES);
    run_tiles(grid, BEST(find_falls_tile), &work);
    if (work.falls > 1)
        return false;
    run_tiles(grid, merge_tile, &work);
    return true;
}
