/* Transposing. Entries lie in order of their rows, so a stable sort by the columns alone is enough
 * to swap the two. Any other order of axes sorts by all the ids. */
#include "ops/sparse_entries.h"

/* Copies two vectors of 4 bytes an element into one of their pairs, or out of it. */
static tops_status copy_pairs(const tops_tensor *pairs, const tops_tensor *first,
                              const tops_tensor *second, bool into_pairs, tops_error *err)
{
    enum { HALF = sizeof(int32_t), PAIR = sizeof(int64_t) };
    block halves[] = {{first->data, 0, HALF}, {second->data, HALF, HALF}};
    return RUN(pairs->on, copy_blocks, .whole = pairs->data, .rows = pairs->count,
               .row_bytes = PAIR, .blocks = halves, .block_count = 2, .into_whole = into_pairs);
}

/* Replaces each of three vectors, in the order of the keys. The last two have 4 bytes an element,
 * and ride along as one payload, which spares a gather from all over memory. */
static tops_status sort_with_pair(tops_tensor **keys, int64_t size, tops_tensor **first,
                                  tops_tensor **second, tops_error *err)
{
    OWNED tops_tensor *pairs = NULL, *sorted_keys = NULL, *sorted = NULL;
    processor *on = (*keys)->on;
    tops_dtype dtypes[] = {(*first)->dtype, (*second)->dtype};
    TRY(tensor_new(on, TOPS_INT64, &(*keys)->shape, &pairs, err));
    TRY(copy_pairs(pairs, *first, *second, true, err));
    slot_release(first);
    slot_release(second);
    TRY(ids_sort(*keys, size - 1, pairs, &sorted_keys, &sorted, err));
    REPLACE(*keys, sorted_keys);
    slot_release(&pairs);
    TRY(tensor_new(on, dtypes[0], &sorted->shape, first, err));
    TRY(tensor_new(on, dtypes[1], &sorted->shape, second, err));
    return copy_pairs(sorted, *first, *second, false, err);
}

static bool is_half_a_pair(const tops_tensor *x)
{
    return x->shape.ndim == 1 && tops_dtype_bytes(x->dtype) == sizeof(int32_t);
}

/* Replaces the keys, which are under `size`, the rows and the values, in the order of the keys. */
static tops_status sort_entries(tops_tensor **keys, int64_t size, tops_tensor **rows,
                                tops_tensor **values, tops_error *err)
{
    if (is_half_a_pair(*rows) && is_half_a_pair(*values))
        return sort_with_pair(keys, size, rows, values, err);

    /* A second sort costs less than gathering the rows and the values would. */
    OWNED tops_tensor *sorted_keys = NULL, *sorted = NULL;
    TRY(ids_sort_rows(*keys, size - 1, *values, &sorted_keys, &sorted, err));
    REPLACE(*values, sorted);
    slot_release(&sorted_keys);
    TRY(ids_sort(*keys, size - 1, *rows, &sorted_keys, &sorted, err));
    REPLACE(*rows, sorted);
    REPLACE(*keys, sorted_keys);
    return TOPS_OK;
}

/* As sparse_positions_in, but as narrow as they can be, since a sort moves them several times. */
static tops_status narrow_positions(const tops_sparse *s, const tops_shape *grid, tops_tensor **out,
                                    tops_error *err)
{
    OWNED tops_tensor *positions = NULL;
    TRY(sparse_positions_in(s, grid, &positions, err));
    return elements_as(positions, dtype_for_ids(shape_product(grid, 0, grid->ndim)), out, err);
}

/* Fills the blank transpose of a CSR matrix, of a batch of them, or of one COO matrix. */
static tops_status swap_rows_and_columns(const tops_sparse *s, tops_sparse *turned, tops_error *err)
{
    int row_axis = s->sparse_dim - 2;
    tops_shape new_rows = shape_part(&s->shape, 0, s->sparse_dim);
    tops_shape new_columns = {s->sparse_dim, {1, 1, 1}};
    new_rows.sizes[row_axis] = 1;
    new_columns.sizes[row_axis] = s->shape.sizes[row_axis];
    int64_t size = shape_product(&new_rows, 0, new_rows.ndim);

    OWNED tops_tensor *rows = NULL, *cols = NULL, *values = tops_retain(s->values);
    TRY(narrow_positions(s, &new_rows, &rows, err));
    TRY(narrow_positions(s, &new_columns, &cols, err));
    TRY(sort_entries(&rows, size, &cols, &values, err));
    if (s->format == TOPS_CSR) {
        OWNED offsets *bounds = NULL;
        TRY(offsets_from_ids(rows, size, s->ids->dtype, &bounds, err));
        return sparse_adopt(turned, bounds, cols, values, s->ids->dtype, err);
    }
    TRY(sparse_allocate_ids(turned, rows->on, rows->count, index_dtype_of(s->ids->dtype), err));
    for (int axis = 0; axis < 2; axis++) {
        OWNED tops_tensor *ids = NULL;
        TRY(sparse_axis_ids(turned, axis, &ids, err));
        TRY(elements_copy(ids, axis == 0 ? rows : cols, err));
    }
    return SHARE(&turned->values, values);
}

static tops_status permute(const tops_sparse *s, const int *order, tops_sparse *turned,
                           tops_error *err)
{
    OWNED loose_entries *entries = NULL;
    TRY(loose_entries_new(&entries, err));
    for (int axis = 0; axis < s->sparse_dim; axis++)
        TRY(sparse_axis_ids(s, order[axis], &entries->ids[axis], err));
    int value_order[TOPS_MAX_AXES] = {0};
    for (int axis = s->sparse_dim; axis < s->shape.ndim; axis++)
        value_order[axis - s->sparse_dim + 1] = order[axis] - s->sparse_dim + 1;
    TRY(tops_tensor_transpose(s->values, value_order, s->values->shape.ndim, &entries->values,
                              err));
    return sparse_collect(turned, entries, s->ids->dtype, err);
}

static tops_status check_order(const tops_sparse *s, const int *axes, int axis_count, int *order,
                               tops_error *err)
{
    TRY(shape_order(&s->shape, axes, axis_count, order, err));
    for (int i = 0; i < s->sparse_dim; i++)
        REQUIRE(order[i] < s->sparse_dim,
                "axis %d is dense, and cannot come before a sparse one; sparse_dim is %d", order[i],
                s->sparse_dim);
    return TOPS_OK;
}

tops_status tops_sparse_transpose(const tops_sparse *s, const int *axes, int axis_count,
                                  tops_sparse **out, tops_error *err)
{
    int swapped[TOPS_MAX_AXES] = {0, 1, 2, 3, 4, 5, 6, 7}, order[TOPS_MAX_AXES];
    if (s->sparse_dim >= 2) {
        swapped[s->sparse_dim - 2]++;
        swapped[s->sparse_dim - 1]--;
    } else if (!axes && s->shape.ndim > 1) {
        return sparse_check_matrices(s, err);
    }
    memcpy(order, swapped, sizeof order);
    if (axes)
        TRY(check_order(s, axes, axis_count, order, err));

    OWNED tops_sparse *turned = NULL;
    tops_shape shape = s->shape;
    for (int axis = 0; axis < shape.ndim; axis++)
        shape.sizes[axis] = s->shape.sizes[order[axis]];
    TRY(sparse_blank(s->format, &shape, s->sparse_dim, &turned, err));
    if (memcmp(order, swapped, sizeof order) == 0 && (s->format == TOPS_CSR || s->sparse_dim == 2))
        TRY(swap_rows_and_columns(s, turned, err));
    else
        TRY(permute(s, order, turned, err));
    return GIVE(out, turned);
}
