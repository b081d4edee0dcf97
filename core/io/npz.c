/* NumPy's .npz: a zip file of .npy files. */
#include "io/npz.h"

#include "io/bundle.h"
#include "io/neutral_locale.h"
#include "io/packer.h"
#include "io/zip_reader.h"
#include "text/word_table.h"

static const tops_text extension = {".npy", 4};

/* What macOS adds to a zip file that it makes. */
static const char finder_folder[] = "__MACOSX/";

enum { MAX_NAME_BYTES = 60000 };

void npz_members_free(npz_members *members)
{
    for (int64_t i = 0; i < npz_count(members); i++)
        npy_array_release((npy_array *)&npz_at(members, i)->array);
    column_free(&members->list);
}

tops_status npz_add(npz_members *members, tops_text name, npy_array array, tops_error *err)
{
    TRY(column_append(&members->list, &(npz_member){name, array}, sizeof(npz_member), err));
    tops_retain(array.tensor);
    tops_retain(array.strings);
    return TOPS_OK;
}

static tops_status check_names(const npz_members *members, tops_error *err)
{
    OWNED word_table *names = NULL;
    TRY(word_table_new(npz_count(members), &names, err));
    for (int64_t i = 0; i < npz_count(members); i++) {
        tops_text name = npz_at(members, i)->name;
        REQUIRE(word_table_find(names, name) == NONE, "two arrays have the name %s",
                text_phrase(name).text);
        TRY(word_table_add(names, name, err));
    }
    return TOPS_OK;
}

/* ---- Loading ---- */

static tops_text without_extension(tops_text name)
{
    int64_t stem = name.size - extension.size;
    bool has_it =
        stem >= 0 && text_equal((tops_text){name.bytes + stem, extension.size}, extension);
    return (tops_text){name.bytes, has_it ? stem : name.size};
}

/* The bundle holds the names. */
static tops_status read_members(reader *in, tops_bundle *bundle, npz_members *members,
                                tops_error *err)
{
    OWNED zip_reader *zip = NULL;
    TRY(zip_reader_open(in, &zip, err));
    for (;;) {
        tops_text name;
        reader *member;
        TRY(zip_reader_next(zip, &name, &member, err));
        if (!member)
            return check_names(members, err);
        if (text_starts_with(name, finder_folder))
            continue;
        __attribute__((cleanup(npy_array_release))) npy_array array = {0};
        TRY(fail_in_part(npy_read(member, TOPS_CPU, &array, err), "member", name, err));
        TRY(bundle_copy_text(bundle, without_extension(name), &name, err));
        TRY(npz_add(members, name, array, err));
    }
}

static tops_status give_sparse(npz_members *members, tops_device device, tops_bundle *bundle,
                               tops_error *err)
{
    OWNED tops_sparse *s = NULL, *moved = NULL;
    TRY(scipy_to_sparse(members, &s, err));
    TRY(tops_sparse_to(s, device, &moved, err));
    return bundle_set_value(bundle, &bundle->root, TOPS_ITEM_SPARSE, moved, err);
}

static tops_status give_table(const npz_members *members, tops_device device, tops_bundle *bundle,
                              tops_error *err)
{
    tops_item *entries;
    TRY(bundle_set_table(bundle, &bundle->root, npz_count(members), &entries, err));
    for (int64_t i = 0; i < npz_count(members); i++) {
        npy_array array = npz_at(members, i)->array;
        entries[i].name = npz_at(members, i)->name;
        if (array.strings) {
            TRY(bundle_set_value(bundle, &entries[i], TOPS_ITEM_STRINGS, array.strings, err));
        } else {
            OWNED tops_tensor *moved = NULL;
            TRY(tops_tensor_to(array.tensor, device, &moved, err));
            TRY(bundle_set_value(bundle, &entries[i], TOPS_ITEM_TENSOR, moved, err));
        }
    }
    return TOPS_OK;
}

static tops_status read_npz(reader *in, tops_device device, bool raw, tops_bundle **out,
                            tops_error *err)
{
    OWNED tops_bundle *bundle = NULL;
    GROWING_MEMBERS npz_members members = {0};
    TRY(bundle_new(&bundle, err));
    TRY(read_members(in, bundle, &members, err));
    TRY(!raw && scipy_is_sparse(&members) ? give_sparse(&members, device, bundle, err)
                                          : give_table(&members, device, bundle, err));
    return GIVE(out, bundle);
}

tops_status tops_load_npz(const char *path, const tops_load_options *options, bool raw,
                          tops_bundle **out, tops_error *err)
{
    USE_NEUTRAL_LOCALE;
    OWNED reader *in = NULL;
    TRY(reader_open(path, options, &in, err));
    return reader_conclude(in, blame_file(read_npz(in, options->device, raw, out, err)), err);
}

/* ---- Saving ---- */

static tops_status add_item(npz_members *members, tops_text name, const tops_item *item,
                            tops_error *err)
{
    bool is_tensor = item->type == TOPS_ITEM_TENSOR;
    REQUIRE(is_tensor || item->type == TOPS_ITEM_STRINGS,
            "npz holds Tensors and Strings by name, or one Sparse, got %s; safetensors holds any "
            "value",
            item_phrase(item));
    void *handle = (void *)item->handle;
    npy_array array = {.tensor = is_tensor ? handle : NULL, .strings = is_tensor ? NULL : handle};
    TRY(npy_check(array, err));
    return npz_add(members, name, array, err);
}

/* A reader would take a backslash for a slash. */
static tops_status check_key(const tops_item *entry, tops_error *err)
{
    tops_text name = entry->name;
    REQUIRE(name.bytes, "npz needs names as keys, got %" PRId64 "; safetensors holds lists too",
            entry->index);
    REQUIRE(name.size <= MAX_NAME_BYTES && !memchr(name.bytes, '\\', name.size),
            "the key %s must have at most %d bytes and no backslash, as names in a zip file do",
            text_phrase(name).text, MAX_NAME_BYTES);
    REQUIRE(!text_starts_with(name, finder_folder),
            "the key %s must not start with %s, which a load passes over", text_phrase(name).text,
            finder_folder);
    return TOPS_OK;
}

static tops_status list_members(const tops_item *value, npz_members *members, tops_error *err)
{
    TRY(items_check(value, err));
    if (value->type == TOPS_ITEM_SPARSE)
        return scipy_from_sparse(value->handle, members, err);
    if (value->type != TOPS_ITEM_TABLE)
        return add_item(members, text_of("arr_0"), value, err);
    for (int64_t i = 0; i < value->table.count; i++) {
        const tops_item *entry = &value->table.entries[i];
        TRY(check_key(entry, err));
        TRY(fail_in_part(add_item(members, entry->name, entry, err), "in", entry->name, err));
    }
    return check_names(members, err);
}

static tops_status write_members(writer *out, const npz_members *members, bool compress,
                                 tops_error *err)
{
    OWNED packer *zip = NULL;
    OWNED writer *member = NULL;
    TRY(packer_open_zip(compress, writer_sink(out), &zip, err));
    TRY(writer_over(packer_sink(zip), &member, err));
    for (int64_t i = 0; i < npz_count(members); i++) {
        tops_text name = npz_at(members, i)->name;
        GROWING column path = {0};
        TRY(column_append(&path, name.bytes, name.size, err));
        TRY(column_append(&path, extension.bytes, extension.size + 1, err));
        TRY(packer_begin_member(zip, path.data, err));
        TRY(npy_write(member, npz_at(members, i)->array, err));
        TRY(writer_flush(member, err));
    }
    return packer_finish(zip, err);
}

tops_status tops_save_npz(const char *path, const tops_item *value, bool compress, tops_error *err)
{
    USE_NEUTRAL_LOCALE;
    GROWING_MEMBERS npz_members members = {0};
    OWNED writer *out = NULL;
    TRY(list_members(value, &members, err));
    TRY(writer_open(path, &out, err));
    return writer_conclude(out, write_members(out, &members, compress, err), err);
}
