#include "io/csv_names.h"

#include "io/csv_cells.h"
#include "io/number_text.h"

/* Reads the next row into `r->cells` without taking it. A fault is reported when it is taken. */
static tops_status peek_row(csv_records *r, tops_error *err)
{
    csv_place place = r->next;
    int64_t line = r->line;
    tops_status status = csv_next_record(r, err);
    if (status != TOPS_OK)
        r->count = 0;
    r->next = place;
    r->line = line;
    return r->unreadable ? status : TOPS_OK;
}

/* ---- Header or data ---- */

typedef enum { NOTHING, MARKED_MISSING, WORDS, BARE_NUMBER, QUOTED_NUMBER } cell_kind;

static cell_kind kind_of(const csv_cell *cell)
{
    cell_look look = cell_look_of(cell->text);
    if (look == CELL_WORDS)
        return WORDS;
    if (look == CELL_MISSING)
        return cell->quoted || cell_trimmed(cell->text).size == 0 ? NOTHING : MARKED_MISSING;
    return cell->quoted ? QUOTED_NUMBER : BARE_NUMBER;
}

/* Whether the row's numbers go up one by one, like the years over a wide table. */
static bool counts_up(const csv_records *r)
{
    enum { LEAST_RUN = 3 };
    int64_t run = 0, last = 0, number;
    for (const csv_cell *cell = r->cells; cell < r->cells + r->count; cell++) {
        if (kind_of(cell) < BARE_NUMBER)
            continue;
        if (parse_integer(cell->text, &number) != NUMBER_OK ||
            (run++ > 0 && (number <= last || number - 1 != last)))
            return false;
        last = number;
    }
    return run >= LEAST_RUN;
}

/* Whether the next row has its numbers and words where the row in hand does. It reads over that. */
static tops_status is_like_next_row(csv_records *r, bool *is_alike, tops_error *err)
{
    GROWING column kinds = {0};
    for (int64_t i = 0; i < r->count; i++)
        TRY(COLUMN_PUSH(&kinds, char, (char)kind_of(&r->cells[i])));
    TRY(peek_row(r, err));
    bool shares_number = false;
    *is_alike = r->count > 0;
    for (int64_t i = 0; i < least(r->count, kinds.size); i++) {
        cell_kind above = (cell_kind)kinds.data[i], below = kind_of(&r->cells[i]);
        *is_alike &= above == below || above <= MARKED_MISSING || below <= MARKED_MISSING;
        shares_number |= above >= BARE_NUMBER || (above == MARKED_MISSING && below >= BARE_NUMBER);
    }
    *is_alike &= shares_number;
    return TOPS_OK;
}

/* Taking a row of data for the header would lose it. */
static tops_status check_is_header(csv_records *r, tops_error *err)
{
    bool has_numbers = false, has_words = false, has_marks = false, is_like_data = true;
    for (int64_t i = 0; i < r->count; i++) {
        cell_kind kind = kind_of(&r->cells[i]);
        has_words |= kind == WORDS;
        has_marks |= kind == MARKED_MISSING;
        has_numbers |= kind >= BARE_NUMBER;
    }
    if (!(has_numbers || has_marks) || (has_words && counts_up(r)))
        return TOPS_OK;
    if (has_words || !has_numbers)
        TRY(is_like_next_row(r, &is_like_data, err));
    EXPECT(!is_like_data,
           "expected a header of names, found %s; pass header = false or the names if the file has "
           "no header, or header = true if this is it",
           !has_numbers ? "a missing value where the next row has a number"
           : has_words  ? "numbers where the next row has them"
                        : "only numbers");
    return TOPS_OK;
}

/* ---- The names ---- */

static tops_status push_numbered_name(text_column *names, int64_t position, tops_error *err)
{
    char name[32];
    (void)snprintf(name, sizeof name, "column%" PRId64, position + 1);
    return text_column_push(names, text_of(name), err);
}

tops_status csv_read_names(csv_records *r, const tops_csv_options *options, bool has_short_header,
                           tops_strings **out, tops_error *err)
{
    csv_place start = r->next;
    bool has_header = !options->dialect.no_header, has_row_names = false;
    TRY(csv_next_record(r, err));
    EXPECT(r->count > 0, "expected %s, found %s", has_header ? "a header" : "a row",
           options->skip && *options->skip > 0 ? "nothing after the lines to skip"
                                               : "an empty file");
    /* pandas and R leave the column of row names without a name. */
    if (has_header && r->cells[0].text.size == 0) {
        TRY(peek_row(r, err));
        has_row_names = r->count > 0 && r->cells[0].text.size > 0;
    } else if (has_header && !has_short_header && !options->surely_header) {
        TRY(check_is_header(r, err));
    }
    r->next = start;
    TRY(csv_next_record(r, err));

    GROWING_TEXT text_column names = {0};
    if (has_short_header)
        TRY(push_numbered_name(&names, 0, err));
    for (int64_t i = 0; i < r->count; i++)
        TRY(!has_header || (i == 0 && has_row_names)
                ? push_numbered_name(&names, i, err)
                : text_column_push(&names, cell_unescaped(r->cells[i].text), err));
    if (!has_header)
        r->next = start;
    return text_column_finish(&names, out, err);
}
