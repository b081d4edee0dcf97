/* Beam search down a retrieval tree. */
#ifndef TOPS_PRIMITIVES_BEAM_H
#define TOPS_PRIMITIVES_BEAM_H

#include "primitives/order.h"

/* For each query, scores a layer's nodes by the inner product, and goes on to the children of the
 * `beam` best inner nodes. Of all the leaves that it scores, the k best are written in order, and
 * then NONE and -inf. NaN is the worst score, and ties go to the lower node or item.
 *
 * Links and the ranks of items are as in ops/tree_index.h. The numbers are float32 or float64, at
 * multiples of 16 bytes. `width`, `capacity`, `kept` and beam x branching are at most
 * MAX_BEAM_SIZE. */
typedef struct {
    int64_t *found; /* [query_count, k], as is `scores` */
    void *scores;
    const void *queries, *vectors;
    tops_dtype dtype;
    int64_t query_count, k;
    int32_t width;

    const int32_t *top_links, *links, *item_ranks;
    const int64_t *items;
    int32_t top_count, branching;

    int32_t beam;
    int32_t capacity; /* the most nodes that a query can reach in one layer */
    int32_t kept;     /* the lesser of k and the number of items */

    /* If there are any, the rising ranks of the items that each query must not find. */
    const int32_t *excluded;
    id_array excluded_bounds;
} search_beam_job;

enum { MAX_BEAM_SIZE = 1 << 29 };

PORTABLE bool beam_excludes(const search_beam_job *job, int64_t query, int32_t item_rank)
{
    if (!job->excluded)
        return false;
    int64_t first = id_at(job->excluded_bounds, query);
    int64_t last = id_at(job->excluded_bounds, query + 1) - 1;
    id_array ranks = {(void *)job->excluded, false};
    return first <= last &&
           job->excluded[segment_holding(ranks, first, last, item_rank)] == item_rank;
}

/* A score's cost is an unsigned integer of as many bits, which is lower for a better score. The
 * highest cost is that of no score, and marks an excluded item. */

PORTABLE uint32_t cost_of_float32(float score)
{
    int32_t bits;
    memcpy(&bits, &score, sizeof bits);
    return (uint32_t)float_rank(bits, 32, 23, true) ^ (uint32_t)1 << 31;
}

PORTABLE uint64_t cost_of_float64(double score)
{
    int64_t bits;
    memcpy(&bits, &score, sizeof bits);
    return (uint64_t)float_rank(bits, 64, 52, true) ^ (uint64_t)1 << 63;
}

PORTABLE uint64_t highest_cost(tops_dtype dtype)
{
    return dtype == TOPS_FLOAT32 ? UINT32_MAX : UINT64_MAX;
}

PORTABLE double score_of_cost(uint64_t cost, tops_dtype dtype)
{
    uint64_t of_zero = highest_cost(dtype) / 2 + 1;
    uint64_t wide_bits = cost > of_zero ? cost - of_zero : of_zero - cost;
    uint32_t narrow_bits = (uint32_t)wide_bits;
    double wide;
    float narrow;
    memcpy(&wide, &wide_bits, sizeof wide);
    memcpy(&narrow, &narrow_bits, sizeof narrow);
    double size = dtype == TOPS_FLOAT32 ? narrow : wide;
    return cost > of_zero && size > 0 ? -size : size;
}

/* Writes one place of the results. */
PORTABLE void beam_report(const search_beam_job *job, int64_t at, uint64_t cost, int32_t item_rank)
{
    bool is_none = cost == highest_cost(job->dtype);
    double score = is_none ? -(double)INFINITY : score_of_cost(cost, job->dtype);
    job->found[at] = is_none ? (int64_t)NONE : job->items[item_rank];
    if (job->dtype == TOPS_FLOAT32)
        ((float *)job->scores)[at] = (float)score;
    else
        ((double *)job->scores)[at] = score;
}

#endif
