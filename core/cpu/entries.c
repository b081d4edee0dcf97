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

/* The first of the entries that lies in the cell or after it. */
INLINE int64_t entry_from(const spread_entries_job *job, int64_t cell)
{
    range entries = {0, job->count};
    int first_axis = job->row_bounds.data ? 1 : 0;
    if (job->row_bounds.data) {
        int64_t row = cell / job->cells.sizes[1];
        if (row == job->cells.sizes[0])
            return job->count;
        entries = (range){id_at(job->row_bounds, row), id_at(job->row_bounds, row + 1)};
        cell -= row * job->cells.sizes[1];
    }
    while (entries.begin < entries.end) {
        int64_t middle = entries.begin + range_size(entries) / 2;
        if (key_at(&job->cells, first_axis, middle) < cell)
            entries.begin = middle + 1;
        else
            entries.end = middle;
    }
    return entries.begin;
}

/* The rows of a batch of CSR entries, which start with `row` or later. Each row marks its first
 * entry, so that no branch depends on their lengths. Gives the last. */
INLINE int64_t find_rows(int64_t *rows, id_array bounds, int64_t row, range batch)
{
    memset(rows, 0, (size_t)range_size(batch) * sizeof *rows);
    rows[0] = row;
    for (int64_t start; (start = id_at(bounds, row + 1)) < batch.end;)
        rows[start - batch.begin] = ++row;
    for (int64_t i = 0, last = 0; i < range_size(batch); i++)
        rows[i] = last = greatest(last, rows[i]);
    return row;
}

INLINE void place_values(int64_t bytes, const spread_entries_job *job, const int64_t *keys,
                         range batch, tile part)
{
    const int64_t stride = job->item_bytes;
    char *dst = (char *)job->dst + part.columns.begin;
    const char *values = (const char *)job->values + batch.begin * stride + part.columns.begin;
#pragma GCC unroll 2
    for (int64_t i = 0; i < range_size(batch); i++)
        copy_row(part.simd, dst + keys[i] * stride, values + i * stride, bytes);
}

INLINE void spread_batches(const spread_entries_job *job, tile part)
{
    const coordinates *cells = &job->cells;
    int64_t keys[KEY_BATCH], end = entry_from(job, part.rows.end);
    int64_t row = job->row_bounds.data ? part.rows.begin / cells->sizes[1] : 0;
    for (int64_t at = entry_from(job, part.rows.begin); at < end; at += KEY_BATCH) {
        range batch = {at, least(at + KEY_BATCH, end)};
        if (job->row_bounds.data)
            row = find_rows(keys, job->row_bounds, row, batch);
        else
            memset(keys, 0, (size_t)range_size(batch) * sizeof *keys);
        for (int axis = job->row_bounds.data ? 1 : 0; axis < cells->axes; axis++) {
            const id_array ids = ids_from(cells->ids[axis], at);
            const int64_t size = cells->sizes[axis];
            for (int64_t i = 0; i < range_size(batch); i++)
                keys[i] = keys[i] * size + id_at(ids, i);
        }
        WITH_BYTES(place_values, range_size(part.columns), job, keys, batch, part)
    }
}

/* Rows of so many entries repay a loop of their own. */
enum { LONG_ROW = 16 };

INLINE void spread_long_rows(int64_t bytes, const spread_entries_job *job, tile part)
{
    const int64_t stride = job->item_bytes, columns = job->cells.sizes[1];
    const id_array ids = job->cells.ids[1];
    int64_t i = entry_from(job, part.rows.begin), last = entry_from(job, part.rows.end);
    const char *value = (const char *)job->values + i * stride + part.columns.begin;
    for (int64_t row = part.rows.begin / columns; i < last; row++) {
        char *dst = (char *)job->dst + row * columns * stride + part.columns.begin;
        for (int64_t end = least(id_at(job->row_bounds, row + 1), last); i < end;
             i++, value += stride)
            copy_row(part.simd, dst + id_at(ids, i) * stride, value, bytes);
    }
}

/* Rows are cells, and columns are their bytes. The entries land while the zeros are in cache. */
INLINE void spread_tile(const void *context, tile part)
{
    const spread_entries_job job = *(const spread_entries_job *)context;
    memset((char *)job.dst + part.rows.begin * job.item_bytes + part.columns.begin, 0,
           (size_t)(range_size(part.rows) * range_size(part.columns)));
    if (job.row_bounds.data && job.count > LONG_ROW * job.cells.sizes[0])
        WITH_BYTES(spread_long_rows, range_size(part.columns), &job, part)
    else if (job.count > 0)
        spread_batches(&job, part);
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
