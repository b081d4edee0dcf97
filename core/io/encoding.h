/* Text in other encodings than UTF-8, through iconv. */
#ifndef TOPS_IO_ENCODING_H
#define TOPS_IO_ENCODING_H

#include "io/column.h"

typedef struct recoder recoder;

/* The encodings have iconv's names. */
tops_status recoder_new(const char *from, const char *to, recoder **out, tops_error *err);

/* Converts a whole text. The result lasts until the next call. */
tops_status recoder_convert(recoder *r, tops_text text, tops_text *converted, tops_error *err);

#endif
