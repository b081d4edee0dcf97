/* The head of a Matrix Market file: a banner, comments, and a line of sizes. */
#ifndef TOPS_IO_MTX_HEADER_H
#define TOPS_IO_MTX_HEADER_H

#include "io/entry_lines.h"

typedef struct {
    bool is_vector; /* read as one column; its sizes and entries leave the column out */
    bool is_array;
    value_kind value;
    tops_mtx_symmetry symmetry;
    int64_t rows, columns;
    int64_t entries; /* the lines that follow */
} mtx_header;

/* Whether a stream begins as a banner does. Nothing is consumed. */
tops_status mtx_header_peek(reader *in, bool *found, tops_error *err);
tops_status mtx_header_read(reader *in, mtx_header *header, tops_error *err);
tops_status mtx_header_write(writer *out, const mtx_header *header, tops_error *err);

const char *mtx_symmetry_name(tops_mtx_symmetry symmetry);

/* The first row of a column that an array stores. */
static inline int64_t mtx_first_stored_row(tops_mtx_symmetry symmetry, int64_t column_id)
{
    return symmetry == TOPS_MTX_GENERAL ? 0 : column_id + (symmetry == TOPS_MTX_SKEW_SYMMETRIC);
}

/* An element of any value_dtype. */
typedef union {
    int64_t integer;
    double parts[2];
} mtx_value;

static inline mtx_value mtx_value_at(const tops_tensor *values, int64_t position)
{
    mtx_value value = {.parts = {0, 0}};
    if (values->dtype == TOPS_COMPLEX128)
        memcpy(&value, values->data + position * sizeof value, sizeof value);
    else
        memcpy(&value, values->data + position * sizeof(int64_t), sizeof(int64_t));
    return value;
}

/* Turns a value into the one across the diagonal, unless int64 cannot hold that. */
static inline bool mtx_mirror(tops_mtx_symmetry symmetry, tops_dtype dtype, mtx_value *value)
{
    if (symmetry == TOPS_MTX_SKEW_SYMMETRIC && dtype == TOPS_INT64)
        return !__builtin_sub_overflow((int64_t)0, value->integer, &value->integer);
    if (symmetry == TOPS_MTX_SKEW_SYMMETRIC)
        value->parts[0] = -value->parts[0];
    if (symmetry != TOPS_MTX_SYMMETRIC)
        value->parts[1] = -value->parts[1];
    return true;
}

#endif
