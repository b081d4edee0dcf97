/* From the nodes and tensors of the store to items. */
#include "io/neutral_locale.h"
#include "io/number_text.h"
#include "io/store.h"

#define RAW_ADVICE "raw = true loads the file's tensors alone"

static tops_status load_item(store_loader *loader, json_t *node, int depth, tops_item *item,
                             tops_error *err);

/* ---- Tensors by name ---- */

tops_status store_take_tensor(store_loader *loader, const json_t *name, const char *part,
                              tops_device device, tops_tensor **out, tops_error *err)
{
    safetensor *entry = safetensors_find(loader->file, json_text(name));
    EXPECT(entry, "expected %s to name one of the file's tensors, found %s", part,
           json_phrase(name).text);
    EXPECT(entry->tensor, "the tensor %s is used twice", json_phrase(name).text);
    OWNED tops_tensor *x = MOVE(entry->tensor);
    return tops_tensor_to(x, device, out, err);
}

tops_status store_take(store_loader *loader, const json_t *node, const char *part,
                       tops_device device, tops_tensor **out, tops_error *err)
{
    return store_take_tensor(loader, json_object_get(node, part), part, device, out, err);
}

/* ---- Lua's own values ---- */

static tops_status load_number(store_loader *loader, const json_t *node, tops_item *item,
                               tops_error *err)
{
    item->type = TOPS_ITEM_NUMBER;
    item->number = (tops_scalar){.kind = TOPS_SCALAR_REAL, .real = json_number_value(node)};
    if (json_is_number(node))
        return TOPS_OK;
    OWNED tops_tensor *x = NULL;
    TRY(store_take(loader, node, "data", TOPS_CPU, &x, err));
    EXPECT(x->shape.ndim == 0, "expected one number, found %s", tensor_phrase(x).text);
    return tensor_read(x, 0, &item->number, err);
}

static tops_status load_string(store_loader *loader, const json_t *node, tops_item *item,
                               tops_error *err)
{
    item->type = TOPS_ITEM_STRING;
    if (json_is_string(node))
        return bundle_copy_text(loader->bundle, json_text(node), &item->string, err);
    OWNED tops_tensor *x = NULL;
    TRY(store_take(loader, node, "data", TOPS_CPU, &x, err));
    EXPECT(x->dtype == TOPS_UINT8 && x->shape.ndim == 1,
           "expected a string's bytes as a vector of uint8, found %s", tensor_phrase(x).text);
    return bundle_copy_text(loader->bundle, (tops_text){x->data, x->count}, &item->string, err);
}

static tops_status start_table(store_loader *loader, size_t count, int depth, tops_item *item,
                               tops_item **entries, tops_error *err)
{
    loader->items += (int64_t)count;
    EXPECT(loader->items < MAX_ITEMS, "the tables hold over the limit of %d items", MAX_ITEMS);
    EXPECT(depth < MAX_TABLE_DEPTH, "the tables are nested deeper than the limit of %d",
           MAX_TABLE_DEPTH);
    return bundle_set_table(loader->bundle, item, (int64_t)count, entries, err);
}

/* A failure names the outer keys only, so that there is room for its cause. */
static tops_status load_entry(store_loader *loader, json_t *node, int depth, tops_item *entry,
                              tops_error *err)
{
    enum { MOST_KEYS_NAMED = 5 };
    tops_status status = load_item(loader, node, depth + 1, entry, err);
    if (status == TOPS_OK || depth >= MOST_KEYS_NAMED)
        return status;
    char digits[NUMBER_TEXT_BYTES];
    tops_text index = text_between(digits, format_integer(digits, entry->index));
    return fail_in_part(status, "in", entry->name.bytes ? entry->name : index, err);
}

static tops_status load_list(store_loader *loader, json_t *node, int depth, tops_item *item,
                             tops_error *err)
{
    tops_item *entries;
    TRY(start_table(loader, json_array_size(node), depth, item, &entries, err));
    for (int64_t i = 0; i < item->table.count; i++) {
        entries[i].index = i + 1;
        TRY(load_entry(loader, json_array_get(node, i), depth, &entries[i], err));
    }
    return TOPS_OK;
}

/* A number has one spelling, so that no two keys become one. */
static tops_status parse_index(tops_text key, int64_t *index, tops_error *err)
{
    char digits[NUMBER_TEXT_BYTES];
    EXPECT(parse_integer(key, index) == NUMBER_OK && is_table_index(*index) &&
               text_equal(key, text_between(digits, format_integer(digits, *index))),
           "expected a whole number as a numbered key, found %s", text_phrase(key).text);
    return TOPS_OK;
}

static tops_status load_table(store_loader *loader, json_t *node, int depth, tops_item *item,
                              tops_error *err)
{
    json_t *named = json_object_get(node, "named"), *numbered = json_object_get(node, "numbered");
    EXPECT((!named || json_is_object(named)) && (!numbered || json_is_object(numbered)),
           "expected a table's entries as JSON objects, found %s", json_phrase(node).text);
    tops_item *entry;
    TRY(start_table(loader, json_object_size(named) + json_object_size(numbered), depth, item,
                    &entry, err));
    const char *key;
    json_t *value;
    json_object_foreach (numbered, key, value) {
        TRY(parse_index(text_of(key), &entry->index, err));
        TRY(load_entry(loader, value, depth, entry++, err));
    }
    json_object_foreach (named, key, value) {
        TRY(bundle_copy_text(loader->bundle, text_of(key), &entry->name, err));
        TRY(load_entry(loader, value, depth, entry++, err));
    }
    return TOPS_OK;
}

/* ---- Any item ---- */

static bool has_type(const json_t *node, const char *name)
{
    return text_equal(json_text(json_object_get(node, "type")), text_of(name));
}

static tops_status load_item(store_loader *loader, json_t *node, int depth, tops_item *item,
                             tops_error *err)
{
    if (json_is_boolean(node)) {
        item->type = TOPS_ITEM_BOOLEAN;
        item->boolean = json_is_true(node);
        return TOPS_OK;
    }
    if (json_is_number(node) || has_type(node, "number"))
        return load_number(loader, node, item, err);
    if (json_is_string(node) || has_type(node, "string"))
        return load_string(loader, node, item, err);
    if (json_is_array(node))
        return load_list(loader, node, depth, item, err);
    if (has_type(node, "table"))
        return load_table(loader, node, depth, item, err);
    for (const store_type *type = store_types; type->name; type++) {
        if (has_type(node, type->name)) {
            OWNED void *value = NULL;
            TRY(type->load(loader, node, &value, err));
            return bundle_set_value(loader->bundle, item, type->item, value, err);
        }
    }
    const json_t *type = json_object_get(node, "type");
    EXPECT(type, "expected a stored value, found %s", json_phrase(node).text);
    return FAIL(TOPS_BAD_FILE,
                "tensorops " TOPS_VERSION " does not know the type %s; upgrade it, or " RAW_ADVICE,
                json_phrase(type).text);
}

/* ---- The file ---- */

static tops_status load_value(store_loader *loader, tops_error *err)
{
    json_auto_t *node = NULL;
    TRY(safetensors_noted(loader->file, STORE_VALUE_KEY, &node, err));
    TRY(load_item(loader, node, 0, &loader->bundle->root, err));
    for (int64_t i = 0; i < safetensors_count(loader->file); i++) {
        const safetensor *entry = safetensors_at(loader->file, i);
        EXPECT(!entry->tensor, "the tensor %s is no part of the stored value; " RAW_ADVICE,
               text_phrase(text_of(entry->name)).text);
    }
    return TOPS_OK;
}

static tops_status load_raw(store_loader *loader, tops_error *err)
{
    tops_bundle *bundle = loader->bundle;
    tops_item *entries;
    TRY(bundle_set_table(bundle, &bundle->root, safetensors_count(loader->file), &entries, err));
    for (int64_t i = 0; i < bundle->root.table.count; i++) {
        const safetensor *entry = safetensors_at(loader->file, i);
        OWNED tops_tensor *x = NULL;
        TRY(tops_tensor_to(entry->tensor, loader->device, &x, err));
        TRY(bundle_copy_text(bundle, text_of(entry->name), &entries[i].name, err));
        TRY(bundle_set_value(bundle, &entries[i], TOPS_ITEM_TENSOR, x, err));
    }
    return TOPS_OK;
}

static tops_status check_version(const safetensors *file, tops_error *err)
{
    const json_t *given = json_object_get(file->metadata, STORE_VERSION_KEY);
    int64_t version;
    EXPECT(json_is_string(given) && parse_integer(json_text(given), &version) == NUMBER_OK &&
               version >= 1,
           "expected " STORE_VERSION_KEY " to be a number from \"1\" up, found %s",
           json_phrase(given).text);
    EXPECT(version <= STORE_VERSION,
           "the file has store version %" PRId64 ", but tensorops " TOPS_VERSION
           " reads up to version %d; upgrade it, or " RAW_ADVICE,
           version, STORE_VERSION);
    return TOPS_OK;
}

static tops_status read_store(reader *in, tops_device device, bool raw, tops_bundle **out,
                              tops_error *err)
{
    OWNED safetensors *file = NULL;
    OWNED tops_bundle *bundle = NULL;
    TRY(safetensors_read_header(in, &file, err));
    bool is_described = !raw && json_object_get(file->metadata, STORE_VALUE_KEY);
    if (is_described || (!raw && json_object_get(file->metadata, STORE_VERSION_KEY)))
        TRY(check_version(file, err));
    TRY(safetensors_read_tensors(in, file, err));
    TRY(bundle_new(&bundle, err));
    store_loader loader = {.file = file, .bundle = bundle, .device = device};
    TRY(is_described ? load_value(&loader, err) : load_raw(&loader, err));
    return GIVE(out, bundle);
}

tops_status tops_load_safetensors(const char *path, const tops_load_options *options, bool raw,
                                  tops_bundle **out, tops_error *err)
{
    USE_NEUTRAL_LOCALE;
    OWNED reader *in = NULL;
    TRY(reader_open(path, options, &in, err));
    return reader_conclude(in, blame_file(read_store(in, options->device, raw, out, err)), err);
}
