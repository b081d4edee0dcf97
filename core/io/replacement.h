/* A file that takes the place of another whole or not at all. */
#ifndef TOPS_IO_REPLACEMENT_H
#define TOPS_IO_REPLACEMENT_H

#include "io/stream.h"
#include "object.h"

#include <limits.h>

/* Releasing one that was not committed leaves no trace of it. */
typedef struct {
    object header;
    int descriptor;
    int64_t written;
    char target[PATH_MAX];    /* empty for a pipe or a device, which is written directly */
    char temporary[PATH_MAX]; /* empty while the new file has no name */
} replacement;

/* Follows symbolic links, and keeps the permissions of the file that it replaces. */
tops_status replacement_open(const char *path, replacement **out, tops_error *err);

byte_sink replacement_sink(replacement *file);

tops_status replacement_commit(replacement *file, tops_error *err);

#endif
