/* softmax, topk and prune, which weigh the stored entries against each other or a threshold. */
#include "folds.h"
#include "ops/map.h"
#include "ops/order.h"
#include "ops/sparse_entries.h"

/* Swaps an axis with the last sparse one, so that it runs within the rows; or swaps it back. */
static tops_status turn(const tops_sparse *s, const int *axis, tops_sparse_format format,
                        tops_sparse **out, tops_error *err)
{
    int last = s->sparse_dim - 1, along = axis ? *axis : last;
    TRY(shape_axis(s->shape.ndim, &along, err));
    REQUIRE(along <= last, "axis %d is dense, as sparse_dim is %d; this needs a sparse axis", along,
            s->sparse_dim);
    if (along == last)
        return SHARE(out, s);
    OWNED tops_sparse *coo = NULL, *turned = NULL;
    int order[TOPS_MAX_AXES] = {0, 1, 2, 3, 4, 5, 6, 7};
    order[along] = last;
    order[last] = along;
    TRY(tops_sparse_to_coo(s, TOPS_INDEX_DEFAULT, &coo, err));
    TRY(tops_sparse_transpose(coo, order, s->shape.ndim, &turned, err));
    return format == TOPS_COO ? GIVE(out, turned)
                              : tops_sparse_to_csr(turned, TOPS_INDEX_DEFAULT, out, err);
}

tops_status tops_sparse_softmax(const tops_sparse *s, const int *axis, tops_sparse **out,
                                tops_error *err)
{
    OWNED tops_sparse *turned = NULL, *weighted = NULL;
    OWNED offsets *rows = NULL;
    OWNED tops_tensor *weights = NULL;
    TRY(turn(s, axis, TOPS_COO, &turned, err));
    TRY(sparse_row_runs(turned, &rows, err));
    TRY(scan_segments(turned->values, rows, TOPS_SOFTMAX, &weights, err));
    TRY(tops_sparse_with_values(turned, weights, &weighted, err));
    return turn(weighted, axis, s->format, out, err);
}

static tops_status keep_largest(const tops_sparse *s, int64_t k, tops_sparse **out, tops_error *err)
{
    OWNED offsets *rows = NULL, *kept = NULL;
    OWNED tops_tensor *positions = NULL, *mask = NULL, *trues = NULL;
    processor *on = s->values->on;
    TRY(sparse_row_runs(s, &rows, err));
    TRY(order_largest(s->values, rows, k, &kept, &positions, err));
    TRY(elements_full(on, TOPS_BOOL, &s->values->shape, integer_scalar(0), &mask, err));
    TRY(elements_full(on, TOPS_BOOL, &positions->shape, integer_scalar(1), &trues, err));
    TRY(elements_scatter(mask, positions, trues, err));
    return sparse_compress(s, mask, out, err);
}

tops_status tops_sparse_topk(const tops_sparse *s, int64_t k, const int *axis, tops_sparse **out,
                             tops_error *err)
{
    REQUIRE(k >= 0, "k must not be negative, got %" PRId64, k);
    REQUIRE(s->sparse_dim == s->shape.ndim,
            "the entries must be single numbers, but this hybrid COO has the values %s",
            tensor_phrase(s->values).text);
    TRY(order_check(s->values, "the values", err));
    OWNED tops_sparse *turned = NULL, *largest = NULL;
    TRY(turn(s, axis, TOPS_COO, &turned, err));
    TRY(keep_largest(turned, k, &largest, err));
    return turn(largest, axis, s->format, out, err);
}

/* A real x is compared on both sides, since the least integer has no magnitude in its dtype. */
static tops_status mark_small(const tops_tensor *x, double threshold, tops_tensor **out,
                              tops_error *err)
{
    OWNED tops_tensor *magnitudes = NULL, *not_over = NULL, *not_under = NULL;
    if (dtype_is_complex(x->dtype)) {
        TRY(map_unary(TOPS_ABS, x, &magnitudes, err));
        return map_number(TOPS_LE, magnitudes, real_scalar(threshold), out, err);
    }
    TRY(map_number(TOPS_LE, x, real_scalar(threshold), &not_over, err));
    TRY(map_number(TOPS_GE, x, real_scalar(-threshold), &not_under, err));
    return map_binary(TOPS_LOGICAL_AND, not_over, not_under, out, err);
}

tops_status tops_sparse_prune(const tops_sparse *s, double threshold, tops_sparse **out,
                              tops_error *err)
{
    REQUIRE(threshold >= 0, "threshold must be 0 or more, got %s",
            scalar_phrase(real_scalar(threshold)).text);
    if (threshold == 0)
        return sparse_compress(s, s->values, out, err);
    OWNED tops_tensor *is_small = NULL, *stays = NULL;
    TRY(mark_small(s->values, threshold, &is_small, err));
    TRY(map_unary(TOPS_LOGICAL_NOT, is_small, &stays, err));
    return sparse_compress(s, stays, out, err);
}
