/* A ragged batch: levels of offsets over one tensor of steps. */
#ifndef TOPS_OPS_RAGGED_H
#define TOPS_OPS_RAGGED_H

#include "offsets.h"
#include "selection.h"

struct tops_ragged {
    object header;
    tops_tensor *values;
    int levels;
    offsets *level[]; /* outermost first; each divides the sequences of the next */
};

/* The caller sets the values and every level. */
tops_status ragged_blank(int levels, tops_ragged **out, tops_error *err);

/* Shares the values and the levels, which fit each other. */
tops_status ragged_new(const tops_tensor *values, offsets *const *level, int levels,
                       tops_ragged **out, tops_error *err);

/* Checks a user's lengths, outermost first, and leaves the values to the caller. The innermost must
 * add up to `steps`, unless that is NONE. */
tops_status ragged_from_lengths(processor *on, int64_t steps, const tops_tensor *const *lengths,
                                int levels, tops_index_dtype index_dtype, tops_ragged **out,
                                tops_error *err);

tops_status ragged_check_level(const tops_ragged *r, int level, tops_error *err);

/* Checks that r has the model's device and levels, and its sizes along the first `axes` axes: the
 * count of sequences, and then each level's lengths. Waits for the device unless they are shared.
 */
tops_status ragged_check_alike(const tops_ragged *r, const char *name, const tops_ragged *model,
                               const char *model_name, int axes, tops_error *err);

/* The sequences of a level, which is checked, each as one run of steps. */
tops_status ragged_runs(const tops_ragged *r, int level, offsets **out, tops_error *err);

/* The outermost sequences at a vector of int32 or int64 ids, which it checks. */
tops_status ragged_gather(const tops_ragged *r, const tops_tensor *ids, tops_ragged **out,
                          tops_error *err);

/* The selected steps, each in its sequence. */
tops_status ragged_select(const tops_ragged *r, const selection *chosen, tops_ragged **out,
                          tops_error *err);

/* Sorts trusted ids of outermost sequences, those with most steps first. Stable. */
tops_status ragged_longest_first(const tops_ragged *r, const tops_tensor *ids, tops_tensor **out,
                                 tops_error *err);

/* "lengths", or where there are several levels "lengths of level 1". */
phrase ragged_level_phrase(const char *what, int level, int levels);

#endif
