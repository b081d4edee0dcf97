/* Lines of numbers, an entry a line: some ids, and then a value. They are the body of Matrix Market
 * and of edge lists. Blank lines are passed over, and "#" or "%" starts a comment. */
#ifndef TOPS_IO_ENTRY_LINES_H
#define TOPS_IO_ENTRY_LINES_H

#include "io/number_text.h"
#include "io/reader.h"
#include "io/writer.h"

enum { MAX_ENTRY_IDS = 2, MAX_LINE_NUMBERS = 4 };

typedef enum { NO_VALUE, INTEGER_VALUE, REAL_VALUE, COMPLEX_VALUE } value_kind;

/* int64, float64 or complex128; float64 for none. */
tops_dtype value_dtype(value_kind kind);

/* The kind that holds every value of the dtype. */
value_kind value_kind_for(tops_dtype dtype);

typedef struct {
    int id_count;
    int64_t first_id, last_id[MAX_ENTRY_IDS];
    tops_dtype id_dtype; /* int32 or int64, which holds them */
    value_kind value;
    int64_t entries; /* that there must be; for an edge list, INT64_MAX */
    /* An edge list declares nothing. Its values are of the first kind that holds them, commas may
     * separate, and a value may stand in NetworkX's dictionary. */
    bool is_edge_list;
} entry_layout;

/* Vectors, or NULL for what the lines lack. */
typedef struct {
    object header;
    int64_t count;
    tops_tensor *ids[MAX_ENTRY_IDS], *values;
} entry_list;

/* Reads to the end of the stream, in parallel, into vectors on the CPU. */
tops_status entry_lines_read(reader *in, entry_layout layout, entry_list **out, tops_error *err);

/* Moves the vectors to a device, one at a time. */
tops_status entry_list_move(entry_list *list, tops_device device, tops_error *err);

/* Passes over blank lines and comments, whatever their encoding. */
tops_status entry_lines_skip_comments(reader *in, tops_error *err);

/* The values on the CPU, in the value_dtype that holds them. */
tops_status values_to_write(const tops_tensor *values, tops_tensor **out, tops_error *err);

enum { ENTRY_LINE_BYTES = MAX_LINE_NUMBERS * (NUMBER_TEXT_BYTES + 1) };

/* Spells a line of 1 to MAX_LINE_NUMBERS numbers, and returns where it stopped. `values` is NULL,
 * or from values_to_write. */
char *entry_line_spell(char *at, const int64_t *ids, int id_count, const tops_tensor *values,
                       int64_t position);

/* Calls entry_line_spell, or returns `at` to leave the entry out. Threads call it at once. */
typedef char *entry_speller(const void *context, int64_t entry, char *at);

tops_status entry_lines_write(writer *out, int64_t entries, entry_speller *spell,
                              const void *context, tops_error *err);

#endif
