#include "io/csv_records.h"

#include "io/csv_cells.h"
#include "io/table.h"

enum { BLOCK_BYTES = 1 << 16, MAX_RECORD_MIB = 256 };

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
    if (used == window.size || (used > 0 && !r->drained))
        return TOPS_OK;
    /* What cannot be decoded is reported with its line, once a record reaches this zero. */
    r->drained = true;
    return COLUMN_PUSH(&r->buffer, char, '\0');
}

/* Doubles what is unread, so that trying a long record again and again takes linear time. */
static tops_status read_more(csv_records *r, tops_error *err)
{
    column *buffer = &r->buffer;
    int64_t unread = buffer->size - r->next.offset, limit = (int64_t)MAX_RECORD_MIB << 20;
    EXPECT(unread <= limit, "the row is longer than the limit of %d MiB; is a quote left open?",
           MAX_RECORD_MIB);
    if (!r->keeps_all) {
        memmove(buffer->data, buffer->data + r->next.offset, unread);
        buffer->size = unread;
        r->valid -= r->next.offset;
        r->next.offset = 0;
    }
    r->unreadable = true;
    while (!r->drained && buffer->size - r->next.offset <= least(2 * unread, limit))
        TRY(append_block(r, err));
    TRY(column_reserve(buffer, 1, err));
    TRY(column_reserve(&r->unescaped, buffer->size, err));
    r->unreadable = false;
    buffer->data[buffer->size] = '\n';

    const char *unchecked = buffer->data + r->valid;
    r->valid +=
        text_valid_size((tops_text){unchecked, strnlen(unchecked, buffer->size - r->valid)});
    return TOPS_OK;
}

tops_status csv_records_new(reader *in, const char *encoding, csv_records **out, tops_error *err)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    OWNED csv_records *r = NULL;
    TRY(object_new(sizeof *r, records_clear, &r, err));
    r->in = in;
    r->keeps_all = true;
    r->next.line = 1;
    if (encoding)
        TRY(recoder_new(encoding, "UTF-8", &r->decoder, err));
    TRY(read_more(r, err));
    if (strncmp(r->buffer.data, byte_order_mark, strlen(byte_order_mark)) == 0)
        r->next.offset = strlen(byte_order_mark);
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

/* A try at one record. It stands if it stops short of the buffer's end, or the file ends there. */
typedef struct {
    const char *at, *end;
    char *unescaped;
    int64_t line_breaks;
    enum { WELL_FORMED, QUOTE_LEFT_OPEN, TEXT_AFTER_QUOTE, TOO_MANY_CELLS } fault;
} cursor;

static inline bool is_line_end(char byte)
{
    return byte == '\n' || byte == '\r';
}

static const char *line_end(const char *at)
{
    while (!is_line_end(*at))
        at++;
    return at;
}

static inline bool ends_cell(const csv_records *r, const char *at)
{
    return r->may_end_cell[(unsigned char)*at] &&
           (r->separator_size == 1 || is_line_end(*at) ||
            strncmp(at, r->separator, r->separator_size) == 0);
}

static inline const char *skip_spaces(const csv_records *r, const char *at)
{
    while (*at == ' ' || (*at == '\t' && r->separator[0] != '\t'))
        at++;
    return at;
}

static tops_text unescape(cursor *c, const char *at, const char *end)
{
    const char *start = c->unescaped;
    for (; at < end; at += *at == '"' ? 2 : 1)
        *c->unescaped++ = *at;
    return text_between(start, c->unescaped);
}

static tops_text scan_quoted(const csv_records *r, cursor *c)
{
    const char *start = c->at + 1, *at = start;
    bool has_doubled = false;
    for (;; at++) {
        if ((unsigned char)*at > '"')
            continue;
        if (at == c->end) {
            c->at = at;
            c->fault = QUOTE_LEFT_OPEN;
            return text_between(start, at);
        }
        c->line_breaks += *at == '\r' || (*at == '\n' && at[-1] != '\r');
        if (*at != '"')
            continue;
        if (at[1] != '"')
            break;
        has_doubled = true;
        at++;
    }
    c->at = ends_cell(r, at + 1) ? at + 1 : skip_spaces(r, at + 1);
    if (!ends_cell(r, c->at))
        c->fault = TEXT_AFTER_QUOTE;
    return has_doubled ? unescape(c, start, at) : text_between(start, at);
}

static inline tops_text scan_plain(const csv_records *r, cursor *c)
{
    const char *start = c->at, *at = start;
    while (!ends_cell(r, at))
        at++;
    c->at = at;
    return cell_trimmed(text_between(start, at));
}

/* Stops at the record's line end, or at a fault. */
static tops_status split(csv_records *r, cursor *c, tops_error *err)
{
    r->cell_memory.size = 0;
    for (r->count = 1;; r->count++) {
        c->at = skip_spaces(r, c->at);
        bool quoted = *c->at == '"' && !r->no_quotes;
        tops_text text = quoted ? scan_quoted(r, c) : scan_plain(r, c);
        TRY(column_reserve(&r->cell_memory, sizeof(csv_cell), err));
        r->cells = (csv_cell *)r->cell_memory.data;
        r->cells[r->count - 1] = (csv_cell){text, quoted};
        r->cell_memory.size += sizeof(csv_cell);
        if (r->count > MAX_COLUMNS)
            c->fault = TOO_MANY_CELLS;
        if (c->fault || is_line_end(*c->at))
            return TOPS_OK;
        c->at += r->separator_size;
    }
}

static tops_status fail_not_text(const csv_records *r, tops_error *err)
{
    EXPECT(!r->decoder,
           "found a zero, or bytes that are not text in the encoding given; pass another encoding");
    return FAIL(
        TOPS_BAD_FILE,
        "expected UTF-8 text, found the byte 0x%02X; if the file is in another encoding, name it, "
        "as in encoding = \"windows-1252\" or \"UTF-16\"",
        (unsigned char)r->buffer.data[r->valid]);
}

static tops_status check_record(const csv_records *r, const cursor *c, tops_error *err)
{
    if (c->at > r->buffer.data + r->valid)
        return fail_not_text(r, err);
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
    at += at[0] == '\r' && at[1] == '\n' ? 2 : 1;
    r->next.offset = least(at - r->buffer.data, r->buffer.size);
    r->next.line++;
}

static bool is_blank(const csv_records *r)
{
    for (int64_t i = 0; i < r->count; i++)
        if (r->cells[i].text.size > 0 || r->cells[i].quoted)
            return false;
    return true;
}

tops_status csv_next_record(csv_records *r, tops_error *err)
{
    while (r->next.offset < r->buffer.size || !r->drained) {
        const char *data = r->buffer.data;
        cursor c = {data + r->next.offset, data + r->buffer.size, r->unescaped.data, 0,
                    WELL_FORMED};
        r->line = r->next.line;
        TRY(split(r, &c, err));
        if (!sees_past(r, c.at)) {
            TRY(read_more(r, err));
            continue;
        }
        if (c.fault || c.at > data + r->valid)
            return check_record(r, &c, err);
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
            if (at > r->buffer.data + r->valid)
                return fail_not_text(r, err);
            *line = text_between(start, at);
            pass_line_end(r, at);
            break;
        }
        TRY(read_more(r, err));
    }
    return TOPS_OK;
}
