/* Bracketed trees: a bracket is "(" label, then one word or any number of brackets, then ")".
 * The parents read so far serve as the stack, so depth costs nothing. */
#include "io/reader.h"

/* How far the innermost open bracket has come. */
typedef enum { AFTER_OPENING, AFTER_LABEL, AFTER_WORD, AFTER_CHILD } progress;

typedef struct {
    column parents; /* int64 */
    text_column labels, words;
    int64_t count;
    int64_t open; /* the innermost open node, or NONE between trees */
    int64_t depth;
    int64_t line, tree_line; /* being read, and where its tree began */
    progress progress;
} parser;

static void parser_free(parser *p)
{
    column_free(&p->parents);
    text_column_free(&p->labels);
    text_column_free(&p->words);
}

/* A bracket follows, so the label and the word that the open node still lacks are empty. */
static tops_status end_own_text(parser *p, tops_error *err)
{
    if (p->progress == AFTER_OPENING)
        TRY(text_column_push(&p->labels, text_of(""), err));
    if (p->progress <= AFTER_LABEL)
        TRY(text_column_push(&p->words, text_of(""), err));
    return TOPS_OK;
}

static phrase last_word(const parser *p)
{
    const column *bytes = &p->words.bytes;
    int64_t start = ((const int64_t *)p->words.offsets.data)[p->count - 1];
    return text_phrase(text_between(bytes->data + start, bytes->data + bytes->size));
}

static tops_status open_bracket(parser *p, tops_error *err)
{
    EXPECT(p->progress != AFTER_WORD,
           "expected \")\" after the word %s, found \"(\"; a bracket holds a word or other "
           "brackets, and \"(\" as a word is written -LRB-",
           last_word(p).text);
    TRY(end_own_text(p, err));
    TRY(COLUMN_PUSH(&p->parents, int64_t, p->open));
    if (p->depth++ == 0)
        p->tree_line = p->line;
    p->open = p->count++;
    p->progress = AFTER_OPENING;
    return TOPS_OK;
}

static tops_status close_bracket(parser *p, tops_error *err)
{
    EXPECT(p->depth > 0, "expected \"(\" to start a tree, found a \")\" that closes nothing");
    TRY(end_own_text(p, err));
    p->open = ((const int64_t *)p->parents.data)[p->open];
    p->depth--;
    p->progress = AFTER_CHILD;
    return TOPS_OK;
}

static tops_status add_token(parser *p, tops_text token, tops_error *err)
{
    EXPECT(p->depth > 0, "expected \"(\" to start a tree, found %s", text_phrase(token).text);
    EXPECT(p->progress != AFTER_WORD,
           "expected \")\" after the word %s, found %s; each word needs a bracket of its own",
           last_word(p).text, text_phrase(token).text);
    EXPECT(p->progress != AFTER_CHILD,
           "expected \"(\" or \")\", found %s; each word needs a bracket of its own",
           text_phrase(token).text);
    bool is_label = p->progress == AFTER_OPENING;
    p->progress = is_label ? AFTER_LABEL : AFTER_WORD;
    return text_column_push(is_label ? &p->labels : &p->words, token, err);
}

static bool ends_token(char byte)
{
    return byte == '(' || byte == ')' || byte == '\0' || is_ascii_space(byte);
}

/* Between trees, corpora have comments, and Treebank 3 a notice in lines that start with "*x*". */
static bool is_comment(const parser *p, const char *line)
{
    line += strspn(line, " \t");
    return p->depth == 0 && (strspn(line, "#%;") > 0 || strncmp(line, "*x*", 3) == 0);
}

static tops_status parse_line(parser *p, const char *at, tops_error *err)
{
    while (*at) {
        const char *start = at++;
        if (*start == '(') {
            /* With a ")" as a later word the brackets would balance, around the wrong nodes. */
            EXPECT(*at != ')' || p->progress != AFTER_LABEL,
                   "expected a word or a node after the label, found \"()\"; a bracket as a word "
                   "is written -LRB- or -RRB-, and an empty node \"( )\"");
            TRY(open_bracket(p, err));
        } else if (*start == ')') {
            TRY(close_bracket(p, err));
        } else if (!is_ascii_space(*start)) {
            while (!ends_token(*at))
                at++;
            TRY(add_token(p, text_between(start, at), err));
        }
    }
    return TOPS_OK;
}

static tops_status parse(parser *p, reader *in, tops_error *err)
{
    for (;;) {
        tops_text line;
        TRY(reader_line(in, &line, err));
        if (!line.bytes)
            break;
        p->line = reader_line_number(in);
        if (!is_comment(p, line.bytes))
            TRY(parse_line(p, line.bytes, err));
    }
    EXPECT(p->depth == 0,
           "expected %" PRId64 " more \")\" to close the tree that starts on line %" PRId64
           ", found the end of the file",
           p->depth, p->tree_line);
    return TOPS_OK;
}

static tops_status read_trees(reader *in, tops_device device, tops_forest **forest,
                              tops_strings **labels, tops_strings **words, tops_error *err)
{
    __attribute__((cleanup(parser_free))) parser p = {.open = NONE, .progress = AFTER_CHILD};
    TRY(parse(&p, in, err));

    OWNED tops_tensor *parents = NULL;
    OWNED tops_strings *all_labels = NULL;
    OWNED tops_strings *all_words = NULL;
    TRY(column_finish(&p.parents, TOPS_INT64, device, &parents, err));
    TRY(text_column_finish(&p.labels, &all_labels, err));
    TRY(text_column_finish(&p.words, &all_words, err));
    TRY(tops_forest_from_parents(parents, TOPS_INDEX_DEFAULT, forest, err));
    *labels = MOVE(all_labels);
    return GIVE(words, all_words);
}

tops_status tops_load_ptb(const char *path, const tops_load_options *options, tops_forest **forest,
                          tops_strings **labels, tops_strings **words, tops_error *err)
{
    OWNED reader *in = NULL;
    TRY(reader_open(path, options, &in, err));
    return reader_conclude(in, read_trees(in, options->device, forest, labels, words, err), err);
}
