/* The product of two sparse matrices, of any format and in batches, as one product of rows. A COO
 * takes part with just the rows that it needs, so that its shape costs nothing. */
#include "ops/sparse_factor.h"
#include "selection.h"

/* A COO with no more rows than this for each entry of the two factors gets offsets for all. */
enum { ROWS_PER_ENTRY = 4 };

static tops_status product_shape(const tops_shape *a, const tops_shape *b, tops_shape *shape,
                                 tops_error *err)
{
    int64_t columns = a->sizes[a->ndim - 1], rows = b->sizes[b->ndim - 2];
    REQUIRE(columns == rows,
            "cannot multiply %s by %s: the first has %" PRId64 " columns, but the second %" PRId64
            " rows",
            shape_phrase(a).text, shape_phrase(b).text, columns, rows);
    tops_shape batches = shape_part(b, 0, b->ndim - 2);
    *shape = shape_part(a, 0, a->ndim - 2);
    REQUIRE(shape_broadcast(shape, &batches),
            "cannot multiply %s by %s: the axes before the last two do not broadcast",
            shape_phrase(a).text, shape_phrase(b).text);
    shape->sizes[shape->ndim++] = a->sizes[a->ndim - 2];
    shape->sizes[shape->ndim++] = b->sizes[b->ndim - 1];
    return TOPS_OK;
}

/* The runs of entries of a COO that agree on its first `axes` axes, and the first of each. */
static tops_status find_runs(const tops_sparse *coo, int axes, offsets **runs, tops_tensor **firsts,
                             tops_error *err)
{
    processor *on = coo->ids->on;
    int64_t nnz = tops_sparse_nnz(coo);
    OWNED tops_tensor *outer = NULL, *inner = NULL, *bounds = NULL, *end = NULL;
    OWNED selection *heads = NULL;
    TRY(tops_tensor_at(coo->ids, 0, &outer, err));
    TRY(tops_tensor_at(coo->ids, 1, &inner, err));
    TRY(selection_of_runs((tops_tensor *[]){outer, inner}, axes, &heads, err));
    TRY(tensor_new(on, dtype_for_ids(nnz), SHAPE(heads->total + 1), &bounds, err));
    TRY(tensor_rows(bounds, heads->total, heads->total + 1, &end, err));
    TRY(elements_fill(end, integer_scalar(nnz), err));
    TRY(RUN(on, place_marked, .marked = heads->marked, .positions = tensor_ids(bounds)));
    TRY(offsets_adopt(bounds, nnz, runs, err));
    return tensor_rows(bounds, 0, heads->total, firsts, err);
}

/* Writes the ids of a COO along an axis: those of `from` along it, for the `entries`. */
static tops_status gather_axis(tops_sparse *coo, int axis, const tops_sparse *from,
                               const tops_tensor *entries, tops_error *err)
{
    OWNED tops_tensor *ids = NULL, *typed = NULL, *into = NULL;
    TRY(factor_ids(from, axis, &ids, err));
    TRY(elements_as(ids, coo->ids->dtype, &typed, err));
    TRY(factor_ids(coo, axis, &into, err));
    return RUN(ids->on, gather_rows, .dst = into->data, .src = typed->data, .outer = 1,
               .src_rows = typed->count, .row_bytes = tops_dtype_bytes(typed->dtype),
               .ids = tensor_ids(entries), .count = entries->count);
}

/* The one matrix of s, as a COO that has it in each batch where t has entries. */
static tops_status repeat_matrix(const tops_sparse *s, const tops_sparse *t, tops_sparse **out,
                                 tops_error *err)
{
    OWNED tops_sparse *coo = NULL, *repeated = NULL;
    OWNED offsets *batches = NULL;
    OWNED tops_tensor *firsts = NULL, *all = NULL, *copies = NULL, *of_t = NULL, *of_s = NULL;
    const int64_t *end = s->shape.sizes + s->shape.ndim;
    int64_t nnz = tops_sparse_nnz(s), count;
    TRY(tops_sparse_to_coo(t, TOPS_INDEX_DEFAULT, &coo, err));
    TRY(find_runs(coo, 1, &batches, &firsts, err));
    REQUIRE(!__builtin_mul_overflow(nnz, batches->count, &count),
            "the first factor is too large to go with each of %" PRId64 " matrices",
            batches->count);
    TRY(ids_range(s->ids->on, dtype_for_ids(count), count, 1, &all, err));
    TRY(ids_map_constant(IDS_DIVIDE, all, nnz, all->dtype, &copies, err));
    TRY(ids_map_constant(IDS_REMAINDER, all, nnz, all->dtype, &of_s, err));
    TRY(elements_gather(firsts, copies, &of_t, err));

    TRY(sparse_blank(TOPS_COO, SHAPE(t->shape.sizes[0], end[-2], end[-1]), 3, &repeated, err));
    TRY(sparse_allocate_ids(repeated, s->ids->on, count, TOPS_INDEX_DEFAULT, err));
    TRY(gather_axis(repeated, -3, coo, of_t, err));
    TRY(gather_axis(repeated, -2, s, of_s, err));
    TRY(gather_axis(repeated, -1, s, of_s, err));
    TRY(elements_gather(s->values, of_s, &repeated->values, err));
    return GIVE(out, repeated);
}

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
    TRY(factor_join_ids(batches->of_s, batches->size, rows->of_s, rows->size, &of_s, err));
    REPLACE(rows->of_s, of_s);
    if (t->format == TOPS_CSR)
        return TOPS_OK;
    TRY(factor_join_ids(batches->of_t, batches->size, rows->of_t, rows->size, &of_t, err));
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

/* Gives a COO product its ids. Each of its `rows` is that of s whose entries start at `firsts`. */
static tops_status name_entries(tops_sparse *product, const tops_sparse *s,
                                const tops_tensor *firsts, const offsets *rows,
                                const tops_tensor *cols, tops_error *err)
{
    OWNED tops_tensor *row_ids = NULL, *entries = NULL, *last = NULL, *batch_ids = NULL;
    TRY(sparse_allocate_ids(product, cols->on, cols->count, index_dtype_of(cols->dtype), err));
    TRY(factor_ids(product, -1, &last, err));
    TRY(elements_copy(last, cols, err));
    TRY(offsets_step_ids(rows, dtype_for_ids(rows->count), &row_ids, err));
    TRY(elements_gather(firsts, row_ids, &entries, err));
    for (int axis = -s->sparse_dim; axis < -1; axis++)
        TRY(gather_axis(product, axis, s, entries, err));
    if (product->sparse_dim == s->sparse_dim)
        return TOPS_OK;
    TRY(factor_ids(product, -3, &batch_ids, err));
    return elements_fill(batch_ids, integer_scalar(0), err);
}

/* Fills a blank of the format of s, which has a matrix for each of the product. */
static tops_status multiply(const tops_sparse *s, const tops_sparse *t,
                            tops_index_dtype index_dtype, tops_sparse *product, tops_error *err)
{
    OWNED offsets *s_rows = tops_retain(s->rows), *t_rows = NULL, *rows = NULL;
    OWNED tops_tensor *firsts = NULL, *paired = NULL, *t_cols = NULL, *cols = NULL;
    if (s->format == TOPS_COO)
        TRY(find_runs(s, s->sparse_dim - 1, &s_rows, &firsts, err));
    TRY(pair_rows(s, t, &t_rows, &paired, err));
    TRY(factor_ids(t, -1, &t_cols, err));
    TRY(factor_multiply((factor_rows){s_rows, paired, s->values},
                        (factor_rows){t_rows, t_cols, t->values}, index_dtype, product, &rows,
                        &cols, err));
    if (s->format == TOPS_COO)
        return name_entries(product, s, firsts, rows, cols, err);
    cols->read_only = true;
    product->rows = MOVE(rows);
    return GIVE(&product->ids, cols);
}

tops_status tops_sparse_matmul_sparse(const tops_sparse *s, const tops_sparse *t, tops_sparse **out,
                                      tops_error *err)
{
    processor *on = s->values->on;
    tops_shape shape;
    TRY(factor_check(s, "the first factor", err));
    TRY(factor_check(t, "the second factor", err));
    REQUIRE(t->values->on == on,
            "the second factor is on %s, but the first is on %s; move one with :to()",
            t->values->on->name, on->name);
    TRY(product_shape(&s->shape, &t->shape, &shape, err));
    tops_index_dtype index_dtype = index_dtype_of(dtype_promote(s->ids->dtype, t->ids->dtype));

    OWNED tops_sparse *product = NULL, *repeated = NULL;
    bool is_empty = tops_sparse_nnz(s) == 0 || tops_sparse_nnz(t) == 0;
    if (!is_empty && factor_batches(&s->shape) < factor_batches(&shape))
        TRY(repeat_matrix(s, t, &repeated, err));
    TRY(sparse_blank(is_empty || repeated ? TOPS_COO : s->format, &shape, shape.ndim, &product,
                     err));
    if (is_empty) {
        tops_dtype dtype = dtype_promote(s->values->dtype, t->values->dtype);
        TRY(sparse_allocate_ids(product, on, 0, index_dtype, err));
        TRY(tensor_new(on, dtype, SHAPE(0), &product->values, err));
    } else {
        TRY(multiply(repeated ? repeated : s, t, index_dtype, product, err));
    }
    if (product->format == s->format)
        return GIVE(out, product);
    return tops_sparse_to_csr(product, TOPS_INDEX_DEFAULT, out, err);
}
