/* What pad, mask and unpad share: which sequences are padded, and to what lengths. */
#ifndef TOPS_OPS_PADDING_H
#define TOPS_OPS_PADDING_H

#include "ops/ragged.h"

typedef struct {
    object header;
    const tops_pad_options *options;
    tops_ragged *runs; /* the padded levels; its values may be unset */
    int64_t length[TOPS_MAX_AXES];
    bool cuts; /* some sequence is longer than its level's length */
} padding;

/* The lengths come from the options, or from a `padded` tensor if there is one, which must fit. */
tops_status padding_plan(const tops_ragged *r, const tops_pad_options *options,
                         const tops_tensor *padded, padding **out, tops_error *err);

/* The axes that come before those of a step: [B, L1, L2, ...], or [L1, B, L2, ...]. */
tops_shape padding_grid(const padding *plan);

/* The padded levels as they are after any cut, without values. */
tops_status padding_kept(const padding *plan, tops_ragged **out, tops_error *err);

/* Divides each step of src by the length of its sequence, or by `limit` if that is less. */
tops_status padding_normalize(const tops_tensor *src, const offsets *sequences, int64_t limit,
                              tops_tensor **out, tops_error *err);

#endif
