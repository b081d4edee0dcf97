/* The stream is taken a block at a time, and a block is cut into pieces at line breaks. Counting
 * each piece's lines tells where its entries go, so that threads can parse straight into place. */
#include "cpu/work.h"
#include "io/entry_line.h"
#include "io/line_ends.h"
#include "io/plain_entry.h"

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
    char *data; /* of the list's tensor, if that was made at the start, or else of: */
    column grown;
} vector;

enum { VALUES = MAX_ENTRY_IDS, VECTORS };

typedef struct {
    entry_layout layout;
    entry_list *list;
    vector vectors[VECTORS];
    int64_t count;
    piece *pieces;
} parser;

static void parser_free(parser *p)
{
    for (int i = 0; i < VECTORS; i++)
        column_free(&p->vectors[i].grown);
}

/* Of an element; 0 for a vector that the lines lack. */
static int64_t width_of(const entry_layout *layout, int vector_id)
{
    if (vector_id == VALUES)
        return layout->value == NO_VALUE ? 0 : tops_dtype_bytes(value_dtype(layout->value));
    return vector_id < layout->id_count ? tops_dtype_bytes(layout->id_dtype) : 0;
}

static tops_tensor **tensor_of(entry_list *list, int vector_id)
{
    return vector_id == VALUES ? &list->values : &list->ids[vector_id];
}

static void store_ids(const parser *p, int id_count, int64_t entry, const int64_t *ids)
{
    for (int axis = 0; axis < id_count; axis++)
        id_store((id_array){p->vectors[axis].data, p->layout.id_dtype == TOPS_INT64}, entry,
                 ids[axis]);
}

INLINE void take_plain_lines(int id_count, const parser *shared, piece *part)
{
    const parser p = *shared; /* a copy, which no store can touch */
    const char *at = part->text.bytes + part->bytes, *last = part->text.bytes + part->text.size - 1;
    int64_t width = width_of(&p.layout, VALUES), ids[MAX_ENTRY_IDS];
    int64_t first = part->first + part->entries, stop = part->first + part->room, entry = first;
    for (; at < last && entry < stop; entry++) {
        char *value = p.vectors[VALUES].data + entry * width;
        const char *next = after_plain_entry(id_count, &p.layout, at, last, ids, value);
        if (!next)
            break;
        store_ids(&p, id_count, entry, ids);
        at = next;
    }
    part->bytes = at - part->text.bytes;
    part->entries += entry - first;
    part->lines += entry - first;
}

static tops_status take_any_line(const parser *p, piece *part, tops_error *err)
{
    cursor c = {part->text.bytes + part->bytes, part->text.bytes + part->text.size};
    if (!finish_line(&c)) {
        EXPECT(part->entries < part->room, "expected the file to end after %s, found %s",
               counted_as(p->layout.entries, "entry", "entries").text, found_at(c).text);
        int64_t ids[MAX_ENTRY_IDS], entry = part->first + part->entries;
        char *value = p->vectors[VALUES].data + entry * width_of(&p->layout, VALUES);
        TRY(take_entry(&p->layout, &c, ids, value, &part->needed, err));
        store_ids(p, p->layout.id_count, entry, ids);
        part->entries++;
    }
    part->bytes = c.at - part->text.bytes;
    part->lines++;
    return TOPS_OK;
}

static tops_status parse_piece(const parser *p, piece *shared, tops_error *err)
{
    /* A copy, since the pieces of other threads share its cache line. */
    piece part = {.text = shared->text, .first = shared->first, .room = shared->room};
    tops_status status = TOPS_OK;
    bool is_closed = part.text.size > 0 && part.text.bytes[part.text.size - 1] == '\n';
    while (status == TOPS_OK && part.bytes < part.text.size) {
        if (is_closed && p->layout.id_count == 2)
            take_plain_lines(2, p, &part);
        else if (is_closed && p->layout.id_count == 0)
            take_plain_lines(0, p, &part);
        if (part.bytes < part.text.size)
            status = take_any_line(p, &part, err);
    }
    *shared = part;
    return status;
}

INLINE void count_tile(const void *context, tile part)
{
    piece *own = &((const parser *)context)->pieces[part.rows.begin];
    own->room = count_lines(own->text);
}
VECTORISED(count_tile);

static void parse_tile(const void *context, tile part)
{
    const parser *p = context;
    tops_error unheard; /* a piece that fails is parsed again, in its final place */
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
    int64_t end = p->count;
    for (piece *part = p->pieces; part < p->pieces + PIECES; part++) {
        part->first = end;
        part->room = least(part->room, p->layout.entries - end);
        end += part->room;
    }
    for (int i = 0; i < VECTORS; i++) {
        vector *v = &p->vectors[i];
        if (*tensor_of(p->list, i))
            continue;
        TRY(column_reserve(&v->grown, (end - p->count) * width_of(&p->layout, i), err));
        v->data = v->grown.data;
    }
    return TOPS_OK;
}

/* Closes the gap that blank lines and comments have left before the piece. */
static void keep_piece(parser *p, reader *in, const piece *part)
{
    for (int i = 0; i < VECTORS; i++) {
        vector *v = &p->vectors[i];
        int64_t width = width_of(&p->layout, i);
        if (part->first != p->count)
            memmove(v->data + p->count * width, v->data + part->first * width,
                    part->entries * width);
        if (v->grown.data)
            v->grown.size += part->entries * width;
    }
    p->count += part->entries;
    skip_lines(in, part->bytes, part->lines);
}

/* Whether the entries so far could take on that kind of value, and have. */
static bool widen_values(parser *p, value_kind kind)
{
    if (kind <= p->layout.value || (p->layout.value == NO_VALUE && p->count > 0))
        return false;
    char *values = p->vectors[VALUES].data;
    for (int64_t i = 0; i < p->count; i++)
        if (is_long(((const int64_t *)values)[i]))
            return false;
    p->layout.value = kind;
    for (int64_t i = 0; i < p->count; i++) {
        double real = (double)((const int64_t *)values)[i];
        memcpy(values + i * sizeof real, &real, sizeof real);
    }
    return true;
}

/* Consumes the block, or its lines up to one that needs wider values. */
static tops_status parse_block(parser *p, reader *in, tops_text lines, tops_error *err)
{
    tiling grid = tile_every(PIECES, 1, lines.size / PIECES);
    cut_block(lines, p->pieces);
    run_tiles(grid, BEST(count_tile), p);
    TRY(place_pieces(p, err));
    run_tiles(grid, parse_tile, p);

    for (piece *part = p->pieces; part < p->pieces + PIECES; part++) {
        tops_status status = TOPS_OK;
        if (part->bytes < part->text.size) {
            part->first = p->count;
            part->room = p->layout.entries - p->count;
            status = parse_piece(p, part, err);
        }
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
        if (reader_line_number(in) == 0 && skip_text(&c, BYTE_ORDER_MARK))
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

/* Saves a copy, where the file is long enough for all the entries that it may have. */
static tops_status make_vectors_early(parser *p, const reader *in, tops_error *err)
{
    const entry_layout *layout = &p->layout;
    int64_t count = layout->entries, least_bytes;
    int numbers = layout->id_count + (int)(width_of(layout, VALUES) / sizeof(double));
    if (count == 0 || __builtin_mul_overflow(count, 2 * numbers, &least_bytes) ||
        !reader_surely_holds(in, least_bytes))
        return TOPS_OK;

    processor *cpu = processor_cpu();
    if (layout->value != NO_VALUE)
        TRY(tensor_new(cpu, value_dtype(layout->value), SHAPE(count), &p->list->values, err));
    /* The ids share a block, which is then the size that sorting them asks for. */
    OWNED tops_tensor *ids = NULL;
    TRY(tensor_new(cpu, layout->id_dtype, SHAPE(layout->id_count * count), &ids, err));
    for (int axis = 0; axis < layout->id_count; axis++)
        TRY(tensor_rows(ids, axis * count, (axis + 1) * count, &p->list->ids[axis], err));
    for (int i = 0; i < VECTORS; i++)
        p->vectors[i].data = width_of(layout, i) ? (*tensor_of(p->list, i))->data : NULL;
    return TOPS_OK;
}

tops_status entry_lines_read(reader *in, entry_layout layout, entry_list **out, tops_error *err)
{
    OWNED entry_list *list = NULL;
    TRY(object_new(sizeof *list, entry_list_clear, &list, err));
    piece pieces[PIECES];
    __attribute__((cleanup(parser_free))) parser p = {layout, list, .pieces = pieces};
    TRY(make_vectors_early(&p, in, err));
    TRY(parse(&p, in, err));
    EXPECT(layout.is_edge_list || p.count == layout.entries,
           "the file is cut short: expected %s, found %" PRId64,
           counted_as(layout.entries, "entry", "entries").text, p.count);

    list->count = p.count;
    for (int i = 0; i < VECTORS; i++) {
        tops_dtype dtype = i == VALUES ? value_dtype(p.layout.value) : layout.id_dtype;
        if (width_of(&p.layout, i) > 0 && !*tensor_of(list, i))
            TRY(column_finish(&p.vectors[i].grown, dtype, TOPS_CPU, tensor_of(list, i), err));
    }
    return GIVE(out, list);
}

tops_status entry_list_move(entry_list *list, tops_device device, tops_error *err)
{
    for (int i = 0; i < VECTORS; i++) {
        OWNED tops_tensor *moved = NULL;
        tops_tensor **held = tensor_of(list, i);
        if (*held)
            TRY(tops_tensor_to(*held, device, &moved, err));
        REPLACE(*held, moved);
    }
    return TOPS_OK;
}
