/* Only the directory at a zip file's end can tell that no member is missing. So this always seeks,
 * and a pipe is first read whole. */
#include "io/zip_reader.h"

#include <archive.h>
#include <archive_entry.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BLOCK_BYTES = 1 << 16 };

struct zip_reader {
    object header;
    const reader *in;
    struct archive *archive;
    int64_t size;    /* of the zip file; 0 if it has no members */
    int64_t claimed; /* by the members so far */
    int64_t unread;  /* of what the member in hand claims */
    reader *member;
};

static void zip_reader_clear(void *self)
{
    zip_reader *zip = self;
    tops_release(zip->member);
    archive_read_free(zip->archive);
}

static tops_status check(const zip_reader *zip, int64_t result, tops_error *err)
{
    return result < 0 ? fail_archive(zip->archive, "unzip", TOPS_BAD_FILE, err) : TOPS_OK;
}

static tops_status open_archive(zip_reader *zip, reader *in, tops_error *err)
{
    int descriptor = reader_descriptor(in), result;
    if (descriptor == NONE) {
        tops_text whole;
        TRY(reader_peek(in, INT64_MAX, &whole, err));
        zip->size = whole.size;
        result = archive_read_open_memory(zip->archive, whole.bytes, whole.size);
    } else {
        zip->size = lseek(descriptor, 0, SEEK_END);
        if (zip->size < 0 || lseek(descriptor, 0, SEEK_SET) < 0)
            return fail_system("read", err);
        result = archive_read_open_fd(zip->archive, descriptor, BLOCK_BYTES);
    }
    EXPECT(result == ARCHIVE_OK,
           "the file is cut short or damaged: expected a zip directory before offset %" PRId64,
           zip->size);
    return TOPS_OK;
}

tops_status zip_reader_open(reader *in, zip_reader **out, tops_error *err)
{
    /* All that a file without members holds. libarchive finds no directory in it. */
    static const char empty[22] = "PK\5\6";
    tops_text start;
    TRY(reader_peek(in, sizeof empty + 1, &start, err));
    EXPECT(strncmp(start.bytes, "PK", 2) == 0,
           "this is not a zip file: expected it to start with \"PK\", found %s",
           start.size ? text_phrase((tops_text){start.bytes, least(start.size, 8)}).text
                      : "an empty file");

    OWNED zip_reader *zip = NULL;
    TRY(object_new(sizeof *zip, zip_reader_clear, &zip, err));
    zip->in = in;
    if (text_equal(start, (tops_text){empty, sizeof empty}))
        return GIVE(out, zip);
    zip->archive = archive_read_new();
    if (!zip->archive)
        return fail_system("unzip", err);
    archive_read_support_format_zip_seekable(zip->archive);
    TRY(open_archive(zip, in, err));
    return GIVE(out, zip);
}

static tops_status read_member(void *self, char *dst, int64_t bytes, int64_t *got, tops_error *err)
{
    zip_reader *zip = self;
    *got = archive_read_data(zip->archive, dst, bytes);
    TRY(check(zip, *got, err));
    reader_report_progress(zip->in);
    zip->unread -= *got;
    EXPECT(zip->unread >= 0, "it unpacks to more than the zip directory says");
    return TOPS_OK;
}

static tops_status open_member(zip_reader *zip, int64_t size, tops_error *err)
{
    EXPECT(size >= 0 && !__builtin_add_overflow(zip->claimed, size, &zip->claimed),
           "the zip directory claims more bytes than any memory holds");
    zip->unread = size;
    /* The file itself vouches for as many bytes as it has. */
    bool is_vouched = zip->claimed <= zip->size;
    if (!is_vouched)
        TRY(reader_check_unpacked(zip->in, zip->claimed, err));
    return reader_over((byte_source){read_member, zip}, is_vouched ? size : NONE, &zip->member,
                       err);
}

tops_status zip_reader_next(zip_reader *zip, tops_text *name, reader **member, tops_error *err)
{
    slot_release(&zip->member);
    *member = NULL;
    struct archive_entry *entry;
    do {
        int result = zip->size > 0 ? archive_read_next_header(zip->archive, &entry) : ARCHIVE_EOF;
        TRY(check(zip, result, err));
        if (result == ARCHIVE_EOF)
            return TOPS_OK;
    } while (S_ISDIR(archive_entry_mode(entry)) && archive_entry_size(entry) == 0);

    const char *path = archive_entry_pathname(entry);
    *name = text_of(path ? path : "");
    TRY(open_member(zip, archive_entry_size(entry), err));
    *member = zip->member;
    return TOPS_OK;
}
