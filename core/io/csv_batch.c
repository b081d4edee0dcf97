/* The lines ahead are cut into pieces, which threads parse: numbers straight into their columns, at
 * places worked out from the counts of lines, and text into lists of cells. A piece may start
 * inside a quoted cell, so it counts only if all before it were parsed to their ends. */
#include "io/csv_batch.h"

#include "cpu/work.h"
#include "io/csv_cursor.h"
#include "io/line_ends.h"
#include "io/number_text.h"

enum { PIECE_BYTES = 128 << 10, PIECES_PER_THREAD = 4, MOST_PIECES = 64 };

typedef struct {
    /* The first two are numbers too, but so common that they are tried before finding the cell. */
    enum { AS_INT64, AS_FLOAT64, AS_NUMBER, AS_TEXT, AS_UNWANTED } route;
    char point;
    int element_bytes; /* 0 unless they are numbers */
    char *elements;    /* the free end of their column */
    int64_t text_rank; /* the fields of text before this one */
} field_plan;

typedef struct {
    csv_cell cell;
    int64_t line; /* from the start of its piece */
} text_cell;

typedef struct {
    tops_text text;
    int64_t first, room; /* where its rows go, and how many may */
    int64_t rows;
    csv_place stop; /* from its start, to the first row that was not parsed */
    int64_t first_line;
    column texts; /* of text_cell: `room` for each field of text */
} piece;

struct csv_batch {
    object header;
    csv_records *records;
    csv_field *fields;
    int64_t width, text_width;
    tops_tensor *plan_memory;
    field_plan *plans;
    int64_t last_start; /* in the whole text */
    int piece_count;
    piece pieces[MOST_PIECES];
};

static void batch_clear(void *self)
{
    csv_batch *b = self;
    tops_release(b->plan_memory);
    for (int i = 0; i < MOST_PIECES; i++)
        column_free(&b->pieces[i].texts);
}

tops_status csv_batch_new(csv_records *r, csv_field *fields, int64_t width, csv_batch **out,
                          tops_error *err)
{
    OWNED csv_batch *b = NULL;
    TRY(object_new(sizeof *b, batch_clear, &b, err));
    b->records = r;
    b->fields = fields;
    b->width = width;
    TRY(tensor_host_array(width, sizeof(field_plan), &b->plan_memory, &b->plans, err));
    return GIVE(out, b);
}

/* ---- Planning ---- */

/* Each piece ends in a whole line end. A byte must follow the text. */
static void cut_pieces(csv_batch *b, tops_text text)
{
    const char *start = text.bytes;
    int64_t cuts = divide_up(text.size, PIECE_BYTES);
    b->piece_count = 0;
    for (int64_t i = 0; i < cuts; i++) {
        const char *earliest = text.bytes + text.size * i / cuts;
        const char *stop = text.bytes + text.size * (i + 1) / cuts;
        while (stop > earliest && !ends_line(stop - 1))
            stop--;
        if (stop > earliest) {
            b->pieces[b->piece_count++].text = text_between(start, stop);
            start = stop;
        }
    }
}

static void count_piece(const void *context, tile part)
{
    csv_batch *b = (csv_batch *)context;
    piece *p = &b->pieces[part.rows.begin];
    p->room = least(count_lines(p->text), p->text.size / b->width);
}

/* Gives the room of them all. */
static int64_t place_pieces(csv_batch *b, int64_t limit)
{
    int64_t rows = 0;
    for (piece *p = b->pieces; p < b->pieces + b->piece_count; p++) {
        p->first = rows;
        p->room = least(p->room, limit - rows);
        rows += p->room;
    }
    return rows;
}

static tops_status plan_numbers(const csv_field *f, char separator, int64_t rows, field_plan *plan,
                                tops_error *err)
{
    table_column *c = f->column;
    *plan = (field_plan){
        .route = AS_NUMBER, .point = f->point, .element_bytes = tops_dtype_bytes(c->dtype)};
    bool ends_any_number = strchr(",;\t|: ", separator) && separator != f->point;
    if (ends_any_number && !f->missing && c->dtype == TOPS_INT64)
        plan->route = AS_INT64;
    if (ends_any_number && !f->missing && c->dtype == TOPS_FLOAT64 && f->point_known)
        plan->route = AS_FLOAT64;
    TRY(column_reserve(&c->numbers, rows * plan->element_bytes, err));
    plan->elements = c->numbers.data + c->numbers.size;
    return TOPS_OK;
}

static tops_status plan_fields(csv_batch *b, int64_t rows, tops_error *err)
{
    b->text_width = 0;
    for (int64_t i = 0; i < b->width; i++) {
        const csv_field *f = &b->fields[i];
        if (!f->column)
            b->plans[i] = (field_plan){.route = AS_UNWANTED};
        else if (f->column->content != HOLDS_NUMBERS)
            b->plans[i] = (field_plan){.route = AS_TEXT, .text_rank = b->text_width++};
        else
            TRY(plan_numbers(f, b->records->separator[0], rows, &b->plans[i], err));
    }
    for (piece *p = b->pieces; p < b->pieces + b->piece_count; p++)
        TRY(column_reserve(&p->texts, p->room * b->text_width * (int64_t)sizeof(text_cell), err));
    return TOPS_OK;
}

/* ---- Parsing ---- */

INLINE bool scan_bare_number(const csv_records *r, const field_plan *plan, int64_t row,
                             csv_cursor *c)
{
    const char *at = c->at;
    if (plan->route == AS_INT64) {
        if (scan_integer(&at, c->end, (int64_t *)plan->elements + row) != NUMBER_OK)
            return false;
    } else if (plan->route == AS_FLOAT64) {
        double value;
        if (scan_real(&at, c->end, plan->point, &value) != NUMBER_OK || may_be_long(value))
            return false;
        ((double *)plan->elements)[row] = value;
    } else {
        return false;
    }
    if (!csv_ends_cell(r, at))
        return false;
    c->at = at;
    return true;
}

static bool take_cell(const csv_batch *b, int64_t position, const piece *p, const csv_cell *cell)
{
    const csv_field *f = &b->fields[position];
    const field_plan *plan = &b->plans[position];
    if (csv_valid_size(cell->text) < cell->text.size)
        return false;
    if (plan->route == AS_UNWANTED)
        return !f->must_be_empty || cell->text.size == 0;
    if (plan->route != AS_TEXT)
        return csv_field_convert(f, cell,
                                 plan->elements + (p->first + p->rows) * plan->element_bytes);
    text_cell *texts = (text_cell *)p->texts.data;
    texts[plan->text_rank * p->room + p->rows] = (text_cell){*cell, p->stop.line};
    return csv_field_keeps_as_text(f, cell);
}

/* Gives whether the piece's next row is ordinary, and if so stops at its line end. */
INLINE bool parse_row(const csv_batch *b, const piece *p, csv_cursor *c)
{
    const csv_records *r = b->records;
    bool is_blank = true;
    for (int64_t i = 0, row = p->first + p->rows;; i++) {
        if (scan_bare_number(r, &b->plans[i], row, c)) {
            is_blank = false;
        } else {
            csv_cell cell = csv_scan_cell(r, c);
            if (c->fault || !take_cell(b, i, p, &cell))
                return false;
            is_blank &= csv_cell_is_blank(&cell);
        }
        bool is_last = i + 1 == b->width;
        if (is_last || is_line_end(*c->at))
            return is_last && is_line_end(*c->at) && !is_blank;
        c->at += r->separator_size;
    }
}

static void parse_piece(const void *context, tile part)
{
    csv_batch *b = (csv_batch *)context;
    piece own = b->pieces[part.rows.begin]; /* a copy, which shares no cache line */
    const char *start = own.text.bytes;
    csv_cursor c = {.at = start,
                    .end = start + own.text.size - 1,
                    .unescaped = b->records->unescaped.data + (start - b->records->buffer.data)};
    for (own.rows = 0;; c.at = past_line_end(c.at), c.line_breaks++) {
        own.stop = (csv_place){c.at - start, c.line_breaks};
        if (c.at > c.end)
            break;
        if (is_line_end(*c.at))
            continue;
        if (own.rows == own.room || !parse_row(b, &own, &c))
            break;
        own.rows++;
    }
    b->pieces[part.rows.begin] = own;
}

/* Drops the pieces that do not count, moves the records past the rest, and counts their rows. */
static int64_t accept_pieces(csv_batch *b)
{
    csv_place *next = &b->records->next;
    int64_t rows = 0;
    for (int i = 0; i < b->piece_count; i++) {
        piece *p = &b->pieces[i];
        p->first_line = next->line;
        *next = (csv_place){next->offset + p->stop.offset, next->line + p->stop.line};
        rows += p->rows;
        if (p->stop.offset < p->text.size)
            b->piece_count = i + 1;
    }
    return rows;
}

/* ---- Keeping what was parsed ---- */

/* Closes the gap that blank lines, and cells of several lines, have left before the piece. */
static void keep_numbers(const piece *p, const field_plan *plan, column *numbers)
{
    const char *parsed = plan->elements + p->first * plan->element_bytes;
    if (parsed != numbers->data + numbers->size)
        memmove(numbers->data + numbers->size, parsed, p->rows * plan->element_bytes);
    numbers->size += p->rows * plan->element_bytes;
}

static tops_status keep_field(const csv_batch *b, int64_t position, tops_error *err)
{
    const field_plan *plan = &b->plans[position];
    csv_field *f = &b->fields[position];
    for (const piece *p = b->pieces; p < b->pieces + b->piece_count; p++) {
        if (plan->elements)
            keep_numbers(p, plan, &f->column->numbers);
        const text_cell *texts = (const text_cell *)p->texts.data + plan->text_rank * p->room;
        for (int64_t i = 0; plan->route == AS_TEXT && i < p->rows; i++)
            TRY(csv_field_add(f, &texts[i].cell, p->first_line + texts[i].line, err));
    }
    return TOPS_OK;
}

typedef struct {
    const csv_batch *batch;
    int64_t *first_fault;
} keeping;

static void keep_fields(const void *context, tile part)
{
    const keeping *job = context;
    tops_error unheard;
    for (int64_t i = part.rows.begin; i < part.rows.end; i++)
        if (keep_field(job->batch, i, &unheard) != TOPS_OK)
            note_fault(job->first_fault, i);
}

/* ---- The whole ---- */

/* Twice what was read since the last try, so that the tries that stop early cost linear time. */
static int64_t next_reach(csv_batch *b)
{
    int64_t start = b->records->dropped + b->records->next.offset, read = start - b->last_start;
    int64_t pieces = least((int64_t)PIECES_PER_THREAD * cpu_threads(), MOST_PIECES);
    b->last_start = start;
    return least(2 * read, pieces * PIECE_BYTES);
}

tops_status csv_batch_read(csv_batch *b, int64_t limit, int64_t *rows, tops_error *err)
{
    tops_text ahead;
    TRY(csv_look_ahead(b->records, next_reach(b), &ahead, err));
    cut_pieces(b, ahead);
    tiling pieces = tile_every(b->piece_count, 1, PIECE_BYTES);
    run_tiles(pieces, count_piece, b);
    TRY(plan_fields(b, place_pieces(b, limit), err));
    run_tiles(pieces, parse_piece, b);
    *rows = accept_pieces(b);

    /* The cells are known to suit their columns, so only memory can be lacking. */
    int64_t first_fault = NONE, bytes = b->text_width > 0 ? *rows * (int64_t)sizeof(text_cell) : 0;
    run_tiles(tile_items(b->width, bytes), keep_fields, &(keeping){b, &first_fault});
    return first_fault == NONE ? TOPS_OK : FAIL(TOPS_OUT_OF_MEMORY, "out of memory on cpu");
}
