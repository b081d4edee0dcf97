/* One array in NumPy's format, whether it is a file of its own or a member of an npz. */
#ifndef TOPS_IO_NPY_H
#define TOPS_IO_NPY_H

#include "io/reader.h"
#include "io/writer.h"

/* Numbers or text: one of the two is NULL. */
typedef struct {
    tops_tensor *tensor;
    tops_strings *strings;
    bool is_scalar; /* text that has no axis, which is one string */
} npy_array;

void npy_array_release(npy_array *array);

/* Reads to the end of the stream. */
tops_status npy_read(reader *in, tops_device device, npy_array *out, tops_error *err);

/* Refuses what npy cannot hold. */
tops_status npy_check(npy_array array, tops_error *err);

/* Writes an array that has been checked. */
tops_status npy_write(writer *out, npy_array array, tops_error *err);

#endif
