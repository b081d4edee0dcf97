/* The structs of Arrow's C data and stream interfaces, laid out as their specifications require.
 * Each is moved by copying it and clearing the original's `release`. */
#ifndef TOPS_EXCHANGE_ARROW_LAYOUT_H
#define TOPS_EXCHANGE_ARROW_LAYOUT_H

#include "tensorops.h"

enum { ARROW_NULLABLE = 2 };

typedef struct ArrowSchema {
    const char *format, *name, *metadata;
    int64_t flags, child_count;
    struct ArrowSchema **children, *dictionary;
    void (*release)(struct ArrowSchema *self);
    void *context;
} arrow_schema;

typedef struct ArrowArray {
    int64_t length, null_count, offset, buffer_count, child_count;
    const void **buffers; /* the first is a bit a row, clear for a null */
    struct ArrowArray **children, *dictionary;
    void (*release)(struct ArrowArray *self);
    void *context;
} arrow_array;

typedef struct ArrowArrayStream {
    int (*get_schema)(struct ArrowArrayStream *self, arrow_schema *out);
    int (*get_next)(struct ArrowArrayStream *self, arrow_array *out);
    const char *(*get_last_error)(struct ArrowArrayStream *self);
    void (*release)(struct ArrowArrayStream *self);
    void *context;
} arrow_stream;

/* NULL for a dtype that Arrow lacks. */
static inline const char *arrow_format(tops_dtype dtype)
{
    static const char *const formats[TOPS_COMPLEX128 + 1] = {
        [TOPS_BOOL] = "b",    [TOPS_INT8] = "c",    [TOPS_UINT8] = "C",
        [TOPS_INT16] = "s",   [TOPS_INT32] = "i",   [TOPS_INT64] = "l",
        [TOPS_FLOAT16] = "e", [TOPS_FLOAT32] = "f", [TOPS_FLOAT64] = "g"};
    return formats[dtype];
}

#endif
