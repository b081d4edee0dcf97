/* Writing Newick trees. */
#include "io/number_text.h"
#include "io/tree_text.h"

#include <math.h>

typedef struct {
    const tops_strings *names;
    const double *lengths; /* NULL if no node has one */
} node_columns;

/* Whether every reader takes the name as it stands. Some turn a bare "_" into a space. */
static bool is_plain(tops_text name)
{
    for (int64_t i = 0; i < name.size; i++) {
        char byte = name.bytes[i], lower = (char)(byte | ('a' - 'A'));
        if (!(lower >= 'a' && lower <= 'z') && !(byte >= '0' && byte <= '9') &&
            !strchr(".+-/|", byte))
            return false;
    }
    return true;
}

static tops_status append_quoted(column *text, tops_text name, tops_error *err)
{
    TRY(COLUMN_PUSH(text, char, '\''));
    for (int64_t i = 0; i < name.size; i++) {
        if (name.bytes[i] == '\'')
            TRY(COLUMN_PUSH(text, char, '\''));
        TRY(COLUMN_PUSH(text, char, name.bytes[i]));
    }
    return COLUMN_PUSH(text, char, '\'');
}

static tops_status start_node(const void *context, tree_place place, column *text, tops_error *err)
{
    (void)context;
    if (!place.is_first)
        TRY(COLUMN_PUSH(text, char, ','));
    return place.is_leaf ? TOPS_OK : COLUMN_PUSH(text, char, '(');
}

static tops_status end_node(const void *context, tree_place place, column *text, tops_error *err)
{
    const node_columns *nodes = context;
    tops_text name = node_text(nodes->names, place.node);
    if (!place.is_leaf)
        TRY(COLUMN_PUSH(text, char, ')'));
    /* Quotes keep a tree of one nameless node from being a stray ";". */
    bool is_bare = is_plain(name) && !(name.size == 0 && place.is_root && place.is_leaf);
    TRY(is_bare ? column_append(text, name.bytes, name.size, err) : append_quoted(text, name, err));
    if (nodes->lengths && !isnan(nodes->lengths[place.node])) {
        char length[1 + NUMBER_TEXT_BYTES] = ":";
        char *end = format_real(length + 1, nodes->lengths[place.node], TOPS_FLOAT64);
        TRY(column_append(text, length, end - length, err));
    }
    return place.is_root ? COLUMN_PUSH(text, char, ';') : TOPS_OK;
}

static tops_status accept_lengths(const tops_tensor *lengths, int64_t nodes, tops_tensor **out,
                                  tops_error *err)
{
    REQUIRE(shape_equal(&lengths->shape, SHAPE(nodes)) && !dtype_is_complex(lengths->dtype),
            "length must have a real number for each of the %s, got %s", COUNTED(nodes, "node"),
            tensor_phrase(lengths).text);
    OWNED tops_tensor *on_cpu = NULL;
    TRY(elements_on(lengths, processor_cpu(), &on_cpu, err));
    return elements_as(on_cpu, TOPS_FLOAT64, out, err);
}

tops_status tops_save_newick(const char *path, const tops_forest *forest, const tops_strings *names,
                             const tops_tensor *lengths, tops_error *err)
{
    OWNED tops_forest *f = NULL;
    OWNED tops_tensor *reals = NULL;
    TRY(node_texts_check(names, "name", forest, "\r\n", "a newick name cannot span lines", err));
    if (lengths)
        TRY(accept_lengths(lengths, forest->parents->count, &reals, err));
    TRY(tops_forest_to(forest, TOPS_CPU, &f, err));
    node_columns nodes = {names, reals ? (const double *)reals->data : NULL};
    return trees_save_nested(path, f, start_node, end_node, &nodes, err);
}
