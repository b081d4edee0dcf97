#include "io/npy_header.h"

#include "io/number_text.h"

static const char signature[] = "\x93NUMPY";

enum {
    SIGNATURE_BYTES = sizeof signature - 1,
    PREFIX_BYTES = SIGNATURE_BYTES + 4, /* in version 1 */
    ALIGNMENT = 64,
    MAX_HEADER_BYTES = 1 << 20,
    MAX_TEXT_WIDTH = 1 << 29,
};

static const struct {
    const char *code;
    tops_dtype dtype;
    bool is_unsigned;
} number_types[] = {
    {"b1", TOPS_BOOL, false},      {"i1", TOPS_INT8, false},        {"u1", TOPS_UINT8, false},
    {"i2", TOPS_INT16, false},     {"i4", TOPS_INT32, false},       {"i8", TOPS_INT64, false},
    {"u2", TOPS_INT16, true},      {"u4", TOPS_INT32, true},        {"u8", TOPS_INT64, true},
    {"f2", TOPS_FLOAT16, false},   {"f4", TOPS_FLOAT32, false},     {"f8", TOPS_FLOAT64, false},
    {"c8", TOPS_COMPLEX64, false}, {"c16", TOPS_COMPLEX128, false}, {0},
};

/* ---- Python literals. Each function consumes from the front of `rest`. ---- */

static void advance(tops_text *rest, int64_t bytes)
{
    *rest = (tops_text){rest->bytes + bytes, rest->size - bytes};
}

static void skip_space(tops_text *rest)
{
    while (rest->size > 0 && is_ascii_space(rest->bytes[0]))
        advance(rest, 1);
}

static bool accept(tops_text *rest, const char *token)
{
    skip_space(rest);
    if (!text_starts_with(*rest, token))
        return false;
    advance(rest, text_of(token).size);
    return true;
}

static tops_status fail_expected(tops_text rest, const char *what, tops_error *err)
{
    skip_space(&rest);
    return FAIL(TOPS_BAD_FILE, "expected %s in the header, found %s", what,
                rest.size ? text_phrase((tops_text){rest.bytes, least(rest.size, 24)}).text
                          : "its end");
}

static tops_status parse_string(tops_text *rest, tops_text *value, tops_error *err)
{
    tops_text start = *rest;
    const char *end = NULL;
    if (accept(rest, "'") || accept(rest, "\""))
        end = memchr(rest->bytes, rest->bytes[-1], rest->size);
    if (!end)
        return fail_expected(start, "a quoted string", err);
    *value = text_between(rest->bytes, end);
    advance(rest, value->size + 1);
    return TOPS_OK;
}

/* False if there are no digits, or too many for int64. */
static bool accept_count(tops_text *rest, int64_t *count)
{
    skip_space(rest);
    const char *at = rest->bytes;
    if (rest->size == 0 || !is_ascii_digit(*at) ||
        scan_integer(&at, at + rest->size, count) != NUMBER_OK)
        return false;
    advance(rest, at - rest->bytes);
    return true;
}

/* ---- The three entries ---- */

static tops_status fail_type(tops_text descr, int kind, tops_error *err)
{
    const char *advice = kind == 'M' || kind == 'm' ? "save dates and times with .astype('int64')"
                                                    : "convert it with .astype() before saving";
    EXPECT(kind != 'O', "the array holds pickled Python objects, which are never loaded; %s",
           advice);
    return FAIL(TOPS_BAD_FILE, "no dtype matches NumPy's %s; %s", text_phrase(descr).text, advice);
}

static tops_status parse_descr(tops_text *rest, npy_header *header, tops_error *err)
{
    EXPECT(!accept(rest, "["), "the array is structured; save each of its fields as an array");
    tops_text descr;
    TRY(parse_string(rest, &descr, err));
    tops_text code = descr;
    header->type.big_endian = accept(&code, ">");
    (void)(header->type.big_endian || accept(&code, "<") || accept(&code, "|") ||
           accept(&code, "="));

    for (int i = 0; number_types[i].code; i++) {
        if (text_equal(code, text_of(number_types[i].code))) {
            header->content = NPY_NUMBERS;
            header->type.dtype = number_types[i].dtype;
            header->type.is_unsigned = number_types[i].is_unsigned;
            return TOPS_OK;
        }
    }
    int kind = code.size > 0 ? code.bytes[0] : 0;
    bool is_text = (accept(&code, "U") || accept(&code, "S")) &&
                   accept_count(&code, &header->width) && code.size == 0;
    if (!is_text || header->width == 0 || header->width > MAX_TEXT_WIDTH)
        return fail_type(descr, kind, err);
    header->content = kind == 'U' ? NPY_UNICODE : NPY_BYTES;
    return TOPS_OK;
}

static tops_status parse_order(tops_text *rest, npy_header *header, tops_error *err)
{
    header->column_major = accept(rest, "True");
    if (!header->column_major && !accept(rest, "False"))
        return fail_expected(*rest, "True or False", err);
    return TOPS_OK;
}

static tops_status parse_shape(tops_text *rest, npy_header *header, tops_error *err)
{
    tops_shape *shape = &header->shape;
    if (!accept(rest, "("))
        return fail_expected(*rest, "a tuple of sizes", err);
    for (shape->ndim = 0; !accept(rest, ")");) {
        EXPECT(shape->ndim < TOPS_MAX_AXES, "the array has more than the %d axes of a tensor",
               TOPS_MAX_AXES);
        if (!accept_count(rest, &shape->sizes[shape->ndim++]))
            return fail_expected(*rest, "a size from 0 to 2^63 - 1", err);
        (void)accept(rest, "L"); /* Python 2 marked its long integers */
        if (!accept(rest, ","))
            return accept(rest, ")") ? TOPS_OK : fail_expected(*rest, "\",\" or \")\"", err);
    }
    return TOPS_OK;
}

static const struct {
    const char *key;
    tops_status (*parse)(tops_text *rest, npy_header *header, tops_error *err);
} entries[] = {{"descr", parse_descr}, {"fortran_order", parse_order}, {"shape", parse_shape}};

enum { ENTRY_COUNT = sizeof entries / sizeof *entries };

static tops_status parse_entry(tops_text *rest, npy_header *header, bool *seen, tops_error *err)
{
    tops_text key;
    TRY(parse_string(rest, &key, err));
    if (!accept(rest, ":"))
        return fail_expected(*rest, "\":\"", err);
    for (int i = 0; i < ENTRY_COUNT; i++) {
        if (text_equal(key, text_of(entries[i].key))) {
            seen[i] = true;
            return entries[i].parse(rest, header, err);
        }
    }
    return fail_expected(key, "descr, fortran_order or shape", err);
}

static tops_status parse_dictionary(tops_text rest, npy_header *header, tops_error *err)
{
    bool seen[ENTRY_COUNT] = {false};
    if (!accept(&rest, "{"))
        return fail_expected(rest, "\"{\"", err);
    for (bool more = true; !accept(&rest, "}"); more = accept(&rest, ",")) {
        if (!more)
            return fail_expected(rest, "\",\" or \"}\"", err);
        TRY(parse_entry(&rest, header, seen, err));
    }
    skip_space(&rest);
    if (rest.size > 0)
        return fail_expected(rest, "only spaces after \"}\"", err);
    for (int i = 0; i < ENTRY_COUNT; i++)
        EXPECT(seen[i], "the header has no %s", entries[i].key);
    return TOPS_OK;
}

tops_status npy_header_read(reader *in, npy_header *header, tops_error *err)
{
    tops_text part;
    TRY(reader_peek(in, SIGNATURE_BYTES, &part, err));
    part.size = least(part.size, SIGNATURE_BYTES);
    EXPECT(text_equal(part, text_of(signature)),
           "this is not an npy file: expected it to start with \"\\x93NUMPY\", found %s",
           part.size ? text_phrase(part).text : "an empty file");
    reader_skip(in, SIGNATURE_BYTES);

    TRY(reader_next(in, 2, "the version", &part, err));
    int major = (unsigned char)part.bytes[0], minor = (unsigned char)part.bytes[1];
    EXPECT(major >= 1 && major <= 3 && minor == 0,
           "expected npy version 1.0, 2.0 or 3.0, found %d.%d", major, minor);

    uint32_t size = 0;
    TRY(reader_next(in, major == 1 ? 2 : 4, "the header's length", &part, err));
    memcpy(&size, part.bytes, part.size);
    EXPECT(size <= MAX_HEADER_BYTES, "the header claims %" PRIu32 " bytes, over the limit of %d",
           size, MAX_HEADER_BYTES);
    TRY(reader_next(in, size, "the header", &part, err));
    *header = (npy_header){0};
    return parse_dictionary(part, header, err);
}

/* ---- Writing ---- */

static phrase descr_phrase(const npy_header *header)
{
    phrase said;
    if (header->content == NPY_UNICODE) {
        (void)snprintf(said.text, sizeof said.text, "<U%" PRId64, header->width);
        return said;
    }
    int i = 0;
    while (number_types[i].dtype != header->type.dtype)
        i++;
    (void)snprintf(said.text, sizeof said.text, "%c%s",
                   tops_dtype_bytes(header->type.dtype) == 1 ? '|' : '<', number_types[i].code);
    return said;
}

tops_status npy_header_write(writer *out, const npy_header *header, tops_error *err)
{
    char bytes[10 * ALIGNMENT];
    phrase sizes = shape_phrase(&header->shape);
    int end =
        PREFIX_BYTES + snprintf(bytes + PREFIX_BYTES, sizeof bytes - PREFIX_BYTES,
                                "{'descr': '%s', 'fortran_order': False, 'shape': (%.*s%s), }",
                                descr_phrase(header).text, (int)strlen(sizes.text) - 2,
                                sizes.text + 1, header->shape.ndim == 1 ? "," : "");
    int64_t total = divide_up(end + 1, ALIGNMENT) * ALIGNMENT;
    memset(bytes + end, ' ', total - end);
    bytes[total - 1] = '\n';

    const uint8_t version[] = {1, 0};
    uint16_t size = total - PREFIX_BYTES;
    memcpy(bytes, signature, SIGNATURE_BYTES);
    memcpy(bytes + SIGNATURE_BYTES, version, sizeof version);
    memcpy(bytes + SIGNATURE_BYTES + sizeof version, &size, sizeof size);
    return writer_bytes(out, bytes, total, err);
}
