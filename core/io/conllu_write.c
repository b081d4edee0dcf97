/* Writing CoNLL-U: a sentence a tree, whose words are its nodes in the order of their ids. */
#include "io/number_text.h"
#include "io/tree_text.h"
#include "io/writer.h"

typedef struct {
    const tops_strings *const *texts;
    segments sentences;
    id_array parents;
    id_array nodes;     /* of each sentence in turn */
    id_array positions; /* of each node in its sentence */
} treebank;

static tops_status check_texts(const tops_forest *f, const tops_strings *texts, const char *name,
                               tops_error *err)
{
    TRY(node_texts_check(texts, name, f, "\t\r\n", "conllu cannot quote tabs or line breaks", err));
    for (int64_t node = 0; texts && node < texts->count; node++)
        REQUIRE(strings_at(texts, node).size > 0,
                "the %s of node %" PRId64 " is empty, which conllu does not allow; it uses \"_\"",
                name, node);
    return TOPS_OK;
}

static tops_status check_child_order(const tops_forest *f, tops_error *err)
{
    const tops_tensor *links = f->children->values;
    if (f->parents->count == f->roots->count)
        return TOPS_OK;
    id_array children = tensor_ids(links), parents = tensor_ids(f->parents);
    for (int64_t i = 1; i < links->count; i++) {
        int64_t earlier = id_at(children, i - 1), child = id_at(children, i);
        REQUIRE(earlier < child || id_at(parents, earlier) != id_at(parents, child),
                "node %" PRId64 " comes before its sibling %" PRId64
                ", but conllu orders siblings as it does words, by their ids; to give up the "
                "order, save T.tree.from_parents(forest:parents())",
                earlier, child);
    }
    return TOPS_OK;
}

static tops_status write_number(writer *out, int64_t number, tops_error *err)
{
    char digits[NUMBER_TEXT_BYTES];
    return writer_bytes(out, digits, format_integer(digits, number) - digits, err);
}

/* Writes a tab, the text and then `after`. */
static tops_status write_field(writer *out, const tops_strings *texts, int64_t node,
                               const char *after, tops_error *err)
{
    tops_text text = texts ? strings_at(texts, node) : text_of("_");
    TRY(writer_bytes(out, "\t", 1, err));
    TRY(writer_bytes(out, text.bytes, text.size, err));
    return writer_bytes(out, after, (int64_t)strlen(after), err);
}

static tops_status write_word(writer *out, const treebank *bank, int64_t node, tops_error *err)
{
    int64_t parent = id_at(bank->parents, node);
    TRY(write_number(out, id_at(bank->positions, node) + 1, err));
    TRY(write_field(out, bank->texts[TOPS_CONLLU_FORM], node, "", err));
    TRY(write_field(out, bank->texts[TOPS_CONLLU_LEMMA], node, "", err));
    TRY(write_field(out, bank->texts[TOPS_CONLLU_UPOS], node, "\t_\t_\t", err));
    TRY(write_number(out, parent == NONE ? 0 : id_at(bank->positions, parent) + 1, err));
    return write_field(out, bank->texts[TOPS_CONLLU_DEPREL], node, "\t_\t_\n", err);
}

static tops_status write_sentences(writer *out, const treebank *bank, tops_error *err)
{
    for (int64_t sentence = 0, at = 0; sentence < bank->sentences.count; sentence++) {
        for (; at < id_at(bank->sentences.bounds, sentence + 1); at++)
            TRY(write_word(out, bank, id_at(bank->nodes, at), err));
        TRY(writer_bytes(out, "\n", 1, err));
    }
    return TOPS_OK;
}

tops_status tops_save_conllu(const char *path, const tops_forest *forest,
                             const tops_strings *const *texts, tops_error *err)
{
    static const char *const names[TOPS_CONLLU_TEXTS] = {"form", "lemma", "upos", "deprel"};
    OWNED tops_forest *f = NULL;
    TRY(tops_forest_to(forest, TOPS_CPU, &f, err));
    for (int text = 0; text < TOPS_CONLLU_TEXTS; text++)
        TRY(check_texts(f, texts[text], names[text], err));
    TRY(check_child_order(f, err));

    OWNED tops_tensor *ids = NULL, *nodes = NULL, *in_turn = NULL, *positions = NULL;
    OWNED offsets *sentences = NULL;
    TRY(ids_range(processor_cpu(), f->parents->dtype, f->parents->count, 1, &ids, err));
    TRY(offsets_group(f->tree_ids, ids, f->roots->count, &sentences, &nodes, err));
    TRY(offsets_step_positions(sentences, ids->dtype, &in_turn, err));
    TRY(tensor_new_rows(ids, ids->count, &positions, err));
    TRY(elements_scatter(positions, nodes, in_turn, err));

    OWNED writer *out = NULL;
    treebank bank = {texts, offsets_segments(sentences), tensor_ids(f->parents), tensor_ids(nodes),
                     tensor_ids(positions)};
    TRY(writer_open(path, &out, err));
    return writer_conclude(out, write_sentences(out, &bank, err), err);
}
