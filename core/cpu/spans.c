/* gather_spans. */
#include "cpu/primitives.h"

enum { SPANS_AHEAD = 16 };

static void spans_tile(const void *context, tile part)
{
    const gather_spans_job job = *(const gather_spans_job *)context;
    for (int64_t i = part.rows.begin; i < part.rows.end; i++) {
        int64_t later = id_at(job.ids, least(i + SPANS_AHEAD, job.count - 1));
        if (!is_outside(later, job.of.count))
            __builtin_prefetch(ids_from(job.of.bounds, later).data);
        gather_span(&job, i);
    }
}

CPU_PRIMITIVE(gather_spans)
{
    run_tiles(tile_items(job->count, 4 * sizeof(int64_t)), spans_tile, job);
    return TOPS_OK;
}
