#include "zip_input.h"

#include <archive.h>
#include <archive_entry.h>
#include <string.h>
#include <unistd.h>

static void add_member(struct archive *zip, char *start, char *end)
{
    char *line_end = memchr(start, '\n', end - start);
    if (!line_end)
        return;
    *line_end = '\0';
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_pathname(entry, start);
    if (*start && archive_write_header(zip, entry) == ARCHIVE_OK)
        archive_write_data(zip, line_end + 1, end - line_end - 1);
    archive_entry_free(entry);
}

void zip_listed_members(int descriptor)
{
    static char listed[1 << 16];
    ssize_t size = pread(descriptor, listed, sizeof listed, 0);
    if (size < 2 || memcmp(listed, "==", 2) != 0 || ftruncate(descriptor, 0) != 0)
        return;
    lseek(descriptor, 0, SEEK_SET);
    struct archive *zip = archive_write_new();
    archive_write_set_format_zip(zip);
    archive_write_zip_set_compression_store(zip);
    archive_write_open_fd(zip, descriptor);
    for (char *at = listed, *end = listed + size, *next; at; at = next) {
        next = memmem(at + 2, end - at - 2, "==", 2);
        add_member(zip, at + 2, next ? next : end);
    }
    archive_write_free(zip);
}
