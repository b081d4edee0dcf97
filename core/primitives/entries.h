/* Primitives that find, order and lay out the entries of sparse data. */
#ifndef TOPS_PRIMITIVES_ENTRIES_H
#define TOPS_PRIMITIVES_ENTRIES_H

#include "primitives/common.h"

/* An array of ids for each axis of a grid. A cell's key is its row-major position in the grid. */
typedef struct {
    int axes;
    id_array ids[TOPS_MAX_AXES];
    int64_t sizes[TOPS_MAX_AXES];
} coordinates;

enum { MARK_WORD = 64, MARK_TILE = 32 * MARK_WORD };

/* A bit for each of `count` items, from the lowest bit of each word. `words` holds whole tiles,
 * with zeros past the end. `tile_starts` counts the bits set before each tile, and then all of
 * them. */
typedef struct {
    uint64_t *words;
    int64_t *tile_starts;
    int64_t count;
} marks;

/* How many items before `item` are marked; `item` may be the count. */
PORTABLE int64_t marks_before(const marks *marked, int64_t item)
{
    int64_t before = marked->tile_starts[item / MARK_TILE];
    for (int64_t at = item - item % MARK_TILE; at < item; at += MARK_WORD) {
        uint64_t word = marked->words[at / MARK_WORD];
        if (item - at < MARK_WORD)
            word <<= MARK_WORD - (item - at);
#ifdef __CUDA_ARCH__
        before += __popcll(word);
#else
        before += __builtin_popcountll(word);
#endif
    }
    return before;
}

/* Marks the items of src that are not all zero. An item is `width` numbers of 1, 2, 4 or 8 bytes,
 * whose top bit is ignored if they are `floating`. Gives the number marked in `total`. */
typedef struct {
    marks marked;
    const void *src;
    int64_t width;
    int number_bytes;
    bool floating;
    int64_t *total;
} mark_nonzero_job;

/* Marks the first item, and each that differs from the one before in any of the arrays of keys,
 * above their lowest `ignored_bits`. */
typedef struct {
    marks marked;
    id_array keys[TOPS_MAX_AXES];
    int key_arrays, ignored_bits;
    int64_t *total;
} mark_runs_job;

/* For the n-th marked item, writes whichever of these has somewhere to go:
 *   positions[n]     the item's position
 *   cells.ids[a][n]  the coordinates of its key: keys[position], or without keys its position
 *   dst[n]           its element of 1, 2, 4, 8 or 16 `item_bytes` from src
 * Without keys, `row_bounds` gets the CSR bounds of the cells.sizes[0] rows of items. The rows are
 * cells.sizes[1] long, unless `row_starts` gives their bounds among all the items. */
typedef struct {
    marks marked;
    id_array positions;
    const int64_t *keys;
    coordinates cells;
    id_array row_bounds, row_starts;
    void *dst;
    const void *src;
    int64_t item_bytes;
} place_marked_job;

PORTABLE int64_t marked_row_start(const place_marked_job *job, int64_t row)
{
    return job->row_starts.data ? id_at(job->row_starts, row) : row * job->cells.sizes[1];
}

typedef struct {
    int64_t first_bad; /* the first entry with an id out of range, or NONE */
    bool in_order;     /* no entry is less than the one before it */
} entry_report;

/* Turns coordinates that count from `base` into keys. A grid too large for one key is cut into
 * groups of axes: keys[a] is set where axis a ends a group, as the last axis always does. */
typedef struct {
    int64_t *keys[TOPS_MAX_AXES];
    coordinates cells;
    int64_t count, base;
    entry_report *report;
} pack_keys_job;

/* Writes a whole dense grid: zeros, but for `count` sorted, distinct entries of `item_bytes`. With
 * `row_bounds`, the grid has two axes and those bounds take the place of the first one's ids. */
typedef struct {
    void *dst;
    const void *values;
    int64_t item_bytes, count;
    coordinates cells;
    id_array row_bounds;
} spread_entries_job;

#endif
