#include "io/csv_layout.h"

#include "io/csv_cells.h"
#include "io/table.h"

enum { SAMPLE_ROWS = 64, LEAST_SAMPLE_ROWS = 3 };

/* The usual ones come first. The rest turn up inside cells too often to compete with them. */
static const char *const separators[] = {",", ";", "\t", "|", "::"};
enum {
    COMMA,
    SEMICOLON,
    TAB,
    USUAL_SEPARATORS,
    SEPARATORS = sizeof separators / sizeof *separators
};

typedef struct {
    csv_place place; /* reading from here gives the row */
    int64_t line;
    int64_t cells;
    int64_t extent; /* the cells up to the last that is not empty */
    int64_t filled, numbers, quoted;
    bool starts_quoted;
    bool has_stray_quote; /* as when a quoted cell is cut by the wrong separator */
} row_shape;

/* The first rows, as one separator would cut them. */
typedef struct {
    const char *separator;
    bool has_header;
    int count;
    row_shape rows[SAMPLE_ROWS];
} sample;

static row_shape shape_of(const csv_records *r, csv_place place)
{
    row_shape row = {.place = place, .line = r->line, .cells = r->count};
    row.starts_quoted = r->cells[0].quoted;
    for (int64_t i = 0; i < r->count; i++) {
        if (r->cells[i].text.size == 0)
            continue;
        cell_look look = cell_look_of(r->cells[i].text);
        row.extent = i + 1;
        row.filled++;
        row.quoted += r->cells[i].quoted;
        row.has_stray_quote |=
            !r->cells[i].quoted && memchr(r->cells[i].text.bytes, '"', r->cells[i].text.size);
        row.numbers += look == CELL_INTEGER || look == CELL_REAL;
    }
    return row;
}

/* A malformed row ends the sample: the fault may be the separator's. */
static tops_status take_sample(csv_records *r, const char *separator, bool has_header, sample *s,
                               tops_error *err)
{
    csv_place start = r->next;
    *s = (sample){.separator = separator, .has_header = has_header};
    csv_set_separator(r, separator);
    while (s->count < LEAST_SAMPLE_ROWS ||
           (s->count < SAMPLE_ROWS && r->next.offset - start.offset < SURVEY_BYTES)) {
        csv_place place = r->next;
        tops_status status = csv_next_record(r, err);
        if (status != TOPS_OK && r->unreadable)
            return status;
        if (status != TOPS_OK || r->count == 0)
            break;
        s->rows[s->count++] = shape_of(r, place);
    }
    r->next = start;
    return TOPS_OK;
}

static bool fits(const row_shape *first, const row_shape *row)
{
    return row->extent <= first->cells && row->cells >= first->extent;
}

static int misfits_after(const sample *s, int first)
{
    int misfits = 0;
    for (int i = first + 1; i < s->count; i++)
        misfits += !fits(&s->rows[first], &s->rows[i]);
    return misfits;
}

/* Whether a table of several columns could start at this row. */
static bool starts_table(const sample *s, int first)
{
    if (first >= s->count)
        return false;
    const row_shape *row = &s->rows[first];
    int later = s->count - first - 1;
    return (s->has_header ? row->extent : row->cells) > 1 && (later == 0 || fits(row, row + 1)) &&
           2 * misfits_after(s, first) <= later;
}

/* ---- A table at the top ---- */

/* Counts the rows that do not fit, and to break a tie those with stray quotes. */
static int demerits(const sample *s)
{
    int sum = misfits_after(s, 0) * (SAMPLE_ROWS + 1);
    for (int i = 0; i < s->count; i++)
        sum += s->rows[i].has_stray_quote;
    return sum;
}

static tops_status choose_among(const sample *samples, int count, const sample **choice,
                                tops_error *err)
{
    const sample *best = NULL, *rival = NULL;
    for (const sample *s = samples; s < samples + count; s++) {
        if (!starts_table(s, 0))
            continue;
        int lead = best ? demerits(best) - demerits(s) : 1;
        if (lead > 0) {
            best = s;
            rival = NULL;
        } else if (lead == 0) {
            rival = s;
        }
    }
    EXPECT(!rival, "the cells could be separated by %s or by %s; pass one of them as separator",
           text_phrase(text_of(best->separator)).text, text_phrase(text_of(rival->separator)).text);
    *choice = best;
    return TOPS_OK;
}

/* ---- A header without a cell for the row names ---- */

static bool is_one_name_short(const sample *s)
{
    const row_shape *names = &s->rows[0];
    for (int i = 1; i < s->count; i++)
        if (s->rows[i].cells != names->cells + 1)
            return false;
    return s->count > 1 && names->cells > 1 && names->filled == names->cells;
}

static bool is_quoted_as_by_r(const sample *s)
{
    for (int i = 1; i < s->count; i++)
        if (!s->rows[i].starts_quoted)
            return false;
    return s->rows[0].quoted == s->rows[0].cells;
}

static tops_status find_short_header(csv_records *r, bool surely_header, const sample *samples,
                                     int count, const sample **choice, tops_error *err)
{
    for (const sample *s = samples; s < samples + count; s++) {
        /* Among commas, a cell too many is more likely a decimal comma. */
        if (!is_one_name_short(s) || (strcmp(s->separator, ",") == 0 && !is_quoted_as_by_r(s)))
            continue;
        if (surely_header || is_quoted_as_by_r(s)) {
            *choice = s;
            return TOPS_OK;
        }
        const row_shape *row = &s->rows[1];
        r->line = s->rows[0].line;
        EXPECT(s->count < LEAST_SAMPLE_ROWS,
               "this line has %" PRId64 " cells, but the rows have %" PRId64
               "; pass header = true if they start with row names, as R writes them, or skip = "
               "%" PRId64 " if this is a title",
               s->rows[0].cells, row->cells, row->line - 1);
    }
    return TOPS_OK;
}

/* ---- A table further down ---- */

/* The row of a header that has other lines above it, or NONE. */
static int late_header(const sample *s)
{
    for (int i = 1; i + 1 < s->count; i++) {
        const row_shape *row = &s->rows[i];
        if (starts_table(s, i))
            return row->numbers < row->filled && row->extent != s->rows[0].extent ? i : NONE;
    }
    return NONE;
}

/* Lines of one cell, then a row of names, then numbers: the lines can only be a title. */
static bool is_under_plain_title(const sample *s, int header)
{
    for (int i = 0; i < header; i++)
        if (s->rows[i].filled > 1)
            return false;
    return s->rows[header].numbers == 0 && s->rows[header + 1].numbers > 0;
}

static tops_status pass_title(csv_records *r, const sample *samples, int count,
                              const sample **choice, tops_error *err)
{
    /* Decimal commas make a table too, but one that starts later than the true header. */
    const sample *best = NULL;
    int header = NONE;
    for (const sample *s = samples; s < samples + count; s++) {
        int row = late_header(s);
        if (row == NONE || (s - samples >= USUAL_SEPARATORS && !is_under_plain_title(s, row)))
            continue;
        if (!best || s->rows[row].line < best->rows[header].line) {
            best = s;
            header = row;
        }
    }
    if (!best)
        return TOPS_OK;
    const row_shape *names = &best->rows[header];
    r->line = best->rows[0].line;
    EXPECT(is_under_plain_title(best, header),
           "this line does not fit the %" PRId64 " columns from line %" PRId64
           " on; pass skip = %" PRId64
           " if the header is there, under a title, or skip = 0 if it is here",
           names->extent, names->line, names->line - 1);
    r->next = names->place;
    *choice = best;
    return TOPS_OK;
}

/* ---- No clear table ---- */

static const sample *widest(const sample *samples, int count, const sample *usual)
{
    const sample *best = usual;
    for (const sample *s = samples; s < samples + count; s++)
        if (s->rows[0].cells > greatest(best->rows[0].cells, 1))
            best = s;
    return best;
}

/* Columns between spaces would pass for one column of text, and their numbers with them. */
static tops_status check_not_spaced(csv_records *r, tops_error *err)
{
    sample s;
    TRY(take_sample(r, " ", false, &s, err));
    if (s.count < 2 || !starts_table(&s, 0))
        return TOPS_OK;
    bool is_regular = s.count >= LEAST_SAMPLE_ROWS && misfits_after(&s, 0) == 0;
    for (int i = 1; i < s.count; i++)
        if (s.rows[i].filled < 2 || s.rows[i].numbers < (is_regular ? 1 : s.rows[i].filled))
            return TOPS_OK;
    r->line = s.rows[1].line;
    return FAIL(TOPS_BAD_FILE,
                "found numbers set off by nothing but spaces; pass separator = \" \" "
                "if they are columns, or \",\" if they are one");
}

/* ---- The whole search ---- */

static tops_status skip_lines(csv_records *r, int64_t count, tops_error *err)
{
    r->keeps_all = false;
    tops_text line = text_of("");
    while (line.bytes && r->next.line <= count)
        TRY(csv_next_line(r, &line, err));
    r->keeps_all = true;
    return TOPS_OK;
}

/* Excel's way to name the separator is a first line such as "sep=;". */
static tops_status read_separator_line(csv_records *r, char *separator, tops_error *err)
{
    static const char key[] = "sep=";
    csv_place start = r->next;
    tops_text line;
    TRY(csv_next_line(r, &line, err));
    if (line.size == sizeof key && memcmp(line.bytes, key, strlen(key)) == 0 &&
        line.bytes[strlen(key)] != '"')
        *separator = line.bytes[strlen(key)];
    else
        r->next = start;
    return TOPS_OK;
}

static tops_status choose(csv_records *r, const tops_csv_options *options, const sample *samples,
                          int count, const sample **choice, bool *has_short_header, tops_error *err)
{
    const tops_csv_dialect *dialect = &options->dialect;
    int usual = count == 1                ? 0
                : dialect->prefers_tabs   ? TAB
                : dialect->decimal == ',' ? SEMICOLON
                                          : COMMA;
    r->line = samples[usual].rows[0].line;
    if (usual != COMMA && starts_table(&samples[usual], 0))
        *choice = &samples[usual];
    if (!*choice)
        TRY(choose_among(samples, (int)least(count, USUAL_SEPARATORS), choice, err));
    if (!*choice && count > USUAL_SEPARATORS)
        TRY(choose_among(samples + USUAL_SEPARATORS, count - USUAL_SEPARATORS, choice, err));
    if (!*choice && !dialect->no_header) {
        TRY(find_short_header(r, options->surely_header, samples, count, choice, err));
        *has_short_header = *choice != NULL;
    }
    if (!*choice && !dialect->no_header && !options->skip)
        TRY(pass_title(r, samples, count, choice, err));
    if (*choice)
        return TOPS_OK;
    *choice = widest(samples, count, &samples[usual]);
    return count > 1 && (*choice)->rows[0].cells == 1 ? check_not_spaced(r, err) : TOPS_OK;
}

tops_status csv_find_layout(csv_records *r, const tops_csv_options *options, bool *has_short_header,
                            tops_error *err)
{
    const tops_csv_dialect *dialect = &options->dialect;
    char declared[2] = "";
    TRY(read_separator_line(r, declared, err));
    TRY(skip_lines(r, options->skip ? *options->skip : 0, err));

    const char *known = dialect->separator ? dialect->separator : *declared ? declared : NULL;
    int count = known ? 1 : SEPARATORS;
    sample samples[SEPARATORS] = {0};
    /* With no header to tell by, a decimal comma is not also taken for the separator. */
    int first = !known && dialect->decimal == ',' && dialect->no_header ? SEMICOLON : COMMA;
    for (int i = first; i < count; i++)
        TRY(take_sample(r, known ? known : separators[i], !dialect->no_header, &samples[i], err));

    const sample *choice = NULL;
    *has_short_header = false;
    TRY(choose(r, options, samples, count, &choice, has_short_header, err));
    csv_set_separator(r, choice->separator);
    return TOPS_OK;
}
