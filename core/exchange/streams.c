/* Ordering the library's work on a GPU with another library's. */
#include "processor.h"

static tops_status gpu_get(tops_device device, processor **on, tops_error *err)
{
    REQUIRE(device != TOPS_CPU, "the cpu has no streams");
    return processor_get(device, on, err);
}

tops_status tops_stream_get(tops_device device, void **stream, tops_error *err)
{
    processor *on;
    TRY(gpu_get(device, &on, err));
    *stream = on->backend->stream(on);
    return TOPS_OK;
}

tops_status tops_stream_follow(tops_device device, void *other, tops_error *err)
{
    processor *on;
    TRY(gpu_get(device, &on, err));
    return on->backend->order_streams(on, other, on->backend->stream(on), err);
}

tops_status tops_stream_precede(tops_device device, void *other, tops_error *err)
{
    processor *on;
    TRY(gpu_get(device, &on, err));
    return on->backend->order_streams(on, on->backend->stream(on), other, err);
}
