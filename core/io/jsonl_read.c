/* Reads JSON Lines: Jansson parses each line, and its members go to the columns of their names. */
#include "io/json.h"
#include "io/neutral_locale.h"
#include "io/number_text.h"
#include "io/table.h"
#include "primitives/numbers.h"

/* A few bytes can add a column that every row lacks. This bounds the memory that they can cost. */
enum { FREE_GAPS = 1 << 22, MOST_GAPS_A_VALUE = 1000 };

typedef struct {
    object header;
    word_table *keys; /* all that the file has shown, of which `key_owner` holds the bytes */
    json_t *key_owner;
    int64_t values, gaps;
    column patched;
} jsonl_table;

static void jsonl_table_clear(void *self)
{
    jsonl_table *jsonl = self;
    tops_release(jsonl->keys);
    json_decref(jsonl->key_owner);
    column_free(&jsonl->patched);
}

/* ---- Values ---- */

static tops_status refuse(const table_column *c, const json_t *value, tops_error *err)
{
    static const char *const kinds[] = {
        [JSON_OBJECT] = "an object", [JSON_ARRAY] = "a list", [JSON_INTEGER] = "a number",
        [JSON_REAL] = "a number",    [JSON_TRUE] = "true",    [JSON_FALSE] = "false"};
    phrase found = json_is_string(value) ? text_phrase(json_text(value)) : (phrase){0};
    return table_column_refuse(c, *found.text ? found.text : kinds[json_typeof(value)], err);
}

/* Where text was asked for, any other value is given as its JSON. */
static tops_status add_text(table_column *c, const json_t *value, tops_error *err)
{
    if (json_is_string(value))
        return text_column_push(&c->text, json_text(value), err);
    if (!c->asked)
        return refuse(c, value, err);
    char number[NUMBER_TEXT_BYTES], *end = number;
    if (json_is_real(value))
        end = format_real(number, json_real_value(value), TOPS_FLOAT64);
    TRY(text_column_push(&c->text, text_between(number, end), err));
    return end == number ? json_print(value, &c->text.bytes, err) : TOPS_OK;
}

static tops_status add_scalar(table_column *c, const json_t *value, tops_error *err)
{
    if (json_is_null(value))
        return table_column_add_missing(c, text_of(""), err);
    if (json_is_string(value) && c->asked) {
        bool is_number;
        TRY(table_column_add_written(c, json_text(value), '.', &is_number, err));
        return is_number ? TOPS_OK : refuse(c, value, err);
    }
    if (!json_is_number(value) && !json_is_boolean(value))
        return refuse(c, value, err);

    if (c->content == HOLDS_BLANKS) {
        EXPECT(!json_is_boolean(value) || table_column_texts(c) == 0,
               "the column %s has missing values, which bool cannot hold; pass %s",
               text_phrase(c->result.name).text, table_column_option(c, "float64").text);
        TRY(table_column_start_numbers(c, json_is_boolean(value) ? TOPS_BOOL : TOPS_INT64, err));
    }
    if (!c->asked && json_is_boolean(value) != (c->dtype == TOPS_BOOL))
        return refuse(c, value, err);
    tops_scalar number = json_is_real(value)      ? real_scalar(json_real_value(value))
                         : json_is_integer(value) ? integer_scalar(json_integer_value(value))
                                                  : integer_scalar(json_is_true(value));
    return table_column_add_number(c, number, err);
}

/* Puts a level of lists where the column has had only missing values, which become empty lists. */
static tops_status deepen(tops_table_reader *table, table_column *c, const json_t *list,
                          tops_error *err)
{
    EXPECT(c->levels < MAX_LIST_DEPTH,
           "the lists in the column %s nest deeper than the limit of %d",
           text_phrase(c->result.name).text, MAX_LIST_DEPTH);
    bool has_numbers = c->content == HOLDS_NUMBERS && !c->asked;
    int64_t blanks = table_column_texts(c);
    if (c->asked && dtype_is_floating(c->dtype))
        for (; blanks * tops_dtype_bytes(c->dtype) < c->numbers.size; blanks++)
            has_numbers |= !isnan(number_at(c->numbers.data, c->dtype, blanks).real);
    else
        has_numbers |= c->numbers.size > 0;
    if (has_numbers || table->settled)
        return refuse(c, list, err);

    text_column_free(&c->text);
    column_free(&c->numbers);
    column *lengths = &c->lengths[c->levels++];
    for (int64_t i = 0; i < blanks; i++)
        TRY(COLUMN_PUSH(lengths, int64_t, 0));
    return TOPS_OK;
}

static tops_status add_nested(tops_table_reader *table, table_column *c, const json_t *value,
                              int depth, tops_error *err)
{
    if (depth == c->levels && json_is_array(value))
        TRY(deepen(table, c, value, err));
    if (depth == c->levels)
        return add_scalar(c, value, err);
    if (!json_is_array(value) && !json_is_null(value))
        return refuse(c, value, err);
    size_t length = json_array_size(value);
    TRY(COLUMN_PUSH(&c->lengths[depth], int64_t, (int64_t)length));
    for (size_t i = 0; i < length; i++)
        TRY(add_nested(table, c, json_array_get(value, i), depth + 1, err));
    return TOPS_OK;
}

static tops_status add_value(tops_table_reader *table, table_column *c, const json_t *value,
                             tops_error *err)
{
    if (c->content == HOLDS_BLANKS && c->levels == 0 && json_is_string(value))
        c->content = HOLDS_TEXT;
    return c->content == HOLDS_TEXT && !json_is_null(value) ? add_text(c, value, err)
                                                            : add_nested(table, c, value, 0, err);
}

/* ---- Rows ---- */

static tops_status add_gaps(tops_table_reader *table, table_column *c, int64_t count,
                            tops_error *err)
{
    jsonl_table *jsonl = table->format;
    jsonl->gaps += count;
    EXPECT(table->chosen || jsonl->gaps <= FREE_GAPS + MOST_GAPS_A_VALUE * jsonl->values,
           "the rows share too few keys to make a table: there are %" PRId64
           " so far; choose among them with columns",
           table_width(table));
    for (int64_t i = 0; i < count; i++)
        TRY(add_value(table, c, json_null(), err));
    return TOPS_OK;
}

static tops_status add_column(tops_table_reader *table, tops_text key, tops_error *err)
{
    EXPECT(!table->settled,
           "the key %s is in no earlier chunk; name it in dtypes, or leave it out of columns",
           text_phrase(key).text);
    TRY(table_add_column(table, key, err));
    return add_gaps(table, table_at(table, table_width(table) - 1), table->rows, err);
}

/* Keeps a key for the check of the options. Those not asked for serve only its message. */
static tops_status note_key(tops_table_reader *table, tops_text key, tops_error *err)
{
    enum { ENOUGH_TO_SHOW = 100 };
    jsonl_table *jsonl = table->format;
    if (word_table_find(jsonl->keys, key) != NONE ||
        (jsonl->keys->size >= ENOUGH_TO_SHOW && word_table_find(table->names, key) == NONE &&
         word_table_find(table->typed_names, key) == NONE))
        return TOPS_OK;
    json_t *copy = json_stringn_nocheck(key.bytes, key.size);
    TRY(json_push(jsonl->key_owner, copy, err));
    return word_table_add(jsonl->keys, json_text(copy), err);
}

static tops_status add_row(tops_table_reader *table, json_t *row, tops_error *err)
{
    jsonl_table *jsonl = table->format;
    for (void *member = json_object_iter(row); member;
         member = json_object_iter_next(row, member)) {
        tops_text key = text_of(json_object_iter_key(member));
        if (!table->chosen && word_table_find(table->names, key) == NONE)
            TRY(add_column(table, key, err));
        TRY(note_key(table, key, err));
        jsonl->values++;
    }
    for (int64_t i = 0; i < table_width(table); i++) {
        table_column *c = table_at(table, i);
        const json_t *value = json_object_getn(row, c->result.name.bytes, c->result.name.size);
        TRY(value ? add_value(table, c, value, err) : add_gaps(table, c, 1, err));
    }
    table->rows++;
    return TOPS_OK;
}

/* Python writes NaN, which JSON lacks, where others write null. */
static tops_status patch_nans(column *patched, tops_text *line, tops_error *err)
{
    patched->size = 0;
    TRY(column_reserve(patched, 2 * line->size, err));
    char *out = patched->data;
    bool in_string = false;
    for (const char *at = line->bytes, *end = at + line->size; at < end; at++) {
        if (!in_string && end - at >= 3 && memcmp(at, "NaN", 3) == 0) {
            out = mempcpy(out, "null", 4);
            at += 2;
            continue;
        }
        in_string ^= *at == '"';
        if (*at == '\\' && at + 1 < end)
            *out++ = *at++;
        *out++ = *at;
    }
    *line = text_between(patched->data, out);
    return TOPS_OK;
}

static tops_status fail_to_parse(const json_error_t *fault, tops_text line, tops_error *err)
{
    /* Jansson's message repeats the file's text, so it is quoted like that. */
    phrase reason = text_phrase(text_of(fault->text));
    EXPECT(json_error_code(fault) != json_error_numeric_overflow,
           "a number is too large for int64 or float64 (%s); write a long id as a string",
           reason.text);
    return FAIL(TOPS_BAD_FILE,
                "expected one JSON object on each line, found %s: %s at character %d",
                text_phrase(line).text, reason.text, fault->column);
}

static tops_status add_line(tops_table_reader *table, tops_text line, tops_error *err)
{
    jsonl_table *jsonl = table->format;
    while (line.size > 0 && is_ascii_space(line.bytes[line.size - 1]))
        line.size--;
    if (line.size == 0)
        return TOPS_OK;
    tops_text json = line;
    if (memmem(line.bytes, line.size, "NaN", 3))
        TRY(patch_nans(&jsonl->patched, &json, err));
    json_error_t fault;
    json_auto_t *row = NULL;
    TRY(json_try_parse(json, &row, &fault, err));
    if (!row)
        return fail_to_parse(&fault, line, err);
    EXPECT(json_is_object(row), "expected one JSON object on each line, found %s%s",
           json_is_array(row) ? "the list " : "", text_phrase(line).text);
    return add_row(table, row, err);
}

/* ---- Chunks ---- */

/* Lets the file's first lines choose the columns and their types, however short a chunk is. A fault
 * among them is reported when they are read. */
static tops_status survey(tops_table_reader *table, tops_error *err)
{
    tops_text rest;
    TRY(reader_peek(table->in, SURVEY_BYTES, &rest, err));
    const char *at = rest.bytes + text_mark_bytes(rest), *end = rest.bytes + rest.size;
    while (at < end && table->rows < SURVEY_ROWS) {
        int64_t size = (int64_t)strcspn(at, "\r\n");
        tops_status status = add_line(table, (tops_text){at, size}, err);
        if (status == TOPS_OUT_OF_MEMORY)
            return status;
        if (status != TOPS_OK)
            break;
        at += size + 1;
    }
    for (int64_t i = 0; i < table_width(table); i++)
        table_column_empty(table_at(table, i));
    table->rows = 0;
    return TOPS_OK;
}

/* A column that dtypes names is there from the first chunk, even if its key comes only later. */
static tops_status add_typed_columns(tops_table_reader *table, tops_error *err)
{
    for (int64_t i = 0; i < table->typed_names->size; i++) {
        tops_text name = table->typed_names->entries[i].text;
        if (!table->chosen && word_table_find(table->names, name) == NONE)
            TRY(add_column(table, name, err));
    }
    return TOPS_OK;
}

static tops_status read_rows(tops_table_reader *table, int64_t limit, tops_error *err)
{
    USE_NEUTRAL_LOCALE;
    const jsonl_table *jsonl = table->format;
    if (table->chunk_rows > 0 && !table->settled)
        TRY(survey(table, err));
    while (table->rows < limit) {
        tops_text line;
        TRY(reader_line(table->in, &line, err));
        if (!line.bytes) {
            reader_set_line(table->in, 0);
            if (jsonl->values > 0)
                TRY(table_check_names(table, jsonl->keys, err));
            break;
        }
        TRY(add_line(table, line, err));
    }
    return add_typed_columns(table, err);
}

tops_status tops_open_jsonl(const char *path, const tops_load_options *options,
                            const tops_table_options *choice, tops_table_reader **out,
                            tops_error *err)
{
    OWNED tops_table_reader *table = NULL;
    TRY(table_open(path, options, choice, &table, err));
    TRY(object_new(sizeof(jsonl_table), jsonl_table_clear, &table->format, err));
    table->read_rows = read_rows;
    jsonl_table *jsonl = table->format;
    TRY(json_give(&jsonl->key_owner, json_array(), err));
    TRY(word_table_new(0, &jsonl->keys, err));
    return GIVE(out, table);
}
