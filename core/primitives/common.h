/* What the jobs of all primitives share. This folder compiles both as C and as CUDA C++. */
#ifndef TOPS_PRIMITIVES_COMMON_H
#define TOPS_PRIMITIVES_COMMON_H

#include "tensorops.h"

/* A function that both backends call, so that its meaning is written once. */
#ifdef __CUDACC__
#define PORTABLE static __host__ __device__ __forceinline__
#else
#define PORTABLE static inline __attribute__((always_inline))
#endif

/* The id or position that names nothing. */
enum { NONE = -1 };

/* Integers that are int64 if `wide`, else int32. A branch on the width is the same for a whole job,
 * and so costs far less than a kernel for each mix of widths. */
typedef struct {
    void *data;
    bool wide;
} id_array;

PORTABLE int64_t id_at(id_array ids, int64_t i)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.*): it imagines ids that are absent or unwritten */
    return ids.wide ? ((const int64_t *)ids.data)[i] : ((const int32_t *)ids.data)[i];
}

PORTABLE void id_store(id_array ids, int64_t i, int64_t id)
{
    if (ids.wide)
        ((int64_t *)ids.data)[i] = id;
    else
        ((int32_t *)ids.data)[i] = (int32_t)id;
}

PORTABLE id_array ids_from(id_array ids, int64_t start)
{
    ids.data = (char *)ids.data + start * (ids.wide ? 8 : 4);
    return ids;
}

/* Checked offsets: `count` + 1 bounds that rise from 0 to `total`. */
typedef struct {
    id_array bounds;
    int64_t count, total;
} segments;

/* The segment among first..last that holds `step`. */
PORTABLE int64_t segment_holding(id_array bounds, int64_t first, int64_t last, int64_t step)
{
    while (first < last) {
        int64_t middle = first + (last - first + 1) / 2;
        if (id_at(bounds, middle) <= step)
            first = middle;
        else
            last = middle - 1;
    }
    return first;
}

PORTABLE int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

PORTABLE int64_t greatest(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

PORTABLE int64_t divide_up(int64_t a, int64_t b)
{
    return a / b + (a % b != 0);
}

PORTABLE bool is_outside(int64_t id, int64_t limit)
{
    return (uint64_t)id >= (uint64_t)limit;
}

#endif
