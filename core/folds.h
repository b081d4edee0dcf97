/* Reducing and scanning the rows of a tensor: by segments, or along axes. */
#ifndef TOPS_FOLDS_H
#define TOPS_FOLDS_H

#include "offsets.h"

/* All zeros gives the defaults. The ids and the weights are for the sum, mean, min and max. */
typedef struct {
    const tops_tensor *ids;     /* step i is the row ids[i] of x */
    bool checks_ids;            /* they are a user's; the check waits for the device */
    const tops_tensor *weights; /* a real factor for each step, taken in x's precision */
    const tops_scalar *empty;   /* as for tops_ragged_reduce */
    bool keeps_dtype;           /* integer sums wrap in x's dtype, and that of booleans is "or" */
} fold_options;

/* Refuses a reduction that cannot take ids or weights. */
static inline tops_status fold_check_gathering(tops_reduction op, tops_error *err)
{
    REQUIRE((unsigned)op <= TOPS_MAX, "the reduction must be the sum, mean, min or max");
    return TOPS_OK;
}

/* From [steps, ...] to [segments, ...]. */
tops_status fold_segments(const tops_tensor *x, const offsets *o, tops_reduction op,
                          fold_options options, tops_tensor **out, tops_error *err);
/* Folds the axes from..to - 1 away. */
tops_status fold_axes(const tops_tensor *x, int from, int to, tops_reduction op, tops_tensor **out,
                      tops_error *err);

/* Each gives x's shape. */
tops_status scan_segments(const tops_tensor *x, const offsets *o, tops_scan op, tops_tensor **out,
                          tops_error *err);
tops_status scan_axis(const tops_tensor *x, int axis, tops_scan op, tops_tensor **out,
                      tops_error *err);

#endif
