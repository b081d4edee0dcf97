#include "io/csv_field.h"

#include "io/csv_cells.h"
#include "primitives/numbers.h"

static void cite(cited_cell *cited, tops_text text, int64_t line)
{
    cited->line = line;
    tops_text_quote(&text, cited->quoted, sizeof cited->quoted);
}

/* ---- Numbers or text ---- */

static void learn_point(csv_field *f, tops_text text, int64_t line)
{
    for (int64_t i = 0; i < text.size; i++) {
        char mark = text.bytes[i];
        if (mark != '.' && mark != ',')
            continue;
        if (!f->point) {
            f->point = mark;
            cite(&f->doubtful, text, line);
        }
        f->point_known = mark == f->point && !cell_may_be_grouped(text);
        return;
    }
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
    tops_text text = cell_trimmed(cell->text);
    cell_look look = cell_look_of(text);
    if (look == CELL_WORDS) {
        count_word(f, text, line);
    } else if (look == CELL_MISSING) {
        f->has_missing = true;
        f->has_bare_missing |= !cell->quoted || text.size > 0;
    } else {
        f->numbers++;
        f->has_fractions |= look != CELL_INTEGER;
        if (look == CELL_REAL && !f->point_known)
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
    if (c->asked)
        return TOPS_OK;
    if (is_numeric(f))
        TRY(table_column_start_numbers(
            c, f->has_fractions || f->has_missing ? TOPS_FLOAT64 : TOPS_INT64, err));
    else if (f->words > 0)
        c->content = HOLDS_TEXT;
    /* Text is counted anew as it is read, to the end of the file. */
    f->numbers = f->words = f->repeats = 0;
    return TOPS_OK;
}

/* ---- Reading cells ---- */

static tops_status refuse(const csv_field *f, tops_text text, tops_error *err)
{
    cell_look look = cell_look_of(text);
    const char *remark = "";
    if (look == CELL_FORMATTED)
        remark = " (save numbers without thousands marks, brackets or symbols)";
    else if (look == CELL_REAL)
        remark = f->point == ',' ? " (if the decimal mark is a point, pass decimal = \".\")"
                                 : " (if the decimal mark is a comma, pass decimal = \",\")";
    phrase found;
    (void)snprintf(found.text, sizeof found.text, "%.100s%s", text_phrase(text).text, remark);
    return table_column_refuse(f->column, found.text, err);
}

static tops_status add_to_numbers(csv_field *f, tops_text text, int64_t line, tops_error *err)
{
    table_column *c = f->column;
    bool is_number, truth;
    if (!f->point_known)
        learn_point(f, text, line);
    TRY(table_column_add_written(c, text, f->point ? f->point : '.', &is_number, err));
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
        return add_to_numbers(f, cell_trimmed(cell->text), line, err);
    return text_column_push(&c->text, cell_unescaped(cell->text), err);
}

/* ---- Checking a chunk ---- */

static tops_status check_field(csv_field *f, bool file_has_commas, int64_t *line, tops_error *err)
{
    table_column *c = f->column;
    /* Nothing but pairs of quotes is how empty strings are saved. */
    if (c->content == HOLDS_BLANKS && f->has_missing && !f->has_bare_missing)
        c->content = HOLDS_TEXT;
    if (c->content == HOLDS_TEXT && f->words > 0 && is_numeric(f)) {
        *line = f->first_word_cell.line;
        return FAIL(TOPS_BAD_FILE,
                    "the column %s has %" PRId64
                    " numbers, but also %s; to read it as text, pass %s",
                    text_phrase(c->result.name).text, f->numbers, f->first_word_cell.quoted,
                    table_column_option(c, "string").text);
    }
    if (c->content == HOLDS_NUMBERS && f->point && !f->point_known &&
        (f->point == ',') != file_has_commas) {
        *line = f->doubtful.line;
        return FAIL(TOPS_BAD_FILE,
                    "the mark in %s, in the column %s, could set off decimals or thousands; pass "
                    "decimal = \"%c\" for decimals, or save numbers without thousands marks",
                    f->doubtful.quoted, text_phrase(c->result.name).text, f->point);
    }
    return TOPS_OK;
}

tops_status csv_fields_check(csv_field *fields, int64_t count, int64_t *line, tops_error *err)
{
    bool file_has_commas = false;
    for (int64_t i = 0; i < count; i++)
        file_has_commas |= fields[i].column && fields[i].column->content == HOLDS_NUMBERS &&
                           fields[i].point == ',' && fields[i].point_known;
    for (int64_t i = 0; i < count; i++)
        if (fields[i].column)
            TRY(check_field(&fields[i], file_has_commas, line, err));
    return TOPS_OK;
}
