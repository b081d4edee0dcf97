/* Putting real numbers in order, as tensorops/order.h defines it. Tensors are flat here, whatever
 * their shape, and each of these waits for the device. */
#ifndef TOPS_OPS_ORDER_H
#define TOPS_OPS_ORDER_H

#include "offsets.h"

/* Refuses a complex tensor, which messages call `name`. */
tops_status order_check(const tops_tensor *x, const char *name, tops_error *err);

/* Integers in the order of the numbers: int64 for numbers of 8 bytes, and otherwise int32. */
tops_status order_ranks(const tops_tensor *x, bool descending, tops_tensor **out, tops_error *err);

/* How many of the sorted ids are under `limit`. */
tops_status order_count_under(const tops_tensor *sorted, int64_t limit, int64_t *count,
                              tops_error *err);

/* In these, each segment of `within` is put in order by itself. NULL stands for one segment. */

/* Rearranges `*carried` as x would be. It is a vector of the caller's alone, of 4 or 8 bytes an
 * element, and may be replaced. */
tops_status order_carry(const tops_tensor *x, const offsets *within, bool descending,
                        tops_tensor **carried, tops_error *err);
/* The numbers in order, and the positions in x that they have. */
tops_status order_values(const tops_tensor *x, const offsets *within, bool descending,
                         tops_tensor **out, tops_error *err);
tops_status order_positions(const tops_tensor *x, const offsets *within, bool descending,
                            tops_dtype dtype, tops_tensor **out, tops_error *err);

/* The positions in x of each segment's k largest, or all of a shorter one, largest first.
 * `within` is not NULL here. */
tops_status order_largest(const tops_tensor *x, const offsets *within, int64_t k, offsets **kept,
                          tops_tensor **positions, tops_error *err);

/* The positions of the keys in order, those of equal keys by `order_by` unless that is NULL, and
 * the runs of equal keys among them. */
tops_status order_groups(const tops_tensor *keys, const tops_tensor *order_by, offsets **groups,
                         tops_tensor **positions, tops_error *err);

#endif
