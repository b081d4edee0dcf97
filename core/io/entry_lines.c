/* The stream is taken a block at a time, and a block is cut into pieces at line breaks. Counting
 * each piece's lines tells where its entries go, so that threads can parse straight into place. */
#include "cpu/work.h"
#include "elements.h"
#include "io/entry_line.h"

enum { BLOCK_MIB = 4, BLOCK_BYTES = BLOCK_MIB << 20, PIECES = 32 };

tops_dtype value_dtype(value_kind kind)
{
    return kind == INTEGER_VALUE   ? TOPS_INT64
           : kind == COMPLEX_VALUE ? TOPS_COMPLEX128
                                   : TOPS_FLOAT64;
}

value_kind value_kind_for(tops_dtype dtype)
{
    return dtype_is_complex(dtype)    ? COMPLEX_VALUE
           : dtype_is_floating(dtype) ? REAL_VALUE
                                      : INTEGER_VALUE;
}

/* ---- Blocks of whole lines ---- */

static void skip_lines(reader *in, int64_t bytes, int64_t lines)
{
    reader_skip(in, bytes);
    reader_set_line(in, reader_line_number(in) + lines);
}

/* Looks at the byte after, too. */
static inline bool ends_line(const char *at)
{
    return (at[0] == '\n') | ((at[0] == '\r') & (at[1] != '\n'));
}

static int64_t count_lines(tops_text text)
{
    enum { RUN_BYTES = 128 }; /* few enough to count in bytes, which vectorises well */
    int64_t lines = text.size > 0, at = 0;
    for (; at + RUN_BYTES < text.size; at += RUN_BYTES) {
        uint8_t in_run = 0;
        for (int i = 0; i < RUN_BYTES; i++)
            in_run += ends_line(text.bytes + at + i);
        lines += in_run;
    }
    for (; at + 1 < text.size; at++)
        lines += ends_line(text.bytes + at);
    return lines;
}

/* Empty at the end of the stream. */
static tops_status peek_block(reader *in, tops_text *lines, tops_error *err)
{
    TRY(reader_peek(in, BLOCK_BYTES + 1, lines, err));
    if (lines->size <= BLOCK_BYTES)
        return TOPS_OK;
    for (lines->size = BLOCK_BYTES; lines->size > 0; lines->size--)
        if (ends_line(lines->bytes + lines->size - 1))
            return TOPS_OK;
    skip_lines(in, 0, 1);
    return FAIL(TOPS_BAD_FILE, "the line is longer than the limit of %d MiB", BLOCK_MIB);
}

tops_status entry_lines_skip_comments(reader *in, tops_error *err)
{
    for (;;) {
        tops_text lines;
        TRY(peek_block(in, &lines, err));
        cursor c = {lines.bytes, lines.bytes + lines.size};
        for (const char *line = c.at; line < c.end && finish_line(&c); line = c.at)
            skip_lines(in, c.at - line, 1);
        if (lines.size == 0 || c.at < c.end)
            return TOPS_OK;
    }
}

/* ---- Pieces ---- */

typedef struct {
    tops_text text;
    int64_t first, room;           /* where its entries go, and how many may */
    int64_t bytes, lines, entries; /* parsed, up to any line that failed */
    value_kind needed;
} piece;

typedef struct {
    entry_layout layout;
    column ids[MAX_ENTRY_IDS], values;
    int64_t count;
    piece *pieces;
} parser;

static void parser_free(parser *p)
{
    for (int axis = 0; axis < MAX_ENTRY_IDS; axis++)
        column_free(&p->ids[axis]);
    column_free(&p->values);
}

static int64_t value_bytes(const parser *p)
{
    return p->layout.value == NO_VALUE ? 0 : tops_dtype_bytes(value_dtype(p->layout.value));
}

static tops_status parse_piece(const parser *p, piece *shared, tops_error *err)
{
    /* Copies, which neither the stores nor the other threads can touch. */
    const entry_layout layout = p->layout;
    piece part = {.text = shared->text, .first = shared->first, .room = shared->room};
    const int64_t width = value_bytes(p);
    tops_status status = TOPS_OK;
    cursor c = {part.text.bytes, part.text.bytes + part.text.size};
    for (; c.at < c.end; part.lines++, part.bytes = c.at - part.text.bytes) {
        if (finish_line(&c))
            continue;
        int64_t ids[MAX_ENTRY_IDS], entry = part.first + part.entries;
        status =
            part.entries < part.room
                ? take_entry(&layout, &c, ids, p->values.data + entry * width, &part.needed, err)
                : FAIL(TOPS_BAD_FILE,
                       "expected the file to end after %" PRId64 " entries, found %s",
                       layout.most_entries, found_at(c).text);
        if (status != TOPS_OK)
            break;
        for (int axis = 0; axis < layout.id_count; axis++)
            id_store((id_array){p->ids[axis].data, layout.id_dtype == TOPS_INT64}, entry,
                     ids[axis]);
        part.entries++;
    }
    *shared = part;
    return status;
}

static void count_tile(const void *context, tile part)
{
    piece *own = &((const parser *)context)->pieces[part.rows.begin];
    own->room = count_lines(own->text);
}

static void parse_tile(const void *context, tile part)
{
    const parser *p = context;
    tops_error unheard; /* the first piece that fails is parsed again, to hear why */
    parse_piece(p, &p->pieces[part.rows.begin], &unheard);
}

static void cut_block(tops_text lines, piece *pieces)
{
    int64_t start = 0;
    for (int i = 0; i < PIECES; i++) {
        int64_t stop = greatest(start, lines.size * (i + 1) / PIECES);
        while (stop > 0 && stop < lines.size && !ends_line(lines.bytes + stop - 1))
            stop++;
        pieces[i] = (piece){.text = {lines.bytes + start, stop - start}};
        start = stop;
    }
}

static tops_status place_pieces(parser *p, tops_error *err)
{
    int64_t lines = 0;
    for (int i = 0; i < PIECES; i++) {
        p->pieces[i].first = p->count + lines;
        lines += p->pieces[i].room;
    }
    for (int axis = 0; axis < p->layout.id_count; axis++)
        TRY(column_reserve(&p->ids[axis], lines * tops_dtype_bytes(p->layout.id_dtype), err));
    return column_reserve(&p->values, lines * value_bytes(p), err);
}

/* Closes the gap that blank lines and comments have left before the piece. */
static void keep_elements(column *c, const piece *part, int64_t width)
{
    if (part->first * width != c->size)
        memmove(c->data + c->size, c->data + part->first * width, part->entries * width);
    c->size += part->entries * width;
}

static void keep_piece(parser *p, reader *in, const piece *part)
{
    for (int axis = 0; axis < p->layout.id_count; axis++)
        keep_elements(&p->ids[axis], part, tops_dtype_bytes(p->layout.id_dtype));
    keep_elements(&p->values, part, value_bytes(p));
    p->count += part->entries;
    skip_lines(in, part->bytes, part->lines);
}

/* Whether the entries so far could take on that kind of value, and have. */
static bool widen_values(parser *p, value_kind kind)
{
    if (kind <= p->layout.value || (p->layout.value == NO_VALUE && p->count > 0))
        return false;
    p->layout.value = kind;
    for (int64_t i = 0; i < p->count; i++) {
        double real = (double)((const int64_t *)p->values.data)[i];
        memcpy(p->values.data + i * sizeof real, &real, sizeof real);
    }
    return true;
}

/* Consumes the block, or its lines up to one that needs wider values. */
static tops_status parse_block(parser *p, reader *in, tops_text lines, tops_error *err)
{
    tiling grid = tile_every(PIECES, 1, lines.size / PIECES);
    cut_block(lines, p->pieces);
    run_tiles(grid, count_tile, p);
    TRY(place_pieces(p, err));
    run_tiles(grid, parse_tile, p);

    for (piece *part = p->pieces; part < p->pieces + PIECES; part++) {
        tops_status status = TOPS_OK;
        part->room = p->layout.most_entries - p->count;
        if (part->bytes < part->text.size || part->entries > part->room)
            status = parse_piece(p, part, err);
        keep_piece(p, in, part);
        if (status == TOPS_OK)
            continue;
        if (widen_values(p, part->needed))
            break;
        /* This numbers the line, and has the better message if it is not even text. */
        tops_text line;
        TRY(reader_line(in, &line, err));
        return status;
    }
    return TOPS_OK;
}

/* ---- The whole ---- */

static tops_status parse(parser *p, reader *in, tops_error *err)
{
    for (;;) {
        tops_text lines;
        TRY(peek_block(in, &lines, err));
        cursor c = {lines.bytes, lines.bytes + lines.size};
        if (reader_line_number(in) == 0 && skip_text(&c, "\xEF\xBB\xBF"))
            reader_skip(in, c.at - lines.bytes);
        if (lines.size == 0)
            return TOPS_OK;
        TRY(parse_block(p, in, text_between(c.at, c.end), err));
    }
}

static void entry_list_clear(void *self)
{
    entry_list *list = self;
    for (int axis = 0; axis < MAX_ENTRY_IDS; axis++)
        tops_release(list->ids[axis]);
    tops_release(list->values);
}

tops_status entry_lines_read(reader *in, entry_layout layout, entry_list **out, tops_error *err)
{
    piece pieces[PIECES];
    __attribute__((cleanup(parser_free))) parser p = {.layout = layout, .pieces = pieces};
    TRY(parse(&p, in, err));

    OWNED entry_list *list = NULL;
    TRY(object_new(sizeof *list, entry_list_clear, &list, err));
    list->count = p.count;
    for (int axis = 0; axis < layout.id_count; axis++)
        TRY(column_finish(&p.ids[axis], layout.id_dtype, TOPS_CPU, &list->ids[axis], err));
    if (p.layout.value != NO_VALUE)
        TRY(column_finish(&p.values, value_dtype(p.layout.value), TOPS_CPU, &list->values, err));
    return GIVE(out, list);
}

tops_status entry_list_move(entry_list *list, tops_device device, tops_error *err)
{
    tops_tensor **vectors[] = {&list->ids[0], &list->ids[1], &list->values};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++) {
        OWNED tops_tensor *moved = NULL;
        if (*vectors[i])
            TRY(tops_tensor_to(*vectors[i], device, &moved, err));
        REPLACE(*vectors[i], moved);
    }
    return TOPS_OK;
}

tops_status values_to_write(const tops_tensor *values, tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *on_cpu = NULL;
    TRY(elements_on(values, processor_cpu(), &on_cpu, err));
    return elements_as(on_cpu, value_dtype(value_kind_for(values->dtype)), out, err);
}

tops_status entry_line_write(writer *out, const int64_t *ids, int id_count,
                             const tops_tensor *values, int64_t position, tops_error *err)
{
    char line[MAX_LINE_NUMBERS * (NUMBER_TEXT_BYTES + 1)], *at = line;
    for (int axis = 0; axis < id_count; axis++) {
        at = format_integer(at, ids[axis]);
        *at++ = ' ';
    }
    int parts = values ? dtype_components(values->dtype) : 0;
    for (int part = 0; part < parts; part++) {
        at = format_element(at, values->data, dtype_component(values->dtype),
                            position * parts + part);
        *at++ = ' ';
    }
    at[-1] = '\n';
    return writer_bytes(out, line, at - line, err);
}
