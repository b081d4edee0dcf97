/* A forest from a list of edges, or from a padded batch of lists. One list is a batch of one. */
#include "ops/forest.h"
#include "selection.h"
#include "words.h"

enum { PARENT, CHILD };

/* The rows of a batch that are not padding. */
typedef struct {
    object header;
    processor *on;
    bool batched;
    int base;
    int64_t samples, rows_each;
    tops_tensor *rows;      /* each edge's row, counting on through the samples */
    tops_tensor *sample_of; /* each edge's sample */
    tops_tensor *ends[2];   /* its parent and its child, as given */
    offsets *nodes;         /* the nodes of each sample */
} edge_list;

static void edge_list_clear(void *self)
{
    edge_list *list = self;
    tops_release(list->rows);
    tops_release(list->sample_of);
    tops_release(list->ends[PARENT]);
    tops_release(list->ends[CHILD]);
    tops_release(list->nodes);
}

static tops_status drop_padding(edge_list *list, const tops_tensor *ids, tops_error *err)
{
    int64_t count = ids->count / 2;
    OWNED tops_tensor *is_edge = NULL, *pairs = NULL, *edges = NULL;
    TRY(elements_full(list->on, TOPS_INT32, SHAPE(count), integer_scalar(1), &is_edge, err));
    for (int end = PARENT; list->base == 1 && end <= CHILD; end++) {
        OWNED tops_tensor *column = NULL, *is_id = NULL, *both = NULL;
        TRY(elements_strided(ids, SHAPE(count), end, (int64_t[]){2}, &column, err));
        TRY(ids_map_constant(IDS_UNEQUAL, column, 0, TOPS_INT32, &is_id, err));
        TRY(ids_map(IDS_LEAST, is_edge, is_id, TOPS_INT32, &both, err));
        REPLACE(is_edge, both);
    }
    TRY(selection_positions(is_edge, dtype_for_ids(count), &list->rows, err));
    TRY(tensor_view(ids, 0, ids->dtype, SHAPE(count, 2), &pairs, err));
    TRY(elements_gather(pairs, list->rows, &edges, err));
    for (int end = PARENT; end <= CHILD; end++)
        TRY(elements_strided(edges, &list->rows->shape, end, (int64_t[]){2}, &list->ends[end],
                             err));
    return ids_map_constant(IDS_DIVIDE, list->rows, list->rows_each, list->rows->dtype,
                            &list->sample_of, err);
}

static tops_status default_counts(const edge_list *list, tops_tensor **out, tops_error *err)
{
    if (list->batched) {
        OWNED tops_tensor *edges = NULL;
        TRY(ids_count(list->sample_of, list->samples, &edges, err));
        return ids_map_constant(IDS_ADD, edges, 1, TOPS_INT64, out, err);
    }
    int64_t largest = list->base - 1;
    for (int end = PARENT; end <= CHILD; end++) {
        id_summary summary;
        TRY(ids_summarize(list->ends[end], 0, INT64_MAX, &summary, err));
        largest = greatest(largest, summary.largest);
    }
    return elements_full(list->on, TOPS_INT64, SHAPE(1),
                         integer_scalar(size_holding(largest - list->base)), out, err);
}

static tops_status count_nodes(edge_list *list, const tops_tensor *nodes, tops_error *err)
{
    OWNED tops_tensor *counts = NULL;
    if (nodes) {
        REQUIRE(nodes->shape.ndim <= 1 && nodes->count == list->samples,
                "nodes must hold %s%s, got %s", COUNTED(list->samples, "count"),
                list->batched ? ", one a sample" : "", tensor_phrase(nodes).text);
        TRY(tensor_view(nodes, 0, nodes->dtype, SHAPE(list->samples), &counts, err));
    } else {
        TRY(default_counts(list, &counts, err));
    }
    return offsets_from_lengths(counts, "nodes", list->on, NONE, TOPS_INDEX_DEFAULT, &list->nodes,
                                err);
}

/* "edge 3", or in a batch "edge 3 of sample 1". */
static tops_status edge_phrase(const edge_list *list, int64_t edge, phrase *said, tops_error *err)
{
    int64_t row;
    TRY(ids_read(list->on, tensor_ids(list->rows), edge, &row, err));
    int at = snprintf(said->text, sizeof said->text, "edge %" PRId64, row % list->rows_each);
    if (list->batched)
        (void)snprintf(said->text + at, sizeof said->text - at, " of sample %" PRId64,
                       row / list->rows_each);
    return TOPS_OK;
}

static tops_status refuse_end(const edge_list *list, int end, const tops_tensor *limits,
                              int64_t edge, tops_error *err)
{
    phrase where;
    int64_t id, nodes;
    TRY(edge_phrase(list, edge, &where, err));
    TRY(ids_read(list->on, tensor_ids(list->ends[end]), edge, &id, err));
    TRY(ids_read(list->on, tensor_ids(limits), edge, &nodes, err));
    return FAIL(TOPS_BAD_ARGUMENT,
                "%s names node %" PRId64 ", out of range for %s; ids count from %d", where.text, id,
                COUNTED(nodes, "node"), list->base);
}

/* Checks one end of every edge against its sample, and numbers the samples on from each other. */
static tops_status number_end(const edge_list *list, int end, tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *counts = NULL, *limits = NULL, *ids = NULL, *room = NULL, *firsts = NULL;
    TRY(offsets_lengths(list->nodes, TOPS_INT64, &counts, err));
    TRY(elements_gather(counts, list->sample_of, &limits, err));
    TRY(ids_map_constant(IDS_SUBTRACT, list->ends[end], list->base, TOPS_INT64, &ids, err));
    TRY(ids_map(IDS_SUBTRACT, limits, ids, TOPS_INT64, &room, err));
    id_summary summary;
    TRY(ids_summarize(ids, 0, INT64_MAX, &summary, err));
    if (summary.first_outside == NONE)
        TRY(ids_summarize(room, 1, INT64_MAX, &summary, err));
    if (summary.first_outside != NONE)
        return refuse_end(list, end, limits, summary.first_outside, err);
    TRY(elements_gather(list->nodes->bounds, list->sample_of, &firsts, err));
    return ids_map(IDS_ADD, ids, firsts, firsts->dtype, out, err);
}

static tops_status check_one_parent(const edge_list *list, const tops_tensor *children,
                                    tops_error *err)
{
    OWNED tops_tensor *by_node = NULL, *by_edge = NULL;
    id_summary summary;
    TRY(ids_count(children, list->nodes->total, &by_node, err));
    TRY(elements_gather(by_node, children, &by_edge, err));
    TRY(ids_summarize(by_edge, 1, 1, &summary, err));
    int64_t edge = summary.first_outside, child, parents;
    if (edge == NONE)
        return TOPS_OK;
    phrase where;
    TRY(edge_phrase(list, edge, &where, err));
    TRY(ids_read(list->on, tensor_ids(list->ends[CHILD]), edge, &child, err));
    TRY(ids_read(list->on, tensor_ids(by_edge), edge, &parents, err));
    return FAIL(TOPS_BAD_ARGUMENT,
                "node %" PRId64 " has a second parent: %" PRId64 " edges lead to it, from %s on",
                child, parents, where.text);
}

tops_status tops_forest_from_edges(const tops_tensor *edges, const tops_tensor *nodes, int base,
                                   tops_index_dtype index_dtype, tops_forest **out, tops_error *err)
{
    const tops_shape *shape = &edges->shape;
    bool batched = shape->ndim == 3, is_empty_list = shape->ndim == 1 && edges->count == 0;
    REQUIRE(is_empty_list || ((shape->ndim == 2 || batched) && shape->sizes[shape->ndim - 1] == 2),
            "edges must be [E, 2] or a batch [B, E, 2], got %s", tensor_phrase(edges).text);
    TRY(ids_check_base(base, err));

    OWNED edge_list *list = NULL;
    OWNED tops_tensor *ids = NULL, *parents = NULL, *children = NULL;
    TRY(object_new(sizeof *list, edge_list_clear, &list, err));
    list->on = edges->on;
    list->batched = batched;
    list->base = base;
    list->samples = batched ? shape->sizes[0] : 1;
    list->rows_each = shape->sizes[batched];
    TRY(ids_accept(edges, "edges", edges->on, &ids, err));
    TRY(drop_padding(list, ids, err));
    TRY(count_nodes(list, nodes, err));
    TRY(number_end(list, PARENT, &parents, err));
    TRY(number_end(list, CHILD, &children, err));
    TRY(check_one_parent(list, children, err));
    return forest_from_links(parents, children, list->nodes->total, base, index_dtype, out, err);
}
