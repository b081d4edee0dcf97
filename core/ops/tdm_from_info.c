/* Checking a retrieval tree's table, and indexing it. */
#include "ops/map.h"
#include "ops/tree_index.h"
#include "selection.h"

#include <math.h>

enum { PARENT_COLUMN = 2 };

static void tree_index_clear(void *self)
{
    tops_tree_index *index = self;
    const void *held[] = {index->info,       index->vectors,     index->parents, index->depths,
                          index->layers,     index->layer_nodes, index->items,   index->leaves,
                          index->item_ranks, index->top_links,   index->links};
    for (size_t i = 0; i < sizeof held / sizeof *held; i++)
        tops_release(held[i]);
}

tops_status tree_index_check_finite(const tops_tensor *vectors, const char *name, tops_error *err)
{
    const tops_reduction extremes[] = {TOPS_MAX, TOPS_MIN}, places[] = {TOPS_ARGMAX, TOPS_ARGMIN};
    for (int i = 0; i < 2 && vectors->count > 0; i++) {
        OWNED tops_tensor *extreme = NULL, *place = NULL;
        tops_scalar value, position;
        TRY(tops_tensor_reduce(vectors, extremes[i], NULL, false, &extreme, err));
        TRY(tensor_read(extreme, 0, &value, err));
        if (value.kind == TOPS_SCALAR_INTEGER || isfinite(value.real))
            continue;
        TRY(tops_tensor_reduce(vectors, places[i], NULL, false, &place, err));
        TRY(tensor_read(place, 0, &position, err));
        return FAIL(TOPS_BAD_ARGUMENT, "%s must be finite, but row %" PRId64 " holds %s", name,
                    position.integer / vectors->shape.sizes[1],
                    isnan(value.real) ? "NaN" : "an infinity");
    }
    return TOPS_OK;
}

/* ---- Steps over ids ---- */

static tops_status read_id(const tops_tensor *ids, int64_t position, int64_t *id, tops_error *err)
{
    return ids_read(ids->on, tensor_ids(ids), position, id, err);
}

static tops_status flag_nonzero(const tops_tensor *ids, tops_tensor **out, tops_error *err)
{
    return ids_map_constant(IDS_UNEQUAL, ids, 0, TOPS_INT32, out, err);
}

static tops_status fill_first_row(tops_tensor *ids, int64_t id, tops_error *err)
{
    OWNED tops_tensor *row = NULL;
    TRY(tensor_rows(ids, 0, 1, &row, err));
    return elements_fill(row, integer_scalar(id), err);
}

/* ---- Reading the table. Row 0 is no node, and reads as zeros. ---- */

/* A copy of as many columns from `start` as the shape, [rows] or [rows, columns], has room for. */
static tops_status copy_columns(const tops_tensor *table, int64_t start, const tops_shape *shape,
                                tops_tensor **out, tops_error *err)
{
    return elements_strided(table, shape, start, (int64_t[]){table->shape.sizes[1], 1}, out, err);
}

/* Columns that hold nodes, each of which messages call the `role` of its row. */
static tops_status read_nodes(const tops_tensor *info, int64_t start, const tops_shape *shape,
                              const char *role, tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *nodes = NULL;
    int64_t rows = shape->sizes[0], stray;
    id_summary summary;
    TRY(copy_columns(info, start, shape, &nodes, err));
    TRY(ids_summarize(nodes, 0, rows - 1, &summary, err));
    if (summary.first_outside != NONE) {
        TRY(read_id(nodes, summary.first_outside, &stray, err));
        return FAIL(TOPS_BAD_ARGUMENT,
                    "node %" PRId64 " has the %s %" PRId64 ", out of range for the %s of info",
                    summary.first_outside / (nodes->count / rows), role, stray,
                    COUNTED(rows, "row"));
    }
    TRY(fill_first_row(nodes, 0, err));
    return elements_as(nodes, TOPS_INT32, out, err);
}

/* As for tdm_child, a node whose first child is 0 has none. */
static tops_status read_children(const tops_tensor *info, tops_tensor **children,
                                 tops_tensor **is_inner, tops_error *err)
{
    OWNED tops_tensor *stored = NULL, *first = NULL, *column = NULL;
    int64_t rows = info->shape.sizes[0], branching = info->shape.sizes[1] - TDM_CHILD_COLUMN;
    TRY(read_nodes(info, TDM_CHILD_COLUMN, SHAPE(rows, branching), "child", &stored, err));
    TRY(copy_columns(stored, 0, SHAPE(rows), &first, err));
    TRY(flag_nonzero(first, is_inner, err));
    TRY(tensor_view(*is_inner, 0, TOPS_INT32, SHAPE(rows, 1), &column, err));
    return map_binary(TOPS_MULTIPLY, stored, column, children, err);
}

/* ---- Checking and indexing it ---- */

static tops_status index_depths(tops_tree_index *index, tops_error *err)
{
    OWNED tops_tensor *roots = NULL, *depths = NULL;
    tops_tensor *parents = index->parents;
    int64_t on_cycle;
    TRY(fill_first_row(parents, NONE, err)); /* for now, node 0 is the root of all */
    TRY(ids_trace(parents, &depths, &roots, &on_cycle, err));
    REQUIRE(on_cycle == NONE, "node %" PRId64 " is its own ancestor, and a tree has no cycle",
            on_cycle);
    TRY(fill_first_row(parents, 0, err));
    return ids_map_constant(IDS_SUBTRACT, depths, 1, TOPS_INT32, &index->depths, err);
}

/* Each listed child names the node that lists it as its parent. */
static tops_status check_listed(const tops_tensor *parents, const tops_tensor *children,
                                tops_tensor **listed, tops_error *err)
{
    OWNED tops_tensor *flat = NULL, *slots = NULL, *listers = NULL, *named = NULL;
    int64_t bad, lister, child, parent;
    TRY(tensor_view(children, 0, TOPS_INT32, SHAPE(children->count), &flat, err));
    TRY(selection_positions(flat, dtype_for_ids(flat->count), &slots, err));
    TRY(elements_gather(flat, slots, listed, err));
    TRY(ids_map_constant(IDS_DIVIDE, slots, children->shape.sizes[1], TOPS_INT32, &listers, err));
    TRY(elements_gather(parents, *listed, &named, err));
    TRY(ids_first_where(IDS_UNEQUAL, listers, named, &bad, err));
    if (bad == NONE)
        return TOPS_OK;
    TRY(read_id(listers, bad, &lister, err));
    TRY(read_id(*listed, bad, &child, err));
    TRY(read_id(named, bad, &parent, err));
    return FAIL(TOPS_BAD_ARGUMENT,
                "node %" PRId64 " has the child %" PRId64 ", whose parent is %" PRId64
                "; a tree has no cycle and no shared child",
                lister, child, parent);
}

/* The child columns and the parent column describe the same tree. */
static tops_status check_children(const tops_tensor *parents, const tops_tensor *children,
                                  tops_error *err)
{
    OWNED tops_tensor *listed = NULL, *listings = NULL, *has_parent = NULL;
    int64_t node, parent, times;
    TRY(check_listed(parents, children, &listed, err));
    TRY(ids_count(listed, parents->count, &listings, err));
    TRY(flag_nonzero(parents, &has_parent, err));
    TRY(ids_first_where(IDS_UNEQUAL, listings, has_parent, &node, err));
    if (node == NONE)
        return TOPS_OK;
    TRY(read_id(parents, node, &parent, err));
    TRY(read_id(listings, node, &times, err));
    return FAIL(TOPS_BAD_ARGUMENT,
                "node %" PRId64 " must be once among the children of its parent %" PRId64
                ", but is there %s",
                node, parent, COUNTED(times, "time"));
}

static tops_status check_distinct(const tops_tree_index *index, tops_error *err)
{
    OWNED tops_tensor *earlier = NULL, *later = NULL;
    int64_t count = index->items->count, rank, item, first, second;
    if (count < 2)
        return TOPS_OK;
    TRY(tensor_rows(index->items, 0, count - 1, &earlier, err));
    TRY(tensor_rows(index->items, 1, count, &later, err));
    TRY(ids_first_where(IDS_EQUAL, earlier, later, &rank, err));
    if (rank == NONE)
        return TOPS_OK;
    TRY(read_id(index->items, rank, &item, err));
    TRY(read_id(index->leaves, rank, &first, err));
    TRY(read_id(index->leaves, rank + 1, &second, err));
    return FAIL(TOPS_BAD_ARGUMENT,
                "nodes %" PRId64 " and %" PRId64 " both have %" PRId64
                " in the item column, but an item has one leaf",
                first, second, item + 1);
}

static tops_status index_items(tops_tree_index *index, tops_tensor **is_leaf, tops_error *err)
{
    OWNED tops_tensor *column = NULL, *leaves = NULL, *held = NULL, *sorted = NULL, *ranks = NULL;
    const tops_shape *nodes = &index->parents->shape;
    id_summary summary;
    TRY(copy_columns(index->info, TDM_ITEM_COLUMN, nodes, &column, err));
    TRY(fill_first_row(column, 0, err));
    TRY(ids_summarize(column, 0, INT64_MAX, &summary, err));
    REQUIRE(summary.first_outside == NONE,
            "node %" PRId64 " has a negative item; info holds an item's number + 1, or 0 for none",
            summary.first_outside);
    TRY(flag_nonzero(column, is_leaf, err));
    TRY(selection_positions(column, TOPS_INT32, &leaves, err));
    TRY(elements_gather(column, leaves, &held, err));
    TRY(ids_sort(held, summary.largest, leaves, &sorted, &index->leaves, err));
    TRY(ids_map_constant(IDS_SUBTRACT, sorted, 1, TOPS_INT64, &index->items, err));
    TRY(check_distinct(index, err));
    TRY(ids_range(column->on, TOPS_INT32, leaves->count, 1, &ranks, err));
    TRY(elements_full(column->on, TOPS_INT32, nodes, integer_scalar(NONE), &index->item_ranks,
                      err));
    return elements_scatter(index->item_ranks, index->leaves, ranks, err);
}

/* `signs` is 1 for an inner node, -1 for a leaf and 0 for a node that is neither. */
static tops_status index_links(tops_tree_index *index, const tops_tensor *children,
                               const tops_tensor *signs, tops_error *err)
{
    OWNED tops_tensor *nodes = NULL, *link_to = NULL, *is_top = NULL, *to_top = NULL, *tops = NULL;
    TRY(ids_range(signs->on, TOPS_INT32, signs->count, 1, &nodes, err));
    TRY(ids_map(IDS_MULTIPLY, nodes, signs, TOPS_INT32, &link_to, err));
    TRY(tops_tensor_take(link_to, children, 0, NULL, &index->links, err));
    TRY(ids_map_constant(IDS_EQUAL, index->parents, 0, TOPS_INT32, &is_top, err));
    TRY(ids_map(IDS_MULTIPLY, is_top, signs, TOPS_INT32, &to_top, err));
    TRY(selection_positions(to_top, TOPS_INT32, &tops, err));
    return elements_gather(link_to, tops, &index->top_links, err);
}

static tops_status index_layers(tops_tree_index *index, const tops_tensor *signs, tops_error *err)
{
    OWNED tops_tensor *is_used = NULL, *used = NULL, *depths = NULL;
    id_summary summary;
    TRY(map_binary(TOPS_LOGICAL_OR, signs, index->parents, &is_used, err));
    TRY(selection_positions(is_used, TOPS_INT32, &used, err));
    TRY(elements_gather(index->depths, used, &depths, err));
    TRY(ids_summarize(depths, 0, INT32_MAX, &summary, err));
    return offsets_group(depths, used, size_holding(summary.largest), &index->layers,
                         &index->layer_nodes, err);
}

static tops_status index_table(tops_tree_index *index, tops_error *err)
{
    OWNED tops_tensor *children = NULL, *is_inner = NULL, *is_leaf = NULL, *signs = NULL;
    const tops_tensor *info = index->info;
    int64_t both;
    TRY(read_nodes(info, PARENT_COLUMN, SHAPE(info->shape.sizes[0]), "parent", &index->parents,
                   err));
    TRY(read_children(info, &children, &is_inner, err));
    TRY(index_depths(index, err));
    TRY(check_children(index->parents, children, err));
    TRY(index_items(index, &is_leaf, err));
    TRY(ids_first_where(IDS_MULTIPLY, is_inner, is_leaf, &both, err));
    REQUIRE(both == NONE, "node %" PRId64 " has an item and children, but only a leaf has an item",
            both);
    TRY(ids_map(IDS_SUBTRACT, is_inner, is_leaf, TOPS_INT32, &signs, err));
    TRY(index_links(index, children, signs, err));
    return index_layers(index, signs, err);
}

static tops_status check_shapes(const tops_tensor *info, const tops_tensor *vectors,
                                tops_error *err)
{
    const int64_t *sizes = info->shape.sizes;
    REQUIRE(info->shape.ndim == 2 && sizes[0] > 0 && sizes[1] > TDM_CHILD_COLUMN,
            "info must have rows of [item, layer, parent, child ids...], got %s",
            tensor_phrase(info).text);
    REQUIRE(sizes[0] <= INT32_MAX, "info may have at most %d rows, got %" PRId64, INT32_MAX,
            sizes[0]);
    TRY(tensor_check_on(vectors, "vectors", info->on, err));
    REQUIRE(vectors->shape.ndim == 2 && vectors->shape.sizes[0] == sizes[0] && vectors->count > 0 &&
                !dtype_is_complex(vectors->dtype),
            "vectors must have a row of real numbers for each of the %s of info, got %s",
            COUNTED(sizes[0], "row"), tensor_phrase(vectors).text);
    return TOPS_OK;
}

tops_status tops_tdm_from_info(const tops_tensor *info, const tops_tensor *vectors,
                               tops_tree_index **out, tops_error *err)
{
    OWNED tops_tree_index *index = NULL;
    OWNED tops_tensor *table = NULL;
    TRY(check_shapes(info, vectors, err));
    TRY(tree_index_check_finite(vectors, "vectors", err));
    TRY(object_new(sizeof *index, tree_index_clear, &index, err));
    TRY(ids_accept(info, "info", info->on, &table, err));
    TRY(tops_tensor_clone(table, &index->info, err));
    TRY(index_table(index, err));
    TRY(elements_aligned(vectors, tree_index_dtype(vectors->dtype), &index->vectors, err));

    tops_tensor *ids[] = {index->info,        index->parents,   index->depths,
                          index->layer_nodes, index->items,     index->leaves,
                          index->item_ranks,  index->top_links, index->links};
    for (size_t i = 0; i < sizeof ids / sizeof *ids; i++)
        ids[i]->read_only = true;
    return GIVE(out, index);
}

int64_t tops_tree_index_item_count(const tops_tree_index *index)
{
    return index->items->count;
}

const tops_tensor *tops_tree_index_info(const tops_tree_index *index)
{
    return index->info;
}

const tops_tensor *tops_tree_index_vectors(const tops_tree_index *index)
{
    return index->vectors;
}
