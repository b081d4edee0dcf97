/* Reading Newick trees. A node is its children in brackets, a name, and ":" with a length, any of
 * which may be missing; ";" ends a tree. The parents read so far serve as the stack. */
#include "io/number_text.h"
#include "io/reader.h"

#include <math.h>
#include <strings.h>

/* How far the current node has come. */
typedef enum {
    BETWEEN_TREES,
    AT_START,
    AFTER_CHILDREN,
    AFTER_NAME,
    AFTER_COLON,
    AFTER_LENGTH,
} progress;

typedef struct {
    column parents;    /* int64 */
    column lengths;    /* double */
    text_column names; /* in the order of the file, where a node follows its children */
    column name_ids;   /* int64: where each node's name is among them, or NONE */
    int64_t node_count, name_count;
    int64_t node, depth;
    progress progress;
    int64_t comment_depth;
    int64_t line, tree_line, comment_line; /* being read, and where its tree and comment began */
} parser;

static void parser_free(parser *p)
{
    column_free(&p->parents);
    column_free(&p->lengths);
    text_column_free(&p->names);
    column_free(&p->name_ids);
}

/* ---- The grammar ---- */

/* A tree may be one long line, so the message shows the text from the fault on. */
static tops_status fail_unexpected(const parser *p, const char *at, tops_error *err)
{
    const char *wanted = p->progress == BETWEEN_TREES ? "a tree"
                         : p->progress == AFTER_COLON ? "a branch length after \":\""
                         : p->depth > 0               ? "\",\" or \")\""
                                                      : "\";\" to end the tree";
    const char *hint = "";
    if (p->progress == AFTER_NAME || p->progress == AFTER_COLON)
        hint = "; a name that holds any of ( ) [ ] : ; , needs single quotes";
    if (p->progress == AFTER_LENGTH && *at == ':')
        hint = "; a node has one length, and a support value goes in its name";
    return FAIL(TOPS_BAD_FILE, "expected %s, found %s%s", wanted, text_phrase(text_of(at)).text,
                hint);
}

static tops_status start_node(parser *p, int64_t parent, tops_error *err)
{
    TRY(COLUMN_PUSH(&p->parents, int64_t, parent));
    TRY(COLUMN_PUSH(&p->lengths, double, NAN));
    TRY(COLUMN_PUSH(&p->name_ids, int64_t, NONE));
    p->node = p->node_count++;
    p->progress = AT_START;
    return TOPS_OK;
}

/* Takes one of ( ) , : ; or gives the failure for anything else. */
static tops_status take_mark(parser *p, const char *at, tops_error *err)
{
    bool can_end = p->progress != AFTER_COLON;
    int64_t parent = ((const int64_t *)p->parents.data)[p->node];
    if (*at == '(' && p->progress == AT_START) {
        p->depth++;
        return start_node(p, p->node, err);
    }
    if (*at == ',' && can_end && p->depth > 0)
        return start_node(p, parent, err);
    if (*at == ')' && can_end && p->depth > 0) {
        p->depth--;
        p->node = parent;
        p->progress = AFTER_CHILDREN;
    } else if (*at == ':' && p->progress <= AFTER_NAME) {
        p->progress = AFTER_COLON;
    } else if (*at == ';' && can_end && p->depth == 0) {
        p->progress = BETWEEN_TREES;
    } else {
        return fail_unexpected(p, at, err);
    }
    return TOPS_OK;
}

/* ---- Names, lengths and comments. Each moves `*at` past what it takes. ---- */

static const bool is_mark[UINT8_MAX + 1] = {
    ['('] = true, [')'] = true, ['['] = true, [']'] = true,
    [','] = true, [':'] = true, [';'] = true, ['\0'] = true,
};

/* Up to the next mark, with any spaces within: many programs do not quote them. */
static tops_text take_bare_text(const char **at)
{
    const char *start = *at;
    while (!is_mark[(unsigned char)**at])
        ++*at;
    const char *end = *at;
    while (is_ascii_space(end[-1]))
        end--;
    return text_between(start, end);
}

static tops_status take_bare_name(parser *p, const char **at, tops_error *err)
{
    tops_text name = take_bare_text(at);
    EXPECT(name.bytes[0] != '"' || memchr(name.bytes + 1, '"', name.size - 1),
           "expected single quotes around a name that holds any of ( ) [ ] : ; , found %s",
           text_phrase(text_of(name.bytes)).text);
    return text_column_push(&p->names, name, err);
}

static tops_status take_quoted_name(parser *p, const char **at, tops_error *err)
{
    const char *opening = (*at)++;
    TRY(text_column_push(&p->names, text_of(""), err));
    for (bool doubled = true; doubled;) {
        const char *quote = strchr(*at, '\'');
        EXPECT(quote, "expected \"'\" to close the name %s, found the end of the line",
               text_phrase(text_of(opening)).text);
        doubled = quote[1] == '\'';
        TRY(column_append(&p->names.bytes, *at, quote + doubled - *at, err));
        *at = quote + 1 + doubled;
    }
    return TOPS_OK;
}

static tops_status take_name(parser *p, const char **at, tops_error *err)
{
    ((int64_t *)p->name_ids.data)[p->node] = p->name_count++;
    p->progress = AFTER_NAME;
    return **at == '\'' ? take_quoted_name(p, at, err) : take_bare_name(p, at, err);
}

static tops_status take_length(parser *p, const char **at, tops_error *err)
{
    tops_text length = take_bare_text(at);
    number_outcome outcome = parse_real(length, '.', (double *)p->lengths.data + p->node);
    EXPECT(outcome != NUMBER_OUT_OF_RANGE, "the branch length %s is out of range for float64",
           text_phrase(length).text);
    if (outcome != NUMBER_OK)
        return fail_unexpected(p, length.bytes, err);
    p->progress = AFTER_LENGTH;
    return TOPS_OK;
}

/* Comments nest, as in PAUP, and may span lines. Quotes in them mean nothing. */
static void take_comment(parser *p, const char **at)
{
    if (p->comment_depth == 0)
        p->comment_line = p->line;
    do {
        *at += strcspn(*at, "[]");
        if (**at)
            p->comment_depth += *(*at)++ == '[' ? 1 : -1;
    } while (**at && p->comment_depth > 0);
}

/* ---- The file ---- */

static tops_status take_token(parser *p, const char **at, tops_error *err)
{
    if (p->progress == BETWEEN_TREES) {
        if (strchr(";,)]", **at))
            return fail_unexpected(p, *at, err);
        EXPECT(strncasecmp(*at, "#NEXUS", strlen("#NEXUS")) != 0,
               "expected a tree, found a NEXUS file; export its trees as Newick");
        p->tree_line = p->line;
        TRY(start_node(p, NONE, err));
    }
    if (is_mark[(unsigned char)**at])
        return take_mark(p, (*at)++, err);
    if (p->progress <= AFTER_CHILDREN)
        return take_name(p, at, err);
    return p->progress == AFTER_COLON ? take_length(p, at, err) : fail_unexpected(p, *at, err);
}

/* PHYLIP's input may give the number of trees in a line above them. */
static bool is_tree_count(const parser *p, const char *line)
{
    return p->line == 1 && !line[strspn(line, " \t0123456789")];
}

static tops_status parse_line(parser *p, const char *at, tops_error *err)
{
    while (*at) {
        if (p->comment_depth > 0 || *at == '[')
            take_comment(p, &at);
        else if (is_ascii_space(*at))
            at++;
        else
            TRY(take_token(p, &at, err));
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
        if (!is_tree_count(p, line.bytes))
            TRY(parse_line(p, line.bytes, err));
    }
    EXPECT(p->comment_depth == 0,
           "expected \"]\" to close the comment that starts on line %" PRId64
           ", found the end of the file",
           p->comment_line);
    EXPECT(p->depth == 0,
           "expected %" PRId64 " more \")\" to close the tree that starts on line %" PRId64
           ", found the end of the file",
           p->depth, p->tree_line);
    EXPECT(p->progress == BETWEEN_TREES,
           "expected \";\" to end the tree that starts on line %" PRId64
           ", found the end of the file",
           p->tree_line);
    return TOPS_OK;
}

static tops_status finish_names(parser *p, tops_strings **out, tops_error *err)
{
    OWNED tops_strings *in_file_order = NULL;
    OWNED tops_tensor *ids = NULL;
    tops_text none = text_of("");
    TRY(text_column_finish(&p->names, &in_file_order, err));
    TRY(column_finish(&p->name_ids, TOPS_INT64, TOPS_CPU, &ids, err));
    return tops_strings_take(in_file_order, ids, &none, out, err);
}

static tops_status read_trees(reader *in, tops_device device, tops_forest **forest,
                              tops_strings **names, tops_tensor **lengths, tops_error *err)
{
    __attribute__((cleanup(parser_free))) parser p = {0};
    TRY(parse(&p, in, err));

    OWNED tops_tensor *parents = NULL, *all_lengths = NULL;
    OWNED tops_strings *all_names = NULL;
    TRY(finish_names(&p, &all_names, err));
    TRY(column_finish(&p.lengths, TOPS_FLOAT64, device, &all_lengths, err));
    TRY(column_finish(&p.parents, TOPS_INT64, device, &parents, err));
    TRY(tops_forest_from_parents(parents, TOPS_INDEX_DEFAULT, forest, err));
    *names = MOVE(all_names);
    return GIVE(lengths, all_lengths);
}

tops_status tops_load_newick(const char *path, const tops_load_options *options,
                             tops_forest **forest, tops_strings **names, tops_tensor **lengths,
                             tops_error *err)
{
    OWNED reader *in = NULL;
    TRY(reader_open(path, options, &in, err));
    return reader_conclude(in, read_trees(in, options->device, forest, names, lengths, err), err);
}
