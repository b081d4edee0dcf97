#include "object.h"

#include <stdlib.h>

static atomic_llong bytes_held;

tops_status object_new(size_t bytes, void (*clear)(void *self), void *out, tops_error *err)
{
    /* Unlike calloc, malloc draws on the thread's own cache. */
    void *memory = malloc(bytes);
    if (!memory)
        return FAIL(TOPS_OUT_OF_MEMORY, "out of memory on cpu: asked for %zu bytes", bytes);
    object *header = memory;
    atomic_init(&header->references, 1);
    header->bytes = bytes;
    header->clear = clear;
    memset(header + 1, 0, bytes - sizeof *header);
    atomic_fetch_add_explicit(&bytes_held, (long long)bytes, memory_order_relaxed);
    memcpy(out, &memory, sizeof memory);
    return TOPS_OK;
}

int64_t object_bytes_held(void)
{
    return atomic_load_explicit(&bytes_held, memory_order_relaxed);
}

void *tops_retain(const void *handle)
{
    object *header = (object *)handle;
    if (header)
        atomic_fetch_add_explicit(&header->references, 1, memory_order_relaxed);
    return header;
}

void tops_release(const void *handle)
{
    object *header = (object *)handle;
    if (!header || atomic_fetch_sub_explicit(&header->references, 1, memory_order_acq_rel) != 1)
        return;
    if (header->clear)
        header->clear(header);
    atomic_fetch_sub_explicit(&bytes_held, (long long)header->bytes, memory_order_relaxed);
    free(header);
}
