/* Compresses bytes, or gathers them into a zip file, on their way to a sink. */
#ifndef TOPS_IO_PACKER_H
#define TOPS_IO_PACKER_H

#include "io/stream.h"

typedef struct packer packer;

/* Every compression carries a checksum, and the same bytes always give the same file. */
tops_status packer_open(compression method, byte_sink sink, packer **out, tops_error *err);

/* What is written to a zip file goes to the member that was last begun. */
tops_status packer_open_zip(bool deflate, byte_sink sink, packer **out, tops_error *err);
tops_status packer_begin_member(packer *p, const char *name, tops_error *err);

byte_sink packer_sink(packer *p);

/* Without this, releasing a packer sends nothing more. */
tops_status packer_finish(packer *p, tops_error *err);

#endif
