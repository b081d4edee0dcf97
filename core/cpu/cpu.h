/* What the rest of the core sees of the CPU backend. */
#ifndef TOPS_CPU_CPU_H
#define TOPS_CPU_CPU_H

#include "backend.h"

extern const backend_table cpu_backend;

int cpu_threads(void);
void cpu_set_threads(int count);

/* memcpy, on as many threads as are worth it. */
void copy_in_parallel(void *dst, const void *src, int64_t bytes);

#endif
