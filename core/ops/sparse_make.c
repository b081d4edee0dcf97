/* Making a sparse tensor from a user's entries, or from another. */
#include "ops/sparse.h"

static tops_status check_values(const tops_tensor *values, const tops_shape *shape, int sparse_dim,
                                int64_t entries, tops_error *err)
{
    tops_shape wanted;
    TRY(shape_splice(shape, 0, sparse_dim, SHAPE(entries), &wanted, err));
    REQUIRE(shape_equal(&values->shape, &wanted),
            "values has the shape %s, but for %s a tensor %s needs %s",
            shape_phrase(&values->shape).text, counted_as(entries, "entry", "entries").text,
            shape_phrase(shape).text, shape_phrase(&wanted).text);
    return TOPS_OK;
}

/* The least shape that holds the entries, with the dense axes of the values. */
static tops_status least_shape(const id_array *ids, int axes, int64_t entries,
                               const tops_tensor *values, int base, tops_shape *shape,
                               tops_error *err)
{
    tops_shape sparse = {.ndim = axes};
    for (int axis = 0; axis < axes; axis++) {
        id_summary summary;
        TRY(RUN(values->on, summarize_ids, .ids = ids[axis], .count = entries, .low = 0,
                .high = INT64_MAX, .summary = &summary));
        sparse.sizes[axis] = summary.largest < base ? 0 : size_holding(summary.largest - base);
    }
    return shape_splice(&values->shape, 0, 1, &sparse, shape, err);
}

static tops_status from_entries(tops_sparse_format format, const id_array *ids, int axes,
                                int64_t entries, const tops_tensor *values, const tops_shape *shape,
                                const tops_sparse_options *options, tops_sparse **out,
                                tops_error *err)
{
    OWNED tops_sparse *s = NULL;
    tops_shape inferred;
    TRY(ids_check_base(options->base, err));
    TRY(tensor_check_rows(values, "values", err));
    if (!shape)
        TRY(least_shape(ids, axes, entries, values, options->base, &inferred, err));
    TRY(sparse_blank(format, shape ? shape : &inferred, axes, &s, err));
    TRY(check_values(values, &s->shape, axes, entries, err));
    TRY(sparse_canonicalize(s, ids, values, options, err));
    return GIVE(out, s);
}

tops_status tops_sparse_coo(const tops_tensor *indices, const tops_tensor *values,
                            const tops_shape *shape, const tops_sparse_options *options,
                            tops_sparse **out, tops_error *err)
{
    OWNED tops_tensor *given = NULL;
    REQUIRE(indices->shape.ndim == 2 && indices->shape.sizes[0] >= 1 &&
                indices->shape.sizes[0] <= TOPS_MAX_AXES,
            "indices must be [sparse_dim, nnz], with a row for each sparse axis, got %s",
            tensor_phrase(indices).text);
    REQUIRE(!shape || indices->shape.sizes[0] <= shape->ndim,
            "indices is %s, but [sparse_dim, nnz] has at most a row for each axis of the shape %s",
            tensor_phrase(indices).text, shape_phrase(shape).text);
    TRY(ids_accept(indices, "indices", values->on, &given, err));
    int axes = (int)given->shape.sizes[0];
    int64_t entries = given->shape.sizes[1];
    id_array ids[TOPS_MAX_AXES];
    for (int axis = 0; axis < axes; axis++)
        ids[axis] = ids_from(tensor_ids(given), axis * entries);
    return from_entries(TOPS_COO, ids, axes, entries, values, shape, options, out, err);
}

tops_status tops_sparse_from_edges(const tops_tensor *rows, const tops_tensor *cols,
                                   const tops_tensor *values, const tops_shape *shape,
                                   const tops_sparse_options *options, tops_sparse **out,
                                   tops_error *err)
{
    OWNED tops_tensor *row_ids = NULL, *col_ids = NULL, *ones = NULL;
    TRY(ids_accept_vector(rows, "rows", rows->on, &row_ids, err));
    TRY(ids_accept_vector(cols, "cols", rows->on, &col_ids, err));
    REQUIRE(rows->count == cols->count, "rows has %s, but cols has %" PRId64,
            COUNTED(rows->count, "id"), cols->count);
    REQUIRE(!shape || shape->ndim == 2, "the shape must have 2 axes, got %d", shape->ndim);
    if (values) {
        TRY(tensor_check_on(values, "values", rows->on, err));
        TRY(tensor_check_ndim(values, "values", 1, err));
    } else {
        TRY(elements_full(rows->on, TOPS_FLOAT64, &rows->shape, integer_scalar(1), &ones, err));
    }
    id_array ids[] = {tensor_ids(row_ids), tensor_ids(col_ids)};
    return from_entries(TOPS_CSR, ids, 2, rows->count, values ? values : ones, shape, options, out,
                        err);
}

/* The row of each entry, counting on through the batches. */
static tops_status entry_rows(const tops_sparse *s, const tops_tensor *crows,
                              const tops_tensor *cols, tops_tensor **out, tops_error *err)
{
    bool batched = s->shape.ndim == 3;
    int64_t batches = batched ? s->shape.sizes[0] : 1, width = s->shape.sizes[batched] + 1;
    const tops_shape *wanted = batched ? SHAPE(batches, width) : SHAPE(width);
    REQUIRE(shape_equal(&crows->shape, wanted) ||
                shape_equal(&crows->shape, SHAPE(batches * width)),
            "crows has the shape %s, but a matrix %s needs %s", shape_phrase(&crows->shape).text,
            shape_phrase(&s->shape).text, shape_phrase(wanted).text);
    OWNED tops_tensor *bounds = NULL;
    OWNED offsets *rows = NULL;
    TRY(tensor_view(crows, 0, crows->dtype, wanted, &bounds, err));
    TRY(offsets_from_bounds(bounds, "crows", cols->on, cols->count, TOPS_INDEX_DEFAULT, &rows,
                            err));
    return offsets_step_ids(rows, dtype_for_ids(rows->count), out, err);
}

tops_status tops_sparse_csr(const tops_tensor *crows, const tops_tensor *cols,
                            const tops_tensor *values, const tops_shape *shape,
                            const tops_sparse_options *options, tops_sparse **out, tops_error *err)
{
    OWNED tops_sparse *s = NULL;
    OWNED tops_tensor *row_ids = NULL, *col_ids = NULL;
    REQUIRE(shape, "a CSR matrix needs its shape");
    REQUIRE(options->base == 0, "crows and cols count from 0, so base must be 0, got %d",
            options->base);
    TRY(sparse_blank(TOPS_CSR, shape, shape->ndim, &s, err));
    TRY(ids_accept_vector(cols, "cols", values->on, &col_ids, err));
    TRY(check_values(values, shape, shape->ndim, cols->count, err));
    TRY(entry_rows(s, crows, col_ids, &row_ids, err));
    id_array ids[] = {tensor_ids(row_ids), tensor_ids(col_ids)};
    TRY(sparse_canonicalize(s, ids, values, options, err));
    return GIVE(out, s);
}

tops_status tops_sparse_diag(const tops_tensor *diagonal, tops_index_dtype index_dtype,
                             tops_sparse **out, tops_error *err)
{
    OWNED tops_sparse *s = NULL;
    OWNED tops_tensor *bounds = NULL;
    int64_t size = diagonal->count;
    tops_dtype dtype;
    TRY(tensor_check_ndim(diagonal, "the diagonal", 1, err));
    TRY(sparse_blank(TOPS_CSR, SHAPE(size, size), 2, &s, err));
    TRY(sparse_index_dtype(s, size, index_dtype, &dtype, err));
    TRY(ids_range(diagonal->on, dtype, size + 1, 1, &bounds, err));
    TRY(offsets_adopt(bounds, size, &s->rows, err));
    TRY(tensor_rows(bounds, 0, size, &s->ids, err));
    s->values = tops_retain(diagonal);
    return GIVE(out, s);
}

tops_status tops_sparse_with_values(const tops_sparse *s, const tops_tensor *values,
                                    tops_sparse **out, tops_error *err)
{
    TRY(tensor_check_on(values, "values", s->values->on, err));
    TRY(tensor_check_rows(values, "values", err));
    /* A COO takes its dense axes from the new values. */
    tops_shape shape = shape_part(&s->shape, 0, s->sparse_dim);
    if (s->format == TOPS_COO)
        TRY(shape_splice(&values->shape, 0, 1, &shape, &shape, err));
    TRY(check_values(values, &shape, s->sparse_dim, tops_sparse_nnz(s), err));
    TRY(sparse_blank(s->format, &shape, s->sparse_dim, out, err));
    (*out)->ids = tops_retain(s->ids);
    (*out)->rows = tops_retain(s->rows);
    return SHARE(&(*out)->values, values);
}

tops_status tops_sparse_to(const tops_sparse *s, tops_device device, tops_sparse **out,
                           tops_error *err)
{
    processor *on;
    TRY(processor_get(device, &on, err));
    if (on == s->values->on)
        return SHARE(out, s);
    OWNED tops_sparse *moved = NULL;
    TRY(sparse_blank(s->format, &s->shape, s->sparse_dim, &moved, err));
    TRY(elements_on(s->values, on, &moved->values, err));
    TRY(ids_keep_on(s->ids, on, &moved->ids, err));
    if (s->rows)
        TRY(offsets_on(s->rows, on, &moved->rows, err));
    return GIVE(out, moved);
}
