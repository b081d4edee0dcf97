/* Filling, copying and converting whole tensors: the steps that most ops share. */
#ifndef TOPS_ELEMENTS_H
#define TOPS_ELEMENTS_H

#include "tensor.h"

/* These write into a tensor of the caller's, whether or not it is read-only. */
tops_status elements_fill(tops_tensor *dst, tops_scalar value, tops_error *err);
/* From a tensor of as many elements, converting them if its dtype differs. */
tops_status elements_copy(tops_tensor *dst, const tops_tensor *src, tops_error *err);
/* Reads each element at its coordinates times `strides`, which count elements, from `start`. */
tops_status elements_copy_strided(tops_tensor *dst, const tops_tensor *src, int64_t start,
                                  const int64_t *strides, tops_error *err);
/* From a tensor of dst's dtype, by NumPy's rules. Messages call it `name`. */
tops_status elements_broadcast(tops_tensor *dst, const tops_tensor *src, const char *name,
                               tops_error *err);
/* dst[ids[i]] = src[i], for trusted, distinct ids. */
tops_status elements_scatter(tops_tensor *dst, const tops_tensor *ids, const tops_tensor *src,
                             tops_error *err);

/* These make a new tensor. */
tops_status elements_full(processor *on, tops_dtype dtype, const tops_shape *shape,
                          tops_scalar value, tops_tensor **out, tops_error *err);
tops_status elements_convert(const tops_tensor *x, tops_dtype dtype, tops_tensor **out,
                             tops_error *err);
/* Gives the first position whose value the dtype does not hold, or NONE. */
tops_status elements_convert_checked(const tops_tensor *x, tops_dtype dtype, int64_t *first_lost,
                                     tops_tensor **out, tops_error *err);
/* x's elements in a shape, read as by elements_copy_strided. */
tops_status elements_strided(const tops_tensor *x, const tops_shape *shape, int64_t start,
                             const int64_t *strides, tops_tensor **out, tops_error *err);
/* The rows at trusted ids. */
tops_status elements_gather(const tops_tensor *x, const tops_tensor *ids, tops_tensor **out,
                            tops_error *err);

/* These give x itself if there is nothing to do. */
tops_status elements_as(const tops_tensor *x, tops_dtype dtype, tops_tensor **out, tops_error *err);
/* As elements_as, and at a multiple of 16 bytes, which a view need not be. */
tops_status elements_aligned(const tops_tensor *x, tops_dtype dtype, tops_tensor **out,
                             tops_error *err);
tops_status elements_on(const tops_tensor *x, processor *on, tops_tensor **out, tops_error *err);

#endif
