/* The CPU's memory, and scratch space for primitives. */
#ifndef TOPS_CPU_MEMORY_H
#define TOPS_CPU_MEMORY_H

#include "backend.h"

/* Gives the bytes that the machine has. */
int64_t memory_start(void);
void *memory_allocate(processor *on, int64_t bytes);
void memory_release(processor *on, void *memory, int64_t bytes);
int64_t memory_cached_bytes(processor *on);

/* Counted memory. A SCRATCH variable starts as {0}, and is released on every way out of scope. */
typedef struct {
    processor *on;
    void *data;
    int64_t bytes;
} scratch;

static inline tops_status scratch_new(processor *on, int64_t bytes, scratch *out, tops_error *err)
{
    *out = (scratch){.on = on, .bytes = greatest(bytes, 1)};
    return processor_allocate(on, out->bytes, &out->data, err);
}

static inline void scratch_release(scratch *space)
{
    if (space->data)
        processor_release(space->on, space->data, space->bytes);
}

#define SCRATCH __attribute__((cleanup(scratch_release))) scratch

#endif
