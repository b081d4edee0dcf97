#include "io/stream.h"

#include "text/text.h"

#include <archive.h>
#include <errno.h>
#include <unistd.h>

tops_status descriptor_read(void *self, char *dst, int64_t bytes, int64_t *got, tops_error *err)
{
    *got = TEMP_FAILURE_RETRY(read(*(int *)self, dst, bytes));
    return *got < 0 ? fail_system("read", err) : TOPS_OK;
}

tops_status stdio_read(void *self, char *dst, int64_t bytes, int64_t *got, tops_error *err)
{
    FILE *file = self;
    for (*got = 0; *got == 0 && !feof(file);) {
        *got = (int64_t)fread(dst, 1, bytes, file);
        if (!ferror(file))
            continue;
        clearerr(file);
        if (errno != EINTR)
            return fail_system("read", err);
    }
    /* A terminal has more to give after an end. */
    if (*got == 0)
        clearerr(file);
    return TOPS_OK;
}

compression path_compression(const char *path)
{
    static const char *const extensions[] = {
        [COMPRESSION_GZIP] = ".gz",
        [COMPRESSION_BZIP2] = ".bz2",
        [COMPRESSION_XZ] = ".xz",
        [COMPRESSION_ZSTD] = ".zst",
    };
    const char *extension = strrchr(path, '.');
    for (compression each = COMPRESSION_GZIP; extension && each <= COMPRESSION_ZSTD; each++)
        if (strcasecmp(extension, extensions[each]) == 0)
            return each;
    return COMPRESSION_NONE;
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

tops_status check_line_bytes(int64_t bytes, const char *what, int64_t position, tops_error *err)
{
    REQUIRE(bytes <= MAX_LINE_BYTES,
            "%s %" PRId64 " would be longer than the limit of %d MiB; save it as safetensors", what,
            position, MAX_LINE_MIB);
    return TOPS_OK;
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
    /* The reason may repeat what the file holds. */
    return FAIL(status, "cannot %s: %s", action,
                reason ? path_phrase(reason).text : "the data is damaged or cut short");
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

tops_status fail_in_part(tops_status status, const char *what, tops_text name, tops_error *err)
{
    if (status == TOPS_OK)
        return TOPS_OK;
    tops_error cause = *err;
    return FAIL(status, "%.40s %s: %.700s", what, text_phrase(name).text, cause.message);
}
