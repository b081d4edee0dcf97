/* A file is the header's length in 8 bytes, the header in JSON, and the tensors' bytes, no gaps. */
#include "io/safetensors.h"

#include "io/stored.h"

#include <stdlib.h>

/* The format has no complex128. Such a tensor is F64 with a last axis of 2, and is listed here. */
static const char pairs_key[] = "tensorops.complex128";

enum { ALIGNMENT = 8 };

typedef struct {
    const char *code;
    stored_type type;
} element_type;

/* A save takes the first that has its dtype. */
static const element_type element_types[] = {
    {"BOOL", {.dtype = TOPS_BOOL}},
    {"I8", {.dtype = TOPS_INT8}},
    {"U8", {.dtype = TOPS_UINT8}},
    {"I16", {.dtype = TOPS_INT16}},
    {"I32", {.dtype = TOPS_INT32}},
    {"I64", {.dtype = TOPS_INT64}},
    {"F16", {.dtype = TOPS_FLOAT16}},
    {"BF16", {.dtype = TOPS_BFLOAT16}},
    {"F32", {.dtype = TOPS_FLOAT32}},
    {"F64", {.dtype = TOPS_FLOAT64}},
    {"C64", {.dtype = TOPS_COMPLEX64}},
    {"U16", {.dtype = TOPS_INT16, .is_unsigned = true}},
    {"U32", {.dtype = TOPS_INT32, .is_unsigned = true}},
    {"U64", {.dtype = TOPS_INT64, .is_unsigned = true}},
    {"F8_E4M3", {.dtype = TOPS_UINT8, .float8 = FLOAT8_E4M3}},
    {"F8_E5M2", {.dtype = TOPS_UINT8, .float8 = FLOAT8_E5M2}},
    {0},
};

static void safetensors_clear(void *self)
{
    safetensors *file = self;
    for (int64_t i = 0; i < safetensors_count(file); i++)
        tops_release(safetensors_at(file, i)->tensor);
    column_free(&file->tensors);
    json_decref(file->header);
    json_decref(file->places);
}

static void sort_tensors(safetensors *file, int (*compare)(const void *, const void *))
{
    if (safetensors_count(file) > 1)
        qsort(file->tensors.data, safetensors_count(file), sizeof(safetensor), compare);
}

static int compare(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

/* ---- Reading ---- */

static tops_status read_json(reader *in, json_t **header, tops_error *err)
{
    tops_text part;
    uint64_t size;
    TRY(reader_next(in, sizeof size, "the header's length", &part, err));
    memcpy(&size, part.bytes, sizeof size);
    EXPECT(size <= UINT32_MAX,
           "this is not a safetensors file: expected it to start with a length, found %s",
           text_phrase(part).text);
    EXPECT(size <= SAFETENSORS_MAX_HEADER_BYTES,
           "the header claims %" PRIu64 " bytes, over the limit of %d", size,
           SAFETENSORS_MAX_HEADER_BYTES);
    TRY(reader_next(in, (int64_t)size, "the header", &part, err));
    TRY(json_parse(part, "the header", header, err));
    EXPECT(json_is_object(*header), "expected the header to be a JSON object, found %s",
           json_phrase(*header).text);
    return TOPS_OK;
}

tops_status safetensors_read_header(reader *in, safetensors **out, tops_error *err)
{
    OWNED safetensors *file = NULL;
    TRY(object_new(sizeof *file, safetensors_clear, &file, err));
    TRY(read_json(in, &file->header, err));
    file->metadata = json_object_get(file->header, SAFETENSORS_METADATA_KEY);
    return GIVE(out, file);
}

tops_status safetensors_noted(const safetensors *file, const char *key, json_t **value,
                              tops_error *err)
{
    const json_t *text = json_object_get(file->metadata, key);
    *value = NULL;
    EXPECT(!text || json_is_string(text), "expected %s to be a string, found %s", key,
           json_phrase(text).text);
    return text ? json_parse(json_text(text), key, value, err) : TOPS_OK;
}

safetensor *safetensors_find(const safetensors *file, tops_text name)
{
    const json_t *place = json_object_getn(file->places, name.bytes, name.size);
    return place ? safetensors_at(file, json_integer_value(place)) : NULL;
}

static tops_status list_tensor(safetensors *file, const char *name, const json_t *facts,
                               tops_error *err)
{
    int64_t ends[2];
    int count;
    const json_t *given = json_object_get(facts, "data_offsets");
    TRY(json_to_sizes(given, "data_offsets", 2, ends, &count, err));
    EXPECT(count == 2 && ends[0] <= ends[1], "expected data_offsets to be [begin, end], found %s",
           json_phrase(given).text);
    safetensor entry = {.name = name, .begin = ends[0], .end = ends[1]};
    return column_append(&file->tensors, &entry, sizeof entry, err);
}

static int by_offsets(const void *first, const void *second)
{
    const safetensor *a = first, *b = second;
    return a->begin != b->begin ? compare(a->begin, b->begin) : compare(a->end, b->end);
}

/* Lists the tensors in the order of their bytes, and gives the size of those. */
static tops_status list_tensors(safetensors *file, int64_t *bytes, tops_error *err)
{
    const char *name;
    json_t *facts;
    json_object_foreach (file->header, name, facts)
        if (strcmp(name, SAFETENSORS_METADATA_KEY) != 0)
            TRY(fail_in_part(list_tensor(file, name, facts, err), "tensor", text_of(name), err));
    sort_tensors(file, by_offsets);

    TRY(json_give(&file->places, json_object(), err));
    *bytes = 0;
    for (int64_t i = 0; i < safetensors_count(file); i++) {
        const safetensor *entry = safetensors_at(file, i);
        EXPECT(entry->begin == *bytes,
               "expected tensor %s to begin at byte %" PRId64
               " of the data, with no gap or overlap, found %" PRId64,
               text_phrase(text_of(entry->name)).text, *bytes, entry->begin);
        *bytes = entry->end;
        TRY(json_put(file->places, entry->name, json_integer(i), err));
    }
    return TOPS_OK;
}

static tops_status parse_type(const json_t *code, stored_type *type, tops_error *err)
{
    for (const element_type *each = element_types; each->code; each++) {
        if (text_equal(json_text(code), text_of(each->code))) {
            *type = each->type;
            return TOPS_OK;
        }
    }
    return FAIL(TOPS_BAD_FILE, "no dtype matches %s; convert the tensor before saving",
                json_phrase(code).text);
}

static tops_status read_tensor(reader *in, safetensor *entry, const json_t *facts, bool is_pairs,
                               tops_error *err)
{
    stored_type type;
    tops_shape shape;
    int64_t sizes[TOPS_MAX_AXES + 1];
    TRY(parse_type(json_object_get(facts, "dtype"), &type, err));
    TRY(json_to_sizes(json_object_get(facts, "shape"), "shape", TOPS_MAX_AXES + is_pairs, sizes,
                      &shape.ndim, err));
    if (is_pairs) {
        EXPECT(type.dtype == TOPS_FLOAT64 && shape.ndim > 0 && sizes[shape.ndim - 1] == 2,
               "expected complex128 to be F64 with a last axis of 2, found %s",
               json_phrase(facts).text);
        type.dtype = TOPS_COMPLEX128;
        shape.ndim--;
    }
    memcpy(shape.sizes, sizes, shape.ndim * sizeof *sizes);
    TRY(shape_check_dense(&shape, tops_dtype_bytes(type.dtype), err));
    int64_t bytes = shape_product(&shape, 0, shape.ndim) * tops_dtype_bytes(type.dtype);
    EXPECT(bytes == entry->end - entry->begin,
           "the shape %s needs %" PRId64 " bytes, but data_offsets span %" PRId64,
           shape_phrase(&shape).text, bytes, entry->end - entry->begin);
    return stored_read(in, type, &shape, &entry->tensor, err);
}

/* The names of the complex128 tensors, as the keys of a map. */
static tops_status list_pairs(const safetensors *file, json_t *pairs, tops_error *err)
{
    json_auto_t *names = NULL;
    TRY(safetensors_noted(file, pairs_key, &names, err));
    EXPECT(!names || json_is_array(names), "expected %s to be a list, found %s", pairs_key,
           json_phrase(names).text);
    for (size_t i = 0; i < json_array_size(names); i++) {
        const json_t *name = json_array_get(names, i);
        const safetensor *entry = safetensors_find(file, json_text(name));
        if (entry)
            TRY(json_put(pairs, entry->name, json_true(), err));
    }
    return TOPS_OK;
}

tops_status safetensors_read_tensors(reader *in, safetensors *file, tops_error *err)
{
    json_auto_t *pairs = json_object();
    int64_t bytes;
    TRY(list_tensors(file, &bytes, err));
    TRY(reader_check_claim(in, bytes, "the data", err));
    TRY(list_pairs(file, pairs, err));
    for (int64_t i = 0; i < safetensors_count(file); i++) {
        safetensor *entry = safetensors_at(file, i);
        tops_status status = read_tensor(in, entry, json_object_get(file->header, entry->name),
                                         json_object_get(pairs, entry->name) != NULL, err);
        TRY(fail_in_part(status, "tensor", text_of(entry->name), err));
    }
    return reader_expect_end(in, "the last tensor", err);
}

/* ---- Writing ---- */

tops_status safetensors_new(safetensors **out, tops_error *err)
{
    OWNED safetensors *file = NULL;
    TRY(object_new(sizeof *file, safetensors_clear, &file, err));
    file->header = json_object();
    file->metadata = json_object();
    TRY(json_put(file->header, SAFETENSORS_METADATA_KEY, file->metadata, err));
    return GIVE(out, file);
}

static tops_status check_header_size(int64_t bytes, tops_error *err)
{
    REQUIRE(
        bytes <= SAFETENSORS_MAX_HEADER_BYTES,
        "the header would be over the limit of %d bytes; store long lists as tensors or Strings",
        SAFETENSORS_MAX_HEADER_BYTES);
    return TOPS_OK;
}

tops_status safetensors_add(safetensors *file, const char *wanted, const tops_tensor *x,
                            const char **name, tops_error *err)
{
    file->name_bytes += (int64_t)strlen(wanted);
    TRY(check_header_size(file->name_bytes, err));
    json_auto_t *unique = json_string_nocheck(wanted);
    for (int64_t mark = safetensors_count(file);
         json_object_get(file->header, json_string_value(unique)); mark++) {
        json_decref(unique);
        unique = json_sprintf("%s~%" PRId64, wanted, mark);
    }
    const char *key = json_string_value(unique);
    TRY(json_put(file->header, key, json_null(), err));
    *name = json_object_iter_key(json_object_iter_at(file->header, key));
    safetensor entry = {.name = *name, .tensor = (tops_tensor *)x};
    TRY(column_append(&file->tensors, &entry, sizeof entry, err));
    tops_retain(x);
    return TOPS_OK;
}

tops_status safetensors_note(safetensors *file, const char *key, const json_t *value,
                             tops_error *err)
{
    GROWING column text = {0};
    TRY(json_print(value, &text, err));
    return json_put(file->metadata, key, json_stringn_nocheck(text.data, text.size), err);
}

/* With the widest elements first, every tensor is aligned for a reader that maps the file. */
static int by_falling_width(const void *first, const void *second)
{
    const safetensor *a = first, *b = second;
    int order = compare(tops_dtype_bytes(b->tensor->dtype), tops_dtype_bytes(a->tensor->dtype));
    return order ? order : strcmp(a->name, b->name);
}

static tops_status note_pairs(safetensors *file, tops_error *err)
{
    json_auto_t *pairs = json_array();
    for (int64_t i = 0; i < safetensors_count(file); i++) {
        const safetensor *entry = safetensors_at(file, i);
        if (entry->tensor->dtype == TOPS_COMPLEX128)
            TRY(json_push(pairs, json_string_nocheck(entry->name), err));
    }
    return json_array_size(pairs) > 0 ? safetensors_note(file, pairs_key, pairs, err) : TOPS_OK;
}

/* Only the name needs escapes. A tree of JSON for the rest would double the time that small tensors
 * take to save. */
static tops_status print_entry(const safetensor *entry, column *text, tops_error *err)
{
    const tops_tensor *x = entry->tensor;
    bool is_pairs = x->dtype == TOPS_COMPLEX128;
    const element_type *element = element_types;
    while (element->type.dtype != (is_pairs ? TOPS_FLOAT64 : x->dtype))
        element++;
    phrase shape = shape_phrase(&x->shape);
    const char *pair_axis = x->shape.ndim > 0 ? ", 2" : "2";
    char facts[sizeof shape.text + 128];
    int size =
        snprintf(facts, sizeof facts,
                 ":{\"dtype\":\"%s\",\"shape\":%.*s%s],\"data_offsets\":[%" PRId64 ",%" PRId64 "]}",
                 element->code, (int)strlen(shape.text) - 1, shape.text, is_pairs ? pair_axis : "",
                 entry->begin, entry->end);
    json_auto_t *name = NULL;
    TRY(json_give(&name, json_string_nocheck(entry->name), err));
    TRY(COLUMN_PUSH(text, char, ','));
    TRY(json_print(name, text, err));
    return column_append(text, facts, size, err);
}

static tops_status print_header(safetensors *file, column *text, tops_error *err)
{
    static const char start[] = "{\"" SAFETENSORS_METADATA_KEY "\":";
    sort_tensors(file, by_falling_width);
    TRY(note_pairs(file, err));
    TRY(column_append(text, start, sizeof start - 1, err));
    TRY(json_print(file->metadata, text, err));
    for (int64_t i = 0, bytes = 0; i < safetensors_count(file); i++) {
        safetensor *entry = safetensors_at(file, i);
        entry->begin = bytes;
        entry->end = bytes += tensor_bytes(entry->tensor);
        TRY(print_entry(entry, text, err));
    }
    TRY(COLUMN_PUSH(text, char, '}'));
    while (text->size % ALIGNMENT != 0)
        TRY(COLUMN_PUSH(text, char, ' '));
    return check_header_size(text->size, err);
}

static tops_status write_file(writer *out, const safetensors *file, const column *header,
                              tops_error *err)
{
    TRY(writer_bytes(out, &header->size, sizeof header->size, err));
    TRY(writer_bytes(out, header->data, header->size, err));
    for (int64_t i = 0; i < safetensors_count(file); i++)
        TRY(writer_tensor(out, safetensors_at(file, i)->tensor, err));
    return TOPS_OK;
}

tops_status safetensors_save(safetensors *file, const char *path, tops_error *err)
{
    GROWING column header = {0};
    OWNED writer *out = NULL;
    TRY(print_header(file, &header, err));
    TRY(writer_open(path, &out, err));
    return writer_conclude(out, write_file(out, file, &header, err), err);
}
