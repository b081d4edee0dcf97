/* Jansson, with our ways of failing and of releasing. */
#ifndef TOPS_IO_JSON_H
#define TOPS_IO_JSON_H

#include "io/reader.h"

#include <jansson.h>

/* These take over `value`. Jansson gives NULL when memory runs out, so either may be that. */
tops_status json_put(json_t *map, const char *key, json_t *value, tops_error *err);
tops_status json_push(json_t *list, json_t *value, tops_error *err);
tops_status json_give(json_t **out, json_t *value, tops_error *err);

/* Fails only for memory. Bad JSON, or a key that is given twice, gives NULL and a `fault`. */
tops_status json_try_parse(tops_text text, json_t **out, json_error_t *fault, tops_error *err);

/* The same, but bad JSON is an error, which calls the text `what`. */
tops_status json_parse(tops_text text, const char *what, json_t **out, tops_error *err);

/* Appends the value as compact text. */
tops_status json_print(const json_t *value, column *text, tops_error *err);

/* NULL bytes unless the value is a string. */
static inline tops_text json_text(const json_t *value)
{
    return (tops_text){json_string_value(value), (int64_t)json_string_length(value)};
}

/* A list of up to `most` whole numbers that are not negative, which messages call `what`. */
json_t *json_from_sizes(const int64_t *sizes, int count);
tops_status json_to_sizes(const json_t *list, const char *what, int most, int64_t *sizes,
                          int *count, tops_error *err);

/* The start of a value for a message, or "nothing" for NULL. */
phrase json_phrase(const json_t *value);

#endif
