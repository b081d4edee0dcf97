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

/* ---- Bracketed trees, as in the Penn Treebank ---- */

/* A node a bracket, in preorder. A label or a word that a bracket lacks is empty. */
tops_status tops_load_ptb(const char *path, const tops_load_options *options, tops_forest **forest,
                          tops_strings **labels, tops_strings **words, tops_error *err);
