/* Arithmetic on shapes. */
#ifndef TOPS_SHAPE_H
#define TOPS_SHAPE_H

#include "words.h"

#define SHAPE(...)                                                                                 \
    (&(tops_shape){sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t), {__VA_ARGS__}})

/* Refuses too many axes and negative sizes. */
tops_status shape_check(const tops_shape *shape, tops_error *err);

/* Also refuses a shape whose bytes overflow, counting a size of 0 as 1, so that any product of a
 * checked shape's sizes is safe. */
tops_status shape_check_dense(const tops_shape *shape, int element_bytes, tops_error *err);

/* The product of the sizes of the axes from..to - 1. */
int64_t shape_product(const tops_shape *shape, int from, int to);

bool shape_equal(const tops_shape *a, const tops_shape *b);

/* The axes from..to - 1 alone. */
tops_shape shape_part(const tops_shape *shape, int from, int to);

/* `shape` with its axes from..to - 1 replaced by those of `with`. `out` may be `shape`. */
tops_status shape_splice(const tops_shape *shape, int from, int to, const tops_shape *with,
                         tops_shape *out, tops_error *err);

/* Widens `shape` by NumPy's rules so that `other` broadcasts to it too, if that can be done. */
bool shape_broadcast(tops_shape *shape, const tops_shape *other);

/* The shape of the matrix product a x b, by NumPy's rules. Each has at least one axis. */
tops_status shape_of_matmul(const tops_shape *a, const tops_shape *b, tops_shape *out,
                            tops_error *err);

/* Checks an axis among `ndim`, and counts a negative one from the last. */
tops_status shape_axis(int ndim, int *axis, tops_error *err);

/* Checks a list that names each axis once, and writes it to `order` with none negative. */
tops_status shape_order(const tops_shape *shape, const int *axes, int axis_count, int *order,
                        tops_error *err);
/* Checks a position, or a range that leaves out its end, among `size`. */
tops_status shape_check_position(int64_t position, int64_t size, tops_error *err);
tops_status shape_check_range(int64_t start, int64_t stop, int64_t size, tops_error *err);

/* "[2, 3]" */
phrase shape_phrase(const tops_shape *shape);

#endif
