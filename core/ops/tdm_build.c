/* Builds an index over clustered items. Nodes are numbered layer by layer from the root, node 1.
 * Every layer is full, except that the last has only those items which share a node above. */
#include "folds.h"
#include "ops/map.h"
#include "ops/ragged.h"
#include "ops/tdm_cluster.h"
#include "ops/tree_index.h"
#include "selection.h"

enum { ROOT = 1, MOST_ITEMS = INT32_MAX / 2 };

/* The nodes' vectors and the first columns of their table, of which `count` rows are written. */
typedef struct {
    tops_tensor *vectors, *items, *layers, *parents;
    int64_t count;
} node_rows;

static int64_t widest_full_layer(int64_t items, int64_t branching)
{
    int64_t width = least(items, 1);
    while (width > 0 && width <= items / branching)
        width *= branching;
    return width;
}

/* With row 0, which is no node. */
static int64_t count_rows(int64_t items, int64_t branching)
{
    int64_t widest = widest_full_layer(items, branching), rows = 1;
    for (int64_t width = widest; width > 0; width /= branching)
        rows += width;
    int64_t alone_in_widest = greatest(2 * widest - items, 0);
    return rows + items - alone_in_widest;
}

static tops_status write_rows(tops_tensor *all, int64_t first, const tops_tensor *rows,
                              tops_error *err)
{
    OWNED tops_tensor *part = NULL;
    TRY(tensor_rows(all, first, first + rows->shape.sizes[0], &part, err));
    return elements_copy(part, rows, err);
}

static tops_status add_layer(node_rows *nodes, int64_t layer, const tops_tensor *vectors,
                             const tops_tensor *items, const tops_tensor *parents, tops_error *err)
{
    OWNED tops_tensor *layers = NULL;
    int64_t first = nodes->count;
    nodes->count += items->count;
    TRY(tensor_rows(nodes->layers, first, nodes->count, &layers, err));
    TRY(elements_fill(layers, integer_scalar(layer), err));
    TRY(write_rows(nodes->vectors, first, vectors, err));
    TRY(write_rows(nodes->items, first, items, err));
    return write_rows(nodes->parents, first, parents, err);
}

/* Marks the runs whose length compares so with 1. */
static tops_status compare_lengths(const offsets *runs, tops_op op, tops_tensor **out,
                                   tops_error *err)
{
    OWNED tops_tensor *lengths = NULL;
    TRY(offsets_lengths(runs, TOPS_INT32, &lengths, err));
    return map_number(op, lengths, integer_scalar(1), out, err);
}

/* For each run of one item, that item as the table holds it; for the others, 0. */
static tops_status lone_items(const offsets *runs, const tops_tensor *order, tops_tensor **out,
                              tops_error *err)
{
    OWNED tops_tensor *starts = NULL, *firsts = NULL, *from_one = NULL, *is_alone = NULL;
    TRY(tensor_rows(runs->bounds, 0, runs->count, &starts, err));
    TRY(elements_gather(order, starts, &firsts, err));
    TRY(ids_map_constant(IDS_ADD, firsts, 1, TOPS_INT32, &from_one, err));
    TRY(compare_lengths(runs, TOPS_EQ, &is_alone, err));
    return map_binary(TOPS_MULTIPLY, from_one, is_alone, out, err);
}

/* A node for each run. As in a heap, the parent of v is (v + branching - 2) / branching. */
static tops_status add_full_layer(node_rows *nodes, int64_t layer, const tops_tensor *vectors,
                                  const tops_tensor *order, const offsets *runs, int64_t branching,
                                  tops_error *err)
{
    OWNED tops_tensor *means = NULL, *items = NULL, *places = NULL, *moved = NULL, *parents = NULL;
    TRY(fold_segments(vectors, runs, TOPS_MEAN, (fold_options){.ids = order}, &means, err));
    TRY(lone_items(runs, order, &items, err));
    TRY(ids_range(order->on, TOPS_INT32, runs->count, 1, &places, err));
    TRY(ids_map_constant(IDS_ADD, places, nodes->count + branching - 2, TOPS_INT64, &moved, err));
    TRY(ids_map_constant(IDS_DIVIDE, moved, branching, TOPS_INT32, &parents, err));
    return add_layer(nodes, layer, means, items, parents, err);
}

/* A leaf for each item that is not alone in its run of the layer `above`. */
static tops_status add_last_layer(node_rows *nodes, int64_t layer, const tops_tensor *vectors,
                                  const tops_tensor *order, const offsets *above, tops_error *err)
{
    OWNED tops_tensor *run_ids = NULL, *is_shared = NULL, *shares = NULL, *places = NULL;
    TRY(offsets_step_ids(above, TOPS_INT32, &run_ids, err));
    TRY(compare_lengths(above, TOPS_GT, &is_shared, err));
    TRY(elements_gather(is_shared, run_ids, &shares, err));
    TRY(selection_positions(shares, TOPS_INT32, &places, err));

    OWNED tops_tensor *ids = NULL, *leaves = NULL, *items = NULL, *owners = NULL, *parents = NULL;
    TRY(elements_gather(order, places, &ids, err));
    TRY(elements_gather(vectors, ids, &leaves, err));
    TRY(ids_map_constant(IDS_ADD, ids, 1, TOPS_INT32, &items, err));
    TRY(elements_gather(run_ids, places, &owners, err));
    TRY(ids_map_constant(IDS_ADD, owners, nodes->count - above->count, TOPS_INT32, &parents, err));
    return add_layer(nodes, layer, leaves, items, parents, err);
}

static tops_status add_layers(node_rows *nodes, const tops_tensor *vectors, int64_t branching,
                              tops_random random, tops_error *err)
{
    int64_t items = vectors->shape.sizes[0], widest = widest_full_layer(items, branching);
    OWNED tops_tensor *order = NULL;
    TRY(cluster_order(vectors, branching, random, &order, err));
    for (int64_t layer = 0, width = 1;; layer++, width *= branching) {
        OWNED offsets *runs = NULL;
        TRY(cluster_runs(vectors->on, items, width, &runs, err));
        TRY(add_full_layer(nodes, layer, vectors, order, runs, branching, err));
        if (width == items)
            return TOPS_OK;
        if (width == widest)
            return add_last_layer(nodes, layer + 1, vectors, order, runs, err);
    }
}

/* The children of each row, padded with 0. The parents never fall. */
static tops_status child_columns(const tops_tensor *parents, int64_t branching, tops_tensor **out,
                                 tops_error *err)
{
    int64_t rows = parents->count, first = least(ROOT + 1, rows);
    OWNED tops_tensor *ids = NULL, *children = NULL, *owners = NULL;
    OWNED offsets *families = NULL;
    OWNED tops_ragged *lists = NULL;
    TRY(ids_range(parents->on, TOPS_INT32, rows, 1, &ids, err));
    TRY(tensor_rows(ids, first, rows, &children, err));
    TRY(tensor_rows(parents, first, rows, &owners, err));
    TRY(offsets_from_ids(owners, rows, TOPS_INT32, &families, err));
    TRY(ragged_new(children, &families, 1, &lists, err));
    tops_pad_options padding = {.lengths = &branching, .length_count = 1};
    return tops_ragged_pad(lists, &padding, out, NULL, err);
}

static tops_status join_columns(const node_rows *nodes, int64_t branching, tops_tensor **out,
                                tops_error *err)
{
    OWNED tops_tensor *own = NULL, *children = NULL;
    const tops_tensor *columns[] = {nodes->items, nodes->layers, nodes->parents};
    TRY(tops_tensor_stack(columns, 3, 1, &own, err));
    TRY(child_columns(nodes->parents, branching, &children, err));
    return tops_tensor_concat((const tops_tensor *[]){own, children}, 2, 1, out, err);
}

static tops_status check_arguments(const tops_tensor *vectors, int64_t branching, tops_error *err)
{
    REQUIRE(branching >= 2 && branching <= MOST_ITEMS,
            "branching must be from 2 to %d, got %" PRId64, MOST_ITEMS, branching);
    REQUIRE(vectors->shape.ndim == 2 && vectors->shape.sizes[1] > 0 &&
                !dtype_is_complex(vectors->dtype),
            "item_vectors must have a row of real numbers for each item, got %s",
            tensor_phrase(vectors).text);
    int64_t items = vectors->shape.sizes[0];
    REQUIRE(items <= MOST_ITEMS, "an index holds at most %d items, got %" PRId64, MOST_ITEMS,
            items);
    int64_t table_row_bytes = (3 + branching) * (int64_t)sizeof(int32_t);
    TRY(tensor_check_room(vectors->on, count_rows(items, branching),
                          2 * table_row_bytes + tensor_bytes_from(vectors, 1), err));
    return tree_index_check_finite(vectors, "item_vectors", err);
}

tops_status tops_tdm_build(const tops_tensor *item_vectors, int64_t branching,
                           const tops_random *random, tops_tree_index **out, tops_error *err)
{
    OWNED tops_tensor *vectors = NULL;
    TRY(check_arguments(item_vectors, branching, err));
    TRY(elements_aligned(item_vectors, tree_index_dtype(item_vectors->dtype), &vectors, err));
    processor *on = vectors->on;
    int64_t rows = count_rows(vectors->shape.sizes[0], branching);
    tops_scalar zero = integer_scalar(0);
    OWNED tops_tensor *means = NULL, *items = NULL, *layers = NULL, *parents = NULL, *info = NULL;
    TRY(elements_full(on, vectors->dtype, SHAPE(rows, vectors->shape.sizes[1]), zero, &means, err));
    TRY(elements_full(on, TOPS_INT32, SHAPE(rows), zero, &items, err));
    TRY(elements_full(on, TOPS_INT32, SHAPE(rows), zero, &layers, err));
    TRY(elements_full(on, TOPS_INT32, SHAPE(rows), zero, &parents, err));

    node_rows nodes = {means, items, layers, parents, ROOT};
    if (rows > ROOT)
        TRY(add_layers(&nodes, vectors, branching, *random, err));
    TRY(tree_index_check_finite(means, "item_vectors are too large to sum; the nodes' means", err));
    TRY(join_columns(&nodes, branching, &info, err));
    return tops_tdm_from_info(info, means, out, err);
}
