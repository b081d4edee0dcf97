#include "io/reader.h"

#include "io/unpacker.h"
#include "progress.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BLOCK_BYTES = 1 << 16 };
/* The most to fetch between reports of progress: of bytes that lie ready, and of any others. */
enum { READY_STEP_BYTES = 64 << 20, STEP_BYTES = 1 << 20 };
static const int64_t default_max_unpacked = INT64_C(16) << 30;

struct reader {
    object header;
    phrase name;
    int descriptor;
    bool can_reopen; /* false of a pipe, whose bytes are gone once read */
    unpacker *unpacker;
    byte_source source;
    int64_t file_size; /* NONE if only reading can tell */
    bool is_compressed;
    int64_t max_unpacked;
    int64_t fetched; /* the bytes that the source has given */
    bool drained;
    column buffer; /* a zero follows its bytes */
    int64_t start; /* of the buffer's unread part */
    int64_t line;
};

/* ---- Opening and closing ---- */

static void reader_clear(void *self)
{
    reader *in = self;
    tops_release(in->unpacker);
    if (in->descriptor >= 0)
        close(in->descriptor);
    column_free(&in->buffer);
}

tops_status reader_over(byte_source source, int64_t size, reader **out, tops_error *err)
{
    OWNED reader *in = NULL;
    TRY(object_new(sizeof *in, reader_clear, &in, err));
    in->descriptor = NONE;
    in->source = source;
    in->file_size = size;
    TRY(column_reserve(&in->buffer, BLOCK_BYTES + 1, err));
    in->buffer.data[0] = '\0';
    return GIVE(out, in);
}

static tops_status open_source(reader *in, const char *path, tops_error *err)
{
    struct stat facts;
    in->descriptor = path_is_standard(path) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                            : open(path, O_RDONLY | O_CLOEXEC);
    if (in->descriptor < 0 || fstat(in->descriptor, &facts) != 0)
        return fail_system("open", err);
    if (S_ISDIR(facts.st_mode))
        return FAIL(TOPS_IO_FAILURE, "this is a directory, not a file");
    in->can_reopen = S_ISREG(facts.st_mode) && !path_is_standard(path);
    if (in->can_reopen && !path_compression(path)) {
        in->source = (byte_source){regular_file_read, &in->descriptor};
        in->file_size = facts.st_size;
    } else {
        byte_source packed = path_is_standard(path)
                                 ? (byte_source){stdio_read, stdin}
                                 : (byte_source){descriptor_read, &in->descriptor};
        TRY(unpacker_open(packed, &in->unpacker, err));
        in->source = unpacker_source(in->unpacker);
        in->is_compressed = unpacker_found_compression(in->unpacker);
    }
    return TOPS_OK;
}

tops_status reader_open(const char *path, const tops_load_options *options, reader **out,
                        tops_error *err)
{
    processor *target;
    TRY(processor_get(options->device, &target, err));
    OWNED reader *in = NULL;
    TRY(reader_over((byte_source){0}, NONE, &in, err));
    in->max_unpacked = options->max_unpacked > 0 ? options->max_unpacked : default_max_unpacked;
    in->name = path_phrase(path_is_standard(path) ? "standard input" : path);
    TRY(reader_conclude(in, open_source(in, path, err), err));
    return GIVE(out, in);
}

tops_status reader_conclude(const reader *in, tops_status status, tops_error *err)
{
    /* Running out of memory invites a second try, which would see only the rest of a pipe. */
    if (status == TOPS_OUT_OF_MEMORY && !in->can_reopen)
        status = TOPS_IO_FAILURE;
    return fail_in_file(status, in->name.text, in->line, err);
}

int reader_descriptor(const reader *in)
{
    return in->unpacker ? NONE : in->descriptor;
}

/* ---- The source and the buffer ---- */

tops_status reader_check_unpacked(const reader *in, int64_t bytes, tops_error *err)
{
    EXPECT(bytes <= in->max_unpacked,
           "the file unpacks to over %" PRId64 " bytes; raise max_unpacked if that is right",
           in->max_unpacked);
    return TOPS_OK;
}

void reader_report_progress(const reader *in)
{
    if (in->descriptor == NONE || !progress_is_due())
        return;
    struct stat facts;
    if (fstat(in->descriptor, &facts) == 0 && S_ISREG(facts.st_mode))
        progress_report(lseek(in->descriptor, 0, SEEK_CUR), facts.st_size);
    else
        progress_report(in->fetched, NONE);
}

/* Reads from the source until `bytes` have come or it is drained. */
static tops_status fetch(reader *in, char *dst, int64_t bytes, int64_t *got, tops_error *err)
{
    int64_t step = in->file_size == NONE ? STEP_BYTES : READY_STEP_BYTES;
    for (*got = 0; *got < bytes && !in->drained;) {
        int64_t size;
        TRY(in->source.read(in->source.self, dst + *got, least(bytes - *got, step), &size, err));
        in->drained = size == 0;
        in->fetched += size;
        *got += size;
        reader_report_progress(in);
    }
    return in->is_compressed ? reader_check_unpacked(in, in->fetched, err) : TOPS_OK;
}

static int64_t buffered(const reader *in)
{
    return in->buffer.size - in->start;
}

/* Of the next unread byte, in the unpacked stream. */
static int64_t offset(const reader *in)
{
    return in->fetched - buffered(in);
}

/* Fetches a block, or as many of the `wanted` bytes as are known to exist if that is more. */
static tops_status fetch_more(reader *in, int64_t wanted, tops_error *err)
{
    column *buffer = &in->buffer;
    if (in->start > 0) {
        buffer->size = buffered(in);
        memmove(buffer->data, buffer->data + in->start, buffer->size);
        in->start = 0;
    }
    int64_t known = in->file_size == NONE ? 0 : in->file_size - in->fetched;
    int64_t bytes = greatest(BLOCK_BYTES, least(wanted, known)), got;
    TRY(column_reserve(buffer, bytes + 1, err));
    TRY(fetch(in, buffer->data + buffer->size, bytes, &got, err));
    buffer->size += got;
    buffer->data[buffer->size] = '\0';
    return TOPS_OK;
}

tops_status reader_peek(reader *in, int64_t bytes, tops_text *window, tops_error *err)
{
    while (buffered(in) < bytes && !in->drained)
        TRY(fetch_more(in, bytes - buffered(in), err));
    *window = (tops_text){in->buffer.data + in->start, buffered(in)};
    return TOPS_OK;
}

void reader_skip(reader *in, int64_t bytes)
{
    in->start += bytes;
}

/* ---- Text ---- */

static tops_status skip_byte_order_mark(reader *in, tops_error *err)
{
    tops_text window;
    TRY(reader_peek(in, text_of(BYTE_ORDER_MARK).size, &window, err));
    reader_skip(in, text_mark_bytes(window));
    return TOPS_OK;
}

/* Buffers the line with two bytes after it, for a CRLF. It stops at CR, LF, a zero or the end. */
static tops_status buffer_line(reader *in, int64_t *size, tops_error *err)
{
    for (*size = 0;;) {
        *size += (int64_t)strcspn(in->buffer.data + in->start + *size, "\r\n");
        EXPECT(*size <= MAX_LINE_BYTES, "the line is longer than the limit of %d MiB",
               MAX_LINE_MIB);
        if (*size + 2 <= buffered(in) || in->drained)
            return TOPS_OK;
        TRY(fetch_more(in, 1, err));
    }
}

tops_status reader_line(reader *in, tops_text *line, tops_error *err)
{
    if (offset(in) == 0)
        TRY(skip_byte_order_mark(in, err));
    TRY(reader_peek(in, 1, line, err));
    if (line->size == 0) {
        line->bytes = NULL;
        return TOPS_OK;
    }

    in->line++;
    int64_t size;
    TRY(buffer_line(in, &size, err));
    char *start = in->buffer.data + in->start, *end = start + size;
    *line = text_between(start, end);
    int64_t valid = text_valid_size(*line), ending = size < buffered(in);
    EXPECT(valid == size && (ending == 0 || *end != '\0'),
           "expected UTF-8 text, found the byte 0x%02X at offset %" PRId64
           " of the line; if the file is text in another encoding, save it as UTF-8",
           (unsigned char)start[valid], valid);
    reader_skip(in, size + ending + (end[0] == '\r' && end[1] == '\n'));
    *end = '\0';
    return TOPS_OK;
}

int64_t reader_line_number(const reader *in)
{
    return in->line;
}

void reader_set_line(reader *in, int64_t line)
{
    in->line = line;
}

/* ---- Bytes ---- */

static tops_status fail_cut_short(const char *what, int64_t bytes, int64_t from, int64_t end,
                                  tops_error *err)
{
    return FAIL(TOPS_BAD_FILE,
                "the file is cut short: expected %" PRId64 " bytes of %s from offset %" PRId64
                ", found %" PRId64,
                bytes, what, from, end - from);
}

tops_status reader_check_claim(const reader *in, int64_t bytes, const char *what, tops_error *err)
{
    if (in->file_size != NONE && bytes > in->file_size - offset(in))
        return fail_cut_short(what, bytes, offset(in), in->file_size, err);
    if (in->drained && bytes > buffered(in))
        return fail_cut_short(what, bytes, offset(in), in->fetched, err);
    int64_t end = offset(in) + least(bytes, INT64_MAX - offset(in));
    return in->is_compressed ? reader_check_unpacked(in, end, err) : TOPS_OK;
}

bool reader_surely_holds(const reader *in, int64_t bytes)
{
    return in->file_size != NONE && bytes <= in->file_size - offset(in);
}

tops_status reader_next(reader *in, int64_t bytes, const char *what, tops_text *taken,
                        tops_error *err)
{
    TRY(reader_check_claim(in, bytes, what, err));
    TRY(reader_peek(in, bytes, taken, err));
    if (taken->size < bytes)
        return fail_cut_short(what, bytes, offset(in), in->fetched, err);
    taken->size = bytes;
    reader_skip(in, bytes);
    return TOPS_OK;
}

/* Gives what is buffered, and then reads straight from the source. */
static tops_status read_into(reader *in, char *dst, int64_t bytes, const char *what,
                             tops_error *err)
{
    int64_t from = offset(in), at_hand = least(bytes, buffered(in)), got;
    memcpy(dst, in->buffer.data + in->start, at_hand);
    reader_skip(in, at_hand);
    TRY(fetch(in, dst + at_hand, bytes - at_hand, &got, err));
    return at_hand + got < bytes ? fail_cut_short(what, bytes, from, in->fetched, err) : TOPS_OK;
}

tops_status reader_tensor(reader *in, tops_dtype dtype, const tops_shape *shape, const char *what,
                          tops_tensor **out, tops_error *err)
{
    if (shape_check_dense(shape, tops_dtype_bytes(dtype), err) != TOPS_OK)
        return TOPS_BAD_FILE;
    int64_t bytes = shape_product(shape, 0, shape->ndim) * tops_dtype_bytes(dtype);
    TRY(reader_check_claim(in, bytes, what, err));

    /* Where only reading can tell the size, half of the bytes must come before all get memory. */
    if (in->file_size == NONE) {
        tops_text window;
        TRY(reader_peek(in, bytes / 2, &window, err));
        TRY(reader_check_claim(in, bytes, what, err));
    }
    OWNED tops_tensor *x = NULL;
    TRY(tensor_new(processor_cpu(), dtype, shape, &x, err));
    TRY(read_into(in, x->data, bytes, what, err));
    return GIVE(out, x);
}

tops_status reader_expect_end(reader *in, const char *what, tops_error *err)
{
    tops_text rest;
    TRY(reader_peek(in, 1, &rest, err));
    EXPECT(rest.size == 0, "expected the file to end after %s, at offset %" PRId64 ", found %s",
           what, offset(in), text_phrase((tops_text){rest.bytes, least(rest.size, 8)}).text);
    return TOPS_OK;
}
