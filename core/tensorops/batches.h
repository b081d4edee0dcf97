/* Choosing, joining and batching sequences. Include <tensorops.h>, not this file.
 *
 * Every result has values of its own. */

/* ---- Choose ---- */

/* The outermost sequences at a vector of ids, which may repeat. */
tops_status tops_ragged_take(const tops_ragged *r, const tops_tensor *ids, tops_ragged **out,
                             tops_error *err);

/* Cuts each of a level's sequences to at most `length` steps, or sequences of the next level. */
tops_status tops_ragged_truncate(const tops_ragged *r, int64_t length, tops_keep keep, int level,
                                 tops_ragged **out, tops_error *err);

/* The steps where a vector with an element a step is not zero. Every sequence stays. */
tops_status tops_ragged_compress(const tops_ragged *r, const tops_tensor *mask, tops_ragged **out,
                                 tops_error *err);

/* The same, by the values of a ragged with r's lengths at every level. */
tops_status tops_ragged_compress_by(const tops_ragged *r, const tops_ragged *mask,
                                    tops_ragged **out, tops_error *err);

/* Turns each innermost sequence into the sequence of its whole windows, which start `stride` steps
 * apart. A window is one step of the result, of the shape [size, ...]. */
tops_status tops_ragged_windows(const tops_ragged *r, int64_t size, int64_t stride,
                                tops_ragged **out, tops_error *err);

/* The axes are the outermost sequences, then one for each level, then those of a step. The parts
 * must have the same lengths along those before `axis`. Messages number the parts from 1. */
tops_status tops_ragged_concat(const tops_ragged *const *parts, int64_t count, int axis,
                               tops_ragged **out, tops_error *err);

/* ---- Batch ---- */

/* One of `size` and `max_tokens` is positive, and the other 0. */
typedef struct {
    int64_t size;       /* the sequences in each batch but the last */
    int64_t max_tokens; /* the most steps in a batch, once it is padded at every level */
    bool shuffle;
    tops_random random;
} tops_batch_options;

/* Shares out the outermost sequences. Each sequence of the result holds a batch's int64 ids. */
tops_status tops_ragged_plan_batches(const tops_ragged *r, const tops_batch_options *options,
                                     tops_ragged **out, tops_error *err);

/* Each is [rows, length]; the values go on with the axes of a step. */
typedef struct {
    tops_tensor *values;
    tops_tensor *sequence_ids; /* -1 in the padding */
    tops_tensor *positions;    /* 0 in the padding */
} tops_packed;

/* Fits the outermost sequences, each as one run of steps, into rows. From the longest on, each goes
 * to the first of the fullest rows that have room. Of the options, it reads the padding's value. */
tops_status tops_ragged_pack(const tops_ragged *r, int64_t length, const tops_pad_options *options,
                             tops_packed *out, tops_error *err);
