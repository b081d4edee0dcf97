/* Beam search by the caller's scores, a layer at a time. Each tensor here has a row a query. */
#include "ops/map.h"
#include "ops/order.h"
#include "ops/tdm_search.h"

#include <math.h>

struct tops_descent {
    object header;
    tops_tree_index *index;
    int64_t k, beam;
    tops_tensor *excluded;      /* the rising pair_keys of queries and items, or NULL */
    tops_tensor *links, *nodes; /* of the layer to score, or NULL */
    tops_tensor *best_ranks;    /* of the best items so far, in order, and then NONE */
    tops_tensor *best_scores;
};

static void descent_clear(void *self)
{
    tops_descent *d = self;
    const void *held[] = {d->index, d->excluded, d->links, d->nodes, d->best_ranks, d->best_scores};
    for (size_t i = 0; i < sizeof held / sizeof *held; i++)
        tops_release(held[i]);
}

/* ---- Steps over rows ---- */

static tops_status keep_where(const tops_tensor *mask, const tops_tensor *x, tops_scalar otherwise,
                              tops_tensor **out, tops_error *err)
{
    tops_operand choice[] = {{.tensor = mask}, {.tensor = x}, {.number = otherwise}};
    return tops_tensor_map(TOPS_WHERE, choice, out, err);
}

/* The most ids other than NONE that any row has. */
static tops_status count_fullest(const tops_tensor *ids, int64_t *count, tops_error *err)
{
    OWNED tops_tensor *is_there = NULL, *counts = NULL;
    id_summary summary;
    TRY(map_number(TOPS_NE, ids, integer_scalar(NONE), &is_there, err));
    TRY(tops_tensor_reduce(is_there, TOPS_SUM, &(int){1}, false, &counts, err));
    TRY(ids_summarize(counts, 0, INT64_MAX, &summary, err));
    *count = greatest(summary.largest, 0);
    return TOPS_OK;
}

/* Integers that are larger for a better score, and least where the id is NONE. */
static tops_status merits_of(const tops_tensor *ids, const tops_tensor *scores, tops_tensor **out,
                             tops_error *err)
{
    OWNED tops_tensor *ranks = NULL, *rows = NULL, *merits = NULL, *is_there = NULL;
    TRY(order_ranks(scores, true, &ranks, err));
    TRY(tensor_view(ranks, 0, ranks->dtype, &scores->shape, &rows, err));
    TRY(ids_map_constant(IDS_MULTIPLY, rows, -1, rows->dtype, &merits, err));
    TRY(map_number(TOPS_NE, ids, integer_scalar(NONE), &is_there, err));
    int64_t lowest = rows->dtype == TOPS_INT64 ? INT64_MIN : INT32_MIN;
    return keep_where(is_there, merits, integer_scalar(lowest), out, err);
}

/* The `count` best of each row, in order. Sorting by id first settles the ties. */
static tops_status choose_best(const tops_tensor *ids, const tops_tensor *scores, int64_t count,
                               tops_tensor **best_ids, tops_tensor **best_scores, tops_error *err)
{
    OWNED tops_tensor *by_id = NULL, *rising = NULL, *their_scores = NULL;
    OWNED tops_tensor *merits = NULL, *best_merits = NULL, *places = NULL;
    TRY(tops_tensor_argsort(ids, 1, false, &by_id, err));
    TRY(tops_tensor_take_along(ids, by_id, 1, &rising, err));
    TRY(tops_tensor_take_along(scores, by_id, 1, &their_scores, err));
    TRY(merits_of(rising, their_scores, &merits, err));
    TRY(tops_tensor_topk(merits, count, 1, &best_merits, &places, err));
    TRY(tops_tensor_take_along(rising, places, 1, best_ids, err));
    return tops_tensor_take_along(their_scores, places, 1, best_scores, err);
}

/* a and b side by side, in a dtype that holds both. */
static tops_status join(const tops_tensor *a, const tops_tensor *b, tops_tensor **out,
                        tops_error *err)
{
    OWNED tops_tensor *left = NULL, *right = NULL;
    TRY(elements_as(a, dtype_promote(a->dtype, b->dtype), &left, err));
    TRY(elements_as(b, left->dtype, &right, err));
    return tops_tensor_concat((const tops_tensor *[]){left, right}, 2, 1, out, err);
}

/* ---- Excluded items ---- */

/* One number for a query and an item's rank, or NONE. */
static tops_status pair_keys(const tops_descent *d, const tops_tensor *queries,
                             const tops_tensor *ranks, tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *firsts = NULL;
    TRY(ids_map_constant(IDS_MULTIPLY, queries, d->index->items->count + 1, TOPS_INT64, &firsts,
                         err));
    return map_binary(TOPS_ADD, firsts, ranks, out, err);
}

static tops_status note_excluded(tops_descent *d, const tops_ragged *exclude, int64_t queries,
                                 tops_error *err)
{
    OWNED tops_tensor *ranks = NULL, *owners = NULL;
    TRY(search_rank_excluded(d->index, exclude, queries, &ranks, err));
    TRY(offsets_step_ids(exclude->level[0], TOPS_INT64, &owners, err));
    return pair_keys(d, owners, ranks, &d->excluded, err);
}

/* The rank of each node's item; NONE if it has none, or that is excluded. */
static tops_status rank_leaves(const tops_descent *d, tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *ranks = NULL, *queries = NULL, *column = NULL, *keys = NULL, *barred = NULL;
    processor *on = d->nodes->on;
    TRY(tops_tensor_take(d->index->item_ranks, d->nodes, 0, NULL, &ranks, err));
    if (!d->excluded)
        return GIVE(out, ranks);
    TRY(ids_range(on, TOPS_INT64, ranks->shape.sizes[0], 1, &queries, err));
    TRY(tops_tensor_unsqueeze(queries, 1, &column, err));
    TRY(pair_keys(d, column, ranks, &keys, err));
    TRY(tensor_new(on, TOPS_BOOL, &keys->shape, &barred, err));
    TRY(RUN(on, search_ranks, .found = (uint8_t *)barred->data,
            .sorted = {d->excluded->data, TOPS_INT64}, .sorted_count = d->excluded->count,
            .wanted = {keys->data, TOPS_INT64}, .count = keys->count));
    tops_operand choice[] = {{.tensor = barred}, {.number.integer = NONE}, {.tensor = ranks}};
    return tops_tensor_map(TOPS_WHERE, choice, out, err);
}

/* ---- From layer to layer ---- */

/* Makes these links the layer to score, unless they lead nowhere. */
static tops_status arrive(tops_descent *d, const tops_tensor *links, tops_error *err)
{
    OWNED tops_tensor *nodes = NULL;
    id_summary summary;
    TRY(ids_summarize(links, 0, 0, &summary, err));
    if (summary.first_outside == NONE)
        return TOPS_OK;
    TRY(map_unary(TOPS_ABS, links, &nodes, err));
    TRY(elements_convert(nodes, TOPS_INT64, &d->nodes, err));
    d->nodes->read_only = true;
    return SHARE(&d->links, links);
}

static tops_status admit_leaves(const tops_descent *d, const tops_tensor *scores,
                                tops_descent *next, tops_error *err)
{
    OWNED tops_tensor *ranks = NULL, *all_ranks = NULL, *all_scores = NULL;
    int64_t leaves, held = d->best_ranks->shape.sizes[1];
    TRY(rank_leaves(d, &ranks, err));
    TRY(count_fullest(ranks, &leaves, err));
    if (leaves == 0) {
        next->best_ranks = tops_retain(d->best_ranks);
        return elements_as(d->best_scores, dtype_promote(d->best_scores->dtype, scores->dtype),
                           &next->best_scores, err);
    }
    TRY(join(d->best_ranks, ranks, &all_ranks, err));
    TRY(join(d->best_scores, scores, &all_scores, err));
    return choose_best(all_ranks, all_scores, least(held + leaves, d->k), &next->best_ranks,
                       &next->best_scores, err);
}

static tops_status follow_best(const tops_descent *d, const tops_tensor *scores, tops_descent *next,
                               tops_error *err)
{
    OWNED tops_tensor *is_inner = NULL, *inner = NULL, *parents = NULL, *their_scores = NULL;
    OWNED tops_tensor *children = NULL, *links = NULL;
    int64_t count;
    TRY(map_number(TOPS_GT, d->links, integer_scalar(0), &is_inner, err));
    TRY(keep_where(is_inner, d->links, integer_scalar(NONE), &inner, err));
    TRY(count_fullest(inner, &count, err));
    if (count == 0)
        return TOPS_OK;
    TRY(choose_best(inner, scores, least(count, d->beam), &parents, &their_scores, err));
    TRY(tops_tensor_take(d->index->links, parents, 0, &(tops_scalar){0}, &children, err));
    TRY(tops_tensor_reshape(children, SHAPE(scores->shape.sizes[0], -1), &links, err));
    return arrive(next, links, err);
}

tops_status tops_descent_start(const tops_tree_index *index, int64_t queries,
                               const tops_search_options *options, tops_descent **out,
                               tops_error *err)
{
    processor *on = index->links->on;
    OWNED tops_descent *d = NULL;
    OWNED tops_tensor *links = NULL;
    int64_t widest;
    TRY(object_new(sizeof *d, descent_clear, &d, err));
    d->index = tops_retain(index);
    d->k = options->k;
    TRY(search_choose_beam(index, options, &d->beam, &widest, err));
    TRY(tensor_new(on, TOPS_INT32, SHAPE(queries, 0), &d->best_ranks, err));
    TRY(tensor_new(on, TOPS_FLOAT32, SHAPE(queries, 0), &d->best_scores, err));
    if (options->exclude)
        TRY(note_excluded(d, options->exclude, queries, err));
    TRY(tensor_new(on, TOPS_INT32, SHAPE(queries, index->top_links->count), &links, err));
    TRY(elements_broadcast(links, index->top_links, "the top nodes", err));
    TRY(arrive(d, links, err));
    return GIVE(out, d);
}

const tops_tensor *tops_descent_nodes(const tops_descent *descent)
{
    return descent->nodes;
}

tops_status tops_descent_step(const tops_descent *descent, const tops_tensor *scores,
                              tops_descent **out, tops_error *err)
{
    const tops_tensor *nodes = descent->nodes;
    REQUIRE(nodes, "the descent is past its last layer");
    TRY(tensor_check_on(scores, "the result of score", nodes->on, err));
    REQUIRE(shape_equal(&scores->shape, &nodes->shape) && !dtype_is_complex(scores->dtype),
            "score must give real numbers in the shape of its nodes, %s, got %s",
            shape_phrase(&nodes->shape).text, tensor_phrase(scores).text);

    OWNED tops_descent *next = NULL;
    OWNED tops_tensor *numbers = NULL;
    TRY(elements_as(scores, tree_index_dtype(scores->dtype), &numbers, err));
    TRY(object_new(sizeof *next, descent_clear, &next, err));
    next->index = tops_retain(descent->index);
    next->k = descent->k;
    next->beam = descent->beam;
    next->excluded = tops_retain(descent->excluded);
    TRY(admit_leaves(descent, numbers, next, err));
    TRY(follow_best(descent, numbers, next, err));
    return GIVE(out, next);
}

/* x with `filler` added to each row, up to k columns. */
static tops_status fill_up(const tops_tensor *x, int64_t k, tops_scalar filler, tops_tensor **out,
                           tops_error *err)
{
    OWNED tops_tensor *rest = NULL;
    const int64_t *sizes = x->shape.sizes;
    TRY(elements_full(x->on, x->dtype, SHAPE(sizes[0], k - sizes[1]), filler, &rest, err));
    return join(x, rest, out, err);
}

tops_status tops_descent_results(const tops_descent *descent, tops_tensor **items,
                                 tops_tensor **scores, tops_error *err)
{
    OWNED tops_tensor *ranks = NULL, *all_scores = NULL, *found = NULL, *is_found = NULL;
    tops_scalar none = integer_scalar(NONE), worst = {TOPS_SCALAR_REAL, .real = -INFINITY};
    TRY(fill_up(descent->best_ranks, descent->k, none, &ranks, err));
    TRY(fill_up(descent->best_scores, descent->k, worst, &all_scores, err));
    TRY(tops_tensor_take(descent->index->items, ranks, 0, &none, &found, err));
    TRY(map_number(TOPS_NE, ranks, integer_scalar(NONE), &is_found, err));
    TRY(keep_where(is_found, all_scores, worst, scores, err));
    return GIVE(items, found);
}
