/* The wording that messages share. */
#ifndef TOPS_WORDS_H
#define TOPS_WORDS_H

#include "error.h"

/* A phrase so short that a message has room for several. */
typedef struct {
    char text[48];
} count_phrase;

static inline count_phrase counted_as(int64_t count, const char *one, const char *many)
{
    count_phrase said;
    (void)snprintf(said.text, sizeof said.text, "%" PRId64 " %s", count, count == 1 ? one : many);
    return said;
}

/* "1 row" or "2 rows", for a literal noun. */
#define COUNTED(count, noun) counted_as(count, noun, noun "s").text
#define COUNTED_AXES(count) counted_as(count, "axis", "axes").text

#endif
