/* Joining forests. */
#include "ops/forest.h"

tops_status tops_forest_concat(const tops_forest *const *parts, int64_t count, tops_forest **out,
                               tops_error *err)
{
    REQUIRE(count > 0, "there must be at least one part");
    processor *on = parts[0]->parents->on;
    OWNED tops_tensor *holder = NULL, *parents = NULL, *children = NULL;
    OWNED offsets *joined = NULL;
    const offsets **child_lists;
    bool wide = false;
    TRY(tensor_host_array(count, sizeof(void *), &holder, &child_lists, err));
    for (int64_t i = 0; i < count; i++) {
        REQUIRE(parts[i]->parents->on == on,
                "parts[%" PRId64 "] is on %s, but parts[1] is on %s; move one with :to()", i + 1,
                parts[i]->parents->on->name, on->name);
        child_lists[i] = parts[i]->children->level[0];
        wide |= parts[i]->parents->dtype == TOPS_INT64;
    }
    TRY(offsets_join(child_lists, count, &joined, err));
    TRY(offsets_step_ids(joined, dtype_for_ids(joined->count), &parents, err));
    TRY(tensor_new_rows(parents, joined->total, &children, err));
    for (int64_t i = 0, nodes = 0, edges = 0; i < count; i++) {
        const tops_tensor *listed = parts[i]->children->values;
        TRY(RUN(on, map_ids, .dst = ids_from(tensor_ids(children), edges), .a = tensor_ids(listed),
                .constant = nodes, .count = listed->count, .op = IDS_ADD));
        nodes += parts[i]->parents->count;
        edges += listed->count;
    }
    return forest_from_links(parents, children, joined->count, 0,
                             wide ? TOPS_INDEX_INT64 : TOPS_INDEX_DEFAULT, out, err);
}
