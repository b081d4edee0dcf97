/* Primitives that multiply rows which ids pair up, and whose results are entries of a sparse
 * matrix. Their dtypes are int32, int64, float32, float64 and the complex ones. Integers wrap. */
#ifndef TOPS_PRIMITIVES_PAIRINGS_H
#define TOPS_PRIMITIVES_PAIRINGS_H

#include "primitives/common.h"

/* The patterns of two CSR matrices, where the column of each entry of a names a row of b. The
 * columns in a row of b rise, and `columns` is at most INT32_MAX. A *term* is the product of an
 * entry of a and one of that row, and `term_bounds` counts those before each row of a. */
typedef struct {
    int64_t rows, columns;
    id_array a_bounds, a_cols, b_bounds;
    const int32_t *b_cols;
    const int64_t *term_bounds;
} sparse_factors;

/* Writes for each row of a x b in how many columns it has terms. */
typedef struct {
    int32_t *lengths;
    sparse_factors of;
} measure_product_job;

/* Writes the entries of a x b, into the `bounds` of its measured lengths. Each sum starts from 0,
 * and takes its terms in the order of a's entries. */
typedef struct {
    id_array bounds, cols;
    void *values;
    sparse_factors of;
    const void *a_values, *b_values;
    tops_dtype dtype;
} multiply_sparse_job;

/* dst[i] is the sum of the products of the rows a[a_ids[i]] and b[b_ids[i]], in an order that
 * depends on their `width` alone, which is not 0. The ids are trusted, and a and b are aligned to
 * 16 bytes. */
typedef struct {
    void *dst;
    const void *a, *b;
    tops_dtype dtype;
    id_array a_ids, b_ids;
    int64_t count, width;
} dot_rows_job;

/* The entries begin..end - 1 of a matrix. */
typedef struct {
    int64_t begin, end;
} entry_span;

PORTABLE entry_span row_span(id_array bounds, int64_t row)
{
    entry_span span = {id_at(bounds, row), id_at(bounds, row + 1)};
    return span;
}

PORTABLE int64_t terms_in(const sparse_factors *of, int64_t row)
{
    return of->term_bounds[row + 1] - of->term_bounds[row];
}

/* The entries of b that an entry of a multiplies. */
PORTABLE entry_span paired_span(const sparse_factors *of, int64_t a_entry)
{
    return row_span(of->b_bounds, id_at(of->a_cols, a_entry));
}

#endif
