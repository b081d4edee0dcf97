/* A node's items are shared among its children by halving them again and again, so the cost does
 * not grow with the branching. Each halving is 2-means with fixed sizes, where the best sides for
 * two centres come from sorting the items along the line between them. Every step works on all the
 * runs of a layer at once. */
#include "ops/tdm_cluster.h"
#include "folds.h"
#include "ops/map.h"
#include "ops/order.h"
#include "progress.h"

/* Power iteration turns a random line toward the run's widest spread, and needs no sort. Lloyd's
 * steps start from there. */
enum { POWER_STEPS = 4, LLOYD_STEPS = 3 };

typedef struct {
    const tops_tensor *vectors;
    const offsets *runs;
    const tops_tensor *run_ids; /* for each place in the order */
} halving;

/* The runs when the children of `parents` nodes are dealt evenly into `shares` groups a parent. */
static tops_status runs_of_shares(processor *on, int64_t items, int64_t parents, int64_t branching,
                                  int64_t shares, offsets **out, tops_error *err)
{
    OWNED tops_tensor *steps = NULL, *children = NULL, *scaled = NULL, *bounds = NULL;
    TRY(ids_range(on, TOPS_INT64, parents * shares + 1, branching, &steps, err));
    TRY(ids_map_constant(IDS_DIVIDE, steps, shares, TOPS_INT64, &children, err));
    TRY(ids_map_constant(IDS_MULTIPLY, children, items, TOPS_INT64, &scaled, err));
    TRY(ids_map_constant(IDS_DIVIDE, scaled, parents * branching, TOPS_INT32, &bounds, err));
    return offsets_adopt(bounds, items, out, err);
}

tops_status cluster_runs(processor *on, int64_t items, int64_t nodes, offsets **out,
                         tops_error *err)
{
    return runs_of_shares(on, items, nodes, 1, 1, out, err);
}

/* op(each number, the reduction of its run) */
static tops_status against_run(const halving *job, tops_op op, const tops_tensor *numbers,
                               tops_reduction reduction, tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *reduced = NULL, *repeated = NULL;
    TRY(fold_segments(numbers, job->runs, reduction, (fold_options){0}, &reduced, err));
    TRY(elements_gather(reduced, job->run_ids, &repeated, err));
    return map_binary(op, numbers, repeated, out, err);
}

/* Weights with a sum of 0 and a norm of 1 in each run. Where a run's numbers are all the same they
 * may be NaN, which sorts as a tie. */
static tops_status contrast(const halving *job, const tops_tensor *numbers, tops_tensor **out,
                            tops_error *err)
{
    OWNED tops_tensor *centred = NULL;
    TRY(against_run(job, TOPS_SUBTRACT, numbers, TOPS_MEAN, &centred, err));
    return against_run(job, TOPS_DIVIDE, centred, TOPS_NORM, out, err);
}

/* Replaces `*places` with where each item lies along the weighted sum of its run. */
static tops_status project(const halving *job, const tops_tensor *order, const tops_tensor *weights,
                           tops_tensor **places, tops_error *err)
{
    const tops_tensor *x = job->vectors;
    OWNED tops_tensor *lines = NULL, *products = NULL;
    fold_options weighted = {.ids = order, .weights = weights};
    TRY(fold_segments(x, job->runs, TOPS_SUM, weighted, &lines, err));
    TRY(tensor_new(x->on, x->dtype, &order->shape, &products, err));
    TRY(RUN(x->on, dot_rows, .dst = products->data, .a = lines->data, .b = x->data,
            .dtype = x->dtype, .a_ids = tensor_ids(job->run_ids), .b_ids = tensor_ids(order),
            .count = order->count, .width = x->shape.sizes[1]));
    REPLACE(*places, products);
    return TOPS_OK;
}

/* The weights that sum each run to a line from the centre of its first half to its second's. */
static tops_status contrast_halves(const halving *job, const offsets *halves, tops_tensor **out,
                                   tops_error *err)
{
    OWNED tops_tensor *half_ids = NULL, *sides = NULL, *numbers = NULL;
    TRY(offsets_step_ids(halves, dtype_for_ids(halves->count), &half_ids, err));
    TRY(ids_map_constant(IDS_REMAINDER, half_ids, 2, TOPS_INT32, &sides, err));
    TRY(elements_convert(sides, job->vectors->dtype, &numbers, err));
    return contrast(job, numbers, out, err);
}

/* Rearranges each run of `*order` so that like items are in the same one of its two `halves`. */
static tops_status halve(const tops_tensor *vectors, const offsets *runs, const offsets *halves,
                         const tops_tensor *noise, tops_tensor **order, tops_error *err)
{
    OWNED tops_tensor *run_ids = NULL, *places = NULL, *sides = NULL;
    TRY(offsets_step_ids(runs, TOPS_INT32, &run_ids, err));
    halving job = {vectors, runs, run_ids};

    TRY(elements_gather(noise, *order, &places, err));
    for (int step = 0; step < POWER_STEPS; step++) {
        OWNED tops_tensor *weights = NULL;
        TRY(contrast(&job, places, &weights, err));
        TRY(project(&job, *order, weights, &places, err));
    }
    TRY(order_carry(places, runs, false, order, err));

    TRY(contrast_halves(&job, halves, &sides, err));
    for (int step = 0; step < LLOYD_STEPS; step++) {
        TRY(project(&job, *order, sides, &places, err));
        TRY(order_carry(places, runs, false, order, err));
    }
    return TOPS_OK;
}

/* As many as the loops of cluster_order make. */
static int64_t count_halvings(int64_t items, int64_t branching)
{
    int64_t count = 0;
    for (int64_t parents = 1; parents * branching < items; parents *= branching)
        for (int64_t shares = 2; shares / 2 < branching; shares *= 2)
            count++;
    return count;
}

tops_status cluster_order(const tops_tensor *vectors, int64_t branching, tops_random random,
                          tops_tensor **out, tops_error *err)
{
    processor *on = vectors->on;
    int64_t items = vectors->shape.sizes[0];
    OWNED tops_tensor *noise = NULL, *order = NULL;
    OWNED offsets *runs = NULL;
    TRY(tops_tensor_rand(SHAPE(items), &random, vectors->dtype, tops_tensor_device(vectors), &noise,
                         err));
    TRY(ids_range(on, TOPS_INT32, items, 1, &order, err));
    TRY(cluster_runs(on, items, 1, &runs, err));

    int64_t halved = 0, halvings = count_halvings(items, branching);
    /* Once each item can have a child to itself, there is nothing to choose. */
    for (int64_t parents = 1; parents * branching < items; parents *= branching) {
        for (int64_t shares = 2; shares / 2 < branching; shares *= 2) {
            OWNED offsets *halves = NULL;
            TRY(runs_of_shares(on, items, parents, branching, shares, &halves, err));
            TRY(halve(vectors, runs, halves, noise, &order, err));
            REPLACE(runs, halves);
            progress_report(++halved, halvings);
        }
        OWNED offsets *children = NULL;
        TRY(cluster_runs(on, items, parents * branching, &children, err));
        REPLACE(runs, children);
    }
    return GIVE(out, order);
}
