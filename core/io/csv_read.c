/* Reads csv: finds the layout, names the columns, surveys the first rows for their types, and then
 * goes back and reads every row once. */
#include "io/csv_batch.h"
#include "io/csv_cells.h"
#include "io/csv_layout.h"
#include "io/csv_names.h"
#include "io/table.h"

typedef struct {
    object header;
    csv_records *records;
    csv_batch *batch;
    tops_strings *missing_owner;
    word_table *missing;
    tops_tensor *field_memory;
    csv_field *fields;
    int64_t width;       /* of `fields` */
    int64_t least_width; /* up to the last that has a name */
    int64_t first_line;  /* of the header, or else of the first row; 0 if the names were given */
    int64_t rows;        /* in all chunks so far */
} csv_table;

static void csv_table_clear(void *self)
{
    csv_table *csv = self;
    tops_release(csv->records);
    tops_release(csv->batch);
    tops_release(csv->missing_owner);
    tops_release(csv->missing);
    tops_release(csv->field_memory);
}

/* ---- The names ---- */

/* Gives each field its column. Two may share a name only if neither is wanted. */
static tops_status connect_fields(tops_table_reader *table, const tops_strings *names,
                                  tops_error *err)
{
    csv_table *csv = table->format;
    OWNED word_table *in_file = NULL;
    TRY(word_table_new(names->count, &in_file, err));
    for (int64_t i = 0; i < names->count; i++) {
        tops_text name = strings_at(names, i);
        if (name.size == 0)
            continue;
        bool is_wanted = !table->chosen || word_table_find(table->names, name) != NONE;
        EXPECT(!is_wanted || word_table_find(in_file, name) == NONE,
               "two columns have the name %s; pass other names as header, with skip = %" PRId64
               ", or leave it out of columns",
               text_phrase(name).text, csv->first_line);
        TRY(word_table_add(in_file, name, err));
        if (!table->chosen)
            TRY(table_add_column(table, name, err));
        csv->least_width = i + 1;
    }
    TRY(table_check_names(table, in_file, err));

    csv->width = names->count;
    TRY(tensor_host_array(csv->width, sizeof(csv_field), &csv->field_memory, &csv->fields, err));
    for (int64_t i = 0; i < names->count; i++) {
        tops_text name = strings_at(names, i);
        int32_t position = word_table_find(table->names, name);
        csv->fields[i] = (csv_field){.column = position == NONE ? NULL : table_at(table, position),
                                     .must_be_empty = name.size == 0 && !table->chosen};
    }
    return TOPS_OK;
}

/* ---- The types ---- */

static tops_status set_notation(csv_table *csv, const tops_csv_options *options, tops_error *err)
{
    if (options->missing) {
        csv->missing_owner = tops_retain(options->missing);
        TRY(word_table_new(options->missing->count, &csv->missing, err));
        for (int64_t i = 0; i < options->missing->count; i++)
            TRY(word_table_add(csv->missing, strings_at(options->missing, i), err));
    }
    char point = options->dialect.decimal;
    if (!point && options->thousands == '.')
        point = ',';
    /* Between commas, a cell such as "1,5" is as likely a list as a number. */
    if (!point && (options->thousands == ',' || strcmp(csv->records->separator, ",") == 0))
        point = '.';
    for (csv_field *f = csv->fields; f < csv->fields + csv->width; f++) {
        f->missing = csv->missing;
        f->thousands = options->thousands;
        f->point = point;
        f->point_known = point != 0;
    }
    return TOPS_OK;
}

static tops_status survey(csv_table *csv, tops_error *err)
{
    enum { LEAST_ROWS = 3 };
    csv_records *r = csv->records;
    csv_place start = r->next;
    for (int rows = 0;
         rows < LEAST_ROWS || (rows < SURVEY_ROWS && r->next.offset - start.offset < SURVEY_BYTES);
         rows++) {
        tops_status status = csv_next_record(r, err);
        if (status != TOPS_OK && r->unreadable)
            return status;
        if (status != TOPS_OK || r->count == 0)
            break;
        for (int64_t i = 0; i < least(r->count, csv->width); i++)
            csv_field_survey(&csv->fields[i], &r->cells[i], r->line);
    }
    r->next = start;
    r->keeps_all = false;
    for (int64_t i = 0; i < csv->width; i++)
        if (csv->fields[i].column)
            TRY(csv_field_choose_type(&csv->fields[i], err));
    return TOPS_OK;
}

/* ---- The rows ---- */

static tops_status check_width(const csv_table *csv, tops_error *err)
{
    const csv_records *r = csv->records;
    int64_t extent = r->count;
    while (extent > csv->width && r->cells[extent - 1].text.size == 0)
        extent--;
    if (extent >= csv->least_width && extent <= csv->width)
        return TOPS_OK;
    phrase source = {"header names"};
    if (csv->first_line > 0)
        (void)snprintf(source.text, sizeof source.text, "line %" PRId64 " has", csv->first_line);
    bool may_be_decimals = extent > csv->width && strcmp(r->separator, ",") == 0;
    return FAIL(TOPS_BAD_FILE, "the row has %s, but %s %" PRId64 ", with the separator %s%s%s",
                COUNTED(extent, "cell"), source.text, csv->least_width,
                text_phrase(text_of(r->separator)).text,
                extent > csv->width ? "; a cell that holds the separator needs quotes" : "",
                may_be_decimals ? ", and decimal commas need decimal = \",\"" : "");
}

static tops_status add_row(csv_table *csv, tops_error *err)
{
    const csv_records *r = csv->records;
    if (r->count != csv->width)
        TRY(check_width(csv, err));
    for (int64_t i = 0, count = least(r->count, csv->width); i < count; i++) {
        csv_field *f = &csv->fields[i];
        if (f->column)
            TRY(csv_field_add(f, &r->cells[i], r->line, err));
        EXPECT(!f->must_be_empty || r->cells[i].text.size == 0,
               "found %s in column %" PRId64 ", which has no name; pass the names as header, or "
               "choose among the named ones with columns",
               text_phrase(r->cells[i].text).text, i + 1);
    }
    return TOPS_OK;
}

/* An early row of nothing but words may be the real header, or a row of units. */
static tops_status suggest_skip(const csv_table *csv, tops_status status, tops_error *err)
{
    enum { EARLY_ROWS = 8 };
    const csv_records *r = csv->records;
    if (status != TOPS_BAD_FILE || csv->rows >= EARLY_ROWS ||
        r->count < greatest(csv->least_width, 2))
        return status;
    for (int64_t i = 0; i < r->count; i++)
        if (r->cells[i].text.size > 0 && cell_look_of(r->cells[i].text) != CELL_WORDS)
            return status;
    tops_error cause = *err;
    return FAIL(status,
                "%.600s; if the header is this line, pass skip = %" PRId64
                ", and if the data start after it, skip = %" PRId64 " with the names as header",
                cause.message, r->line - 1, r->next.line - 1);
}

static tops_status add_rows(tops_table_reader *table, int64_t limit, tops_error *err)
{
    csv_table *csv = table->format;
    csv_records *r = csv->records;
    for (; table->rows < limit; table->rows++, csv->rows++) {
        int64_t ordinary;
        TRY(csv_batch_read(csv->batch, limit - table->rows - 1, &ordinary, err));
        table->rows += ordinary;
        csv->rows += ordinary;
        TRY(csv_next_record(r, err));
        if (r->count == 0)
            break;
        TRY(suggest_skip(csv, add_row(csv, err), err));
    }
    return csv_fields_check(csv->fields, csv->width, r->separator, &r->line, err);
}

static tops_status read_rows(tops_table_reader *table, int64_t limit, tops_error *err)
{
    const csv_table *csv = table->format;
    tops_status status = add_rows(table, limit, err);
    reader_set_line(table->in, csv->records->line);
    return status;
}

/* ---- Opening ---- */

static tops_status start(tops_table_reader *table, const tops_csv_options *options, tops_error *err)
{
    csv_table *csv = table->format;
    TRY(csv_records_new(table->in, options->dialect.encoding, &csv->records, err));
    csv->records->no_quotes = options->no_quotes;
    bool has_short_header;
    TRY(csv_find_layout(csv->records, options, &has_short_header, err));
    OWNED tops_strings *names = tops_retain(options->names);
    if (!names) {
        TRY(csv_read_names(csv->records, options, has_short_header, &names, err));
        csv->first_line = csv->records->line;
    }
    TRY(connect_fields(table, names, err));
    TRY(set_notation(csv, options, err));
    TRY(csv_batch_new(csv->records, csv->fields, csv->width, &csv->batch, err));
    return survey(csv, err);
}

tops_status tops_open_csv(const char *path, const tops_load_options *options,
                          const tops_table_options *choice, const tops_csv_options *csv_options,
                          tops_table_reader **out, tops_error *err)
{
    TRY(csv_check_dialect(&csv_options->dialect, err));
    REQUIRE(!csv_options->names ||
                (csv_options->dialect.no_header && csv_options->names->count > 0),
            "header must name at least one column, of a file that has no header of its own");
    char thousands = csv_options->thousands;
    REQUIRE(
        !thousands || (strchr(",. '", thousands) && thousands != csv_options->dialect.decimal),
        "thousands must be a comma, a point, a space or an apostrophe, and not the decimal mark");
    OWNED tops_table_reader *table = NULL;
    TRY(table_open(path, options, choice, &table, err));
    TRY(object_new(sizeof(csv_table), csv_table_clear, &table->format, err));
    table->read_rows = read_rows;

    const csv_table *csv = table->format;
    tops_status status = start(table, csv_options, err);
    reader_set_line(table->in, csv->records ? csv->records->line : 0);
    TRY(reader_conclude(table->in, status, err));
    return GIVE(out, table);
}
