/* From the coordinates of sparse entries to their keys, and to a dense grid. */
#include "cpu/bytes.h"
#include "cpu/primitives.h"

/* Keys are built an axis at a time, this many at once so that they stay in the nearest cache. */
enum { KEY_BATCH = 1024 };

/* Appends an axis to the keys, or begins them with it. False if an id is out of range. */
INLINE bool pack_axis(bool begins, int64_t *keys, const pack_keys_job *job, int axis, range entries)
{
    id_array ids = job->cells.ids[axis];
    uint64_t size = (uint64_t)job->cells.sizes[axis], base = (uint64_t)job->base, largest = 0;
    for (int64_t i = entries.begin; i < entries.end; i++) {
        uint64_t id = (uint64_t)id_at(ids, i) - base;
        largest = id > largest ? id : largest;
        keys[i] = (int64_t)(begins ? id : (uint64_t)keys[i] * size + id);
    }
    return largest < size;
}

static void note_first_outside(const pack_keys_job *job, int axis, int64_t entry)
{
    while ((uint64_t)id_at(job->cells.ids[axis], entry) - (uint64_t)job->base <
           (uint64_t)job->cells.sizes[axis])
        entry++;
    note_fault(&job->report->first_bad, entry);
}

/* Whether any of up to KEY_BATCH entries is less than the one before it. */
INLINE bool any_falls(const pack_keys_job *job, range entries)
{
    int64_t count = range_size(entries);
    uint8_t falls[KEY_BATCH], any = 0;
    memset(falls, 0, (size_t)count);
    for (int axis = job->cells.axes - 1; axis >= 0; axis--) {
        if (!job->keys[axis])
            continue;
        const int64_t *keys = job->keys[axis] + entries.begin;
        for (int64_t i = 0; i < count; i++)
            falls[i] = (keys[i] < keys[i - 1]) | ((keys[i] == keys[i - 1]) & falls[i]);
    }
    for (int64_t i = 0; i < count; i++)
        any |= falls[i];
    return any;
}

INLINE void check_order(const pack_keys_job *job, range entries)
{
    if (__atomic_load_n(&job->report->in_order, __ATOMIC_RELAXED) && any_falls(job, entries))
        __atomic_store_n(&job->report->in_order, false, __ATOMIC_RELAXED);
}

INLINE void pack_tile(const void *context, tile part)
{
    const pack_keys_job *job = context;
    for (int64_t at = part.rows.begin; at < part.rows.end; at += KEY_BATCH) {
        range entries = {at, least(at + KEY_BATCH, part.rows.end)};
        for (int axis = 0; axis < job->cells.axes; axis++) {
            int last = axis;
            while (!job->keys[last])
                last++;
            bool begins = axis == 0 || job->keys[axis - 1];
            if (!WITH_FLAG(pack_axis, begins, job->keys[last], job, axis, entries))
                note_first_outside(job, axis, at);
        }
        check_order(job, (range){greatest(at, part.rows.begin + 1), entries.end});
    }
}
VECTORISED(pack_tile);

CPU_PRIMITIVE(pack_keys)
{
    *job->report = (entry_report){.first_bad = NONE, .in_order = true};
    tiling grid = tile_items(job->count, sizeof(int64_t));
    run_tiles(grid, BEST(pack_tile), job);
    for (int64_t seam = grid.tile_rows; seam < job->count; seam += grid.tile_rows)
        check_order(job, (range){seam, seam + 1});
    return TOPS_OK;
}

/* The key of an entry, over the axes from `first_axis` on. */
INLINE int64_t key_at(const coordinates *cells, int first_axis, int64_t entry)
{
    int64_t key = 0;
    for (int axis = first_axis; axis < cells->axes; axis++)
        key = key * cells->sizes[axis] + id_at(cells->ids[axis], entry);
    return key;
}

/* Places those of the entries that fall in the tile, where key 0 stands for the cell `origin`. */
INLINE void spread_among(int64_t bytes, const spread_entries_job *job, int first_axis,
                         int64_t origin, range entries, tile part)
{
    for (int64_t high = entries.end; origin < part.rows.begin && entries.begin < high;) {
        int64_t middle = entries.begin + (high - entries.begin) / 2;
        if (origin + key_at(&job->cells, first_axis, middle) < part.rows.begin)
            entries.begin = middle + 1;
        else
            high = middle;
    }
    char *dst = (char *)job->dst + part.columns.begin;
    const char *values = (const char *)job->values + part.columns.begin;
    for (int64_t i = entries.begin; i < entries.end; i++) {
        int64_t cell = origin + key_at(&job->cells, first_axis, i);
        if (cell >= part.rows.end)
            break;
        copy_bytes(part.simd, dst + cell * job->item_bytes, values + i * job->item_bytes, bytes);
    }
}

INLINE void spread_part(int64_t bytes, const spread_entries_job *job, tile part)
{
    if (!job->row_bounds.data) {
        spread_among(bytes, job, 0, 0, (range){0, job->count}, part);
        return;
    }
    int64_t columns = job->cells.sizes[1];
    for (int64_t row = part.rows.begin / columns; row * columns < part.rows.end; row++)
        spread_among(bytes, job, 1, row * columns,
                     (range){id_at(job->row_bounds, row), id_at(job->row_bounds, row + 1)}, part);
}

/* Rows are cells, and columns are their bytes. The entries land while the zeros are in cache. */
INLINE void spread_tile(const void *context, tile part)
{
    const spread_entries_job job = *(const spread_entries_job *)context;
    zero_onward((char *)job.dst + part.rows.begin * job.item_bytes + part.columns.begin,
                range_size(part.rows) * range_size(part.columns));
    if (job.count > 0)
        WITH_BYTES(spread_part, range_size(part.columns), &job, part)
}
VECTORISED(spread_tile);

CPU_PRIMITIVE(spread_entries)
{
    int64_t cells = 1;
    for (int axis = 0; axis < job->cells.axes; axis++)
        cells *= job->cells.sizes[axis];
    run_tiles(tile_rows(cells, job->item_bytes, 1), BEST(spread_tile), job);
    return TOPS_OK;
}
