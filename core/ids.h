/* Tensors of ids: int32 or int64, and flat to the primitives whatever their shape. */
#ifndef TOPS_IDS_H
#define TOPS_IDS_H

#include "elements.h"

/* A user's tensor as ids, shared if it can be. It must be on the device and hold whole numbers. */
tops_status ids_accept(const tops_tensor *given, const char *name, const processor *on,
                       tops_tensor **out, tops_error *err);
tops_status ids_accept_vector(const tops_tensor *given, const char *name, const processor *on,
                              tops_tensor **out, tops_error *err);

/* What a user's ids count from. */
tops_status ids_check_base(int base, tops_error *err);

/* The least size that has room for the id, as far as there is one. */
static inline int64_t size_holding(int64_t id)
{
    return id < 0 ? 0 : least(id, INT64_MAX - 1) + 1;
}

/* 0, step, 2 * step, ... */
tops_status ids_range(processor *on, tops_dtype dtype, int64_t count, int64_t step,
                      tops_tensor **out, tops_error *err);

/* op(a, b) for each id of a, where b is as many ids or one constant. */
tops_status ids_map(id_op op, const tops_tensor *a, const tops_tensor *b, tops_dtype dtype,
                    tops_tensor **out, tops_error *err);
tops_status ids_map_constant(id_op op, const tops_tensor *a, int64_t b, tops_dtype dtype,
                             tops_tensor **out, tops_error *err);

/* outer[i] x size + inner[i]: ids that count on through `count` groups of `size`. The caller knows
 * that count x size fits int64. */
tops_status ids_flatten(const tops_tensor *outer, int64_t count, const tops_tensor *inner,
                        int64_t size, tops_tensor **out, tops_error *err);

/* A read-only copy on another device, for a structure to keep. */
tops_status ids_keep_on(const tops_tensor *ids, processor *on, tops_tensor **out, tops_error *err);

/* These wait for the device. */
tops_status ids_summarize(const tops_tensor *ids, int64_t low, int64_t high, id_summary *summary,
                          tops_error *err);
tops_status ids_read(processor *on, id_array ids, int64_t position, int64_t *id, tops_error *err);
/* Refuses the first id that is not under `size`. */
tops_status ids_check_range(const tops_tensor *ids, int64_t size, tops_error *err);
/* The first position at which op(a, b) is not 0, or NONE. */
tops_status ids_first_where(id_op op, const tops_tensor *a, const tops_tensor *b, int64_t *position,
                            tops_error *err);
/* Follows trusted links from each item to one whose link is NONE. Gives how far that is, which item
 * it is, and an item on a cycle, or NONE. */
tops_status ids_trace(const tops_tensor *links, tops_tensor **distances, tops_tensor **ends,
                      int64_t *on_cycle, tops_error *err);
/* How often each id under `size` occurs; any other id is an error. */
tops_status ids_count(const tops_tensor *ids, int64_t size, tops_tensor **out, tops_error *err);

/* The error for the id at `position`, which is not under `size`. */
tops_status ids_out_of_range(const tops_tensor *ids, int64_t position, int64_t size,
                             tops_error *err);

/* Sorts ids in 0..largest, and with them a vector of 4 or 8 bytes an element. Stable. */
tops_status ids_sort(const tops_tensor *ids, int64_t largest, const tops_tensor *payload,
                     tops_tensor **sorted_ids, tops_tensor **sorted_payload, tops_error *err);
/* The same with the rows of any tensor. */
tops_status ids_sort_rows(const tops_tensor *ids, int64_t largest, const tops_tensor *x,
                          tops_tensor **sorted_ids, tops_tensor **sorted_rows, tops_error *err);

#endif
