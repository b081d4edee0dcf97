#include "io/encoding.h"

#include <errno.h>
#include <iconv.h>

/* More than any one character becomes, so that each call of iconv gets further. */
enum { SPARE_BYTES = 64 };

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

tops_status recoder_append(recoder *r, tops_text part, column *out, int64_t *used, tops_error *err)
{
    char *source = (char *)part.bytes;
    size_t left = part.size, result;
    do {
        TRY(column_reserve(out, (int64_t)left + SPARE_BYTES, err));
        char *end = out->data + out->size;
        size_t room = out->capacity - out->size;
        result = iconv(r->converter, &source, &left, &end, &room);
        out->size = end - out->data;
    } while (result == (size_t)-1 && errno == E2BIG);
    *used = source - part.bytes;
    return TOPS_OK;
}

tops_status recoder_finish(recoder *r, column *out, tops_error *err)
{
    TRY(column_reserve(out, SPARE_BYTES, err));
    char *end = out->data + out->size;
    (void)iconv(r->converter, NULL, NULL, &end, &(size_t){SPARE_BYTES});
    out->size = end - out->data;
    return TOPS_OK;
}

tops_status recoder_convert(recoder *r, tops_text text, tops_text *converted, tops_error *err)
{
    int64_t used;
    r->result.size = 0;
    TRY(recoder_append(r, text, &r->result, &used, err));
    if (used < text.size)
        return FAIL(TOPS_BAD_FILE, "expected text in the encoding %s, found the bytes %s",
                    r->from.text,
                    text_phrase((tops_text){text.bytes + used, least(text.size - used, 4)}).text);
    *converted = (tops_text){r->result.data, r->result.size};
    return TOPS_OK;
}
