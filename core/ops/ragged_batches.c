/* Sharing sequences out into batches. */
#include "ops/ragged.h"

tops_status ragged_longest_first(const tops_ragged *r, const tops_tensor *ids, tops_tensor **out,
                                 tops_error *err)
{
    OWNED offsets *runs = NULL;
    OWNED tops_tensor *lengths = NULL, *listed = NULL, *negated = NULL, *keys = NULL,
                      *sorted = NULL;
    int64_t longest;
    TRY(ragged_runs(r, 0, &runs, err));
    TRY(offsets_longest(runs, &longest, err));
    TRY(offsets_lengths(runs, dtype_for_ids(longest), &lengths, err));
    TRY(elements_gather(lengths, ids, &listed, err));
    TRY(ids_map_constant(IDS_MULTIPLY, listed, -1, listed->dtype, &negated, err));
    TRY(ids_map_constant(IDS_ADD, negated, longest, listed->dtype, &keys, err));
    return ids_sort(keys, longest, ids, &sorted, out, err);
}

static tops_status cut_evenly(const tops_tensor *ids, int64_t size, tops_ragged **out,
                              tops_error *err)
{
    OWNED tops_tensor *starts = NULL, *bounds = NULL;
    OWNED offsets *cuts = NULL;
    TRY(ids_range(ids->on, TOPS_INT64, divide_up(ids->count, size) + 1, size, &starts, err));
    TRY(ids_map_constant(IDS_LEAST, starts, ids->count, dtype_for_ids(ids->count), &bounds, err));
    TRY(offsets_adopt(bounds, ids->count, &cuts, err));
    return ragged_new(ids, &cuts, 1, out, err);
}

/* Raises each level's padded length to hold a sequence of r, which is on the host. Gives the steps
 * that a sequence then takes up, which saturate. An empty one counts as a step, so that the budget
 * bounds a batch's sequences too. */
static int64_t make_room(const tops_ragged *r, int64_t sequence, int64_t *padded_lengths)
{
    int64_t first = sequence, end = sequence + 1, room = 1;
    for (int level = 0; level < r->levels; level++) {
        const tops_tensor *stored = r->level[level]->bounds;
        id_array bounds = {stored->data, stored->dtype == TOPS_INT64};
        int64_t *length = &padded_lengths[level];
        for (int64_t i = first; i < end; i++)
            *length = greatest(*length, id_at(bounds, i + 1) - id_at(bounds, i));
        if (__builtin_mul_overflow(room, greatest(*length, 1), &room))
            room = INT64_MAX;
        first = id_at(bounds, first);
        end = id_at(bounds, end);
    }
    return room;
}

/* Writes the size of each batch, which takes the next sequences for as long as they fit. Where a
 * batch starts depends on all those before it, so this runs on the host. */
static tops_status fill_batches(const tops_ragged *r, const tops_tensor *order, int64_t budget,
                                int64_t *sizes, int64_t *batches, tops_error *err)
{
    OWNED tops_tensor *holder = NULL;
    int64_t *padded_lengths, count = 0;
    TRY(tensor_host_array(r->levels, sizeof(int64_t), &holder, &padded_lengths, err));
    for (int64_t i = 0; i < order->count; i++) {
        int64_t sequence = id_at(tensor_ids(order), i), steps;
        bool fits = count > 0 &&
                    !__builtin_mul_overflow(make_room(r, sequence, padded_lengths),
                                            sizes[count - 1] + 1, &steps) &&
                    steps <= budget;
        if (fits) {
            sizes[count - 1]++;
            continue;
        }
        memset(padded_lengths, 0, r->levels * sizeof *padded_lengths);
        steps = make_room(r, sequence, padded_lengths);
        REQUIRE(steps <= budget,
                "sequence %" PRId64 " has %" PRId64 " steps%s, more than max_tokens = %" PRId64
                "; raise max_tokens or truncate first",
                sequence, steps, r->levels > 1 ? " once padded" : "", budget);
        sizes[count++] = 1;
    }
    *batches = count;
    return TOPS_OK;
}

static tops_status cut_by_budget(const tops_ragged *r, const tops_tensor *order, int64_t budget,
                                 tops_ragged **out, tops_error *err)
{
    processor *host = processor_cpu();
    OWNED tops_ragged *structure = NULL;
    OWNED tops_tensor *host_order = NULL, *room = NULL, *host_sizes = NULL, *sizes = NULL;
    TRY(ragged_blank(r->levels, &structure, err));
    for (int level = 0; level < r->levels; level++)
        TRY(offsets_on(r->level[level], host, &structure->level[level], err));
    TRY(elements_on(order, host, &host_order, err));
    TRY(tensor_new(host, TOPS_INT64, SHAPE(order->count), &room, err));

    int64_t batches;
    TRY(fill_batches(structure, host_order, budget, (int64_t *)room->data, &batches, err));
    TRY(tensor_rows(room, 0, batches, &host_sizes, err));
    TRY(elements_on(host_sizes, order->on, &sizes, err));
    const tops_tensor *lengths = sizes;
    return tops_ragged_from_lengths(order, &lengths, 1, TOPS_INDEX_DEFAULT, out, err);
}

/* The ids under `count`, shuffled unless `random` is NULL. */
static tops_status all_ids(processor *on, int64_t count, const tops_random *random,
                           tops_tensor **out, tops_error *err)
{
    return random ? tops_tensor_randperm(count, random, TOPS_INT64, on->id, out, err)
                  : ids_range(on, TOPS_INT64, count, 1, out, err);
}

tops_status tops_ragged_plan_batches(const tops_ragged *r, const tops_batch_options *options,
                                     tops_ragged **out, tops_error *err)
{
    REQUIRE(least(options->size, options->max_tokens) == 0 &&
                greatest(options->size, options->max_tokens) > 0,
            "pass either size or max_tokens, as in r:batches{size = 32}");
    processor *on = r->values->on;
    OWNED tops_tensor *ids = NULL, *order = NULL, *turns = NULL;
    TRY(all_ids(on, r->level[0]->count, options->shuffle ? &options->random : NULL, &ids, err));
    if (options->size > 0)
        return cut_evenly(ids, options->size, out, err);

    OWNED tops_ragged *plan = NULL;
    TRY(ragged_longest_first(r, ids, &order, err));
    TRY(cut_by_budget(r, order, options->max_tokens, &plan, err));
    if (!options->shuffle)
        return GIVE(out, plan);
    tops_random unrelated = {options->random.seed, ~options->random.stream};
    TRY(all_ids(on, plan->level[0]->count, &unrelated, &turns, err));
    return ragged_gather(plan, turns, out, err);
}
