/* The arrays of scipy.sparse.save_npz, to and from a Sparse. Only csr loads as CSR: for the rest,
 * the file holds nothing that vouches for an offset a row. */
#include "io/npz.h"
#include "io/stored_ids.h"
#include "ops/sparse.h"

/* The arrays that every format has, checked. */
typedef struct {
    npz_members *members;
    tops_shape shape;
    const tops_tensor *data;
} matrix;

static const npy_array *find(const npz_members *members, const char *name)
{
    for (int64_t i = 0; i < npz_count(members); i++)
        if (text_equal(npz_at(members, i)->name, text_of(name)))
            return &npz_at(members, i)->array;
    return NULL;
}

static tops_status get(const matrix *m, const char *name, int ndim, const tops_tensor **out,
                       tops_error *err)
{
    const npy_array *array = find(m->members, name);
    EXPECT(array && array->tensor, "expected the sparse matrix to have numbers named %s", name);
    *out = array->tensor;
    return tensor_check_ndim(*out, name, ndim, err);
}

static tops_status get_ids(const matrix *m, const char *name, int ndim, tops_tensor **out,
                           tops_error *err)
{
    const tops_tensor *given;
    TRY(get(m, name, ndim, &given, err));
    return ids_accept(given, name, given->on, out, err);
}

/* Repeated entries add up, as in SciPy, and ids stay as wide as those of `model`. */
static tops_sparse_options options_like(const tops_tensor *model)
{
    return (tops_sparse_options){.index_dtype = index_dtype_of(model->dtype)};
}

static tops_status make_coo(const matrix *m, const tops_tensor *indices, const tops_tensor *values,
                            const tops_tensor *model, tops_sparse **out, tops_error *err)
{
    tops_sparse_options options = options_like(model);
    EXPECT(indices->shape.sizes[0] == m->shape.ndim,
           "expected ids for the %d axes of the shape %s, found them for %" PRId64, m->shape.ndim,
           shape_phrase(&m->shape).text, indices->shape.sizes[0]);
    return tops_sparse_coo(indices, values, &m->shape, &options, out, err);
}

/* Takes over the ids and lets go of the members, so that each array is freed once it has served. */
static tops_status make_matrix(const matrix *m, tops_tensor **rows, tops_tensor **cols,
                               tops_sparse **out, tops_error *err)
{
    OWNED tops_tensor *values = tops_retain(m->data);
    OWNED tops_sparse *s = NULL;
    EXPECT(m->shape.ndim == 2 && (*rows)->count == values->count && (*cols)->count == values->count,
           "expected 2 axes, and a row and a column for each of %" PRId64
           " values, found the shape %s with %" PRId64 " and %" PRId64,
           values->count, shape_phrase(&m->shape).text, (*rows)->count, (*cols)->count);
    tops_sparse_options options = options_like(*cols);
    npz_members_free(m->members);
    TRY(sparse_blank(TOPS_COO, &m->shape, 2, &s, err));
    TRY(sparse_canonicalize_owned(s, rows, cols, &values, &options, err));
    return GIVE(out, s);
}

/* Gives `indices`, and for each of them which of the `lines` rows or columns holds it. */
static tops_status expand_pointers(const matrix *m, int64_t lines, tops_tensor **line_ids,
                                   tops_tensor **indices, tops_error *err)
{
    OWNED tops_tensor *pointers = NULL, *given = NULL;
    OWNED offsets *spans = NULL;
    TRY(get_ids(m, "indptr", 1, &pointers, err));
    TRY(get_ids(m, "indices", 1, &given, err));
    EXPECT(pointers->count - 1 == lines,
           "indptr has %" PRId64 " elements, but the shape %s needs one more than %" PRId64,
           pointers->count, shape_phrase(&m->shape).text, lines);
    TRY(offsets_from_bounds(pointers, "indptr", pointers->on, given->count, TOPS_INDEX_DEFAULT,
                            &spans, err));
    tops_dtype dtype = given->dtype == TOPS_INT64 ? TOPS_INT64 : dtype_for_ids(lines);
    TRY(offsets_step_ids(spans, dtype, line_ids, err));
    return elements_as(given, dtype, indices, err);
}

/* ---- The five formats ---- */

static tops_status from_coo(const matrix *m, tops_sparse **out, tops_error *err)
{
    OWNED tops_tensor *coords = NULL, *rows = NULL, *cols = NULL;
    if (find(m->members, "coords")) {
        TRY(get_ids(m, "coords", 2, &coords, err));
        return make_coo(m, coords, m->data, coords, out, err);
    }
    TRY(get_ids(m, "row", 1, &rows, err));
    TRY(get_ids(m, "col", 1, &cols, err));
    return make_matrix(m, &rows, &cols, out, err);
}

static tops_status from_csr(const matrix *m, tops_sparse **out, tops_error *err)
{
    OWNED tops_tensor *rows = NULL, *cols = NULL, *indices = NULL;
    if (m->shape.ndim == 1) {
        TRY(expand_pointers(m, 1, &rows, &cols, err));
        TRY(tops_tensor_unsqueeze(cols, 0, &indices, err));
        return make_coo(m, indices, m->data, cols, out, err);
    }
    TRY(get_ids(m, "indptr", 1, &rows, err));
    TRY(get_ids(m, "indices", 1, &cols, err));
    return stored_csr(rows, cols, m->data, &m->shape, TOPS_DUPLICATES_SUM, out, err);
}

static tops_status from_csc(const matrix *m, tops_sparse **out, tops_error *err)
{
    OWNED tops_tensor *rows = NULL, *cols = NULL;
    TRY(expand_pointers(m, m->shape.sizes[1], &cols, &rows, err));
    return make_matrix(m, &rows, &cols, out, err);
}

/* data is [blocks, height, width]. */
static tops_status from_bsr(const matrix *m, tops_sparse **out, tops_error *err)
{
    const int64_t *sizes = m->shape.sizes, *tile = m->data->shape.sizes + 1;
    int64_t count = m->data->count, area = tile[0] * tile[1];
    EXPECT(area > 0 && sizes[0] % tile[0] == 0 && sizes[1] % tile[1] == 0,
           "blocks of %" PRId64 " by %" PRId64 " do not tile the shape %s", tile[0], tile[1],
           shape_phrase(&m->shape).text);
    OWNED tops_tensor *rows = NULL, *cols = NULL, *indices = NULL, *values = NULL;
    TRY(expand_pointers(m, sizes[0] / tile[0], &rows, &cols, err));
    EXPECT(cols->count == count / area, "indices names %" PRId64 " blocks, but data holds %" PRId64,
           cols->count, count / area);
    TRY(tensor_new(cols->on, TOPS_INT64, SHAPE(2, count), &indices, err));
    int64_t *ids = (int64_t *)indices->data;
    for (int64_t b = 0, i = 0; b < rows->count; b++) {
        int64_t row = id_at(tensor_ids(rows), b), col = id_at(tensor_ids(cols), b);
        if (is_outside(col, sizes[1] / tile[1]))
            return ids_out_of_range(cols, b, sizes[1] / tile[1], err);
        for (int64_t cell = 0; cell < area; cell++, i++) {
            ids[i] = row * tile[0] + cell / tile[1];
            ids[count + i] = col * tile[1] + cell % tile[1];
        }
    }
    TRY(tops_tensor_reshape(m->data, SHAPE(count), &values, err));
    return make_coo(m, indices, values, cols, out, err);
}

/* data[d, j] lies in column j of the diagonal offsets[d]. As in SciPy, zeros are no entries, and
 * neither is what lies outside the matrix. */
static tops_status from_dia(const matrix *m, tops_sparse **out, tops_error *err)
{
    OWNED tops_tensor *shifts = NULL, *flat = NULL, *keep = NULL, *values = NULL;
    int64_t count = m->data->count, width = m->data->shape.sizes[1];
    TRY(get_ids(m, "offsets", 1, &shifts, err));
    EXPECT(shifts->count == m->data->shape.sizes[0],
           "offsets names %" PRId64 " diagonals, but data holds %" PRId64, shifts->count,
           m->data->shape.sizes[0]);
    TRY(tops_tensor_reshape(m->data, SHAPE(count), &flat, err));
    TRY(elements_convert(flat, TOPS_BOOL, &keep, err));

    OWNED tops_tensor *cells = NULL, *indices = NULL;
    TRY(tensor_new(flat->on, TOPS_INT64, SHAPE(2, count), &cells, err));
    int64_t *rows = (int64_t *)cells->data, *cols = rows + count;
    for (int64_t i = 0; i < count; i++) {
        cols[i] = i % width;
        if (__builtin_sub_overflow(cols[i], id_at(tensor_ids(shifts), i / width), &rows[i]) ||
            is_outside(rows[i], m->shape.sizes[0]) || cols[i] >= m->shape.sizes[1])
            keep->data[i] = false;
    }
    TRY(tops_tensor_compress(cells, keep, 1, &indices, err));
    TRY(tops_tensor_compress(flat, keep, 0, &values, err));
    return make_coo(m, indices, values, shifts, out, err);
}

typedef struct {
    const char *name;
    int data_axes, least_axes, most_axes;
    tops_status (*convert)(const matrix *m, tops_sparse **out, tops_error *err);
} format;

static const format formats[] = {
    {"coo", 1, 1, TOPS_MAX_AXES, from_coo},
    {"csr", 1, 1, 2, from_csr},
    {"csc", 1, 2, 2, from_csc},
    {"bsr", 3, 2, 2, from_bsr},
    {"dia", 2, 2, 2, from_dia},
    {0},
};

/* ---- Loading ---- */

/* Strings that we save have an axis, so a user's own table is never taken for a matrix. */
static const format *format_of(const npz_members *members)
{
    const npy_array *named = find(members, "format");
    for (const format *each = formats; named && named->is_scalar && each->name; each++)
        if (text_equal(strings_at(named->strings, 0), text_of(each->name)))
            return each;
    return NULL;
}

bool scipy_is_sparse(const npz_members *members)
{
    static const char *const names[] = {"format", "shape", "data",   "_is_array", "indices",
                                        "indptr", "row",   "coords", "offsets",   "col"};
    int64_t known = 0;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        known += find(members, names[i]) != NULL;
    return known == npz_count(members) && format_of(members);
}

tops_status scipy_to_sparse(npz_members *members, tops_sparse **out, tops_error *err)
{
    const format *kind = format_of(members);
    matrix m = {.members = members};
    OWNED tops_tensor *sizes = NULL;
    TRY(get_ids(&m, "shape", 1, &sizes, err));
    EXPECT(sizes->count >= kind->least_axes && sizes->count <= kind->most_axes,
           "a %s matrix cannot have %" PRId64 " axes", kind->name, sizes->count);
    for (; m.shape.ndim < sizes->count; m.shape.ndim++)
        m.shape.sizes[m.shape.ndim] = id_at(tensor_ids(sizes), m.shape.ndim);
    TRY(shape_check(&m.shape, err));
    TRY(get(&m, "data", kind->data_axes, &m.data, err));
    return kind->convert(&m, out, err);
}

/* ---- Saving ---- */

static tops_status add(npz_members *members, const char *name, const tops_tensor *x,
                       tops_error *err)
{
    return npz_add(members, text_of(name), (npy_array){.tensor = (tops_tensor *)x}, err);
}

static tops_status add_common(npz_members *members, const char *format_name, const tops_sparse *s,
                              tops_error *err)
{
    const tops_shape *shape = tops_sparse_shape(s);
    tops_text name = text_of(format_name);
    OWNED tops_strings *text = NULL;
    OWNED tops_tensor *sizes = NULL, *yes = NULL;
    TRY(tops_strings_from_texts(&name, 1, &text, err));
    TRY(tops_tensor_from_bytes(shape->sizes, SHAPE(shape->ndim), TOPS_INT64, TOPS_CPU, &sizes,
                               err));
    TRY(tops_tensor_from_bytes(&(bool){true}, &(tops_shape){0}, TOPS_BOOL, TOPS_CPU, &yes, err));
    TRY(npz_add(members, text_of("format"), (npy_array){.strings = text, .is_scalar = true}, err));
    TRY(add(members, "shape", sizes, err));
    TRY(add(members, "data", tops_sparse_values(s), err));
    return add(members, "_is_array", yes, err);
}

static tops_status add_csr(npz_members *members, const tops_sparse *s, tops_error *err)
{
    OWNED tops_tensor *crows = NULL, *cols = NULL;
    TRY(tops_sparse_crows(s, &crows, err));
    TRY(tops_sparse_cols(s, &cols, err));
    TRY(add(members, "indptr", crows, err));
    TRY(add(members, "indices", cols, err));
    return add_common(members, "csr", s, err);
}

static tops_status add_coo(npz_members *members, const tops_sparse *s, tops_error *err)
{
    OWNED tops_tensor *indices = NULL, *rows = NULL, *cols = NULL;
    TRY(tops_sparse_indices(s, &indices, err));
    if (tops_sparse_shape(s)->ndim == 2) {
        TRY(tops_tensor_at(indices, 0, &rows, err));
        TRY(tops_tensor_at(indices, 1, &cols, err));
        TRY(add(members, "row", rows, err));
        TRY(add(members, "col", cols, err));
    } else {
        TRY(add(members, "coords", indices, err));
    }
    return add_common(members, "coo", s, err);
}

tops_status scipy_from_sparse(const tops_sparse *s, npz_members *members, tops_error *err)
{
    const tops_tensor *values = tops_sparse_values(s);
    REQUIRE(values->shape.ndim == 1,
            "SciPy has no COO with dense axes, and the values are %s; save it as safetensors",
            tensor_phrase(values).text);
    REQUIRE(values->dtype != TOPS_FLOAT16 && values->dtype != TOPS_BFLOAT16,
            "SciPy has no sparse %s; save s:with_values(s.values:astype(\"float32\")), which "
            "holds every value exactly",
            tops_dtype_name(values->dtype));
    if (tops_sparse_get_format(s) == TOPS_CSR && tops_sparse_shape(s)->ndim == 2)
        return add_csr(members, s, err);
    OWNED tops_sparse *coo = NULL;
    TRY(tops_sparse_to_coo(s, TOPS_INDEX_DEFAULT, &coo, err));
    return add_coo(members, coo, err);
}
