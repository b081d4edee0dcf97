/* The product of two matrices by their rows: count the terms, measure each row, then fill it. */
#include "ops/sparse_factor.h"

#include "folds.h"

enum {
    /* Primitives take memory by the column, so more columns than this an entry are renumbered. */
    COLUMNS_PER_ENTRY = 4,
    FEW_COLUMNS = 1 << 16,
    /* A product that may not fit is measured in parts that start so small, and grow by a share. */
    FIRST_PART_ROWS = 256,
    PART_GROWTH = 4,
};

tops_status factor_check(const tops_sparse *s, const char *name, tops_error *err)
{
    REQUIRE(s->shape.ndim == 2 || s->shape.ndim == 3,
            "%s needs 2 axes, or 3 for a batch, but its shape is %s", name,
            shape_phrase(&s->shape).text);
    REQUIRE(s->sparse_dim == s->shape.ndim,
            "%s must have no dense axes, but is a hybrid COO with sparse_dim %d of %d axes", name,
            s->sparse_dim, s->shape.ndim);
    return TOPS_OK;
}

/* b's columns as int32 under `*columns`. If they were renumbered, `names` gets what they were. */
static tops_status narrow_columns(const tops_tensor *cols, int64_t *columns, tops_tensor **names,
                                  tops_tensor **out, tops_error *err)
{
    if (*columns <= least(FEW_COLUMNS + COLUMNS_PER_ENTRY * cols->count, INT32_MAX))
        return elements_as(cols, TOPS_INT32, out, err);
    OWNED tops_tensor *places = NULL, *counts = NULL;
    TRY(tops_tensor_unique(cols, names, &places, &counts, err));
    *columns = (*names)->count;
    REQUIRE(*columns <= INT32_MAX,
            "the second factor must have entries in fewer than 2^31 columns, got %" PRId64,
            *columns);
    return elements_as(places, TOPS_INT32, out, err);
}

/* For each row of a, the sum or the greatest of the lengths of the rows of b that it names. */
static tops_status fold_paired_lengths(factor_rows a, factor_rows b, tops_reduction op,
                                       tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *lengths = NULL;
    TRY(offsets_lengths(b.rows, TOPS_INT32, &lengths, err));
    fold_options options = {.ids = a.cols, .empty = &(tops_scalar){0}};
    return fold_segments(lengths, a.rows, op, options, out, err);
}

static tops_status count_terms(factor_rows a, factor_rows b, offsets **out, tops_error *err)
{
    OWNED tops_tensor *counts = NULL;
    TRY(fold_paired_lengths(a, b, TOPS_SUM, &counts, err));
    return offsets_from_lengths(counts, "the rows' products", counts->on, NONE, TOPS_INDEX_INT64,
                                out, err);
}

/* How many entries would take all the device's memory. A COO's ids are made from three more. */
static int64_t most_entries(const tops_sparse *product, const processor *on, tops_dtype dtype)
{
    int id_arrays = product->format == TOPS_COO ? product->sparse_dim + 3 : 1;
    int64_t most = on->capacity / (tops_dtype_bytes(dtype) + id_arrays * 4);
    if (most <= INT32_MAX)
        return most;
    return greatest(on->capacity / (tops_dtype_bytes(dtype) + id_arrays * 8), INT32_MAX);
}

static tops_status check_room(const tops_tensor *lengths, int64_t most, tops_error *err)
{
    id_summary summary;
    TRY(ids_summarize(lengths, 0, INT32_MAX, &summary, err));
    REQUIRE(summary.sum <= most,
            "the product fills in: it has at least %" PRId64
            " entries, but all the memory of %s has room for %" PRId64,
            summary.sum, lengths->on->name, most);
    return TOPS_OK;
}

/* A row is at least as long as any row of b that it names, which refuses most products at once.
 * Those lengths then give way to the true ones. */
static tops_status measure_cautiously(factor_rows a, factor_rows b, sparse_factors all,
                                      int64_t most, tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *lengths = NULL;
    TRY(fold_paired_lengths(a, b, TOPS_MAX, &lengths, err));
    TRY(check_room(lengths, most, err));
    sparse_factors part = all;
    for (int64_t first = 0; first < all.rows; first += part.rows) {
        part.rows = least(FIRST_PART_ROWS + first / PART_GROWTH, all.rows - first);
        part.a_bounds = ids_from(all.a_bounds, first);
        part.term_bounds = all.term_bounds + first;
        TRY(RUN(lengths->on, measure_product, .lengths = (int32_t *)lengths->data + first,
                .of = part));
        TRY(check_room(lengths, most, err));
    }
    return GIVE(out, lengths);
}

static tops_status measure(processor *on, sparse_factors of, tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *lengths = NULL;
    TRY(tensor_new(on, TOPS_INT32, SHAPE(of.rows), &lengths, err));
    TRY(RUN(on, measure_product, .lengths = (int32_t *)lengths->data, .of = of));
    return GIVE(out, lengths);
}

static tops_status fill_rows(factor_rows a, factor_rows b, sparse_factors of, const offsets *rows,
                             tops_tensor *cols, tops_tensor **values, tops_error *err)
{
    tops_dtype dtype = dtype_promote(a.values->dtype, b.values->dtype);
    OWNED tops_tensor *a_values = NULL, *b_values = NULL, *sums = NULL;
    TRY(tensor_new(cols->on, factor_sum_dtype(dtype), &cols->shape, &sums, err));
    TRY(elements_as(a.values, sums->dtype, &a_values, err));
    TRY(elements_as(b.values, sums->dtype, &b_values, err));
    TRY(RUN(cols->on, multiply_sparse, .bounds = tensor_ids(rows->bounds), .cols = tensor_ids(cols),
            .values = sums->data, .of = of, .a_values = a_values->data, .b_values = b_values->data,
            .dtype = sums->dtype));
    return elements_as(sums, dtype, values, err);
}

static tops_status restore_columns(const tops_tensor *names, tops_tensor **cols, tops_error *err)
{
    OWNED tops_tensor *typed = NULL, *restored = NULL;
    TRY(elements_as(names, (*cols)->dtype, &typed, err));
    TRY(elements_gather(typed, *cols, &restored, err));
    REPLACE(*cols, restored);
    return TOPS_OK;
}

tops_status factor_multiply(factor_rows a, factor_rows b, tops_index_dtype index_dtype,
                            tops_sparse *product, offsets **rows, tops_tensor **cols,
                            tops_error *err)
{
    processor *on = a.values->on;
    OWNED tops_tensor *b_cols = NULL, *names = NULL, *lengths = NULL;
    OWNED offsets *terms = NULL, *measured = NULL;
    int64_t columns = product->shape.sizes[product->shape.ndim - 1];
    TRY(narrow_columns(b.cols, &columns, &names, &b_cols, err));
    TRY(count_terms(a, b, &terms, err));
    sparse_factors of = {.rows = a.rows->count,
                         .columns = columns,
                         .a_bounds = tensor_ids(a.rows->bounds),
                         .a_cols = tensor_ids(a.cols),
                         .b_bounds = tensor_ids(b.rows->bounds),
                         .b_cols = (const int32_t *)b_cols->data,
                         .term_bounds = (const int64_t *)terms->bounds->data};

    tops_dtype dtype = factor_sum_dtype(dtype_promote(a.values->dtype, b.values->dtype)), ids;
    int64_t most = most_entries(product, on, dtype);
    if (terms->total <= most || of.rows <= most / columns)
        TRY(measure(on, of, &lengths, err));
    else
        TRY(measure_cautiously(a, b, of, most, &lengths, err));
    TRY(offsets_from_lengths(lengths, "the rows' lengths", on, NONE, index_dtype, &measured, err));
    TRY(sparse_index_dtype(product, measured->total, index_dtype, &ids, err));
    TRY(offsets_as(measured, ids, rows, err));

    TRY(tensor_new(on, ids, SHAPE(measured->total), cols, err));
    TRY(fill_rows(a, b, of, *rows, *cols, &product->values, err));
    return names ? restore_columns(names, cols, err) : TOPS_OK;
}
