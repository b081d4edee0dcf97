/* What reading and writing share: sources and sinks, the meaning of a path, and failures. */
#ifndef TOPS_IO_STREAM_H
#define TOPS_IO_STREAM_H

#include "error.h"

struct archive;

/* Of a line of text or a row of csv. A save refuses what a load would. */
enum { MAX_LINE_MIB = 256, MAX_LINE_BYTES = MAX_LINE_MIB << 20 };

/* Gives from 1 to `bytes` bytes, or none at the end. */
typedef struct {
    tops_status (*read)(void *self, char *dst, int64_t bytes, int64_t *got, tops_error *err);
    void *self;
} byte_source;

/* Takes all the bytes. */
typedef struct {
    tops_status (*write)(void *self, const char *bytes, int64_t size, tops_error *err);
    void *self;
} byte_sink;

/* The `read` of a source whose `self` points to a file descriptor. */
tops_status descriptor_read(void *self, char *dst, int64_t bytes, int64_t *got, tops_error *err);

/* The same for a FILE, which may hold what the program has read ahead. */
tops_status stdio_read(void *self, char *dst, int64_t bytes, int64_t *got, tops_error *err);

/* Like descriptor_read, but faster, for the descriptor of a regular file. */
tops_status regular_file_read(void *self, char *dst, int64_t bytes, int64_t *got, tops_error *err);

typedef enum {
    COMPRESSION_NONE,
    COMPRESSION_GZIP,
    COMPRESSION_BZIP2,
    COMPRESSION_XZ,
    COMPRESSION_ZSTD,
} compression;

/* What the path's extension names. */
compression path_compression(const char *path);

bool path_is_standard(const char *path);

/* The path as messages give it: bare, unless it needs escapes or is very long. */
phrase path_phrase(const char *path);

/* Refuses to save a line, called such as "row" 3, of more bytes than a load would take. */
tops_status check_line_bytes(int64_t bytes, const char *what, int64_t position, tops_error *err);

/* Fail with "cannot <action>: " and the reason that errno or libarchive gives. */
tops_status fail_system(const char *action, tops_error *err);
tops_status fail_archive(struct archive *archive, const char *action, tops_status status,
                         tops_error *err);

/* Puts "name: " before the message of a failure, or "name:line: " unless the line is 0. */
tops_status fail_in_file(tops_status status, const char *name, int64_t line, tops_error *err);

/* Puts a part of a file, such as `tensor "x": `, before the message of a failure. */
tops_status fail_in_part(tops_status status, const char *what, tops_text name, tops_error *err);

#endif
