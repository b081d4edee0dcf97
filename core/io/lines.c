/* Text with a string a line. */
#include "io/reader.h"
#include "io/writer.h"

static tops_status read_lines(reader *in, tops_strings **out, tops_error *err)
{
    GROWING_TEXT text_column lines = {0};
    for (;;) {
        tops_text line;
        TRY(reader_line(in, &line, err));
        if (!line.bytes)
            return text_column_finish(&lines, out, err);
        TRY(text_column_push(&lines, line, err));
    }
}

tops_status tops_load_lines(const char *path, const tops_load_options *options, tops_strings **out,
                            tops_error *err)
{
    OWNED reader *in = NULL;
    TRY(reader_open(path, options, &in, err));
    return reader_conclude(in, read_lines(in, out, err), err);
}

static tops_status check_lines(const tops_strings *s, tops_error *err)
{
    for (int64_t i = 0; i < s->count; i++) {
        tops_text line = strings_at(s, i);
        TRY(check_line_bytes(line.size, "line", i + 1, err));
        for (int64_t at = 0; at < line.size; at++)
            REQUIRE(line.bytes[at] != '\n' && line.bytes[at] != '\r' && line.bytes[at] != '\0',
                    "string %" PRId64 ", %s, holds a line break or a zero byte, which a line "
                    "cannot; save it as safetensors",
                    i, text_phrase(line).text);
    }
    return TOPS_OK;
}

static tops_status write_lines(writer *out, const tops_strings *s, tops_error *err)
{
    /* A load drops one mark, so a first string that starts with that character needs another. */
    if (s->count > 0)
        TRY(writer_bytes(out, BYTE_ORDER_MARK, text_mark_bytes(strings_at(s, 0)), err));
    for (int64_t i = 0; i < s->count; i++) {
        tops_text line = strings_at(s, i);
        TRY(writer_bytes(out, line.bytes, line.size, err));
        TRY(writer_bytes(out, "\n", 1, err));
    }
    return TOPS_OK;
}

tops_status tops_save_lines(const char *path, const tops_strings *s, tops_error *err)
{
    OWNED writer *out = NULL;
    TRY(check_lines(s, err));
    TRY(writer_open(path, &out, err));
    return writer_conclude(out, write_lines(out, s, err), err);
}
