/* Vocabularies: count the words, rank them, and index those that stay. */
#include "text/word_table.h"

#include <stdlib.h>

struct tops_vocab {
    object header;
    tops_strings *words;
    word_table *index; /* over the bytes of `words` */
    int32_t unknown;
};

static void vocab_clear(void *self)
{
    tops_vocab *v = self;
    tops_release(v->index);
    tops_release(v->words);
}

static tops_status add_specials(word_table *tally, const tops_vocab_options *options,
                                tops_error *err)
{
    for (int64_t i = 0; options->specials && i < options->specials->count; i++) {
        tops_text special = strings_at(options->specials, i);
        REQUIRE(word_table_find(tally, special) == NONE, "specials holds %s twice",
                text_phrase(special).text);
        TRY(word_table_add(tally, special, err));
    }
    if (options->unknown) {
        TRY(text_check(*options->unknown, "unknown", err));
        TRY(word_table_add(tally, *options->unknown, err));
    }
    REQUIRE(!options->max_size || *options->max_size >= tally->size,
            "max_size is %" PRId64 ", but it counts the special tokens too, and they are %" PRId64,
            *options->max_size, tally->size);
    return TOPS_OK;
}

static int compare_rank(const void *first, const void *second)
{
    const word_entry *a = first, *b = second;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return text_compare(a->text, b->text);
}

/* Moves the words that stay to the front, in order, and gives their number. */
static int64_t rank(word_entry *entries, int64_t count, int64_t specials,
                    const tops_vocab_options *options)
{
    int64_t kept = specials;
    for (int64_t i = specials; i < count; i++)
        if (entries[i].count >= options->min_count)
            entries[kept++] = entries[i];
    qsort(entries + specials, kept - specials, sizeof *entries, compare_rank);
    return options->max_size ? least(kept, *options->max_size) : kept;
}

static tops_status choose_words(const tops_strings *s, const tops_vocab_options *options,
                                tops_strings **out, tops_error *err)
{
    OWNED word_table *tally = NULL;
    TRY(word_table_new(0, &tally, err));
    TRY(add_specials(tally, options, err));
    int64_t specials = tally->size;
    for (int64_t i = 0; i < s->count; i++)
        TRY(word_table_add(tally, strings_at(s, i), err));

    int64_t count = rank(tally->entries, tally->size, specials, options), bytes = 0;
    for (int64_t id = 0; id < count; id++)
        bytes += tally->entries[id].text.size;
    TRY(strings_new(count, bytes, out, err));
    for (int64_t id = 0; id < count; id++)
        strings_place(*out, id, tally->entries[id].text);
    return TOPS_OK;
}

tops_status tops_vocab_from_strings(const tops_strings *s, const tops_vocab_options *options,
                                    tops_vocab **out, tops_error *err)
{
    OWNED tops_vocab *v = NULL;
    TRY(object_new(sizeof *v, vocab_clear, &v, err));
    TRY(choose_words(s, options, &v->words, err));
    TRY(word_table_new(v->words->count, &v->index, err));
    for (int64_t id = 0; id < v->words->count; id++)
        TRY(word_table_add(v->index, strings_at(v->words, id), err));
    v->unknown = options->unknown ? word_table_find(v->index, *options->unknown) : NONE;
    return GIVE(out, v);
}

const tops_strings *tops_vocab_words(const tops_vocab *v)
{
    return v->words;
}

int64_t tops_vocab_unknown(const tops_vocab *v)
{
    return v->unknown;
}

tops_status tops_vocab_encode(const tops_vocab *v, const tops_strings *s, tops_device device,
                              tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *encoded = NULL;
    TRY(tensor_new(processor_cpu(), TOPS_INT32, SHAPE(s->count), &encoded, err));
    int32_t *ids = (int32_t *)encoded->data;
    for (int64_t i = 0; i < s->count; i++) {
        int32_t id = word_table_find(v->index, strings_at(s, i));
        ids[i] = id == NONE ? v->unknown : id;
        REQUIRE(ids[i] != NONE,
                "%s, at position %" PRId64 ", is not in the vocabulary; build it with unknown = "
                "\"<unk>\" to give such words a token",
                text_phrase(strings_at(s, i)).text, i);
    }
    return tops_tensor_to(encoded, device, out, err);
}
