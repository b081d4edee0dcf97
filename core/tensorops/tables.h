/* Files that hold a table of named columns. Include <tensorops.h>, not this file. */

/* Has exactly one of the three values, with a row or a sequence for each row of the table. */
typedef struct {
    tops_text name;
    const tops_tensor *tensor;
    const tops_strings *strings;
    const tops_ragged *ragged;
} tops_column;

/* How a csv file is written. All zeros gives the defaults, which a load may revise by looking. */
typedef struct {
    const char *separator;
    bool prefers_tabs;    /* to commas, if there is no `separator` */
    char decimal;         /* '.' or ',' */
    const char *encoding; /* by iconv's name */
    bool no_header;
} tops_csv_dialect;

/* ---- Reading ---- */

typedef struct tops_table_reader tops_table_reader;

/* A column's type is a real tops_dtype, or this. */
enum { TOPS_COLUMN_OF_STRINGS = -1 };

/* All zeros reads every column whole, with the types that its values suggest. */
typedef struct {
    const tops_strings *columns; /* which to read, and in what order */
    const tops_strings *typed;   /* which `types` speaks of; if NULL, types[0] is for all */
    const int32_t *types;
    int64_t chunk_rows;
} tops_table_options;

typedef struct {
    tops_csv_dialect dialect;
    const tops_strings *names; /* for a file with no header; else column1, column2 and so on */
    const int64_t *skip; /* the lines before the table; if NULL, a plain title is passed over */
    const tops_strings *missing; /* spellings of a missing number, beside the usual ones */
    char thousands;              /* their mark: a comma, a point, a space or an apostrophe */
    bool surely_header;          /* even if it holds only numbers */
    bool no_quotes;              /* a quotation mark is a character like any other */
} tops_csv_options;

tops_status tops_open_csv(const char *path, const tops_load_options *options,
                          const tops_table_options *choice, const tops_csv_options *csv_options,
                          tops_table_reader **out, tops_error *err);

/* JSON Lines: an object a row. */
tops_status tops_open_jsonl(const char *path, const tops_load_options *options,
                            const tops_table_options *choice, tops_table_reader **out,
                            tops_error *err);

/* Reads the next chunk, which has no rows at the end of the file. Every chunk has the same columns
 * with the same types. After a failure, every call fails in the same way. */
tops_status tops_table_read(tops_table_reader *table, int64_t *rows, tops_error *err);

/* A column of the last chunk, borrowed until the next is read; NULL past the last column. */
const tops_column *tops_table_column(const tops_table_reader *table, int64_t position);

/* ---- Writing. The columns may be on any device. ---- */

/* Takes real vectors and strings. With `escape`, an apostrophe goes before text that a spreadsheet
 * would take for a formula, a number or a date; a load takes it off again. */
tops_status tops_save_csv(const char *path, const tops_column *columns, int64_t count,
                          const tops_csv_dialect *dialect, bool escape, tops_error *err);

tops_status tops_save_jsonl(const char *path, const tops_column *columns, int64_t count,
                            tops_error *err);
