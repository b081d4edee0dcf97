/* From entries in any order to sorted, distinct ones: pack keys, sort, mark the runs, merge them.
 */
#include "folds.h"
#include "ops/sparse.h"
#include "selection.h"

/* Each group of axes, as many as fit 63 bits, has a key an entry. Most grids need one group. */
typedef struct {
    object header;
    int groups;
    int first_axis[TOPS_MAX_AXES + 1];
    int64_t cells[TOPS_MAX_AXES]; /* in each group's grid */
    tops_tensor *keys[TOPS_MAX_AXES];
    tops_tensor *values;
} keyed_entries;

static void keyed_entries_clear(void *self)
{
    keyed_entries *entries = self;
    for (int group = 0; group < entries->groups; group++)
        tops_release(entries->keys[group]);
    tops_release(entries->values);
}

static void group_axes(const coordinates *grid, keyed_entries *entries)
{
    for (int axis = 0; axis < grid->axes; axis++) {
        int64_t cells;
        if (axis == 0 || __builtin_mul_overflow(entries->cells[entries->groups - 1],
                                                grid->sizes[axis], &cells)) {
            entries->first_axis[entries->groups++] = axis;
            cells = grid->sizes[axis];
        }
        entries->cells[entries->groups - 1] = cells;
    }
    entries->first_axis[entries->groups] = grid->axes;
}

static tops_status refuse_entry(const tops_sparse *s, processor *on, const pack_keys_job *job,
                                int64_t entry, tops_error *err)
{
    int axis = -1;
    int64_t id;
    do
        TRY(ids_read(on, job->cells.ids[++axis], entry, &id, err));
    while (id >= job->base && id - job->base < job->cells.sizes[axis]);
    return FAIL(TOPS_BAD_ARGUMENT,
                "entry %" PRId64 " has the id %" PRId64 " on axis %d, out of range for the shape %s"
                "; ids count from %" PRId64,
                entry, id, axis + s->sparse_dim - job->cells.axes, shape_phrase(&s->shape).text,
                job->base);
}

static tops_status pack(const tops_sparse *s, const id_array *ids, int base, keyed_entries *entries,
                        bool *in_order, tops_error *err)
{
    processor *on = entries->values->on;
    entry_report report;
    pack_keys_job job = {.cells = sparse_cells(s),
                         .count = entries->values->shape.sizes[0],
                         .base = base,
                         .report = &report};
    memcpy(job.cells.ids, ids, job.cells.axes * sizeof *ids);
    group_axes(&job.cells, entries);
    for (int group = 0; group < entries->groups; group++) {
        TRY(tensor_new(on, TOPS_INT64, SHAPE(job.count), &entries->keys[group], err));
        job.keys[entries->first_axis[group + 1] - 1] = (int64_t *)entries->keys[group]->data;
    }
    TRY(on->backend->pack_keys(on, &job, err));
    *in_order = report.in_order;
    return report.first_bad == NONE ? TOPS_OK : refuse_entry(s, on, &job, report.first_bad, err);
}

static tops_status sort_in_place(tops_tensor **keys, int64_t cells, tops_tensor **payload,
                                 tops_error *err)
{
    OWNED tops_tensor *sorted_keys = NULL, *sorted = NULL;
    TRY(ids_sort(*keys, cells - 1, *payload, &sorted_keys, &sorted, err));
    REPLACE(*keys, sorted_keys);
    REPLACE(*payload, sorted);
    return TOPS_OK;
}

static tops_status gather_in_place(tops_tensor **x, const tops_tensor *order, tops_error *err)
{
    OWNED tops_tensor *gathered = NULL;
    TRY(elements_gather(*x, order, &gathered, err));
    REPLACE(*x, gathered);
    return TOPS_OK;
}

static tops_status sort(keyed_entries *entries, tops_error *err)
{
    tops_tensor **keys = entries->keys;
    int bytes = tops_dtype_bytes(entries->values->dtype), last = entries->groups - 1;
    if (last == 0 && entries->values->shape.ndim == 1 && (bytes == 4 || bytes == 8))
        return sort_in_place(&keys[0], entries->cells[0], &entries->values, err);

    /* Values that cannot ride along follow an order, found from the last group to the first. */
    OWNED tops_tensor *order = NULL;
    int64_t count = keys[0]->count;
    TRY(ids_range(keys[0]->on, dtype_for_ids(count), count, 1, &order, err));
    for (int group = last; group > 0; group--) {
        OWNED tops_tensor *group_keys = NULL;
        TRY(elements_gather(keys[group], order, &group_keys, err));
        TRY(sort_in_place(&group_keys, entries->cells[group], &order, err));
    }
    if (last > 0)
        TRY(gather_in_place(&keys[0], order, err));
    TRY(sort_in_place(&keys[0], entries->cells[0], &order, err));
    for (int group = 1; group <= last; group++)
        TRY(gather_in_place(&keys[group], order, err));
    return gather_in_place(&entries->values, order, err);
}

/* Writes the ids of s from the first key of each run, and where each run starts to `starts`. */
static tops_status unpack(tops_sparse *s, const keyed_entries *entries, const selection *runs,
                          const tops_tensor *starts, tops_error *err)
{
    processor *on = s->ids->on;
    coordinates cells = sparse_cells(s);
    OWNED tops_tensor *row_ids = NULL;
    if (s->format == TOPS_CSR) {
        TRY(tensor_new(on, dtype_for_ids(cells.sizes[0]), SHAPE(runs->total), &row_ids, err));
        cells.ids[0] = tensor_ids(row_ids);
    }
    for (int group = 0; group < entries->groups; group++) {
        int first = entries->first_axis[group], axes = entries->first_axis[group + 1] - first;
        place_marked_job job = {.marked = runs->marked,
                                .positions = tensor_ids(group == 0 ? starts : NULL),
                                .keys = (const int64_t *)entries->keys[group]->data,
                                .cells.axes = axes};
        memcpy(job.cells.ids, cells.ids + first, axes * sizeof *cells.ids);
        memcpy(job.cells.sizes, cells.sizes + first, axes * sizeof *cells.sizes);
        TRY(on->backend->place_marked(on, &job, err));
    }
    return row_ids ? offsets_from_ids(row_ids, cells.sizes[0], s->ids->dtype, &s->rows, err)
                   : TOPS_OK;
}

static tops_status refuse_duplicate(tops_sparse *s, const offsets *runs, int base, tops_error *err)
{
    OWNED tops_tensor *lengths = NULL;
    OWNED tops_sparse *coo = NULL;
    id_summary summary;
    int64_t times;
    TRY(offsets_lengths(runs, TOPS_INT64, &lengths, err));
    TRY(ids_summarize(lengths, 1, 1, &summary, err));
    TRY(ids_read(lengths->on, tensor_ids(lengths), summary.first_outside, &times, err));

    s->values = tops_retain(lengths);
    TRY(tops_sparse_to_coo(s, TOPS_INDEX_DEFAULT, &coo, err));
    coordinates cells = sparse_cells(coo);
    tops_shape cell = {.ndim = cells.axes};
    for (int axis = 0; axis < cells.axes; axis++) {
        TRY(ids_read(lengths->on, cells.ids[axis], summary.first_outside, &cell.sizes[axis], err));
        cell.sizes[axis] += base;
    }
    return FAIL(TOPS_BAD_ARGUMENT,
                "the entry at %s is given %" PRId64 " times, and duplicates = \"error\"",
                shape_phrase(&cell).text, times);
}

static tops_status merge(const tops_tensor *values, const offsets *runs, tops_duplicates how,
                         tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *ends = NULL, *lasts = NULL;
    if (how == TOPS_DUPLICATES_LAST) {
        TRY(tensor_rows(runs->bounds, 1, runs->count + 1, &ends, err));
        TRY(ids_map_constant(IDS_SUBTRACT, ends, 1, ends->dtype, &lasts, err));
        return elements_gather(values, lasts, out, err);
    }
    tops_reduction op = how == TOPS_DUPLICATES_MIN   ? TOPS_MIN
                        : how == TOPS_DUPLICATES_MAX ? TOPS_MAX
                                                     : TOPS_SUM;
    /* No run is empty, which naming a value for such saves checking. */
    fold_options options = {.empty = &(tops_scalar){0}, .keeps_dtype = true};
    return fold_segments(values, runs, op, options, out, err);
}

static tops_status place_runs(tops_sparse *s, const keyed_entries *entries,
                              const tops_sparse_options *options, tops_error *err)
{
    processor *on = entries->values->on;
    int64_t count = entries->keys[0]->count;
    OWNED selection *heads = NULL;
    TRY(selection_of_runs(entries->keys, entries->groups, &heads, err));
    TRY(sparse_allocate_ids(s, on, heads->total, options->index_dtype, err));
    if (heads->total == count) {
        TRY(unpack(s, entries, heads, NULL, err));
        return SHARE(&s->values, entries->values);
    }

    OWNED tops_tensor *bounds = NULL, *end = NULL;
    OWNED offsets *runs = NULL;
    TRY(tensor_new(on, dtype_for_ids(count), SHAPE(heads->total + 1), &bounds, err));
    TRY(tensor_rows(bounds, heads->total, heads->total + 1, &end, err));
    TRY(elements_fill(end, integer_scalar(count), err));
    TRY(unpack(s, entries, heads, bounds, err));
    TRY(offsets_adopt(bounds, count, &runs, err));
    if (options->duplicates == TOPS_DUPLICATES_ERROR)
        return refuse_duplicate(s, runs, options->base, err);
    return merge(entries->values, runs, options->duplicates, &s->values, err);
}

tops_status sparse_canonicalize(tops_sparse *s, const id_array *ids, const tops_tensor *values,
                                const tops_sparse_options *options, tops_error *err)
{
    REQUIRE_KNOWN(options->duplicates, TOPS_DUPLICATES_ERROR, "rule for duplicates");
    bool compares =
        options->duplicates == TOPS_DUPLICATES_MIN || options->duplicates == TOPS_DUPLICATES_MAX;
    REQUIRE(!compares || !dtype_is_complex(values->dtype),
            "duplicates cannot be \"min\" or \"max\" for %s, which has no order",
            tops_dtype_name(values->dtype));
    OWNED keyed_entries *entries = NULL;
    bool in_order;
    TRY(object_new(sizeof *entries, keyed_entries_clear, &entries, err));
    entries->values = tops_retain(values);
    TRY(pack(s, ids, options->base, entries, &in_order, err));
    if (!in_order)
        TRY(sort(entries, err));
    return place_runs(s, entries, options, err);
}

tops_status sparse_canonicalize_owned(tops_sparse *s, tops_tensor **rows, tops_tensor **cols,
                                      tops_tensor **values, const tops_sparse_options *options,
                                      tops_error *err)
{
    OWNED keyed_entries *entries = NULL;
    id_array ids[] = {tensor_ids(*rows), tensor_ids(*cols)};
    bool in_order;
    TRY(object_new(sizeof *entries, keyed_entries_clear, &entries, err));
    entries->values = MOVE(*values);
    TRY(pack(s, ids, options->base, entries, &in_order, err));
    slot_release(rows);
    slot_release(cols);
    if (!in_order)
        TRY(sort(entries, err));
    return place_runs(s, entries, options, err);
}
