/* Elementwise ops on raggeds: every operand is brought to a row a step. */
#include "ops/map.h"
#include "ops/ragged.h"

/* Repeats each segment's row for each of its steps. */
static tops_status repeat_rows(const tops_tensor *rows, const offsets *o, tops_tensor **out,
                               tops_error *err)
{
    OWNED tops_tensor *steps = NULL;
    TRY(tensor_new_rows(rows, o->total, &steps, err));
    TRY(RUN(rows->on, copy_segments, .dst = steps->data, .src = rows->data,
            .step_bytes = tensor_bytes_from(rows, 1), .into = offsets_segments(o),
            .segment_stride = 1, .step_stride = 0));
    return GIVE(out, steps);
}

/* Broadcasts the rows of the tensors with each other, where tops_tensor_map would line up the first
 * axis of one with a later axis of another. */
static tops_status map_rows(tops_op op, const tops_operand *operands, int arity, tops_tensor **out,
                            tops_error *err)
{
    tops_shape step = {0};
    for (int i = 0; i < arity; i++) {
        const tops_tensor *x = operands[i].tensor;
        if (!x || x->shape.ndim == 0)
            continue;
        tops_shape row = shape_part(&x->shape, 1, x->shape.ndim);
        REQUIRE(shape_broadcast(&step, &row),
                "steps of the shapes %s and %s do not broadcast: from the last axis back, sizes "
                "must be equal or 1",
                shape_phrase(&step).text, shape_phrase(&row).text);
    }
    OWNED tops_tensor *first = NULL, *second = NULL, *third = NULL;
    tops_tensor **views[] = {&first, &second, &third};
    tops_operand lined_up[MOST_OPERANDS] = {0};
    for (int i = 0; i < arity; i++) {
        const tops_tensor *x = operands[i].tensor;
        lined_up[i] = operands[i];
        if (!x || x->shape.ndim == 0)
            continue;
        tops_shape shape, ones = {step.ndim + 1 - x->shape.ndim, {1, 1, 1, 1, 1, 1, 1, 1}};
        TRY(shape_splice(&x->shape, 1, 1, &ones, &shape, err));
        TRY(tensor_view(x, 0, x->dtype, &shape, views[i], err));
        lined_up[i].tensor = *views[i];
    }
    return tops_tensor_map(op, lined_up, out, err);
}

tops_status map_segments(tops_op op, const tops_tensor *steps, const offsets *o,
                         const tops_tensor *rows, tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *repeated = NULL;
    TRY(repeat_rows(rows, o, &repeated, err));
    return map_rows(op, (tops_operand[]){{.tensor = steps}, {.tensor = repeated}}, 2, out, err);
}

/* `other` may have fewer levels, which must then be r's outer ones. */
static tops_status check_same_lengths(const tops_ragged *r, const tops_ragged *other,
                                      tops_error *err)
{
    OWNED tops_ragged *outer = NULL;
    TRY(ragged_new(r->values, r->level, other->levels, &outer, err));
    return ragged_check_alike(other, "one ragged", outer, "the other", other->levels + 1, err);
}

/* The operand's tensor with a row for each step of r, or with one for all. NULL for a number. */
static tops_status steps_of(const tops_operand *operand, const tops_ragged *r, tops_tensor **out,
                            tops_error *err)
{
    const tops_ragged *own = operand->tensor ? NULL : operand->ragged;
    const tops_tensor *x = own ? own->values : operand->tensor;
    if (!x)
        return TOPS_OK;
    TRY(tensor_check_on(x, "one input", r->values->on, err));
    if (own && own != r)
        TRY(check_same_lengths(r, own, err));
    int levels = own ? own->levels : 0;
    if (levels == r->levels || x->shape.ndim == 0 || x->shape.sizes[0] == 1)
        return SHARE(out, x);
    REQUIRE(x->shape.sizes[0] == r->level[levels]->count,
            "the tensor must have a row for each of the %s, or one for all, but "
            "is %s; for a row a step, make it a ragged with :with_values()",
            COUNTED(r->level[levels]->count, "sequence"), tensor_phrase(x).text);
    OWNED offsets *runs = NULL;
    TRY(ragged_runs(r, levels, &runs, err));
    return repeat_rows(x, runs, out, err);
}

tops_status tops_ragged_map(tops_op op, const tops_operand *operands, tops_ragged **out,
                            tops_error *err)
{
    int arity;
    TRY(map_arity(op, &arity, err));
    const tops_ragged *deepest = NULL;
    for (int i = 0; i < arity; i++) {
        const tops_ragged *r = operands[i].tensor ? NULL : operands[i].ragged;
        if (r && (!deepest || r->levels > deepest->levels))
            deepest = r;
    }
    REQUIRE(deepest, "at least one operand must be a ragged");

    OWNED tops_tensor *first = NULL, *second = NULL, *third = NULL, *values = NULL;
    tops_tensor **held[] = {&first, &second, &third};
    tops_operand steps[MOST_OPERANDS] = {0};
    for (int i = 0; i < arity; i++) {
        TRY(steps_of(&operands[i], deepest, held[i], err));
        steps[i] = operands[i];
        steps[i].tensor = *held[i];
    }
    TRY(map_rows(op, steps, arity, &values, err));
    return ragged_new(values, deepest->level, deepest->levels, out, err);
}
