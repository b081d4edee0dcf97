#include "io/csv_cells.h"

#include "io/number_text.h"

#define NO_BREAK_SPACE "\u00A0"
#define NARROW_SPACE "\u202F"
#define MINUS_SIGN "\u2212"
#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

static const char *const *const spaces = LIST(" ", "\t", NO_BREAK_SPACE, NARROW_SPACE);
static const char *const *const missing =
    LIST("NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "None", "\\N");
static const char *const *const ornaments =
    LIST(" ", NO_BREAK_SPACE, NARROW_SPACE, "+", "-", MINUS_SIGN, "(", ")", "%", "$", "€", "£", "¥",
         "₹");
static const char *const *const group_marks =
    LIST(",", ".", " ", "'", "’", NO_BREAK_SPACE, NARROW_SPACE);
static const char *const *const signs = LIST("-", "+", MINUS_SIGN);
static const char *const *const bounds = LIST("<", ">", "≤", "≥");
static const char *const *const date_marks = LIST("/", ":", ".", ",");
/* The wide forms start a formula where East Asian input is in use. */
static const char *const *const formula_starts =
    LIST("=", "+", "-", "@", "\r", "\n", "＝", "＋", "－", "＠");
static const char *const *const months =
    LIST("january", "february", "march", "april", "may", "june", "july", "august", "september",
         "october", "november", "december");

static char lower(char letter)
{
    return (char)(letter | ('a' - 'A'));
}

static bool is_letter(char byte)
{
    return lower(byte) >= 'a' && lower(byte) <= 'z';
}

static void drop(tops_text *text, int64_t bytes)
{
    *text = (tops_text){text->bytes + bytes, text->size - bytes};
}

/* Takes one of the pieces off the start, and gives it; or NULL. */
static const char *take_start(tops_text *text, const char *const *pieces)
{
    for (; text->size > 0 && *pieces; pieces++) {
        if (**pieces != text->bytes[0])
            continue;
        int64_t size = (int64_t)strlen(*pieces);
        if (size <= text->size && memcmp(text->bytes, *pieces, size) == 0) {
            drop(text, size);
            return *pieces;
        }
    }
    return NULL;
}

static bool take_end(tops_text *text, const char *const *pieces)
{
    for (; *pieces; pieces++) {
        int64_t size = (int64_t)strlen(*pieces);
        if (size <= text->size && memcmp(text->bytes + text->size - size, *pieces, size) == 0) {
            text->size -= size;
            return true;
        }
    }
    return false;
}

static tops_text take_run(tops_text *text, bool (*belongs)(char))
{
    const char *start = text->bytes;
    while (text->size > 0 && belongs(text->bytes[0]))
        drop(text, 1);
    return text_between(start, text->bytes);
}

static tops_text stripped(tops_text text, const char *const *pieces)
{
    while (take_start(&text, pieces))
        continue;
    while (text.size > 0 && !is_ascii_digit(text.bytes[text.size - 1]) &&
           !is_letter(text.bytes[text.size - 1]) && take_end(&text, pieces))
        continue;
    return text;
}

tops_text cell_trimmed_slowly(tops_text text)
{
    return stripped(text, spaces);
}

/* ---- Numbers ---- */

static bool is_missing(tops_text text)
{
    (void)take_start(&text, missing);
    return text.size == 0;
}

static bool is_real(tops_text text)
{
    double ignored;
    return parse_real(text, '.', &ignored) != NUMBER_MALFORMED ||
           parse_real(text, ',', &ignored) != NUMBER_MALFORMED;
}

/* A group has three digits. In India all but the last have two: 12,34,567. */
static bool take_group(tops_text *text, const char *mark, tops_text *group)
{
    *group = take_run(text, is_ascii_digit);
    return group->size == 3 ||
           (group->size == 2 && *mark == ',' && text->size > 0 && text->bytes[0] == ',');
}

/* Thousands set off by one kind of mark, and perhaps decimals after another. */
static bool is_grouped(tops_text text)
{
    tops_text first = take_run(&text, is_ascii_digit);
    const char *mark = take_start(&text, group_marks), *next = mark;
    if (!mark || first.size < 1 || first.size > 3 || first.bytes[0] == '0')
        return false;
    for (tops_text group; next == mark; next = take_start(&text, group_marks))
        if (!take_group(&text, mark, &group))
            return false;
    if (next && strchr(".,", *next))
        (void)take_run(&text, is_ascii_digit);
    return text.size == 0;
}

bool cell_may_be_grouped(tops_text number)
{
    (void)take_start(&number, signs);
    return is_grouped(number);
}

tops_text cell_ungrouped(tops_text text, char mark, char room[UNGROUPED_BYTES])
{
    if (text.size > UNGROUPED_BYTES)
        return text;
    const char plain[] = {mark, '\0'};
    const char *const *marks = mark == ' ' ? spaces : mark == '\'' ? LIST("'", "’") : LIST(plain);
    tops_text rest = text;
    (void)take_start(&rest, signs);
    tops_text first = take_run(&rest, is_ascii_digit);
    if (first.size < 1 || first.size > 3 || first.bytes[0] == '0')
        return text;
    char *at = mempcpy(room, text.bytes, rest.bytes - text.bytes);
    for (tops_text group; take_start(&rest, marks);) {
        if (!take_group(&rest, plain, &group))
            return text;
        at = mempcpy(at, group.bytes, group.size);
    }
    return text_between(room, mempcpy(at, rest.bytes, rest.size));
}

tops_text cell_with_plain_minus(tops_text text, char room[UNGROUPED_BYTES])
{
    if (text.size > UNGROUPED_BYTES || !take_start(&text, LIST(MINUS_SIGN)))
        return text;
    memmove(room + 1, text.bytes, text.size);
    room[0] = '-';
    return (tops_text){room, text.size + 1};
}

cell_look cell_look_of(tops_text text)
{
    int64_t ignored;
    text = cell_trimmed(text);
    if (is_missing(text))
        return CELL_MISSING;
    if (is_letter(text.bytes[0])) {
        bool may_be_inf_or_nan = lower(text.bytes[0]) == 'i' || lower(text.bytes[0]) == 'n';
        return may_be_inf_or_nan && is_real(text) ? CELL_REAL : CELL_WORDS;
    }
    if (parse_integer(text, &ignored) != NUMBER_MALFORMED)
        return CELL_INTEGER;
    if (is_real(text))
        return CELL_REAL;
    tops_text bare = text;
    (void)take_start(&bare, bounds);
    bare = stripped(bare, ornaments);
    return is_grouped(bare) || (bare.size < text.size && is_real(bare)) ? CELL_FORMATTED
                                                                        : CELL_WORDS;
}

/* ---- What a spreadsheet would not leave as text ---- */

/* Whether the text starts the word, in any letter case, and has at least so many of its letters. */
static bool abbreviates(tops_text text, const char *word, int64_t shortest)
{
    for (int64_t i = 0; i < text.size; i++)
        if (!is_letter(text.bytes[i]) || lower(text.bytes[i]) != word[i])
            return false;
    return text.size >= shortest;
}

bool cell_is_boolean(tops_text text, bool *value)
{
    *value = abbreviates(text, "true", 4);
    return *value || abbreviates(text, "false", 5);
}

static bool is_date_word(tops_text word, bool after_digits)
{
    for (const char *const *month = months; *month; month++)
        if (abbreviates(word, *month, 3))
            return true;
    return after_digits &&
           (abbreviates(word, "am", 2) || abbreviates(word, "pm", 2) || abbreviates(word, "t", 1));
}

/* Digits among nothing but punctuation and such words: 1/2, 2024-01-02T10:30, SEPT2, 3 pm. */
static bool may_be_date(tops_text text)
{
    bool has_digits = false;
    while (text.size > 0) {
        if (is_ascii_digit(text.bytes[0])) {
            has_digits = true;
            (void)take_run(&text, is_ascii_digit);
        } else if (is_letter(text.bytes[0])) {
            if (!is_date_word(take_run(&text, is_letter), has_digits))
                return false;
        } else if (!take_start(&text, date_marks) && !take_start(&text, ornaments)) {
            return false;
        }
    }
    return has_digits;
}

bool cell_needs_escape(tops_text text)
{
    while (text.size > 0 && text.bytes[0] == '\'')
        drop(&text, 1);
    if (text.size > 0 && text.bytes[0] == '\t')
        return true;
    bool ignored;
    text = cell_trimmed(text);
    return text.size > 0 &&
           (take_start(&text, formula_starts) || cell_look_of(text) != CELL_WORDS ||
            cell_is_boolean(text, &ignored) || may_be_date(text));
}
