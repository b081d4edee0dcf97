/* libarchive does not verify gzip's checksum, so zlib unpacks that on the way into libarchive. */
#include "io/unpacker.h"

#include "object.h"

#include <archive.h>
#include <zlib.h>

enum { BLOCK_BYTES = 1 << 16, GZIP_WINDOW_BITS = MAX_WBITS + 16 };

struct unpacker {
    object header;
    byte_source source;
    z_stream input; /* the unread part of `packed`, whether or not that is gzip */
    bool is_gzip, inside_member, drained;
    struct archive *archive;
    int64_t supplied;   /* to libarchive */
    tops_status status; /* of supplying it, since it would lose the cause of a failure */
    tops_error failure;
    unsigned char packed[BLOCK_BYTES], inflated[BLOCK_BYTES];
};

static void unpacker_clear(void *self)
{
    unpacker *u = self;
    archive_read_free(u->archive);
    inflateEnd(&u->input);
}

/* Reads on until `wanted` bytes are at hand, or the input ends. */
static tops_status refill(unpacker *u, unsigned wanted, tops_error *err)
{
    z_stream *input = &u->input;
    if (input->avail_in == 0)
        input->next_in = u->packed;
    for (int64_t got = 1; got > 0 && input->avail_in < wanted; input->avail_in += got)
        TRY(u->source.read(u->source.self, (char *)u->packed + input->avail_in,
                           BLOCK_BYTES - input->avail_in, &got, err));
    return TOPS_OK;
}

/* A gzip file is a run of members, which zeros may pad. */
static tops_status inflate_some(unpacker *u, tops_error *err)
{
    z_stream *input = &u->input;
    if (!u->inside_member && *input->next_in == 0) {
        input->next_in++;
        input->avail_in--;
        return TOPS_OK;
    }
    int result = inflate(input, Z_NO_FLUSH);
    if (result != Z_OK && result != Z_STREAM_END)
        return FAIL(TOPS_BAD_FILE, "cannot unpack: the gzip data is damaged (%s)",
                    input->msg ? input->msg : zError(result));
    u->inside_member = result == Z_OK;
    if (!u->inside_member)
        inflateReset(input);
    return TOPS_OK;
}

static tops_status next_inflated(unpacker *u, tops_text *block, tops_error *err)
{
    u->input.next_out = u->inflated;
    for (u->input.avail_out = BLOCK_BYTES; u->input.avail_out == BLOCK_BYTES;) {
        TRY(refill(u, 1, err));
        if (u->input.avail_in == 0 && u->inside_member)
            return FAIL(TOPS_BAD_FILE, "cannot unpack: the gzip data is cut short");
        if (u->input.avail_in == 0)
            break;
        TRY(inflate_some(u, err));
    }
    *block = (tops_text){(char *)u->inflated, BLOCK_BYTES - u->input.avail_out};
    return TOPS_OK;
}

static tops_status next_as_it_is(unpacker *u, tops_text *block, tops_error *err)
{
    TRY(refill(u, 1, err));
    *block = (tops_text){(char *)u->input.next_in, u->input.avail_in};
    u->input.avail_in = 0;
    return TOPS_OK;
}

static la_ssize_t supply(struct archive *archive, void *self, const void **bytes)
{
    (void)archive;
    unpacker *u = self;
    tops_text block = {0};
    if (u->status == TOPS_OK)
        u->status = (u->is_gzip ? next_inflated : next_as_it_is)(u, &block, &u->failure);
    *bytes = block.bytes;
    u->supplied += block.size;
    return u->status == TOPS_OK ? block.size : ARCHIVE_FATAL;
}

static tops_status check(const unpacker *u, int64_t result, tops_error *err)
{
    if (u->status != TOPS_OK)
        return FAIL(u->status, "%s", u->failure.message);
    /* Its own words may not say so: a cut xz file is "No progress is possible". */
    const char *action = "unpack, so the data may be damaged or cut short";
    return result < 0 ? fail_archive(u->archive, action, TOPS_BAD_FILE, err) : TOPS_OK;
}

tops_status unpacker_open(byte_source source, unpacker **out, tops_error *err)
{
    static const char gzip_signature[] = {0x1F, (char)0x8B, Z_DEFLATED};
    OWNED unpacker *u = NULL;
    TRY(object_new(sizeof *u, unpacker_clear, &u, err));
    u->source = source;
    u->archive = archive_read_new();
    if (!u->archive || inflateInit2(&u->input, GZIP_WINDOW_BITS) != Z_OK)
        return fail_system("unpack", err);
    TRY(refill(u, sizeof gzip_signature, err));
    u->is_gzip = memcmp(u->packed, gzip_signature, sizeof gzip_signature) == 0;

    archive_read_support_filter_bzip2(u->archive);
    archive_read_support_filter_xz(u->archive);
    archive_read_support_filter_zstd(u->archive);
    archive_read_support_format_raw(u->archive);
    archive_read_support_format_empty(u->archive);
    TRY(check(u, archive_read_open(u->archive, u, NULL, supply, NULL), err));
    struct archive_entry *entry;
    int result = archive_read_next_header(u->archive, &entry);
    TRY(check(u, result, err));
    u->drained = result == ARCHIVE_EOF;
    return GIVE(out, u);
}

bool unpacker_found_compression(const unpacker *u)
{
    return u->is_gzip || archive_filter_code(u->archive, 0) != ARCHIVE_FILTER_NONE;
}

static tops_status unpack(void *self, char *dst, int64_t bytes, int64_t *got, tops_error *err)
{
    unpacker *u = self;
    *got = u->drained ? 0 : archive_read_data(u->archive, dst, bytes);
    TRY(check(u, *got, err));
    /* libarchive stops without a word at a part of a bzip2 file whose start is damaged. */
    int64_t used = archive_filter_bytes(u->archive, -1);
    if (*got == 0 && used < u->supplied)
        return FAIL(TOPS_BAD_FILE, "cannot unpack: the data is damaged at offset %" PRId64, used);
    return TOPS_OK;
}

byte_source unpacker_source(unpacker *u)
{
    return (byte_source){unpack, u};
}
