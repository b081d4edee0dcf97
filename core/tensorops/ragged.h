/* Sequences of unequal length. Include <tensorops.h>, not this file. */

typedef struct tops_ragged tops_ragged;

/* ---- Make. Levels go outermost first; the values are shared and the levels copied. ---- */

tops_status tops_ragged_from_lengths(const tops_tensor *values, const tops_tensor *const *lengths,
                                     int levels, tops_index_dtype index_dtype, tops_ragged **out,
                                     tops_error *err);
tops_status tops_ragged_from_offsets(const tops_tensor *values, const tops_tensor *const *bounds,
                                     int levels, tops_index_dtype index_dtype, tops_ragged **out,
                                     tops_error *err);
tops_status tops_ragged_with_values(const tops_ragged *r, const tops_tensor *values,
                                    tops_ragged **out, tops_error *err);
tops_status tops_ragged_to(const tops_ragged *r, tops_device device, tops_ragged **out,
                           tops_error *err);

/* ---- Look ---- */

const tops_tensor *tops_ragged_values(const tops_ragged *r);
int tops_ragged_levels(const tops_ragged *r);
/* The number of outermost sequences. */
int64_t tops_ragged_count(const tops_ragged *r);

tops_status tops_ragged_offsets(const tops_ragged *r, int level, tops_tensor **out,
                                tops_error *err);
tops_status tops_ragged_lengths(const tops_ragged *r, int level, tops_tensor **out,
                                tops_error *err);

/* For each step: which of the level's sequences holds it, and how many of its steps come before. */
tops_status tops_ragged_row_ids(const tops_ragged *r, int level, tops_tensor **out,
                                tops_error *err);
tops_status tops_ragged_positions(const tops_ragged *r, int level, tops_tensor **out,
                                  tops_error *err);

/* Views: a range of the outermost sequences; all the steps of one; and, where r has several levels,
 * one as a ragged with a level fewer. */
tops_status tops_ragged_rows(const tops_ragged *r, int64_t start, int64_t stop, tops_ragged **out,
                             tops_error *err);
tops_status tops_ragged_steps_at(const tops_ragged *r, int64_t row, tops_tensor **out,
                                 tops_error *err);
tops_status tops_ragged_at(const tops_ragged *r, int64_t row, tops_ragged **out, tops_error *err);

/* ---- Pad ---- */

typedef enum { TOPS_SIDE_RIGHT, TOPS_SIDE_LEFT } tops_side;
/* [B, L, ...] or [L, B, ...]. */
typedef enum { TOPS_LAYOUT_BATCH, TOPS_LAYOUT_TIME } tops_layout;
/* Which steps of an overlong sequence stay. With TOPS_KEEP_ALL it is an error. */
typedef enum { TOPS_KEEP_ALL, TOPS_KEEP_FIRST, TOPS_KEEP_LAST } tops_keep;

/* All zeros gives the defaults. */
typedef struct {
    tops_scalar value;
    const tops_tensor *step_value; /* in place of `value`; broadcast to one step */
    tops_side side;
    tops_layout layout;
    const int64_t *lengths; /* one for all the padded levels, or one each; none for the longest */
    int length_count;
    int64_t multiple_of; /* rounds each length up, unless 0 */
    tops_keep keep;
    bool normalize; /* divides the steps of each innermost padded sequence by its kept length */
    bool one_level; /* pads only `level`, each of its sequences as one run of steps */
    int level;
    tops_index_dtype index_dtype; /* of the offsets that tops_unpad makes */
} tops_pad_options;

/* Writes a vector of kept lengths to `lengths` for each padded level, unless that is NULL. */
tops_status tops_ragged_pad(const tops_ragged *r, const tops_pad_options *options,
                            tops_tensor **padded, tops_tensor **lengths, tops_error *err);
tops_status tops_ragged_mask(const tops_ragged *r, const tops_pad_options *options,
                             tops_tensor **out, tops_error *err);

/* Takes the steps out of a tensor laid out as tops_ragged_pad(r, options) is, with r's offsets.
 * Sequences that the padding cut short stay cut. */
tops_status tops_ragged_unpad(const tops_ragged *r, const tops_tensor *padded,
                              const tops_pad_options *options, tops_ragged **out, tops_error *err);

/* The same from lengths, one vector a level. It reads side, layout, normalize and index_dtype. */
tops_status tops_unpad(const tops_tensor *padded, const tops_tensor *const *lengths, int levels,
                       const tops_pad_options *options, tops_ragged **out, tops_error *err);
