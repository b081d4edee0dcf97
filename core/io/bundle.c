#include "io/bundle.h"

static void bundle_clear(void *self)
{
    tops_bundle *bundle = self;
    void **handles = (void **)bundle->held.data;
    for (size_t i = 0; i < bundle->held.size / sizeof *handles; i++)
        tops_release(handles[i]);
    column_free(&bundle->held);
}

tops_status bundle_new(tops_bundle **out, tops_error *err)
{
    return object_new(sizeof **out, bundle_clear, out, err);
}

const tops_item *tops_bundle_root(const tops_bundle *bundle)
{
    return &bundle->root;
}

static tops_status hold(tops_bundle *bundle, const void *handle, tops_error *err)
{
    TRY(COLUMN_PUSH(&bundle->held, const void *, handle));
    tops_retain(handle);
    return TOPS_OK;
}

/* Points `*out`, a pointer of any type, at zeros. */
static tops_status allocate(tops_bundle *bundle, int64_t bytes, void *out, tops_error *err)
{
    OWNED object *memory = NULL;
    TRY(object_new(sizeof *memory + bytes, NULL, &memory, err));
    memcpy(out, &(void *){memory + 1}, sizeof(void *));
    return hold(bundle, memory, err);
}

tops_status bundle_set_value(tops_bundle *bundle, tops_item *item, tops_item_type type,
                             const void *handle, tops_error *err)
{
    item->type = type;
    item->handle = handle;
    return hold(bundle, handle, err);
}

tops_status bundle_set_table(tops_bundle *bundle, tops_item *item, int64_t count,
                             tops_item **entries, tops_error *err)
{
    TRY(allocate(bundle, count * (int64_t)sizeof **entries, entries, err));
    item->type = TOPS_ITEM_TABLE;
    item->table = (tops_table_items){*entries, count};
    return TOPS_OK;
}

tops_status bundle_copy_text(tops_bundle *bundle, tops_text text, tops_text *copy, tops_error *err)
{
    char *bytes;
    TRY(allocate(bundle, text.size + 1, &bytes, err));
    if (text.size > 0)
        memcpy(bytes, text.bytes, text.size);
    *copy = (tops_text){bytes, text.size};
    return TOPS_OK;
}

static tops_status check_item(const tops_item *item, int depth, int64_t *count, tops_error *err)
{
    REQUIRE(++*count <= MAX_ITEMS,
            "the tables hold over the limit of %d items; store long lists as tensors or Strings",
            MAX_ITEMS);
    REQUIRE(item_phrase(item), "%d is no type of item", (int)item->type);
    if (item->type != TOPS_ITEM_TABLE)
        return TOPS_OK;
    REQUIRE(depth < MAX_TABLE_DEPTH, "the tables are nested deeper than the limit of %d",
            MAX_TABLE_DEPTH);
    for (int64_t i = 0; i < item->table.count; i++) {
        const tops_item *entry = &item->table.entries[i];
        tops_text name = entry->name;
        REQUIRE(name.bytes || is_table_index(entry->index), "the key %" PRId64 " is beyond 2^53",
                entry->index);
        REQUIRE(!name.bytes ||
                    (text_valid_size(name) == name.size && !memchr(name.bytes, 0, name.size)),
                "the key %s must be UTF-8 with no zero byte", text_phrase(name).text);
        TRY(check_item(entry, depth + 1, count, err));
    }
    return TOPS_OK;
}

tops_status items_check(const tops_item *root, tops_error *err)
{
    return check_item(root, 0, &(int64_t){0}, err);
}

const char *item_phrase(const tops_item *item)
{
    static const char *const phrases[] = {
        [TOPS_ITEM_TABLE] = "a table",          [TOPS_ITEM_BOOLEAN] = "a boolean",
        [TOPS_ITEM_NUMBER] = "a number",        [TOPS_ITEM_STRING] = "a string",
        [TOPS_ITEM_TENSOR] = "a Tensor",        [TOPS_ITEM_RAGGED] = "a Ragged",
        [TOPS_ITEM_SPARSE] = "a Sparse",        [TOPS_ITEM_FOREST] = "a Forest",
        [TOPS_ITEM_STRINGS] = "Strings",        [TOPS_ITEM_VOCAB] = "a Vocab",
        [TOPS_ITEM_TREE_INDEX] = "a TreeIndex",
    };
    return item->type < sizeof phrases / sizeof *phrases ? phrases[item->type] : NULL;
}
