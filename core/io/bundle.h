/* Building the items that a load gives, and checking those that a save is given. */
#ifndef TOPS_IO_BUNDLE_H
#define TOPS_IO_BUNDLE_H

#include "io/column.h"

enum { MAX_TABLE_DEPTH = 100, MAX_ITEMS = 5000000 };

/* A double holds every key that is a number. */
static inline bool is_table_index(int64_t index)
{
    return index >= -(INT64_C(1) << 53) && index <= INT64_C(1) << 53;
}

struct tops_bundle {
    object header;
    tops_item root;
    column held; /* handles to all that the items point to */
};

tops_status bundle_new(tops_bundle **out, tops_error *err);

/* Makes an item of a value, which the bundle then holds. The item keeps its key. */
tops_status bundle_set_value(tops_bundle *bundle, tops_item *item, tops_item_type type,
                             const void *handle, tops_error *err);

/* Makes an item a table, and gives its entries, all zeros, to be filled in. */
tops_status bundle_set_table(tops_bundle *bundle, tops_item *item, int64_t count,
                             tops_item **entries, tops_error *err);

/* A copy that lasts as long as the bundle. */
tops_status bundle_copy_text(tops_bundle *bundle, tops_text text, tops_text *copy, tops_error *err);

/* Refuses too many items, too deep a nesting, and keys that a file could not give back. */
tops_status items_check(const tops_item *root, tops_error *err);

/* "a table", "a Ragged" */
const char *item_phrase(const tops_item *item);

#endif
