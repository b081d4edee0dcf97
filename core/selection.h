/* A choice among items, kept as a bit each: mark and count them first, then place them. */
#ifndef TOPS_SELECTION_H
#define TOPS_SELECTION_H

#include "tensor.h"

typedef struct {
    object header;
    tops_tensor *memory;
    marks marked;
    int64_t total; /* how many are marked */
} selection;

/* The slices over x's first `axes` axes that hold anything but zeros. */
tops_status selection_of_nonzero(const tops_tensor *x, int axes, selection **out, tops_error *err);

/* The first item of each run that is the same in all the vectors of ids. */
tops_status selection_of_runs(tops_tensor *const *keys, int key_arrays, selection **out,
                              tops_error *err);
/* The same where the vectors are the first rows, one or more, of a matrix. */
tops_status selection_of_runs_in(const tops_tensor *keys, int rows, selection **out,
                                 tops_error *err);
/* The same for one vector, whose lowest bits do not count. */
tops_status selection_of_runs_above(tops_tensor *keys, int ignored_bits, selection **out,
                                    tops_error *err);

/* The positions of the non-zero elements of x. */
tops_status selection_positions(const tops_tensor *x, tops_dtype dtype, tops_tensor **out,
                                tops_error *err);

/* Copies the selected slices of x into the rows of dst, and does the rest of the job with it. */
tops_status selection_place(const selection *chosen, const tops_tensor *x, tops_tensor *dst,
                            place_marked_job job, tops_error *err);

#endif
