/* From items to the nodes and tensors of the store. */
#include "io/neutral_locale.h"
#include "io/number_text.h"
#include "io/store.h"

#include <math.h>

/* A longer string goes into a tensor, so that the header stays small. */
enum { MAX_INLINE_STRING_BYTES = 1 << 16 };

static tops_status save_item(store_saver *saver, const tops_item *item, json_t **node,
                             tops_error *err);

/* ---- Tensors and their names ---- */

/* Leaves a zero after the path. */
static tops_status extend_path(column *path, tops_text key, tops_error *err)
{
    if (path->size > 0 && key.size > 0)
        TRY(COLUMN_PUSH(path, char, '.'));
    TRY(column_append(path, key.bytes, key.size, err));
    TRY(COLUMN_PUSH(path, char, '\0'));
    path->size--;
    return TOPS_OK;
}

tops_status store_add_tensor(store_saver *saver, const char *part, const tops_tensor *x,
                             json_t **name, tops_error *err)
{
    int64_t before = saver->path.size;
    const char *given;
    TRY(extend_path(&saver->path, text_of(part ? part : before > 0 ? "" : "value"), err));
    TRY(safetensors_add(saver->file, saver->path.data, x, &given, err));
    saver->path.size = before;
    return json_give(name, json_string_nocheck(given), err);
}

tops_status store_put(store_saver *saver, json_t *node, const char *part, const tops_tensor *x,
                      tops_error *err)
{
    json_t *name;
    TRY(store_add_tensor(saver, part, x, &name, err));
    return json_put(node, part, name, err);
}

/* ---- Lua's own values ---- */

static tops_status new_node(const char *type, json_t **node, tops_error *err)
{
    return json_give(node, json_pack("{ss}", "type", type), err);
}

/* What JSON cannot hold goes into a tensor. */
static tops_status save_as_tensor(store_saver *saver, const char *type, const void *bytes,
                                  const tops_shape *shape, tops_dtype dtype, json_t **node,
                                  tops_error *err)
{
    OWNED tops_tensor *x = NULL;
    json_t *name;
    TRY(tops_tensor_from_bytes(bytes, shape, dtype, TOPS_CPU, &x, err));
    TRY(new_node(type, node, err));
    TRY(store_add_tensor(saver, NULL, x, &name, err));
    return json_put(*node, "data", name, err);
}

static tops_status save_number(store_saver *saver, tops_scalar number, json_t **node,
                               tops_error *err)
{
    const tops_shape no_axes = {0};
    double real = number.real, parts[] = {real, number.imag};
    if (number.kind == TOPS_SCALAR_INTEGER)
        return save_as_tensor(saver, "number", &number.integer, &no_axes, TOPS_INT64, node, err);
    if (number.kind == TOPS_SCALAR_COMPLEX)
        return save_as_tensor(saver, "number", parts, &no_axes, TOPS_COMPLEX128, node, err);
    if (!isfinite(real))
        return save_as_tensor(saver, "number", parts, &no_axes, TOPS_FLOAT64, node, err);
    bool is_whole = real == floor(real) && fabs(real) <= 0x1p53 && (real != 0 || !signbit(real));
    return json_give(node, is_whole ? json_integer((json_int_t)real) : json_real(real), err);
}

static tops_status save_string(store_saver *saver, tops_text text, json_t **node, tops_error *err)
{
    if (text.size > MAX_INLINE_STRING_BYTES || text_valid_size(text) < text.size)
        return save_as_tensor(saver, "string", text.bytes, SHAPE(text.size), TOPS_UINT8, node, err);
    return json_give(node, json_stringn_nocheck(text.size ? text.bytes : "", text.size), err);
}

static bool is_list(tops_table_items table)
{
    for (int64_t i = 0; i < table.count; i++)
        if (table.entries[i].name.bytes || table.entries[i].index != i + 1)
            return false;
    return true;
}

static tops_status put_entry(json_t *table, const char *group, tops_text key, json_t *entry,
                             tops_error *err)
{
    if (!json_object_get(table, group))
        TRY(json_put(table, group, json_object(), err));
    json_t *entries = json_object_get(table, group);
    REQUIRE(!json_object_getn(entries, key.bytes, key.size), "a table has the key %s twice",
            text_phrase(key).text);
    bool is_set = json_object_setn_nocheck(entries, key.bytes, key.size, entry) == 0;
    return is_set ? TOPS_OK : json_give(&entry, NULL, err);
}

static tops_status save_table(store_saver *saver, tops_table_items table, json_t **node,
                              tops_error *err)
{
    bool as_list = is_list(table);
    TRY(as_list ? json_give(node, json_array(), err) : new_node("table", node, err));
    for (int64_t i = 0, before = saver->path.size; i < table.count; i++) {
        const tops_item *item = &table.entries[i];
        char digits[NUMBER_TEXT_BYTES];
        tops_text key = item->name.bytes
                            ? item->name
                            : text_between(digits, format_integer(digits, item->index));
        json_auto_t *entry = NULL;
        TRY(extend_path(&saver->path, key, err));
        TRY(save_item(saver, item, &entry, err));
        saver->path.size = before;
        TRY(as_list ? json_push(*node, json_incref(entry), err)
                    : put_entry(*node, item->name.bytes ? "named" : "numbered", key, entry, err));
    }
    return TOPS_OK;
}

/* ---- Any item. The caller releases the node, even after a failure. ---- */

static tops_status save_item(store_saver *saver, const tops_item *item, json_t **node,
                             tops_error *err)
{
    if (item->type == TOPS_ITEM_TABLE)
        return save_table(saver, item->table, node, err);
    if (item->type == TOPS_ITEM_BOOLEAN)
        return json_give(node, json_boolean(item->boolean), err);
    if (item->type == TOPS_ITEM_NUMBER)
        return save_number(saver, item->number, node, err);
    if (item->type == TOPS_ITEM_STRING)
        return save_string(saver, item->string, node, err);
    const store_type *type = store_types;
    while (type->item != item->type)
        type++;
    TRY(new_node(type->name, node, err));
    return type->save(saver, item->handle, *node, err);
}

/* ---- The file ---- */

/* A table of tensors, each of which can have its key as its name, needs no description. */
static bool is_flat(const tops_item *value)
{
    for (int64_t i = 0; value->type == TOPS_ITEM_TABLE && i < value->table.count; i++) {
        const tops_item *entry = &value->table.entries[i];
        if (entry->type != TOPS_ITEM_TENSOR || !entry->name.bytes ||
            text_equal(entry->name, text_of(SAFETENSORS_METADATA_KEY)))
            return false;
    }
    return value->type == TOPS_ITEM_TABLE;
}

static tops_status save_flat(store_saver *saver, tops_table_items table, tops_error *err)
{
    for (int64_t i = 0; i < table.count; i++) {
        const tops_item *entry = &table.entries[i];
        const char *name;
        saver->path.size = 0;
        TRY(extend_path(&saver->path, entry->name, err));
        TRY(safetensors_add(saver->file, saver->path.data, entry->handle, &name, err));
        REQUIRE(text_equal(text_of(name), entry->name), "a table has the key %s twice",
                text_phrase(entry->name).text);
    }
    return TOPS_OK;
}

static tops_status save_described(store_saver *saver, const tops_item *value, tops_error *err)
{
    json_auto_t *node = NULL;
    TRY(save_item(saver, value, &node, err));
    return safetensors_note(saver->file, STORE_VALUE_KEY, node, err);
}

static void saver_free(store_saver *saver)
{
    tops_release(saver->file);
    column_free(&saver->path);
}

tops_status tops_save_safetensors(const char *path, const tops_item *value, tops_error *err)
{
    USE_NEUTRAL_LOCALE;
    __attribute__((cleanup(saver_free))) store_saver saver = {0};
    json_auto_t *version = json_integer(STORE_VERSION);
    TRY(items_check(value, err));
    TRY(safetensors_new(&saver.file, err));
    TRY(safetensors_note(saver.file, STORE_VERSION_KEY, version, err));
    TRY(is_flat(value) ? save_flat(&saver, value->table, err) : save_described(&saver, value, err));
    return safetensors_save(saver.file, path, err);
}
