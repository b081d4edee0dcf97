/* search_beam. A thread takes a query all the way down, and asks for rows ahead of their turn. */
#include "cpu/bytes.h"
#include "cpu/primitives.h"

#include <stdlib.h>

/* A sum has a lane for each number of a vector whose size is the same with any instructions. */
enum { VECTOR_BYTES = 32, AHEAD = 32, FETCHED_BYTES = 512, ID_BITS = 32 };

/* A cost above an id. No two entries of a list are equal, and the lower is the better. */
typedef unsigned __int128 entry;

typedef struct {
    const search_beam_job *job;
    char *memory;
    int64_t worker_bytes;
} search_plan;

typedef struct {
    int32_t *links;        /* to the nodes of a layer */
    entry *inner, *leaves; /* the best leaves of earlier layers come first */
    entry *spare;          /* as many as the leaves */
    int64_t link_count, inner_count, leaf_count;
} descent;

#define DEFINE_DOT(name, type)                                                                     \
    INLINE type name(const void *query, const void *row, int64_t width)                            \
    {                                                                                              \
        typedef __typeof__(type) number;                                                           \
        enum { LANES = VECTOR_BYTES / sizeof(number), HALF = LANES / 2 };                          \
        const number *a = query, *b = row;                                                         \
        number __attribute__((vector_size(VECTOR_BYTES))) x, y, sums = {0};                        \
        number __attribute__((vector_size(VECTOR_BYTES / 2))) halves[2];                           \
        int64_t i = 0;                                                                             \
        for (; i + LANES <= width; i += LANES) {                                                   \
            memcpy(&x, a + i, sizeof x);                                                           \
            memcpy(&y, b + i, sizeof y);                                                           \
            sums += x * y;                                                                         \
        }                                                                                          \
        memcpy(halves, &sums, sizeof sums);                                                        \
        halves[0] += halves[1];                                                                    \
        number total = halves[0][0];                                                               \
        for (int lane = 1; lane < HALF; lane++)                                                    \
            total += halves[0][lane];                                                              \
        for (; i < width; i++)                                                                     \
            total += a[i] * b[i];                                                                  \
        return total;                                                                              \
    }

DEFINE_DOT(dot_float32, float)
DEFINE_DOT(dot_float64, double)

INLINE void fetch_node(const search_beam_job *job, int32_t link, int64_t row_bytes)
{
    const char *row = (const char *)job->vectors + abs(link) * row_bytes;
    const char *end = row + least(row_bytes, FETCHED_BYTES);
    for (row -= (uintptr_t)row % CACHE_LINE; row < end; row += CACHE_LINE)
        prefetch_scattered(row);
    prefetch_scattered(link < 0 ? job->item_ranks - link
                                : job->links + link * (int64_t)job->branching);
}

INLINE void score_layer(bool is_wide, const search_beam_job *job, int64_t query, descent *d)
{
    int64_t row_bytes = (int64_t)job->width * (is_wide ? 8 : 4);
    const char *numbers = (const char *)job->queries + query * row_bytes;
    for (int64_t i = 0; i < least(AHEAD, d->link_count); i++)
        fetch_node(job, d->links[i], row_bytes);
    d->inner_count = 0;
    for (int64_t i = 0; i < d->link_count; i++) {
        if (i + AHEAD < d->link_count)
            fetch_node(job, d->links[i + AHEAD], row_bytes);
        int32_t node = abs(d->links[i]);
        const char *row = (const char *)job->vectors + node * row_bytes;
        entry cost = is_wide ? cost_of_float64(dot_float64(numbers, row, job->width))
                             : cost_of_float32(dot_float32(numbers, row, job->width));
        if (d->links[i] > 0)
            d->inner[d->inner_count++] = cost << ID_BITS | (uint32_t)node;
        else if (!beam_excludes(job, query, job->item_ranks[node]))
            d->leaves[d->leaf_count++] = cost << ID_BITS | (uint32_t)job->item_ranks[node];
    }
}

/* Moves the entries that are better than the one at `pivot` before it, and gives its new place.
 * The rest wait in `spare`, since a swap would read what it had just written, and stall. */
INLINE int64_t partition(entry *list, entry *spare, range part, int64_t pivot)
{
    entry bound = list[pivot];
    int64_t last = part.end - 1, place = part.begin;
    list[pivot] = list[last];
    for (int64_t i = part.begin; i < last; i++) {
        entry next = list[i];
        list[place] = spare[i - place] = next;
        place += next < bound;
    }
    list[place] = bound;
    memcpy(list + place + 1, spare, (size_t)(last - place) * sizeof(entry));
    return place;
}

/* Moves the best entries, up to `limit` of them, to the front, and gives their number. Pivots are
 * scattered by a linear congruence, so that no usual order is a slow one. */
static int64_t keep_best(entry *list, entry *spare, int64_t count, int64_t limit)
{
    range open = {0, count};
    for (uint32_t draw = 1; open.begin < limit && limit < open.end;) {
        draw = draw * 1664525 + 1013904223;
        int64_t place = partition(list, spare, open, open.begin + (draw * range_size(open) >> 32));
        if (place < limit)
            open.begin = place + 1;
        else
            open.end = place;
    }
    return least(count, limit);
}

INLINE void follow_links(const search_beam_job *job, descent *d)
{
    d->link_count = 0;
    for (int64_t i = 0; i < d->inner_count; i++) {
        const int32_t *links = job->links + (int32_t)d->inner[i] * (int64_t)job->branching;
        for (int32_t slot = 0; slot < job->branching; slot++)
            if (links[slot] != 0)
                d->links[d->link_count++] = links[slot];
    }
}

static int compare_entries(const void *a, const void *b)
{
    entry first = *(const entry *)a, second = *(const entry *)b;
    return (first > second) - (first < second);
}

INLINE void descend(const search_beam_job *job, int64_t query, descent d)
{
    for (; d.link_count < job->top_count; d.link_count++)
        d.links[d.link_count] = job->top_links[d.link_count];
    while (d.link_count > 0) {
        WITH_FLAG(score_layer, job->dtype == TOPS_FLOAT64, job, query, &d);
        d.leaf_count = keep_best(d.leaves, d.spare, d.leaf_count, job->kept);
        d.inner_count = keep_best(d.inner, d.spare, d.inner_count, job->beam);
        follow_links(job, &d);
    }
    qsort(d.leaves, (size_t)d.leaf_count, sizeof(entry), compare_entries);
    for (int64_t i = 0; i < job->k; i++) {
        entry found = i < d.leaf_count ? d.leaves[i] : (entry)highest_cost(job->dtype) << ID_BITS;
        beam_report(job, query * job->k + i, (uint64_t)(found >> ID_BITS), (int32_t)found);
    }
}

INLINE void search_tile(const void *context, tile part)
{
    const search_plan *plan = context;
    const search_beam_job job = *plan->job;
    descent start = {.inner = (entry *)(plan->memory + part.worker * plan->worker_bytes)};
    start.leaves = start.inner + job.capacity;
    start.spare = start.leaves + job.capacity + job.kept;
    start.links = (int32_t *)(start.spare + job.capacity + job.kept);
    for (int64_t query = part.rows.begin; query < part.rows.end; query++)
        descend(&job, query, start);
}
VECTORISED(search_tile);

CPU_PRIMITIVE(search_beam)
{
    int64_t entries = 3 * (int64_t)job->capacity + 2 * (int64_t)job->kept;
    int64_t bytes = entries * (int64_t)sizeof(entry) + job->capacity * (int64_t)sizeof(int32_t);
    int64_t row_bytes = (int64_t)job->width * tops_dtype_bytes(job->dtype);
    tiling grid = tile_items(job->query_count, job->capacity * (row_bytes + CACHE_LINE));
    grid.threads = (int)least(grid.threads, job->query_count);

    SCRATCH lists = {0};
    search_plan plan = {job, .worker_bytes = divide_up(bytes, CACHE_LINE) * CACHE_LINE};
    TRY(scratch_new(on, grid.threads * plan.worker_bytes, &lists, err));
    plan.memory = lists.data;
    run_tiles(grid, BEST(search_tile), &plan);
    return TOPS_OK;
}
