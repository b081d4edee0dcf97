/* Elementwise ops on tensors: each becomes one of the map primitive's, on inputs of one dtype. */
#include "ops/map.h"

/* An op whose operands have been checked. */
typedef struct {
    tops_op op;
    tops_operand a, b, c; /* as in map_job */
    tops_dtype dtype;
    tops_shape shape;
    processor *on;
} mapping;

static tops_status choose_shape(const tops_operand *operands, int arity, mapping *plan,
                                tops_error *err)
{
    for (int i = 0; i < arity; i++) {
        const tops_tensor *x = operands[i].tensor;
        REQUIRE(x || !operands[i].ragged, "a ragged operand needs tops_ragged_map");
        if (!x)
            continue;
        plan->on = plan->on ? plan->on : x->on;
        TRY(tensor_check_on(x, "one input", plan->on, err));
        REQUIRE(shape_broadcast(&plan->shape, &x->shape),
                "the shapes %s and %s do not broadcast: from the last axis back, sizes must be "
                "equal or 1",
                shape_phrase(&plan->shape).text, shape_phrase(&x->shape).text);
    }
    plan->on = plan->on ? plan->on : processor_cpu();
    return TOPS_OK;
}

/* Joins each axis of the result to the one before it, if x has both or neither. */
static void lay_out(const tops_tensor *x, const tops_shape *result, map_input *input)
{
    input->data = x->data;
    for (int axis = 0; axis < result->ndim; axis++) {
        int own = axis + x->shape.ndim - result->ndim;
        int64_t size = result->sizes[axis];
        if (size == 1)
            continue;
        bool repeats = own < 0 || x->shape.sizes[own] == 1;
        int64_t stride = repeats ? 0 : shape_product(&x->shape, own + 1, x->shape.ndim);
        if (input->ndim > 0 && input->strides[input->ndim - 1] == size * stride)
            size *= input->sizes[--input->ndim];
        input->sizes[input->ndim] = size;
        input->strides[input->ndim++] = stride;
    }
    if (input->ndim == 0)
        input->sizes[input->ndim++] = 1;
}

/* `held` gets the tensor that the input reads, if it reads one. */
static tops_status prepare(const tops_operand *operand, tops_dtype dtype, const tops_shape *result,
                           tops_tensor **held, map_input *input, tops_error *err)
{
    if (operand->tensor) {
        TRY(operand->adopts ? tops_tensor_astype_checked(operand->tensor, dtype, held, err)
                            : elements_as(operand->tensor, dtype, held, err));
        lay_out(*held, result, input);
        return TOPS_OK;
    }
    TRY(scalar_check(operand->number, dtype, err));
    _Alignas(16) unsigned char element[16];
    number_store(element, dtype, 0, operand->number);
    int last_byte = tops_dtype_bytes(dtype) - 1;
    for (int i = 0; i < (int)sizeof input->constant; i++)
        input->constant[i] = element[i & last_byte];
    return TOPS_OK;
}

static tops_status refuse_undefined(tops_op op, int64_t position, tops_error *err)
{
    phrase where = {""};
    if (position != NONE)
        (void)snprintf(where.text, sizeof where.text, ", at position %" PRId64, position);
    return FAIL(TOPS_BAD_ARGUMENT, "%s%s; convert to a floating dtype with :astype() to get %s",
                op == TOPS_POWER ? "an integer to a negative power" : "integer division by zero",
                where.text, op == TOPS_POWER ? "a fraction" : "inf or NaN");
}

static tops_status run(const mapping *plan, tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *a = NULL, *b = NULL, *c = NULL, *result = NULL;
    map_job job = {.dtype = plan->dtype, .op = plan->op};
    TRY(tensor_new(plan->on, is_test(job.op) ? TOPS_BOOL : job.dtype, &plan->shape, &result, err));
    TRY(prepare(&plan->a, job.dtype, &plan->shape, &a, &job.a, err));
    TRY(prepare(&plan->b, job.dtype, &plan->shape, &b, &job.b, err));
    TRY(prepare(&plan->c, job.op == TOPS_WHERE ? TOPS_BOOL : job.dtype, &plan->shape, &c, &job.c,
                err));
    job.dst = result->data;
    job.count = result->count;

    int64_t bad = NONE;
    if (!dtype_is_floating(job.dtype) && job.op >= TOPS_FLOORDIV && job.op <= TOPS_POWER) {
        if (b)
            job.first_bad = &bad;
        else if (is_undefined(job.op, scalar_integer(plan->b.number, INT64_MIN, INT64_MAX)))
            return refuse_undefined(job.op, NONE, err);
    }
    TRY(plan->on->backend->map(plan->on, &job, err));
    return bad == NONE ? GIVE(out, result) : refuse_undefined(job.op, bad, err);
}

static tops_status run_as(mapping plan, tops_op op, tops_operand a, tops_operand b,
                          tops_tensor **out, tops_error *err)
{
    plan.op = op;
    plan.a = a;
    plan.b = b;
    return run(&plan, out, err);
}

static const tops_operand ZERO = {0};

static tops_status copy(const mapping *plan, tops_tensor **out, tops_error *err)
{
    if (plan->a.tensor)
        return elements_convert(plan->a.tensor, plan->dtype, out, err);
    return elements_full(plan->on, plan->dtype, &plan->shape, plan->a.number, out, err);
}

/* The real part (0) or the imaginary part (1) of a complex tensor. */
static tops_status part_of(const tops_tensor *x, int part, tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *flat = NULL;
    TRY(tensor_new(x->on, dtype_component(x->dtype), SHAPE(x->count), &flat, err));
    TRY(elements_copy_strided(flat, x, part, (int64_t[]){2}, err));
    return tensor_view(flat, 0, flat->dtype, &x->shape, out, err);
}

static tops_status complex_to_real(const mapping *plan, tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *whole = NULL;
    if (plan->op == TOPS_ABS)
        TRY(run(plan, &whole, err));
    else
        TRY(plan->a.tensor ? SHARE(&whole, plan->a.tensor) : copy(plan, &whole, err));
    return part_of(whole, plan->op == TOPS_IMAG, out, err);
}

/* Only whether a number is zero matters, and adopting a dtype might change that. */
static tops_operand as_truth(tops_operand operand)
{
    bool truth = scalar_real(operand.number) != 0 || scalar_imag(operand.number) != 0;
    return (tops_operand){
        .tensor = operand.tensor, .number = integer_scalar(truth), .is_boolean = true};
}

/* In float64 the largest integers round up to 2^63. They are below it as they are below infinity.
 */
static void keep_beyond_int64(tops_operand *number, const tops_operand *other)
{
    if (!number->tensor && number->number.kind == TOPS_SCALAR_REAL &&
        number->number.real == 0x1p63 && other->tensor && other->tensor->dtype == TOPS_INT64)
        number->number.real = INFINITY;
}

/* A bound beyond the range of an integer dtype, on the side (-1 or 1) that it guards, is none. */
static tops_operand within_range(tops_operand bound, int side, tops_dtype dtype)
{
    if (!bound.tensor && !dtype_holds(dtype, bound.number) &&
        side * scalar_real(bound.number) > 0) {
        _Alignas(16) unsigned char limit[16];
        number_store(limit, dtype, 0, real_scalar(side * (double)INFINITY));
        bound.number = number_at(limit, dtype, 0);
    }
    return bound;
}

static tops_status clip(mapping plan, tops_tensor **out, tops_error *err)
{
    plan.b = within_range(plan.b, -1, plan.dtype);
    plan.c = within_range(plan.c, 1, plan.dtype);
    if (!plan.c.tensor)
        return run(&plan, out, err);
    OWNED tops_tensor *raised = NULL;
    tops_operand high = plan.c;
    plan.c = ZERO;
    TRY(run_as(plan, TOPS_MAXIMUM, plan.a, plan.b, &raised, err));
    return run_as(plan, TOPS_MINIMUM, (tops_operand){.tensor = raised}, high, out, err);
}

static bool is_number(const tops_operand *operand, double value)
{
    return !operand->tensor && scalar_real(operand->number) == value &&
           scalar_imag(operand->number) == 0;
}

static tops_status power(const mapping *plan, tops_tensor **out, tops_error *err)
{
    if (is_number(&plan->b, 2))
        return run_as(*plan, TOPS_MULTIPLY, plan->a, plan->a, out, err);
    if (is_number(&plan->b, 0.5))
        return run_as(*plan, TOPS_SQRT, plan->a, ZERO, out, err);
    return run(plan, out, err);
}

/* The primitive leaves out what another of its ops can do, and what would change nothing. */
static tops_status lower(const mapping *plan, tops_tensor **out, tops_error *err)
{
    bool is_complex = dtype_is_complex(plan->dtype), is_bool = plan->dtype == TOPS_BOOL;
    switch (plan->op) {
    case TOPS_FLOOR:
    case TOPS_ROUND:
        return dtype_is_floating(plan->dtype) ? run(plan, out, err) : copy(plan, out, err);
    case TOPS_ABS:
        return is_complex ? complex_to_real(plan, out, err) : run(plan, out, err);
    case TOPS_REAL:
        return is_complex ? complex_to_real(plan, out, err) : copy(plan, out, err);
    case TOPS_IMAG:
        return is_complex
                   ? complex_to_real(plan, out, err)
                   : elements_full(plan->on, plan->dtype, &plan->shape, ZERO.number, out, err);
    case TOPS_CONJ:
        return is_complex ? run(plan, out, err) : copy(plan, out, err);
    case TOPS_RELU:
        return run_as(*plan, TOPS_MAXIMUM, plan->a, ZERO, out, err);
    case TOPS_ISNAN:
        return run_as(*plan, TOPS_NE, plan->a, plan->a, out, err);
    case TOPS_LOGICAL_NOT:
        return run_as(*plan, TOPS_EQ, plan->a, ZERO, out, err);
    case TOPS_ADD:
        return run_as(*plan, is_bool ? TOPS_LOGICAL_OR : TOPS_ADD, plan->a, plan->b, out, err);
    case TOPS_POWER:
        return power(plan, out, err);
    case TOPS_MINIMUM:
    case TOPS_MAXIMUM:
        return run_as(*plan, plan->op, plan->a,
                      within_range(plan->b, plan->op == TOPS_MINIMUM ? 1 : -1, plan->dtype), out,
                      err);
    case TOPS_GT:
        return run_as(*plan, TOPS_LT, plan->b, plan->a, out, err);
    case TOPS_GE:
        return run_as(*plan, TOPS_LE, plan->b, plan->a, out, err);
    case TOPS_CLIP:
        return clip(*plan, out, err);
    default:
        return run(plan, out, err);
    }
}

tops_status tops_tensor_map(tops_op op, const tops_operand *operands, tops_tensor **out,
                            tops_error *err)
{
    int arity;
    mapping plan = {.op = op};
    TRY(map_arity(op, &arity, err));
    TRY(choose_shape(operands, arity, &plan, err));
    tops_operand given[MOST_OPERANDS] = {0};
    bool is_logical = op == TOPS_LOGICAL_AND || op == TOPS_LOGICAL_OR;
    for (int i = 0; i < arity; i++)
        given[i] = is_logical || (op == TOPS_WHERE && i == 0) ? as_truth(operands[i]) : operands[i];
    for (int i = 0; i < 2 && is_comparison(op); i++)
        keep_beyond_int64(&given[i], &given[1 - i]);
    TRY(map_dtype(op, given, arity, &plan.dtype, err));
    int first = op == TOPS_WHERE;
    plan.a = given[first];
    plan.b = given[first + 1];
    plan.c = given[(first + 2) % MOST_OPERANDS];
    return lower(&plan, out, err);
}

tops_status map_unary(tops_op op, const tops_tensor *x, tops_tensor **out, tops_error *err)
{
    return map_binary(op, x, NULL, out, err);
}

tops_status map_binary(tops_op op, const tops_tensor *a, const tops_tensor *b, tops_tensor **out,
                       tops_error *err)
{
    return tops_tensor_map(op, (tops_operand[MOST_OPERANDS]){{.tensor = a}, {.tensor = b}}, out,
                           err);
}

tops_status map_number(tops_op op, const tops_tensor *a, tops_scalar b, tops_tensor **out,
                       tops_error *err)
{
    return tops_tensor_map(op, (tops_operand[MOST_OPERANDS]){{.tensor = a}, {.number = b}}, out,
                           err);
}
