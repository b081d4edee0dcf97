/* How a failure is reported and passed up. */
#ifndef TOPS_ERROR_H
#define TOPS_ERROR_H

#include "tensorops.h"

#include <inttypes.h>
#include <stdio.h>

/* Writes the message to `err`, which is in scope wherever something can fail, and gives the status.
 * A message says what was found and what would work. The binding adds the op's name. */
#define FAIL(status, ...) ((void)snprintf(err->message, sizeof err->message, __VA_ARGS__), (status))

/* Returns from the calling function unless its arguments meet the condition. */
#define REQUIRE(condition, ...)                                                                    \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return FAIL(TOPS_BAD_ARGUMENT, __VA_ARGS__);                                           \
    } while (0)

/* The same, unless the value is a constant of an enum that runs from 0 to `last`. */
#define REQUIRE_KNOWN(value, last, noun)                                                           \
    REQUIRE((unsigned)(value) <= (last), "there is no " noun " numbered %d", (int)(value))

/* Returns from the calling function if the call fails. */
#define TRY(...)                                                                                   \
    do {                                                                                           \
        tops_status tried = (__VA_ARGS__);                                                         \
        if (tried != TOPS_OK)                                                                      \
            return tried;                                                                          \
    } while (0)

/* A short text returned by value, for use as `describe(x).text` among the arguments of FAIL. */
typedef struct {
    char text[240];
} phrase;

#endif
