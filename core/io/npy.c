/* NumPy's .npy: a header, and then the elements of one array. */
#include "io/npy.h"

#include "io/encoding.h"
#include "io/npy_header.h"

enum { CODE_POINT_BYTES = 4 };

/* ---- Loading ---- */

static tops_status read_tensor(reader *in, const npy_header *header, tops_device device,
                               tops_tensor **out, tops_error *err)
{
    /* Column-major elements are those of the transpose, row-major. */
    tops_shape stored = header->shape;
    bool transposed = header->column_major && stored.ndim > 1;
    for (int axis = 0; transposed && axis < stored.ndim; axis++)
        stored.sizes[axis] = header->shape.sizes[stored.ndim - 1 - axis];

    OWNED tops_tensor *x = NULL;
    TRY(stored_read(in, header->type, &stored, &x, err));
    TRY(reader_expect_end(in, "one array", err));
    if (transposed) {
        OWNED tops_tensor *upright = NULL;
        TRY(tops_tensor_transpose(x, NULL, 0, &upright, err));
        REPLACE(x, upright);
    }
    return tops_tensor_to(x, device, out, err);
}

/* Zeros pad each string to the width. */
static tops_text without_padding(tops_text text, int unit)
{
    while (text.size > 0 && text.bytes[text.size - 1] == '\0')
        text.size--;
    text.size = divide_up(text.size, unit) * unit;
    return text;
}

static tops_status read_strings(reader *in, const npy_header *header, tops_strings **out,
                                tops_error *err)
{
    EXPECT(header->shape.ndim <= 1,
           "the text has the shape %s, but Strings have one axis; save it with .ravel()",
           shape_phrase(&header->shape).text);
    int unit = header->content == NPY_UNICODE ? CODE_POINT_BYTES : 1;
    int64_t count = shape_product(&header->shape, 0, header->shape.ndim);
    int64_t width = header->width * unit, bytes;
    EXPECT(!__builtin_mul_overflow(count, width, &bytes), "the text is too large for any memory");
    TRY(reader_check_claim(in, bytes, "the data", err));

    OWNED recoder *decoder = NULL;
    if (header->content == NPY_UNICODE)
        TRY(recoder_new(header->type.big_endian ? "UCS-4BE" : "UCS-4LE", "UTF-8", &decoder, err));
    GROWING_TEXT text_column texts = {0};
    for (int64_t i = 0; i < count; i++) {
        tops_text text;
        TRY(reader_next(in, width, "a string", &text, err));
        text = without_padding(text, unit);
        if (decoder)
            TRY(recoder_convert(decoder, text, &text, err));
        EXPECT(text_valid_size(text) == text.size, "string %" PRId64 " is not UTF-8: %s", i,
               text_phrase(text).text);
        TRY(text_column_push(&texts, text, err));
    }
    TRY(reader_expect_end(in, "one array", err));
    return text_column_finish(&texts, out, err);
}

void npy_array_release(npy_array *array)
{
    slot_release(&array->tensor);
    slot_release(&array->strings);
}

tops_status npy_read(reader *in, tops_device device, npy_array *out, tops_error *err)
{
    npy_header header;
    TRY(npy_header_read(in, &header, err));
    *out = (npy_array){.is_scalar = header.content != NPY_NUMBERS && header.shape.ndim == 0};
    return header.content == NPY_NUMBERS ? read_tensor(in, &header, device, &out->tensor, err)
                                         : read_strings(in, &header, &out->strings, err);
}

tops_status tops_load_npy(const char *path, const tops_load_options *options, tops_tensor **tensor,
                          tops_strings **strings, tops_error *err)
{
    OWNED reader *in = NULL;
    npy_array array = {0};
    TRY(reader_open(path, options, &in, err));
    TRY(reader_conclude(in, npy_read(in, options->device, &array, err), err));
    *tensor = array.tensor;
    *strings = array.strings;
    return TOPS_OK;
}

/* ---- Saving ---- */

tops_status npy_check(npy_array array, tops_error *err)
{
    REQUIRE(!array.tensor || array.tensor->dtype != TOPS_BFLOAT16,
            "npy has no bfloat16; save x:astype(\"float32\"), which holds every value exactly");
    for (int64_t i = 0; array.strings && i < array.strings->count; i++) {
        tops_text text = strings_at(array.strings, i);
        REQUIRE(without_padding(text, 1).size == text.size,
                "string %" PRId64 ", %s, ends in a zero byte, which npy would take for padding", i,
                text_phrase(text).text);
    }
    return TOPS_OK;
}

static tops_status write_zeros(writer *out, int64_t count, tops_error *err)
{
    static const char zeros[1024];
    for (; count > 0; count -= (int64_t)sizeof zeros)
        TRY(writer_bytes(out, zeros, least(count, sizeof zeros), err));
    return TOPS_OK;
}

static tops_status write_strings(writer *out, const tops_strings *s, bool is_scalar,
                                 tops_error *err)
{
    int64_t width = 1;
    for (int64_t i = 0; i < s->count; i++)
        width = greatest(width, text_characters(strings_at(s, i)));
    OWNED recoder *encoder = NULL;
    TRY(recoder_new("UTF-8", "UCS-4LE", &encoder, err));
    npy_header header = {.content = NPY_UNICODE, .width = width, .shape = {!is_scalar, {s->count}}};
    TRY(npy_header_write(out, &header, err));
    for (int64_t i = 0; i < s->count; i++) {
        tops_text codes;
        TRY(recoder_convert(encoder, strings_at(s, i), &codes, err));
        TRY(writer_bytes(out, codes.bytes, codes.size, err));
        TRY(write_zeros(out, width * CODE_POINT_BYTES - codes.size, err));
    }
    return TOPS_OK;
}

tops_status npy_write(writer *out, npy_array array, tops_error *err)
{
    const tops_tensor *x = array.tensor;
    if (!x)
        return write_strings(out, array.strings, array.is_scalar, err);
    TRY(npy_header_write(out, &(npy_header){.type.dtype = x->dtype, .shape = x->shape}, err));
    return writer_tensor(out, x, err);
}

static tops_status save(const char *path, npy_array array, tops_error *err)
{
    OWNED writer *out = NULL;
    TRY(npy_check(array, err));
    TRY(writer_open(path, &out, err));
    return writer_conclude(out, npy_write(out, array, err), err);
}

tops_status tops_save_npy(const char *path, const tops_tensor *x, tops_error *err)
{
    return save(path, (npy_array){.tensor = (tops_tensor *)x}, err);
}

tops_status tops_save_npy_strings(const char *path, const tops_strings *s, tops_error *err)
{
    return save(path, (npy_array){.strings = (tops_strings *)s}, err);
}
