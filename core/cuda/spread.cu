/* spread_entries. A block puts a tile of the output together in shared memory, from zeros and the
 * entries that fall in it, so that each byte is written once. */
#include "cuda/search.cuh"
#include "cuda/vectors.cuh"

namespace
{

constexpr int VECTORS_EACH = 4, TILE_BYTES = THREADS * VECTORS_EACH * VECTOR_BYTES;

/* Positions count units, in the dense output or in the values. */
struct spread {
    spread_entries_job job;
    divider item, columns;
    int64_t dense_units, tile_units;

    __device__ int64_t tile_start(int64_t tile) const
    {
        return least(tile * tile_units, dense_units);
    }

    __device__ int64_t row_at(int64_t position) const
    {
        return columns(item(position).quotient).quotient;
    }

    /* A CSR entry's row is looked for among first_row..last_row. */
    __device__ int64_t cell_of(int64_t entry, int64_t first_row, int64_t last_row) const
    {
        const coordinates &cells = job.cells;
        int64_t second = id_at(cells.ids[cells.axes > 1], entry); /* loads beside the first */
        int64_t cell = job.row_bounds.data
                           ? segment_holding(job.row_bounds, first_row, last_row, entry)
                           : id_at(cells.ids[0], entry);
        if (cells.axes > 1)
            cell = cell * cells.sizes[1] + second;
#pragma unroll 1
        for (int axis = 2; axis < cells.axes; axis++)
            cell = cell * cells.sizes[axis] + id_at(cells.ids[axis], entry);
        return cell;
    }

    /* How many units of the values land before the position. A whole team calls it. */
    __device__ int64_t values_before(int64_t position) const
    {
        if (position == dense_units)
            return job.count * item.divisor;
        auto [cell, within] = item(position);
        int64_t row = row_at(position), low = 0, end = job.count;
        if (job.row_bounds.data) {
            low = id_at(job.row_bounds, row);
            end = id_at(job.row_bounds, row + 1);
        }
        low = team_search(
            low, end, [&, cell = cell](int64_t entry) { return cell_of(entry, row, row) < cell; });
        bool is_split = within > 0 && low < end && cell_of(low, row, row) == cell;
        return low * item.divisor + (is_split ? within : 0);
    }
};

template <typename Unit>
__global__ void __launch_bounds__(THREADS)
    spread_kernel(const __grid_constant__ spread plan, const int64_t *values_before)
{
    constexpr int N = vector_of<Unit>::size;
    __shared__ uint4 vectors[TILE_BYTES / VECTOR_BYTES];
    Unit *tile = reinterpret_cast<Unit *>(vectors);
    int64_t first = values_before[blockIdx.x], end = values_before[blockIdx.x + 1];
    int64_t start = plan.tile_start(blockIdx.x), stop = plan.tile_start(blockIdx.x + 1);
    int units = (int)(stop - start);
#pragma unroll
    for (int k = 0; k < VECTORS_EACH; k++)
        vectors[k * THREADS + threadIdx.x] = uint4{};
    __syncthreads();

#pragma unroll 1
    for (int64_t i = first + threadIdx.x; i < end; i += THREADS) {
        Unit value = static_cast<const Unit *>(plan.job.values)[i];
        auto [entry, within] = plan.item(i);
        int64_t cell = plan.cell_of(entry, plan.row_at(start), plan.row_at(stop - 1));
        tile[cell * plan.item.divisor + within - start] = value;
    }
    __syncthreads();

    Unit *dst = static_cast<Unit *>(plan.job.dst) + start;
    if (units == plan.tile_units && units_to_boundary(dst) == 0) {
#pragma unroll
        for (int k = 0; k < VECTORS_EACH; k++)
            store_vector(dst + (k * THREADS + threadIdx.x) * N, vectors[k * THREADS + threadIdx.x]);
        return;
    }
#pragma unroll 1
    for (int i = threadIdx.x; i < units; i += THREADS)
        dst[i] = tile[i];
}

} // namespace

tops_status cuda_spread_entries(processor *on, const spread_entries_job &job, tops_error *err)
{
    int unit_bytes = common_unit(job.dst, job.values, job.item_bytes);
    spread plan{job, divider(job.item_bytes / unit_bytes),
                divider(job.cells.sizes[job.cells.axes - 1]), job.item_bytes / unit_bytes,
                TILE_BYTES / unit_bytes};
    for (int axis = 0; axis < job.cells.axes; axis++)
        plan.dense_units *= job.cells.sizes[axis];
    int64_t tiles = divide_up(plan.dense_units, plan.tile_units);
    if (tiles == 0)
        return TOPS_OK;

    scratch<int64_t> table(on);
    TRY(table.allocate(tiles + 1, err));
    int64_t *values_before = table.data();
    TRY(search_each(on, tiles + 1, values_before, err, [=] __device__(int64_t tile) {
        return plan.values_before(plan.tile_start(tile));
    }));
    return with_unit(unit_bytes, [&](auto unit) {
        return launch(on, err, spread_kernel<decltype(unit)>, {tiles}, plan, values_before);
    });
}
