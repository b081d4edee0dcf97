/* concat, stack and block_diag: each lays its parts in one grid, and they differ in the axes along
 * which a part begins where the one before it ends. */
#include "ops/sparse_join.h"

#include "ops/sparse_entries.h"

typedef struct {
    const tops_sparse *const *parts;
    int64_t count;
    int from, to;   /* the parts follow each other along the result's axes from..to - 1 */
    bool adds_axis; /* the parts lack the axis `from` */
} layout;

static bool follows_along(layout plan, int axis)
{
    return axis >= plan.from && axis < plan.to;
}

/* The axis of the parts that an axis of the result is, or NONE. */
static int part_axis(layout plan, int axis)
{
    if (!plan.adds_axis || axis < plan.from)
        return axis;
    return axis == plan.from ? NONE : axis - 1;
}

/* How much further along an axis of the result the next part begins. */
static int64_t advance(layout plan, const tops_sparse *part, int axis)
{
    if (!follows_along(plan, axis))
        return 0;
    return plan.adds_axis ? 1 : part->shape.sizes[axis];
}

static tops_status check_part(layout plan, int64_t i, tops_error *err)
{
    const tops_sparse *first = plan.parts[0], *part = plan.parts[i];
    REQUIRE(part->values->on == first->values->on,
            "parts[%" PRId64 "] is on %s, but parts[1] is on %s; move one with :to()", i + 1,
            part->values->on->name, first->values->on->name);
    REQUIRE(part->values->dtype == first->values->dtype,
            "parts[%" PRId64 "] is %s, but parts[1] is %s; convert one with :astype()", i + 1,
            tops_dtype_name(part->values->dtype), tops_dtype_name(first->values->dtype));
    tops_shape wanted = first->shape;
    for (int axis = plan.from; axis < plan.to && !plan.adds_axis; axis++)
        wanted.sizes[axis] = part->shape.sizes[axis];
    REQUIRE(shape_equal(&part->shape, &wanted),
            "parts[%" PRId64 "] has the shape %s, but parts[1] has %s; %s", i + 1,
            shape_phrase(&part->shape).text, shape_phrase(&first->shape).text,
            plan.adds_axis ? "they must be the same" : "only a joined axis may differ");
    REQUIRE(part->sparse_dim == first->sparse_dim,
            "parts[%" PRId64 "] has sparse_dim %d, but parts[1] has %d", i + 1, part->sparse_dim,
            first->sparse_dim);
    return TOPS_OK;
}

static tops_status blank_for(layout plan, tops_sparse **out, tops_error *err)
{
    const tops_sparse *first = plan.parts[0];
    tops_shape shape = first->shape;
    if (plan.adds_axis)
        TRY(shape_splice(&shape, plan.from, plan.from, SHAPE(1), &shape, err));
    for (int64_t i = 1; i < plan.count; i++) {
        TRY(check_part(plan, i, err));
        for (int axis = plan.from; axis < plan.to; axis++) {
            int64_t *size = &shape.sizes[axis];
            REQUIRE(!__builtin_add_overflow(*size, advance(plan, plan.parts[i], axis), size),
                    "axis %d would have a size of 2^63 or more", axis);
        }
    }
    return sparse_blank(shape.ndim > 3 ? TOPS_COO : first->format, &shape,
                        first->sparse_dim + plan.adds_axis, out, err);
}

static tops_status join_values(layout plan, tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *holder = NULL;
    const tops_tensor **values;
    TRY(tensor_host_array(plan.count, sizeof(void *), &holder, &values, err));
    for (int64_t i = 0; i < plan.count; i++)
        values[i] = plan.parts[i]->values;
    return tops_tensor_concat(values, plan.count, 0, out, err);
}

/* Writes the ids that the entries of each part in turn have on an axis of the result. */
static tops_status join_ids(layout plan, int axis, id_array dst, tops_error *err)
{
    int64_t origin = 0;
    for (int64_t i = 0; i < plan.count; i++) {
        const tops_sparse *part = plan.parts[i];
        OWNED tops_tensor *ids = NULL;
        int64_t strides[TOPS_MAX_AXES] = {0};
        if (part_axis(plan, axis) != NONE)
            strides[part_axis(plan, axis)] = 1;
        TRY(sparse_strided_ids(part, strides, 0, &ids, err));
        TRY(RUN(ids->on, map_ids, .dst = dst, .a = tensor_ids(ids), .constant = origin,
                .count = ids->count, .op = IDS_ADD));
        dst = ids_from(dst, ids->count);
        origin += advance(plan, part, axis);
    }
    return TOPS_OK;
}

static bool is_all_csr(layout plan)
{
    for (int64_t i = 0; i < plan.count; i++) {
        if (plan.parts[i]->format != TOPS_CSR)
            return false;
    }
    return true;
}

/* Gives `whole` the rows of the CSR parts, one part after another. */
static tops_status append_rows(layout plan, tops_sparse *whole, tops_error *err)
{
    OWNED tops_tensor *holder = NULL;
    OWNED offsets *joined = NULL;
    const offsets **rows;
    TRY(tensor_host_array(plan.count, sizeof(void *), &holder, &rows, err));
    for (int64_t i = 0; i < plan.count; i++)
        rows[i] = plan.parts[i]->rows;
    TRY(offsets_join(rows, plan.count, &joined, err));
    TRY(join_values(plan, &whole->values, err));
    TRY(sparse_allocate_ids(whole, whole->values->on, joined->total,
                            index_dtype_of(joined->bounds->dtype), err));
    int column_axis = plan.parts[0]->sparse_dim - 1 + plan.adds_axis;
    TRY(join_ids(plan, column_axis, tensor_ids(whole->ids), err));
    return offsets_as(joined, whole->ids->dtype, &whole->rows, err);
}

/* Makes each row of `whole` from that row of every CSR part in turn. */
static tops_status lengthen_rows(layout plan, tops_sparse *whole, tops_error *err)
{
    OWNED tops_sparse *tall = NULL, *woven = NULL;
    coordinates grid = sparse_cells(whole);
    int64_t rows = grid.sizes[0], pieces = plan.count * rows;
    TRY(sparse_blank(TOPS_CSR, SHAPE(pieces, grid.sizes[1]), 2, &tall, err));
    TRY(append_rows(plan, tall, err));

    OWNED tops_tensor *all = NULL, *order = NULL;
    TRY(ids_range(tall->ids->on, dtype_for_ids(pieces), pieces, 1, &all, err));
    TRY(elements_strided(all, SHAPE(rows, plan.count), 0, (int64_t[]){1, rows}, &order, err));
    slot_release(&all);
    TRY(tensor_view(order, 0, order->dtype, SHAPE(pieces), &all, err));
    TRY(tops_sparse_take(tall, all, 0, &woven, err));

    OWNED offsets *merged = NULL;
    TRY(offsets_merge(woven->rows, rows, plan.count, &merged, err));
    return sparse_adopt(whole, merged, woven->ids, woven->values, woven->ids->dtype, err);
}

static tops_status merge_entries(layout plan, tops_sparse *whole, tops_error *err)
{
    OWNED loose_entries *entries = NULL;
    TRY(loose_entries_new(&entries, err));
    TRY(join_values(plan, &entries->values, err));
    for (int axis = 0; axis < whole->sparse_dim; axis++) {
        TRY(tensor_new(entries->values->on, dtype_for_ids(whole->shape.sizes[axis]),
                       SHAPE(entries->values->shape.sizes[0]), &entries->ids[axis], err));
        TRY(join_ids(plan, axis, tensor_ids(entries->ids[axis]), err));
    }
    tops_dtype widest = TOPS_INT32;
    for (int64_t i = 0; i < plan.count; i++)
        widest = dtype_promote(widest, plan.parts[i]->ids->dtype);
    return sparse_collect(whole, entries, widest, err);
}

/* CSR parts whose rows stay in one piece need no sort. */
static tops_status join(layout plan, tops_sparse **out, tops_error *err)
{
    OWNED tops_sparse *whole = NULL;
    TRY(blank_for(plan, &whole, err));
    int64_t nnz = 0;
    for (int64_t i = 0; i < plan.count; i++)
        nnz += tops_sparse_nnz(plan.parts[i]);
    TRY(sparse_check_room(whole, nnz, plan.parts[0]->values, err));
    bool has_rows = whole->format == TOPS_CSR && is_all_csr(plan);
    if (has_rows && follows_along(plan, 0))
        TRY(append_rows(plan, whole, err));
    else if (has_rows && !plan.adds_axis && plan.from == whole->sparse_dim - 1)
        TRY(lengthen_rows(plan, whole, err));
    else
        TRY(merge_entries(plan, whole, err));
    return GIVE(out, whole);
}

/* The cells that any part stores, each with the value NONE. */
static tops_status unite_cells(layout plan, tops_sparse **out, tops_error *err)
{
    OWNED tops_sparse *cells = NULL;
    TRY(sparse_tagged(plan.parts[0], 0, &cells, err));
    for (int64_t i = 1; i < plan.count; i++) {
        OWNED tops_sparse *part = NULL, *more = NULL;
        TRY(sparse_tagged(plan.parts[i], 0, &part, err));
        TRY(sparse_overlay(cells, part, &more, err));
        REPLACE(cells, more);
    }
    OWNED tops_tensor *nones = NULL;
    TRY(elements_full(cells->ids->on, cells->ids->dtype, &cells->values->shape,
                      integer_scalar(NONE), &nones, err));
    return tops_sparse_with_values(cells, nones, out, err);
}

/* The part's slice in each of the cells, or zeros. Counting its entries from 1 makes their sums
 * with NONE their positions. */
static tops_status slices_in(const tops_sparse *cells, const tops_sparse *part, tops_tensor **out,
                             tops_error *err)
{
    OWNED tops_tensor *range = NULL, *numbers = NULL;
    OWNED tops_sparse *numbered = NULL, *positions = NULL;
    int64_t nnz = tops_sparse_nnz(part);
    TRY(ids_range(part->ids->on, cells->values->dtype, nnz + 1, 1, &range, err));
    TRY(tensor_rows(range, 1, nnz + 1, &numbers, err));
    TRY(tops_sparse_with_values(part, numbers, &numbered, err));
    TRY(sparse_overlay(cells, numbered, &positions, err));
    return tops_tensor_take(part->values, positions->values, 0, &(tops_scalar){0}, out, err);
}

typedef struct {
    object header;
    int64_t count;
    tops_tensor *at[];
} tensor_list;

static void tensor_list_clear(void *self)
{
    tensor_list *list = self;
    for (int64_t i = 0; i < list->count; i++)
        tops_release(list->at[i]);
}

static tops_status join_slices(layout plan, tops_sparse **out, tops_error *err)
{
    OWNED tops_sparse *cells = NULL;
    OWNED tensor_list *slices = NULL;
    OWNED tops_tensor *values = NULL;
    for (int64_t i = 1; i < plan.count; i++)
        TRY(check_part(plan, i, err));
    TRY(unite_cells(plan, &cells, err));
    TRY(object_new(sizeof *slices + (size_t)plan.count * sizeof(void *), tensor_list_clear, &slices,
                   err));
    slices->count = plan.count;
    for (int64_t i = 0; i < plan.count; i++)
        TRY(slices_in(cells, plan.parts[i], &slices->at[i], err));
    TRY((plan.adds_axis ? tops_tensor_stack
                        : tops_tensor_concat)((const tops_tensor *const *)slices->at, plan.count,
                                              plan.from - cells->sparse_dim + 1, &values, err));
    return tops_sparse_with_values(cells, values, out, err);
}

static tops_status join_along(const tops_sparse *const *parts, int64_t count, int axis,
                              bool adds_axis, tops_sparse **out, tops_error *err)
{
    REQUIRE(count > 0, "there must be at least one part");
    TRY(shape_axis(parts[0]->shape.ndim + adds_axis, &axis, err));
    layout plan = {parts, count, axis, axis + 1, adds_axis};
    return (axis < parts[0]->sparse_dim + adds_axis ? join : join_slices)(plan, out, err);
}

tops_status tops_sparse_concat(const tops_sparse *const *parts, int64_t count, int axis,
                               tops_sparse **out, tops_error *err)
{
    return join_along(parts, count, axis, false, out, err);
}

tops_status tops_sparse_stack(const tops_sparse *const *parts, int64_t count, int axis,
                              tops_sparse **out, tops_error *err)
{
    return join_along(parts, count, axis, true, out, err);
}

tops_status tops_sparse_block_diag(const tops_sparse *const *parts, int64_t count,
                                   tops_sparse **out, tops_error *err)
{
    REQUIRE(count > 0, "there must be at least one part");
    TRY(sparse_check_matrices(parts[0], err));
    int axes = parts[0]->sparse_dim;
    return join((layout){parts, count, axes - 2, axes, false}, out, err);
}

tops_status sparse_overlay(const tops_sparse *a, const tops_sparse *b, tops_sparse **out,
                           tops_error *err)
{
    return join((layout){.parts = (const tops_sparse *[]){a, b}, .count = 2}, out, err);
}
