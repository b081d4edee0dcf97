/* Reading CoNLL-U: a word a line, in fields between tabs, and a blank line after each sentence. */
#include "io/number_text.h"
#include "io/reader.h"

/* The fields that are read: the texts, and these. */
enum { ID = TOPS_CONLLU_TEXTS, HEAD, FIELDS_READ };

enum { MAX_FIELDS = 64 };

static const char *const field_names[FIELDS_READ] = {"FORM",   "LEMMA", "UPOS",
                                                     "DEPREL", "ID",    "HEAD"};
static const char standard_fields[] = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC";

typedef struct {
    column parents; /* int64. Within the open sentence, each word's HEAD */
    text_column texts[TOPS_CONLLU_TEXTS];
    column visitors;                        /* int64, for finding cycles */
    int field_count, position[FIELDS_READ]; /* NONE for a field that the file lacks */
    int64_t first_node, first_line, words;  /* of the open sentence */
} parser;

static void parser_free(parser *p)
{
    column_free(&p->parents);
    column_free(&p->visitors);
    for (int text = 0; text < TOPS_CONLLU_TEXTS; text++)
        text_column_free(&p->texts[text]);
}

/* ---- Fields. Each split keeps the first MAX_FIELDS, and gives the number of them all. ---- */

static int64_t split_at_spaces(const char *at, tops_text *fields)
{
    int64_t count = 0;
    for (; *(at += strspn(at, " \t")); count++) {
        const char *start = at;
        at += strcspn(at, " \t");
        if (count < MAX_FIELDS)
            fields[count] = text_between(start, at);
    }
    return count;
}

/* Blank fields after the `wanted` ones do not count. */
static int64_t split_at_tabs(const char *at, int wanted, tops_text *fields)
{
    for (int64_t count = 0;; at++) {
        const char *start = at;
        at = strchrnul(at, '\t');
        if (count < MAX_FIELDS)
            fields[count] = text_between(start, at);
        if (++count == wanted ? !at[strspn(at, " \t")] : !*at)
            return count;
    }
}

static tops_status name_fields(parser *p, const char *list, tops_error *err)
{
    tops_text names[MAX_FIELDS];
    int64_t count = split_at_spaces(list, names);
    EXPECT(count <= MAX_FIELDS, "global.columns names more than the limit of %d", MAX_FIELDS);
    p->field_count = (int)count;
    for (int field = 0; field < FIELDS_READ; field++) {
        int at = p->field_count - 1;
        while (at != NONE && !text_equal(names[at], text_of(field_names[field])))
            at--;
        p->position[field] = at;
        EXPECT(at != NONE || field < TOPS_CONLLU_TEXTS,
               "expected global.columns to name %s, without which there is no tree",
               field_names[field]);
    }
    return TOPS_OK;
}

/* CoNLL-U Plus lists its fields in "# global.columns = ...". Other comments mean nothing here. */
static tops_status read_comment(parser *p, const char *at, tops_error *err)
{
    static const char key[] = "global.columns";
    at += strspn(at, "# ");
    if (strncmp(at, key, strlen(key)) != 0)
        return TOPS_OK;
    at += strlen(key);
    return name_fields(p, at + strspn(at, " ="), err);
}

/* ---- Words and sentences ---- */

/* Such as 3-4, a token of several words, and 3.1, an empty node. Neither is in the tree. */
static bool is_range_or_decimal(tops_text id)
{
    const char *at = id.bytes, *end = at + id.size;
    int64_t number;
    return scan_integer(&at, end, &number) == NUMBER_OK && at < end && (*at == '-' || *at == '.') &&
           parse_integer(text_between(at + 1, end), &number) == NUMBER_OK;
}

static tops_status add_word(parser *p, const tops_text *fields, tops_error *err)
{
    tops_text id = fields[p->position[ID]], head = fields[p->position[HEAD]];
    int64_t number;
    if (parse_integer(id, &number) != NUMBER_OK || number != p->words + 1) {
        EXPECT(is_range_or_decimal(id), "expected the ID %" PRId64 ", found %s%s", p->words + 1,
               text_phrase(id).text,
               text_equal(id, text_of("1")) ? "; a blank line must end each sentence" : "");
        return TOPS_OK;
    }
    EXPECT(parse_integer(head, &number) == NUMBER_OK && number >= 0,
           "expected a word's ID or 0 as the HEAD, found %s%s", text_phrase(head).text,
           text_equal(head, text_of("_")) ? "; a sentence that is not parsed has no tree" : "");
    TRY(COLUMN_PUSH(&p->parents, int64_t, number));
    for (int text = 0; text < TOPS_CONLLU_TEXTS; text++) {
        int at = p->position[text];
        bool is_given = at != NONE && fields[at].size > 0;
        TRY(text_column_push(&p->texts[text], is_given ? fields[at] : text_of("_"), err));
    }
    p->words++;
    return TOPS_OK;
}

static tops_status read_word(parser *p, const char *line, tops_error *err)
{
    tops_text fields[MAX_FIELDS];
    int64_t count = split_at_tabs(line, p->field_count, fields);
    /* Editors turn tabs into spaces. If the count is still right, no field had any of its own. */
    EXPECT(count == p->field_count ||
               (count == 1 && split_at_spaces(line, fields) == p->field_count),
           "expected %d fields with tabs between them, found %" PRId64 " in %s", p->field_count,
           count, text_phrase(text_of(line)).text);
    return add_word(p, fields, err);
}

/* Climbs from each word until the root or a word already visited, which takes linear time. */
static tops_status check_heads(parser *p, const int64_t *heads, tops_error *err)
{
    int64_t bytes = (p->words + 1) * (int64_t)sizeof(int64_t);
    TRY(column_reserve(&p->visitors, bytes, err));
    int64_t *visitor = memset(p->visitors.data, 0, bytes);
    for (int64_t word = 1; word <= p->words; word++) {
        int64_t at = word;
        for (; at > 0 && !visitor[at]; at = heads[at - 1]) {
            visitor[at] = word;
            EXPECT(heads[at - 1] <= p->words,
                   "word %" PRId64 " of the sentence that starts on line %" PRId64
                   " has the HEAD %" PRId64 ", but the sentence ends with word %" PRId64,
                   at, p->first_line, heads[at - 1], p->words);
        }
        EXPECT(visitor[at] != word,
               "word %" PRId64 " of the sentence that starts on line %" PRId64
               " is its own ancestor, and a tree has no cycle",
               at, p->first_line);
    }
    return TOPS_OK;
}

static tops_status end_sentence(parser *p, tops_error *err)
{
    if (p->words == 0)
        return TOPS_OK;
    int64_t *heads = (int64_t *)p->parents.data + p->first_node;
    TRY(check_heads(p, heads, err));
    for (int64_t i = 0; i < p->words; i++)
        heads[i] = heads[i] == 0 ? NONE : p->first_node + heads[i] - 1;
    p->first_node += p->words;
    p->words = 0;
    return TOPS_OK;
}

/* ---- The file ---- */

static tops_status parse(parser *p, reader *in, tops_error *err)
{
    TRY(name_fields(p, standard_fields, err));
    for (;;) {
        tops_text line;
        TRY(reader_line(in, &line, err));
        if (!line.bytes)
            return end_sentence(p, err);
        if (p->words == 0)
            p->first_line = reader_line_number(in);
        const char *start = line.bytes;
        while (is_ascii_space(*start))
            start++;
        TRY(*start == '\0'  ? end_sentence(p, err)
            : *start == '#' ? read_comment(p, start, err)
                            : read_word(p, start, err));
    }
}

static tops_status read_trees(reader *in, tops_device device, tops_forest **forest,
                              tops_strings **texts, tops_error *err)
{
    __attribute__((cleanup(parser_free))) parser p = {0};
    TRY(parse(&p, in, err));

    OWNED tops_tensor *parents = NULL;
    OWNED tops_strings *forms = NULL, *lemmas = NULL, *tags = NULL, *relations = NULL;
    TRY(text_column_finish(&p.texts[TOPS_CONLLU_FORM], &forms, err));
    TRY(text_column_finish(&p.texts[TOPS_CONLLU_LEMMA], &lemmas, err));
    TRY(text_column_finish(&p.texts[TOPS_CONLLU_UPOS], &tags, err));
    TRY(text_column_finish(&p.texts[TOPS_CONLLU_DEPREL], &relations, err));
    TRY(column_finish(&p.parents, TOPS_INT64, device, &parents, err));
    TRY(tops_forest_from_parents(parents, TOPS_INDEX_DEFAULT, forest, err));
    texts[TOPS_CONLLU_FORM] = MOVE(forms);
    texts[TOPS_CONLLU_LEMMA] = MOVE(lemmas);
    texts[TOPS_CONLLU_UPOS] = MOVE(tags);
    return GIVE(&texts[TOPS_CONLLU_DEPREL], relations);
}

tops_status tops_load_conllu(const char *path, const tops_load_options *options,
                             tops_forest **forest, tops_strings **texts, tops_error *err)
{
    OWNED reader *in = NULL;
    TRY(reader_open(path, options, &in, err));
    return reader_conclude(in, read_trees(in, options->device, forest, texts, err), err);
}
