#include "ops/sparse_entries.h"

tops_status sparse_check_matrices(const tops_sparse *s, tops_error *err)
{
    REQUIRE(s->sparse_dim >= 2,
            "needs two sparse axes, for rows and columns, but the tensor %s has sparse_dim %d",
            shape_phrase(&s->shape).text, s->sparse_dim);
    return TOPS_OK;
}

tops_status sparse_axis_ids(const tops_sparse *s, int axis, tops_tensor **out, tops_error *err)
{
    if (s->format == TOPS_COO)
        return tops_tensor_at(s->ids, axis, out, err);
    if (axis == s->sparse_dim - 1)
        return SHARE(out, s->ids);
    OWNED tops_tensor *rows = NULL;
    TRY(offsets_step_ids(s->rows, dtype_for_ids(s->rows->count), &rows, err));
    if (s->sparse_dim == 2)
        return GIVE(out, rows);
    return ids_map_constant(axis == 0 ? IDS_DIVIDE : IDS_REMAINDER, rows, s->shape.sizes[1],
                            s->ids->dtype, out, err);
}

tops_status sparse_strided_ids(const tops_sparse *s, const int64_t *strides, int64_t largest,
                               tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *sum = NULL;
    tops_dtype dtype = dtype_for_ids(largest);
    for (int axis = 0; axis < s->sparse_dim; axis++) {
        OWNED tops_tensor *term = NULL, *next = NULL;
        if (strides[axis] == 0)
            continue;
        TRY(sparse_axis_ids(s, axis, &term, err));
        if (strides[axis] != 1) {
            TRY(ids_map_constant(IDS_MULTIPLY, term, strides[axis], dtype, &next, err));
            REPLACE(term, next);
        }
        if (sum) {
            TRY(ids_map(IDS_ADD, sum, term, dtype, &next, err));
            REPLACE(term, next);
        }
        REPLACE(sum, term);
    }
    if (sum)
        return GIVE(out, sum);
    return elements_full(s->ids->on, dtype, SHAPE(tops_sparse_nnz(s)), integer_scalar(0), out, err);
}

tops_status sparse_positions_in(const tops_sparse *s, const tops_shape *grid, tops_tensor **out,
                                tops_error *err)
{
    int64_t strides[TOPS_MAX_AXES] = {0};
    for (int axis = 0; axis < s->sparse_dim; axis++) {
        if (grid->sizes[axis] > 1)
            strides[axis] = shape_product(grid, axis + 1, s->sparse_dim);
    }
    return sparse_strided_ids(s, strides, shape_product(grid, 0, s->sparse_dim), out, err);
}

/* Marks the first entry of each row of a COO tensor. */
static tops_status select_row_heads(const tops_sparse *s, selection **out, tops_error *err)
{
    if (s->sparse_dim == 1) {
        OWNED tops_tensor *zeros = NULL;
        TRY(sparse_positions_in(s, SHAPE(1), &zeros, err));
        return selection_of_runs(&zeros, 1, out, err);
    }
    return selection_of_runs_in(s->ids, s->sparse_dim - 1, out, err);
}

tops_status sparse_row_runs(const tops_sparse *s, offsets **out, tops_error *err)
{
    if (s->format == TOPS_CSR)
        return SHARE(out, s->rows);
    OWNED selection *heads = NULL;
    TRY(select_row_heads(s, &heads, err));
    return offsets_from_heads(heads, out, err);
}

tops_status sparse_adopt(tops_sparse *s, const offsets *rows, const tops_tensor *ids,
                         const tops_tensor *values, tops_dtype id_dtype, tops_error *err)
{
    tops_dtype dtype;
    TRY(sparse_index_dtype(s, values->shape.sizes[0], index_dtype_of(id_dtype), &dtype, err));
    if (rows)
        TRY(offsets_as(rows, dtype, &s->rows, err));
    TRY(elements_as(ids, dtype, &s->ids, err));
    s->ids->read_only = true;
    return SHARE(&s->values, values);
}

tops_status sparse_tagged(const tops_sparse *s, int tag, tops_sparse **out, tops_error *err)
{
    OWNED tops_tensor *tags = NULL;
    TRY(elements_full(s->ids->on, TOPS_INT32, SHAPE(tops_sparse_nnz(s)), integer_scalar(tag), &tags,
                      err));
    return tops_sparse_with_values(s, tags, out, err);
}

static void loose_entries_clear(void *self)
{
    loose_entries *entries = self;
    for (int axis = 0; axis < TOPS_MAX_AXES; axis++)
        tops_release(entries->ids[axis]);
    tops_release(entries->values);
}

tops_status loose_entries_new(loose_entries **out, tops_error *err)
{
    return object_new(sizeof **out, loose_entries_clear, out, err);
}

/* Replaces the ids of batches and rows by rows that count on through the matrices. */
static tops_status merge_batches(const tops_sparse *csr, tops_tensor **ids, tops_error *err)
{
    OWNED tops_tensor *rows = NULL;
    TRY(ids_flatten(ids[0], csr->shape.sizes[0], ids[1], csr->shape.sizes[1], &rows, err));
    REPLACE(ids[0], rows);
    REPLACE(ids[1], ids[2]);
    return TOPS_OK;
}

tops_status sparse_collect(tops_sparse *s, loose_entries *entries, tops_dtype id_dtype,
                           tops_error *err)
{
    tops_sparse_options options = {.index_dtype = index_dtype_of(id_dtype)};
    tops_tensor **ids = entries->ids;
    if (s->format == TOPS_CSR && s->sparse_dim == 3)
        TRY(merge_batches(s, ids, err));
    if (sparse_cells(s).axes == 2)
        return sparse_canonicalize_owned(s, &ids[0], &ids[1], &entries->values, &options, err);
    id_array arrays[TOPS_MAX_AXES] = {0};
    for (int axis = 0; axis < s->sparse_dim; axis++)
        arrays[axis] = tensor_ids(ids[axis]);
    return sparse_canonicalize(s, arrays, entries->values, &options, err);
}

static tops_status select_rows_and_cols(const tops_sparse *s, const selection *chosen,
                                        tops_sparse *part, tops_error *err)
{
    OWNED tops_tensor *bounds = NULL;
    TRY(tensor_new_rows(s->rows->bounds, s->rows->count + 1, &bounds, err));
    place_marked_job job = {.row_bounds = tensor_ids(bounds),
                            .row_starts = tensor_ids(s->rows->bounds),
                            .cells.sizes = {s->rows->count}};
    TRY(selection_place(chosen, s->ids, part->ids, job, err));
    return offsets_adopt(bounds, chosen->total, &part->rows, err);
}

static tops_status select_indices(const tops_sparse *s, const selection *chosen, tops_sparse *part,
                                  tops_error *err)
{
    for (int axis = 0; axis < s->sparse_dim; axis++) {
        OWNED tops_tensor *all = NULL, *kept = NULL;
        TRY(sparse_axis_ids(s, axis, &all, err));
        TRY(sparse_axis_ids(part, axis, &kept, err));
        TRY(selection_place(chosen, all, kept, (place_marked_job){0}, err));
    }
    return TOPS_OK;
}

tops_status sparse_compress(const tops_sparse *s, const tops_tensor *mask, tops_sparse **out,
                            tops_error *err)
{
    OWNED selection *chosen = NULL;
    OWNED tops_sparse *part = NULL;
    TRY(selection_of_nonzero(mask, 1, &chosen, err));
    TRY(sparse_blank(s->format, &s->shape, s->sparse_dim, &part, err));
    TRY(sparse_allocate_ids(part, s->ids->on, chosen->total, index_dtype_of(s->ids->dtype), err));
    TRY((s->format == TOPS_CSR ? select_rows_and_cols : select_indices)(s, chosen, part, err));
    TRY(tensor_new_rows(s->values, chosen->total, &part->values, err));
    TRY(selection_place(chosen, s->values, part->values, (place_marked_job){0}, err));
    return GIVE(out, part);
}
