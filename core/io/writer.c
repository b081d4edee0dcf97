#include "io/writer.h"

#include "io/packer.h"
#include "io/replacement.h"
#include "progress.h"

enum { BUFFER_BYTES = 1 << 16, STEP_BYTES = 1 << 22, DOWNLOAD_BYTES = 1 << 24 };

struct writer {
    object header;
    phrase name;
    replacement *file;
    packer *packer; /* NULL for a plain file */
    byte_sink sink;
    bool is_sink; /* of another writer, which reports the progress */
    int64_t sent, buffered;
    char buffer[BUFFER_BYTES];
};

static void writer_clear(void *self)
{
    writer *out = self;
    tops_release(out->packer);
    tops_release(out->file);
}

tops_status writer_over(byte_sink sink, writer **out, tops_error *err)
{
    TRY(object_new(sizeof **out, writer_clear, out, err));
    (*out)->sink = sink;
    return TOPS_OK;
}

static tops_status open_sink(writer *out, const char *path, tops_error *err)
{
    TRY(replacement_open(path, &out->file, err));
    out->sink = replacement_sink(out->file);
    compression method = path_compression(path);
    if (method != COMPRESSION_NONE) {
        TRY(packer_open(method, out->sink, &out->packer, err));
        out->sink = packer_sink(out->packer);
    }
    return TOPS_OK;
}

tops_status writer_open(const char *path, writer **out, tops_error *err)
{
    OWNED writer *opened = NULL;
    TRY(writer_over((byte_sink){0}, &opened, err));
    opened->name = path_phrase(path_is_standard(path) ? "standard output" : path);
    TRY(fail_in_file(open_sink(opened, path, err), opened->name.text, 0, err));
    return GIVE(out, opened);
}

static tops_status send_bytes(writer *out, const char *bytes, int64_t size, tops_error *err)
{
    for (int64_t at = 0; at < size; at += STEP_BYTES) {
        int64_t step = least(size - at, STEP_BYTES);
        TRY(out->sink.write(out->sink.self, bytes + at, step, err));
        out->sent += step;
        if (!out->is_sink)
            progress_report(out->sent, NONE);
    }
    return TOPS_OK;
}

tops_status writer_flush(writer *out, tops_error *err)
{
    TRY(send_bytes(out, out->buffer, out->buffered, err));
    out->buffered = 0;
    return TOPS_OK;
}

tops_status writer_bytes(writer *out, const void *bytes, int64_t size, tops_error *err)
{
    if (size > BUFFER_BYTES - out->buffered)
        TRY(writer_flush(out, err));
    if (size > BUFFER_BYTES)
        return send_bytes(out, bytes, size, err);
    if (size > 0)
        memcpy(out->buffer + out->buffered, bytes, size);
    out->buffered += size;
    return TOPS_OK;
}

static tops_status take_bytes(void *self, const char *bytes, int64_t size, tops_error *err)
{
    return writer_bytes(self, bytes, size, err);
}

byte_sink writer_sink(writer *out)
{
    out->is_sink = true;
    return (byte_sink){take_bytes, out};
}

tops_status writer_tensor(writer *out, const tops_tensor *x, tops_error *err)
{
    int64_t bytes = tensor_bytes(x);
    if (x->on == processor_cpu())
        return writer_bytes(out, x->data, bytes, err);

    OWNED tops_tensor *part = NULL;
    TRY(tensor_new(processor_cpu(), TOPS_UINT8, SHAPE(least(bytes, DOWNLOAD_BYTES)), &part, err));
    for (int64_t at = 0; at < bytes; at += DOWNLOAD_BYTES) {
        int64_t size = least(bytes - at, DOWNLOAD_BYTES);
        TRY(x->on->backend->download(x->on, part->data, x->data + at, size, err));
        TRY(writer_bytes(out, part->data, size, err));
    }
    return TOPS_OK;
}

static tops_status commit(writer *out, tops_error *err)
{
    TRY(writer_flush(out, err));
    if (out->packer)
        TRY(packer_finish(out->packer, err));
    return replacement_commit(out->file, err);
}

tops_status writer_conclude(writer *out, tops_status status, tops_error *err)
{
    if (status == TOPS_OK)
        status = commit(out, err);
    /* Running out of memory invites a second try, which would repeat what a pipe has carried. */
    if (status == TOPS_OUT_OF_MEMORY && !out->file->target[0])
        status = TOPS_IO_FAILURE;
    return fail_in_file(status, out->name.text, 0, err);
}
