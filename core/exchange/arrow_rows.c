#include "exchange/arrow_rows.h"

#include "ops/ragged.h"
#include "text/strings.h"

#include <stdlib.h>

/* ---- Buffers ---- */

static int64_t first_slot(arrow_rows rows)
{
    return rows.count > 0 ? rows.array->offset + rows.start : 0;
}

/* An empty array need have no buffers. */
static tops_status buffer_of(arrow_rows rows, int64_t position, const char **buffer,
                             tops_error *err)
{
    REQUIRE(rows.count == 0 ||
                (position < rows.array->buffer_count && rows.array->buffers[position]),
            "the array lacks its buffer %" PRId64, position);
    *buffer = rows.count > 0 ? rows.array->buffers[position] : NULL;
    return TOPS_OK;
}

static bool bit_at(const char *bits, int64_t position)
{
    return (unsigned char)bits[position / 8] >> (position % 8) & 1;
}

static tops_status refuse_null(arrow_rows rows, int64_t row, tops_error *err)
{
    REQUIRE(rows.first_row != NONE, "a list or a dictionary holds a null; fill or drop the nulls");
    return FAIL(TOPS_BAD_ARGUMENT, "row %" PRId64 " is null; fill or drop the nulls",
                rows.first_row + row);
}

tops_status arrow_rows_check_nulls(arrow_rows rows, tops_error *err)
{
    if (rows.count == 0 || rows.array->null_count == 0 || rows.array->buffer_count == 0)
        return TOPS_OK;
    const char *valid = rows.array->buffers[0];
    for (int64_t row = 0, first = first_slot(rows); valid && row < rows.count; row++)
        if (!bit_at(valid, first + row))
            return refuse_null(rows, row, err);
    return TOPS_OK;
}

/* `count` numbers from the rows' first slot. */
static tops_status read_numbers(arrow_rows rows, foreign_type type, int64_t count,
                                tops_tensor **out, tops_error *err)
{
    const char *data;
    TRY(buffer_of(rows, 1, &data, err));
    const char *first = data ? data + first_slot(rows) * tops_dtype_bytes(type.dtype) : NULL;
    return loan_tensor(rows.from, first, type, SHAPE(count), NULL, out, err);
}

/* The rows' offsets, checked and counted from 0, and the step at which they began. */
static tops_status read_offsets(arrow_rows rows, bool wide, tops_index_dtype index_dtype,
                                offsets **out, int64_t *first, tops_error *err)
{
    OWNED tops_tensor *given = NULL, *bounds = NULL;
    if (rows.count == 0)
        TRY(ids_range(processor_cpu(), TOPS_INT64, 1, 0, &given, err));
    else
        TRY(read_numbers(rows, (foreign_type){wide ? TOPS_INT64 : TOPS_INT32, false},
                         rows.count + 1, &given, err));
    *first = id_at(tensor_ids(given), 0);
    int64_t last = id_at(tensor_ids(given), rows.count);
    REQUIRE(*first >= 0 && last >= *first,
            "offsets must rise from 0 or more, but go from %" PRId64 " to %" PRId64, *first, last);
    TRY(ids_map_constant(IDS_SUBTRACT, given, *first, TOPS_INT64, &bounds, err));
    return offsets_from_bounds(bounds, "offsets", bounds->on, last - *first, index_dtype, out, err);
}

/* ---- Flat types ---- */

/* Dates, times and durations are counts of their unit. */
static bool number_type(const char *format, foreign_type *type)
{
    static const struct {
        const char *prefix;
        foreign_type type;
    } others[] = {{"S", {TOPS_INT16, true}},    {"I", {TOPS_INT32, true}},
                  {"L", {TOPS_INT64, true}},    {"tdD", {TOPS_INT32, false}},
                  {"tts", {TOPS_INT32, false}}, {"ttm", {TOPS_INT32, false}},
                  {"td", {TOPS_INT64, false}},  {"tt", {TOPS_INT64, false}},
                  {"ts", {TOPS_INT64, false}},  {"tD", {TOPS_INT64, false}}};
    for (tops_dtype dtype = TOPS_INT8; dtype <= TOPS_FLOAT64; dtype++) {
        *type = (foreign_type){dtype, false};
        if (arrow_format(dtype) && strcmp(format, arrow_format(dtype)) == 0)
            return true;
    }
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        *type = others[i].type;
        if (strncmp(format, others[i].prefix, strlen(others[i].prefix)) == 0)
            return true;
    }
    return false;
}

static tops_status read_bools(arrow_rows rows, tops_tensor **out, tops_error *err)
{
    const char *bits;
    TRY(buffer_of(rows, 1, &bits, err));
    TRY(tensor_new(processor_cpu(), TOPS_BOOL, SHAPE(rows.count), out, err));
    char *flags = (*out)->data;
    for (int64_t row = 0, first = first_slot(rows); row < rows.count; row++)
        flags[row] = (char)bit_at(bits, first + row);
    return TOPS_OK;
}

static tops_status check_text(arrow_rows rows, const tops_strings *s, tops_error *err)
{
    for (int64_t row = 0; row < s->count; row++) {
        tops_text text = strings_at(s, row);
        if (text_valid_size(text) != text.size) {
            char name[48];
            (void)snprintf(name, sizeof name, "string %" PRId64, greatest(rows.first_row, 0) + row);
            return text_check(text, name, err);
        }
    }
    return TOPS_OK;
}

static tops_status read_strings(arrow_rows rows, bool wide, tops_strings **out, tops_error *err)
{
    OWNED offsets *ends = NULL;
    OWNED tops_tensor *bytes = NULL;
    OWNED tops_strings *s = NULL;
    int64_t first;
    const char *data = NULL;
    TRY(read_offsets(rows, wide, TOPS_INDEX_INT64, &ends, &first, err));
    if (ends->total > 0)
        TRY(buffer_of(rows, 2, &data, err));
    TRY(loan_tensor(rows.from, data ? data + first : NULL, (foreign_type){TOPS_UINT8, false},
                    SHAPE(ends->total), NULL, &bytes, err));
    TRY(strings_from_parts(bytes, ends->bounds, &s, err));
    TRY(check_text(rows, s, err));
    return GIVE(out, s);
}

/* A view holds a short string itself, and else says where it lies in the buffers from the third on.
 * The last buffer has the sizes of those. */
static tops_status viewed_text(arrow_rows rows, int64_t row, tops_text *text, tops_error *err)
{
    enum { LONGEST_INLINE = 12, OTHER_BUFFERS = 3 };
    struct {
        int32_t size, prefix, buffer, offset;
    } view;
    const char *views, *data, *sizes;
    TRY(buffer_of(rows, 1, &views, err));
    const char *place = views + (first_slot(rows) + row) * (int64_t)sizeof view;
    memcpy(&view, place, sizeof view);
    *text = (tops_text){place + sizeof view.size, view.size};
    if (view.size >= 0 && view.size <= LONGEST_INLINE)
        return TOPS_OK;

    int64_t buffers = rows.array->buffer_count, size = 0;
    if (view.buffer >= 0 && view.buffer < buffers - OTHER_BUFFERS) {
        TRY(buffer_of(rows, buffers - 1, &sizes, err));
        memcpy(&size, sizes + view.buffer * sizeof size, sizeof size);
    }
    REQUIRE(view.size > 0 && view.offset >= 0 && (int64_t)view.offset + view.size <= size,
            "string %" PRId64 " lies outside its buffer", row);
    TRY(buffer_of(rows, 2 + (int64_t)view.buffer, &data, err));
    text->bytes = data + view.offset;
    return TOPS_OK;
}

static tops_status read_string_views(arrow_rows rows, tops_strings **out, tops_error *err)
{
    OWNED tops_tensor *holder = NULL;
    tops_text *texts;
    TRY(tensor_host_array(rows.count, sizeof *texts, &holder, &texts, err));
    for (int64_t row = 0; row < rows.count; row++)
        TRY(viewed_text(rows, row, &texts[row], err));
    return tops_strings_from_texts(texts, rows.count, out, err);
}

/* ---- Nested types ---- */

static tops_status read_items(arrow_rows rows, int64_t start, int64_t count, tops_column *items,
                              tops_error *err)
{
    REQUIRE(rows.schema->child_count == 1 &&
                (count == 0 || (rows.array && rows.array->child_count == 1)),
            "a list must have one child");
    const arrow_array *child = count > 0 ? rows.array->children[0] : NULL;
    TRY(arrow_rows_read(
        (arrow_rows){rows.from, rows.schema->children[0], child, start, count, NONE}, items, err));
    REQUIRE(!items->strings, "a Ragged holds numbers, not strings; pass the flattened strings and "
                             "the lists' lengths apart");
    return TOPS_OK;
}

/* The items under one more level. */
static tops_status nest(offsets *level, const tops_column *items, tops_ragged **out,
                        tops_error *err)
{
    const tops_ragged *inner = items->ragged;
    if (!inner)
        return ragged_new(items->tensor, &level, 1, out, err);
    TRY(ragged_blank(inner->levels + 1, out, err));
    (*out)->values = tops_retain(inner->values);
    for (int i = 0; i <= inner->levels; i++)
        (*out)->level[i] = tops_retain(i == 0 ? level : inner->level[i - 1]);
    return TOPS_OK;
}

static tops_status read_lists(arrow_rows rows, bool wide, tops_ragged **out, tops_error *err)
{
    OWNED offsets *level = NULL;
    OWNED_COLUMN items = {0};
    int64_t first;
    TRY(read_offsets(rows, wide, TOPS_INDEX_DEFAULT, &level, &first, err));
    TRY(read_items(rows, first, level->total, &items, err));
    return nest(level, &items, out, err);
}

/* An axis of a tensor, or a level if there are lists inside. */
static tops_status read_fixed_lists(arrow_rows rows, int64_t size, tops_tensor **tensor,
                                    tops_ragged **ragged, tops_error *err)
{
    OWNED_COLUMN items = {0};
    REQUIRE(size >= 0 && first_slot(rows) + rows.count <= INT64_MAX / greatest(size, 1),
            "a list cannot have the size %" PRId64, size);
    int64_t total = rows.count * size;
    TRY(read_items(rows, first_slot(rows) * size, total, &items, err));
    if (items.tensor) {
        tops_shape shape;
        TRY(shape_splice(&items.tensor->shape, 0, 1, SHAPE(rows.count, size), &shape, err));
        return tensor_view(items.tensor, 0, items.tensor->dtype, &shape, tensor, err);
    }
    OWNED tops_tensor *bounds = NULL;
    OWNED offsets *level = NULL;
    TRY(ids_range(processor_cpu(), dtype_for_ids(total), rows.count + 1, size, &bounds, err));
    TRY(offsets_adopt(bounds, total, &level, err));
    return nest(level, &items, ragged, err);
}

/* ---- Any type ---- */

/* The values of a column, while it is being made. */
typedef struct {
    tops_tensor *tensor;
    tops_strings *strings;
    tops_ragged *ragged;
} value;

static tops_status decode(arrow_rows rows, foreign_type id_type, value *out, tops_error *err)
{
    OWNED tops_tensor *ids = NULL;
    OWNED_COLUMN entries = {0};
    const arrow_array *dictionary = rows.count > 0 ? rows.array->dictionary : NULL;
    TRY(read_numbers(rows, id_type, rows.count, &ids, err));
    TRY(arrow_rows_read((arrow_rows){rows.from, rows.schema->dictionary, dictionary, 0,
                                     dictionary ? dictionary->length : 0, NONE},
                        &entries, err));
    if (entries.tensor)
        return tops_tensor_take(entries.tensor, ids, 0, NULL, &out->tensor, err);
    if (entries.strings)
        return tops_strings_take(entries.strings, ids, NULL, &out->strings, err);
    return tops_ragged_take(entries.ragged, ids, &out->ragged, err);
}

static tops_status refuse_type(const char *format, tops_error *err)
{
    static const char *const names[][2] = {
        {"+s", "struct"},    {"+m", "map"},    {"+u", "union"},    {"+r", "run-end encoded"},
        {"+v", "list view"}, {"d", "decimal"}, {"ti", "interval"}, {"z", "binary"},
        {"Z", "binary"},     {"vz", "binary"}, {"w", "binary"}};
    const char *name = "unknown";
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strncmp(format, names[i][0], strlen(names[i][0])) == 0)
            name = names[i][1];
    return FAIL(TOPS_BAD_ARGUMENT,
                "tensorops has no value for Arrow's %s type (format %s); cast it, or leave it out",
                name, text_phrase(text_of(format)).text);
}

static tops_status read_value(arrow_rows rows, value *out, tops_error *err)
{
    const char *format = rows.schema->format;
    foreign_type type;
    if (number_type(format, &type))
        return rows.schema->dictionary ? decode(rows, type, out, err)
                                       : read_numbers(rows, type, rows.count, &out->tensor, err);
    if (strcmp(format, "b") == 0)
        return read_bools(rows, &out->tensor, err);
    if (strcmp(format, "u") == 0 || strcmp(format, "U") == 0)
        return read_strings(rows, format[0] == 'U', &out->strings, err);
    if (strcmp(format, "vu") == 0)
        return read_string_views(rows, &out->strings, err);
    if (strcmp(format, "+l") == 0 || strcmp(format, "+L") == 0)
        return read_lists(rows, format[1] == 'L', &out->ragged, err);
    if (strncmp(format, "+w:", 3) == 0)
        return read_fixed_lists(rows, strtoll(format + 3, NULL, 10), &out->tensor, &out->ragged,
                                err);
    /* The type that is inferred where there are no values, as in lists that are all empty. */
    if (strcmp(format, "n") == 0)
        return rows.count > 0
                   ? refuse_null(rows, 0, err)
                   : tensor_new(processor_cpu(), TOPS_FLOAT64, SHAPE(0), &out->tensor, err);
    return refuse_type(format, err);
}

tops_status arrow_rows_read(arrow_rows rows, tops_column *out, tops_error *err)
{
    const arrow_array *array = rows.array;
    REQUIRE(rows.count == 0 || (array && rows.count > 0 && array->offset >= 0 && rows.start >= 0 &&
                                rows.start <= array->length - rows.count),
            "%" PRId64 " items from position %" PRId64 " are named, but the array has %" PRId64,
            rows.count, rows.start, array ? array->length : 0);
    /* A union's first buffer is not a bitmap. */
    if (strncmp(rows.schema->format, "+u", 2) != 0)
        TRY(arrow_rows_check_nulls(rows, err));
    value made = {0};
    TRY(read_value(rows, &made, err));
    *out = (tops_column){.tensor = made.tensor, .strings = made.strings, .ragged = made.ragged};
    return TOPS_OK;
}
