/* Arithmetic on each element: of two sparse tensors, or of one with numbers. */
#include "ops/map.h"
#include "ops/sparse_entries.h"
#include "ops/sparse_join.h"

static tops_status check_alike(const tops_sparse *a, const tops_sparse *b, tops_error *err)
{
    REQUIRE(a->values->on == b->values->on,
            "one operand is on %s, but the other is on %s; move one with :to()",
            a->values->on->name, b->values->on->name);
    REQUIRE(shape_equal(&a->shape, &b->shape),
            "the shapes %s and %s differ, and sparse tensors do not broadcast",
            shape_phrase(&a->shape).text, shape_phrase(&b->shape).text);
    REQUIRE(a->sparse_dim == b->sparse_dim, "one operand has sparse_dim %d, but the other has %d",
            a->sparse_dim, b->sparse_dim);
    return TOPS_OK;
}

/* s as a term of a sum in the dtype. */
static tops_status as_term(const tops_sparse *s, tops_dtype dtype, bool negated, tops_sparse **out,
                           tops_error *err)
{
    OWNED tops_tensor *values = NULL, *negatives = NULL;
    TRY(elements_as(s->values, dtype, &values, err));
    if (negated)
        TRY(map_unary(TOPS_NEGATE, values, &negatives, err));
    return tops_sparse_with_values(s, negated ? negatives : values, out, err);
}

static tops_status add(tops_op op, const tops_sparse *a, const tops_sparse *b, tops_sparse **out,
                       tops_error *err)
{
    OWNED tops_sparse *first = NULL, *second = NULL;
    tops_dtype dtype;
    TRY(map_dtype(op, (tops_operand[]){{.tensor = a->values}, {.tensor = b->values}}, 2, &dtype,
                  err));
    TRY(as_term(a, dtype, false, &first, err));
    TRY(as_term(b, dtype, op == TOPS_SUBTRACT, &second, err));
    return sparse_overlay(first, second, out, err);
}

/* Which operands store a cell. Where they meet, the tags add up. */
enum { IN_FIRST = 1, IN_SECOND = 2, IN_BOTH = IN_FIRST + IN_SECOND };

static tops_status tag_cells(const tops_sparse *a, const tops_sparse *b, tops_sparse **out,
                             tops_error *err)
{
    OWNED tops_sparse *first = NULL, *second = NULL;
    TRY(sparse_tagged(a, IN_FIRST, &first, err));
    TRY(sparse_tagged(b, IN_SECOND, &second, err));
    return sparse_overlay(first, second, out, err);
}

/* An operand's values in the cells that both store. Its entries keep their order among the tags. */
static tops_status values_in_both(const tops_tensor *values, const tops_tensor *tags,
                                  const tops_tensor *in_both, int other_tag, tops_tensor **out,
                                  tops_error *err)
{
    OWNED tops_tensor *is_own = NULL, *is_shared = NULL;
    TRY(map_number(TOPS_NE, tags, integer_scalar(other_tag), &is_own, err));
    TRY(tops_tensor_compress(in_both, is_own, 0, &is_shared, err));
    return tops_tensor_compress(values, is_shared, 0, out, err);
}

static tops_status multiply(const tops_sparse *a, const tops_sparse *b, tops_sparse **out,
                            tops_error *err)
{
    OWNED tops_sparse *either = NULL, *both = NULL;
    OWNED tops_tensor *in_both = NULL, *left = NULL, *right = NULL, *products = NULL;
    TRY(tag_cells(a, b, &either, err));
    TRY(map_number(TOPS_EQ, either->values, integer_scalar(IN_BOTH), &in_both, err));
    TRY(sparse_compress(either, in_both, &both, err));
    TRY(values_in_both(a->values, either->values, in_both, IN_SECOND, &left, err));
    TRY(values_in_both(b->values, either->values, in_both, IN_FIRST, &right, err));
    TRY(map_binary(TOPS_MULTIPLY, left, right, &products, err));
    return tops_sparse_with_values(both, products, out, err);
}

tops_status tops_sparse_combine(tops_op op, const tops_sparse *a, const tops_sparse *b,
                                tops_sparse **out, tops_error *err)
{
    REQUIRE(op == TOPS_ADD || op == TOPS_SUBTRACT || op == TOPS_MULTIPLY,
            "two sparse tensors can only be added, subtracted or multiplied");
    TRY(check_alike(a, b, err));
    if (a->ids != b->ids || a->rows != b->rows)
        return op == TOPS_MULTIPLY ? multiply(a, b, out, err) : add(op, a, b, out, err);
    OWNED tops_tensor *values = NULL;
    TRY(map_binary(op, a->values, b->values, &values, err));
    return tops_sparse_with_values(a, values, out, err);
}

/* The slice of x at each entry of s. */
static tops_status gather_at_entries(const tops_sparse *s, const tops_tensor *x, tops_tensor **out,
                                     tops_error *err)
{
    tops_shape whole = s->shape;
    REQUIRE(shape_broadcast(&whole, &x->shape) && shape_equal(&whole, &s->shape),
            "a tensor %s does not broadcast to the sparse one's shape %s: from the last axis back, "
            "its sizes must be the same or 1",
            shape_phrase(&x->shape).text, shape_phrase(&s->shape).text);
    tops_shape grid, slices, ones = {whole.ndim - x->shape.ndim, {1, 1, 1, 1, 1, 1, 1, 1}};
    TRY(shape_splice(&x->shape, 0, 0, &ones, &grid, err));
    TRY(shape_splice(&grid, 0, s->sparse_dim, SHAPE(shape_product(&grid, 0, s->sparse_dim)),
                     &slices, err));
    OWNED tops_tensor *table = NULL, *positions = NULL;
    TRY(tensor_view(x, 0, x->dtype, &slices, &table, err));
    TRY(sparse_positions_in(s, &grid, &positions, err));
    return elements_gather(table, positions, out, err);
}

tops_status tops_sparse_map(tops_op op, const tops_sparse *s, const tops_operand *operand,
                            tops_sparse **out, tops_error *err)
{
    REQUIRE(op == TOPS_MULTIPLY || op == TOPS_DIVIDE,
            "the result would be dense; use :to_dense() first, or :with_values() to change only "
            "the stored entries");
    REQUIRE(operand->tensor || !operand->ragged, "a sparse tensor and a ragged do not mix");
    OWNED tops_tensor *stored = NULL, *factors = NULL, *values = NULL;
    tops_operand operands[] = {{.tensor = s->values}, *operand};
    if (operand->tensor) {
        /* All of the tensor has a say in the dtype, and not only what lies at the entries. */
        tops_dtype dtype;
        TRY(tensor_check_on(operand->tensor, "the dense operand", s->values->on, err));
        TRY(map_dtype(op, operands, 2, &dtype, err));
        TRY(gather_at_entries(s, operand->tensor, &factors, err));
        TRY(elements_as(s->values, dtype, &stored, err));
        operands[0].tensor = stored;
        operands[1].tensor = factors;
    }
    TRY(tops_tensor_map(op, operands, &values, err));
    return tops_sparse_with_values(s, values, out, err);
}

/* Replaces `*s` by its product with a factor for each id of the axis, unless there are none. */
static tops_status scale_axis(tops_sparse **s, int axis, const tops_operand *factors,
                              const char *name, tops_error *err)
{
    if (!factors)
        return TOPS_OK;
    const tops_tensor *x = factors->tensor;
    const tops_shape *shape = &(*s)->shape;
    int batch_axes = (*s)->sparse_dim - 2;
    tops_shape batched = shape_part(shape, 0, batch_axes + 1);
    batched.sizes[batch_axes] = shape->sizes[axis];
    REQUIRE(x, "%s must be a vector of factors", name);
    TRY(tensor_check_on(x, name, (*s)->values->on, err));
    REQUIRE(shape_equal(&x->shape, SHAPE(shape->sizes[axis])) || shape_equal(&x->shape, &batched),
            "%s has the shape %s, but a tensor %s needs [%" PRId64 "]%s%s", name,
            shape_phrase(&x->shape).text, shape_phrase(shape).text, shape->sizes[axis],
            batch_axes > 0 ? " or " : "", batch_axes > 0 ? shape_phrase(&batched).text : "");

    OWNED tops_tensor *lined_up = NULL;
    OWNED tops_sparse *scaled = NULL;
    tops_shape grid = {shape->ndim, {1, 1, 1, 1, 1, 1, 1, 1}};
    for (int batch = 0; batch < x->shape.ndim - 1; batch++)
        grid.sizes[batch] = shape->sizes[batch];
    grid.sizes[axis] = shape->sizes[axis];
    TRY(tensor_view(x, 0, x->dtype, &grid, &lined_up, err));
    tops_operand operand = {.tensor = lined_up, .adopts = factors->adopts};
    TRY(tops_sparse_map(TOPS_MULTIPLY, *s, &operand, &scaled, err));
    REPLACE(*s, scaled);
    return TOPS_OK;
}

tops_status tops_sparse_scale(const tops_sparse *s, const tops_operand *rows,
                              const tops_operand *cols, tops_sparse **out, tops_error *err)
{
    REQUIRE(rows || cols, "needs rows, cols or both, as in s:scale{rows = factors}");
    TRY(sparse_check_matrices(s, err));
    OWNED tops_sparse *scaled = tops_retain(s);
    TRY(scale_axis(&scaled, s->sparse_dim - 2, rows, "rows", err));
    TRY(scale_axis(&scaled, s->sparse_dim - 1, cols, "cols", err));
    return GIVE(out, scaled);
}
