/* Writing Matrix Market. A symmetry that is asked for is checked, since it leaves half out. */
#include "io/mtx_header.h"
#include "ops/sparse.h"

#include <math.h>

/* A matrix on the CPU. */
typedef struct {
    mtx_header header;
    const tops_tensor *values; /* of a value_dtype; NULL for a pattern */
    id_array rows, cols;       /* of a sparse one */
    int64_t count;             /* of the entries, or of an array's cells */
} matrix;

/* ---- Checks ---- */

static tops_status start_header(const tops_shape *shape, tops_dtype dtype,
                                const tops_mtx_options *options, mtx_header *header,
                                tops_error *err)
{
    tops_mtx_symmetry symmetry = options->symmetry;
    REQUIRE_KNOWN(symmetry, TOPS_MTX_HERMITIAN, "symmetry");
    REQUIRE(shape->ndim == 2, "mtx holds a matrix, with 2 axes, but the shape is %s%s",
            shape_phrase(shape).text,
            shape->ndim == 1 ? "; save a vector as the column x:unsqueeze(1)" : "");
    REQUIRE(symmetry == TOPS_MTX_GENERAL || shape->sizes[0] == shape->sizes[1],
            "a %s matrix must be square, but the shape is %s", mtx_symmetry_name(symmetry),
            shape_phrase(shape).text);
    REQUIRE(!options->pattern || symmetry <= TOPS_MTX_SYMMETRIC,
            "a pattern has no values, so it cannot be %s", mtx_symmetry_name(symmetry));
    REQUIRE(symmetry != TOPS_MTX_HERMITIAN || dtype_is_complex(dtype),
            "only a complex matrix is hermitian; for %s, pass symmetry = \"symmetric\"",
            tops_dtype_name(dtype));
    *header = (mtx_header){.value = options->pattern ? NO_VALUE : value_kind_for(dtype),
                           .symmetry = symmetry,
                           .rows = shape->sizes[0],
                           .columns = shape->sizes[1]};
    return TOPS_OK;
}

static bool same_real(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

static bool are_mirrored(const matrix *m, int64_t entry, int64_t across)
{
    if (!m->values)
        return true;
    mtx_value a = mtx_value_at(m->values, entry), b = mtx_value_at(m->values, across);
    if (!mtx_mirror(m->header.symmetry, m->values->dtype, &a))
        return false;
    return m->values->dtype == TOPS_INT64
               ? a.integer == b.integer
               : same_real(a.parts[0], b.parts[0]) && same_real(a.parts[1], b.parts[1]);
}

static tops_status fail_asymmetric(const matrix *m, int64_t row, int64_t col, const char *how,
                                   tops_error *err)
{
    return FAIL(TOPS_BAD_ARGUMENT, "the matrix is not %s: the entry at %s %s the one at %s",
                mtx_symmetry_name(m->header.symmetry), shape_phrase(SHAPE(row, col)).text, how,
                shape_phrase(SHAPE(col, row)).text);
}

static tops_status check_array(const matrix *m, tops_error *err)
{
    int64_t size = m->header.rows;
    bool stores_diagonal = mtx_first_stored_row(m->header.symmetry, 0) == 0;
    for (int64_t row = 0; row < size; row++) {
        for (int64_t col = 0; col <= row; col++)
            if (!are_mirrored(m, row * size + col, col * size + row))
                return fail_asymmetric(m, row, col, "does not mirror", err);
        /* NaN mirrors itself, but would come back as 0. */
        mtx_value diagonal = mtx_value_at(m->values, row * size + row);
        if (!stores_diagonal && (isnan(diagonal.parts[0]) || isnan(diagonal.parts[1])))
            return fail_asymmetric(m, row, row, "does not mirror", err);
    }
    return TOPS_OK;
}

/* NONE if the cell is not stored. */
static int64_t find_entry(const matrix *m, int64_t row, int64_t col)
{
    for (int64_t low = 0, high = m->count; low < high;) {
        int64_t middle = low + (high - low) / 2;
        int64_t its_row = id_at(m->rows, middle), its_col = id_at(m->cols, middle);
        if (its_row == row && its_col == col)
            return middle;
        if (its_row < row || (its_row == row && its_col < col))
            low = middle + 1;
        else
            high = middle;
    }
    return NONE;
}

/* Also counts the entries of the lower triangle. */
static tops_status check_coordinates(matrix *m, tops_error *err)
{
    m->header.entries = 0;
    for (int64_t entry = 0; entry < m->count; entry++) {
        int64_t row = id_at(m->rows, entry), col = id_at(m->cols, entry);
        int64_t across = find_entry(m, col, row);
        if (across == NONE)
            return fail_asymmetric(m, row, col, "is stored, but not", err);
        if (!are_mirrored(m, entry, across))
            return fail_asymmetric(m, row, col, "does not mirror", err);
        m->header.entries += row >= col;
    }
    return TOPS_OK;
}

/* ---- Writing ---- */

/* The cells are counted column by column. */
static char *spell_cell(const void *context, int64_t cell, char *at)
{
    const matrix *m = context;
    int64_t row = cell % m->header.rows, col = cell / m->header.rows;
    if (row < mtx_first_stored_row(m->header.symmetry, col))
        return at;
    return entry_line_spell(at, NULL, 0, m->values, row * m->header.columns + col);
}

static char *spell_coordinates(const void *context, int64_t entry, char *at)
{
    const matrix *m = context;
    int64_t ids[] = {id_at(m->rows, entry) + 1, id_at(m->cols, entry) + 1};
    if (m->header.symmetry != TOPS_MTX_GENERAL && ids[0] < ids[1])
        return at;
    return entry_line_spell(at, ids, 2, m->values, entry);
}

static tops_status write_matrix(writer *out, const matrix *m, tops_error *err)
{
    entry_speller *spell = m->header.is_array ? spell_cell : spell_coordinates;
    TRY(mtx_header_write(out, &m->header, err));
    return entry_lines_write(out, m->count, spell, m, err);
}

tops_status tops_save_mtx(const char *path, const tops_tensor *x, const tops_mtx_options *options,
                          tops_error *err)
{
    OWNED tops_tensor *values = NULL;
    matrix m = {0};
    REQUIRE(!options->pattern, "only a Sparse has a pattern; save x:to_coo()");
    TRY(start_header(&x->shape, x->dtype, options, &m.header, err));
    TRY(values_to_write(x, &values, err));
    m.header.is_array = true;
    m.count = x->count;
    m.values = values;
    if (options->symmetry != TOPS_MTX_GENERAL)
        TRY(check_array(&m, err));

    OWNED writer *out = NULL;
    TRY(writer_open(path, &out, err));
    return writer_conclude(out, write_matrix(out, &m, err), err);
}

tops_status tops_save_mtx_sparse(const char *path, const tops_sparse *s,
                                 const tops_mtx_options *options, tops_error *err)
{
    OWNED tops_sparse *on_cpu = NULL, *coo = NULL;
    OWNED tops_tensor *values = NULL;
    matrix m = {0};
    TRY(start_header(&s->shape, s->values->dtype, options, &m.header, err));
    REQUIRE(s->sparse_dim == 2,
            "mtx has no dense axes, but this COO is hybrid; save s:to_dense():to_coo()");
    TRY(tops_sparse_to(s, TOPS_CPU, &on_cpu, err));
    TRY(tops_sparse_to_coo(on_cpu, TOPS_INDEX_DEFAULT, &coo, err));
    if (!options->pattern)
        TRY(values_to_write(coo->values, &values, err));
    m.values = values;
    m.rows = sparse_cells(coo).ids[0];
    m.cols = sparse_cells(coo).ids[1];
    m.count = m.header.entries = tops_sparse_nnz(coo);
    if (options->symmetry != TOPS_MTX_GENERAL)
        TRY(check_coordinates(&m, err));

    OWNED writer *out = NULL;
    TRY(writer_open(path, &out, err));
    return writer_conclude(out, write_matrix(out, &m, err), err);
}
