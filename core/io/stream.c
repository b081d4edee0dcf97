#include "io/stream.h"

#include "text/text.h"

#include <archive.h>
#include <errno.h>

static const compression compressions[] = {
    {".gz", archive_read_support_filter_gzip, archive_write_add_filter_gzip},
    {".bz2", archive_read_support_filter_bzip2, archive_write_add_filter_bzip2},
    {".xz", archive_read_support_filter_xz, archive_write_add_filter_xz},
    {".zst", archive_read_support_filter_zstd, archive_write_add_filter_zstd},
    {0},
};

const compression *path_compression(const char *path)
{
    const char *extension = strrchr(path, '.');
    for (const compression *each = compressions; extension && each->extension; each++)
        if (strcasecmp(extension, each->extension) == 0)
            return each;
    return NULL;
}

void compression_allow_all(struct archive *unpacker)
{
    for (const compression *each = compressions; each->extension; each++)
        (void)each->add_to_reader(unpacker);
}

bool path_is_standard(const char *path)
{
    return strcmp(path, "-") == 0;
}

phrase path_phrase(const char *path)
{
    phrase said;
    tops_text whole = text_of(path), end = whole;
    int64_t room = sizeof said.text - 16;
    if (whole.size > room) {
        end = text_of(path + whole.size - room);
        while (!starts_character(*end.bytes))
            end = text_of(end.bytes + 1);
    }
    tops_text_quote(&end, said.text, sizeof said.text);
    if (end.size > 0 && (int64_t)strlen(said.text) == end.size + 2)
        (void)snprintf(said.text, sizeof said.text, "%s%s", end.size < whole.size ? "..." : "",
                       end.bytes);
    return said;
}

tops_status fail_system(const char *action, tops_error *err)
{
    char reason[128];
    return FAIL(TOPS_IO_FAILURE, "cannot %s: %s", action, strerror_r(errno, reason, sizeof reason));
}

tops_status fail_archive(struct archive *archive, const char *action, tops_status status,
                         tops_error *err)
{
    const char *reason = archive_error_string(archive);
    return FAIL(status, "cannot %s: %s", action, reason ? reason : "the data is cut short");
}

tops_status fail_in_file(tops_status status, const char *name, int64_t line, tops_error *err)
{
    if (status == TOPS_OK)
        return TOPS_OK;
    tops_error cause = *err;
    if (line > 0)
        return FAIL(status, "%.240s:%" PRId64 ": %.750s", name, line, cause.message);
    return FAIL(status, "%.240s: %.750s", name, cause.message);
}
