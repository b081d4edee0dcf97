/* libarchive writes no checksum under zstd, so libzstd packs that. */
#include "io/packer.h"

#include "object.h"
#include "primitives/common.h"

#include <archive.h>
#include <archive_entry.h>
#include <zstd.h>

enum { BLOCK_BYTES = 1 << 17, MEMBER_MODE = AE_IFREG | 0644 };

struct packer {
    object header;
    byte_sink sink;
    ZSTD_CCtx *zstd; /* or else: */
    struct archive *archive;
    bool abandoned;
    tops_status status; /* of the sink, since libarchive would lose the cause of a failure */
    tops_error failure;
    char block[BLOCK_BYTES];
};

static void packer_clear(void *self)
{
    packer *p = self;
    p->abandoned = true; /* freeing an archive flushes it */
    archive_write_free(p->archive);
    ZSTD_freeCCtx(p->zstd);
}

/* ---- Through libzstd ---- */

static tops_status start_zstd(packer *p, tops_error *err)
{
    p->zstd = ZSTD_createCCtx();
    if (!p->zstd)
        return fail_system("compress", err);
    ZSTD_CCtx_setParameter(p->zstd, ZSTD_c_checksumFlag, 1);
    return TOPS_OK;
}

static tops_status run_zstd(packer *p, ZSTD_inBuffer input, ZSTD_EndDirective step, tops_error *err)
{
    for (size_t unsent = 1; step == ZSTD_e_end ? unsent > 0 : input.pos < input.size;) {
        ZSTD_outBuffer output = {p->block, sizeof p->block, 0};
        unsent = ZSTD_compressStream2(p->zstd, &output, &input, step);
        if (ZSTD_isError(unsent))
            return FAIL(TOPS_IO_FAILURE, "cannot compress: %s", ZSTD_getErrorName(unsent));
        TRY(p->sink.write(p->sink.self, p->block, (int64_t)output.pos, err));
    }
    return TOPS_OK;
}

/* ---- Through libarchive ---- */

/* It never fails, since libarchive leaks a compressor that it could not flush. */
static la_ssize_t pass_on(struct archive *archive, void *self, const void *bytes, size_t size)
{
    (void)archive;
    packer *p = self;
    if (!p->abandoned && p->status == TOPS_OK)
        p->status = p->sink.write(p->sink.self, bytes, (int64_t)size, &p->failure);
    return (la_ssize_t)size;
}

static tops_status check(const packer *p, int64_t result, tops_error *err)
{
    if (p->status != TOPS_OK)
        return FAIL(p->status, "%s", p->failure.message);
    return result < 0 ? fail_archive(p->archive, "compress", TOPS_IO_FAILURE, err) : TOPS_OK;
}

static tops_status start_archive(packer *p, int format, int filter, const char *options,
                                 tops_error *err)
{
    p->archive = archive_write_new();
    if (!p->archive)
        return fail_system("compress", err);
    TRY(check(p, archive_write_set_format(p->archive, format), err));
    TRY(check(p, archive_write_add_filter(p->archive, filter), err));
    TRY(check(p, archive_write_set_options(p->archive, options), err));
    archive_write_set_bytes_per_block(p->archive, 0);
    return check(p, archive_write_open(p->archive, p, NULL, pass_on, NULL), err);
}

tops_status packer_begin_member(packer *p, const char *name, tops_error *err)
{
    struct archive_entry *entry = archive_entry_new();
    if (!entry)
        return fail_system("compress", err);
    archive_entry_set_mode(entry, MEMBER_MODE);
    archive_entry_set_pathname(entry, name);
    int result = archive_write_header(p->archive, entry);
    archive_entry_free(entry);
    return check(p, result, err);
}

/* ---- Either ---- */

tops_status packer_open(compression method, byte_sink sink, packer **out, tops_error *err)
{
    static const struct {
        int filter;
        const char *options;
    } methods[] = {
        [COMPRESSION_GZIP] = {ARCHIVE_FILTER_GZIP, "gzip:!timestamp"},
        [COMPRESSION_BZIP2] = {ARCHIVE_FILTER_BZIP2, ""},
        [COMPRESSION_XZ] = {ARCHIVE_FILTER_XZ, ""},
    };
    OWNED packer *p = NULL;
    TRY(object_new(sizeof *p, packer_clear, &p, err));
    p->sink = sink;
    if (method == COMPRESSION_ZSTD) {
        TRY(start_zstd(p, err));
    } else {
        TRY(start_archive(p, ARCHIVE_FORMAT_RAW, methods[method].filter, methods[method].options,
                          err));
        TRY(packer_begin_member(p, "", err));
    }
    return GIVE(out, p);
}

tops_status packer_open_zip(bool deflate, byte_sink sink, packer **out, tops_error *err)
{
    OWNED packer *p = NULL;
    TRY(object_new(sizeof *p, packer_clear, &p, err));
    p->sink = sink;
    TRY(start_archive(p, ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE,
                      deflate ? "zip:compression=deflate" : "zip:compression=store", err));
    return GIVE(out, p);
}

static tops_status pack(void *self, const char *bytes, int64_t size, tops_error *err)
{
    packer *p = self;
    if (p->zstd)
        return run_zstd(p, (ZSTD_inBuffer){bytes, size, 0}, ZSTD_e_continue, err);
    /* libarchive counts in 32 bits here and there. */
    for (int64_t at = 0; at < size; at += BLOCK_BYTES)
        TRY(check(p, archive_write_data(p->archive, bytes + at, least(size - at, BLOCK_BYTES)),
                  err));
    return TOPS_OK;
}

byte_sink packer_sink(packer *p)
{
    return (byte_sink){pack, p};
}

tops_status packer_finish(packer *p, tops_error *err)
{
    return p->zstd ? run_zstd(p, (ZSTD_inBuffer){0}, ZSTD_e_end, err)
                   : check(p, archive_write_close(p->archive), err);
}
