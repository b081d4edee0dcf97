/* Reading and writing files. Include <tensorops.h>, not this file.
 *
 * A path that ends in .gz, .bz2, .xz or .zst, in any letter case, is compressed. The path "-" is
 * standard input or output. A save replaces a regular file whole or not at all. */

typedef struct {
    tops_device device;   /* where everything but strings goes */
    int64_t max_unpacked; /* the most bytes that compressed input may give; 0 for 16 GiB */
} tops_load_options;

/* ---- NumPy's .npy ---- */

/* Writes one of the two results, and NULL to the other: fixed-width text gives strings. */
tops_status tops_load_npy(const char *path, const tops_load_options *options, tops_tensor **tensor,
                          tops_strings **strings, tops_error *err);
tops_status tops_save_npy(const char *path, const tops_tensor *x, tops_error *err);
tops_status tops_save_npy_strings(const char *path, const tops_strings *s, tops_error *err);

/* ---- Text with a string a line ---- */

tops_status tops_load_lines(const char *path, const tops_load_options *options, tops_strings **out,
                            tops_error *err);
tops_status tops_save_lines(const char *path, const tops_strings *s, tops_error *err);

/* ---- Items: values of any type, and nested tables of them ---- */

typedef enum {
    TOPS_ITEM_TABLE,
    TOPS_ITEM_BOOLEAN,
    TOPS_ITEM_NUMBER,
    TOPS_ITEM_STRING,
    TOPS_ITEM_TENSOR, /* this and all that follow are handles */
    TOPS_ITEM_RAGGED,
    TOPS_ITEM_SPARSE,
    TOPS_ITEM_FOREST,
    TOPS_ITEM_STRINGS,
    TOPS_ITEM_VOCAB,
    TOPS_ITEM_TREE_INDEX,
} tops_item_type;

typedef struct tops_item tops_item;

typedef struct {
    const tops_item *entries;
    int64_t count;
} tops_table_items;

/* An item borrows all that it points to. */
struct tops_item {
    tops_text name; /* its key in a table; if the bytes are NULL, the key is: */
    int64_t index;  /* up to 2^53 either way. A list has 1, 2, 3, ... in order */
    tops_item_type type;
    union {
        tops_table_items table;
        bool boolean;
        tops_scalar number;
        tops_text string;
        const void *handle;
    };
};

/* A handle that owns loaded items. */
typedef struct tops_bundle tops_bundle;

const tops_item *tops_bundle_root(const tops_bundle *bundle);

/* safetensors, as a store for any item. A file from elsewhere, or any file if `raw` is set, gives a
 * table of its tensors. */
tops_status tops_load_safetensors(const char *path, const tops_load_options *options, bool raw,
                                  tops_bundle **out, tops_error *err);
tops_status tops_save_safetensors(const char *path, const tops_item *value, tops_error *err);

/* NumPy's .npz: a table of tensors and strings by name or, unless `raw` is set, SciPy's sparse
 * matrix. A tensor or strings alone are saved as "arr_0". */
tops_status tops_load_npz(const char *path, const tops_load_options *options, bool raw,
                          tops_bundle **out, tops_error *err);
tops_status tops_save_npz(const char *path, const tops_item *value, bool compress, tops_error *err);

/* ---- Trees. A save takes NULL for a column that is left out, and any numbering of the nodes. It
 * refuses what would read back changed. ---- */

/* Brackets, as in the Penn Treebank: a node a bracket, in preorder. A label or a word that a
 * bracket lacks is empty. */
tops_status tops_load_ptb(const char *path, const tops_load_options *options, tops_forest **forest,
                          tops_strings **labels, tops_strings **words, tops_error *err);
tops_status tops_save_ptb(const char *path, const tops_forest *forest, const tops_strings *labels,
                          const tops_strings *words, tops_error *err);

typedef enum {
    TOPS_CONLLU_FORM,
    TOPS_CONLLU_LEMMA,
    TOPS_CONLLU_UPOS,
    TOPS_CONLLU_DEPREL,
    TOPS_CONLLU_TEXTS, /* how many there are */
} tops_conllu_text;

/* A node a word, in the order of the file. `texts` has a place for each tops_conllu_text. */
tops_status tops_load_conllu(const char *path, const tops_load_options *options,
                             tops_forest **forest, tops_strings **texts, tops_error *err);
tops_status tops_save_conllu(const char *path, const tops_forest *forest,
                             const tops_strings *const *texts, tops_error *err);

/* In preorder. A missing name is empty, and a missing length NaN. */
tops_status tops_load_newick(const char *path, const tops_load_options *options,
                             tops_forest **forest, tops_strings **names, tops_tensor **lengths,
                             tops_error *err);
tops_status tops_save_newick(const char *path, const tops_forest *forest, const tops_strings *names,
                             const tops_tensor *lengths, tops_error *err);

/* ---- Matrix Market ---- */

typedef enum {
    TOPS_MTX_GENERAL,
    TOPS_MTX_SYMMETRIC,
    TOPS_MTX_SKEW_SYMMETRIC,
    TOPS_MTX_HERMITIAN,
} tops_mtx_symmetry;

/* All zeros gives the defaults. */
typedef struct {
    tops_mtx_symmetry symmetry; /* which the matrix must have; only its lower triangle is written */
    bool pattern;               /* leaves out the values */
} tops_mtx_options;

/* Writes one of the two results, and NULL to the other: coordinates give a COO. */
tops_status tops_load_mtx(const char *path, const tops_load_options *options, tops_sparse **sparse,
                          tops_tensor **dense, tops_error *err);
tops_status tops_save_mtx(const char *path, const tops_tensor *x, const tops_mtx_options *options,
                          tops_error *err);
tops_status tops_save_mtx_sparse(const char *path, const tops_sparse *s,
                                 const tops_mtx_options *options, tops_error *err);

/* ---- Edge lists ---- */

/* The ids are int64. The values are int64, else float64, or NULL if the lines have none. */
tops_status tops_load_edges(const char *path, const tops_load_options *options, tops_tensor **rows,
                            tops_tensor **cols, tops_tensor **values, tops_error *err);
tops_status tops_save_edges(const char *path, const tops_tensor *rows, const tops_tensor *cols,
                            const tops_tensor *values, tops_error *err);
