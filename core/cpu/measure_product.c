/* The lengths of the rows of a sparse product. Each thread stamps the columns that a row reaches.
 */
#include "cpu/product_rows.h"

typedef struct {
    measure_product_job job;
    worker_memory memory;
} measure_plan;

/* Each row has a new stamp, so that those on the columns need clearing only when they run out. */
typedef struct {
    uint16_t latest, on_column[];
} stamps;

INLINE int64_t measure_row(const sparse_factors *of, stamps *stamped, int64_t row, int64_t a_end)
{
    entry_span entries = row_span(of->a_bounds, row);
    if (entries.end - entries.begin <= 1)
        return terms_in(of, row);
    if (stamped->latest == UINT16_MAX)
        memset(stamped, 0, sizeof *stamped + (size_t)of->columns * sizeof *stamped->on_column);
    uint16_t stamp = ++stamped->latest;
    int64_t length = 0;
    for (int64_t entry = entries.begin; entry < entries.end && length < of->columns; entry++) {
        fetch_ahead(of, entry, a_end, NULL, 0);
        entry_span span = paired_span(of, entry);
        for (int64_t at = span.begin; at < span.end; at++) {
            length += stamped->on_column[of->b_cols[at]] != stamp;
            stamped->on_column[of->b_cols[at]] = stamp;
        }
    }
    return length;
}

static void measure_tile(const void *context, tile part)
{
    const measure_plan *plan = context;
    sparse_factors of = plan->job.of;
    stamps *stamped = (stamps *)(plan->memory.data + part.worker * plan->memory.bytes);
    int64_t end = row_from(&of, part.rows.end), a_end = id_at(of.a_bounds, of.rows);
    for (int64_t row = row_from(&of, part.rows.begin); row < end; row++)
        plan->job.lengths[row] = (int32_t)measure_row(&of, stamped, row, a_end);
}

CPU_PRIMITIVE(measure_product)
{
    int64_t bytes = whole_lines((int64_t)sizeof(uint16_t) * (job->of.columns + 1));
    measure_plan plan = {*job, {.bytes = bytes, .zeroed_bytes = bytes}};
    return share_work(on, &job->of, &plan.memory, measure_tile, &plan, err);
}
