/* Walks up and down the links of trees. */
#include "cpu/bytes.h"
#include "cpu/primitives.h"
#include "cpu/segments.h"

/* Threads may trace the same node at once, and then write the same values. A depth is published
 * after its root, and is NONE until then. */
static int64_t shared_id_at(id_array ids, int64_t i)
{
    return ids.wide ? __atomic_load_n((int64_t *)ids.data + i, __ATOMIC_ACQUIRE)
                    : __atomic_load_n((int32_t *)ids.data + i, __ATOMIC_ACQUIRE);
}

static void shared_id_store(id_array ids, int64_t i, int64_t id)
{
    if (ids.wide)
        __atomic_store_n((int64_t *)ids.data + i, id, __ATOMIC_RELEASE);
    else
        __atomic_store_n((int32_t *)ids.data + i, (int32_t)id, __ATOMIC_RELEASE);
}

/* Climbs to a root or a traced node, then traces all that it passed. False if it meets a cycle,
 * which it notices by coming back to a landmark that moves ever more rarely (Brent, 1980). */
static bool trace_node(const trace_roots_job *job, int64_t node)
{
    int64_t top = node, landmark = node, climbed = 0;
    while (shared_id_at(job->depths, top) == NONE && id_at(job->parents, top) != NONE) {
        top = id_at(job->parents, top);
        if (top == landmark)
            return false;
        climbed++;
        if ((climbed & (climbed - 1)) == 0)
            landmark = top;
    }
    bool is_root = id_at(job->parents, top) == NONE;
    int64_t root = is_root ? top : shared_id_at(job->roots, top);
    int64_t depth = is_root ? 0 : shared_id_at(job->depths, top);
    if (node == root) {
        shared_id_store(job->roots, node, root);
        shared_id_store(job->depths, node, 0);
    }
    for (; climbed > 0; climbed--, node = id_at(job->parents, node)) {
        shared_id_store(job->roots, node, root);
        shared_id_store(job->depths, node, depth + climbed);
    }
    return true;
}

static void trace_tile(const void *context, tile part)
{
    const trace_roots_job job = *(const trace_roots_job *)context;
    if (__atomic_load_n(job.on_cycle, __ATOMIC_RELAXED) != NONE)
        return;
    for (int64_t node = part.rows.begin; node < part.rows.end; node++) {
        if (!trace_node(&job, node)) {
            note_fault(job.on_cycle, node);
            return;
        }
    }
}

static void clear_ids(id_array ids, int64_t count)
{
    set_in_parallel(ids.data, (unsigned char)NONE, count * (ids.wide ? 8 : 4));
}

/* Each climb stamps new nodes with its start. One that meets its own stamp has closed a cycle. */
static int64_t least_on_cycle(const trace_roots_job *job)
{
    id_array stamps = job->roots;
    clear_ids(stamps, job->nodes);
    int64_t found = INT64_MAX;
    for (int64_t start = 0; start < job->nodes; start++) {
        int64_t node = start;
        for (; node != NONE && id_at(stamps, node) == NONE; node = id_at(job->parents, node))
            id_store(stamps, node, start);
        if (node == NONE || id_at(stamps, node) != start)
            continue;
        int64_t member = node;
        do {
            found = least(found, member);
            member = id_at(job->parents, member);
        } while (member != node);
    }
    return found;
}

CPU_PRIMITIVE(trace_roots)
{
    *job->on_cycle = NONE;
    clear_ids(job->depths, job->nodes);
    run_tiles(tile_items(job->nodes, 32), trace_tile, job);
    if (*job->on_cycle != NONE)
        *job->on_cycle = least_on_cycle(job);
    return TOPS_OK;
}

static void list_ancestors_tile(const void *context, tile part)
{
    const list_ancestors_job job = *(const list_ancestors_job *)context;
    range nodes = path_segments_starting((segment_path){job.into, 1}, part.rows);
    for (int64_t node = nodes.begin; node < nodes.end; node++)
        list_ancestors_of(&job, node);
}

CPU_PRIMITIVE(list_ancestors)
{
    run_tiles(tile_items(path_length((segment_path){job->into, 1}), 16), list_ancestors_tile, job);
    return TOPS_OK;
}

/* An id's row is asked for two leads before its turn, and its children's rows one lead before. */
enum { TDM_LEAD = 12 };

INLINE void prefetch_node(const tdm_child_job *job, int64_t id)
{
    int64_t row = (is_outside(id, job->rows) ? 0 : id) * job->columns;
    prefetch_scattered(ids_from(job->info, row + TDM_CHILD_COLUMN).data);
    prefetch_scattered(ids_from(job->info, row + TDM_CHILD_COLUMN + job->child_count - 1).data);
}

INLINE void prefetch_children(const tdm_child_job *job, int64_t id)
{
    int64_t row = (is_outside(id, job->rows) ? 0 : id) * job->columns;
    for (int64_t slot = 0; slot < job->child_count; slot++) {
        int64_t child = id_at(job->info, row + TDM_CHILD_COLUMN + slot);
        child = is_outside(child, job->rows) ? 0 : child;
        prefetch_scattered(ids_from(job->info, child * job->columns + TDM_ITEM_COLUMN).data);
    }
}

INLINE void find_children(bool wide_info, tdm_child_job job, range ids)
{
    job.info.wide = wide_info;
    for (int64_t i = ids.begin; i < ids.end; i++) {
        if (i + 2 * (int64_t)TDM_LEAD < job.count && job.rows > 0) {
            prefetch_node(&job, id_at(job.ids, i + 2 * (int64_t)TDM_LEAD));
            prefetch_children(&job, id_at(job.ids, i + TDM_LEAD));
        }
        bool is_good = !is_outside(id_at(job.ids, i), job.rows);
        for (int64_t slot = 0; slot < job.child_count; slot++)
            is_good &= tdm_child_of(&job, i, slot);
        if (!is_good) {
            note_fault(job.first_bad, i);
            return;
        }
    }
}

static void tdm_child_tile(const void *context, tile part)
{
    const tdm_child_job *job = context;
    WITH_FLAG(find_children, job->info.wide, *job, part.rows);
}

CPU_PRIMITIVE(tdm_child)
{
    *job->first_bad = NONE;
    run_tiles(tile_items(job->count, (1 + job->child_count) * 32), tdm_child_tile, job);
    return TOPS_OK;
}
