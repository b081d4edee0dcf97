/* Text in other encodings than UTF-8, through iconv. */
#ifndef TOPS_IO_ENCODING_H
#define TOPS_IO_ENCODING_H

#include "io/column.h"

typedef struct recoder recoder;

/* The encodings have iconv's names. */
tops_status recoder_new(const char *from, const char *to, recoder **out, tops_error *err);

/* Converts a whole text. The result lasts until the next call. */
tops_status recoder_convert(recoder *r, tops_text text, tops_text *converted, tops_error *err);

/* Converts the next part of a longer text onto the end of `out`. It stops early, with `*used` short
 * of the part's size, at a character that is cut off or cannot be converted. */
tops_status recoder_append(recoder *r, tops_text part, column *out, int64_t *used, tops_error *err);

/* After the last part: appends a letter that was held back in case an accent followed it. */
tops_status recoder_finish(recoder *r, column *out, tops_error *err);

#endif
