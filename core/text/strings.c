#include "text/strings.h"

#include "ids.h"

static void strings_clear(void *self)
{
    tops_strings *s = self;
    tops_release(s->bytes);
    tops_release(s->offsets);
}

tops_status strings_from_parts(const tops_tensor *bytes, const tops_tensor *offsets,
                               tops_strings **out, tops_error *err)
{
    tops_strings *s;
    TRY(object_new(sizeof *s, strings_clear, &s, err));
    s->bytes = tops_retain(bytes);
    s->offsets = tops_retain(offsets);
    s->count = offsets->count - 1;
    *out = s;
    return TOPS_OK;
}

tops_status strings_new(int64_t count, int64_t bytes, tops_strings **out, tops_error *err)
{
    OWNED tops_tensor *payload = NULL;
    OWNED tops_tensor *offsets = NULL;
    TRY(tensor_new(processor_cpu(), TOPS_UINT8, SHAPE(bytes), &payload, err));
    TRY(tensor_new(processor_cpu(), TOPS_INT64, SHAPE(count + 1), &offsets, err));
    *(int64_t *)offsets->data = 0;
    return strings_from_parts(payload, offsets, out, err);
}

static tops_status add_size(int64_t *total, tops_text text, tops_error *err)
{
    REQUIRE(!__builtin_add_overflow(*total, text.size, total),
            "the strings are too large for any memory");
    return TOPS_OK;
}

static tops_status check_item(tops_text text, int64_t number, tops_error *err)
{
    if (text_valid_size(text) == text.size)
        return TOPS_OK;
    char name[48];
    (void)snprintf(name, sizeof name, "item %" PRId64 " of the list", number);
    return text_check(text, name, err);
}

tops_status tops_strings_from_texts(const tops_text *texts, int64_t count, tops_strings **out,
                                    tops_error *err)
{
    REQUIRE(count >= 0, "the count must not be negative, got %" PRId64, count);
    int64_t bytes = 0;
    for (int64_t i = 0; i < count; i++) {
        TRY(check_item(texts[i], i + 1, err));
        TRY(add_size(&bytes, texts[i], err));
    }
    TRY(strings_new(count, bytes, out, err));
    for (int64_t i = 0; i < count; i++)
        strings_place(*out, i, texts[i]);
    return TOPS_OK;
}

int64_t tops_strings_count(const tops_strings *s)
{
    return s->count;
}

bool tops_strings_equal(const tops_strings *a, const tops_strings *b)
{
    for (int64_t i = 0; i < a->count && a->count == b->count; i++) {
        tops_text first = strings_at(a, i), second = strings_at(b, i);
        if (first.size != second.size || memcmp(first.bytes, second.bytes, first.size) != 0)
            return false;
    }
    return a->count == b->count;
}

tops_status tops_strings_get(const tops_strings *s, int64_t position, tops_text *text,
                             tops_error *err)
{
    TRY(shape_check_position(position, s->count, err));
    *text = strings_at(s, position);
    return TOPS_OK;
}

tops_status tops_strings_lengths(const tops_strings *s, tops_text_unit unit, tops_tensor **out,
                                 tops_error *err)
{
    REQUIRE_KNOWN(unit, TOPS_UNIT_BYTES, "unit");
    TRY(tensor_new(processor_cpu(), TOPS_INT64, SHAPE(s->count), out, err));
    int64_t *lengths = (int64_t *)(*out)->data;
    for (int64_t i = 0; i < s->count; i++) {
        tops_text text = strings_at(s, i);
        lengths[i] = unit == TOPS_UNIT_BYTES ? text.size : text_characters(text);
    }
    return TOPS_OK;
}

static tops_status check_on_cpu(const tops_tensor *x, const char *name, tops_error *err)
{
    REQUIRE(x->on == processor_cpu(),
            "%s is %s, but strings are always on cpu; move it with :to(\"cpu\")", name,
            tensor_phrase(x).text);
    return TOPS_OK;
}

static tops_status gather(const tops_strings *s, const tops_tensor *ids, bool can_fill,
                          tops_text fill, tops_strings **out, tops_error *err)
{
    int64_t bytes = 0;
    for (int64_t i = 0; i < ids->count; i++) {
        int64_t id = id_at(tensor_ids(ids), i);
        REQUIRE(id != NONE || can_fill,
                "id -1, at position %" PRId64 ", means none; pass fill to give it a value", i);
        if (id != NONE && is_outside(id, s->count))
            return ids_out_of_range(ids, i, s->count, err);
        TRY(add_size(&bytes, id == NONE ? fill : strings_at(s, id), err));
    }
    TRY(strings_new(ids->count, bytes, out, err));
    for (int64_t i = 0; i < ids->count; i++) {
        int64_t id = id_at(tensor_ids(ids), i);
        strings_place(*out, i, id == NONE ? fill : strings_at(s, id));
    }
    return TOPS_OK;
}

tops_status tops_strings_take(const tops_strings *s, const tops_tensor *ids, const tops_text *fill,
                              tops_strings **out, tops_error *err)
{
    tops_text filler = fill ? *fill : text_of("");
    OWNED tops_tensor *wanted = NULL;
    TRY(text_check(filler, "fill", err));
    TRY(check_on_cpu(ids, "ids", err));
    TRY(ids_accept_vector(ids, "ids", ids->on, &wanted, err));
    return gather(s, wanted, fill != NULL, filler, out, err);
}

tops_status tops_strings_compress(const tops_strings *s, const tops_tensor *mask,
                                  tops_strings **out, tops_error *err)
{
    TRY(check_on_cpu(mask, "mask", err));
    TRY(tensor_check_ndim(mask, "mask", 1, err));
    REQUIRE(mask->count == s->count, "mask has %s for %s", COUNTED(mask->count, "element"),
            COUNTED(s->count, "string"));
    OWNED tops_tensor *flags = NULL;
    TRY(tops_tensor_astype(mask, TOPS_BOOL, &flags, err));
    int64_t count = 0, bytes = 0;
    for (int64_t i = 0; i < s->count; i++) {
        count += flags->data[i] != 0;
        bytes += flags->data[i] ? strings_at(s, i).size : 0;
    }
    TRY(strings_new(count, bytes, out, err));
    for (int64_t i = 0, kept = 0; i < s->count; i++)
        if (flags->data[i])
            strings_place(*out, kept++, strings_at(s, i));
    return TOPS_OK;
}
