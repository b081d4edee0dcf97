/* Strings and vocabularies. Include <tensorops.h>, not this file. */

/* Bytes that need not end in a zero, and may hold some. */
typedef struct {
    const char *bytes;
    int64_t size;
} tops_text;

/* Writes the text in double quotes, safe for a terminal: control characters and bytes that are not
 * UTF-8 are escaped as in Lua. What does not fit `capacity`, at least 8, is left out with "...". */
void tops_text_quote(const tops_text *text, char *quoted, int64_t capacity);

/* ---- Strings: an immutable list of UTF-8 texts. Ids and masks must be vectors on the CPU. ---- */

typedef struct tops_strings tops_strings;

/* Copies the texts. Messages count them from 1, as the lists of a script do. */
tops_status tops_strings_from_texts(const tops_text *texts, int64_t count, tops_strings **out,
                                    tops_error *err);

int64_t tops_strings_count(const tops_strings *s);
bool tops_strings_equal(const tops_strings *a, const tops_strings *b);

/* The text is borrowed from s. */
tops_status tops_strings_get(const tops_strings *s, int64_t position, tops_text *text,
                             tops_error *err);

typedef enum { TOPS_UNIT_CHARACTERS, TOPS_UNIT_BYTES } tops_text_unit;

/* As int64. A character is a code point. */
tops_status tops_strings_lengths(const tops_strings *s, tops_text_unit unit, tops_tensor **out,
                                 tops_error *err);

/* With a `fill`, the id -1 gives that text. */
tops_status tops_strings_take(const tops_strings *s, const tops_tensor *ids, const tops_text *fill,
                              tops_strings **out, tops_error *err);
tops_status tops_strings_compress(const tops_strings *s, const tops_tensor *mask,
                                  tops_strings **out, tops_error *err);

/* Gives all the pieces in order, and as int64 how many each string gave. A NULL separator is any
 * run of ASCII white space, and gives no empty pieces. An empty one gives the characters. */
tops_status tops_strings_split(const tops_strings *s, const tops_text *separator,
                               tops_strings **pieces, tops_tensor **counts, tops_error *err);

/* ---- Vocab: distinct words, numbered from 0 ---- */

typedef struct tops_vocab tops_vocab;

/* All zeros gives the defaults. */
typedef struct {
    int64_t min_count;
    const int64_t *max_size; /* counts the specials too */
    const tops_strings *specials;
    const tops_text *unknown; /* stands for unseen words; follows the specials if it is not one */
} tops_vocab_options;

/* The specials come first, then the words by falling count, ties in the order of their bytes. */
tops_status tops_vocab_from_strings(const tops_strings *s, const tops_vocab_options *options,
                                    tops_vocab **out, tops_error *err);

/* In the order of their ids. */
const tops_strings *tops_vocab_words(const tops_vocab *v);
/* The id of the token for unseen words, or -1. */
int64_t tops_vocab_unknown(const tops_vocab *v);

/* Gives int32 ids. */
tops_status tops_vocab_encode(const tops_vocab *v, const tops_strings *s, tops_device device,
                              tops_tensor **out, tops_error *err);
