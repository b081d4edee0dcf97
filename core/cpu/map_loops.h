/* The loops of the map primitive, over inputs that lie side by side. */
#ifndef TOPS_CPU_MAP_LOOPS_H
#define TOPS_CPU_MAP_LOOPS_H

#include "cpu/work.h"

/* What such a loop gets as its context. */
typedef struct {
    tops_op op;
    void *dst;
    const void *a, *b, *c;
    int64_t count;
} map_batch;

/* For any dtype but the 16-bit floats, and any op but TOPS_WHERE. */
kernel *map_loop(tops_dtype dtype);

#endif
