/* Cutting strings into pieces: one pass counts them and a second places them. */
#include "text/strings.h"

/* What is left of one string. */
typedef struct {
    const char *at, *end;
    bool spent;
} cutter;

static bool next_word(cutter *rest, tops_text *piece)
{
    while (rest->at < rest->end && is_ascii_space(*rest->at))
        rest->at++;
    const char *start = rest->at;
    while (rest->at < rest->end && !is_ascii_space(*rest->at))
        rest->at++;
    *piece = text_between(start, rest->at);
    return piece->size > 0;
}

static bool next_character(cutter *rest, tops_text *piece)
{
    if (rest->at == rest->end)
        return false;
    const char *start = rest->at++;
    while (rest->at < rest->end && !starts_character(*rest->at))
        rest->at++;
    *piece = text_between(start, rest->at);
    return true;
}

static bool next_field(cutter *rest, tops_text separator, tops_text *piece)
{
    if (rest->spent)
        return false;
    const char *found = memmem(rest->at, rest->end - rest->at, separator.bytes, separator.size);
    *piece = text_between(rest->at, found ? found : rest->end);
    rest->spent = !found;
    rest->at = found ? found + separator.size : rest->end;
    return true;
}

static bool next_piece(cutter *rest, const tops_text *separator, tops_text *piece)
{
    if (!separator)
        return next_word(rest, piece);
    return separator->size == 0 ? next_character(rest, piece) : next_field(rest, *separator, piece);
}

static cutter cutter_over(tops_text text)
{
    return (cutter){text.bytes, text.bytes + text.size, false};
}

tops_status tops_strings_split(const tops_strings *s, const tops_text *separator,
                               tops_strings **pieces, tops_tensor **counts, tops_error *err)
{
    /* A valid separator can only match whole characters, so the pieces are valid too. */
    if (separator)
        TRY(text_check(*separator, "the separator", err));
    OWNED tops_tensor *each = NULL;
    TRY(tensor_new(processor_cpu(), TOPS_INT64, SHAPE(s->count), &each, err));

    tops_text piece;
    int64_t total = 0, bytes = 0;
    for (int64_t i = 0; i < s->count; i++) {
        int64_t before = total;
        for (cutter rest = cutter_over(strings_at(s, i)); next_piece(&rest, separator, &piece);) {
            total++;
            bytes += piece.size;
        }
        ((int64_t *)each->data)[i] = total - before;
    }

    TRY(strings_new(total, bytes, pieces, err));
    for (int64_t i = 0, placed = 0; i < s->count; i++)
        for (cutter rest = cutter_over(strings_at(s, i)); next_piece(&rest, separator, &piece);)
            strings_place(*pieces, placed++, piece);
    return GIVE(counts, each);
}
