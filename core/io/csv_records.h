/* Cuts a csv file into records of cells, as in RFC 4180 but with any separator, with spaces allowed
 * around cells, and with a quotation mark inside an unquoted cell taken as it is. */
#ifndef TOPS_IO_CSV_RECORDS_H
#define TOPS_IO_CSV_RECORDS_H

#include "io/encoding.h"
#include "io/reader.h"

enum { MAX_SEPARATOR_BYTES = 63 };

typedef struct {
    tops_text text; /* UTF-8, without its quotes or the spaces around them */
    bool quoted;
} csv_cell;

static inline bool csv_cell_is_blank(const csv_cell *cell)
{
    return cell->text.size == 0 && !cell->quoted;
}

typedef struct {
    int64_t offset, line;
} csv_place;

typedef struct {
    object header;
    /* The record last read, which lasts until the next. */
    csv_cell *cells;
    int64_t count; /* 0 at the end of the file */
    int64_t line;  /* where it starts */

    csv_place next;  /* set it to an earlier place to go back, while `keeps_all` holds */
    bool keeps_all;  /* true from the start */
    bool unreadable; /* a failure was the stream's, and not that of a record */

    char separator[MAX_SEPARATOR_BYTES + 1];
    int64_t separator_size;
    bool no_quotes;
    bool may_end_cell[256];

    reader *in;
    recoder *decoder;
    column buffer;   /* a line feed follows its bytes */
    int64_t dropped; /* the bytes that came before it */
    bool drained;
    column cell_memory;
    column unescaped; /* has as much room as the buffer has bytes */
} csv_records;

/* Borrows the reader. The encoding may be NULL. */
tops_status csv_records_new(reader *in, const char *encoding, csv_records **out, tops_error *err);

tops_status csv_check_dialect(const tops_csv_dialect *dialect, tops_error *err);

/* The separator is checked. Spaces around it do not count, and a run of spaces is one separator. */
void csv_set_separator(csv_records *r, const char *separator);

/* Passes over records in which nothing is written, not even a pair of quotes. */
tops_status csv_next_record(csv_records *r, tops_error *err);

/* Shows up to `bytes` of what is unread, unchecked, and never the last byte of the buffer. */
tops_status csv_look_ahead(csv_records *r, int64_t bytes, tops_text *ahead, tops_error *err);

/* A line as it stands, or NULL bytes at the end of the file. */
tops_status csv_next_line(csv_records *r, tops_text *line, tops_error *err);

#endif
