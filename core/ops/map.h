/* Elementwise ops for other ops to build on, by the rules of tops_tensor_map. Only the division
 * and the power of integers by a tensor wait for the device. */
#ifndef TOPS_OPS_MAP_H
#define TOPS_OPS_MAP_H

#include "offsets.h"

enum { MOST_OPERANDS = 3 };

static inline bool is_comparison(tops_op op)
{
    return op >= TOPS_EQ && op <= TOPS_GE;
}

/* Checks the op, and gives how many operands it takes. */
tops_status map_arity(tops_op op, int *arity, tops_error *err);

/* The dtype in which the op works on these operands, or why it cannot. */
tops_status map_dtype(tops_op op, const tops_operand *operands, int arity, tops_dtype *dtype,
                      tops_error *err);

tops_status map_unary(tops_op op, const tops_tensor *x, tops_tensor **out, tops_error *err);
tops_status map_binary(tops_op op, const tops_tensor *a, const tops_tensor *b, tops_tensor **out,
                       tops_error *err);
tops_status map_number(tops_op op, const tops_tensor *a, tops_scalar b, tops_tensor **out,
                       tops_error *err);

/* op(step, its segment's row): steps is [total, ...], and rows [count, ...]. */
tops_status map_segments(tops_op op, const tops_tensor *steps, const offsets *o,
                         const tops_tensor *rows, tops_tensor **out, tops_error *err);

#endif
