/* tdm_child. Its cost is the number of random reads of the table. */
#include "cuda/divider.cuh"
#include "cuda/loads.cuh"

namespace
{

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
        const Id *row = static_cast<const Id *>(job.info.data) +
                        least(first + k * THREADS, job.rows - 1) * job.columns;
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

/* As tdm_child_of, but it reads the table only for the children of nodes that have some. Each read
 * waits for the one before, so a thread takes several children through the steps together. */
template <typename Id>
__global__ void __launch_bounds__(THREADS)
    flagged_children_kernel(const __grid_constant__ tdm_child_job job, divider slots,
                            const row_flags *flags, first_noted *first_bad)
{
    int64_t first = (int64_t)blockIdx.x * THREADS * BATCH + threadIdx.x;
    int64_t count = job.count * job.child_count, ids[BATCH], positions[BATCH];
    unsigned words[BATCH];
    Id children[BATCH];
    auto place = [&](int k) { return slots(least(first + k * THREADS, count - 1)); };
    auto checked = [&](int64_t id, int k) -> int64_t {
        if (!is_outside(id, job.rows))
            return id;
        first_bad->note(place(k).quotient);
        return 0;
    };
#pragma unroll
    for (int k = 0; k < BATCH; k++)
        positions[k] = place(k).quotient;
    load_ids(job.ids, positions, ids);
#pragma unroll
    for (int k = 0; k < BATCH; k++)
        ids[k] = checked(ids[k], k);
#pragma unroll
    for (int k = 0; k < BATCH; k++)
        words[k] = flags[(uint64_t)ids[k] / WARP].has_children;
#pragma unroll
    for (int k = 0; k < BATCH; k++) {
        const Id *row = static_cast<const Id *>(job.info.data) + ids[k] * job.columns;
        bool has_children = ids[k] != 0 && words[k] >> (uint64_t)ids[k] % WARP & 1;
        children[k] = has_children ? __ldcs(row + TDM_CHILD_COLUMN + place(k).remainder) : 0;
    }
#pragma unroll
    for (int k = 0; k < BATCH; k++)
        ids[k] = checked(children[k], k);
#pragma unroll
    for (int k = 0; k < BATCH; k++)
        words[k] = ids[k] != 0 ? flags[(uint64_t)ids[k] / WARP].has_item : 0;
#pragma unroll
    for (int k = 0; k < BATCH && first + k * THREADS < count; k++) {
        id_store(job.children, first + k * THREADS, ids[k]);
        id_store(job.leaf_mask, first + k * THREADS, words[k] >> (uint64_t)ids[k] % WARP & 1);
    }
}

tops_status look_up_by_flags(processor *on, const tdm_child_job &job, first_noted *first_bad,
                             tops_error *err)
{
    scratch<row_flags> flags(on);
    TRY(flags.allocate(divide_up(job.rows, WARP), err));
    return with_id_type(job.info, [&](auto id) {
        using Id = decltype(id);
        TRY(launch(on, err, flag_rows_kernel<Id>, {divide_up(job.rows, THREADS * BATCH)}, job,
                   flags.data()));
        return launch(on, err, flagged_children_kernel<Id>,
                      {divide_up(job.count * job.child_count, THREADS * BATCH)}, job,
                      divider(job.child_count), flags.data(), first_bad);
    });
}

tops_status look_up(processor *on, const tdm_child_job &job, first_noted *first_bad,
                    tops_error *err)
{
    divider slots(job.child_count);
    return for_each(on, job.count * job.child_count, err, [=] __device__(int64_t child) {
        auto [i, slot] = slots(child);
        if (!tdm_child_of(&job, i, slot))
            first_bad->note(i);
    });
}

} // namespace

tops_status cuda_tdm_child(processor *on, const tdm_child_job &job, tops_error *err)
{
    int64_t table_bytes = job.rows * job.columns * (job.info.wide ? 8 : 4);
    bool flags_pay = job.rows > 0 && table_bytes / BYTES_A_RANDOM_READ < job.count;
    return with_note(on, job.first_bad, err, [&](first_noted *first_bad) {
        return (flags_pay ? look_up_by_flags : look_up)(on, job, first_bad, err);
    });
}
