#include "table_input.h"

#define COUNT(list) (sizeof(list) / sizeof *(list))

static const int32_t text = TOPS_COLUMN_OF_STRINGS, half = TOPS_FLOAT16, byte = TOPS_INT8,
                     flag = TOPS_BOOL;
static const int64_t one_line = 1;

tops_status open_varied_table(const char *path, bool is_csv, unsigned variant,
                              const tops_load_options *options, tops_table_reader **out,
                              tops_error *err)
{
    tops_strings *names = NULL;
    tops_status status = tops_strings_from_texts((tops_text[]){{"a", 1}, {"b", 1}}, 2, &names, err);
    if (status != TOPS_OK)
        return status;
    /* The two counts share no factor, so every pair comes up. */
    const tops_table_options choices[] = {
        {0},
        {.chunk_rows = 3},
        {.columns = names},
        {.types = &text},
        {.types = &half},
        {.types = &flag},
        {.typed = names, .types = (int32_t[]){byte, text}, .chunk_rows = 1},
    };
    const tops_csv_options dialects[] = {
        {.surely_header = false},
        {.dialect = {.prefers_tabs = true}, .no_quotes = true},
        {.dialect = {.separator = "::", .no_header = true}},
        {.dialect = {.separator = " "}, .surely_header = true},
        {.dialect = {.decimal = ',', .no_header = true}, .names = names},
        {.dialect = {.encoding = "windows-1252"}, .skip = &one_line},
        {.thousands = '.', .missing = names},
        {.thousands = ' '},
    };
    const tops_table_options *choice = &choices[variant % COUNT(choices)];
    const tops_csv_options *dialect = &dialects[variant % COUNT(dialects)];
    status = is_csv ? tops_open_csv(path, options, choice, dialect, out, err)
                    : tops_open_jsonl(path, options, choice, out, err);
    tops_release(names);
    return status;
}
