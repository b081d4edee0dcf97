/* Writes csv so that it reads back unchanged, and so that text stays text in a spreadsheet. */
#include "io/csv_cells.h"
#include "io/csv_records.h"
#include "io/number_text.h"
#include "io/table.h"
#include "io/writer.h"
#include "primitives/numbers.h"

enum { BATCH_BYTES = 1 << 16 };

typedef struct {
    tops_text separator;
    char decimal;
    bool escape;
    bool needs_quotes[256];
    recoder *encoder;
    const char *encoding;
    column text, encoded; /* rows that are yet to go out */
} csv_output;

static void csv_output_free(csv_output *o)
{
    tops_release(o->encoder);
    column_free(&o->text);
    column_free(&o->encoded);
}

/* ---- Checks ---- */

static tops_status check_columns(const host_table *table, bool has_header, tops_error *err)
{
    for (const tops_column *c = table->columns; c < table->columns + table->count; c++) {
        phrase name = text_phrase(c->name);
        REQUIRE(!c->ragged,
                "the column %s is a Ragged, but a cell holds one value; save it as jsonl",
                name.text);
        REQUIRE(!c->tensor || c->tensor->shape.ndim == 1,
                "the column %s is %s, but a cell holds one value; save it as jsonl", name.text,
                tensor_phrase(c->tensor).text);
        REQUIRE(!has_header || (c->name.size > 0 && !memchr(c->name.bytes, 0, c->name.size)),
                "a header cannot hold the name %s", name.text);
        for (int64_t row = 0; c->strings && row < table->rows; row++) {
            tops_text text = strings_at(c->strings, row);
            REQUIRE(text.size == 0 || !memchr(text.bytes, 0, text.size),
                    "row %" PRId64 " of the column %s has a zero byte; save it as jsonl", row,
                    name.text);
        }
    }
    return TOPS_OK;
}

static tops_status set_dialect(csv_output *o, const tops_csv_dialect *dialect, tops_error *err)
{
    TRY(csv_check_dialect(dialect, err));
    o->decimal = dialect->decimal ? dialect->decimal : '.';
    const char *usual = dialect->prefers_tabs ? "\t" : o->decimal == ',' ? ";" : ",";
    const char *separator = dialect->separator ? dialect->separator : usual;
    REQUIRE(!strpbrk(separator, "0123456789+-aefin'") && !strchr(separator, o->decimal),
            "the separator %s could be taken for part of a cell, such as a number",
            text_phrase(text_of(separator)).text);
    o->separator = text_of(separator);
    /* Whatever a program that has to guess the separator might take for one. */
    for (const char *at = "\"\r\n,;\t|"; *at; at++)
        o->needs_quotes[(unsigned char)*at] = true;
    for (const char *at = separator; *at; at++)
        o->needs_quotes[(unsigned char)*at] = true;
    o->encoding = dialect->encoding;
    return o->encoding ? recoder_new("UTF-8", o->encoding, &o->encoder, err) : TOPS_OK;
}

/* ---- Cells ---- */

static bool needs_quotes(const csv_output *o, tops_text text)
{
    for (int64_t i = 0; i < text.size; i++)
        if (o->needs_quotes[(unsigned char)text.bytes[i]] ||
            (i > 0 && text.bytes[i] == ':' && text.bytes[i - 1] == ':'))
            return true;
    return text.size == 0 || cell_trimmed(text).size < text.size ||
           text_starts_with(text, BYTE_ORDER_MARK) || text_starts_with(text, "sep=");
}

static tops_status put_text(csv_output *o, tops_text text, tops_error *err)
{
    TRY(column_reserve(&o->text, 2 * text.size + 3, err));
    char *at = o->text.data + o->text.size;
    bool quoted = needs_quotes(o, text);
    if (quoted)
        *at++ = '"';
    if (o->escape && cell_needs_escape(text))
        *at++ = '\'';
    for (int64_t i = 0; i < text.size; i++)
        if ((*at++ = text.bytes[i]) == '"')
            *at++ = '"';
    if (quoted)
        *at++ = '"';
    o->text.size = at - o->text.data;
    return TOPS_OK;
}

static tops_status put_number(csv_output *o, const tops_tensor *x, int64_t row, tops_error *err)
{
    TRY(column_reserve(&o->text, NUMBER_TEXT_BYTES, err));
    char *start = o->text.data + o->text.size, *end = format_element(start, x->data, x->dtype, row);
    char *point = o->decimal != '.' ? memchr(start, '.', end - start) : NULL;
    if (point)
        *point = o->decimal;
    o->text.size += end - start;
    return TOPS_OK;
}

static bool is_missing(const tops_column *c, int64_t row)
{
    return c->tensor && isnan(number_at(c->tensor->data, c->tensor->dtype, row).real);
}

/* ---- Rows ---- */

static tops_status end_cell(csv_output *o, bool is_last, tops_error *err)
{
    tops_text end = is_last ? text_of("\n") : o->separator;
    return column_append(&o->text, end.bytes, end.size, err);
}

static tops_status put_row(csv_output *o, const host_table *table, int64_t row, tops_error *err)
{
    /* NaN is an empty cell, except where that would be lost: in a blank row, or among spaces. */
    int64_t missing = 0;
    while (missing < table->count && is_missing(&table->columns[missing], row))
        missing++;
    bool spells_nan = missing == table->count || o->separator.bytes[0] == ' ';
    for (int64_t i = 0; i < table->count; i++) {
        const tops_column *c = &table->columns[i];
        if (c->strings)
            TRY(put_text(o, strings_at(c->strings, row), err));
        else if (spells_nan || !is_missing(c, row))
            TRY(put_number(o, c->tensor, row, err));
        TRY(end_cell(o, i + 1 == table->count, err));
    }
    return TOPS_OK;
}

static tops_status flush(csv_output *o, writer *out, tops_error *err)
{
    const column *bytes = &o->text;
    if (bytes->size == 0)
        return TOPS_OK;
    if (o->encoder) {
        int64_t used, size = 1;
        o->encoded.size = 0;
        TRY(recoder_append(o->encoder, (tops_text){bytes->data, bytes->size}, &o->encoded, &used,
                           err));
        while (used + size < bytes->size && !starts_character(bytes->data[used + size]))
            size++;
        REQUIRE(used == bytes->size, "the encoding %s has no %s",
                text_phrase(text_of(o->encoding)).text,
                text_phrase((tops_text){bytes->data + used, size}).text);
        bytes = &o->encoded;
    }
    TRY(writer_bytes(out, bytes->data, bytes->size, err));
    o->text.size = 0;
    return TOPS_OK;
}

static tops_status write_table(csv_output *o, const host_table *table, bool has_header, writer *out,
                               tops_error *err)
{
    for (int64_t i = 0; has_header && i < table->count; i++) {
        TRY(put_text(o, table->columns[i].name, err));
        TRY(end_cell(o, i + 1 == table->count, err));
    }
    TRY(check_line_bytes(o->text.size, "line", 1, err));
    for (int64_t row = 0; row < table->rows; row++) {
        int64_t start = o->text.size;
        TRY(put_row(o, table, row, err));
        TRY(check_line_bytes(o->text.size - start, "row", row, err));
        if (o->text.size >= BATCH_BYTES)
            TRY(flush(o, out, err));
    }
    return flush(o, out, err);
}

tops_status tops_save_csv(const char *path, const tops_column *columns, int64_t count,
                          const tops_csv_dialect *dialect, bool escape, tops_error *err)
{
    __attribute__((cleanup(csv_output_free))) csv_output o = {.escape = escape};
    OWNED host_table *table = NULL;
    OWNED writer *out = NULL;
    TRY(set_dialect(&o, dialect, err));
    TRY(host_table_new(columns, count, &table, err));
    TRY(check_columns(table, !dialect->no_header, err));
    o.needs_quotes[' '] |= count == 1; /* with no separator in sight, a space may pass for one */
    TRY(writer_open(path, &out, err));
    return writer_conclude(out, write_table(&o, table, !dialect->no_header, out, err), err);
}
