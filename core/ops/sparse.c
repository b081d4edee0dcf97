/* The sparse type, and looking at it. */
#include "ops/sparse.h"

static void sparse_clear(void *self)
{
    tops_sparse *s = self;
    tops_release(s->values);
    tops_release(s->ids);
    tops_release(s->rows);
    tops_release(s->hubs);
}

static tops_status check_csr_shape(const tops_shape *shape, int sparse_dim, tops_error *err)
{
    REQUIRE(shape->ndim == 2 || shape->ndim == 3,
            "CSR needs 2 axes, or 3 for a batch, but the shape is %s", shape_phrase(shape).text);
    REQUIRE(sparse_dim == shape->ndim,
            "CSR has no dense axes, but this hybrid COO has sparse_dim %d of %d axes", sparse_dim,
            shape->ndim);
    tops_shape rows = shape_part(shape, 0, shape->ndim - 1);
    REQUIRE(shape_check_dense(&rows, sizeof(int64_t), err) == TOPS_OK,
            "the shape %s has too many rows for CSR in any memory", shape_phrase(shape).text);
    return TOPS_OK;
}

tops_status sparse_blank(tops_sparse_format format, const tops_shape *shape, int sparse_dim,
                         tops_sparse **out, tops_error *err)
{
    TRY(shape_check(shape, err));
    if (format == TOPS_CSR)
        TRY(check_csr_shape(shape, sparse_dim, err));
    REQUIRE(sparse_dim >= 1 && sparse_dim <= shape->ndim,
            "sparse_dim must be from 1 to the %s of the shape %s, got %d",
            COUNTED_AXES(shape->ndim), shape_phrase(shape).text, sparse_dim);
    TRY(object_new(sizeof **out, sparse_clear, out, err));
    (*out)->format = format;
    (*out)->shape = *shape;
    (*out)->sparse_dim = sparse_dim;
    return TOPS_OK;
}

tops_status sparse_index_dtype(const tops_sparse *s, int64_t nnz, tops_index_dtype asked,
                               tops_dtype *dtype, tops_error *err)
{
    int64_t largest = nnz;
    for (int axis = 0; axis < s->sparse_dim; axis++)
        largest = greatest(largest, s->shape.sizes[axis] - 1);
    return dtype_for_index(asked, largest, dtype, err);
}

tops_status sparse_check_room(const tops_sparse *s, int64_t nnz, const tops_tensor *values,
                              tops_error *err)
{
    tops_dtype dtype;
    TRY(sparse_index_dtype(s, nnz, TOPS_INDEX_DEFAULT, &dtype, err));
    int64_t ids = s->format == TOPS_COO ? s->sparse_dim : 1;
    return tensor_check_room(values->on, nnz,
                             ids * tops_dtype_bytes(dtype) + tensor_bytes_from(values, 1), err);
}

tops_status sparse_allocate_ids(tops_sparse *s, processor *on, int64_t nnz, tops_index_dtype asked,
                                tops_error *err)
{
    tops_dtype dtype;
    TRY(sparse_index_dtype(s, nnz, asked, &dtype, err));
    TRY(tensor_new(on, dtype, s->format == TOPS_COO ? SHAPE(s->sparse_dim, nnz) : SHAPE(nnz),
                   &s->ids, err));
    s->ids->read_only = true;
    return TOPS_OK;
}

coordinates sparse_cells(const tops_sparse *s)
{
    int last = s->sparse_dim - 1;
    if (s->format == TOPS_CSR)
        return (coordinates){.axes = 2,
                             .ids[1] = tensor_ids(s->ids),
                             .sizes = {shape_product(&s->shape, 0, last), s->shape.sizes[last]}};
    coordinates cells = {.axes = s->sparse_dim};
    for (int axis = 0; axis <= last; axis++) {
        cells.sizes[axis] = s->shape.sizes[axis];
        if (s->ids)
            cells.ids[axis] = ids_from(tensor_ids(s->ids), axis * s->ids->shape.sizes[1]);
    }
    return cells;
}

tops_sparse_format tops_sparse_get_format(const tops_sparse *s)
{
    return s->format;
}

const tops_shape *tops_sparse_shape(const tops_sparse *s)
{
    return &s->shape;
}

int64_t tops_sparse_nnz(const tops_sparse *s)
{
    return s->values->shape.sizes[0];
}

const tops_tensor *tops_sparse_values(const tops_sparse *s)
{
    return s->values;
}

tops_status tops_sparse_indices(const tops_sparse *s, tops_tensor **out, tops_error *err)
{
    REQUIRE(s->format == TOPS_COO, "a CSR matrix has crows and cols, not indices; use :to_coo()");
    return SHARE(out, s->ids);
}

tops_status tops_sparse_cols(const tops_sparse *s, tops_tensor **out, tops_error *err)
{
    REQUIRE(s->format == TOPS_CSR, "a COO tensor has indices, not cols; use :to_csr()");
    return SHARE(out, s->ids);
}

tops_status tops_sparse_crows(const tops_sparse *s, tops_tensor **out, tops_error *err)
{
    REQUIRE(s->format == TOPS_CSR, "a COO tensor has indices, not crows; use :to_csr()");
    const tops_tensor *bounds = s->rows->bounds;
    if (s->shape.ndim == 2)
        return SHARE(out, bounds);

    /* Each batch's window on the bounds, less the first in the window. */
    int64_t rows = s->shape.sizes[1];
    OWNED tops_tensor *windows = NULL, *firsts = NULL;
    TRY(elements_strided(bounds, SHAPE(s->shape.sizes[0], rows + 1), 0, (int64_t[]){rows, 1},
                         &windows, err));
    TRY(elements_strided(bounds, &windows->shape, 0, (int64_t[]){rows, 0}, &firsts, err));
    TRY(ids_map(IDS_SUBTRACT, windows, firsts, bounds->dtype, out, err));
    (*out)->read_only = true;
    return TOPS_OK;
}
