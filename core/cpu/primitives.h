/* The CPU's primitives, and what each of their files needs. */
#ifndef TOPS_CPU_PRIMITIVES_H
#define TOPS_CPU_PRIMITIVES_H

#include "cpu/memory.h"
#include "cpu/work.h"

/* The head of a primitive's function. Most need no scratch and cannot fail. */
#define CPU_PRIMITIVE(name)                                                                        \
    tops_status cpu_##name(__attribute__((unused)) processor *on, const name##_job *job,           \
                           __attribute__((unused)) tops_error *err)

#define DECLARE_PRIMITIVE(name) CPU_PRIMITIVE(name);
BACKEND_PRIMITIVES(DECLARE_PRIMITIVE)
#undef DECLARE_PRIMITIVE

/* memset of a byte, on as many threads as are worth it. */
void set_in_parallel(void *dst, unsigned char byte, int64_t bytes);

#endif
