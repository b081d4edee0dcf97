/* What reading and writing share: the meaning of a path, and how a failure names it. */
#ifndef TOPS_IO_STREAM_H
#define TOPS_IO_STREAM_H

#include "error.h"

struct archive;

typedef struct {
    const char *extension;
    int (*add_to_reader)(struct archive *);
    int (*add_to_writer)(struct archive *);
} compression;

/* The compression that the path's extension names, or NULL. */
const compression *path_compression(const char *path);

/* Lets libarchive unpack any of them. */
void compression_allow_all(struct archive *unpacker);

bool path_is_standard(const char *path);

/* The path as messages give it: bare, unless it needs escapes or is very long. */
phrase path_phrase(const char *path);

/* Fail with "cannot <action>: " and the reason that errno or libarchive gives. */
tops_status fail_system(const char *action, tops_error *err);
tops_status fail_archive(struct archive *archive, const char *action, tops_status status,
                         tops_error *err);

/* Puts "name: " before the message of a failure, or "name:line: " unless the line is 0. */
tops_status fail_in_file(tops_status status, const char *name, int64_t line, tops_error *err);

#endif
