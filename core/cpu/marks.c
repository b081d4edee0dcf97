/* Choosing items with a bit each, and packing those chosen. */
#include "cpu/bytes.h"
#include "cpu/flags.h"
#include "cpu/primitives.h"

enum { TILE_WORDS = MARK_TILE / MARK_WORD };

INLINE void count_marks_tile(const void *context, tile part)
{
    const marks *marked = context;
    for (int64_t i = part.rows.begin; i < part.rows.end; i++) {
        int64_t count = 0;
        for (int word = 0; word < TILE_WORDS; word++)
            count += __builtin_popcountll(marked->words[i * TILE_WORDS + word]);
        marked->tile_starts[i + 1] = count;
    }
}
VECTORISED(count_marks_tile);

/* Runs a kernel whose rows are the words that hold items, then completes the marks. */
static int64_t make_marks(const marks *marked, int64_t item_bytes, kernel *mark, const void *job)
{
    int64_t words = divide_up(marked->count, MARK_WORD), tiles = divide_up(words, TILE_WORDS);
    run_tiles(tile_items(words, greatest(item_bytes, 1) * least(MARK_WORD, marked->count)), mark,
              job);
    for (int64_t i = words; i < tiles * TILE_WORDS; i++)
        marked->words[i] = 0;
    run_tiles(tile_items(tiles, MARK_TILE / 8), BEST(count_marks_tile), marked);
    marked->tile_starts[0] = 0;
    for (int64_t i = 0; i < tiles; i++)
        marked->tile_starts[i + 1] += marked->tile_starts[i];
    return marked->tile_starts[tiles];
}

/* `mask` holds the bits that count. */
INLINE bool number_is_set(int bytes, const void *numbers, int64_t i, uint64_t mask)
{
    switch (bytes) {
    case 1:
        return ((const uint8_t *)numbers)[i] & (uint8_t)mask;
    case 2:
        return ((const uint16_t *)numbers)[i] & (uint16_t)mask;
    case 4:
        return ((const uint32_t *)numbers)[i] & (uint32_t)mask;
    default:
        return ((const uint64_t *)numbers)[i] & mask;
    }
}

INLINE bool any_is_set(int bytes, const void *numbers, range among, uint64_t mask)
{
    uint8_t found = 0;
    for (int64_t at = among.begin; at < among.end && !found; at += MARK_WORD)
        for (int64_t i = at; i < least(at + MARK_WORD, among.end); i++)
            found |= number_is_set(bytes, numbers, i, mask);
    return found;
}

INLINE void mark_numbers(int bytes, mark_nonzero_job job, tile part)
{
    uint64_t mask = UINT64_MAX >> (64 - 8 * bytes + job.floating);
    for (int64_t word = part.rows.begin; word < part.rows.end; word++) {
        int64_t first = word * MARK_WORD, count = least(MARK_WORD, job.marked.count - first);
        uint8_t flags[MARK_WORD];
        if (job.width == 1 && count == MARK_WORD) {
            prefetch_bytes((const char *)job.src + first * bytes + 2 * STREAM_LEAD,
                           MARK_WORD * bytes);
            for (int64_t i = 0; i < MARK_WORD; i++)
                flags[i] = number_is_set(bytes, job.src, first + i, mask);
        } else {
            for (int64_t i = 0; i < MARK_WORD; i++) {
                range item = {(first + i) * job.width, (first + i + 1) * job.width};
                flags[i] = i < count && any_is_set(bytes, job.src, item, mask);
            }
        }
        job.marked.words[word] = pack_flags(flags);
    }
}

INLINE void mark_nonzero_tile(const void *context, tile part)
{
    const mark_nonzero_job *job = context;
    switch (job->number_bytes) {
        CONSTANT_CASE(1, mark_numbers, *job, part)
        CONSTANT_CASE(2, mark_numbers, *job, part)
        CONSTANT_CASE(4, mark_numbers, *job, part)
    default:
        mark_numbers(8, *job, part);
    }
}
VECTORISED(mark_nonzero_tile);

CPU_PRIMITIVE(mark_nonzero)
{
    *job->total =
        make_marks(&job->marked, job->width * job->number_bytes, BEST(mark_nonzero_tile), job);
    return TOPS_OK;
}

INLINE void flag_changes(bool wide, id_array keys, range among, int ignored_bits, uint8_t *flags)
{
    keys.wide = wide;
    for (int64_t i = among.begin; i < among.end; i++)
        flags[i] |= (id_at(keys, i) ^ id_at(keys, i - 1)) >> ignored_bits != 0;
}

INLINE void mark_runs_tile(const void *context, tile part)
{
    const mark_runs_job *job = context;
    for (int64_t word = part.rows.begin; word < part.rows.end; word++) {
        int64_t first = word * MARK_WORD, count = least(MARK_WORD, job->marked.count - first);
        uint8_t flags[MARK_WORD] = {0};
        for (int array = 0; array < job->key_arrays; array++)
            WITH_FLAG(flag_changes, job->keys[array].wide, ids_from(job->keys[array], first),
                      (range){word == 0, count}, job->ignored_bits, flags);
        job->marked.words[word] = pack_flags(flags) | (word == 0);
    }
}
VECTORISED(mark_runs_tile);

CPU_PRIMITIVE(mark_runs)
{
    *job->total = make_marks(&job->marked, job->key_arrays * (int64_t)sizeof(int64_t),
                             BEST(mark_runs_tile), job);
    return TOPS_OK;
}

/* The marks of the word that holds item `at`, from there to before item `end`, lowest first. */
INLINE uint64_t marks_from(const uint64_t *words, int64_t at, int64_t end)
{
    uint64_t word = words[at / MARK_WORD] >> at % MARK_WORD;
    return end - at < MARK_WORD ? word & (((uint64_t)1 << (end - at)) - 1) : word;
}

INLINE int64_t next_word(int64_t at)
{
    return (at | (MARK_WORD - 1)) + 1;
}

/* Marked items are listed, then written an output at a time, so that their loads overlap. */
enum { BATCH_ITEMS = 128 };

typedef struct {
    int64_t first, count; /* among the marked */
    int64_t positions[BATCH_ITEMS + MARK_WORD];
} batch;

INLINE void place_items(int64_t bytes, simd_level simd, char *dst, const char *src,
                        const batch *items)
{
    for (int64_t i = 0, count = items->count; i < count; i++)
        copy_bytes(simd, dst + (items->first + i) * bytes, src + items->positions[i] * bytes,
                   bytes);
}

INLINE void prefetch_later_ids(id_array dst, const batch *items)
{
    if (dst.data)
        prefetch_bytes((char *)ids_from(dst, items->first).data + STREAM_LEAD,
                       items->count * (dst.wide ? 8 : 4));
}

INLINE void store_ids(id_array dst, const batch *items)
{
    prefetch_later_ids(dst, items);
    for (int64_t i = 0, first = items->first, count = items->count; dst.data && i < count; i++)
        id_store(dst, first + i, items->positions[i]);
}

/* Stores the last coordinate of each key, and leaves the key of the axes before it. */
INLINE void peel_axis(bool are_small, id_array dst, int64_t size, batch *restrict keys)
{
    int64_t first = keys->first, count = keys->count;
    double inverse = 1 / (double)size;
    prefetch_later_ids(dst, keys);
    for (int64_t i = 0; i < count; i++) {
        int64_t key = keys->positions[i];
        int64_t line = are_small ? (int64_t)(((double)key + 0.5) * inverse) : key / size;
        if (dst.data)
            id_store(dst, first + i, key - line * size);
        keys->positions[i] = line;
    }
}

/* Whether a product of doubles, which vectorises, errs too little to change a key's quotient. */
INLINE bool has_small_keys(const coordinates *cells)
{
    double keys = 1;
    for (int axis = 0; axis < cells->axes; axis++)
        keys *= (double)cells->sizes[axis];
    return keys <= 0x1p50;
}

INLINE void place_batch(simd_level simd, const place_marked_job *job, batch *items)
{
    store_ids(job->positions, items);
    if (job->dst)
        WITH_BYTES(place_items, job->item_bytes, simd, job->dst, job->src, items)
    if (job->cells.axes == 0)
        return;
    if (job->keys)
        for (int64_t i = 0, count = items->count; i < count; i++)
            items->positions[i] = job->keys[items->positions[i]];
    for (int axis = job->cells.axes - 1; axis > 0; axis--)
        WITH_FLAG(peel_axis, has_small_keys(&job->cells), job->cells.ids[axis],
                  job->cells.sizes[axis], items);
    store_ids(job->cells.ids[0], items);
}

INLINE void place_tile(const void *context, tile part)
{
    const place_marked_job *job = context;
    /* What will be read of each item is fetched while the rest are listed. */
    const char *wanted = job->dst ? job->src : job->keys ? (const char *)job->keys : context;
    int64_t wanted_bytes = job->dst ? job->item_bytes : job->keys ? (int64_t)sizeof *job->keys : 0;
    batch items;
    items.first = marks_before(&job->marked, part.rows.begin);
    for (int64_t at = part.rows.begin; at < part.rows.end; items.first += items.count) {
        int64_t count = 0;
        for (; at < part.rows.end && count < BATCH_ITEMS; at = next_word(at)) {
            uint64_t word = marks_from(job->marked.words, at, part.rows.end);
            if (word == UINT64_MAX) {
                for (int64_t i = 0; i < MARK_WORD; i++)
                    items.positions[count++] = at + i;
                prefetch_bytes(wanted + at * wanted_bytes + STREAM_LEAD, MARK_WORD * wanted_bytes);
                continue;
            }
            for (; word; word &= word - 1) {
                int64_t position = at + __builtin_ctzll(word);
                __builtin_prefetch(wanted + position * wanted_bytes);
                items.positions[count++] = position;
            }
        }
        items.count = count;
        place_batch(part.simd, job, &items);
    }
}
VECTORISED(place_tile);

INLINE void bound_rows_tile(const void *context, tile part)
{
    const place_marked_job *job = context;
    int64_t counted = 0, bound = 0;
    for (int64_t row = part.rows.begin; row < part.rows.end; row++) {
        int64_t start = marked_row_start(job, row);
        if (start - counted > MARK_TILE / 2)
            bound = marks_before(&job->marked, start);
        else
            for (int64_t at = counted; at < start; at = next_word(at))
                bound += __builtin_popcountll(marks_from(job->marked.words, at, start));
        counted = start;
        id_store(job->row_bounds, row, bound);
    }
}
VECTORISED(bound_rows_tile);

CPU_PRIMITIVE(place_marked)
{
    int64_t count = job->marked.count;
    if (count > 0) {
        int64_t entry_bytes = (job->dst ? job->item_bytes : 0) + 16;
        int64_t mean_bytes = 1 + marks_before(&job->marked, count) * entry_bytes / count;
        run_tiles(tile_items(count, mean_bytes), BEST(place_tile), job);
    }
    if (job->row_bounds.data)
        run_tiles(tile_items(job->cells.sizes[0] + 1, 32), BEST(bound_rows_tile), job);
    return TOPS_OK;
}
