/* Columns that grow while a file is read, and end as tensors or strings.
 *
 * All zeros is an empty column. Keep columns in an object whose `clear` frees them, or declare one
 * as `GROWING column c = {0}`. */
#ifndef TOPS_IO_COLUMN_H
#define TOPS_IO_COLUMN_H

#include "text/strings.h"

/* Elements of any one type. Spare capacity is never touched, and so takes no memory. */
typedef struct {
    char *data;
    int64_t size, capacity; /* in bytes */
} column;

void column_free(column *c);

#define GROWING __attribute__((cleanup(column_free)))

tops_status column_grow(column *c, int64_t bytes, tops_error *err);

/* Makes room for `bytes` more at data + size. The data may move. */
static inline tops_status column_reserve(column *c, int64_t bytes, tops_error *err)
{
    return c->data && bytes <= c->capacity - c->size ? TOPS_OK : column_grow(c, bytes, err);
}

static inline tops_status column_append(column *c, const void *elements, int64_t bytes,
                                        tops_error *err)
{
    TRY(column_reserve(c, bytes, err));
    memcpy(c->data + c->size, elements, bytes);
    c->size += bytes;
    return TOPS_OK;
}

#define COLUMN_PUSH(c, type, value) column_append((c), &(type){value}, sizeof(type), err)

/* Moves the elements into a vector on the device, and leaves the column empty. */
tops_status column_finish(column *c, tops_dtype dtype, tops_device device, tops_tensor **out,
                          tops_error *err);

typedef struct {
    column bytes, offsets;
} text_column;

void text_column_free(text_column *c);

#define GROWING_TEXT __attribute__((cleanup(text_column_free)))

/* The text must be UTF-8, as any part of a reader's line that is cut at ASCII bytes is. */
static inline tops_status text_column_push(text_column *c, tops_text text, tops_error *err)
{
    TRY(COLUMN_PUSH(&c->offsets, int64_t, c->bytes.size));
    return column_append(&c->bytes, text.bytes, text.size, err);
}

tops_status text_column_finish(text_column *c, tops_strings **out, tops_error *err);

#endif
