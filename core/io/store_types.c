/* How each type of value is taken apart into tensors, and checked and made again. */
#include "io/store.h"
#include "io/stored_ids.h"
#include "ops/forest.h"
#include "ops/tree_index.h"

/* ---- Tensor ---- */

static tops_status save_tensor(store_saver *saver, const void *value, json_t *node, tops_error *err)
{
    json_t *name;
    TRY(store_add_tensor(saver, NULL, value, &name, err));
    return json_put(node, "data", name, err);
}

static tops_status load_tensor(store_loader *loader, const json_t *node, void *out, tops_error *err)
{
    return store_take(loader, node, "data", loader->device, out, err);
}

/* ---- Ragged ---- */

static tops_status save_ragged(store_saver *saver, const void *value, json_t *node, tops_error *err)
{
    const tops_ragged *r = value;
    json_t *names = json_array(), *name;
    TRY(json_put(node, "offsets", names, err));
    for (int level = 0; level < r->levels; level++) {
        char part[32];
        (void)snprintf(part, sizeof part, "offsets.%d", level);
        TRY(store_add_tensor(saver, part, r->level[level]->bounds, &name, err));
        TRY(json_push(names, name, err));
    }
    return store_put(saver, node, "values", r->values, err);
}

/* Level by level, since each has its own index dtype. */
static tops_status load_ragged(store_loader *loader, const json_t *node, void *out, tops_error *err)
{
    const json_t *names = json_object_get(node, "offsets");
    int levels = (int)json_array_size(names);
    OWNED tops_ragged *r = NULL;
    TRY(ragged_blank(levels, &r, err));
    TRY(store_take(loader, node, "values", TOPS_CPU, &r->values, err));
    TRY(tensor_check_rows(r->values, "values", err));
    int64_t total = r->values->shape.sizes[0];
    for (int level = levels - 1; level >= 0; total = r->level[level--]->count) {
        OWNED tops_tensor *bounds = NULL;
        phrase part = ragged_level_phrase("offsets", level, levels);
        TRY(store_take_tensor(loader, json_array_get(names, level), part.text, TOPS_CPU, &bounds,
                              err));
        TRY(tensor_check_ndim(bounds, part.text, 1, err));
        TRY(stored_offsets(bounds, part.text, total, index_dtype_of(bounds->dtype),
                           &r->level[level], err));
    }
    return tops_ragged_to(r, loader->device, out, err);
}

/* ---- Sparse ---- */

static tops_status save_sparse(store_saver *saver, const void *value, json_t *node, tops_error *err)
{
    const tops_shape *shape = tops_sparse_shape(value);
    bool is_coo = tops_sparse_get_format(value) == TOPS_COO;
    OWNED tops_tensor *crows = NULL, *ids = NULL;
    TRY(json_put(node, "format", json_string(is_coo ? "coo" : "csr"), err));
    TRY(json_put(node, "shape", json_from_sizes(shape->sizes, shape->ndim), err));
    if (!is_coo) {
        TRY(tops_sparse_crows(value, &crows, err));
        TRY(store_put(saver, node, "crows", crows, err));
    }
    TRY((is_coo ? tops_sparse_indices : tops_sparse_cols)(value, &ids, err));
    TRY(store_put(saver, node, is_coo ? "indices" : "cols", ids, err));
    return store_put(saver, node, "values", tops_sparse_values(value), err);
}

static tops_status load_coo(store_loader *loader, const json_t *node, const tops_shape *shape,
                            tops_sparse **out, tops_error *err)
{
    OWNED tops_tensor *indices = NULL, *values = NULL;
    TRY(store_take(loader, node, "indices", loader->device, &indices, err));
    TRY(store_take(loader, node, "values", loader->device, &values, err));
    tops_sparse_options options = {.duplicates = TOPS_DUPLICATES_ERROR,
                                   .index_dtype = index_dtype_of(indices->dtype)};
    return tops_sparse_coo(indices, values, shape, &options, out, err);
}

static tops_status load_csr(store_loader *loader, const json_t *node, const tops_shape *shape,
                            tops_sparse **out, tops_error *err)
{
    OWNED tops_tensor *crows = NULL, *cols = NULL, *values = NULL;
    OWNED tops_sparse *s = NULL;
    TRY(store_take(loader, node, "crows", TOPS_CPU, &crows, err));
    TRY(store_take(loader, node, "cols", TOPS_CPU, &cols, err));
    TRY(store_take(loader, node, "values", TOPS_CPU, &values, err));
    TRY(stored_csr(crows, cols, values, shape, TOPS_DUPLICATES_ERROR, &s, err));
    return tops_sparse_to(s, loader->device, out, err);
}

static tops_status load_sparse(store_loader *loader, const json_t *node, void *out, tops_error *err)
{
    const json_t *format = json_object_get(node, "format");
    bool is_coo = text_equal(json_text(format), text_of("coo"));
    EXPECT(is_coo || text_equal(json_text(format), text_of("csr")),
           "expected the format \"coo\" or \"csr\", found %s", json_phrase(format).text);
    tops_shape shape;
    TRY(json_to_sizes(json_object_get(node, "shape"), "shape", TOPS_MAX_AXES, shape.sizes,
                      &shape.ndim, err));
    return (is_coo ? load_coo : load_csr)(loader, node, &shape, out, err);
}

/* ---- Forest ---- */

static tops_status save_forest(store_saver *saver, const void *value, json_t *node, tops_error *err)
{
    TRY(store_put(saver, node, "parents", tops_forest_parents(value), err));
    return store_put(saver, node, "children", tops_forest_children(value)->values, err);
}

/* Every node that has a parent must be among the children, once, and no other node. */
static tops_status check_links(const tops_tensor *parents, const tops_tensor *children,
                               tops_error *err)
{
    int64_t nodes = parents->count;
    OWNED tops_tensor *listed = NULL;
    TRY(elements_full(parents->on, TOPS_BOOL, SHAPE(nodes), integer_scalar(0), &listed, err));
    for (int64_t i = 0; i < children->count; i++) {
        int64_t child = id_at(tensor_ids(children), i);
        EXPECT(!is_outside(child, nodes),
               "children names node %" PRId64 ", out of range for %" PRId64 " nodes", child, nodes);
        EXPECT(!listed->data[child], "children names node %" PRId64 " twice", child);
        listed->data[child] = true;
    }
    for (int64_t node = 0; node < nodes; node++) {
        int64_t parent = id_at(tensor_ids(parents), node);
        EXPECT(parent == NONE || !is_outside(parent, nodes),
               "node %" PRId64 " has the parent %" PRId64 ", out of range for %" PRId64 " nodes",
               node, parent, nodes);
        EXPECT(listed->data[node] == (parent != NONE), "node %" PRId64 " %s", node,
               parent == NONE ? "is a root, but children names it"
                              : "has a parent, but children leaves it out");
    }
    return TOPS_OK;
}

static tops_status take_ids(store_loader *loader, const json_t *node, const char *part,
                            tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *stored = NULL;
    TRY(store_take(loader, node, part, TOPS_CPU, &stored, err));
    return ids_accept_vector(stored, part, stored->on, out, err);
}

static tops_status load_forest(store_loader *loader, const json_t *node, void *out, tops_error *err)
{
    OWNED tops_tensor *parents = NULL, *children = NULL, *above = NULL, *from = NULL, *to = NULL;
    TRY(take_ids(loader, node, "parents", &parents, err));
    TRY(take_ids(loader, node, "children", &children, err));
    TRY(check_links(parents, children, err));
    TRY(elements_gather(parents, children, &above, err));
    TRY(tops_tensor_to(above, loader->device, &from, err));
    TRY(tops_tensor_to(children, loader->device, &to, err));
    return forest_from_links(from, to, parents->count, 0, index_dtype_of(parents->dtype), out, err);
}

/* ---- TreeIndex ---- */

static tops_status save_tree_index(store_saver *saver, const void *value, json_t *node,
                                   tops_error *err)
{
    /* The vectors can be assigned to, and a load would refuse these. */
    TRY(tree_index_check_finite(tops_tree_index_vectors(value), "vectors", err));
    TRY(store_put(saver, node, "info", tops_tree_index_info(value), err));
    return store_put(saver, node, "vectors", tops_tree_index_vectors(value), err);
}

static tops_status load_tree_index(store_loader *loader, const json_t *node, void *out,
                                   tops_error *err)
{
    OWNED tops_tensor *info = NULL, *vectors = NULL;
    TRY(store_take(loader, node, "info", loader->device, &info, err));
    TRY(store_take(loader, node, "vectors", loader->device, &vectors, err));
    return tops_tdm_from_info(info, vectors, out, err);
}

/* ---- Strings and Vocab ---- */

static tops_status save_strings(store_saver *saver, const void *value, json_t *node,
                                tops_error *err)
{
    const tops_strings *s = value;
    TRY(store_put(saver, node, "offsets", s->offsets, err));
    return store_put(saver, node, "bytes", s->bytes, err);
}

static tops_status load_strings(store_loader *loader, const json_t *node, void *out,
                                tops_error *err)
{
    OWNED tops_tensor *bytes = NULL, *bounds = NULL;
    OWNED offsets *checked = NULL;
    OWNED tops_strings *s = NULL;
    TRY(store_take(loader, node, "bytes", TOPS_CPU, &bytes, err));
    TRY(store_take(loader, node, "offsets", TOPS_CPU, &bounds, err));
    EXPECT(bytes->dtype == TOPS_UINT8 && bytes->shape.ndim == 1,
           "expected bytes to be a vector of uint8, found %s", tensor_phrase(bytes).text);
    TRY(tensor_check_ndim(bounds, "offsets", 1, err));
    TRY(stored_offsets(bounds, "offsets", bytes->count, TOPS_INDEX_INT64, &checked, err));
    TRY(strings_from_parts(bytes, checked->bounds, &s, err));
    for (int64_t i = 0; i < s->count; i++) {
        tops_text text = strings_at(s, i);
        EXPECT(text_valid_size(text) == text.size, "string %" PRId64 " is not UTF-8: %s", i,
               text_phrase(text).text);
    }
    return GIVE((tops_strings **)out, s);
}

static tops_status save_vocab(store_saver *saver, const void *value, json_t *node, tops_error *err)
{
    TRY(json_put(node, "unknown", json_integer(tops_vocab_unknown(value)), err));
    return save_strings(saver, tops_vocab_words(value), node, err);
}

static tops_status load_vocab(store_loader *loader, const json_t *node, void *out, tops_error *err)
{
    OWNED tops_strings *words = NULL, *none = NULL;
    TRY(load_strings(loader, node, &words, err));
    const json_t *unknown = json_object_get(node, "unknown");
    int64_t id = json_integer_value(unknown);
    EXPECT(json_is_integer(unknown) && id >= NONE && id < words->count,
           "expected unknown to be -1 or one of the %" PRId64 " ids, found %s", words->count,
           json_phrase(unknown).text);
    tops_text token = id == NONE ? text_of("") : strings_at(words, id);
    tops_vocab_options options = {.specials = words, .unknown = id == NONE ? NULL : &token};
    TRY(strings_new(0, 0, &none, err));
    return tops_vocab_from_strings(none, &options, out, err);
}

const store_type store_types[] = {
    {"tensor", TOPS_ITEM_TENSOR, save_tensor, load_tensor},
    {"ragged", TOPS_ITEM_RAGGED, save_ragged, load_ragged},
    {"sparse", TOPS_ITEM_SPARSE, save_sparse, load_sparse},
    {"forest", TOPS_ITEM_FOREST, save_forest, load_forest},
    {"tree_index", TOPS_ITEM_TREE_INDEX, save_tree_index, load_tree_index},
    {"strings", TOPS_ITEM_STRINGS, save_strings, load_strings},
    {"vocab", TOPS_ITEM_VOCAB, save_vocab, load_vocab},
    {0},
};
