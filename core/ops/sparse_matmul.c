/* Products of a sparse matrix and a dense one: each row sums the dense rows that its columns name.
 */
#include "folds.h"
#include "ops/map.h"
#include "ops/sparse_factor.h"
#include "ops/sparse_hubs.h"

/* How a product meets its dense factor, which is `stacked` x `paired` matrices. Each has the axis
 * `inner`, which the sum runs over, and the axis `free`, which the result keeps. */
typedef struct {
    bool dense_is_first;
    int64_t stacked;        /* batches that all meet the same sparse matrices */
    int64_t paired;         /* one for each sparse matrix, or 1 for all */
    int64_t matrices, kept; /* of the sparse factor: its batches, and the axis of the result */
    int64_t inner, free;
    tops_shape result;
} product_layout;

static tops_status lay_out(const tops_shape *sparse, const tops_shape *dense, bool dense_is_first,
                           product_layout *layout, tops_error *err)
{
    tops_shape result, batches = shape_part(dense, 0, (int)greatest(dense->ndim - 2, 0));
    TRY(shape_of_matmul(dense_is_first ? dense : sparse, dense_is_first ? sparse : dense, &result,
                        err));
    int64_t matrices = factor_batches(sparse);
    int stacked_axes = batches.ndim - (matrices != 1 && batches.ndim > 0);
    *layout = (product_layout){
        .dense_is_first = dense_is_first,
        .stacked = shape_product(&batches, 0, stacked_axes),
        .paired = shape_product(&batches, stacked_axes, batches.ndim),
        .matrices = matrices,
        .kept = sparse->sizes[sparse->ndim - (dense_is_first ? 1 : 2)],
        .inner = sparse->sizes[sparse->ndim - (dense_is_first ? 2 : 1)],
        .free = dense->ndim == 1 ? 1 : dense->sizes[dense->ndim - (dense_is_first ? 2 : 1)],
        .result = result};
    return TOPS_OK;
}

/* Reads x as four axes and puts them in another order. It copies only if an element would move. */
static tops_status reorder(const tops_tensor *x, const tops_shape *shape, const int order[4],
                           tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *view = NULL;
    TRY(tensor_view(x, 0, x->dtype, shape, &view, err));
    for (int i = 0, latest = 0; i < 4; i++) {
        if (shape->sizes[order[i]] == 1)
            continue;
        if (order[i] < latest)
            return tops_tensor_transpose(view, order, 4, out, err);
        latest = order[i];
    }
    return GIVE(out, view);
}

/* The dense factor as a table of [paired x inner, stacked x free]. */
static tops_status to_table(const tops_tensor *x, const product_layout *l, tops_tensor **out,
                            tops_error *err)
{
    OWNED tops_tensor *moved = NULL;
    if (l->dense_is_first)
        TRY(reorder(x, SHAPE(l->stacked, l->paired, l->free, l->inner), (int[]){1, 3, 0, 2}, &moved,
                    err));
    else
        TRY(reorder(x, SHAPE(l->stacked, l->paired, l->inner, l->free), (int[]){1, 2, 0, 3}, &moved,
                    err));
    return tensor_view(moved, 0, x->dtype, SHAPE(l->paired * l->inner, l->stacked * l->free), out,
                       err);
}

/* The result, from sums of [matrices x kept, stacked x free]. */
static tops_status from_sums(const tops_tensor *sums, const product_layout *l, tops_tensor **out,
                             tops_error *err)
{
    OWNED tops_tensor *moved = NULL;
    TRY(reorder(sums, SHAPE(l->matrices, l->kept, l->stacked, l->free),
                l->dense_is_first ? (int[]){2, 0, 3, 1} : (int[]){2, 0, 1, 3}, &moved, err));
    return tensor_view(moved, 0, sums->dtype, &l->result, out, err);
}

/* The row of the table for each entry: its column, counted on through the paired batches. */
static tops_status table_rows(const tops_sparse *csr, const product_layout *l, tops_tensor **out,
                              tops_error *err)
{
    if (l->paired == 1)
        return SHARE(out, csr->ids);
    OWNED tops_tensor *batch_ids = NULL;
    OWNED offsets *batches = NULL;
    TRY(offsets_merge(csr->rows, l->matrices, l->kept, &batches, err));
    TRY(offsets_step_ids(batches, dtype_for_ids(l->paired), &batch_ids, err));
    return ids_flatten(batch_ids, l->paired, csr->ids, l->inner, out, err);
}

/* May replace a table of one column, and the ids of its rows, with some that are read faster. */
static tops_status put_hubs_first(const tops_sparse *s, tops_tensor **table, tops_tensor **ids,
                                  tops_error *err)
{
    const hub_order *hubs;
    TRY(sparse_hub_order(s, *ids, &hubs, err));
    if (!hubs)
        return TOPS_OK;
    OWNED tops_tensor *ordered = NULL;
    TRY(elements_gather(*table, hubs->columns, &ordered, err));
    REPLACE(*table, ordered);
    slot_release(ids);
    return SHARE(ids, hubs->ids);
}

static tops_status sum_real(const tops_tensor *table, const offsets *rows, const tops_tensor *ids,
                            const tops_tensor *values, tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *weights = NULL;
    TRY(elements_as(values, dtype_component(table->dtype), &weights, err));
    fold_options options = {.ids = ids, .weights = weights, .keeps_dtype = true};
    return fold_segments(table, rows, TOPS_SUM, options, out, err);
}

/* A fold's weights are real, so this is (re s) x + i (im s) x. */
static tops_status sum_complex(const tops_tensor *table, const offsets *rows,
                               const tops_tensor *ids, const tops_tensor *values, tops_tensor **out,
                               tops_error *err)
{
    OWNED tops_tensor *real = NULL, *imag = NULL, *by_real = NULL, *by_imag = NULL, *turned = NULL;
    TRY(map_unary(TOPS_IMAG, values, &imag, err));
    TRY(sum_real(table, rows, ids, imag, &by_imag, err));
    TRY(map_number(TOPS_MULTIPLY, by_imag, complex_scalar(0, 1), &turned, err));
    TRY(map_unary(TOPS_REAL, values, &real, err));
    TRY(sum_real(table, rows, ids, real, &by_real, err));
    return map_binary(TOPS_ADD, by_real, turned, out, err);
}

/* With the dense factor first, this is the transpose of the product of the transposes. */
static tops_status multiply(const tops_sparse *s, const tops_tensor *x, bool dense_is_first,
                            tops_tensor **out, tops_error *err)
{
    product_layout layout;
    TRY(factor_check(s, "the sparse factor", err));
    TRY(tensor_check_on(x, "the dense factor", s->values->on, err));
    TRY(tensor_check_rows(x, "the dense factor", err));
    TRY(lay_out(&s->shape, &x->shape, dense_is_first, &layout, err));
    tops_dtype dtype = dtype_promote(s->values->dtype, x->dtype);
    TRY(shape_check_dense(&layout.result, tops_dtype_bytes(dtype), err));
    TRY(tensor_check_room(x->on, shape_product(&layout.result, 0, layout.result.ndim),
                          tops_dtype_bytes(dtype), err));
    if (tops_sparse_nnz(s) == 0 || x->count == 0)
        return elements_full(x->on, dtype, &layout.result, integer_scalar(0), out, err);

    OWNED tops_sparse *transposed = NULL, *csr = NULL;
    OWNED tops_tensor *promoted = NULL, *table = NULL, *ids = NULL, *sums = NULL;
    if (dense_is_first)
        TRY(tops_sparse_transpose(s, NULL, 0, &transposed, err));
    TRY(tops_sparse_to_csr(transposed ? transposed : s, TOPS_INDEX_DEFAULT, &csr, err));
    TRY(elements_as(x, dtype, &promoted, err));
    TRY(to_table(promoted, &layout, &table, err));
    TRY(table_rows(csr, &layout, &ids, err));
    if (!dense_is_first && layout.paired == 1 && table->shape.sizes[1] == 1)
        TRY(put_hubs_first(s, &table, &ids, err));
    if (dtype_is_complex(csr->values->dtype))
        TRY(sum_complex(table, csr->rows, ids, csr->values, &sums, err));
    else
        TRY(sum_real(table, csr->rows, ids, csr->values, &sums, err));
    return from_sums(sums, &layout, out, err);
}

tops_status tops_sparse_matmul_dense(const tops_sparse *s, const tops_tensor *x, tops_tensor **out,
                                     tops_error *err)
{
    return multiply(s, x, false, out, err);
}

tops_status tops_tensor_matmul_sparse(const tops_tensor *x, const tops_sparse *s, tops_tensor **out,
                                      tops_error *err)
{
    return multiply(s, x, true, out, err);
}
