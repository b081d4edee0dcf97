/* Writing bracketed trees. They have no way to quote, so what would read back changed is refused.
 */
#include "io/tree_text.h"

typedef struct {
    const tops_strings *labels, *words;
} node_columns;

static tops_status check(const tops_forest *f, node_columns nodes, tops_error *err)
{
    static const char banned[] = "() \t\n\v\f\r";
    static const char rule[] =
        "ptb cannot quote brackets or white space, so treebanks use -LRB-, -RRB- and _ for them";
    TRY(node_texts_check(nodes.labels, "label", f, banned, rule, err));
    TRY(node_texts_check(nodes.words, "word", f, banned, rule, err));
    for (int64_t node = 0; node < f->parents->count; node++) {
        tops_text word = node_text(nodes.words, node);
        REQUIRE(word.size == 0 || node_is_leaf(f, node),
                "node %" PRId64 " has both children and the word %s, but ptb has words only at "
                "leaves; save the words as labels, or as conllu",
                node, text_phrase(word).text);
        REQUIRE(word.size == 0 || node_text(nodes.labels, node).size > 0,
                "node %" PRId64 " has the word %s but no label, so the word would be read as one",
                node, text_phrase(word).text);
    }
    return TOPS_OK;
}

static tops_status open_bracket(const void *context, tree_place place, column *text,
                                tops_error *err)
{
    const node_columns *nodes = context;
    tops_text label = node_text(nodes->labels, place.node);
    tops_text word = node_text(nodes->words, place.node);
    if (!place.is_root)
        TRY(COLUMN_PUSH(text, char, ' '));
    TRY(COLUMN_PUSH(text, char, '('));
    TRY(column_append(text, label.bytes, label.size, err));
    if (word.size > 0 || (label.size == 0 && place.is_leaf))
        TRY(COLUMN_PUSH(text, char, ' '));
    return column_append(text, word.bytes, word.size, err);
}

static tops_status close_bracket(const void *context, tree_place place, column *text,
                                 tops_error *err)
{
    (void)context, (void)place;
    return COLUMN_PUSH(text, char, ')');
}

tops_status tops_save_ptb(const char *path, const tops_forest *forest, const tops_strings *labels,
                          const tops_strings *words, tops_error *err)
{
    OWNED tops_forest *f = NULL;
    node_columns nodes = {labels, words};
    TRY(tops_forest_to(forest, TOPS_CPU, &f, err));
    TRY(check(f, nodes, err));
    return trees_save_nested(path, f, open_bracket, close_bracket, &nodes, err);
}
