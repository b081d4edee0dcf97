#include "io/csv_records.h"

#include "io/csv_cursor.h"
#include "io/table.h"

enum { BLOCK_BYTES = 1 << 16 };

/* ---- The buffer ---- */

static void records_clear(void *self)
{
    csv_records *r = self;
    tops_release(r->decoder);
    column_free(&r->buffer);
    column_free(&r->cell_memory);
    column_free(&r->unescaped);
}

static tops_status append_block(csv_records *r, tops_error *err)
{
    tops_text window;
    TRY(reader_peek(r->in, BLOCK_BYTES, &window, err));
    r->drained = window.size < BLOCK_BYTES;
    if (!r->decoder) {
        reader_skip(r->in, window.size);
        return column_append(&r->buffer, window.bytes, window.size, err);
    }
    int64_t used;
    TRY(recoder_append(r->decoder, window, &r->buffer, &used, err));
    reader_skip(r->in, used);
    if (used > 0 && !r->drained)
        return TOPS_OK;
    if (used == window.size)
        return recoder_finish(r->decoder, &r->buffer, err);
    /* What cannot be decoded is reported with its line, once a record reaches this zero. */
    r->drained = true;
    return COLUMN_PUSH(&r->buffer, char, '\0');
}

/* Reads until more than `bytes` are unread, or the file ends. */
static tops_status fill_buffer(csv_records *r, int64_t bytes, tops_error *err)
{
    column *buffer = &r->buffer;
    if (!r->keeps_all) {
        buffer->size -= r->next.offset;
        memmove(buffer->data, buffer->data + r->next.offset, buffer->size);
        r->dropped += r->next.offset;
        r->next.offset = 0;
    }
    r->unreadable = true;
    while (!r->drained && buffer->size - r->next.offset <= bytes)
        TRY(append_block(r, err));
    TRY(column_reserve(buffer, 1, err));
    TRY(column_reserve(&r->unescaped, buffer->size, err));
    r->unreadable = false;
    buffer->data[buffer->size] = '\n';
    return TOPS_OK;
}

/* Doubles what is unread, so that trying a long record again and again takes linear time. */
static tops_status read_more(csv_records *r, tops_error *err)
{
    int64_t unread = r->buffer.size - r->next.offset;
    EXPECT(unread <= MAX_LINE_BYTES,
           "the row is longer than the limit of %d MiB; is a quote left open?", MAX_LINE_MIB);
    return fill_buffer(r, least(2 * unread, MAX_LINE_BYTES), err);
}

tops_status csv_look_ahead(csv_records *r, int64_t bytes, tops_text *ahead, tops_error *err)
{
    if (!r->drained && r->buffer.size - r->next.offset <= bytes)
        TRY(fill_buffer(r, bytes, err));
    int64_t at_hand = r->buffer.size - 1 - r->next.offset;
    *ahead = (tops_text){r->buffer.data + r->next.offset, greatest(least(at_hand, bytes), 0)};
    return TOPS_OK;
}

tops_status csv_records_new(reader *in, const char *encoding, csv_records **out, tops_error *err)
{
    OWNED csv_records *r = NULL;
    TRY(object_new(sizeof *r, records_clear, &r, err));
    r->in = in;
    r->keeps_all = true;
    r->next.line = 1;
    if (encoding)
        TRY(recoder_new(encoding, "UTF-8", &r->decoder, err));
    TRY(read_more(r, err));
    r->next.offset = text_mark_bytes((tops_text){r->buffer.data, r->buffer.size});
    return GIVE(out, r);
}

/* ---- Separators ---- */

tops_status csv_check_dialect(const tops_csv_dialect *dialect, tops_error *err)
{
    const char *separator = dialect->separator;
    REQUIRE(!separator || (*separator && strlen(separator) <= MAX_SEPARATOR_BYTES &&
                           !strpbrk(separator, "\"\r\n")),
            "separator must be 1 to %d bytes with no quotation mark or line break, got %s",
            MAX_SEPARATOR_BYTES, text_phrase(text_of(separator)).text);
    if (separator)
        TRY(text_check(text_of(separator), "separator", err));
    REQUIRE(!dialect->decimal || strchr(".,", dialect->decimal), "decimal must be \".\" or \",\"");
    return TOPS_OK;
}

void csv_set_separator(csv_records *r, const char *separator)
{
    int64_t size = (int64_t)strlen(separator);
    for (; size > 1 && *separator == ' '; size--)
        separator++;
    while (size > 1 && separator[size - 1] == ' ')
        size--;
    *(char *)mempcpy(r->separator, separator, size) = '\0';
    r->separator_size = size;
    memset(r->may_end_cell, 0, sizeof r->may_end_cell);
    r->may_end_cell['\r'] = r->may_end_cell['\n'] = true;
    r->may_end_cell[(unsigned char)*separator] = true;
}

/* ---- Splitting ---- */

static const char *line_end(const char *at)
{
    while (!is_line_end(*at))
        at++;
    return at;
}

/* Stops at the record's line end, or at a fault. */
static tops_status split(csv_records *r, csv_cursor *c, tops_error *err)
{
    r->cell_memory.size = 0;
    for (r->count = 1;; r->count++) {
        TRY(column_reserve(&r->cell_memory, sizeof(csv_cell), err));
        r->cells = (csv_cell *)r->cell_memory.data;
        r->cells[r->count - 1] = csv_scan_cell(r, c);
        r->cell_memory.size += sizeof(csv_cell);
        if (r->count > MAX_COLUMNS)
            c->fault = TOO_MANY_CELLS;
        if (c->fault || is_line_end(*c->at))
            return TOPS_OK;
        c->at += r->separator_size;
    }
}

static tops_status check_text(const csv_records *r, tops_text text, tops_error *err)
{
    int64_t valid = csv_valid_size(text);
    if (valid == text.size)
        return TOPS_OK;
    EXPECT(!r->decoder,
           "found a zero, or bytes that are not text in the encoding given; pass another encoding");
    return FAIL(
        TOPS_BAD_FILE,
        "expected UTF-8 text, found the byte 0x%02X; if the file is in another encoding, name it, "
        "as in encoding = \"windows-1252\" or \"UTF-16\"",
        (unsigned char)text.bytes[valid]);
}

static tops_status check_record(const csv_records *r, const csv_cursor *c, tops_error *err)
{
    TRY(check_text(r, text_between(r->buffer.data + r->next.offset, c->at), err));
    EXPECT(c->fault != TOO_MANY_CELLS, "the row has more than the limit of %d cells", MAX_COLUMNS);
    EXPECT(c->fault != QUOTE_LEFT_OPEN,
           "expected a quotation mark to close the cell %s, found the end of the file; if the file "
           "does not quote its cells, pass quotes = false",
           text_phrase(r->cells[r->count - 1].text).text);
    EXPECT(c->fault != TEXT_AFTER_QUOTE,
           "expected the separator %s after the quoted cell %s, found %s; double a quotation mark "
           "within a cell, or pass another separator, or quotes = false",
           text_phrase(text_of(r->separator)).text, text_phrase(r->cells[r->count - 1].text).text,
           text_phrase(text_between(c->at, line_end(c->at))).text);
    return TOPS_OK;
}

/* Whether the buffer reaches far enough past `at` to have shown a whole separator or CRLF. */
static bool sees_past(const csv_records *r, const char *at)
{
    return r->drained || r->buffer.data + r->buffer.size - at > MAX_SEPARATOR_BYTES;
}

static void pass_line_end(csv_records *r, const char *at)
{
    r->next.offset = least(past_line_end(at) - r->buffer.data, r->buffer.size);
    r->next.line++;
}

static bool is_blank(const csv_records *r)
{
    for (int64_t i = 0; i < r->count; i++)
        if (!csv_cell_is_blank(&r->cells[i]))
            return false;
    return true;
}

tops_status csv_next_record(csv_records *r, tops_error *err)
{
    while (r->next.offset < r->buffer.size || !r->drained) {
        const char *data = r->buffer.data;
        /* The try stands if it stops short of the buffer's end, or the file ends there. */
        csv_cursor c = {data + r->next.offset, data + r->buffer.size, r->unescaped.data, 0,
                        WELL_FORMED};
        r->line = r->next.line;
        TRY(split(r, &c, err));
        if (!sees_past(r, c.at)) {
            TRY(read_more(r, err));
            continue;
        }
        TRY(check_record(r, &c, err));
        r->next.line += c.line_breaks;
        pass_line_end(r, c.at);
        if (!is_blank(r))
            return TOPS_OK;
    }
    r->count = 0;
    return TOPS_OK;
}

tops_status csv_next_line(csv_records *r, tops_text *line, tops_error *err)
{
    *line = (tops_text){0};
    while (r->next.offset < r->buffer.size || !r->drained) {
        const char *start = r->buffer.data + r->next.offset, *at = line_end(start);
        r->line = r->next.line;
        if (sees_past(r, at)) {
            *line = text_between(start, at);
            TRY(check_text(r, *line, err));
            pass_line_end(r, at);
            break;
        }
        TRY(read_more(r, err));
    }
    return TOPS_OK;
}
