/* Strings: offsets over bytes, on the CPU. */
#ifndef TOPS_TEXT_STRINGS_H
#define TOPS_TEXT_STRINGS_H

#include "tensor.h"
#include "text/text.h"

/* Each string is valid UTF-8. */
struct tops_strings {
    object header;
    tops_tensor *bytes;   /* uint8 */
    tops_tensor *offsets; /* int64, count + 1 of them */
    int64_t count;
};

/* Shares the tensors, which the caller has checked. */
tops_status strings_from_parts(const tops_tensor *bytes, const tops_tensor *offsets,
                               tops_strings **out, tops_error *err);

/* Room for `count` strings of `bytes` in all, to be written in order with strings_place. */
tops_status strings_new(int64_t count, int64_t bytes, tops_strings **out, tops_error *err);

static inline void strings_place(tops_strings *s, int64_t position, tops_text text)
{
    int64_t *bounds = (int64_t *)s->offsets->data;
    if (text.size > 0)
        memcpy(s->bytes->data + bounds[position], text.bytes, text.size);
    bounds[position + 1] = bounds[position] + text.size;
}

static inline tops_text strings_at(const tops_strings *s, int64_t position)
{
    const int64_t *bounds = (const int64_t *)s->offsets->data;
    return (tops_text){s->bytes->data + bounds[position], bounds[position + 1] - bounds[position]};
}

#endif
