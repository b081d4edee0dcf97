#include "io/tree_text.h"

#include "io/writer.h"

/* Together these keep every line under the limit of the reader. */
enum { MAX_TEXT_MIB = 32, FULL_LINE_BYTES = 64 << 20 };

tops_status node_texts_check(const tops_strings *texts, const char *name, const tops_forest *f,
                             const char *banned, const char *rule, tops_error *err)
{
    if (!texts)
        return TOPS_OK;
    REQUIRE(texts->count == f->parents->count,
            "%s has %" PRId64 " strings, but the forest has %" PRId64 " nodes", name, texts->count,
            f->parents->count);
    bool is_banned[UINT8_MAX + 1] = {['\0'] = true};
    for (; *banned; banned++)
        is_banned[(unsigned char)*banned] = true;

    for (int64_t node = 0; node < texts->count; node++) {
        tops_text text = strings_at(texts, node);
        REQUIRE(text.size <= MAX_TEXT_MIB << 20,
                "the %s of node %" PRId64 " is longer than the limit of %d MiB", name, node,
                MAX_TEXT_MIB);
        for (const char *at = text.bytes; at < text.bytes + text.size; at++)
            REQUIRE(!is_banned[(unsigned char)*at], "the %s %s of node %" PRId64 " holds %s; %s",
                    name, text_phrase(text).text, node, text_phrase((tops_text){at, 1}).text,
                    *at ? rule : "a text file cannot");
    }
    return TOPS_OK;
}

/* A step of a walk, which needs no stack: a forest knows each node's parent and rank. */
typedef struct {
    int64_t node; /* NONE once the root has been left */
    bool leaving;
} step;

static int64_t child_at(const tops_forest *f, int64_t parent, int64_t rank)
{
    int64_t first = id_at(tensor_ids(f->children->level[0]->bounds), parent);
    return id_at(tensor_ids(f->children->values), first + rank);
}

static step step_after(const tops_forest *f, step last)
{
    if (!last.leaving)
        return node_is_leaf(f, last.node) ? (step){last.node, true}
                                          : (step){child_at(f, last.node, 0), false};
    int64_t parent = id_at(tensor_ids(f->parents), last.node);
    int64_t next_rank = id_at(tensor_ids(f->ranks), last.node) + 1;
    return next_rank < id_at(tensor_ids(f->siblings), last.node)
               ? (step){child_at(f, parent, next_rank), false}
               : (step){parent, true};
}

static tree_place place_of(const tops_forest *f, int64_t node)
{
    return (tree_place){.node = node,
                        .is_root = id_at(tensor_ids(f->parents), node) == NONE,
                        .is_leaf = node_is_leaf(f, node),
                        .is_first = id_at(tensor_ids(f->ranks), node) == 0};
}

static tops_status write_nested(writer *out, const tops_forest *f, tree_speller *before,
                                tree_speller *after, const void *context, tops_error *err)
{
    GROWING column line = {0};
    for (int64_t tree = 0; tree < f->roots->count; tree++) {
        for (step at = {id_at(tensor_ids(f->roots), tree), false}; at.node != NONE;) {
            TRY((at.leaving ? after : before)(context, place_of(f, at.node), &line, err));
            at = step_after(f, at);
            if (at.node == NONE || line.size >= FULL_LINE_BYTES) {
                TRY(COLUMN_PUSH(&line, char, '\n'));
                TRY(writer_bytes(out, line.data, line.size, err));
                line.size = 0;
            }
        }
    }
    return TOPS_OK;
}

tops_status trees_save_nested(const char *path, const tops_forest *f, tree_speller *before,
                              tree_speller *after, const void *context, tops_error *err)
{
    OWNED writer *out = NULL;
    TRY(writer_open(path, &out, err));
    return writer_conclude(out, write_nested(out, f, before, after, context, err), err);
}
