/* A stable radix sort. Passes over memory split the pairs by their top digits into buckets that
 * fit the cache; each bucket is then sorted there, from its lowest digit up. Short keys take one
 * pass in all, and two runs that are in order are merged. */
#include "cpu/bytes.h"
#include "cpu/merge.h"
#include "cpu/primitives.h"

enum {
    MAX_DIGIT_BITS = 11,
    MAX_DIGITS = 1 << MAX_DIGIT_BITS,
    INSERTION_PAIRS = 24,   /* too few to be worth counting digits */
    AIMED_PAIRS = 1 << 14,  /* the size of bucket that a split aims for */
    CACHED_PAIRS = 1 << 16, /* a larger bucket is split again */
    MIN_SPLIT_BITS = 5,     /* enough buckets to share among threads */
    SPLIT_TILES_A_THREAD = 4,
    STREAMED_BITS = 14,
    PAIRS_AHEAD = 16,
    ONE_PASS_BITS = 17, /* the next place of each such key stays in cache */
};

typedef struct {
    id_array keys, payload;
} pairs;

/* The pairs at start..start + count - 1, whose keys agree in all but their low `bits`. */
typedef struct {
    int64_t start, count;
    int bits;
} bucket;

typedef struct {
    int shift, bits;
} digit;

INLINE int64_t digit_of(int64_t key, digit place)
{
    return key >> place.shift & (((int64_t)1 << place.bits) - 1);
}

static int bits_in(int64_t value)
{
    return 64 - __builtin_clzll((uint64_t)value | 1);
}

static int64_t id_bytes(id_array ids)
{
    return ids.wide ? 8 : 4;
}

static pairs pairs_from(pairs all, int64_t start)
{
    return (pairs){ids_from(all.keys, start), ids_from(all.payload, start)};
}

static void copy_pairs(pairs dst, pairs src, int64_t count)
{
    copy_in_parallel(dst.keys.data, src.keys.data, count * id_bytes(src.keys));
    copy_in_parallel(dst.payload.data, src.payload.data, count * id_bytes(src.payload));
}

static void insertion_sort(pairs all, int64_t count)
{
    for (int64_t i = 1; i < count; i++) {
        int64_t key = id_at(all.keys, i), payload = id_at(all.payload, i), at = i;
        for (; at > 0 && (uint64_t)id_at(all.keys, at - 1) > (uint64_t)key; at--) {
            id_store(all.keys, at, id_at(all.keys, at - 1));
            id_store(all.payload, at, id_at(all.payload, at - 1));
        }
        id_store(all.keys, at, key);
        id_store(all.payload, at, payload);
    }
}

/* In cache, each pair stands as one word: some bits of its key, above its position. */
enum { POSITION_BITS = 16, WORD_KEY_BITS = 4 * MAX_DIGIT_BITS };
_Static_assert(CACHED_PAIRS <= 1 << POSITION_BITS, "a word must hold any position");

/* Sorts the words by `bits` of their keys, and gives whichever array they end up in. */
INLINE int64_t *sort_words(int64_t *words, int64_t *spare, int64_t count, int bits)
{
    /* A pass has no more digits than words. */
    int widest = MAX_DIGIT_BITS;
    while (widest > 1 && 1 << widest > count)
        widest--;
    digit place = {POSITION_BITS, 0};
    for (int passes = (int)divide_up(bits, widest); passes > 0; passes--) {
        place = (digit){place.shift + place.bits, bits / passes};
        bits -= place.bits;
        uint32_t next[MAX_DIGITS], start = 0;
        memset(next, 0, sizeof *next << place.bits);
#pragma GCC unroll 4
        for (int64_t i = 0; i < count; i++)
            next[digit_of(words[i], place)]++;
        for (int value = 0; value < 1 << place.bits; value++) {
            start += next[value];
            next[value] = start - next[value];
        }
#pragma GCC unroll 4
        for (int64_t i = 0; i < count; i++)
            spare[next[digit_of(words[i], place)]++] = words[i];
        int64_t *emptied = words;
        words = spare;
        spare = emptied;
    }
    return words;
}

INLINE void follow_words(id_array ids, const int64_t *words, void *spare, int64_t count)
{
    id_array before = {memcpy(spare, ids.data, (size_t)(count * id_bytes(ids))), ids.wide};
    for (int64_t i = 0; i < count; i++)
        id_store(ids, i, id_at(before, digit_of(words[i], (digit){0, POSITION_BITS})));
}

/* Sorts in place, given room for two words a pair. */
INLINE void sort_in_cache(pairs all, int64_t count, int bits, int64_t *room)
{
    if (count <= INSERTION_PAIRS) {
        insertion_sort(all, count);
        return;
    }
    for (int shift = 0; shift < bits; shift += WORD_KEY_BITS) {
        digit place = {shift, (int)least(WORD_KEY_BITS, bits - shift)};
        for (int64_t i = 0; i < count; i++)
            room[i] = digit_of(id_at(all.keys, i), place) << POSITION_BITS | i;
        int64_t *words = sort_words(room, room + count, count, place.bits);
        int64_t *spare = words == room ? room + count : room;
        follow_words(all.keys, words, spare, count);
        follow_words(all.payload, words, spare, count);
    }
}

typedef struct {
    pairs all;
    const int64_t *bounds;
    int bits;
    int64_t *rooms; /* one for each thread */
    int64_t room_words;
} bucket_plan;

INLINE void sort_buckets_tile(const void *context, tile part)
{
    const bucket_plan *plan = context;
    for (int64_t i = part.rows.begin; i < part.rows.end; i++) {
        int64_t count = plan->bounds[i + 1] - plan->bounds[i];
        if (count <= CACHED_PAIRS)
            sort_in_cache(pairs_from(plan->all, plan->bounds[i]), count, plan->bits,
                          plan->rooms + part.worker * plan->room_words);
    }
}
VECTORISED(sort_buckets_tile);

/* Sorts, by their low `bits`, those of the buckets that fit the cache. */
static tops_status sort_small_buckets(processor *on, pairs all, const int64_t *bounds, int buckets,
                                      int bits, tops_error *err)
{
    int64_t largest = 0, total = 0;
    for (int i = 0; i < buckets; i++) {
        int64_t count = bounds[i + 1] - bounds[i];
        if (count <= CACHED_PAIRS) {
            largest = greatest(largest, count);
            total += count;
        }
    }
    if (bits == 0 || largest < 2)
        return TOPS_OK;
    tiling grid = {buckets, 1, 1, 1, (int)least(threads_for(total, 32), total / largest)};
    bucket_plan plan = {all, bounds, bits, .room_words = 2 * largest};
    SCRATCH rooms = {0};
    TRY(scratch_new(on, grid.threads * plan.room_words * (int64_t)sizeof *plan.rooms, &rooms, err));
    plan.rooms = rooms.data;
    run_tiles(grid, BEST(sort_buckets_tile), &plan);
    return TOPS_OK;
}

typedef struct {
    pairs dst, src;
    digit place;
    int64_t tile_pairs;
    int64_t *table; /* a count of each digit for each tile, which then become its next places */
} split_plan;

INLINE int64_t *table_row(const split_plan *plan, tile part)
{
    return plan->table + (part.rows.begin / plan->tile_pairs << plan->place.bits);
}

INLINE void count_digits_tile(const void *context, tile part)
{
    const split_plan plan = *(const split_plan *)context;
    int64_t *counts = memset(table_row(&plan, part), 0, sizeof *counts << plan.place.bits);
#pragma GCC unroll 4
    for (int64_t i = part.rows.begin; i < part.rows.end; i++)
        counts[digit_of(id_at(plan.src.keys, i), plan.place)]++;
}
VECTORISED(count_digits_tile);

/* A processor follows only a few dozen streams on its own, so each fetches its next line. */
INLINE void store_in_stream(id_array ids, int64_t at, int64_t id)
{
    id_store(ids, at, id);
    prefetch_scattered((char *)ids_from(ids, at).data + CACHE_LINE);
}

/* Moves each pair to the next place for its digit. */
INLINE void deal(bool wide_keys, bool wide_payload, split_plan plan, tile part)
{
    int64_t *next = table_row(&plan, part);
    for (int64_t i = part.rows.begin; i < part.rows.end; i++) {
        int64_t key = id_at(ids_as(plan.src.keys, wide_keys), i);
        int64_t payload = id_at(ids_as(plan.src.payload, wide_payload), i);
        int64_t at = next[digit_of(key, plan.place)]++;
        store_in_stream(ids_as(plan.dst.keys, wide_keys), at, key);
        store_in_stream(ids_as(plan.dst.payload, wide_payload), at, payload);
    }
}

INLINE void deal_tile(const void *context, tile part)
{
    const split_plan *plan = context;
    if (plan->src.payload.wide)
        WITH_FLAG(deal, plan->src.keys.wide, true, *plan, part);
    else
        WITH_FLAG(deal, plan->src.keys.wide, false, *plan, part);
}
VECTORISED(deal_tile);

/* Turns the table's counts into places, and gives the size of the largest bucket. */
static int64_t place_digits(const split_plan *plan, int64_t tiles, int64_t *bounds)
{
    int64_t start = 0, largest = 0;
    bounds[0] = 0;
    for (int value = 0; value < 1 << plan->place.bits; value++) {
        for (int64_t i = 0; i < tiles; i++) {
            int64_t *entry = &plan->table[(i << plan->place.bits) + value];
            start += *entry;
            *entry = start - *entry;
        }
        bounds[value + 1] = start;
        largest = greatest(largest, start - bounds[value]);
    }
    return largest;
}

/* Deals the pairs out by the top digit in which they differ, and gives it and its bounds. */
static tops_status split(processor *on, pairs dst, pairs src, bucket whole, digit *place,
                         int64_t *bounds, tops_error *err)
{
    tiling grid = tile_items(whole.count, 16);
    grid.tile_rows = divide_up(whole.count, (int64_t)grid.threads * SPLIT_TILES_A_THREAD);
    int64_t tiles = divide_up(whole.count, grid.tile_rows);
    SCRATCH table = {0};
    TRY(scratch_new(on, tiles * MAX_DIGITS * (int64_t)sizeof(int64_t), &table, err));

    split_plan plan = {dst, src, {whole.bits, 0}, grid.tile_rows, table.data};
    int wanted_bits = (int)least(
        MAX_DIGIT_BITS, greatest(MIN_SPLIT_BITS, bits_in((whole.count - 1) / AIMED_PAIRS)));
    if (whole.bits <= MAX_DIGIT_BITS)
        wanted_bits = whole.bits;
    do {
        plan.place.bits = (int)least(wanted_bits, plan.place.shift);
        plan.place.shift -= plan.place.bits;
        run_tiles(grid, BEST(count_digits_tile), &plan);
    } while (place_digits(&plan, tiles, bounds) == whole.count && plan.place.shift > 0);
    run_tiles(grid, BEST(deal_tile), &plan);
    *place = plan.place;
    return TOPS_OK;
}

/* The same for the payloads alone, where a digit is a whole key. */
INLINE void deal_payloads(bool wide_keys, bool wide_payload, split_plan plan, tile part)
{
    int64_t *next = table_row(&plan, part);
    id_array keys = ids_as(plan.src.keys, wide_keys), dst = ids_as(plan.dst.payload, wide_payload);
    id_array src = ids_as(plan.src.payload, wide_payload);
    int64_t i = part.rows.begin;
    /* The next lines of so many keys would leave the cache before they were needed. */
    for (; plan.place.bits > STREAMED_BITS && i + PAIRS_AHEAD < part.rows.end; i++) {
        __builtin_prefetch(ids_from(dst, next[id_at(keys, i + PAIRS_AHEAD)]).data);
        id_store(dst, next[id_at(keys, i)]++, id_at(src, i));
    }
    for (; i < part.rows.end; i++)
        store_in_stream(dst, next[id_at(keys, i)]++, id_at(src, i));
}

static void deal_payloads_tile(const void *context, tile part)
{
    const split_plan *plan = context;
    if (plan->src.payload.wide)
        WITH_FLAG(deal_payloads, plan->src.keys.wide, true, *plan, part);
    else
        WITH_FLAG(deal_payloads, plan->src.keys.wide, false, *plan, part);
}

/* One thread goes through the counts of them all, which must not take longer than its pairs. */
static bool suits_one_pass(const sort_pairs_job *job, int threads)
{
    return job->key_bits <= ONE_PASS_BITS &&
           ((int64_t)threads * threads << job->key_bits) <= 2 * job->count;
}

/* The sorted keys follow from their counts, and need not be moved. */
static tops_status sort_in_one_pass(processor *on, const sort_pairs_job *job, int threads,
                                    tops_error *err)
{
    int64_t keys = (int64_t)1 << job->key_bits;
    tiling grid = {job->count, 1, divide_up(job->count, threads), 1, threads};
    int64_t tiles = divide_up(job->count, grid.tile_rows);
    SCRATCH table = {0};
    TRY(scratch_new(on, ((tiles + 1) * keys + 1) * (int64_t)sizeof(int64_t), &table, err));
    split_plan plan = {{job->sorted_keys, job->sorted_payload},
                       {job->keys, job->payload},
                       {0, job->key_bits},
                       grid.tile_rows,
                       table.data};
    int64_t *bounds = plan.table + tiles * keys;
    run_tiles(grid, BEST(count_digits_tile), &plan);
    place_digits(&plan, tiles, bounds);
    run_tiles(grid, deal_payloads_tile, &plan);
    return RUN(on, expand_offsets, .dst = job->sorted_keys,
               .of = {{bounds, true}, keys, job->count});
}

/* The buckets that are still too large. They never overlap, which bounds their number. */
typedef struct {
    bucket *buckets;
    int64_t count;
} backlog;

/* Moves src into its bucket of `sorted`, in order but for what it adds to the backlog. */
static tops_status sort_bucket(processor *on, pairs sorted, pairs src, bucket whole, backlog *left,
                               tops_error *err)
{
    pairs dst = pairs_from(sorted, whole.start);
    int64_t bounds[MAX_DIGITS + 1] = {0};
    digit place;
    TRY(split(on, dst, src, whole, &place, bounds, err));
    for (int value = 0; value < 1 << place.bits; value++) {
        bucket part = {whole.start + bounds[value], bounds[value + 1] - bounds[value], place.shift};
        if (part.count > CACHED_PAIRS && part.bits > 0)
            left->buckets[left->count++] = part;
    }
    return sort_small_buckets(on, dst, bounds, 1 << place.bits, place.shift, err);
}

CPU_PRIMITIVE(sort_pairs)
{
    pairs sorted = {job->sorted_keys, job->sorted_payload}, given = {job->keys, job->payload};
    int threads = threads_for(job->count, 16);
    if (job->count > INSERTION_PAIRS && merge_two_runs(job))
        return TOPS_OK;
    if (suits_one_pass(job, threads))
        return sort_in_one_pass(on, job, threads, err);
    if (job->count <= AIMED_PAIRS || job->key_bits == 0) {
        copy_pairs(sorted, given, job->count);
        return sort_small_buckets(on, sorted, (int64_t[]){0, job->count}, 1, job->key_bits, err);
    }

    SCRATCH room = {0};
    TRY(scratch_new(on, job->count / CACHED_PAIRS * (int64_t)sizeof(bucket), &room, err));
    backlog left = {room.data, 0};
    TRY(sort_bucket(on, sorted, given, (bucket){0, job->count, job->key_bits}, &left, err));
    while (left.count > 0) {
        bucket next = left.buckets[--left.count];
        SCRATCH keys = {0};
        SCRATCH payload = {0};
        pairs src = given;
        if (!job->sorted_in_place) {
            TRY(scratch_new(on, next.count * id_bytes(sorted.keys), &keys, err));
            TRY(scratch_new(on, next.count * id_bytes(sorted.payload), &payload, err));
            src.keys.data = keys.data;
            src.payload.data = payload.data;
        }
        copy_pairs(src, pairs_from(sorted, next.start), next.count);
        TRY(sort_bucket(on, sorted, src, next, &left, err));
    }
    return TOPS_OK;
}
