/* Reducing and scanning each sequence, and the table rows that it names. */
#include "folds.h"
#include "ops/ragged.h"

tops_status tops_ragged_reduce(const tops_ragged *r, tops_reduction op, int level,
                               const tops_scalar *empty, tops_tensor **out, tops_error *err)
{
    OWNED offsets *runs = NULL;
    TRY(ragged_runs(r, level, &runs, err));
    return fold_segments(r->values, runs, op, (fold_options){.empty = empty}, out, err);
}

tops_status tops_ragged_scan(const tops_ragged *r, tops_scan op, int level, tops_ragged **out,
                             tops_error *err)
{
    OWNED offsets *runs = NULL;
    OWNED tops_tensor *scanned = NULL;
    TRY(ragged_runs(r, level, &runs, err));
    TRY(scan_segments(r->values, runs, op, &scanned, err));
    return ragged_new(scanned, r->level, r->levels, out, err);
}

static tops_status check_weights(const tops_tensor *weights, const tops_tensor *ids,
                                 tops_error *err)
{
    TRY(tensor_check_on(weights, "weights", ids->on, err));
    REQUIRE(shape_equal(&weights->shape, &ids->shape) && !dtype_is_complex(weights->dtype),
            "weights must be a real number for each of the %s, got %s", COUNTED(ids->count, "step"),
            tensor_phrase(weights).text);
    return TOPS_OK;
}

tops_status tops_ragged_lookup(const tops_ragged *ids, const tops_tensor *table,
                               const tops_tensor *weights, tops_reduction op, int level,
                               const tops_scalar *empty, tops_tensor **out, tops_error *err)
{
    OWNED offsets *runs = NULL;
    OWNED tops_tensor *wanted = NULL, *rows = NULL;
    TRY(fold_check_gathering(op, err));
    TRY(tensor_check_on(table, "rows", ids->values->on, err));
    TRY(tensor_check_rows(table, "rows", err));
    TRY(ids_accept_vector(ids->values, "the steps", table->on, &wanted, err));
    if (weights)
        TRY(check_weights(weights, wanted, err));
    TRY(elements_as(table, weights ? dtype_promote(table->dtype, weights->dtype) : table->dtype,
                    &rows, err));
    TRY(ragged_runs(ids, level, &runs, err));
    fold_options options = {.ids = wanted, .checks_ids = true, .weights = weights, .empty = empty};
    return fold_segments(rows, runs, op, options, out, err);
}
