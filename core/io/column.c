#include "io/column.h"

#include <stdlib.h>

enum { LEAST_CAPACITY = 256 };

void column_free(column *c)
{
    free(c->data);
    *c = (column){0};
}

tops_status column_grow(column *c, int64_t bytes, tops_error *err)
{
    /* Not from the pool: realloc moves a large block by remapping its pages, with no copy. */
    int64_t capacity = greatest(c->size + bytes, greatest(2 * c->capacity, LEAST_CAPACITY));
    char *data = realloc(c->data, capacity);
    if (!data)
        return FAIL(TOPS_OUT_OF_MEMORY, "out of memory on cpu: asked for %" PRId64 " bytes",
                    capacity);
    c->data = data;
    c->capacity = capacity;
    return TOPS_OK;
}

tops_status column_finish(column *c, tops_dtype dtype, tops_device device, tops_tensor **out,
                          tops_error *err)
{
    TRY(column_reserve(c, 0, err));
    int64_t count = c->size / tops_dtype_bytes(dtype);
    TRY(tops_tensor_from_bytes(c->data, SHAPE(count), dtype, device, out, err));
    column_free(c);
    return TOPS_OK;
}

void text_column_free(text_column *c)
{
    column_free(&c->bytes);
    column_free(&c->offsets);
}

tops_status text_column_finish(text_column *c, tops_strings **out, tops_error *err)
{
    OWNED tops_tensor *bytes = NULL;
    OWNED tops_tensor *offsets = NULL;
    TRY(COLUMN_PUSH(&c->offsets, int64_t, c->bytes.size));
    TRY(column_finish(&c->offsets, TOPS_INT64, TOPS_CPU, &offsets, err));
    TRY(column_finish(&c->bytes, TOPS_UINT8, TOPS_CPU, &bytes, err));
    return strings_from_parts(bytes, offsets, out, err);
}
