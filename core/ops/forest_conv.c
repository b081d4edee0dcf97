/* Tree convolution and its gradients. Both work through the nodes in pieces, so that only one
 * piece's patch sums exist at a time. */
#include "folds.h"
#include "ops/forest_patches.h"
#include "selection.h"

enum {
    /* A piece has an eighth of the nodes, unless its sums would be too small to be worth a product
     * of their own. Its rows are a multiple of ROW_UNIT, which keeps its start aligned. */
    PIECES = 8,
    LEAST_PIECE_BYTES = 4 << 20,
    MOST_PIECE_ROWS = 1 << 30,
    ROW_UNIT = 128,
};

/* Checked operands in one dtype. The filter is [features, PLANES, channels]. */
typedef struct {
    const tops_forest *forest;
    patch_weights weights;
    const tops_tensor *x, *filter;
    int64_t nodes, features, channels;
} convolution;

/* Gives the shape of the result. */
static tops_status check_operands(const tops_forest *f, const tops_tensor *x,
                                  const tops_tensor *filter, const tops_patch_options *options,
                                  tops_shape *shape, tops_error *err)
{
    TRY(patches_check_features(f, x, "x", false, options, err));
    TRY(patches_check_real(f, filter, "the filter", err));
    const tops_shape *given = &filter->shape;
    int64_t features = x->shape.sizes[1];
    REQUIRE(given->ndim >= 2 && given->sizes[0] == features && given->sizes[1] == PLANES,
            "the filter must be [%" PRId64 ", 3, ...] for x of %s, got %s", features,
            shape_phrase(&x->shape).text, shape_phrase(given).text);
    REQUIRE(greatest(features, shape_product(given, 2, given->ndim)) <= INT32_MAX / PLANES,
            "the filter must have at most %d features and as many outputs, got %s",
            INT32_MAX / PLANES, shape_phrase(given).text);
    return shape_splice(given, 0, 2, SHAPE(x->shape.sizes[0]), shape, err);
}

static convolution convolution_of(const tops_forest *f, const tops_tensor *x,
                                  const tops_tensor *filter, const tops_patch_options *options)
{
    return (convolution){.forest = f,
                         .weights = patches_weights(f, options),
                         .x = x,
                         .filter = filter,
                         .nodes = x->shape.sizes[0],
                         .features = x->shape.sizes[1],
                         .channels = shape_product(&filter->shape, 2, filter->shape.ndim)};
}

/* How many of `count` rows go in a piece, so that the pieces are about equal. */
static int64_t piece_rows(const convolution *conv, int64_t count)
{
    int64_t row_bytes =
        PLANES * greatest(conv->features, conv->channels) * tops_dtype_bytes(conv->x->dtype);
    int64_t most = greatest(divide_up(conv->nodes, PIECES), LEAST_PIECE_BYTES / row_bytes);
    int64_t pieces = divide_up(count, least(most, MOST_PIECE_ROWS));
    return divide_up(count, greatest(pieces, 1) * ROW_UNIT) * ROW_UNIT;
}

/* Writes a x b over the rows of dst from `first` on. No size is 0, and all three are aligned. */
static tops_status multiply_into(tops_tensor *dst, int64_t first, const tops_tensor *a,
                                 const tops_tensor *b, tops_error *err)
{
    int64_t rows = a->shape.sizes[0], inner = a->count / rows;
    return RUN(dst->on, matmul, .dst = dst->data + first * tensor_bytes_from(dst, 1), .a = a->data,
               .b = b->data, .dtype = dst->dtype, .batches = 1, .rows = rows, .inner = inner,
               .columns = b->count / inner);
}

/* ---- Forward: a node's own features meet the top plane of the filter alone, and that is all
 * there is to do for a leaf. ---- */

static tops_status write_own_terms(const convolution *conv, tops_tensor *result, tops_error *err)
{
    OWNED tops_tensor *top = NULL;
    TRY(elements_strided(conv->filter, SHAPE(conv->features, conv->channels),
                         TOP_PLANE * conv->channels, (int64_t[]){PLANES * conv->channels, 1}, &top,
                         err));
    int64_t step = piece_rows(conv, conv->nodes);
    for (int64_t first = 0; first < conv->nodes; first += step) {
        OWNED tops_tensor *rows = NULL;
        TRY(tensor_rows(conv->x, first, least(first + step, conv->nodes), &rows, err));
        TRY(multiply_into(result, first, rows, top, err));
    }
    return TOPS_OK;
}

/* For any child, top = (1 - down) x leading + (1 - down) / down x trailing. So where members are
 * children, the filter's top plane can be folded into the other two. */
static tops_status fold_top_plane(const convolution *conv, tops_tensor **out, tops_error *err)
{
    double down = 1 / (double)conv->weights.reach, leading = 1 - down, trailing = leading / down;
    bool mirrored = conv->weights.mirrored;
    const double factors[SIDE_PLANES][PLANES] = {{1, 0, mirrored ? trailing : leading},
                                                 {0, 1, mirrored ? leading : trailing}};
    processor *on = conv->x->on;
    OWNED tops_tensor *exact = NULL, *mix = NULL, *planes = NULL;
    TRY(tensor_new(on, TOPS_FLOAT64, SHAPE(SIDE_PLANES, PLANES), &exact, err));
    TRY(on->backend->upload(on, exact->data, factors, sizeof factors, err));
    TRY(elements_as(exact, conv->x->dtype, &mix, err));
    TRY(tensor_view(conv->filter, 0, mix->dtype, SHAPE(conv->features, PLANES, conv->channels),
                    &planes, err));
    return tops_tensor_matmul(mix, planes, out, err);
}

/* Adds the members' terms to the rows of some heads, whose patches are over `members`. */
static tops_status add_patches(const convolution *conv, const tops_tensor *filter,
                               const tops_tensor *heads, const offsets *patches, id_array members,
                               tops_tensor *result, tops_error *err)
{
    processor *on = result->on;
    OWNED tops_tensor *sums = NULL, *terms = NULL;
    int64_t longest;
    TRY(offsets_longest(patches, &longest, err));
    TRY(tensor_new(on, result->dtype, SHAPE(heads->count, conv->features, filter->shape.sizes[1]),
                   &sums, err));
    TRY(tensor_new_rows(result, heads->count, &terms, err));
    TRY(RUN(on, sum_patches, .dst = sums->data, .x = conv->x->data, .dtype = sums->dtype,
            .width = conv->features, .patches = offsets_segments(patches), .longest = longest,
            .members = members, .heads = tensor_ids(heads),
            .depths = tensor_ids(conv->weights.depth > 2 ? conv->forest->depths : NULL),
            .weights = conv->weights));
    TRY(multiply_into(terms, 0, sums, filter, err));
    return RUN(on, add_rows, .dst = result->data, .src = terms->data, .dtype = result->dtype,
               .width = conv->channels, .ids = tensor_ids(heads), .count = heads->count);
}

static tops_status add_member_terms(const convolution *conv, tops_tensor *result, tops_error *err)
{
    OWNED tops_ragged *lists = NULL;
    OWNED tops_tensor *folded = NULL, *lengths = NULL, *heads = NULL;
    tops_dtype id_dtype = conv->forest->parents->dtype;
    if (conv->weights.depth == 2)
        TRY(fold_top_plane(conv, &folded, err));
    TRY(patches_list_members(conv->forest, conv->weights.depth - 1, &lists, err));
    TRY(offsets_lengths(lists->level[0], id_dtype, &lengths, err));
    TRY(selection_positions(lengths, id_dtype, &heads, err));

    id_array members = tensor_ids(lists->values);
    int64_t step = piece_rows(conv, heads->count);
    for (int64_t first = 0; first < heads->count; first += step) {
        OWNED tops_tensor *piece = NULL, *sizes = NULL;
        OWNED offsets *patches = NULL;
        TRY(tensor_rows(heads, first, least(first + step, heads->count), &piece, err));
        TRY(elements_gather(lengths, piece, &sizes, err));
        TRY(offsets_from_lengths(sizes, "patches", result->on, NONE, TOPS_INDEX_DEFAULT, &patches,
                                 err));
        TRY(add_patches(conv, folded ? folded : conv->filter, piece, patches, members, result,
                        err));
        members = ids_from(members, patches->total);
    }
    return TOPS_OK;
}

tops_status tops_forest_conv(const tops_forest *f, const tops_tensor *x, const tops_tensor *filter,
                             const tops_patch_options *options, tops_tensor **out, tops_error *err)
{
    tops_shape shape;
    TRY(check_operands(f, x, filter, options, &shape, err));
    tops_dtype dtype = dtype_promote(x->dtype, filter->dtype);
    if (x->count == 0 || filter->count == 0)
        return elements_full(x->on, dtype, &shape, integer_scalar(0), out, err);

    OWNED tops_tensor *result = NULL, *ready_x = NULL, *ready_filter = NULL;
    TRY(tensor_new(x->on, dtype, &shape, &result, err));
    TRY(elements_aligned(x, dtype, &ready_x, err));
    TRY(elements_aligned(filter, dtype, &ready_filter, err));
    convolution conv = convolution_of(f, ready_x, ready_filter, options);
    TRY(write_own_terms(&conv, result, err));
    if (options->depth > 1)
        TRY(add_member_terms(&conv, result, err));
    return GIVE(out, result);
}

/* ---- Backward: both gradients are products with the transposed tree2col of grad. ---- */

/* Writes a piece's rows of for_x, and its share of the filter's gradient. Both that and `turned`
 * have the channels before the planes. */
static tops_status backward_piece(const convolution *conv, const tops_tensor *grad,
                                  const tops_tensor *turned, int64_t first, int64_t rows,
                                  tops_tensor *for_x, tops_tensor *share, tops_error *err)
{
    OWNED tops_tensor *sums = NULL, *columns = NULL, *product = NULL;
    TRY(tensor_new(grad->on, grad->dtype, SHAPE(rows, conv->channels * PLANES), &sums, err));
    TRY(RUN(grad->on, sum_ancestors, .dst = sums->data, .src = grad->data, .dtype = grad->dtype,
            .first = first, .nodes = rows, .width = conv->channels,
            .parents = tensor_ids(conv->forest->parents), .weights = conv->weights));
    TRY(multiply_into(for_x, first, sums, turned, err));
    TRY(elements_strided(conv->x, SHAPE(conv->features, rows), first * conv->features,
                         (int64_t[]){1, conv->features}, &columns, err));
    TRY(tops_tensor_matmul(columns, sums, &product, err));
    return elements_copy(share, product, err);
}

static tops_status backward(const convolution *conv, const tops_tensor *grad, tops_tensor *for_x,
                            tops_tensor *for_filter, tops_error *err)
{
    int64_t features = conv->features, channels = conv->channels;
    int64_t step = piece_rows(conv, conv->nodes), pieces = divide_up(conv->nodes, step);
    OWNED tops_tensor *turned = NULL, *shares = NULL, *total = NULL, *ordered = NULL;
    TRY(elements_strided(conv->filter, SHAPE(channels, PLANES, features), 0,
                         (int64_t[]){1, channels, PLANES * channels}, &turned, err));
    TRY(tensor_new(grad->on, grad->dtype, SHAPE(pieces, for_filter->count), &shares, err));
    for (int64_t piece = 0; piece < pieces; piece++) {
        OWNED tops_tensor *share = NULL;
        int64_t first = piece * step;
        TRY(tensor_rows(shares, piece, piece + 1, &share, err));
        TRY(backward_piece(conv, grad, turned, first, least(step, conv->nodes - first), for_x,
                           share, err));
    }
    TRY(fold_axes(shares, 0, 1, TOPS_SUM, &total, err));
    TRY(elements_strided(total, SHAPE(features, PLANES, channels), 0,
                         (int64_t[]){PLANES * channels, 1, PLANES}, &ordered, err));
    return elements_copy(for_filter, ordered, err);
}

tops_status tops_forest_conv_backward(const tops_forest *f, const tops_tensor *x,
                                      const tops_tensor *filter, const tops_tensor *grad,
                                      const tops_patch_options *options, tops_tensor **for_x,
                                      tops_tensor **for_filter, tops_error *err)
{
    tops_shape shape;
    TRY(check_operands(f, x, filter, options, &shape, err));
    TRY(patches_check_real(f, grad, "grad", err));
    REQUIRE(shape_equal(&grad->shape, &shape), "grad must be %s, as the convolution is, got %s",
            shape_phrase(&shape).text, shape_phrase(&grad->shape).text);
    tops_dtype dtype = dtype_promote(dtype_promote(x->dtype, filter->dtype), grad->dtype);

    OWNED tops_tensor *x_grad = NULL, *filter_grad = NULL;
    TRY(tensor_new(x->on, dtype, &x->shape, &x_grad, err));
    TRY(tensor_new(x->on, dtype, &filter->shape, &filter_grad, err));
    if (x->count == 0 || filter->count == 0) {
        TRY(elements_fill(x_grad, integer_scalar(0), err));
        TRY(elements_fill(filter_grad, integer_scalar(0), err));
    } else {
        OWNED tops_tensor *ready_x = NULL, *ready_filter = NULL, *ready_grad = NULL;
        TRY(elements_as(x, dtype, &ready_x, err));
        TRY(elements_as(filter, dtype, &ready_filter, err));
        TRY(elements_as(grad, dtype, &ready_grad, err));
        convolution conv = convolution_of(f, ready_x, ready_filter, options);
        TRY(backward(&conv, ready_grad, x_grad, filter_grad, err));
    }
    *for_filter = MOVE(filter_grad);
    return GIVE(for_x, x_grad);
}
