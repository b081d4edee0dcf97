/* Ops on the nodes of each tree, and of each level. */
#include "folds.h"
#include "ops/forest.h"

typedef struct {
    object header;
    tops_ragged *nodes;  /* of each tree, in id order */
    tops_tensor *places; /* where each node is among them all */
    bool are_in_order;   /* the trees are numbered one after another */
} tree_members;

static void members_clear(void *self)
{
    tree_members *members = self;
    tops_release(members->nodes);
    tops_release(members->places);
}

/* The nodes that have each key under `count`, in id order. */
static tops_status group_nodes(const tops_tensor *keys, int64_t count, tops_ragged **out,
                               tops_error *err)
{
    OWNED tops_tensor *nodes = NULL, *grouped = NULL;
    OWNED offsets *groups = NULL;
    TRY(ids_range(keys->on, keys->dtype, keys->count, 1, &nodes, err));
    TRY(offsets_group(keys, nodes, count, &groups, &grouped, err));
    return ragged_new(grouped, &groups, 1, out, err);
}

static tops_status members_of(const tops_forest *f, const tree_members **out, tops_error *err)
{
    *out = atomic_load(&f->members);
    if (*out)
        return TOPS_OK;
    OWNED tree_members *members = NULL;
    OWNED tops_tensor *range = NULL;
    int64_t nodes = f->parents->count, moved;
    TRY(object_new(sizeof *members, members_clear, &members, err));
    TRY(group_nodes(f->tree_ids, f->roots->count, &members->nodes, err));
    TRY(ids_range(f->parents->on, f->parents->dtype, nodes, 1, &range, err));
    TRY(forest_by_node(nodes, members->nodes->values, range, NONE, &members->places, err));
    TRY(ids_first_where(IDS_UNEQUAL, members->places, range, &moved, err));
    members->are_in_order = moved == NONE;
    *out = forest_keep(&f->members, members);
    return TOPS_OK;
}

tops_status tops_forest_pool(const tops_forest *f, const tops_tensor *x, tops_reduction op,
                             tops_tensor **out, tops_error *err)
{
    const tree_members *members;
    TRY(fold_check_gathering(op, err));
    TRY(forest_check_rows(f, x, err));
    REQUIRE(op == TOPS_SUM || op == TOPS_MEAN || !dtype_is_complex(x->dtype),
            "complex numbers have no min or max, and x is %s; take its real, imag or abs first",
            tensor_phrase(x).text);
    TRY(members_of(f, &members, err));
    fold_options options = {.ids = members->are_in_order ? NULL : members->nodes->values};
    return fold_segments(x, members->nodes->level[0], op, options, out, err);
}

/* A child stays as far from its parent as it is among the members. */
static tops_status link_again(const tops_forest *f, const tree_members *members,
                              const tops_tensor *old_ids, tops_forest **out, tops_error *err)
{
    OWNED tops_ragged *lists = NULL;
    OWNED tops_tensor *parents = NULL, *places = NULL, *from = NULL, *to = NULL;
    OWNED tops_tensor *distances = NULL, *children = NULL;
    tops_dtype dtype = dtype_for_ids(old_ids->count);
    TRY(ragged_gather(f->children, old_ids, &lists, err));
    TRY(offsets_step_ids(lists->level[0], dtype, &parents, err));
    TRY(elements_gather(members->places, old_ids, &places, err));
    TRY(elements_gather(places, parents, &from, err));
    TRY(elements_gather(members->places, lists->values, &to, err));
    TRY(ids_map(IDS_SUBTRACT, to, from, dtype, &distances, err));
    TRY(ids_map(IDS_ADD, parents, distances, dtype, &children, err));
    return forest_from_links(parents, children, old_ids->count, 0,
                             index_dtype_of(f->parents->dtype), out, err);
}

tops_status tops_forest_take(const tops_forest *f, const tops_tensor *ids, tops_forest **out,
                             tops_tensor **old_ids, tops_error *err)
{
    const tree_members *members;
    OWNED tops_tensor *wanted = NULL, *nodes = NULL;
    OWNED tops_ragged *taken = NULL;
    TRY(forest_accept_ids(f, ids, f->roots->count, &wanted, err));
    TRY(members_of(f, &members, err));
    TRY(ragged_gather(members->nodes, wanted, &taken, err));
    TRY(elements_as(taken->values, TOPS_INT64, &nodes, err));
    TRY(link_again(f, members, taken->values, out, err));
    return GIVE(old_ids, nodes);
}

tops_status tops_forest_levels(const tops_forest *f, tops_ragged **out, tops_error *err)
{
    id_summary depths;
    TRY(ids_summarize(f->depths, 0, INT64_MAX, &depths, err));
    return group_nodes(f->depths, size_holding(depths.largest), out, err);
}
