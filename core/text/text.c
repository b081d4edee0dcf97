#include "text/text.h"

enum { QUOTED_IN_MESSAGES = 100 };

/* Gives the size of the character that starts the text, or 0 if it is not valid UTF-8. */
static int decode(tops_text text, uint32_t *code)
{
    static const uint32_t least_code[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned char lead = text.bytes[0];
    *code = lead;
    if (lead < 0x80)
        return 1;
    int size = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC0 || lead >= 0xF8 || size > text.size)
        return 0;
    *code &= 0x7FU >> size;
    for (int i = 1; i < size; i++) {
        if (starts_character(text.bytes[i]))
            return 0;
        *code = *code << 6 | (text.bytes[i] & 0x3F);
    }
    bool surrogate = *code >= 0xD800 && *code <= 0xDFFF;
    return *code < least_code[size] || *code > 0x10FFFF || surrogate ? 0 : size;
}

static bool are_eight_ascii(const char *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return (word & 0x8080808080808080U) == 0;
}

int64_t text_valid_size(tops_text text)
{
    int64_t at = 0;
    while (at < text.size) {
        uint32_t code;
        int size = text.size - at >= 8 && are_eight_ascii(text.bytes + at)
                       ? 8
                       : decode((tops_text){text.bytes + at, text.size - at}, &code);
        if (size == 0)
            break;
        at += size;
    }
    return at;
}

tops_status text_check(tops_text text, const char *name, tops_error *err)
{
    int64_t valid = text_valid_size(text);
    REQUIRE(valid == text.size, "%s is not UTF-8: %s has the byte 0x%02X at offset %" PRId64, name,
            text_phrase(text).text, (unsigned char)text.bytes[valid], valid);
    return TOPS_OK;
}

int64_t text_characters(tops_text text)
{
    int64_t count = 0;
    for (int64_t i = 0; i < text.size; i++)
        count += starts_character(text.bytes[i]);
    return count;
}

/* Controls, and the characters that break or reorder a line or pass for a plain space or none. */
static bool is_hidden(uint32_t code)
{
    return code < 0x20 || (code >= 0x7F && code <= 0xA0) || code == 0x061C || code == 0x200B ||
           code == 0x200E || code == 0x200F || (code >= 0x2028 && code <= 0x202F) ||
           (code >= 0x2060 && code <= 0x2069) || code == 0xFEFF;
}

typedef struct {
    char text[16];
    int source_size;
} spelling;

static spelling spell_first_character(tops_text text)
{
    static const char special[] = "\"\\\n\r\t", letters[] = "\"\\nrt";
    uint32_t code;
    spelling spelt = {.source_size = decode(text, &code)};
    const char *found = memchr(special, text.bytes[0], sizeof special - 1);
    if (found) {
        (void)snprintf(spelt.text, sizeof spelt.text, "\\%c", letters[found - special]);
    } else if (spelt.source_size > 0 && !is_hidden(code)) {
        memcpy(spelt.text, text.bytes, spelt.source_size);
    } else if (spelt.source_size > 1) {
        (void)snprintf(spelt.text, sizeof spelt.text, "\\u{%X}", code);
    } else {
        (void)snprintf(spelt.text, sizeof spelt.text, "\\x%02X", (unsigned char)text.bytes[0]);
        spelt.source_size = 1;
    }
    return spelt;
}

void tops_text_quote(const tops_text *text, char *quoted, int64_t capacity)
{
    static const char whole[] = "\"", cut[] = "\"...";
    const char *limit = quoted + capacity - sizeof cut;
    tops_text rest = *text;
    *quoted++ = '"';
    while (rest.size > 0) {
        spelling spelt = spell_first_character(rest);
        if ((ptrdiff_t)strlen(spelt.text) > limit - quoted)
            break;
        quoted = stpcpy(quoted, spelt.text);
        rest = (tops_text){rest.bytes + spelt.source_size, rest.size - spelt.source_size};
    }
    (void)stpcpy(quoted, rest.size > 0 ? cut : whole);
}

phrase text_phrase(tops_text text)
{
    phrase said;
    tops_text_quote(&text, said.text, QUOTED_IN_MESSAGES);
    return said;
}
