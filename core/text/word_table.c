#include "text/word_table.h"

/* Open addressing, at most half full. A slot keeps the hash, so that a miss touches no word. */
typedef struct {
    uint32_t hash;
    int32_t id;
} slot;

enum { LEAST_CAPACITY = 16, SLOTS_PER_WORD = 2 };

static uint64_t mix(uint64_t value)
{
    unsigned __int128 product = (unsigned __int128)value * 0x9E3779B97F4A7C15U;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* The table's address seeds the hash, so that no fixed set of words always collides. */
static uint32_t hash_word(const word_table *table, tops_text word)
{
    uint64_t hash = mix((uintptr_t)table + word.size), chunk;
    int64_t at = 0;
    for (; at + 8 <= word.size; at += 8) {
        memcpy(&chunk, word.bytes + at, 8);
        hash = mix(hash ^ chunk);
    }
    for (chunk = 0; at < word.size; at++)
        chunk = chunk << 8 | (unsigned char)word.bytes[at];
    return (uint32_t)mix(mix(hash ^ chunk));
}

/* The slot that holds the word, or else the free one where it belongs. */
static slot *find_slot(const word_table *table, tops_text word, uint32_t hash)
{
    slot *slots = (slot *)table->slot_memory->data;
    uint64_t mask = table->capacity * SLOTS_PER_WORD - 1;
    for (uint64_t at = hash & mask;; at = (at + 1) & mask) {
        slot *here = &slots[at];
        if (here->id == NONE ||
            (here->hash == hash && text_equal(table->entries[here->id].text, word)))
            return here;
    }
}

/* `capacity` is a power of two. */
static tops_status resize(word_table *table, int64_t capacity, tops_error *err)
{
    REQUIRE(capacity - 1 <= INT32_MAX, "there are more distinct words than int32 ids can number");
    OWNED tops_tensor *entries = NULL;
    OWNED tops_tensor *slots = NULL;
    processor *cpu = processor_cpu();
    TRY(tensor_new(cpu, TOPS_UINT8, SHAPE(capacity, sizeof(word_entry)), &entries, err));
    TRY(tensor_new(cpu, TOPS_UINT8, SHAPE(capacity, SLOTS_PER_WORD, sizeof(slot)), &slots, err));
    memset(slots->data, NONE, tensor_bytes(slots));
    if (table->size > 0)
        memcpy(entries->data, table->entries, table->size * sizeof(word_entry));

    table->entries = (word_entry *)entries->data;
    table->capacity = capacity;
    REPLACE(table->entry_memory, entries);
    REPLACE(table->slot_memory, slots);
    for (int64_t id = 0; id < table->size; id++) {
        uint32_t hash = hash_word(table, table->entries[id].text);
        *find_slot(table, table->entries[id].text, hash) = (slot){hash, (int32_t)id};
    }
    return TOPS_OK;
}

static void word_table_clear(void *self)
{
    word_table *table = self;
    tops_release(table->entry_memory);
    tops_release(table->slot_memory);
}

tops_status word_table_new(int64_t capacity, word_table **out, tops_error *err)
{
    int64_t rounded = LEAST_CAPACITY;
    while (rounded < capacity)
        rounded *= 2;
    OWNED word_table *table = NULL;
    TRY(object_new(sizeof *table, word_table_clear, &table, err));
    TRY(resize(table, rounded, err));
    return GIVE(out, table);
}

tops_status word_table_add(word_table *table, tops_text word, tops_error *err)
{
    uint32_t hash = hash_word(table, word);
    slot *place = find_slot(table, word, hash);
    if (place->id != NONE) {
        table->entries[place->id].count++;
        return TOPS_OK;
    }
    if (table->size == table->capacity) {
        TRY(resize(table, 2 * table->capacity, err));
        place = find_slot(table, word, hash);
    }
    *place = (slot){hash, (int32_t)table->size};
    table->entries[table->size++] = (word_entry){word, 1};
    return TOPS_OK;
}

int32_t word_table_find(const word_table *table, tops_text word)
{
    return find_slot(table, word, hash_word(table, word))->id;
}
