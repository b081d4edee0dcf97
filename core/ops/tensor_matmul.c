/* The product of matrices, by NumPy's rules for shapes. */
#include "elements.h"

/* An operand as batches of matrices. */
typedef struct {
    const tops_tensor *x;
    tops_shape batches;
    int64_t rows, columns;
} factor;

static factor as_factor(const tops_tensor *x, bool vector_is_row)
{
    const int64_t *end = x->shape.sizes + x->shape.ndim;
    if (x->shape.ndim == 1)
        return (factor){x, {0}, vector_is_row ? 1 : end[-1], vector_is_row ? end[-1] : 1};
    return (factor){x, shape_part(&x->shape, 0, x->shape.ndim - 2), end[-2], end[-1]};
}

/* Gives the matrices as matmul_job takes them: aligned, and one for each batch or one for all. */
static tops_status prepare(const factor *f, const tops_shape *batches, tops_dtype dtype,
                           tops_tensor **out, int64_t *stride, tops_error *err)
{
    OWNED tops_tensor *x = NULL, *repeated = NULL;
    TRY(elements_as(f->x, dtype, &x, err));
    int64_t count = shape_product(&f->batches, 0, f->batches.ndim);
    *stride = count == 1 ? 0 : f->rows * f->columns;
    if (count == 1 || count == shape_product(batches, 0, batches->ndim))
        return elements_aligned(x, dtype, out, err);
    tops_shape shape;
    TRY(shape_splice(&x->shape, 0, f->batches.ndim, batches, &shape, err));
    TRY(tensor_new(x->on, dtype, &shape, &repeated, err));
    TRY(elements_broadcast(repeated, x, "a factor", err));
    return GIVE(out, repeated);
}

static tops_status multiply(const factor *a, const factor *b, const tops_shape *batches,
                            tops_tensor *product, tops_error *err)
{
    if (product->count == 0 || a->columns == 0)
        return elements_fill(product, integer_scalar(0), err);
    matmul_job job = {.dst = product->data,
                      .dtype = product->dtype,
                      .batches = shape_product(batches, 0, batches->ndim),
                      .rows = a->rows,
                      .inner = a->columns,
                      .columns = b->columns};
    OWNED tops_tensor *left = NULL, *right = NULL;
    TRY(prepare(a, batches, job.dtype, &left, &job.a_stride, err));
    TRY(prepare(b, batches, job.dtype, &right, &job.b_stride, err));
    job.a = left->data;
    job.b = right->data;
    if (job.b_stride == 0) { /* the batches of a are then one tall matrix */
        job.rows *= job.batches;
        job.batches = 1;
    }
    return product->on->backend->matmul(product->on, &job, err);
}

tops_status tops_tensor_matmul(const tops_tensor *a, const tops_tensor *b, tops_tensor **out,
                               tops_error *err)
{
    TRY(tensor_check_on(b, "the second factor", a->on, err));
    TRY(tensor_check_rows(a, "the first factor", err));
    TRY(tensor_check_rows(b, "the second factor", err));
    factor left = as_factor(a, true), right = as_factor(b, false);
    tops_shape shape;
    TRY(shape_of_matmul(&a->shape, &b->shape, &shape, err));
    REQUIRE(right.rows <= INT32_MAX && right.columns <= INT32_MAX,
            "cannot multiply %s by %s: a matrix must have fewer than 2^31 columns",
            shape_phrase(&a->shape).text, shape_phrase(&b->shape).text);
    tops_shape batches =
        shape_part(&shape, 0, (int)greatest(left.batches.ndim, right.batches.ndim));

    /* Narrow integers wrap alike in int32, and booleans count their true pairs there. */
    tops_dtype dtype = dtype_promote(a->dtype, b->dtype);
    OWNED tops_tensor *product = NULL;
    TRY(tensor_new(a->on, dtype_promote(dtype, TOPS_INT32), &shape, &product, err));
    TRY(multiply(&left, &right, &batches, product, err));
    return elements_as(product, dtype, out, err);
}
