/* Offsets over a payload: the one structure behind a ragged batch, the rows of a CSR matrix and a
 * forest's child lists. They are checked once, when they are made, and never change. */
#ifndef TOPS_OFFSETS_H
#define TOPS_OFFSETS_H

#include "ids.h"
#include "selection.h"

typedef struct {
    object header;
    tops_tensor *bounds; /* read-only: count + 1 ids that rise from 0 to total */
    int64_t count, total;
    _Atomic int64_t longest; /* NONE until someone asks */
} offsets;

/* ---- From a user's tensors, which messages call `name` ---- */

/* They must add up to `total`, unless that is NONE. */
tops_status offsets_from_lengths(const tops_tensor *lengths, const char *name, processor *on,
                                 int64_t total, tops_index_dtype index_dtype, offsets **out,
                                 tops_error *err);

/* Bounds of [batches, count + 1] start again at 0 in each batch, and the batches are joined. */
tops_status offsets_from_bounds(const tops_tensor *bounds, const char *name, processor *on,
                                int64_t total, tops_index_dtype index_dtype, offsets **out,
                                tops_error *err);

/* The segments that a vector of int32 or int64 ids names, end to end, and the step at which each
 * began. An id out of range is an error. */
tops_status offsets_take(const offsets *all, const tops_tensor *ids, tops_index_dtype index_dtype,
                         offsets **out, tops_tensor **begins, tops_error *err);

/* ---- From trusted ids ---- */

/* Takes a share of bounds that nobody else will write, and makes them read-only. */
tops_status offsets_adopt(tops_tensor *bounds, int64_t total, offsets **out, tops_error *err);

/* `count` segments, from each step's segment id. The ids never fall. */
tops_status offsets_from_ids(const tops_tensor *ids, int64_t count, tops_dtype dtype, offsets **out,
                             tops_error *err);

/* A segment from each marked item to the next. The first item is marked. */
tops_status offsets_from_heads(const selection *heads, offsets **out, tops_error *err);

/* Groups `members` into `count` segments by their segment ids, keeping their order within each. */
tops_status offsets_group(const tops_tensor *ids, const tops_tensor *members, int64_t count,
                          offsets **out, tops_tensor **grouped, tops_error *err);

/* ---- From other offsets ---- */

/* The segments start..stop - 1, and the step at which they began. */
tops_status offsets_slice(const offsets *all, int64_t start, int64_t stop, offsets **out,
                          int64_t *first_step, tops_error *err);
/* The segments of each of the parts in turn, which are on one device. There is at least one. */
tops_status offsets_join(const offsets *const *parts, int64_t count, offsets **out,
                         tops_error *err);
/* Each of the outer segments as one run of the steps of the inner ones that it holds. */
tops_status offsets_flatten(const offsets *outer, const offsets *inner, offsets **out,
                            tops_error *err);
/* `count` segments, each made of the next `each` of o's, which has count x each. */
tops_status offsets_merge(const offsets *o, int64_t count, int64_t each, offsets **out,
                          tops_error *err);
tops_status offsets_as(const offsets *o, tops_dtype dtype, offsets **out, tops_error *err);
/* A copy on another device. */
tops_status offsets_on(const offsets *o, processor *on, offsets **out, tops_error *err);

/* ---- Reading them ---- */

static inline segments offsets_segments(const offsets *o)
{
    return (segments){tensor_ids(o->bounds), o->count, o->total};
}

tops_status offsets_lengths(const offsets *o, tops_dtype dtype, tops_tensor **out, tops_error *err);
/* 0 if there are no segments. Waits for the device the first time. */
tops_status offsets_longest(const offsets *o, int64_t *longest, tops_error *err);
/* For each step, the id of its segment, and its position there. */
tops_status offsets_step_ids(const offsets *o, tops_dtype dtype, tops_tensor **out,
                             tops_error *err);
tops_status offsets_step_positions(const offsets *o, tops_dtype dtype, tops_tensor **out,
                                   tops_error *err);

/* The rows of x that fill `into`: segment i is the run that begins at the trusted row starts[i]. */
tops_status offsets_gather_runs(const offsets *into, const tops_tensor *x,
                                const tops_tensor *starts, tops_tensor **out, tops_error *err);

#endif
