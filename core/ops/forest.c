/* Indexing a forest, and looking at it. */
#include "ops/forest.h"
#include "selection.h"

enum { ID_TENSORS = 6 };

typedef struct {
    tops_tensor **slot[ID_TENSORS];
} id_slots;

static id_slots slots_of(tops_forest *f)
{
    return (id_slots){{&f->parents, &f->roots, &f->depths, &f->tree_ids, &f->ranks, &f->siblings}};
}

static void forest_clear(void *self)
{
    tops_forest *f = self;
    for (int i = 0; i < ID_TENSORS; i++)
        tops_release(*slots_of(f).slot[i]);
    tops_release(f->children);
    tops_release(f->members);
    tops_release(f->paths);
    tops_release(f->patches);
}

const void *forest_keep(const forest_index *slot, void *index)
{
    void *kept = NULL;
    if (atomic_compare_exchange_strong((forest_index *)slot, &kept, index))
        return tops_retain(index);
    return kept;
}

tops_status forest_check_rows(const tops_forest *f, const tops_tensor *x, tops_error *err)
{
    TRY(tensor_check_on(x, "x", f->parents->on, err));
    REQUIRE(x->shape.ndim > 0 && x->shape.sizes[0] == f->parents->count,
            "x must have a row a node, but it is %s and the forest has %s", tensor_phrase(x).text,
            COUNTED(f->parents->count, "node"));
    return TOPS_OK;
}

tops_status forest_accept_ids(const tops_forest *f, const tops_tensor *given, int64_t count,
                              tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *ids = NULL;
    TRY(ids_accept_vector(given, "ids", f->parents->on, &ids, err));
    TRY(ids_check_range(ids, count, err));
    return GIVE(out, ids);
}

tops_status forest_by_node(int64_t nodes, const tops_tensor *ids, const tops_tensor *values,
                           int64_t otherwise, tops_tensor **out, tops_error *err)
{
    TRY(elements_full(ids->on, values->dtype, SHAPE(nodes), integer_scalar(otherwise), out, err));
    return elements_scatter(*out, ids, values, err);
}

tops_status forest_climb(const tops_tensor *links, const tops_tensor *firsts,
                         const tops_tensor *counts, tops_ragged **out, tops_error *err)
{
    OWNED offsets *lists = NULL;
    OWNED tops_tensor *nodes = NULL;
    TRY(offsets_from_lengths(counts, "the depths", links->on, NONE, index_dtype_of(links->dtype),
                             &lists, err));
    TRY(tensor_new_rows(links, lists->total, &nodes, err));
    TRY(RUN(links->on, list_ancestors, .ancestors = tensor_ids(nodes), .parents = tensor_ids(links),
            .firsts = tensor_ids(firsts), .into = offsets_segments(lists)));
    return ragged_new(nodes, &lists, 1, out, err);
}

static tops_status index_trees(tops_forest *f, int base, tops_error *err)
{
    const tops_tensor *parents = f->parents;
    OWNED tops_tensor *root_of = NULL, *is_root = NULL, *numbers = NULL, *tree_of_root = NULL;
    int64_t nodes = parents->count, on_cycle;
    TRY(ids_trace(parents, &f->depths, &root_of, &on_cycle, err));
    REQUIRE(on_cycle == NONE, "node %" PRId64 " is its own ancestor, and a forest has no cycle",
            on_cycle + base);

    TRY(ids_map_constant(IDS_EQUAL, parents, NONE, TOPS_INT32, &is_root, err));
    TRY(selection_positions(is_root, parents->dtype, &f->roots, err));
    TRY(ids_range(parents->on, parents->dtype, f->roots->count, 1, &numbers, err));
    TRY(forest_by_node(nodes, f->roots, numbers, NONE, &tree_of_root, err));
    return elements_gather(tree_of_root, root_of, &f->tree_ids, err);
}

static tops_status index_children(tops_forest *f, const tops_tensor *parents,
                                  const tops_tensor *children, tops_error *err)
{
    int64_t nodes = f->parents->count;
    OWNED offsets *lists = NULL;
    OWNED tops_tensor *listed = NULL, *ranks = NULL, *lengths = NULL, *siblings = NULL;
    TRY(offsets_group(parents, children, nodes, &lists, &listed, err));
    listed->read_only = true;
    TRY(ragged_new(listed, &lists, 1, &f->children, err));
    TRY(offsets_step_positions(lists, children->dtype, &ranks, err));
    TRY(forest_by_node(nodes, listed, ranks, 0, &f->ranks, err));
    TRY(offsets_lengths(lists, children->dtype, &lengths, err));
    TRY(elements_gather(lengths, parents, &siblings, err));
    return forest_by_node(nodes, children, siblings, 1, &f->siblings, err);
}

tops_status forest_from_links(const tops_tensor *parents, const tops_tensor *children,
                              int64_t nodes, int base, tops_index_dtype index_dtype,
                              tops_forest **out, tops_error *err)
{
    OWNED tops_forest *f = NULL;
    OWNED tops_tensor *from = NULL, *to = NULL;
    tops_dtype dtype;
    TRY(dtype_for_index(index_dtype, nodes, &dtype, err));
    TRY(elements_as(parents, dtype, &from, err));
    TRY(elements_as(children, dtype, &to, err));
    TRY(object_new(sizeof *f, forest_clear, &f, err));
    TRY(forest_by_node(nodes, to, from, NONE, &f->parents, err));
    TRY(index_trees(f, base, err));
    TRY(index_children(f, from, to, err));
    for (int i = 0; i < ID_TENSORS; i++)
        (*slots_of(f).slot[i])->read_only = true;
    return GIVE(out, f);
}

tops_status tops_forest_from_parents(const tops_tensor *parents, tops_index_dtype index_dtype,
                                     tops_forest **out, tops_error *err)
{
    OWNED tops_tensor *ids = NULL, *has_parent = NULL, *from = NULL, *to = NULL;
    int64_t nodes = parents->count;
    id_summary summary;
    TRY(ids_accept_vector(parents, "parents", parents->on, &ids, err));
    TRY(ids_summarize(ids, NONE, nodes - 1, &summary, err));
    if (summary.first_outside != NONE) {
        int64_t parent;
        TRY(ids_read(ids->on, tensor_ids(ids), summary.first_outside, &parent, err));
        return FAIL(TOPS_BAD_ARGUMENT,
                    "node %" PRId64 " has the parent %" PRId64
                    ", out of range for %s; ids count from 0, and a root's parent is -1",
                    summary.first_outside, parent, COUNTED(nodes, "node"));
    }
    TRY(ids_map_constant(IDS_UNEQUAL, ids, NONE, TOPS_INT32, &has_parent, err));
    TRY(selection_positions(has_parent, dtype_for_ids(nodes), &to, err));
    TRY(elements_gather(ids, to, &from, err));
    return forest_from_links(from, to, nodes, 0, index_dtype, out, err);
}

tops_status tops_forest_to(const tops_forest *f, tops_device device, tops_forest **out,
                           tops_error *err)
{
    processor *on;
    TRY(processor_get(device, &on, err));
    if (on == f->parents->on)
        return SHARE(out, f);
    OWNED tops_forest *moved = NULL;
    TRY(object_new(sizeof *moved, forest_clear, &moved, err));
    for (int i = 0; i < ID_TENSORS; i++)
        TRY(ids_keep_on(*slots_of((tops_forest *)f).slot[i], on, slots_of(moved).slot[i], err));
    TRY(tops_ragged_to(f->children, device, &moved->children, err));
    moved->children->values->read_only = true;
    return GIVE(out, moved);
}

int64_t tops_forest_tree_count(const tops_forest *f)
{
    return f->roots->count;
}

int64_t tops_forest_node_count(const tops_forest *f)
{
    return f->parents->count;
}

const tops_tensor *tops_forest_parents(const tops_forest *f)
{
    return f->parents;
}

const tops_tensor *tops_forest_roots(const tops_forest *f)
{
    return f->roots;
}

const tops_tensor *tops_forest_depths(const tops_forest *f)
{
    return f->depths;
}

const tops_tensor *tops_forest_tree_ids(const tops_forest *f)
{
    return f->tree_ids;
}

const tops_ragged *tops_forest_children(const tops_forest *f)
{
    return f->children;
}

tops_status tops_forest_is_leaf(const tops_forest *f, tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *counts = NULL, *childless = NULL;
    TRY(offsets_lengths(f->children->level[0], f->parents->dtype, &counts, err));
    TRY(ids_map_constant(IDS_EQUAL, counts, 0, TOPS_INT32, &childless, err));
    return elements_convert(childless, TOPS_BOOL, out, err);
}

tops_status tops_forest_sizes(const tops_forest *f, tops_tensor **out, tops_error *err)
{
    return ids_count(f->tree_ids, f->roots->count, out, err);
}
