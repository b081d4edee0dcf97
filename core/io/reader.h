/* The stream of bytes that every format reads: a file or standard input, unpacked if need be.
 *
 *     OWNED reader *in = NULL;
 *     TRY(reader_open(path, options, &in, err));
 *     return reader_conclude(in, parse(in, ..., err), err);
 *
 * A parser says only what it expected and what it found; reader_conclude adds where. */
#ifndef TOPS_IO_READER_H
#define TOPS_IO_READER_H

#include "io/column.h"
#include "io/stream.h"

/* Returns from a parser unless the file meets the condition. */
#define EXPECT(condition, ...)                                                                     \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return FAIL(TOPS_BAD_FILE, __VA_ARGS__);                                               \
    } while (0)

typedef struct reader reader;

/* Also opens the options' device, so that a missing one fails before any reading. */
tops_status reader_open(const char *path, const tops_load_options *options, reader **out,
                        tops_error *err);

/* Passes on a parser's status, naming in a failure the file and the line last read, if any. */
tops_status reader_conclude(const reader *in, tops_status status, tops_error *err);

/* What a constructor refuses is a bad file, where its arguments came from one. */
static inline tops_status blame_file(tops_status status)
{
    return status == TOPS_BAD_ARGUMENT ? TOPS_BAD_FILE : status;
}

/* ---- Files within a file ---- */

/* Reads a source, which it borrows. `size` is NONE unless that many bytes are known to exist. */
tops_status reader_over(byte_source source, int64_t size, reader **out, tops_error *err);

/* The descriptor of a plain regular file, for a format that must seek; NONE for any other. */
int reader_descriptor(const reader *in);

/* Fails if the load's options do not allow so many bytes to be unpacked. */
tops_status reader_check_unpacked(const reader *in, int64_t bytes, tops_error *err);

/* Every read does this, so it is for a format that reads the descriptor by itself. */
void reader_report_progress(const reader *in);

/* ---- Text ---- */

/* The next line, or NULL bytes after the last. It is checked to be UTF-8 without zeros, has lost
 * its LF, CRLF or CR and any byte-order mark, and ends in a zero. It lasts until the next read. */
tops_status reader_line(reader *in, tops_text *line, tops_error *err);

/* Of the line last read, from 1. */
int64_t reader_line_number(const reader *in);

/* Sets the line that a failure names, or 0 for none: for a format that counts lines itself. */
void reader_set_line(reader *in, int64_t line);

/* ---- Bytes. A failure calls the missing bytes `what`, such as "the header". ---- */

/* Shows the unread bytes that are at hand: `bytes` or more, unless the stream ends first. They
 * last until the next read. */
tops_status reader_peek(reader *in, int64_t bytes, tops_text *window, tops_error *err);

/* Consumes bytes that reader_peek has shown. */
void reader_skip(reader *in, int64_t bytes);

/* Peeks at exactly `bytes`, and consumes them. */
tops_status reader_next(reader *in, int64_t bytes, const char *what, tops_text *taken,
                        tops_error *err);

/* Refuses at once a size that a header claims, if the stream cannot hold that much more. */
tops_status reader_check_claim(const reader *in, int64_t bytes, const char *what, tops_error *err);

/* Whether so many more bytes are known to exist, which is never so of a pipe. */
bool reader_surely_holds(const reader *in, int64_t bytes);

/* Reads elements as they lie in memory into a CPU tensor, which takes memory only once half of its
 * bytes are known to exist. */
tops_status reader_tensor(reader *in, tops_dtype dtype, const tops_shape *shape, const char *what,
                          tops_tensor **out, tops_error *err);

/* Fails if anything follows `what`. This also finds a compressed file cut in its trailer. */
tops_status reader_expect_end(reader *in, const char *what, tops_error *err);

#endif
