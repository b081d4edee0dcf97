/* What the writers of trees share: checking each node's texts, and walking nested brackets. */
#ifndef TOPS_IO_TREE_TEXT_H
#define TOPS_IO_TREE_TEXT_H

#include "io/column.h"
#include "ops/forest.h"

/* Here and below, NULL stands for a text that is empty at every node. */
static inline tops_text node_text(const tops_strings *texts, int64_t node)
{
    return texts ? strings_at(texts, node) : text_of("");
}

/* Fails unless there is a text a node, short enough to be read back, with no zero and none of the
 * `banned` bytes. Messages call the texts `name`, and give `rule` as the reason for the ban. */
tops_status node_texts_check(const tops_strings *texts, const char *name, const tops_forest *f,
                             const char *banned, const char *rule, tops_error *err);

typedef struct {
    int64_t node;
    bool is_root, is_leaf, is_first; /* a root is also first */
} tree_place;

/* Appends what stands before, or after, the children of a node. */
typedef tops_status tree_speller(const void *context, tree_place place, column *text,
                                 tops_error *err);

/* Writes a forest that is on the CPU, depth first, a tree a line. A tree too large for one line
 * goes on in the next, between two spellings. */
tops_status trees_save_nested(const char *path, const tops_forest *f, tree_speller *before,
                              tree_speller *after, const void *context, tops_error *err);

static inline bool node_is_leaf(const tops_forest *f, int64_t node)
{
    id_array bounds = tensor_ids(f->children->level[0]->bounds);
    return id_at(bounds, node) == id_at(bounds, node + 1);
}

#endif
