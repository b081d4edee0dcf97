#include "io/csv_field.h"

#include "io/csv_cells.h"
#include "primitives/numbers.h"

static void cite(cited_cell *cited, tops_text text, int64_t line)
{
    cited->line = line;
    tops_text_quote(&text, cited->quoted, sizeof cited->quoted);
}

/* ---- Numbers or text ---- */

/* The cell as it would be without the options missing and thousands, and with an ASCII sign. */
static tops_text plain_text(const csv_field *f, const csv_cell *cell, char room[UNGROUPED_BYTES])
{
    tops_text text = cell_trimmed(cell->text);
    if (f->missing && word_table_find(f->missing, text) != NONE)
        return text_of("NA");
    if (f->thousands)
        text = cell_ungrouped(text, f->thousands, room);
    return text.size > 0 && (signed char)text.bytes[0] < 0 ? cell_with_plain_minus(text, room)
                                                           : text;
}

static char first_mark(tops_text text)
{
    for (int64_t i = 0; i < text.size; i++)
        if (text.bytes[i] == '.' || text.bytes[i] == ',')
            return text.bytes[i];
    return 0;
}

static bool shows_point(const csv_field *f, tops_text text)
{
    if (f->point_known)
        return false;
    char mark = first_mark(text);
    return mark && (!f->point || (mark == f->point && !cell_may_be_grouped(text)));
}

static void learn_point(csv_field *f, tops_text text, int64_t line)
{
    if (!shows_point(f, text))
        return;
    f->point = first_mark(text);
    f->point_known = !cell_may_be_grouped(text);
    cite(&f->doubtful, text, line);
}

static char point_to_try(const csv_field *f)
{
    return (char)(f->point ? f->point : '.');
}

static void count_word(csv_field *f, tops_text text, int64_t line)
{
    tops_text start = {text.bytes, least(text.size, sizeof f->first_word_bytes)};
    if (f->words++ == 0) {
        f->first_word =
            (tops_text){memcpy(f->first_word_bytes, start.bytes, start.size), start.size};
        cite(&f->first_word_cell, text, line);
    }
    f->repeats += text_equal(start, f->first_word);
}

void csv_field_survey(csv_field *f, const csv_cell *cell, int64_t line)
{
    char room[UNGROUPED_BYTES];
    tops_text text = plain_text(f, cell, room);
    cell_look look = cell_look_of(text);
    if (look == CELL_WORDS) {
        count_word(f, text, line);
    } else if (look == CELL_MISSING) {
        f->has_missing = true;
        f->has_bare_missing |= !cell->quoted || text.size > 0;
    } else {
        f->numbers++;
        f->has_fractions |= look != CELL_INTEGER;
        if (look == CELL_REAL)
            learn_point(f, text, line);
    }
}

/* Half of the cells are numbers, or several are and the rest all say the same, such as "?". */
static bool is_numeric(const csv_field *f)
{
    return f->numbers >= greatest(f->words, 1) || (f->numbers > 1 && f->repeats == f->words);
}

tops_status csv_field_choose_type(csv_field *f, tops_error *err)
{
    table_column *c = f->column;
    if (!c->asked && is_numeric(f))
        TRY(table_column_start_numbers(
            c, f->has_fractions || f->has_missing ? TOPS_FLOAT64 : TOPS_INT64, err));
    else if (!c->asked && f->words > 0)
        c->content = HOLDS_TEXT;
    /* Text is counted anew as it is read, to the end of the file. */
    f->numbers = f->words = f->repeats = 0;
    return TOPS_OK;
}

/* ---- Reading cells ---- */

/* The option that would let a column of numbers take the cell. */
static phrase remedy(const csv_field *f, tops_text text)
{
    static const char group_marks[] = ",. '";
    phrase said;
    const char *grouped = "";
    char room[UNGROUPED_BYTES];
    for (const char *mark = group_marks; *mark; mark++) {
        tops_text bare = cell_ungrouped(text, *mark, room);
        cell_look look = cell_look_of(bare);
        if (bare.size < text.size && (look == CELL_INTEGER || look == CELL_REAL))
            grouped = mark;
    }
    cell_look look = cell_look_of(text);
    if (*grouped && look == CELL_REAL)
        (void)snprintf(said.text, sizeof said.text, "pass thousands = \"%c\" or decimal = \"%c\"",
                       *grouped, *grouped);
    else if (*grouped)
        (void)snprintf(said.text, sizeof said.text, "pass thousands = \"%c\"", *grouped);
    else if (look == CELL_REAL)
        (void)snprintf(said.text, sizeof said.text, "if that is its mark, pass decimal = \"%c\"",
                       f->point == ',' ? '.' : ',');
    else if (look == CELL_FORMATTED)
        return (phrase){"save numbers without brackets or symbols"};
    else
        return (phrase){"if it stands for no value, list it in missing"};
    return said;
}

static tops_status refuse(const csv_field *f, tops_text text, tops_error *err)
{
    phrase found;
    (void)snprintf(found.text, sizeof found.text, "%.100s (%.50s)", text_phrase(text).text,
                   remedy(f, text).text);
    return table_column_refuse(f->column, found.text, err);
}

static tops_status add_to_numbers(csv_field *f, const csv_cell *cell, int64_t line, tops_error *err)
{
    table_column *c = f->column;
    char room[UNGROUPED_BYTES];
    tops_text text = plain_text(f, cell, room);
    bool is_number, truth;
    learn_point(f, text, line);
    TRY(table_column_add_written(c, text, point_to_try(f), &is_number, err));
    if (is_number)
        return TOPS_OK;
    if (cell_look_of(text) == CELL_MISSING)
        return table_column_add_missing(c, text, err);
    if (c->dtype == TOPS_BOOL && cell_is_boolean(text, &truth))
        return table_column_add_number(c, integer_scalar(truth), err);
    return refuse(f, text, err);
}

tops_status csv_field_add(csv_field *f, const csv_cell *cell, int64_t line, tops_error *err)
{
    table_column *c = f->column;
    if (c->content != HOLDS_NUMBERS && !c->asked)
        csv_field_survey(f, cell, line);
    if (c->content == HOLDS_BLANKS && f->words > 0)
        c->content = HOLDS_TEXT;
    if (c->content == HOLDS_NUMBERS || (c->content == HOLDS_BLANKS && f->numbers > 0))
        return add_to_numbers(f, cell, line, err);
    return text_column_push(&c->text, cell_unescaped(cell->text), err);
}

bool csv_field_convert(const csv_field *f, const csv_cell *cell, void *element)
{
    char room[UNGROUPED_BYTES];
    tops_text text = plain_text(f, cell, room);
    if (table_column_convert(f->column, text, point_to_try(f), element))
        return !shows_point(f, text);
    return cell_look_of(text) == CELL_MISSING &&
           table_column_convert(f->column, text_of("nan"), '.', element);
}

bool csv_field_keeps_as_text(const csv_field *f, const csv_cell *cell)
{
    char room[UNGROUPED_BYTES];
    return f->column->content == HOLDS_TEXT ||
           cell_look_of(plain_text(f, cell, room)) == CELL_MISSING;
}

/* ---- Checking a chunk ---- */

static tops_status check_field(csv_field *f, char likely_point, int64_t *line, tops_error *err)
{
    table_column *c = f->column;
    /* Nothing but pairs of quotes is how empty strings are saved. */
    if (c->content == HOLDS_BLANKS && f->has_missing && !f->has_bare_missing)
        c->content = HOLDS_TEXT;
    if (c->content == HOLDS_TEXT && f->words > 0 && is_numeric(f)) {
        *line = f->first_word_cell.line;
        return FAIL(TOPS_BAD_FILE,
                    "the column %s has %" PRId64
                    " numbers, but also %s (if it stands for no value, list it in missing); to "
                    "read it as text, pass %s",
                    text_phrase(c->result.name).text, f->numbers, f->first_word_cell.quoted,
                    table_column_option(c, "string").text);
    }
    if (c->content == HOLDS_NUMBERS && f->point && !f->point_known && f->point != likely_point) {
        *line = f->doubtful.line;
        return FAIL(TOPS_BAD_FILE,
                    "the mark in %s, in the column %s, could set off decimals or thousands; pass "
                    "decimal = \"%c\" or thousands = \"%c\"",
                    f->doubtful.quoted, text_phrase(c->result.name).text, f->point, f->point);
    }
    return TOPS_OK;
}

static bool any_has_point(const csv_field *fields, int64_t count, char point)
{
    for (const csv_field *f = fields; f < fields + count; f++)
        if (f->column && f->column->content == HOLDS_NUMBERS && f->point_known && f->point == point)
            return true;
    return false;
}

tops_status csv_fields_check(csv_field *fields, int64_t count, const char *separator, int64_t *line,
                             tops_error *err)
{
    /* A column of such as 1.250 follows the others. Semicolons suggest a land of decimal commas. */
    char likely_point = 0;
    if (any_has_point(fields, count, ','))
        likely_point = ',';
    else if (strcmp(separator, ";") != 0 || any_has_point(fields, count, '.'))
        likely_point = '.';
    for (int64_t i = 0; i < count; i++)
        if (fields[i].column)
            TRY(check_field(&fields[i], likely_point, line, err));
    return TOPS_OK;
}
