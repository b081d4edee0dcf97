/* Listing the ancestors of chosen nodes. */
#include "ops/forest_paths.h"

/* A walk up is one thread's work, so longer lists are copied from the heavy paths. */
enum { LONGEST_WALK = 256 };

/* A list is a run of each heavy path on the way up, from where it comes in to the path's head. */
static tops_status copy_from_paths(const tops_forest *f, const tops_tensor *ids,
                                   const tops_tensor *parents, tops_tensor **out, tops_error *err)
{
    const heavy_paths *paths;
    tops_dtype dtype = f->parents->dtype;
    OWNED tops_tensor *steps = NULL, *has_own_run = NULL, *joins = NULL, *run_counts = NULL;
    OWNED tops_ragged *entries = NULL;
    TRY(forest_heavy_paths(f, &paths, err));
    TRY(elements_gather(paths->steps, ids, &steps, err));
    TRY(ids_map_constant(IDS_UNEQUAL, steps, 0, dtype, &has_own_run, err));
    TRY(elements_gather(paths->join_counts, ids, &joins, err));
    TRY(ids_map(IDS_ADD, joins, has_own_run, dtype, &run_counts, err));
    TRY(forest_climb(paths->joins, parents, run_counts, &entries, err));

    OWNED tops_tensor *starts = NULL, *entry_steps = NULL, *lengths = NULL;
    OWNED offsets *runs = NULL;
    TRY(elements_gather(paths->upward_places, entries->values, &starts, err));
    TRY(elements_gather(paths->steps, entries->values, &entry_steps, err));
    TRY(ids_map_constant(IDS_ADD, entry_steps, 1, dtype, &lengths, err));
    TRY(offsets_from_lengths(lengths, "the runs", lengths->on, NONE, TOPS_INDEX_DEFAULT, &runs,
                             err));
    return offsets_gather_runs(runs, paths->upward, starts, out, err);
}

tops_status tops_forest_ancestors(const tops_forest *f, const tops_tensor *ids, tops_ragged **out,
                                  tops_error *err)
{
    OWNED tops_tensor *wanted = NULL, *parents = NULL, *depths = NULL, *ancestors = NULL;
    OWNED offsets *lists = NULL;
    TRY(forest_accept_ids(f, ids, f->parents->count, &wanted, err));
    TRY(elements_gather(f->parents, wanted, &parents, err));
    TRY(elements_gather(f->depths, wanted, &depths, err));
    TRY(offsets_from_lengths(depths, "the depths", depths->on, NONE, index_dtype_of(depths->dtype),
                             &lists, err));
    TRY(tensor_check_room(depths->on, lists->total, tops_dtype_bytes(depths->dtype), err));
    if (lists->longest <= LONGEST_WALK)
        return forest_climb(f->parents, parents, depths, out, err);
    TRY(copy_from_paths(f, wanted, parents, &ancestors, err));
    return ragged_new(ancestors, &lists, 1, out, err);
}
