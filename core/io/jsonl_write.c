/* Writes JSON Lines. Jansson writes the strings; its numbers would have 17 digits where 2 do. */
#include "io/json.h"
#include "io/number_text.h"
#include "io/table.h"
#include "io/writer.h"
#include "ops/ragged.h"
#include "primitives/numbers.h"

static tops_status check_columns(const host_table *table, tops_error *err)
{
    for (const tops_column *c = table->columns; c < table->columns + table->count; c++) {
        REQUIRE(c->name.size == 0 || !memchr(c->name.bytes, 0, c->name.size),
                "the name %s has a zero byte", text_phrase(c->name).text);
        const tops_tensor *x = c->ragged ? c->ragged->values : c->tensor;
        REQUIRE(!c->ragged || c->ragged->levels + x->shape.ndim - 1 <= MAX_LIST_DEPTH,
                "the lists in the column %s would nest deeper than the limit of %d; save it as "
                "safetensors",
                text_phrase(c->name).text, MAX_LIST_DEPTH);
        for (int64_t i = 0; x && dtype_is_floating(x->dtype) && i < x->count; i++)
            REQUIRE(
                !isinf(number_at(x->data, x->dtype, i).real),
                "the column %s has an infinity, which JSON lacks; save it as csv or safetensors",
                text_phrase(c->name).text);
    }
    return TOPS_OK;
}

static tops_status put(column *line, const char *text, tops_error *err)
{
    return column_append(line, text, (int64_t)strlen(text), err);
}

static tops_status put_string(column *line, tops_text text, tops_error *err)
{
    json_auto_t *string = json_stringn_nocheck(text.size > 0 ? text.bytes : "", text.size);
    return json_print(string, line, err);
}

static tops_status put_number(column *line, const tops_tensor *x, int64_t position, tops_error *err)
{
    tops_scalar value = number_at(x->data, x->dtype, position);
    if (x->dtype == TOPS_BOOL || isnan(value.real))
        return put(line, isnan(value.real) ? "null" : value.integer ? "true" : "false", err);
    TRY(column_reserve(line, NUMBER_TEXT_BYTES, err));
    line->size = format_element(line->data + line->size, x->data, x->dtype, position) - line->data;
    return TOPS_OK;
}

/* Item `position` at a depth that counts a ragged's levels and then the values' further axes. */
static tops_status put_nested(column *line, const tops_column *c, int depth, int64_t position,
                              tops_error *err)
{
    const tops_tensor *x = c->ragged ? c->ragged->values : c->tensor;
    int levels = c->ragged ? c->ragged->levels : 0, axis = depth - levels + 1;
    if (axis == x->shape.ndim)
        return put_number(line, x, position, err);
    int64_t start, stop;
    if (depth < levels) {
        id_array bounds = tensor_ids(c->ragged->level[depth]->bounds);
        start = id_at(bounds, position);
        stop = id_at(bounds, position + 1);
    } else {
        start = position * x->shape.sizes[axis];
        stop = start + x->shape.sizes[axis];
    }
    TRY(put(line, "[", err));
    for (int64_t i = start; i < stop; i++) {
        TRY(put(line, i > start ? "," : "", err));
        TRY(put_nested(line, c, depth + 1, i, err));
    }
    return put(line, "]", err);
}

/* What goes before each column's value: {"first": and then ,"second": and so on. */
static tops_status spell_keys(const host_table *table, tops_strings **out, tops_error *err)
{
    GROWING_TEXT text_column keys = {0};
    for (int64_t i = 0; i < table->count; i++) {
        TRY(text_column_push(&keys, text_of(i == 0 ? "{" : ","), err));
        TRY(put_string(&keys.bytes, table->columns[i].name, err));
        TRY(put(&keys.bytes, ":", err));
    }
    return text_column_finish(&keys, out, err);
}

static tops_status write_table(const host_table *table, writer *out, tops_error *err)
{
    OWNED tops_strings *keys = NULL;
    GROWING column line = {0};
    TRY(spell_keys(table, &keys, err));
    for (int64_t row = 0; row < table->rows; row++) {
        line.size = 0;
        for (int64_t i = 0; i < table->count; i++) {
            const tops_column *c = &table->columns[i];
            tops_text key = strings_at(keys, i);
            TRY(column_append(&line, key.bytes, key.size, err));
            TRY(c->strings ? put_string(&line, strings_at(c->strings, row), err)
                           : put_nested(&line, c, 0, row, err));
        }
        TRY(put(&line, "}\n", err));
        TRY(check_line_bytes(line.size - 1, "line", row + 1, err));
        TRY(writer_bytes(out, line.data, line.size, err));
    }
    return TOPS_OK;
}

tops_status tops_save_jsonl(const char *path, const tops_column *columns, int64_t count,
                            tops_error *err)
{
    OWNED host_table *table = NULL;
    OWNED writer *out = NULL;
    TRY(host_table_new(columns, count, &table, err));
    TRY(check_columns(table, err));
    TRY(writer_open(path, &out, err));
    return writer_conclude(out, write_table(table, out, err), err);
}
