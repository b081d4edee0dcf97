/* tdm_child. Its cost is the number of random reads of the table. */
#include "cuda/divider.cuh"
#include "cuda/runtime.cuh"

namespace {

/* About as many bytes can be read in order in the time of one random read. */
constexpr int64_t BYTES_A_RANDOM_READ = 128;
constexpr int BATCH = 4;

/* The flags of 32 rows. Those of a whole table stay in the cache, where its rows would not. */
struct alignas(8) row_flags {
    unsigned has_item, has_children;
};

template <typename Id>
__global__ void __launch_bounds__(THREADS) flag_rows_kernel(tdm_child_job job, row_flags *flags)
{
    int64_t first = (int64_t)blockIdx.x * THREADS * BATCH + threadIdx.x;
    Id items[BATCH], children[BATCH];
#pragma unroll
    for (int k = 0; k < BATCH; k++) {
        const Id *row =
            static_cast<const Id *>(job.info.data) + least(first + k * THREADS, job.rows - 1) * job.columns;
        items[k] = row[TDM_ITEM_COLUMN];
        children[k] = row[TDM_CHILD_COLUMN];
    }
#pragma unroll
    for (int k = 0; k < BATCH; k++) {
        row_flags word{__ballot_sync(ALL_LANES, items[k] != 0),
                       __ballot_sync(ALL_LANES, children[k] != 0)};
        if (threadIdx.x % WARP == 0 && first + k * THREADS < job.rows)
            flags[(first + k * THREADS) / WARP] = word;
    }
}

/* As tdm_child_of, but it reads the table only for the children of nodes that have some. */
__device__ bool flagged_child_of(const tdm_child_job &job, const row_flags *flags, int64_t i,
                                 int64_t slot)
{
    int64_t id = id_at(job.ids, i), child = 0;
    if (is_outside(id, job.rows))
        return false;
    if (id != 0 && flags[id / WARP].has_children >> id % WARP & 1)
        child = id_at(job.info, id * job.columns + TDM_CHILD_COLUMN + slot);
    if (is_outside(child, job.rows))
        return false;
    id_store(job.children, i * job.child_count + slot, child);
    id_store(job.leaf_mask, i * job.child_count + slot,
             child != 0 && flags[child / WARP].has_item >> child % WARP & 1);
    return true;
}

tops_status look_up(processor *on, const tdm_child_job &job, const row_flags *flags,
                    first_noted *first_bad, tops_error *err)
{
    divider children(job.child_count);
    return for_each(on, job.count * job.child_count, err, [=] __device__(int64_t child) {
        auto [i, slot] = children(child);
        if (!(flags ? flagged_child_of(job, flags, i, slot) : tdm_child_of(&job, i, slot)))
            first_bad->note(i);
    });
}

} // namespace

tops_status cuda_tdm_child(processor *on, const tdm_child_job &job, tops_error *err)
{
    scratch<row_flags> flags(on);
    int64_t table_bytes = job.rows * job.columns * (job.info.wide ? 8 : 4);
    if (!getenv("NF") && table_bytes / BYTES_A_RANDOM_READ < job.count) {
        TRY(flags.allocate(divide_up(job.rows, WARP), err));
        TRY(launch(on, err, job.info.wide ? flag_rows_kernel<int64_t> : flag_rows_kernel<int32_t>,
                   {divide_up(job.rows, THREADS * BATCH)}, job, flags.data()));
    }
    return with_note(on, job.first_bad, err, [&](first_noted *first_bad) {
        return look_up(on, job, flags.data(), first_bad, err);
    });
}
