/* Edge lists: two ids a line, and perhaps a value. */
#include "ids.h"
#include "io/entry_lines.h"
#include "io/mtx_header.h"

/* Its banner would pass for a comment, and its line of sizes for an edge. */
static tops_status refuse_matrix_market(reader *in, tops_error *err)
{
    bool has_banner;
    TRY(mtx_header_peek(in, &has_banner, err));
    EXPECT(!has_banner,
           "expected an edge list, found a Matrix Market file, whose format is \"mtx\"");
    return TOPS_OK;
}

static tops_status read_edges(reader *in, tops_device device, tops_tensor **rows,
                              tops_tensor **cols, tops_tensor **values, tops_error *err)
{
    OWNED entry_list *list = NULL;
    entry_layout layout = {.id_count = 2,
                           .last_id = {INT64_MAX, INT64_MAX},
                           .id_dtype = TOPS_INT64,
                           .entries = INT64_MAX,
                           .is_edge_list = true};
    TRY(refuse_matrix_market(in, err));
    TRY(entry_lines_read(in, layout, &list, err));
    TRY(entry_list_move(list, device, err));
    *rows = MOVE(list->ids[0]);
    *cols = MOVE(list->ids[1]);
    return GIVE(values, list->values);
}

tops_status tops_load_edges(const char *path, const tops_load_options *options, tops_tensor **rows,
                            tops_tensor **cols, tops_tensor **values, tops_error *err)
{
    OWNED reader *in = NULL;
    TRY(reader_open(path, options, &in, err));
    return reader_conclude(in, read_edges(in, options->device, rows, cols, values, err), err);
}

static tops_status accept_ids(const tops_tensor *given, const char *name, tops_tensor **out,
                              tops_error *err)
{
    OWNED tops_tensor *on_cpu = NULL, *ids = NULL;
    id_summary summary;
    TRY(elements_on(given, processor_cpu(), &on_cpu, err));
    TRY(ids_accept_vector(on_cpu, name, processor_cpu(), &ids, err));
    TRY(ids_summarize(ids, 0, INT64_MAX, &summary, err));
    if (summary.first_outside == NONE)
        return GIVE(out, ids);
    int64_t id;
    TRY(ids_read(ids->on, tensor_ids(ids), summary.first_outside, &id, err));
    return FAIL(TOPS_BAD_ARGUMENT, "%s[%" PRId64 "] is %" PRId64 ", but ids count from 0", name,
                summary.first_outside, id);
}

static tops_status accept_values(const tops_tensor *given, int64_t edges, tops_tensor **out,
                                 tops_error *err)
{
    REQUIRE(shape_equal(&given->shape, SHAPE(edges)) && !dtype_is_complex(given->dtype),
            "values must have a real number for each of the %s, got %s", COUNTED(edges, "edge"),
            tensor_phrase(given).text);
    return values_to_write(given, out, err);
}

typedef struct {
    id_array rows, cols;
    const tops_tensor *values;
} edge_list;

static char *spell_edge(const void *context, int64_t edge, char *at)
{
    const edge_list *edges = context;
    int64_t ids[] = {id_at(edges->rows, edge), id_at(edges->cols, edge)};
    return entry_line_spell(at, ids, 2, edges->values, edge);
}

tops_status tops_save_edges(const char *path, const tops_tensor *rows, const tops_tensor *cols,
                            const tops_tensor *values, tops_error *err)
{
    OWNED tops_tensor *row_ids = NULL, *col_ids = NULL, *numbers = NULL;
    TRY(accept_ids(rows, "rows", &row_ids, err));
    TRY(accept_ids(cols, "cols", &col_ids, err));
    REQUIRE(rows->count == cols->count, "rows has %s, but cols has %" PRId64,
            COUNTED(rows->count, "id"), cols->count);
    if (values)
        TRY(accept_values(values, rows->count, &numbers, err));

    OWNED writer *out = NULL;
    edge_list edges = {tensor_ids(row_ids), tensor_ids(col_ids), numbers};
    TRY(writer_open(path, &out, err));
    return writer_conclude(out, entry_lines_write(out, rows->count, spell_edge, &edges, err), err);
}
