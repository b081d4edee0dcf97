/* Reading Matrix Market: the entries as they are stored, and then what symmetry adds to them. */
#include "io/mtx_header.h"
#include "ops/sparse.h"

static tops_status read_entries(reader *in, const mtx_header *header, entry_list **out,
                                tops_error *err)
{
    entry_layout layout = {.id_count = header->is_array ? 0 : 2 - header->is_vector,
                           .first_id = 1,
                           .last_id = {header->rows, header->columns},
                           .id_dtype = dtype_for_ids(greatest(header->rows, header->columns)),
                           .value = header->value,
                           .most_entries = header->entries};
    TRY(entry_lines_read(in, layout, out, err));
    EXPECT((*out)->count == header->entries,
           "the file is cut short: expected %" PRId64 " entries, found %" PRId64, header->entries,
           (*out)->count);
    return TOPS_OK;
}

static void store_value(tops_tensor *values, int64_t position, mtx_value value)
{
    if (values->dtype == TOPS_COMPLEX128)
        memcpy(values->data + position * sizeof value, &value, sizeof value);
    else
        memcpy(values->data + position * sizeof(int64_t), &value, sizeof(int64_t));
}

static tops_status store_mirrored(tops_mtx_symmetry symmetry, tops_tensor *values, int64_t position,
                                  mtx_value value, tops_error *err)
{
    EXPECT(mtx_mirror(symmetry, values->dtype, &value),
           "the matrix is skew-symmetric, but the negative of %" PRId64
           " is out of range for int64",
           INT64_MIN);
    store_value(values, position, value);
    return TOPS_OK;
}

/* ---- Arrays, which are stored column by column ---- */

static tops_status unfold_triangle(const mtx_header *header, const tops_tensor *stored,
                                   tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *x = NULL;
    int64_t size = header->rows, next = 0;
    TRY(elements_full(stored->on, stored->dtype, SHAPE(size, size), integer_scalar(0), &x, err));
    for (int64_t col = 0; col < size; col++) {
        for (int64_t row = mtx_first_stored_row(header->symmetry, col); row < size; row++) {
            mtx_value value = mtx_value_at(stored, next++);
            TRY(store_mirrored(header->symmetry, x, col * size + row, value, err));
            store_value(x, row * size + col, value);
        }
    }
    return GIVE(out, x);
}

static tops_status make_array(const mtx_header *header, const tops_tensor *stored,
                              tops_device device, tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *by_column = NULL, *x = NULL;
    if (header->symmetry == TOPS_MTX_GENERAL) {
        TRY(tops_tensor_reshape(stored, SHAPE(header->columns, header->rows), &by_column, err));
        TRY(tops_tensor_transpose(by_column, NULL, 0, &x, err));
    } else {
        TRY(unfold_triangle(header, stored, &x, err));
    }
    return tops_tensor_to(x, device, out, err);
}

/* ---- Coordinates ---- */

/* A vector's column, and a pattern's values. */
static tops_status add_ones(entry_list *list, tops_error *err)
{
    const tops_tensor *rows = list->ids[0];
    tops_scalar one = integer_scalar(1);
    if (!list->ids[1])
        TRY(elements_full(rows->on, rows->dtype, &rows->shape, one, &list->ids[1], err));
    if (!list->values)
        TRY(elements_full(rows->on, TOPS_FLOAT64, &rows->shape, one, &list->values, err));
    return TOPS_OK;
}

/* The new elements are left unwritten. */
static tops_status lengthen(tops_tensor **vector, int64_t count, tops_error *err)
{
    OWNED tops_tensor *longer = NULL, *start = NULL;
    TRY(tensor_new_rows(*vector, count, &longer, err));
    TRY(tensor_rows(longer, 0, (*vector)->count, &start, err));
    TRY(elements_copy(start, *vector, err));
    REPLACE(*vector, longer);
    return TOPS_OK;
}

/* The standard stores the lower triangle, but some programs the upper, or a part of each. */
static tops_status add_mirror_images(tops_mtx_symmetry symmetry, entry_list *list, bool *both_sides,
                                     tops_error *err)
{
    int64_t stored = list->count, below = 0, above = 0;
    id_array rows = tensor_ids(list->ids[0]), cols = tensor_ids(list->ids[1]);
    for (int64_t i = 0; i < stored; i++) {
        below += id_at(rows, i) > id_at(cols, i);
        above += id_at(rows, i) < id_at(cols, i);
    }
    *both_sides = below > 0 && above > 0;
    TRY(lengthen(&list->ids[0], stored + below + above, err));
    TRY(lengthen(&list->ids[1], stored + below + above, err));
    TRY(lengthen(&list->values, stored + below + above, err));
    rows = tensor_ids(list->ids[0]);
    cols = tensor_ids(list->ids[1]);
    for (int64_t i = 0; i < stored; i++) {
        if (id_at(rows, i) == id_at(cols, i))
            continue;
        id_store(rows, list->count, id_at(cols, i));
        id_store(cols, list->count, id_at(rows, i));
        TRY(store_mirrored(symmetry, list->values, list->count++, mtx_value_at(list->values, i),
                           err));
    }
    return TOPS_OK;
}

static tops_status make_sparse(const mtx_header *header, entry_list *list, tops_device device,
                               tops_sparse **out, tops_error *err)
{
    OWNED tops_sparse *s = NULL;
    bool both_sides = false;
    TRY(add_ones(list, err));
    if (header->symmetry != TOPS_MTX_GENERAL)
        TRY(add_mirror_images(header->symmetry, list, &both_sides, err));
    TRY(entry_list_move(list, device, err));
    TRY(sparse_blank(TOPS_COO, SHAPE(header->rows, header->columns), 2, &s, err));

    /* Summing would double a matrix that was written in full under a symmetric banner. */
    tops_sparse_options options = {
        .base = 1, .duplicates = both_sides ? TOPS_DUPLICATES_ERROR : TOPS_DUPLICATES_SUM};
    tops_status status =
        sparse_canonicalize_owned(s, &list->ids[0], &list->ids[1], &list->values, &options, err);
    EXPECT(
        status != TOPS_BAD_ARGUMENT || !both_sides,
        "expected one triangle of a %s matrix, found entries on both sides of the diagonal, "
        "and a cell given twice; if the file holds the whole matrix, its banner must say general",
        mtx_symmetry_name(header->symmetry));
    TRY(status);
    return GIVE(out, s);
}

static tops_status read_matrix(reader *in, tops_device device, tops_sparse **sparse,
                               tops_tensor **dense, tops_error *err)
{
    mtx_header header;
    OWNED entry_list *list = NULL;
    TRY(mtx_header_read(in, &header, err));
    TRY(read_entries(in, &header, &list, err));
    if (header.is_array) {
        TRY(make_array(&header, list->values, device, dense, err));
        *sparse = NULL;
    } else {
        TRY(make_sparse(&header, list, device, sparse, err));
        *dense = NULL;
    }
    return TOPS_OK;
}

tops_status tops_load_mtx(const char *path, const tops_load_options *options, tops_sparse **sparse,
                          tops_tensor **dense, tops_error *err)
{
    OWNED reader *in = NULL;
    TRY(reader_open(path, options, &in, err));
    return reader_conclude(in, read_matrix(in, options->device, sparse, dense, err), err);
}
