/* A hash table that numbers distinct words in the order of their arrival. */
#ifndef TOPS_TEXT_WORD_TABLE_H
#define TOPS_TEXT_WORD_TABLE_H

#include "text/strings.h"

typedef struct {
    tops_text text;
    int64_t count; /* how often it was added */
} word_entry;

/* It borrows the words' bytes. */
typedef struct {
    object header;
    tops_tensor *entry_memory, *slot_memory;
    word_entry *entries;
    int64_t size, capacity;
} word_table;

/* It grows past `capacity` words as needed. */
tops_status word_table_new(int64_t capacity, word_table **out, tops_error *err);

tops_status word_table_add(word_table *table, tops_text word, tops_error *err);

/* The word's number, or NONE. */
int32_t word_table_find(const word_table *table, tops_text word);

#endif
