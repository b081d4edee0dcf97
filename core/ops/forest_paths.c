#include "ops/forest_paths.h"

#include "folds.h"

static void paths_clear(void *self)
{
    heavy_paths *paths = self;
    void *held[] = {paths->runs,          paths->downward, paths->upward,
                    paths->steps,         paths->joins,    paths->join_counts,
                    paths->upward_places, paths->above,    paths->below};
    for (size_t i = 0; i < sizeof held / sizeof *held; i++)
        tops_release(held[i]);
}

/* For links that have no cycle. */
static tops_status trace(const tops_tensor *links, tops_tensor **distances, tops_tensor **ends,
                         tops_error *err)
{
    int64_t on_cycle;
    return ids_trace(links, distances, ends, &on_cycle, err);
}

/* dst[at[i]] = src[from[i]] */
static tops_status copy_ids(tops_tensor *dst, const tops_tensor *at, const tops_tensor *src,
                            const tops_tensor *from, tops_error *err)
{
    OWNED tops_tensor *gathered = NULL, *converted = NULL;
    TRY(elements_gather(src, from, &gathered, err));
    TRY(elements_as(gathered, dst->dtype, &converted, err));
    return elements_scatter(dst, at, converted, err);
}

/* ---- The sizes of subtrees ---- */

/* A walk round each tree has the stops v, where it enters a node, and nodes + v, where it leaves.
 * From entering it goes on to enter the first child, or else to leave. */
static tops_status link_entries(const tops_forest *f, const tops_tensor *inner, tops_tensor *next,
                                tops_error *err)
{
    OWNED tops_tensor *nodes = NULL, *firsts = NULL;
    TRY(ids_range(next->on, next->dtype, next->count, 1, &nodes, err));
    TRY(RUN(next->on, map_ids, .dst = tensor_ids(next), .a = tensor_ids(nodes),
            .constant = next->count, .count = next->count, .op = IDS_ADD));
    TRY(elements_gather(f->children->level[0]->bounds, inner, &firsts, err));
    return copy_ids(next, inner, f->children->values, firsts, err);
}

/* From leaving a node the walk goes on to enter its next sibling, or else to leave its parent. */
static tops_status link_exits(const tops_forest *f, tops_tensor *next, tops_error *err)
{
    const tops_tensor *listed = f->children->values;
    OWNED tops_tensor *ranks = NULL, *later = NULL, *earlier = NULL, *elders = NULL;
    TRY(RUN(next->on, map_ids, .dst = tensor_ids(next), .a = tensor_ids(f->parents),
            .constant = next->count, .count = next->count, .op = IDS_ADD));
    TRY(copy_ids(next, f->roots, f->parents, f->roots, err));
    TRY(offsets_step_positions(f->children->level[0], listed->dtype, &ranks, err));
    TRY(selection_positions(ranks, listed->dtype, &later, err));
    TRY(ids_map_constant(IDS_SUBTRACT, later, 1, later->dtype, &earlier, err));
    TRY(elements_gather(listed, earlier, &elders, err));
    return copy_ids(next, elders, listed, later, err);
}

static tops_status halves_of(const tops_tensor *x, tops_tensor **first, tops_tensor **second,
                             tops_error *err)
{
    TRY(tensor_rows(x, 0, x->count / 2, first, err));
    return tensor_rows(x, x->count / 2, x->count, second, err);
}

/* How long the walk stays under each node: twice the size of its subtree, less one. */
static tops_status measure_subtrees(const tops_forest *f, const tops_tensor *inner,
                                    tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *next = NULL, *after_entry = NULL, *after_exit = NULL;
    OWNED tops_tensor *to_go = NULL, *ends = NULL, *at_entry = NULL, *at_exit = NULL;
    int64_t stops = 2 * f->parents->count;
    TRY(tensor_new(inner->on, dtype_for_ids(stops), SHAPE(stops), &next, err));
    TRY(halves_of(next, &after_entry, &after_exit, err));
    TRY(link_entries(f, inner, after_entry, err));
    TRY(link_exits(f, after_exit, err));
    TRY(trace(next, &to_go, &ends, err));
    TRY(halves_of(to_go, &at_entry, &at_exit, err));
    return ids_map(IDS_SUBTRACT, at_entry, at_exit, next->dtype, out, err);
}

/* ---- The paths ---- */

/* The parent of each node that has the first greatest weight among its siblings, or else NONE. */
static tops_status link_heaviest(const tops_forest *f, const tops_tensor *inner,
                                 const tops_tensor *weights, tops_tensor **out, tops_error *err)
{
    const offsets *lists = f->children->level[0];
    OWNED tops_tensor *listed = NULL, *ranks = NULL, *places = NULL, *inner_places = NULL;
    OWNED tops_tensor *heavy = NULL;
    TRY(elements_gather(weights, f->children->values, &listed, err));
    TRY(fold_segments(listed, lists, TOPS_ARGMAX, (fold_options){0}, &ranks, err));
    TRY(ids_map(IDS_ADD, ranks, lists->bounds, inner->dtype, &places, err));
    TRY(elements_gather(places, inner, &inner_places, err));
    TRY(elements_gather(f->children->values, inner_places, &heavy, err));
    return forest_by_node(lists->count, heavy, inner, NONE, out, err);
}

/* Sets the steps, the joins and their counts, and the head of each node's path, over any before. */
static tops_status follow_heaviest(const tops_forest *f, const tops_tensor *inner,
                                   const tops_tensor *weights, heavy_paths *paths,
                                   tops_tensor **head_of, tops_error *err)
{
    OWNED tops_tensor *links = NULL, *last_joins = NULL;
    slot_release(head_of);
    slot_release(&paths->steps);
    slot_release(&paths->joins);
    slot_release(&paths->join_counts);
    TRY(link_heaviest(f, inner, weights, &links, err));
    TRY(trace(links, &paths->steps, head_of, err));
    TRY(elements_gather(f->parents, *head_of, &paths->joins, err));
    return trace(paths->joins, &paths->join_counts, &last_joins, err);
}

/* Measuring the subtrees costs more than all the rest, and for most trees the count of a node's
 * children serves as well. It is enough if it keeps to the same bound. */
static tops_status cut_paths(const tops_forest *f, heavy_paths *paths, tops_tensor **head_of,
                             tops_error *err)
{
    OWNED tops_tensor *counts = NULL, *inner = NULL, *sizes = NULL;
    int log2_nodes = 63 - __builtin_clzll(f->parents->count | 1);
    id_summary joins;
    TRY(offsets_lengths(f->children->level[0], f->parents->dtype, &counts, err));
    TRY(selection_positions(counts, counts->dtype, &inner, err));
    TRY(follow_heaviest(f, inner, counts, paths, head_of, err));
    TRY(ids_summarize(paths->join_counts, 0, log2_nodes, &joins, err));
    if (joins.first_outside == NONE)
        return TOPS_OK;
    TRY(measure_subtrees(f, inner, &sizes, err));
    return follow_heaviest(f, inner, sizes, paths, head_of, err);
}

/* Each leaf ends one path. Sets the runs, and gives the head of each. */
static tops_status find_runs(const tops_forest *f, const tops_tensor *head_of, heavy_paths *paths,
                             tops_tensor **heads, tops_error *err)
{
    OWNED tops_tensor *is_leaf = NULL, *leaves = NULL, *steps = NULL, *lengths = NULL;
    TRY(tops_forest_is_leaf(f, &is_leaf, err));
    TRY(selection_positions(is_leaf, head_of->dtype, &leaves, err));
    TRY(elements_gather(paths->steps, leaves, &steps, err));
    TRY(ids_map_constant(IDS_ADD, steps, 1, steps->dtype, &lengths, err));
    TRY(offsets_from_lengths(lengths, "the paths", lengths->on, NONE,
                             index_dtype_of(lengths->dtype), &paths->runs, err));
    return elements_gather(head_of, leaves, heads, err);
}

/* Puts the head of path i at head_places[i], and each node so many `steps` on, or back, from its
 * head. Gives each node's place, and the node at each place. */
static tops_status lay_out(const tops_tensor *heads, const tops_tensor *head_places,
                           const tops_tensor *head_of, id_op direction, const tops_tensor *steps,
                           tops_tensor **places, tops_tensor **order, tops_error *err)
{
    OWNED tops_tensor *by_head = NULL, *origins = NULL, *nodes = NULL;
    TRY(forest_by_node(steps->count, heads, head_places, NONE, &by_head, err));
    TRY(elements_gather(by_head, head_of, &origins, err));
    TRY(ids_map(direction, origins, steps, steps->dtype, places, err));
    TRY(ids_range(steps->on, steps->dtype, steps->count, 1, &nodes, err));
    return forest_by_node(steps->count, *places, nodes, NONE, order, err);
}

/* Sets `above` and `below`. */
static tops_status list_joins(const tops_tensor *heads, const tops_tensor *downward_places,
                              heavy_paths *paths, tops_error *err)
{
    OWNED tops_tensor *firsts = NULL, *counts = NULL, *down = NULL, *up = NULL;
    OWNED tops_tensor *owners = NULL, *grouped = NULL;
    OWNED tops_ragged *joins = NULL;
    OWNED offsets *groups = NULL;
    TRY(elements_gather(paths->joins, heads, &firsts, err));
    TRY(elements_gather(paths->join_counts, heads, &counts, err));
    TRY(forest_climb(paths->joins, firsts, counts, &joins, err));
    TRY(elements_gather(downward_places, joins->values, &down, err));
    TRY(ragged_new(down, joins->level, 1, &paths->above, err));
    TRY(elements_gather(paths->upward_places, joins->values, &up, err));
    TRY(offsets_step_ids(joins->level[0], heads->dtype, &owners, err));
    TRY(offsets_group(up, owners, paths->runs->total, &groups, &grouped, err));
    return ragged_new(grouped, &groups, 1, &paths->below, err);
}

static tops_status find_paths(const tops_forest *f, heavy_paths *paths, tops_error *err)
{
    OWNED tops_tensor *head_of = NULL, *heads = NULL;
    TRY(cut_paths(f, paths, &head_of, err));
    TRY(find_runs(f, head_of, paths, &heads, err));

    const tops_tensor *bounds = paths->runs->bounds;
    OWNED tops_tensor *ends = NULL, *lasts = NULL, *downward_places = NULL;
    TRY(tensor_rows(bounds, 1, bounds->count, &ends, err));
    TRY(ids_map_constant(IDS_SUBTRACT, ends, 1, ends->dtype, &lasts, err));
    TRY(lay_out(heads, bounds, head_of, IDS_ADD, paths->steps, &downward_places, &paths->downward,
                err));
    TRY(lay_out(heads, lasts, head_of, IDS_SUBTRACT, paths->steps, &paths->upward_places,
                &paths->upward, err));
    return list_joins(heads, downward_places, paths, err);
}

tops_status forest_heavy_paths(const tops_forest *f, const heavy_paths **out, tops_error *err)
{
    *out = atomic_load(&f->paths);
    if (*out)
        return TOPS_OK;
    OWNED heavy_paths *paths = NULL;
    TRY(object_new(sizeof *paths, paths_clear, &paths, err));
    TRY(find_paths(f, paths, err));
    *out = forest_keep(&f->paths, paths);
    return TOPS_OK;
}
