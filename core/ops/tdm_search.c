/* Beam search by the inner product. */
#include "ops/tdm_search.h"
#include "ops/order.h"

tops_status search_choose_beam(const tops_tree_index *index, const tops_search_options *options,
                               int64_t *beam, int64_t *widest, tops_error *err)
{
    REQUIRE(options->k >= 1, "k must be 1 or more, got %" PRId64, options->k);
    REQUIRE(options->beam >= options->k, "beam must be at least k = %" PRId64 ", got %" PRId64,
            options->k, options->beam);
    TRY(offsets_longest(index->layers, widest, err));
    /* Branches without items can make a layer wider than the items, and must not crowd them out. */
    *beam = options->beam >= index->items->count ? *widest : least(options->beam, *widest);
    return TOPS_OK;
}

tops_status search_rank_excluded(const tops_tree_index *index, const tops_ragged *exclude,
                                 int64_t queries, tops_tensor **out, tops_error *err)
{
    processor *on = index->items->on;
    REQUIRE(exclude->levels == 1 && exclude->values->shape.ndim == 1 &&
                exclude->values->dtype != TOPS_BOOL,
            "exclude must have one level of item ids, got %s of %s",
            COUNTED(exclude->levels, "level"), tensor_phrase(exclude->values).text);
    REQUIRE(exclude->level[0]->count == queries,
            "exclude must have as many sequences as there are queries, %" PRId64 ", got %" PRId64,
            queries, exclude->level[0]->count);

    OWNED tops_tensor *ids = NULL, *places = NULL, *is_item = NULL, *wide = NULL, *ranks = NULL;
    TRY(ids_accept(exclude->values, "exclude", on, &ids, err));
    TRY(tensor_new(on, TOPS_INT64, &ids->shape, &places, err));
    TRY(tensor_new(on, TOPS_BOOL, &ids->shape, &is_item, err));
    TRY(RUN(on, search_ranks, .places = (int64_t *)places->data, .found = (uint8_t *)is_item->data,
            .sorted = {index->items->data, TOPS_INT64}, .sorted_count = index->items->count,
            .wanted = {ids->data, ids->dtype}, .count = ids->count));
    tops_operand choice[] = {{.tensor = is_item}, {.tensor = places}, {.number.integer = NONE}};
    TRY(tops_tensor_map(TOPS_WHERE, choice, &wide, err));
    TRY(elements_as(wide, TOPS_INT32, &ranks, err));
    return order_values(ranks, exclude->level[0], false, out, err);
}

/* The part of the job that the tree and the options settle. */
static tops_status plan_search(const tops_tree_index *index, const tops_search_options *options,
                               search_beam_job *job, tops_error *err)
{
    int64_t beam, widest, branching = index->links->shape.sizes[1];
    TRY(search_choose_beam(index, options, &beam, &widest, err));
    int64_t reached = greatest(beam * branching, index->top_links->count);
    int64_t kept = least(options->k, index->items->count);
    REQUIRE(greatest(reached, kept) <= MAX_BEAM_SIZE,
            "a query may reach at most %d nodes in a layer, but beam = %" PRId64
            " reaches %" PRId64,
            MAX_BEAM_SIZE, options->beam, greatest(reached, kept));
    int64_t width = index->vectors->shape.sizes[1];
    REQUIRE(width <= MAX_BEAM_SIZE, "vectors may have at most %d features, got %" PRId64,
            MAX_BEAM_SIZE, width);
    *job = (search_beam_job){.vectors = index->vectors->data,
                             .dtype = index->vectors->dtype,
                             .width = (int32_t)width,
                             .k = options->k,
                             .top_links = (const int32_t *)index->top_links->data,
                             .links = (const int32_t *)index->links->data,
                             .item_ranks = (const int32_t *)index->item_ranks->data,
                             .items = (const int64_t *)index->items->data,
                             .top_count = (int32_t)index->top_links->count,
                             .branching = (int32_t)branching,
                             .beam = (int32_t)beam,
                             .capacity = (int32_t)least(reached, widest),
                             .kept = (int32_t)kept};
    return TOPS_OK;
}

tops_status tops_tree_index_search(const tops_tree_index *index, const tops_tensor *queries,
                                   const tops_search_options *options, tops_tensor **items,
                                   tops_tensor **scores, tops_error *err)
{
    processor *on = index->vectors->on;
    search_beam_job job;
    TRY(plan_search(index, options, &job, err));
    TRY(tensor_check_on(queries, "queries", on, err));
    REQUIRE(queries->shape.ndim == 2 && queries->shape.sizes[1] == job.width &&
                !dtype_is_complex(queries->dtype),
            "queries must be real and [Q, %d], the width of the index's vectors, got %s", job.width,
            tensor_phrase(queries).text);
    job.query_count = queries->shape.sizes[0];

    OWNED tops_tensor *excluded = NULL, *numbers = NULL, *found = NULL, *found_scores = NULL;
    if (options->exclude) {
        TRY(search_rank_excluded(index, options->exclude, job.query_count, &excluded, err));
        job.excluded = (const int32_t *)excluded->data;
        job.excluded_bounds = tensor_ids(options->exclude->level[0]->bounds);
    }
    TRY(elements_aligned(queries, job.dtype, &numbers, err));
    TRY(tensor_new(on, TOPS_INT64, SHAPE(job.query_count, job.k), &found, err));
    TRY(tensor_new(on, job.dtype, &found->shape, &found_scores, err));
    job.queries = numbers->data;
    job.found = (int64_t *)found->data;
    job.scores = found_scores->data;
    TRY(on->backend->search_beam(on, &job, err));
    *items = MOVE(found);
    return GIVE(scores, found_scores);
}
