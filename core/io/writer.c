#include "io/writer.h"

#include "io/replacement.h"
#include "io/stream.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { BUFFER_BYTES = 1 << 16, DOWNLOAD_BYTES = 1 << 24 };

struct writer {
    object header;
    phrase name;
    replacement *file;
    struct archive *packer; /* NULL for a plain file */
    int64_t written;        /* to the file */
    int write_errno;        /* why a write on behalf of the packer failed */
    bool abandoned;
    int64_t buffered;
    char buffer[BUFFER_BYTES];
};

static void writer_clear(void *self)
{
    writer *out = self;
    out->abandoned = true; /* freeing the packer flushes it */
    archive_write_free(out->packer);
    tops_release(out->file);
}

static bool write_all(writer *out, const char *bytes, int64_t size)
{
    /* Blocks set aside in one go are quicker to fill. If that fails, the write will say why. */
    if (size > BUFFER_BYTES && out->file->target[0])
        (void)fallocate(out->file->descriptor, FALLOC_FL_KEEP_SIZE, out->written, size);
    for (const char *end = bytes + size; bytes < end;) {
        ssize_t done = write(out->file->descriptor, bytes, end - bytes);
        if (done < 0 && errno != EINTR)
            return false;
        bytes += greatest(done, 0);
    }
    out->written += size;
    return true;
}

static la_ssize_t write_packed(struct archive *packer, void *self, const void *bytes, size_t size)
{
    (void)packer;
    writer *out = self;
    if (out->abandoned || write_all(out, bytes, (int64_t)size))
        return (la_ssize_t)size;
    out->write_errno = errno;
    return -1;
}

static tops_status fail_packing(const writer *out, tops_error *err)
{
    errno = out->write_errno;
    return errno ? fail_system("write", err)
                 : fail_archive(out->packer, "compress", TOPS_IO_FAILURE, err);
}

static tops_status start_packer(writer *out, const compression *method, tops_error *err)
{
    out->packer = archive_write_new();
    if (!out->packer)
        return fail_system("compress", err);
    if (method->add_to_writer(out->packer) < ARCHIVE_WARN)
        return fail_packing(out, err);
    archive_write_set_format_raw(out->packer);
    archive_write_set_bytes_per_block(out->packer, 0);
    /* Without the time in it, the same value always gives the same file. */
    (void)archive_write_set_filter_option(out->packer, "gzip", "timestamp", NULL);
    archive_clear_error(out->packer);
    if (archive_write_open(out->packer, out, NULL, write_packed, NULL) != ARCHIVE_OK)
        return fail_packing(out, err);

    struct archive_entry *entry = archive_entry_new();
    if (!entry)
        return fail_system("compress", err);
    archive_entry_set_filetype(entry, AE_IFREG);
    int result = archive_write_header(out->packer, entry);
    archive_entry_free(entry);
    return result == ARCHIVE_OK ? TOPS_OK : fail_packing(out, err);
}

static tops_status open_sink(writer *out, const char *path, tops_error *err)
{
    TRY(replacement_open(path, &out->file, err));
    const compression *method = path_compression(path);
    return method ? start_packer(out, method, err) : TOPS_OK;
}

tops_status writer_open(const char *path, writer **out, tops_error *err)
{
    OWNED writer *opened = NULL;
    TRY(object_new(sizeof *opened, writer_clear, &opened, err));
    opened->name = path_phrase(path_is_standard(path) ? "standard output" : path);
    TRY(fail_in_file(open_sink(opened, path, err), opened->name.text, 0, err));
    return GIVE(out, opened);
}

static tops_status send(writer *out, const char *bytes, int64_t size, tops_error *err)
{
    if (!out->packer)
        return write_all(out, bytes, size) ? TOPS_OK : fail_system("write", err);
    for (const char *end = bytes + size; bytes < end;) {
        la_ssize_t done = archive_write_data(out->packer, bytes, least(end - bytes, BUFFER_BYTES));
        if (done <= 0)
            return fail_packing(out, err);
        bytes += done;
    }
    return TOPS_OK;
}

static tops_status flush(writer *out, tops_error *err)
{
    TRY(send(out, out->buffer, out->buffered, err));
    out->buffered = 0;
    return TOPS_OK;
}

tops_status writer_bytes(writer *out, const void *bytes, int64_t size, tops_error *err)
{
    if (size > BUFFER_BYTES - out->buffered)
        TRY(flush(out, err));
    if (size > BUFFER_BYTES)
        return send(out, bytes, size, err);
    memcpy(out->buffer + out->buffered, bytes, size);
    out->buffered += size;
    return TOPS_OK;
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
    TRY(flush(out, err));
    if (out->packer && (archive_write_close(out->packer) != ARCHIVE_OK || out->write_errno))
        return fail_packing(out, err);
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
