#include "io/mtx_header.h"

#include "io/number_text.h"

/* Lists that end in NULL. A name's position is its meaning; any further ones are synonyms. */
static const char *const objects[] = {"matrix", "vector", NULL};
static const char *const formats[] = {"coordinate", "array", NULL};
static const char *const symmetries[] = {"general", "symmetric", "skew-symmetric", "hermitian",
                                         NULL};
static const char *const fields[] = {"pattern",          "integer", "real", "complex",
                                     "unsigned-integer", "double",  NULL};
static const value_kind field_kinds[] = {NO_VALUE,      INTEGER_VALUE, REAL_VALUE,
                                         COMPLEX_VALUE, INTEGER_VALUE, REAL_VALUE};

const char *mtx_symmetry_name(tops_mtx_symmetry symmetry)
{
    return symmetries[symmetry];
}

/* Empty at the end of the line. */
static tops_text take_word(const char **at)
{
    const char *start = *at + strspn(*at, " \t");
    *at = start + strcspn(start, " \t");
    return text_between(start, *at);
}

static phrase word_phrase(tops_text word)
{
    return word.size > 0 ? text_phrase(word) : (phrase){"the end of the line"};
}

static tops_status take_choice(const char **at, const char *const *names, const char *wanted,
                               int *choice, tops_error *err)
{
    tops_text word = take_word(at);
    for (*choice = 0; names[*choice]; ++*choice)
        if (text_spells(word, names[*choice]))
            return TOPS_OK;
    return FAIL(TOPS_BAD_FILE, "expected %s in the banner, found %s", wanted,
                word_phrase(word).text);
}

static tops_status parse_banner(const char *line, mtx_header *header, tops_error *err)
{
    const char *at = line + strspn(line, " \t%");
    EXPECT(
        text_spells(take_word(&at), "matrixmarket"),
        "expected a banner such as \"%%%%MatrixMarket matrix coordinate real general\", found %s",
        text_phrase(text_of(line)).text);
    int object_id, format, field, symmetry;
    TRY(take_choice(&at, objects, "matrix or vector", &object_id, err));
    TRY(take_choice(&at, formats, "coordinate or array", &format, err));
    TRY(take_choice(&at, fields, "real, integer, complex or pattern", &field, err));
    TRY(take_choice(&at, symmetries, "general, symmetric, skew-symmetric or hermitian", &symmetry,
                    err));
    *header = (mtx_header){.is_vector = object_id == 1,
                           .is_array = format == 1,
                           .value = field_kinds[field],
                           .symmetry = (tops_mtx_symmetry)symmetry,
                           .columns = 1};
    EXPECT(!header->is_array || header->value != NO_VALUE,
           "expected real, integer or complex for an array, found pattern");
    return TOPS_OK;
}

static tops_status take_size(const char **at, const char *what, int64_t *size, tops_error *err)
{
    tops_text word = take_word(at);
    EXPECT(parse_integer(word, size) == NUMBER_OK && *size >= 0,
           "expected the number of %s in the line of sizes, found %s", what,
           word_phrase(word).text);
    return TOPS_OK;
}

static tops_status count_array_entries(mtx_header *header, tops_error *err)
{
    int64_t rows = header->rows;
    if (shape_check_dense(SHAPE(rows, header->columns), sizeof(mtx_value), err) != TOPS_OK)
        return TOPS_BAD_FILE;
    int64_t longest = rows - mtx_first_stored_row(header->symmetry, 0);
    header->entries =
        header->symmetry == TOPS_MTX_GENERAL ? rows * header->columns : longest * (longest + 1) / 2;
    return TOPS_OK;
}

static tops_status parse_sizes(const char *at, mtx_header *header, tops_error *err)
{
    TRY(take_size(&at, "rows", &header->rows, err));
    if (!header->is_vector)
        TRY(take_size(&at, "columns", &header->columns, err));
    if (!header->is_array)
        TRY(take_size(&at, "entries", &header->entries, err));
    tops_text rest = take_word(&at);
    EXPECT(rest.size == 0 || rest.bytes[0] == '%', "expected the line of sizes to end, found %s",
           text_phrase(rest).text);
    EXPECT(header->symmetry == TOPS_MTX_GENERAL || header->rows == header->columns,
           "expected a %s matrix to be square, found %s and %s", symmetries[header->symmetry],
           COUNTED(header->rows, "row"), COUNTED(header->columns, "column"));
    return header->is_array ? count_array_entries(header, err) : TOPS_OK;
}

tops_status mtx_header_peek(reader *in, bool *found, tops_error *err)
{
    char start[128] = {0};
    tops_text window;
    TRY(reader_peek(in, sizeof start, &window, err));
    if (window.size > 0)
        memcpy(start, window.bytes, least(window.size, sizeof start - 1));
    const char *at = start + strspn(start, BYTE_ORDER_MARK "\r\n \t%");
    int object_id;
    *found = text_spells(take_word(&at), "matrixmarket") &&
             take_choice(&at, objects, "an object", &object_id, err) == TOPS_OK;
    return TOPS_OK;
}

tops_status mtx_header_read(reader *in, mtx_header *header, tops_error *err)
{
    tops_text line;
    do {
        TRY(reader_line(in, &line, err));
        EXPECT(line.bytes, "expected a %%%%MatrixMarket banner, found the end of the file");
    } while (!line.bytes[strspn(line.bytes, " \t")]);
    TRY(parse_banner(line.bytes, header, err));
    TRY(entry_lines_skip_comments(in, err));
    TRY(reader_line(in, &line, err));
    EXPECT(line.bytes, "expected a line of sizes, found the end of the file");
    return parse_sizes(line.bytes, header, err);
}

tops_status mtx_header_write(writer *out, const mtx_header *header, tops_error *err)
{
    phrase banner;
    int size =
        snprintf(banner.text, sizeof banner.text, "%%%%MatrixMarket matrix %s %s %s\n",
                 formats[header->is_array], fields[header->value], symmetries[header->symmetry]);
    TRY(writer_bytes(out, banner.text, size, err));
    int64_t sizes[] = {header->rows, header->columns, header->entries};
    char line[ENTRY_LINE_BYTES];
    char *end = entry_line_spell(line, sizes, header->is_array ? 2 : 3, NULL, 0);
    return writer_bytes(out, line, end - line, err);
}
