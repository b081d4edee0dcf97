/* Conversions between dense, COO, CSR and ragged. */
#include "ops/ragged.h"
#include "ops/sparse.h"
#include "selection.h"

static tops_status from_dense(const tops_tensor *x, tops_sparse_format format, int sparse_dim,
                              tops_index_dtype index_dtype, tops_sparse **out, tops_error *err)
{
    OWNED tops_sparse *s = NULL;
    OWNED selection *nonzero = NULL;
    OWNED tops_tensor *bounds = NULL;
    tops_shape value_shape;
    TRY(sparse_blank(format, &x->shape, sparse_dim, &s, err));
    TRY(selection_of_nonzero(x, sparse_dim, &nonzero, err));
    TRY(sparse_allocate_ids(s, x->on, nonzero->total, index_dtype, err));
    TRY(shape_splice(&x->shape, 0, sparse_dim, SHAPE(nonzero->total), &value_shape, err));
    TRY(tensor_new(x->on, x->dtype, &value_shape, &s->values, err));

    place_marked_job job = {.cells = sparse_cells(s)};
    if (format == TOPS_CSR) {
        TRY(tensor_new(x->on, s->ids->dtype, SHAPE(job.cells.sizes[0] + 1), &bounds, err));
        TRY(offsets_adopt(bounds, nonzero->total, &s->rows, err));
        job.row_bounds = tensor_ids(bounds);
    }
    TRY(selection_place(nonzero, x, s->values, job, err));
    return GIVE(out, s);
}

tops_status tops_tensor_to_coo(const tops_tensor *x, int sparse_dim, tops_index_dtype index_dtype,
                               tops_sparse **out, tops_error *err)
{
    return from_dense(x, TOPS_COO, sparse_dim, index_dtype, out, err);
}

tops_status tops_tensor_to_csr(const tops_tensor *x, tops_index_dtype index_dtype,
                               tops_sparse **out, tops_error *err)
{
    return from_dense(x, TOPS_CSR, x->shape.ndim, index_dtype, out, err);
}

tops_status tops_sparse_to_dense(const tops_sparse *s, tops_tensor **out, tops_error *err)
{
    const tops_tensor *values = s->values;
    OWNED tops_tensor *dense = NULL;
    TRY(tensor_new(values->on, values->dtype, &s->shape, &dense, err));
    TRY(RUN(dense->on, spread_entries, .dst = dense->data, .values = values->data,
            .item_bytes = tensor_bytes_from(values, 1), .count = tops_sparse_nnz(s),
            .cells = sparse_cells(s), .row_bounds = tensor_ids(s->rows ? s->rows->bounds : NULL)));
    return GIVE(out, dense);
}

static tops_status copy_ids(const tops_sparse *from, tops_sparse *to, tops_index_dtype index_dtype,
                            tops_error *err)
{
    tops_dtype dtype;
    TRY(sparse_index_dtype(to, tops_sparse_nnz(from), index_dtype, &dtype, err));
    if (from->rows)
        TRY(offsets_as(from->rows, dtype, &to->rows, err));
    if (dtype == from->ids->dtype)
        return SHARE(&to->ids, from->ids);
    TRY(sparse_allocate_ids(to, from->ids->on, tops_sparse_nnz(from), index_dtype, err));
    return elements_copy(to->ids, from->ids, err);
}

static tops_status expand_rows(const tops_sparse *csr, tops_sparse *coo,
                               tops_index_dtype index_dtype, tops_error *err)
{
    processor *on = csr->ids->on;
    int64_t nnz = tops_sparse_nnz(csr);
    OWNED tops_tensor *cols = NULL, *row_ids = NULL;
    TRY(sparse_allocate_ids(coo, on, nnz, index_dtype, err));
    TRY(tops_tensor_at(coo->ids, coo->sparse_dim - 1, &cols, err));
    TRY(elements_copy(cols, csr->ids, err));
    coordinates cells = sparse_cells(coo);
    if (cells.axes == 2)
        return RUN(on, expand_offsets, .dst = cells.ids[0], .of = offsets_segments(csr->rows));

    TRY(offsets_step_ids(csr->rows, dtype_for_ids(csr->rows->count), &row_ids, err));
    for (int axis = 0; axis < 2; axis++)
        TRY(RUN(on, map_ids, .dst = cells.ids[axis], .a = tensor_ids(row_ids), .count = nnz,
                .op = axis == 0 ? IDS_DIVIDE : IDS_REMAINDER, .constant = cells.sizes[1]));
    return TOPS_OK;
}

/* The row of each entry of a COO matrix, counting on through the batches. */
static tops_status entry_rows(const tops_sparse *coo, tops_tensor **out, tops_error *err)
{
    if (coo->sparse_dim == 2)
        return tops_tensor_at(coo->ids, 0, out, err);
    OWNED tops_tensor *batches = NULL, *rows = NULL;
    TRY(tops_tensor_at(coo->ids, 0, &batches, err));
    TRY(tops_tensor_at(coo->ids, 1, &rows, err));
    return ids_flatten(batches, coo->shape.sizes[0], rows, coo->shape.sizes[1], out, err);
}

static tops_status compress_rows(const tops_sparse *coo, tops_sparse *csr,
                                 tops_index_dtype index_dtype, tops_error *err)
{
    OWNED tops_tensor *row_ids = NULL, *cols = NULL;
    tops_dtype dtype;
    TRY(sparse_index_dtype(csr, tops_sparse_nnz(coo), index_dtype, &dtype, err));
    TRY(entry_rows(coo, &row_ids, err));
    TRY(offsets_from_ids(row_ids, sparse_cells(csr).sizes[0], dtype, &csr->rows, err));
    TRY(tops_tensor_at(coo->ids, coo->sparse_dim - 1, &cols, err));
    TRY(elements_as(cols, dtype, &csr->ids, err));
    csr->ids->read_only = true;
    return TOPS_OK;
}

static tops_status reformat(const tops_sparse *s, tops_sparse_format format,
                            tops_index_dtype index_dtype, tops_sparse **out, tops_error *err)
{
    OWNED tops_sparse *converted = NULL;
    TRY(sparse_blank(format, &s->shape, s->sparse_dim, &converted, err));
    converted->values = tops_retain(s->values);
    if (index_dtype == TOPS_INDEX_DEFAULT)
        index_dtype = index_dtype_of(s->ids->dtype);
    if (format == s->format)
        TRY(copy_ids(s, converted, index_dtype, err));
    else if (format == TOPS_COO)
        TRY(expand_rows(s, converted, index_dtype, err));
    else
        TRY(compress_rows(s, converted, index_dtype, err));
    return GIVE(out, converted);
}

tops_status tops_sparse_to_coo(const tops_sparse *s, tops_index_dtype index_dtype,
                               tops_sparse **out, tops_error *err)
{
    return reformat(s, TOPS_COO, index_dtype, out, err);
}

tops_status tops_sparse_to_csr(const tops_sparse *s, tops_index_dtype index_dtype,
                               tops_sparse **out, tops_error *err)
{
    return reformat(s, TOPS_CSR, index_dtype, out, err);
}

tops_status tops_sparse_to_ragged(const tops_sparse *s, tops_ragged **cols, tops_ragged **values,
                                  tops_error *err)
{
    OWNED tops_sparse *csr = NULL;
    OWNED tops_tensor *bounds = NULL;
    OWNED offsets *batches = NULL;
    OWNED tops_ragged *ids = NULL;
    TRY(tops_sparse_to_csr(s, TOPS_INDEX_DEFAULT, &csr, err));
    int levels = s->shape.ndim - 1;
    if (levels == 2) {
        int64_t rows = csr->rows->count;
        tops_dtype dtype = csr->ids->dtype == TOPS_INT64 ? TOPS_INT64 : dtype_for_ids(rows);
        TRY(ids_range(csr->ids->on, dtype, s->shape.sizes[0] + 1, s->shape.sizes[1], &bounds, err));
        TRY(offsets_adopt(bounds, rows, &batches, err));
    }
    offsets *level[] = {batches ? batches : csr->rows, csr->rows};
    TRY(ragged_new(csr->ids, level, levels, &ids, err));
    TRY(ragged_new(csr->values, level, levels, values, err));
    return GIVE(cols, ids);
}
