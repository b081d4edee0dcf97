/* take and rows. Whole rows are runs of entries, which are copied as they lie; along any later axis
 * each entry looks up the places that it goes to. */
#include "ops/map.h"
#include "ops/order.h"
#include "ops/sparse_entries.h"

/* Offsets that lay the runs of the wanted ids end to end, and where each begins in `sorted`. */
static tops_status search_runs(const tops_tensor *sorted, const tops_tensor *wanted, offsets **out,
                               tops_tensor **begins, tops_error *err)
{
    OWNED tops_tensor *ends = NULL, *lengths = NULL;
    TRY(tops_tensor_searchsorted(sorted, wanted, TOPS_SIDE_LEFT, begins, err));
    TRY(tops_tensor_searchsorted(sorted, wanted, TOPS_SIDE_RIGHT, &ends, err));
    TRY(ids_map(IDS_SUBTRACT, ends, *begins, ends->dtype, &lengths, err));
    return offsets_from_lengths(lengths, "the entries", lengths->on, NONE, TOPS_INDEX_DEFAULT, out,
                                err);
}

/* The rows of a batch of CSR, counted through its matrices, that the ids of an axis name. */
static tops_status rows_of_batch(const tops_sparse *s, const tops_tensor *ids, int axis,
                                 tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *others = NULL, *firsts = NULL, *column = NULL, *grid = NULL;
    int64_t rows = s->shape.sizes[1];
    TRY(ids_check_range(ids, s->shape.sizes[axis], err));
    TRY(ids_range(ids->on, TOPS_INT64, s->shape.sizes[1 - axis], 1, &others, err));
    TRY(ids_map_constant(IDS_MULTIPLY, axis == 0 ? ids : others, rows, TOPS_INT64, &firsts, err));
    TRY(tensor_view(firsts, 0, firsts->dtype, SHAPE(firsts->count, 1), &column, err));
    TRY(map_binary(TOPS_ADD, column, axis == 0 ? others : ids, &grid, err));
    return tensor_view(grid, 0, grid->dtype, SHAPE(grid->count), out, err);
}

static tops_status take_csr_rows(const tops_sparse *s, const tops_tensor *ids, int axis,
                                 tops_sparse *taken, tops_error *err)
{
    OWNED tops_tensor *batched = NULL, *begins = NULL, *cols = NULL, *values = NULL;
    OWNED offsets *rows = NULL;
    if (s->shape.ndim == 3)
        TRY(rows_of_batch(s, ids, axis, &batched, err));
    TRY(offsets_take(s->rows, batched ? batched : ids, TOPS_INDEX_DEFAULT, &rows, &begins, err));
    TRY(sparse_check_room(taken, rows->total, s->values, err));
    TRY(offsets_gather_runs(rows, s->ids, begins, &cols, err));
    TRY(offsets_gather_runs(rows, s->values, begins, &values, err));
    return sparse_adopt(taken, rows, cols, values, s->ids->dtype, err);
}

static tops_status take_coo_rows(const tops_sparse *s, const tops_tensor *ids, tops_sparse *taken,
                                 tops_error *err)
{
    OWNED tops_tensor *row_ids = NULL, *begins = NULL;
    OWNED offsets *rows = NULL;
    TRY(ids_check_range(ids, s->shape.sizes[0], err));
    TRY(sparse_axis_ids(s, 0, &row_ids, err));
    TRY(search_runs(row_ids, ids, &rows, &begins, err));
    TRY(sparse_check_room(taken, rows->total, s->values, err));
    TRY(sparse_allocate_ids(taken, ids->on, rows->total, index_dtype_of(s->ids->dtype), err));
    TRY(RUN(ids->on, expand_offsets, .dst = tensor_ids(taken->ids), .of = offsets_segments(rows)));
    for (int axis = 1; axis < s->sparse_dim; axis++) {
        OWNED tops_tensor *all = NULL, *chosen = NULL, *dst = NULL;
        TRY(sparse_axis_ids(s, axis, &all, err));
        TRY(offsets_gather_runs(rows, all, begins, &chosen, err));
        TRY(sparse_axis_ids(taken, axis, &dst, err));
        TRY(elements_copy(dst, chosen, err));
    }
    return offsets_gather_runs(rows, s->values, begins, &taken->values, err);
}

/* For each entry, the positions in `ids` that hold its id on the axis. A table of every id's run
 * spares the searches, where it is no larger than the inputs. */
static tops_status find_places(const tops_sparse *s, const tops_tensor *ids, int axis,
                               const tops_sparse *taken, offsets **copies, tops_tensor **places,
                               tops_error *err)
{
    OWNED tops_tensor *all = NULL, *sorted = NULL, *positions = NULL;
    OWNED tops_tensor *own = NULL, *begins = NULL;
    OWNED offsets *table = NULL;
    int64_t size = s->shape.sizes[axis];
    TRY(ids_check_range(ids, size, err));
    TRY(ids_range(ids->on, dtype_for_ids(ids->count), ids->count, 1, &all, err));
    TRY(ids_sort(ids, size - 1, all, &sorted, &positions, err));
    TRY(sparse_axis_ids(s, axis, &own, err));
    if (size <= own->count + ids->count) {
        TRY(offsets_from_ids(sorted, size, all->dtype, &table, err));
        TRY(offsets_take(table, own, TOPS_INDEX_DEFAULT, copies, &begins, err));
    } else {
        TRY(search_runs(sorted, own, copies, &begins, err));
    }
    TRY(sparse_check_room(taken, (*copies)->total, s->values, err));
    return offsets_gather_runs(*copies, positions, begins, places, err);
}

static tops_status take_entries(const tops_sparse *s, const tops_tensor *ids, int axis,
                                tops_sparse *taken, tops_error *err)
{
    OWNED loose_entries *entries = NULL;
    OWNED offsets *copies = NULL;
    OWNED tops_tensor *sources = NULL;
    TRY(loose_entries_new(&entries, err));
    TRY(find_places(s, ids, axis, taken, &copies, &entries->ids[axis], err));
    TRY(offsets_step_ids(copies, dtype_for_ids(copies->count), &sources, err));
    slot_release(&copies);
    for (int other = 0; other < s->sparse_dim; other++) {
        OWNED tops_tensor *all = NULL;
        if (other == axis)
            continue;
        TRY(sparse_axis_ids(s, other, &all, err));
        TRY(elements_gather(all, sources, &entries->ids[other], err));
    }
    TRY(elements_gather(s->values, sources, &entries->values, err));
    slot_release(&sources);
    return sparse_collect(taken, entries, s->ids->dtype, err);
}

tops_status tops_sparse_take(const tops_sparse *s, const tops_tensor *ids, int axis,
                             tops_sparse **out, tops_error *err)
{
    OWNED tops_tensor *wanted = NULL, *values = NULL;
    TRY(shape_axis(s->shape.ndim, &axis, err));
    TRY(ids_accept_vector(ids, "ids", s->values->on, &wanted, err));
    if (axis >= s->sparse_dim) {
        TRY(tops_tensor_take(s->values, wanted, axis - s->sparse_dim + 1, NULL, &values, err));
        return tops_sparse_with_values(s, values, out, err);
    }

    OWNED tops_sparse *taken = NULL;
    tops_shape shape = s->shape;
    shape.sizes[axis] = wanted->count;
    TRY(sparse_blank(s->format, &shape, s->sparse_dim, &taken, err));
    if (s->format == TOPS_CSR && axis < s->sparse_dim - 1)
        TRY(take_csr_rows(s, wanted, axis, taken, err));
    else if (axis == 0)
        TRY(take_coo_rows(s, wanted, taken, err));
    else
        TRY(take_entries(s, wanted, axis, taken, err));
    return GIVE(out, taken);
}

static tops_status slice_csr(const tops_sparse *s, int64_t start, int64_t stop, tops_sparse *part,
                             tops_error *err)
{
    int64_t rows_each = shape_product(&s->shape, 1, s->shape.ndim - 1), first;
    TRY(offsets_slice(s->rows, start * rows_each, stop * rows_each, &part->rows, &first, err));
    TRY(tensor_rows(s->ids, first, first + part->rows->total, &part->ids, err));
    return tensor_rows(s->values, first, first + part->rows->total, &part->values, err);
}

static tops_status slice_coo(const tops_sparse *s, int64_t start, int64_t stop, tops_sparse *part,
                             tops_error *err)
{
    OWNED tops_tensor *row_ids = NULL;
    int64_t first, end;
    TRY(sparse_axis_ids(s, 0, &row_ids, err));
    TRY(order_count_under(row_ids, start, &first, err));
    TRY(order_count_under(row_ids, stop, &end, err));
    TRY(tops_tensor_slice(s->ids, 1, first, end, &part->ids, err));
    part->ids->read_only = true;
    id_array rows = tensor_ids(part->ids);
    TRY(RUN(s->ids->on, map_ids, .dst = rows, .a = rows, .constant = start, .count = end - first,
            .op = IDS_SUBTRACT));
    return tensor_rows(s->values, first, end, &part->values, err);
}

tops_status tops_sparse_rows(const tops_sparse *s, int64_t start, int64_t stop, tops_sparse **out,
                             tops_error *err)
{
    TRY(shape_check_range(start, stop, s->shape.sizes[0], err));
    OWNED tops_sparse *part = NULL;
    tops_shape shape = s->shape;
    shape.sizes[0] = stop - start;
    TRY(sparse_blank(s->format, &shape, s->sparse_dim, &part, err));
    TRY((s->format == TOPS_CSR ? slice_csr : slice_coo)(s, start, stop, part, err));
    return GIVE(out, part);
}
