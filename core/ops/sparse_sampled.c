/* The product of two dense matrices at the entries of a sparse one: a dot product for each. */
#include "ops/sparse_factor.h"

static tops_status check_dense(const tops_sparse *s, const tops_tensor *x, const char *name,
                               tops_error *err)
{
    TRY(tensor_check_on(x, name, s->values->on, err));
    REQUIRE(x->shape.ndim >= 2 && x->shape.ndim <= s->shape.ndim,
            "%s must be a matrix%s to be sampled at the shape %s, got %s", name,
            s->shape.ndim == 3 ? " or a batch of them" : "", shape_phrase(&s->shape).text,
            tensor_phrase(x).text);
    int64_t batches = factor_batches(&x->shape);
    REQUIRE(batches == 1 || batches == factor_batches(&s->shape),
            "%s must have 1 matrix, or one for each of the shape %s, got %s", name,
            shape_phrase(&s->shape).text, tensor_phrase(x).text);
    return TOPS_OK;
}

static tops_status check_sizes(const tops_shape *s, const tops_shape *a, const tops_shape *b,
                               tops_error *err)
{
    tops_shape product;
    TRY(shape_of_matmul(a, b, &product, err));
    int64_t rows = product.sizes[product.ndim - 2], columns = product.sizes[product.ndim - 1];
    REQUIRE(rows == s->sizes[s->ndim - 2] && columns == s->sizes[s->ndim - 1],
            "the product of %s and %s has %s and %s, but is sampled at the shape %s",
            shape_phrase(a).text, shape_phrase(b).text, COUNTED(rows, "row"),
            COUNTED(columns, "column"), shape_phrase(s).text);
    return TOPS_OK;
}

/* The row of each entry along an axis of s, among those of as many matrices as x has. */
static tops_status entry_rows(const tops_sparse *s, int axis, const tops_tensor *x,
                              tops_tensor **out, tops_error *err)
{
    int64_t batches = factor_batches(&x->shape);
    if (batches == 1)
        return factor_ids(s, axis, out, err);
    if (s->format == TOPS_CSR && axis == -2)
        return offsets_step_ids(s->rows, dtype_for_ids(s->rows->count), out, err);
    OWNED tops_tensor *batch_ids = NULL, *ids = NULL;
    TRY(factor_ids(s, -3, &batch_ids, err));
    TRY(factor_ids(s, axis, &ids, err));
    return ids_flatten(batch_ids, batches, ids, s->shape.sizes[3 + axis], out, err);
}

static tops_status dot_entries(const tops_sparse *s, const tops_tensor *a, const tops_tensor *b,
                               tops_tensor *sums, tops_error *err)
{
    int64_t width = a->shape.sizes[a->shape.ndim - 1];
    if (sums->count == 0 || width == 0)
        return elements_fill(sums, integer_scalar(0), err);
    OWNED tops_tensor *turned = NULL, *rows = NULL, *columns = NULL, *a_ids = NULL, *b_ids = NULL;
    TRY(tops_tensor_transpose(b, b->shape.ndim == 3 ? (int[]){0, 2, 1} : (int[]){1, 0},
                              b->shape.ndim, &turned, err));
    TRY(elements_aligned(a, sums->dtype, &rows, err));
    TRY(elements_aligned(turned, sums->dtype, &columns, err));
    TRY(entry_rows(s, -2, a, &a_ids, err));
    TRY(entry_rows(s, -1, b, &b_ids, err));
    return RUN(sums->on, dot_rows, .dst = sums->data, .a = rows->data, .b = columns->data,
               .dtype = sums->dtype, .a_ids = tensor_ids(a_ids), .b_ids = tensor_ids(b_ids),
               .count = sums->count, .width = width);
}

tops_status tops_sparse_sampled_matmul(const tops_sparse *s, const tops_tensor *a,
                                       const tops_tensor *b, tops_sparse **out, tops_error *err)
{
    TRY(factor_check(s, "the sparse matrix", err));
    TRY(check_dense(s, a, "a", err));
    TRY(check_dense(s, b, "b", err));
    TRY(check_sizes(&s->shape, &a->shape, &b->shape, err));
    tops_dtype dtype = dtype_promote(a->dtype, b->dtype);
    OWNED tops_tensor *sums = NULL, *values = NULL;
    TRY(tensor_new(a->on, factor_sum_dtype(dtype), &s->values->shape, &sums, err));
    TRY(dot_entries(s, a, b, sums, err));
    TRY(elements_as(sums, dtype, &values, err));
    return tops_sparse_with_values(s, values, out, err);
}
