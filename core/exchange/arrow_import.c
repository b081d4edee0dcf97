/* Columns from Arrow's arrays and streams. */
#include "exchange/arrow_rows.h"

#include "ops/ragged.h"
#include "text/strings.h"

typedef struct {
    object header;
    arrow_array array;
} chunk;

/* A chunk, and the loan that owns it. */
typedef struct chunk_link {
    object header;
    struct chunk_link *next;
    loan *lent;
    const arrow_array *array;
} chunk_link;

struct tops_arrow {
    object header;
    arrow_schema schema;
    chunk_link *first, *last;
    int64_t count; /* of chunks, none of which is empty */
};

/* ---- Taking the chunks ---- */

static void chunk_clear(void *self)
{
    arrow_array *array = &((chunk *)self)->array;
    if (array->release)
        array->release(array);
}

static void link_clear(void *self)
{
    tops_release(((chunk_link *)self)->lent);
}

static void source_clear(void *self)
{
    tops_arrow *source = self;
    for (chunk_link *at = source->first, *next; at; at = next) {
        next = at->next;
        tops_release(at);
    }
    if (source->schema.release)
        source->schema.release(&source->schema);
}

/* Moves the array, unless it fails. */
static tops_status add_chunk(tops_arrow *source, arrow_array *array, tops_error *err)
{
    OWNED chunk *taken = NULL;
    OWNED chunk_link *added = NULL;
    TRY(object_new(sizeof *taken, chunk_clear, &taken, err));
    TRY(object_new(sizeof *added, link_clear, &added, err));
    TRY(loan_new(processor_cpu(), true, 0, &added->lent, err));
    taken->array = *array;
    array->release = NULL;
    if (taken->array.length == 0)
        return TOPS_OK;
    added->array = &taken->array;
    handback_arm(added->lent->ending, handback_release, MOVE(taken));
    *(source->last ? &source->last->next : &source->first) = added;
    source->last = MOVE(added);
    source->count++;
    return TOPS_OK;
}

tops_status tops_arrow_from_array(arrow_schema *schema, arrow_array *array, tops_arrow **out,
                                  tops_error *err)
{
    OWNED tops_arrow *source = NULL;
    REQUIRE(schema->release && array->release, "the array has already been released");
    TRY(object_new(sizeof *source, source_clear, &source, err));
    TRY(add_chunk(source, array, err));
    source->schema = *schema;
    schema->release = NULL;
    return GIVE(out, source);
}

static tops_status stream_status(arrow_stream *stream, int code, tops_error *err)
{
    if (code == 0)
        return TOPS_OK;
    const char *reason = stream->get_last_error(stream);
    return FAIL(TOPS_IO_FAILURE, "the stream failed: %s", reason ? reason : strerror(code));
}

static tops_status read_stream(arrow_stream *stream, tops_arrow **out, tops_error *err)
{
    OWNED tops_arrow *source = NULL;
    TRY(object_new(sizeof *source, source_clear, &source, err));
    TRY(stream_status(stream, stream->get_schema(stream, &source->schema), err));
    for (;;) {
        __attribute__((cleanup(chunk_clear))) chunk next = {0};
        TRY(stream_status(stream, stream->get_next(stream, &next.array), err));
        if (!next.array.release)
            return GIVE(out, source);
        TRY(add_chunk(source, &next.array, err));
    }
}

tops_status tops_arrow_from_stream(arrow_stream *stream, tops_arrow **out, tops_error *err)
{
    REQUIRE(stream->release, "the stream has already been released");
    tops_status status = read_stream(stream, out, err);
    stream->release(stream);
    /* Rows have been lost, so a second try must not be invited. */
    return status == TOPS_OUT_OF_MEMORY ? TOPS_IO_FAILURE : status;
}

/* ---- Reading a column ---- */

bool tops_arrow_is_table(const tops_arrow *source)
{
    return strcmp(source->schema.format, "+s") == 0;
}

int64_t tops_arrow_width(const tops_arrow *source)
{
    return tops_arrow_is_table(source) ? source->schema.child_count : 1;
}

static tops_status read_chunk(const tops_arrow *source, const chunk_link *at, int64_t position,
                              int64_t first_row, tops_column *out, tops_error *err)
{
    const arrow_array *array = at->array;
    arrow_rows rows = {at->lent, &source->schema, array, 0, array ? array->length : 0, first_row};
    if (tops_arrow_is_table(source)) {
        REQUIRE(!array || position < array->child_count, "a chunk lacks the column");
        TRY(arrow_rows_check_nulls(rows, err));
        rows.schema = source->schema.children[position];
        rows.array = array ? array->children[position] : NULL;
        rows.start = array ? array->offset : 0;
    }
    return arrow_rows_read(rows, out, err);
}

/* The same column of every chunk. */
typedef struct {
    object header;
    int64_t count;
    const void *handles[];
} pieces;

static void pieces_clear(void *self)
{
    pieces *all = self;
    for (int64_t i = 0; i < all->count; i++)
        tops_release(all->handles[i]);
}

static tops_status join_strings(const tops_strings *const *parts, int64_t count, tops_strings **out,
                                tops_error *err)
{
    int64_t strings = 0, bytes = 0;
    for (int64_t i = 0; i < count; i++) {
        strings += parts[i]->count;
        bytes += parts[i]->bytes->count;
    }
    TRY(strings_new(strings, bytes, out, err));
    for (int64_t i = 0, placed = 0; i < count; i++)
        for (int64_t row = 0; row < parts[i]->count; row++)
            strings_place(*out, placed++, strings_at(parts[i], row));
    return TOPS_OK;
}

static tops_status join_chunks(const tops_arrow *source, int64_t position, tops_column *out,
                               tops_error *err)
{
    OWNED pieces *all = NULL;
    TRY(object_new(sizeof *all + source->count * sizeof *all->handles, pieces_clear, &all, err));
    tops_column part = {0};
    int64_t first_row = 0;
    for (const chunk_link *at = source->first; at; first_row += at->array->length, at = at->next) {
        TRY(read_chunk(source, at, position, first_row, &part, err));
        all->handles[all->count++] = part.tensor    ? (const void *)part.tensor
                                     : part.strings ? (const void *)part.strings
                                                    : (const void *)part.ragged;
    }
    const void *parts = all->handles;
    if (part.tensor)
        return tops_tensor_concat(parts, all->count, 0, (tops_tensor **)&out->tensor, err);
    if (part.strings)
        return join_strings(parts, all->count, (tops_strings **)&out->strings, err);
    return tops_ragged_concat(parts, all->count, 0, (tops_ragged **)&out->ragged, err);
}

static tops_status read_column(const tops_arrow *source, int64_t position, tops_column *out,
                               tops_error *err)
{
    if (source->count > 0)
        return source->count > 1 ? join_chunks(source, position, out, err)
                                 : read_chunk(source, source->first, position, 0, out, err);
    OWNED loan *nothing = NULL;
    TRY(loan_new(processor_cpu(), true, 0, &nothing, err));
    return read_chunk(source, &(chunk_link){.lent = nothing}, position, 0, out, err);
}

tops_status tops_arrow_column(const tops_arrow *source, int64_t position, tops_column *out,
                              tops_error *err)
{
    TRY(shape_check_position(position, tops_arrow_width(source), err));
    bool is_table = tops_arrow_is_table(source);
    const char *name = is_table ? source->schema.children[position]->name : NULL;
    tops_text title = text_of(name ? name : "");
    tops_column column = {0};
    tops_status status = read_column(source, position, &column, err);
    if (status != TOPS_OK) {
        tops_error cause = *err;
        return is_table ? FAIL(status, "column %s: %.700s", text_phrase(title).text, cause.message)
                        : status;
    }
    /* Copies too, so that what a script may do does not depend on how the rows were chunked. */
    tops_tensor *values = column.ragged ? column.ragged->values : (tops_tensor *)column.tensor;
    if (values)
        values->read_only = true;
    column.name = title;
    *out = column;
    return TOPS_OK;
}
