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
                           .entries = header->entries};
    return entry_lines_read(in, layout, out, err);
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

/* Stands for what the lines leave out, unless `*vector` is there. */
static tops_status default_to_ones(tops_tensor **vector, tops_dtype dtype, int64_t count,
                                   tops_error *err)
{
    if (*vector)
        return TOPS_OK;
    return elements_full(processor_cpu(), dtype, SHAPE(count), integer_scalar(1), vector, err);
}

/* Moves a vector to the start of a longer one, the rows `start` on of `room`. */
static tops_status lengthen(tops_tensor **vector, const tops_tensor *room, int64_t start,
                            int64_t count, tops_error *err)
{
    OWNED tops_tensor *longer = NULL, *head = NULL;
    TRY(tensor_rows(room, start, start + count, &longer, err));
    TRY(tensor_rows(longer, 0, (*vector)->count, &head, err));
    TRY(elements_copy(head, *vector, err));
    REPLACE(*vector, longer);
    return TOPS_OK;
}

/* The new entries are left unwritten. */
static tops_status lengthen_list(entry_list *list, int64_t count, tops_error *err)
{
    OWNED tops_tensor *ids = NULL, *values = NULL;
    TRY(tensor_new_rows(list->ids[0], 2 * count, &ids, err));
    TRY(lengthen(&list->ids[0], ids, 0, count, err));
    TRY(lengthen(&list->ids[1], ids, count, count, err));
    list->count = count;
    if (!list->values)
        return TOPS_OK;
    TRY(tensor_new_rows(list->values, count, &values, err));
    return lengthen(&list->values, values, 0, count, err);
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
    TRY(lengthen_list(list, stored + below + above, err));
    rows = tensor_ids(list->ids[0]);
    cols = tensor_ids(list->ids[1]);
    tops_tensor *values = list->values;
    for (int64_t i = 0, next = stored; i < stored; i++) {
        int64_t row = id_at(rows, i), col = id_at(cols, i);
        if (row == col)
            continue;
        id_store(rows, next, col);
        id_store(cols, next, row);
        if (values)
            TRY(store_mirrored(symmetry, values, next, mtx_value_at(values, i), err));
        next++;
    }
    return TOPS_OK;
}

static tops_status make_sparse(const mtx_header *header, entry_list *list, tops_device device,
                               tops_sparse **out, tops_error *err)
{
    OWNED tops_sparse *s = NULL;
    bool both_sides = false;
    TRY(default_to_ones(&list->ids[1], list->ids[0]->dtype, list->count, err));
    if (header->symmetry == TOPS_MTX_SKEW_SYMMETRIC)
        TRY(default_to_ones(&list->values, TOPS_FLOAT64, list->count, err));
    if (header->symmetry != TOPS_MTX_GENERAL)
        TRY(add_mirror_images(header->symmetry, list, &both_sides, err));
    /* A pattern's ones are sorted and summed as integers, which have fewer bytes to move. */
    TRY(default_to_ones(&list->values, dtype_for_ids(list->count), list->count, err));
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
    OWNED tops_tensor *values = NULL;
    TRY(elements_as(s->values, value_dtype(header->value), &values, err));
    REPLACE(s->values, values);
    return GIVE(out, s);
}

static tops_status read_matrix(reader *in, tops_device device, tops_sparse **sparse,
                               tops_tensor **dense, tops_error *err)
{
    mtx_header header;
    OWNED entry_list *list = NULL;
    TRY(mtx_header_read(in, &header, err));
    TRY(read_entries(in, &header, &list, err));
    reader_set_line(in, 0);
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
