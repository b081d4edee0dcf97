/* Dense tensors: contiguous and row-major. Include <tensorops.h>, not this file. */

typedef struct tops_tensor tops_tensor;

enum { TOPS_MAX_AXES = 8 };

typedef struct {
    int ndim;
    int64_t sizes[TOPS_MAX_AXES];
} tops_shape;

/* ---- Make ---- */

tops_status tops_tensor_full(const tops_shape *shape, const tops_scalar *value, tops_dtype dtype,
                             tops_device device, tops_tensor **out, tops_error *err);

/* Copies the elements from host memory. */
tops_status tops_tensor_from_bytes(const void *bytes, const tops_shape *shape, tops_dtype dtype,
                                   tops_device device, tops_tensor **out, tops_error *err);

tops_status tops_tensor_arange(const tops_scalar *start, const tops_scalar *stop,
                               const tops_scalar *step, tops_dtype dtype, tops_device device,
                               tops_tensor **out, tops_error *err);

/* Each pair of a seed and a stream names an independent run of random numbers. */
typedef struct {
    uint64_t seed, stream;
} tops_random;

/* Uniform in [0, 1). */
tops_status tops_tensor_rand(const tops_shape *shape, const tops_random *random, tops_dtype dtype,
                             tops_device device, tops_tensor **out, tops_error *err);
tops_status tops_tensor_randn(const tops_shape *shape, const tops_random *random, tops_dtype dtype,
                              tops_device device, tops_tensor **out, tops_error *err);
/* Uniform in [low, high). */
tops_status tops_tensor_randint(int64_t low, int64_t high, const tops_shape *shape,
                                const tops_random *random, tops_dtype dtype, tops_device device,
                                tops_tensor **out, tops_error *err);
tops_status tops_tensor_randperm(int64_t count, const tops_random *random, tops_dtype dtype,
                                 tops_device device, tops_tensor **out, tops_error *err);

/* ---- Look ---- */

const tops_shape *tops_tensor_shape(const tops_tensor *x);
int64_t tops_tensor_count(const tops_tensor *x);
tops_dtype tops_tensor_dtype(const tops_tensor *x);
tops_device tops_tensor_device(const tops_tensor *x);

/* True of the offsets and ids that structures hand out, of what another library has lent for
 * reading only, and of their views. */
bool tops_tensor_is_read_only(const tops_tensor *x);

/* The address of the first element, on the tensor's device. */
void *tops_tensor_data(const tops_tensor *x);

/* Copies all the elements to host memory. */
tops_status tops_tensor_to_bytes(const tops_tensor *x, void *bytes, tops_error *err);

/* Read and write the element at a row-major position. Booleans read as the integers 0 and 1. */
tops_status tops_tensor_get(const tops_tensor *x, int64_t position, tops_scalar *value,
                            tops_error *err);
tops_status tops_tensor_set(tops_tensor *x, int64_t position, const tops_scalar *value,
                            tops_error *err);

/* Overwrite every element. A tensor is broadcast, converted as by astype, and may overlap x. */
tops_status tops_tensor_fill(tops_tensor *x, const tops_scalar *value, tops_error *err);
tops_status tops_tensor_assign(tops_tensor *x, const tops_tensor *value, tops_error *err);

/* ---- Views, which share their elements with x ---- */

/* One row, without the first axis. */
tops_status tops_tensor_at(const tops_tensor *x, int64_t row, tops_tensor **out, tops_error *err);
tops_status tops_tensor_rows(const tops_tensor *x, int64_t start, int64_t stop, tops_tensor **out,
                             tops_error *err);
/* One size may be -1, for the rest. */
tops_status tops_tensor_reshape(const tops_tensor *x, const tops_shape *shape, tops_tensor **out,
                                tops_error *err);
/* A NULL axis drops every axis of size 1. */
tops_status tops_tensor_squeeze(const tops_tensor *x, const int *axis, tops_tensor **out,
                                tops_error *err);
tops_status tops_tensor_unsqueeze(const tops_tensor *x, int axis, tops_tensor **out,
                                  tops_error *err);

/* ---- Copies ---- */

tops_status tops_tensor_clone(const tops_tensor *x, tops_tensor **out, tops_error *err);

/* Gives x itself on its own device, as the `to` of every other type does. */
tops_status tops_tensor_to(const tops_tensor *x, tops_device device, tops_tensor **out,
                           tops_error *err);

tops_status tops_tensor_slice(const tops_tensor *x, int axis, int64_t start, int64_t stop,
                              tops_tensor **out, tops_error *err);

/* NULL axes reverse the order. */
tops_status tops_tensor_transpose(const tops_tensor *x, const int *axes, int axis_count,
                                  tops_tensor **out, tops_error *err);

/* Floats round to nearest even. Into an integer dtype, an integer wraps, while a float is cut
 * toward zero and clamped, NaN giving 0. A real dtype takes the real part. */
tops_status tops_tensor_astype(const tops_tensor *x, tops_dtype dtype, tops_tensor **out,
                               tops_error *err);

/* As astype, but by the rule of tops_scalar: it fails where more than rounding would be lost. */
tops_status tops_tensor_astype_checked(const tops_tensor *x, tops_dtype dtype, tops_tensor **out,
                                       tops_error *err);

/* ---- Join. Messages count parts and sizes from 1, as the lists of a script do. ---- */

tops_status tops_tensor_concat(const tops_tensor *const *parts, int64_t count, int axis,
                               tops_tensor **out, tops_error *err);
tops_status tops_tensor_stack(const tops_tensor *const *parts, int64_t count, int axis,
                              tops_tensor **out, tops_error *err);

/* Writes `count` new tensors to `parts`. One of `sizes` may be -1, for the rest; NULL sizes are
 * equal. Where `keep` is given and false, the part is NULL, as all may be after a failure. Small
 * parts share one allocation. */
tops_status tops_tensor_split(const tops_tensor *x, const int64_t *sizes, const bool *keep,
                              int64_t count, int axis, tops_tensor **parts, tops_error *err);

/* ---- Ids, which may have any real dtype if they are whole numbers ---- */

/* The axis is replaced by the axes of `ids`. With a `fill`, the id -1 gives that value. */
tops_status tops_tensor_take(const tops_tensor *x, const tops_tensor *ids, int axis,
                             const tops_scalar *fill, tops_tensor **out, tops_error *err);

/* Keeps the slices along the axis where the vector `mask` is not zero. */
tops_status tops_tensor_compress(const tops_tensor *x, const tops_tensor *mask, int axis,
                                 tops_tensor **out, tops_error *err);

/* How often each id below `size` occurs, as int64. A NULL size is the largest id and one. */
tops_status tops_tensor_bincount(const tops_tensor *ids, const int64_t *size, tops_tensor **out,
                                 tops_error *err);

/* The element that each id names along the axis. `ids` has as many axes as x, and the others
 * broadcast. */
tops_status tops_tensor_take_along(const tops_tensor *x, const tops_tensor *ids, int axis,
                                   tops_tensor **out, tops_error *err);

/* The coordinates of the elements that are not zero, as int64 [axes, count], in row-major order. */
tops_status tops_tensor_nonzero(const tops_tensor *x, tops_tensor **out, tops_error *err);

/* Repeats each slice along the axis by its count. `counts` without axes is one count for all. */
tops_status tops_tensor_repeat_each(const tops_tensor *x, const tops_tensor *counts, int axis,
                                    tops_tensor **out, tops_error *err);
