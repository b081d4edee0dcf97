/* The tensor: a shape and a dtype over counted memory. */
#ifndef TOPS_TENSOR_H
#define TOPS_TENSOR_H

#include "dtype.h"
#include "object.h"
#include "processor.h"
#include "shape.h"

/* Only the elements change once a tensor has been handed out. */
struct tops_tensor {
    object header;
    char *data;
    tops_tensor *base; /* the owner of a view's memory; NULL if this tensor is the owner */
    processor *on;
    int64_t count;
    tops_shape shape;
    tops_dtype dtype;
    bool read_only;
};

/* Refuses so many items if they outgrow all the device's memory, with what is in use. An op whose
 * result has several parts asks for them all, before it spends time on the first. */
tops_status tensor_check_room(const processor *on, int64_t count, int64_t item_bytes,
                              tops_error *err);

/* The elements are left unwritten. */
tops_status tensor_new(processor *on, tops_dtype dtype, const tops_shape *shape, tops_tensor **out,
                       tops_error *err);

/* For new bytes that are to be cut into views with gaps between them: see GPU_WORD_BYTES. */
tops_status tensor_define_gaps(tops_tensor *bytes, tops_error *err);

/* A view of x's memory from `byte_offset`, which the caller has checked to hold the shape. */
tops_status tensor_view(const tops_tensor *x, int64_t byte_offset, tops_dtype dtype,
                        const tops_shape *shape, tops_tensor **out, tops_error *err);

/* A view of the rows start..stop - 1, which the caller has checked. */
tops_status tensor_rows(const tops_tensor *x, int64_t start, int64_t stop, tops_tensor **out,
                        tops_error *err);

/* A new tensor like x but for the number of its rows. */
tops_status tensor_new_rows(const tops_tensor *x, int64_t rows, tops_tensor **out, tops_error *err);

/* Counted host memory for an op's own tables, which `holder` owns. Points `*array` at it. */
tops_status tensor_host_array(int64_t count, int64_t item_bytes, tops_tensor **holder, void *array,
                              tops_error *err);

static inline int64_t tensor_bytes(const tops_tensor *x)
{
    return x->count * tops_dtype_bytes(x->dtype);
}

/* The bytes of the axes from `axis` on. */
static inline int64_t tensor_bytes_from(const tops_tensor *x, int axis)
{
    return shape_product(&x->shape, axis, x->shape.ndim) * tops_dtype_bytes(x->dtype);
}

/* An int32 or int64 tensor as primitives take it; no data for NULL. */
static inline id_array tensor_ids(const tops_tensor *ids)
{
    return ids ? (id_array){ids->data, ids->dtype == TOPS_INT64} : (id_array){0};
}

/* Reads one element, at a position that the caller has checked. Waits for the device. */
tops_status tensor_read(const tops_tensor *x, int64_t position, tops_scalar *value,
                        tops_error *err);

/* "float32 [4, 7] on cuda" */
phrase tensor_phrase(const tops_tensor *x);

/* Checks of an argument, which messages call `name`. */
tops_status tensor_check_on(const tops_tensor *x, const char *name, const processor *on,
                            tops_error *err);
tops_status tensor_check_ndim(const tops_tensor *x, const char *name, int ndim, tops_error *err);
tops_status tensor_check_rows(const tops_tensor *x, const char *name, tops_error *err);

#endif
