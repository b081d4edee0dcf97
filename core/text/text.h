/* Single pieces of text. */
#ifndef TOPS_TEXT_TEXT_H
#define TOPS_TEXT_TEXT_H

#include "error.h"

#include <string.h>

static inline tops_text text_between(const char *start, const char *end)
{
    return (tops_text){start, end - start};
}

static inline tops_text text_of(const char *terminated)
{
    return (tops_text){terminated, (int64_t)strlen(terminated)};
}

static inline bool text_equal(tops_text a, tops_text b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.bytes, b.bytes, a.size) == 0);
}

static inline bool text_starts_with(tops_text text, const char *start)
{
    int64_t size = (int64_t)strlen(start);
    return text.size >= size && memcmp(text.bytes, start, size) == 0;
}

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* The bytes of the byte-order mark that the text starts with, or 0. */
static inline int64_t text_mark_bytes(tops_text text)
{
    return text_starts_with(text, BYTE_ORDER_MARK) ? text_of(BYTE_ORDER_MARK).size : 0;
}

/* By their bytes, as strcmp does it. */
static inline int text_compare(tops_text a, tops_text b)
{
    int order = memcmp(a.bytes, b.bytes, a.size < b.size ? a.size : b.size);
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

/* Unlike isspace, the same in every locale. */
static inline bool is_ascii_space(char byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static inline bool is_ascii_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

/* Whether the text is these letters in any case. Unlike strncasecmp, the same in every locale. */
static inline bool text_spells(tops_text text, const char *lower_case)
{
    int64_t at = 0;
    while (at < text.size && lower_case[at] && (text.bytes[at] | ('a' - 'A')) == lower_case[at])
        at++;
    return at == text.size && !lower_case[at];
}

static inline bool starts_character(char byte)
{
    return ((unsigned char)byte & 0xC0) != 0x80;
}

/* The code points of valid UTF-8. */
int64_t text_characters(tops_text text);

/* The size of the longest start of the text that is valid UTF-8. */
int64_t text_valid_size(tops_text text);

/* Fails unless the text, which the message calls `name`, is valid UTF-8. */
tops_status text_check(tops_text text, const char *name, tops_error *err);

/* Quoted and cut short. Whatever a message repeats from a user's data goes through this. */
phrase text_phrase(tops_text text);

#endif
