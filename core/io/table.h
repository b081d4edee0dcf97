/* What the formats that hold named columns share: choosing columns, their types, and chunks. */
#ifndef TOPS_IO_TABLE_H
#define TOPS_IO_TABLE_H

#include "io/table_column.h"
#include "text/word_table.h"

enum {
    MAX_COLUMNS = 1 << 20,
    /* How much of a file is looked at beforehand, to choose the types. */
    SURVEY_BYTES = 1 << 20,
    SURVEY_ROWS = 10000,
};

struct tops_table_reader {
    object header;
    reader *in;
    void *format; /* an object of the format's own */
    /* Adds up to `limit` rows to the columns, counting them in `rows`. */
    tops_status (*read_rows)(tops_table_reader *table, int64_t limit, tops_error *err);
    tops_device device;
    int64_t chunk_rows; /* 0 for the whole file */
    int64_t rows;       /* in the chunk being read */
    bool settled;       /* a chunk has been given out */

    column columns; /* of table_column */
    word_table *names;
    bool chosen; /* the user has named the columns, which exist from the start */

    tops_strings *typed;
    word_table *typed_names;
    column types; /* int32 */

    tops_status status;
    tops_error failure;
};

tops_status table_open(const char *path, const tops_load_options *options,
                       const tops_table_options *choice, tops_table_reader **out, tops_error *err);

static inline int64_t table_width(const tops_table_reader *table)
{
    return table->columns.size / (int64_t)sizeof(table_column);
}

/* Valid until a column is added. */
static inline table_column *table_at(const tops_table_reader *table, int64_t position)
{
    return (table_column *)table->columns.data + position;
}

/* Adds a last column, under a name that none has yet. */
tops_status table_add_column(tops_table_reader *table, tops_text name, tops_error *err);

/* Fails if the options name a column that is not among the file's. */
tops_status table_check_names(const tops_table_reader *table, const word_table *in_file,
                              tops_error *err);

/* Columns to be saved, checked to be real, equally long and named apart, and brought to the CPU. */
typedef struct {
    object header;
    int64_t rows, count;
    tops_column columns[];
} host_table;

tops_status host_table_new(const tops_column *columns, int64_t count, host_table **out,
                           tops_error *err);

#endif
