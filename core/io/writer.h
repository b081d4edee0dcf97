/* The stream of bytes that every format writes: a file or standard output, packed if need be.
 *
 *     OWNED writer *out = NULL;
 *     TRY(writer_open(path, &out, err));
 *     return writer_conclude(out, write_value(out, ..., err), err);
 *
 * Check the value before opening: what has gone down a pipe cannot be taken back. */
#ifndef TOPS_IO_WRITER_H
#define TOPS_IO_WRITER_H

#include "io/stream.h"
#include "tensor.h"

typedef struct writer writer;

tops_status writer_open(const char *path, writer **out, tops_error *err);

/* Puts the file in place if `status` is TOPS_OK, and names the file in any failure. */
tops_status writer_conclude(writer *out, tops_status status, tops_error *err);

/* Small writes are buffered, and large ones go straight out. */
tops_status writer_bytes(writer *out, const void *bytes, int64_t size, tops_error *err);

/* The elements as they lie in memory, from any device. */
tops_status writer_tensor(writer *out, const tops_tensor *x, tops_error *err);

/* ---- Files within a file ---- */

byte_sink writer_sink(writer *out);

/* Writes to a sink, which it borrows. End with writer_flush, not writer_conclude. */
tops_status writer_over(byte_sink sink, writer **out, tops_error *err);
tops_status writer_flush(writer *out, tops_error *err);

#endif
