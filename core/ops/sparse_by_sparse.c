/* The product of two sparse matrices, of any format and in batches, as one product of rows. A COO
 * takes part with just the rows that it needs, so that its shape costs nothing. */
#include "ops/sparse_factor.h"

/* A COO with no more rows than this for each entry of the two factors gets offsets for all. */
enum { ROWS_PER_ENTRY = 4 };

/* Ids by which the entries of s and of t meet, all under `size`. */
typedef struct {
    object header;
    tops_tensor *of_s, *of_t;
    int64_t size;
} meeting;

static void meeting_clear(void *self)
{
    tops_release(((meeting *)self)->of_s);
    tops_release(((meeting *)self)->of_t);
}

/* Where most of the ids are unused, numbers the others from 0, in the same order. */
static tops_status close_gaps(meeting *m, tops_error *err)
{
    int64_t in_s = m->of_s->count, count = in_s + m->of_t->count;
    if (m->size / ROWS_PER_ENTRY <= count)
        return TOPS_OK;
    OWNED tops_tensor *of_s = NULL, *of_t = NULL, *both = NULL;
    OWNED tops_tensor *used = NULL, *places = NULL, *counts = NULL;
    TRY(elements_as(m->of_s, TOPS_INT64, &of_s, err));
    TRY(elements_as(m->of_t, TOPS_INT64, &of_t, err));
    TRY(tops_tensor_concat((const tops_tensor *[]){of_s, of_t}, 2, 0, &both, err));
    TRY(tops_tensor_unique(both, &used, &places, &counts, err));
    m->size = used->count;
    slot_release(&m->of_s);
    slot_release(&m->of_t);
    TRY(tensor_rows(places, 0, in_s, &m->of_s, err));
    return tensor_rows(places, in_s, count, &m->of_t, err);
}

/* A CSR t has offsets for all its rows, and so needs no ids for its entries. */
static tops_status meet_along(const tops_sparse *s, int s_axis, const tops_sparse *t, int t_axis,
                              meeting **out, tops_error *err)
{
    TRY(object_new(sizeof **out, meeting_clear, out, err));
    meeting *m = *out;
    m->size = t->shape.sizes[t->shape.ndim + t_axis];
    TRY(factor_ids(s, s_axis, &m->of_s, err));
    if (t->format == TOPS_CSR)
        return TOPS_OK;
    TRY(factor_ids(t, t_axis, &m->of_t, err));
    return close_gaps(m, err);
}

/* Makes the ids of `rows` count on through the batches. */
static tops_status meet_in_batches(const tops_sparse *s, const tops_sparse *t, meeting *rows,
                                   tops_error *err)
{
    OWNED meeting *batches = NULL;
    OWNED tops_tensor *of_s = NULL, *of_t = NULL;
    int64_t size;
    TRY(meet_along(s, -3, t, -3, &batches, err));
    REQUIRE(!__builtin_mul_overflow(batches->size, rows->size, &size),
            "the second factor has entries in too many batches and rows");
    TRY(ids_flatten(batches->of_s, batches->size, rows->of_s, rows->size, &of_s, err));
    REPLACE(rows->of_s, of_s);
    if (t->format == TOPS_CSR)
        return TOPS_OK;
    TRY(ids_flatten(batches->of_t, batches->size, rows->of_t, rows->size, &of_t, err));
    REPLACE(rows->of_t, of_t);
    rows->size = size;
    return close_gaps(rows, err);
}

/* The rows of t, and the one of them that each entry of s multiplies. */
static tops_status pair_rows(const tops_sparse *s, const tops_sparse *t, offsets **t_rows,
                             tops_tensor **paired, tops_error *err)
{
    OWNED meeting *rows = NULL;
    TRY(meet_along(s, -1, t, -2, &rows, err));
    if (factor_batches(&t->shape) > 1)
        TRY(meet_in_batches(s, t, rows, err));
    *paired = tops_retain(rows->of_s);
    if (t->format == TOPS_CSR)
        return SHARE(t_rows, t->rows);
    return offsets_from_ids(rows->of_t, rows->size, dtype_for_ids(rows->of_t->count), t_rows, err);
}

/* Gives a COO product its ids. Its `rows` are the `runs` of entries of s. */
static tops_status name_entries(tops_sparse *product, const tops_sparse *s, const offsets *runs,
                                const offsets *rows, const tops_tensor *cols, tops_error *err)
{
    OWNED tops_tensor *row_ids = NULL, *firsts = NULL;
    TRY(sparse_allocate_ids(product, cols->on, cols->count, index_dtype_of(cols->dtype), err));
    TRY(offsets_step_ids(rows, dtype_for_ids(rows->count), &row_ids, err));
    TRY(elements_gather(runs->bounds, row_ids, &firsts, err));
    for (int axis = -product->sparse_dim; axis < 0; axis++) {
        OWNED tops_tensor *into = NULL, *ids = NULL, *typed = NULL;
        TRY(factor_ids(product, axis, &into, err));
        if (axis == -1) {
            TRY(elements_copy(into, cols, err));
        } else if (axis < -s->sparse_dim) {
            TRY(elements_fill(into, integer_scalar(0), err));
        } else {
            TRY(factor_ids(s, axis, &ids, err));
            TRY(elements_as(ids, into->dtype, &typed, err));
            TRY(RUN(into->on, gather_rows, .dst = into->data, .src = typed->data, .outer = 1,
                    .src_rows = typed->count, .row_bytes = tops_dtype_bytes(into->dtype),
                    .ids = tensor_ids(firsts), .count = into->count));
        }
    }
    return TOPS_OK;
}

static tops_index_dtype wider_ids(const tops_sparse *s, const tops_sparse *t)
{
    return index_dtype_of(dtype_promote(s->ids->dtype, t->ids->dtype));
}

/* For an s that has a matrix for each of the product's. */
static tops_status multiply(const tops_sparse *s, const tops_sparse *t, const tops_shape *shape,
                            tops_sparse **out, tops_error *err)
{
    OWNED tops_sparse *product = NULL;
    OWNED offsets *s_rows = NULL, *t_rows = NULL, *rows = NULL;
    OWNED tops_tensor *paired = NULL, *t_cols = NULL, *cols = NULL;
    TRY(sparse_blank(s->format, shape, shape->ndim, &product, err));
    TRY(sparse_row_runs(s, &s_rows, err));
    TRY(pair_rows(s, t, &t_rows, &paired, err));
    TRY(factor_ids(t, -1, &t_cols, err));
    TRY(factor_multiply((factor_rows){s_rows, paired, s->values},
                        (factor_rows){t_rows, t_cols, t->values}, wider_ids(s, t), product, &rows,
                        &cols, err));
    if (s->format == TOPS_COO) {
        TRY(name_entries(product, s, s_rows, rows, cols, err));
    } else {
        cols->read_only = true;
        product->ids = MOVE(cols);
        product->rows = MOVE(rows);
    }
    return GIVE(out, product);
}

static tops_status transposed_coo(const tops_sparse *s, tops_sparse **out, tops_error *err)
{
    OWNED tops_sparse *coo = NULL;
    TRY(tops_sparse_to_coo(s, TOPS_INDEX_DEFAULT, &coo, err));
    return tops_sparse_transpose(coo, NULL, 0, out, err);
}

/* One matrix times a batch, as a COO. The transposes, in the other order, need no copies of it. */
static tops_status multiply_each(const tops_sparse *s, const tops_sparse *t,
                                 const tops_shape *shape, tops_sparse **out, tops_error *err)
{
    OWNED tops_sparse *first = NULL, *second = NULL, *turned = NULL;
    const int64_t *sizes = shape->sizes;
    TRY(transposed_coo(t, &first, err));
    TRY(transposed_coo(s, &second, err));
    TRY(multiply(first, second, SHAPE(sizes[0], sizes[2], sizes[1]), &turned, err));
    return transposed_coo(turned, out, err);
}

static tops_status empty_coo(const tops_sparse *s, const tops_sparse *t, const tops_shape *shape,
                             tops_sparse **out, tops_error *err)
{
    OWNED tops_sparse *coo = NULL;
    tops_dtype dtype = dtype_promote(s->values->dtype, t->values->dtype);
    TRY(sparse_blank(TOPS_COO, shape, shape->ndim, &coo, err));
    TRY(sparse_allocate_ids(coo, s->ids->on, 0, wider_ids(s, t), err));
    TRY(tensor_new(s->ids->on, dtype, SHAPE(0), &coo->values, err));
    return GIVE(out, coo);
}

tops_status tops_sparse_matmul_sparse(const tops_sparse *s, const tops_sparse *t, tops_sparse **out,
                                      tops_error *err)
{
    tops_shape shape;
    TRY(factor_check(s, "the first factor", err));
    TRY(factor_check(t, "the second factor", err));
    REQUIRE(t->ids->on == s->ids->on,
            "the second factor is on %s, but the first is on %s; move one with :to()",
            t->ids->on->name, s->ids->on->name);
    TRY(shape_of_matmul(&s->shape, &t->shape, &shape, err));

    OWNED tops_sparse *coo = NULL;
    if (tops_sparse_nnz(s) == 0 || tops_sparse_nnz(t) == 0)
        TRY(empty_coo(s, t, &shape, &coo, err));
    else if (factor_batches(&s->shape) < factor_batches(&shape))
        TRY(multiply_each(s, t, &shape, &coo, err));
    else
        return multiply(s, t, &shape, out, err);
    return s->format == TOPS_COO ? GIVE(out, coo)
                                 : tops_sparse_to_csr(coo, TOPS_INDEX_DEFAULT, out, err);
}
