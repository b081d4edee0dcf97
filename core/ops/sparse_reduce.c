/* sum and diagonal, whose results are dense. */
#include "folds.h"
#include "ops/sparse_entries.h"

/* A row for each cell of `grid`, which is the shape of s with a size of 1 on the sparse axis. */
static tops_status sum_sparse_axis(const tops_sparse *s, int axis, const tops_shape *grid,
                                   tops_tensor **out, tops_error *err)
{
    bool is_last = axis == s->sparse_dim - 1;
    if (is_last && s->format == TOPS_CSR)
        return fold_segments(s->values, s->rows, TOPS_SUM, (fold_options){0}, out, err);

    OWNED tops_tensor *cells = NULL, *sorted_cells = NULL, *sorted = NULL;
    OWNED offsets *runs = NULL;
    int64_t count = shape_product(grid, 0, s->sparse_dim);
    TRY(sparse_positions_in(s, grid, &cells, err));
    if (!is_last)
        TRY(ids_sort_rows(cells, count - 1, s->values, &sorted_cells, &sorted, err));
    TRY(offsets_from_ids(is_last ? cells : sorted_cells, count, dtype_for_ids(cells->count), &runs,
                         err));
    return fold_segments(is_last ? s->values : sorted, runs, TOPS_SUM, (fold_options){0}, out, err);
}

static tops_status sum_dense_axis(const tops_sparse *s, int axis, tops_tensor **out,
                                  tops_error *err)
{
    OWNED tops_tensor *sums = NULL;
    OWNED tops_sparse *summed = NULL;
    int value_axis = axis - s->sparse_dim + 1;
    TRY(fold_axes(s->values, value_axis, value_axis + 1, TOPS_SUM, &sums, err));
    TRY(tops_sparse_with_values(s, sums, &summed, err));
    return tops_sparse_to_dense(summed, out, err);
}

tops_status tops_sparse_sum(const tops_sparse *s, const int *axis, bool keep_axes,
                            tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *sums = NULL;
    if (!axis) {
        tops_shape ones = {keep_axes ? s->shape.ndim : 0, {1, 1, 1, 1, 1, 1, 1, 1}};
        TRY(fold_axes(s->values, 0, s->values->shape.ndim, TOPS_SUM, &sums, err));
        return tensor_view(sums, 0, sums->dtype, &ones, out, err);
    }
    int along = *axis;
    tops_shape shape = s->shape;
    TRY(shape_axis(shape.ndim, &along, err));
    shape.sizes[along] = 1;
    TRY(shape_check_dense(&shape, sizeof(int64_t), err));
    TRY(tensor_check_room(s->values->on, shape_product(&shape, 0, shape.ndim),
                          tops_dtype_bytes(s->values->dtype), err));
    if (along < s->sparse_dim)
        TRY(sum_sparse_axis(s, along, &shape, &sums, err));
    else
        TRY(sum_dense_axis(s, along, &sums, err));
    if (!keep_axes)
        TRY(shape_splice(&shape, along, along + 1, &(tops_shape){0}, &shape, err));
    return tensor_view(sums, 0, sums->dtype, &shape, out, err);
}

static tops_status select_diagonal(const tops_sparse *s, int64_t offset, tops_sparse **out,
                                   tops_error *err)
{
    OWNED tops_tensor *distances = NULL, *is_on = NULL;
    int last = s->sparse_dim - 1;
    int64_t strides[TOPS_MAX_AXES] = {0};
    strides[last - 1] = -1;
    strides[last] = 1;
    TRY(sparse_strided_ids(s, strides, greatest(s->shape.sizes[last - 1], s->shape.sizes[last]),
                           &distances, err));
    TRY(ids_map_constant(IDS_EQUAL, distances, offset, TOPS_INT32, &is_on, err));
    return sparse_compress(s, is_on, out, err);
}

tops_status tops_sparse_diagonal(const tops_sparse *s, int64_t offset, tops_tensor **out,
                                 tops_error *err)
{
    TRY(sparse_check_matrices(s, err));
    int row_axis = s->sparse_dim - 2;
    int64_t length = greatest(0, least(s->shape.sizes[row_axis] + least(offset, 0),
                                       s->shape.sizes[row_axis + 1] - greatest(offset, 0)));
    OWNED tops_tensor *diagonal = NULL;
    OWNED tops_sparse *on_it = NULL, *coo = NULL;
    tops_shape shape;
    TRY(shape_splice(&s->shape, row_axis, row_axis + 2, SHAPE(length), &shape, err));
    TRY(tensor_new(s->values->on, s->values->dtype, &shape, &diagonal, err));
    TRY(select_diagonal(s, offset, &on_it, err));
    TRY(tops_sparse_to_coo(on_it, TOPS_INDEX_DEFAULT, &coo, err));

    /* An entry's place along the diagonal is the lesser of its row and its column. */
    coordinates cells = sparse_cells(coo);
    cells.axes--;
    cells.ids[row_axis] = cells.ids[row_axis + (offset < 0)];
    cells.sizes[row_axis] = length;
    TRY(RUN(diagonal->on, spread_entries, .dst = diagonal->data, .values = coo->values->data,
            .item_bytes = tensor_bytes_from(coo->values, 1), .count = tops_sparse_nnz(coo),
            .cells = cells));
    return GIVE(out, diagonal);
}
