/* Tensors from and to DLPack. */
#include "exchange/dlpack_layout.h"
#include "exchange/loan.h"

static const uint8_t CODES[] = {
    [TOPS_BOOL] = DLPACK_BOOL,         [TOPS_INT8] = DLPACK_INT,
    [TOPS_UINT8] = DLPACK_UINT,        [TOPS_INT16] = DLPACK_INT,
    [TOPS_INT32] = DLPACK_INT,         [TOPS_INT64] = DLPACK_INT,
    [TOPS_FLOAT16] = DLPACK_FLOAT,     [TOPS_BFLOAT16] = DLPACK_BFLOAT,
    [TOPS_FLOAT32] = DLPACK_FLOAT,     [TOPS_FLOAT64] = DLPACK_FLOAT,
    [TOPS_COMPLEX64] = DLPACK_COMPLEX, [TOPS_COMPLEX128] = DLPACK_COMPLEX};

/* ---- In ---- */

static tops_status type_of(const dlpack_tensor *given, foreign_type *type, tops_error *err)
{
    bool is_unsigned = given->code == DLPACK_UINT && given->bits > 8;
    for (tops_dtype dtype = TOPS_BOOL; given->lanes == 1 && dtype <= TOPS_COMPLEX128; dtype++) {
        if (CODES[dtype] == (is_unsigned ? DLPACK_INT : given->code) &&
            8 * tops_dtype_bytes(dtype) == given->bits) {
            *type = (foreign_type){dtype, is_unsigned};
            return TOPS_OK;
        }
    }
    return FAIL(TOPS_BAD_ARGUMENT,
                "tensorops has no dtype for these elements of %d bits (DLPack's type code %d); "
                "convert them first",
                given->bits * given->lanes, given->code);
}

static tops_status processor_of(const dlpack_tensor *given, processor **on, tops_error *err)
{
    int type = given->device_type;
    if (type == DLPACK_CPU || type == DLPACK_CUDA_PINNED)
        return processor_get(TOPS_CPU, on, err);
    REQUIRE((type == DLPACK_CUDA || type == DLPACK_CUDA_MANAGED) && given->device_id >= 0,
            "the tensor is on neither the cpu nor cuda (DLPack's device type %d); move it first",
            type);
    return processor_get(given->device_id, on, err);
}

static tops_status borrow(const dlpack_tensor *given, bool read_only, void (*give_back)(void *),
                          void *managed, tops_tensor **out, tops_error *err)
{
    processor *on;
    foreign_type type;
    TRY(processor_of(given, &on, err));
    TRY(type_of(given, &type, err));
    REQUIRE(given->ndim >= 0 && given->ndim <= TOPS_MAX_AXES,
            "a tensor has at most %d axes, got %d", TOPS_MAX_AXES, given->ndim);
    tops_shape shape = {.ndim = given->ndim};
    for (int axis = 0; axis < shape.ndim; axis++)
        shape.sizes[axis] = given->shape[axis];
    int bytes = tops_dtype_bytes(type.dtype);
    TRY(shape_check_dense(&shape, bytes, err));

    OWNED loan *lent = NULL;
    const char *first = given->data ? (const char *)given->data + given->byte_offset : NULL;
    TRY(loan_new(on, read_only, shape_product(&shape, 0, shape.ndim) * bytes, &lent, err));
    TRY(loan_tensor(lent, first, type, &shape, given->strides, out, err));
    handback_arm(lent->ending, give_back, managed);
    return TOPS_OK;
}

static void delete_versioned(void *managed)
{
    dlpack_versioned *given = managed;
    if (given->deleter)
        given->deleter(given);
}

static void delete_legacy(void *managed)
{
    dlpack_legacy *given = managed;
    if (given->deleter)
        given->deleter(given);
}

tops_status tops_tensor_from_dlpack(dlpack_versioned *given, tops_tensor **out, tops_error *err)
{
    REQUIRE(given->major == DLPACK_MAJOR, "the tensor is of DLPack %u, but only %d is understood",
            given->major, DLPACK_MAJOR);
    return borrow(&given->tensor, given->flags & DLPACK_READ_ONLY, delete_versioned, given, out,
                  err);
}

tops_status tops_tensor_from_legacy_dlpack(dlpack_legacy *given, tops_tensor **out, tops_error *err)
{
    return borrow(&given->tensor, false, delete_legacy, given, out, err);
}

/* ---- Out ---- */

typedef struct {
    object header;
    handback *ending;
    tops_shape shape;
    int64_t strides[TOPS_MAX_AXES];
    dlpack_versioned versioned;
    dlpack_legacy legacy;
} offer;

static void offer_clear(void *self)
{
    handback_start(((offer *)self)->ending);
}

static void end_versioned(dlpack_versioned *self)
{
    tops_release(self->context);
}

static void end_legacy(dlpack_legacy *self)
{
    tops_release(self->context);
}

static tops_status offer_new(const tops_tensor *x, bool heeds_read_only, offer **out,
                             tops_error *err)
{
    OWNED tops_tensor *shared = NULL;
    OWNED offer *made = NULL;
    TRY(loan_offer(x, heeds_read_only, &shared, err));
    TRY(object_new(sizeof *made, offer_clear, &made, err));
    TRY(handback_new(x->on, AFTER_ALL_WORK, tensor_bytes(x), &made->ending, err));

    made->shape = x->shape;
    for (int axis = 0; axis < x->shape.ndim; axis++)
        made->strides[axis] = shape_product(&x->shape, axis + 1, x->shape.ndim);
    bool on_cpu = x->on->id == TOPS_CPU;
    dlpack_tensor tensor = {.data = x->count > 0 ? shared->data : NULL,
                            .device_type = on_cpu ? DLPACK_CPU : DLPACK_CUDA,
                            .device_id = on_cpu ? 0 : x->on->id,
                            .ndim = x->shape.ndim,
                            .code = CODES[x->dtype],
                            .bits = (uint8_t)(8 * tops_dtype_bytes(x->dtype)),
                            .lanes = 1,
                            .shape = made->shape.sizes,
                            .strides = made->strides};
    uint64_t flags = (shared->read_only ? DLPACK_READ_ONLY : 0) | (shared != x ? DLPACK_COPIED : 0);
    made->versioned =
        (dlpack_versioned){DLPACK_MAJOR, DLPACK_MINOR, made, end_versioned, flags, tensor};
    made->legacy = (dlpack_legacy){tensor, made, end_legacy};
    handback_arm(made->ending, handback_release, MOVE(shared));
    return GIVE(out, made);
}

tops_status tops_tensor_to_dlpack(const tops_tensor *x, dlpack_versioned **out, tops_error *err)
{
    offer *made;
    TRY(offer_new(x, true, &made, err));
    *out = &made->versioned;
    return TOPS_OK;
}

tops_status tops_tensor_to_legacy_dlpack(const tops_tensor *x, dlpack_legacy **out, tops_error *err)
{
    offer *made;
    TRY(offer_new(x, false, &made, err));
    *out = &made->legacy;
    return TOPS_OK;
}
