/* The CPU's table of primitives. */
#include "cpu/primitives.h"

static tops_status count_devices(int *count, tops_error *err)
{
    (void)err;
    *count = 1;
    return TOPS_OK;
}

static tops_status open_device(processor *on, tops_error *err)
{
    (void)err;
    simd_start();
    work_start();
    on->capacity = memory_start();
    (void)snprintf(on->description, sizeof on->description, "%s", simd_description());
    return TOPS_OK;
}

/* Every primitive has finished when it returns. */
static tops_status synchronize(processor *on, tops_error *err)
{
    (void)on;
    (void)err;
    return TOPS_OK;
}

static tops_status transfer(processor *on, void *dst, const void *src, int64_t bytes,
                            tops_error *err)
{
    (void)on;
    (void)err;
    copy_in_parallel(dst, src, bytes);
    return TOPS_OK;
}

#define TABLE_ENTRY(name) .name = cpu_##name,

const backend_table cpu_backend = {.version = BACKEND_VERSION,
                                   .count_devices = count_devices,
                                   .open = open_device,
                                   .synchronize = synchronize,
                                   .allocate = memory_allocate,
                                   .release = memory_release,
                                   .cached_bytes = memory_cached_bytes,
                                   .upload = transfer,
                                   .download = transfer,
                                   BACKEND_PRIMITIVES(TABLE_ENTRY)};
