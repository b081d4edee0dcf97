/* The members of a zip file, each as a reader. Names are UTF-8 under USE_NEUTRAL_LOCALE. */
#ifndef TOPS_IO_ZIP_READER_H
#define TOPS_IO_ZIP_READER_H

#include "io/reader.h"

typedef struct zip_reader zip_reader;

/* Borrows `in`, of which nothing has been read. */
tops_status zip_reader_open(reader *in, zip_reader **out, tops_error *err);

/* Gives the next member, or NULL after the last, and passes over folders. The results are borrowed
 * until the next call. Reading a member to its end verifies its checksum. */
tops_status zip_reader_next(zip_reader *zip, tops_text *name, reader **member, tops_error *err);

#endif
