#include "exchange/loan.h"

#include "ids.h"

static void loan_clear(void *self)
{
    handback_start(((loan *)self)->ending);
}

tops_status loan_new(processor *on, bool read_only, int64_t bytes, loan **out, tops_error *err)
{
    OWNED loan *made = NULL;
    TRY(object_new(sizeof *made, loan_clear, &made, err));
    made->base.data = (char *)made; /* each view sets its own */
    made->base.on = on;
    made->base.read_only = read_only;
    TRY(handback_new(on, AFTER_OUR_WORK, bytes, &made->ending, err));
    return GIVE(out, made);
}

static bool is_row_major(const tops_shape *shape, const int64_t *strides)
{
    int64_t expected = 1;
    for (int axis = shape->ndim - 1; strides && axis >= 0; expected *= shape->sizes[axis--])
        if (shape->sizes[axis] > 1 && strides[axis] != expected)
            return false;
    return true;
}

/* Replaces x, whose signed dtype misreads the upper half of its values. */
static tops_status widen_unsigned(tops_tensor **x, tops_error *err)
{
    if ((*x)->dtype == TOPS_INT64) {
        id_summary summary;
        TRY(ids_summarize(*x, 0, INT64_MAX, &summary, err));
        REQUIRE(summary.first_outside == NONE,
                "element %" PRId64 " is a uint64 that int64 cannot hold", summary.first_outside);
        return TOPS_OK;
    }
    OWNED tops_tensor *wide = NULL, *wrapped = NULL;
    int64_t modulus = (int64_t)1 << (8 * tops_dtype_bytes((*x)->dtype));
    TRY(elements_convert(*x, (*x)->dtype == TOPS_INT16 ? TOPS_INT32 : TOPS_INT64, &wide, err));
    tops_operand operands[] = {{.tensor = wide}, {.number = integer_scalar(modulus)}};
    TRY(tops_tensor_map(TOPS_REMAINDER, operands, &wrapped, err));
    REPLACE(*x, wrapped);
    return TOPS_OK;
}

tops_status loan_tensor(const loan *from, const void *first, foreign_type type,
                        const tops_shape *shape, const int64_t *strides, tops_tensor **out,
                        tops_error *err)
{
    OWNED tops_tensor *x = NULL, *copy = NULL;
    TRY(tensor_view(&from->base, 0, type.dtype, shape, &x, err));
    REQUIRE(first || x->count == 0, "the elements have no address");
    x->data = (char *)first;
    bool in_order = is_row_major(shape, strides);
    if (x->count == 0 || !in_order || (uintptr_t)first % tops_dtype_bytes(type.dtype) != 0) {
        TRY(tensor_new(x->on, x->dtype, shape, &copy, err));
        if (x->count > 0)
            TRY(in_order ? elements_copy(copy, x, err)
                         : elements_copy_strided(copy, x, 0, strides, err));
        REPLACE(x, copy);
    }
    if (type.is_unsigned)
        TRY(widen_unsigned(&x, err));
    /* A copy too, so that what a script may do does not depend on the layout. */
    x->read_only = from->base.read_only;
    return GIVE(out, x);
}

tops_status loan_offer(const tops_tensor *x, bool heeds_read_only, tops_tensor **out,
                       tops_error *err)
{
    bool is_borrowed = x->base && x->base->header.clear == loan_clear;
    if (x->read_only && !(is_borrowed && heeds_read_only))
        return tops_tensor_clone(x, out, err);
    return SHARE(out, x);
}
