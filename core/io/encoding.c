#include "io/encoding.h"

#include <iconv.h>

/* From one byte of ASCII to one UCS-4 character. */
enum { MOST_GROWTH = 4 };

struct recoder {
    object header;
    iconv_t converter;
    phrase from;
    column result;
};

static void recoder_clear(void *self)
{
    recoder *r = self;
    if (r->converter)
        iconv_close(r->converter);
    column_free(&r->result);
}

tops_status recoder_new(const char *from, const char *to, recoder **out, tops_error *err)
{
    OWNED recoder *r = NULL;
    TRY(object_new(sizeof *r, recoder_clear, &r, err));
    r->from = text_phrase(text_of(from));
    iconv_t converter = iconv_open(to, from);
    REQUIRE((intptr_t)converter != -1, "cannot convert text from %s to %s", r->from.text,
            text_phrase(text_of(to)).text);
    r->converter = converter;
    return GIVE(out, r);
}

tops_status recoder_convert(recoder *r, tops_text text, tops_text *converted, tops_error *err)
{
    TRY(column_reserve(&r->result, MOST_GROWTH * text.size, err));
    char *source = (char *)text.bytes, *end = r->result.data;
    size_t left = text.size, room = r->result.capacity;
    if (iconv(r->converter, &source, &left, &end, &room) == (size_t)-1)
        return FAIL(TOPS_BAD_FILE, "expected text in the encoding %s, found the bytes %s",
                    r->from.text, text_phrase((tops_text){source, least((int64_t)left, 4)}).text);
    *converted = text_between(r->result.data, end);
    return TOPS_OK;
}
