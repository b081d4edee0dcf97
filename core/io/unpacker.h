/* Reads a source, unpacking what it holds if that is compressed. Damage that a checksum
 * can show is an error by the time that the last byte has been read. */
#ifndef TOPS_IO_UNPACKER_H
#define TOPS_IO_UNPACKER_H

#include "io/stream.h"

typedef struct unpacker unpacker;

/* Borrows the source, and tells the compression by the first bytes. */
tops_status unpacker_open(byte_source source, unpacker **out, tops_error *err);

bool unpacker_found_compression(const unpacker *u);

byte_source unpacker_source(unpacker *u);

#endif
