/* The header of NumPy's .npy: a signature, a version, a length and a Python dictionary. */
#ifndef TOPS_IO_NPY_HEADER_H
#define TOPS_IO_NPY_HEADER_H

#include "io/stored.h"
#include "io/writer.h"

typedef enum { NPY_NUMBERS, NPY_UNICODE, NPY_BYTES } npy_content;

typedef struct {
    npy_content content;
    stored_type type; /* of text, only the byte order counts */
    int64_t width;    /* of text, in code points or bytes */
    bool column_major;
    tops_shape shape;
} npy_header;

tops_status npy_header_read(reader *in, npy_header *header, tops_error *err);

/* Writes numbers or unicode, little-endian and row-major. The dtype is not bfloat16. */
tops_status npy_header_write(writer *out, const npy_header *header, tops_error *err);

#endif
