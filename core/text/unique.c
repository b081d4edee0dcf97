/* The distinct strings, in order. Only those are sorted, after a hash table has found them. */
#include "ids.h"
#include "text/word_table.h"

#include <stdlib.h>

typedef struct {
    tops_text text;
    int64_t arrival;
} numbered_word;

static int compare_words(const void *a, const void *b)
{
    return text_compare(((const numbered_word *)a)->text, ((const numbered_word *)b)->text);
}

/* Adds each string to the table, and writes its number there. */
static tops_status number_by_arrival(const tops_strings *s, word_table *table, int64_t *ids,
                                     tops_error *err)
{
    for (int64_t i = 0; i < s->count; i++) {
        ids[i] = word_table_find(table, strings_at(s, i));
        if (ids[i] == NONE) {
            ids[i] = table->size;
            TRY(word_table_add(table, strings_at(s, i), err));
        }
    }
    return TOPS_OK;
}

/* Gives the table's words in order, and writes the place of each among them. */
static tops_status sort_words(const word_table *table, int64_t *places, tops_strings **out,
                              tops_error *err)
{
    OWNED tops_tensor *holder = NULL;
    numbered_word *words;
    int64_t bytes = 0;
    TRY(tensor_host_array(table->size, sizeof *words, &holder, &words, err));
    for (int64_t id = 0; id < table->size; id++) {
        words[id] = (numbered_word){table->entries[id].text, id};
        bytes += words[id].text.size;
    }
    qsort(words, table->size, sizeof *words, compare_words);
    TRY(strings_new(table->size, bytes, out, err));
    for (int64_t place = 0; place < table->size; place++) {
        strings_place(*out, place, words[place].text);
        places[words[place].arrival] = place;
    }
    return TOPS_OK;
}

tops_status tops_strings_unique(const tops_strings *s, tops_strings **values, tops_tensor **inverse,
                                tops_tensor **counts, tops_error *err)
{
    OWNED word_table *table = NULL;
    OWNED tops_strings *distinct = NULL;
    OWNED tops_tensor *arrivals = NULL, *places = NULL, *ids = NULL;
    TRY(word_table_new(0, &table, err));
    TRY(tensor_new(processor_cpu(), TOPS_INT64, SHAPE(s->count), &arrivals, err));
    TRY(number_by_arrival(s, table, (int64_t *)arrivals->data, err));
    TRY(tensor_new_rows(arrivals, table->size, &places, err));
    TRY(sort_words(table, (int64_t *)places->data, &distinct, err));
    TRY(elements_gather(places, arrivals, &ids, err));
    TRY(ids_count(ids, table->size, counts, err));
    *inverse = MOVE(ids);
    return GIVE(values, distinct);
}
