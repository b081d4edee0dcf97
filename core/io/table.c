#include "io/table.h"

#include <stdlib.h>

/* ---- Reading ---- */

static void table_clear(void *self)
{
    tops_table_reader *table = self;
    for (int64_t i = 0; i < table_width(table); i++)
        table_column_free(table_at(table, i));
    column_free(&table->columns);
    column_free(&table->types);
    tops_release(table->names);
    tops_release(table->typed_names);
    tops_release(table->typed);
    tops_release(table->format);
    tops_release(table->in);
}

tops_status table_add_column(tops_table_reader *table, tops_text name, tops_error *err)
{
    EXPECT(table_width(table) < MAX_COLUMNS, "the table has more than the limit of %d columns",
           MAX_COLUMNS);
    TRY(column_append(&table->columns, &(table_column){0}, sizeof(table_column), err));
    table_column *c = table_at(table, table_width(table) - 1);
    char *copy = malloc(name.size + 1);
    if (!copy)
        return FAIL(TOPS_OUT_OF_MEMORY, "out of memory on cpu");
    c->result.name = (tops_text){memcpy(copy, name.bytes, name.size), name.size};
    if (table->types.size > 0) {
        int32_t position = table->typed ? word_table_find(table->typed_names, name) : 0;
        if (position != NONE)
            table_column_ask(c, ((const int32_t *)table->types.data)[position]);
    }
    return word_table_add(table->names, c->result.name, err);
}

static tops_status take_types(tops_table_reader *table, const tops_table_options *choice,
                              tops_error *err)
{
    table->typed = tops_retain(choice->typed);
    int64_t count = choice->typed ? choice->typed->count : choice->types != NULL;
    TRY(word_table_new(count, &table->typed_names, err));
    for (int64_t i = 0; i < count; i++) {
        int32_t type = choice->types[i];
        if (type != TOPS_COLUMN_OF_STRINGS) {
            TRY(dtype_check(type, err));
            REQUIRE(!dtype_is_complex(type), "dtypes names %s, but a table holds real numbers",
                    tops_dtype_name(type));
        }
        TRY(COLUMN_PUSH(&table->types, int32_t, type));
        if (choice->typed)
            TRY(word_table_add(table->typed_names, strings_at(choice->typed, i), err));
    }
    return TOPS_OK;
}

static tops_status take_choice(tops_table_reader *table, const tops_strings *names, tops_error *err)
{
    table->chosen = true;
    REQUIRE(names->count > 0, "columns must name at least one column");
    for (int64_t i = 0; i < names->count; i++) {
        tops_text name = strings_at(names, i);
        REQUIRE(word_table_find(table->names, name) == NONE, "columns names %s twice",
                text_phrase(name).text);
        TRY(table_add_column(table, name, err));
    }
    return TOPS_OK;
}

tops_status table_open(const char *path, const tops_load_options *options,
                       const tops_table_options *choice, tops_table_reader **out, tops_error *err)
{
    REQUIRE(choice->chunk_rows >= 0, "rows must not be negative, got %" PRId64, choice->chunk_rows);
    OWNED tops_table_reader *table = NULL;
    TRY(object_new(sizeof *table, table_clear, &table, err));
    table->device = options->device;
    table->chunk_rows = choice->chunk_rows;
    TRY(word_table_new(0, &table->names, err));
    TRY(take_types(table, choice, err));
    if (choice->columns)
        TRY(take_choice(table, choice->columns, err));
    TRY(reader_open(path, options, &table->in, err));
    return GIVE(out, table);
}

/* The names, quoted, as far as they fit. */
static phrase names_phrase(const word_table *names)
{
    static const char more[] = ", ...";
    phrase said = {"none"};
    char *at = said.text;
    for (int64_t i = 0; i < names->size; i++) {
        phrase name = text_phrase(names->entries[i].text);
        if (at + strlen(name.text) + 2 * sizeof more > said.text + sizeof said.text) {
            (void)stpcpy(at, more);
            break;
        }
        at = stpcpy(stpcpy(at, i > 0 ? ", " : ""), name.text);
    }
    return said;
}

static tops_status check_named(const word_table *named, const char *option,
                               const word_table *in_file, tops_error *err)
{
    for (int64_t i = 0; i < named->size; i++)
        REQUIRE(word_table_find(in_file, named->entries[i].text) != NONE,
                "%s names %s, but the file's columns are %s", option,
                text_phrase(named->entries[i].text).text, names_phrase(in_file).text);
    return TOPS_OK;
}

tops_status table_check_names(const tops_table_reader *table, const word_table *in_file,
                              tops_error *err)
{
    if (table->chosen)
        TRY(check_named(table->names, "columns", in_file, err));
    return check_named(table->typed_names, "dtypes", in_file, err);
}

static tops_status read_chunk(tops_table_reader *table, tops_error *err)
{
    for (int64_t i = 0; i < table_width(table); i++)
        table_column_empty(table_at(table, i));
    table->rows = 0;
    TRY(table->read_rows(table, table->chunk_rows > 0 ? table->chunk_rows : INT64_MAX, err));
    for (int64_t i = 0; i < table_width(table); i++)
        TRY(table_column_finish(table_at(table, i), table->device, err));
    table->settled = true;
    return TOPS_OK;
}

tops_status tops_table_read(tops_table_reader *table, int64_t *rows, tops_error *err)
{
    if (table->status == TOPS_OK)
        table->status =
            reader_conclude(table->in, read_chunk(table, &table->failure), &table->failure);
    if (table->status != TOPS_OK)
        *err = table->failure;
    *rows = table->rows;
    return table->status;
}

const tops_column *tops_table_column(const tops_table_reader *table, int64_t position)
{
    return is_outside(position, table_width(table)) ? NULL : &table_at(table, position)->result;
}

/* ---- Writing ---- */

static void host_table_clear(void *self)
{
    host_table *table = self;
    for (int64_t i = 0; i < table->count; i++) {
        tops_release(table->columns[i].tensor);
        tops_release(table->columns[i].strings);
        tops_release(table->columns[i].ragged);
    }
}

static tops_status bring_to_host(const tops_column *c, tops_column *host, int64_t *rows,
                                 tops_error *err)
{
    phrase name = text_phrase(c->name);
    TRY(text_check(c->name, "a column's name", err));
    REQUIRE(!!c->tensor + !!c->strings + !!c->ragged == 1, "the column %s must have one value",
            name.text);
    host->name = c->name;
    if (c->strings) {
        *rows = c->strings->count;
        return SHARE(&host->strings, c->strings);
    }
    const tops_tensor *values = c->ragged ? tops_ragged_values(c->ragged) : c->tensor;
    REQUIRE(!dtype_is_complex(values->dtype),
            "the column %s is %s; save its real and imaginary parts as two columns", name.text,
            tops_dtype_name(values->dtype));
    REQUIRE(values->shape.ndim > 0, "the column %s has no axes, and so no rows", name.text);
    *rows = c->ragged ? tops_ragged_count(c->ragged) : values->shape.sizes[0];
    return c->ragged ? tops_ragged_to(c->ragged, TOPS_CPU, (tops_ragged **)&host->ragged, err)
                     : tops_tensor_to(values, TOPS_CPU, (tops_tensor **)&host->tensor, err);
}

tops_status host_table_new(const tops_column *columns, int64_t count, host_table **out,
                           tops_error *err)
{
    REQUIRE(count > 0 && count <= MAX_COLUMNS, "a table must have 1 to %d columns, got %" PRId64,
            MAX_COLUMNS, count);
    OWNED host_table *table = NULL;
    OWNED word_table *names = NULL;
    TRY(object_new(sizeof *table + count * sizeof *columns, host_table_clear, &table, err));
    TRY(word_table_new(count, &names, err));
    table->count = count;
    for (int64_t i = 0; i < count; i++) {
        int64_t rows;
        TRY(bring_to_host(&columns[i], &table->columns[i], &rows, err));
        TRY(word_table_add(names, columns[i].name, err));
        REQUIRE(names->size > i, "two columns have the name %s", text_phrase(columns[i].name).text);
        REQUIRE(i == 0 || rows == table->rows,
                "the column %s has %" PRId64 " rows, but %s has %" PRId64,
                text_phrase(columns[i].name).text, rows, text_phrase(columns[0].name).text,
                table->rows);
        table->rows = rows;
    }
    return GIVE(out, table);
}
