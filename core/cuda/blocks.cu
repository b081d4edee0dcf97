/* copy_blocks, straight from one place to the other. Work is shared out over the packed rows. */
#include "cuda/blocks.cuh"

#include <memory>
#include <new>

namespace
{

/* The rest of one row of a block, from some column on. */
template <typename Unit>
struct run {
    Unit *dst;
    const Unit *src;
    int64_t left;
    bool is_whole;
};

template <typename Unit>
__device__ run<Unit> run_at(const block_table &table, const placed_block *block, int64_t row,
                            int64_t packed_column)
{
    int64_t width = block[1].packed - block->packed, column = packed_column - block->packed;
    Unit *in_block = (Unit *)block->data + row * width + column;
    Unit *in_whole = (Unit *)table.whole + row * table.row_units + block->start + column;
    return {table.into_whole ? in_whole : in_block, table.into_whole ? in_block : in_whole,
            width - column, column == 0};
}

__global__ void __launch_bounds__(THREADS) aligned_kernel(const __grid_constant__ block_table table)
{
    constexpr int N = VECTORS_PER_THREAD;
    const placed_block *blocks = table.open(), *found[N];
    int64_t first = (int64_t)blockIdx.x * THREADS * N + threadIdx.x;
    int64_t total = table.rows * table.packed_units.divisor, rows[N], columns[N];
#pragma unroll
    for (int k = 0; k < N; k++) {
        auto [row, column] = table.packed_units(least(first + k * THREADS, total - 1));
        rows[k] = row;
        columns[k] = column;
    }
    table.find(blocks, columns, found);

    uint4 vectors[N], *dst[N];
#pragma unroll
    for (int k = 0; k < N; k++) {
        run<uint4> here = run_at<uint4>(table, found[k], rows[k], columns[k]);
        vectors[k] = *here.src;
        dst[k] = here.dst;
    }
#pragma unroll
    for (int k = 0; k < N; k++) {
        if (first + k * THREADS < total)
            *dst[k] = vectors[k];
    }
}

/* Copies up to a vector of units, as one store if it is a whole one. */
template <typename Unit>
__device__ void copy_units(Unit *dst, const Unit *src, int count)
{
    vector_of<Unit> units;
    if (count == units.size)
        return store_vector(dst, load_unaligned(src));
#pragma unroll
    for (int i = 0; i < units.size; i++) {
        if (i < count)
            units.at[i] = src[i];
    }
#pragma unroll
    for (int i = 0; i < units.size; i++) {
        if (i < count)
            dst[i] = units.at[i];
    }
}

/* A window has one vector's length. This writes each aligned vector of the destination that
 * begins there, and the unaligned head of each run that begins there. */
template <typename Unit>
__device__ void copy_window(const block_table &table, const placed_block *blocks, int64_t position)
{
    constexpr int N = vector_of<Unit>::size;
    const placed_block *found[1];
    int window = (int)least(table.rows * table.packed_units.divisor - position, N);
    if (position >= table.rows * table.packed_units.divisor)
        return;
    auto [row, column] = table.packed_units(position);
    table.find(blocks, {column}, found);
    for (const placed_block *block = found[0]; window > 0;) {
        run<Unit> here = run_at<Unit>(table, block, row, column);
        int left = (int)least(here.left, 2 * N), head = min(units_to_boundary(here.dst), left);
        if (here.is_whole && head > 0)
            copy_units(here.dst, here.src, head);
        if (head < min(window, left))
            copy_units(here.dst + head, here.src + head, min(left - head, N));
        window -= left;
        if (++block == blocks + table.count) {
            block = blocks;
            row++;
        }
        column = block->packed;
    }
}

/* A warp's windows follow each other. Where they lie inside one run, they need only one search. */
template <typename Unit>
__global__ void __launch_bounds__(THREADS)
    unaligned_kernel(const __grid_constant__ block_table table, int windows_each)
{
    constexpr int N = vector_of<Unit>::size, STEP = WARP * N;
    const placed_block *blocks = table.open(), *found[1];
    int64_t first = thread_index() / WARP * windows_each * STEP;
    int own = threadIdx.x % WARP * N;
    if (windows_each == VECTORS_PER_THREAD && first < table.rows * table.packed_units.divisor) {
        auto [row, column] = table.packed_units(first);
        table.find(blocks, {column}, found);
        run<Unit> here = run_at<Unit>(table, found[0], row, column);
        if (!here.is_whole && here.left >= VECTORS_PER_THREAD * STEP + N) {
            own += units_to_boundary(here.dst);
            uint4 vectors[VECTORS_PER_THREAD];
#pragma unroll
            for (int k = 0; k < VECTORS_PER_THREAD; k++)
                vectors[k] = load_unaligned(here.src + own + k * STEP);
#pragma unroll
            for (int k = 0; k < VECTORS_PER_THREAD; k++)
                store_vector(here.dst + own + k * STEP, vectors[k]);
            return;
        }
    }
#pragma unroll 1
    for (int k = 0; k < windows_each; k++)
        copy_window<Unit>(table, blocks, first + own + k * STEP);
}

/* Returns the width of the packed rows. */
int64_t place_blocks(const copy_blocks_job &job, int unit_bytes, placed_block *placed)
{
    int shift = __builtin_ctz(unit_bytes);
    int64_t packed = 0;
    for (int64_t i = 0; i < job.block_count; i++) {
        placed[i] = {job.blocks[i].data, job.blocks[i].start >> shift, packed};
        packed += job.blocks[i].width >> shift;
    }
    placed[job.block_count] = {nullptr, 0, packed};
    return packed;
}

tops_status copy_directly(processor *on, const block_table &table, int unit_bytes, tops_error *err)
{
    int64_t vectors = divide_up(table.rows * table.packed_units.divisor * unit_bytes, VECTOR_BYTES);
    bool has_long_runs = vectors / table.rows / table.count >= 2 * WARP * VECTORS_PER_THREAD;
    int windows_each = has_long_runs ? VECTORS_PER_THREAD : 1;
    return with_unit(unit_bytes, [&](auto unit) {
        if constexpr (sizeof unit == VECTOR_BYTES)
            return launch(on, err, aligned_kernel,
                          {divide_up(vectors, THREADS * VECTORS_PER_THREAD)}, table);
        else
            return launch(on, err, unaligned_kernel<decltype(unit)>,
                          {divide_up(vectors, THREADS * windows_each)}, table, windows_each);
    });
}

} // namespace

tops_status cuda_copy_blocks(processor *on, const copy_blocks_job &job, tops_error *err)
{
    if (job.rows == 0 || job.block_count == 0)
        return TOPS_OK;
    REQUIRE(job.block_count < INT32_MAX, "%" PRId64 " parts are too many", job.block_count);
    int unit_bytes = common_unit(job.whole, job.row_bytes);
    for (int64_t i = 0; i < job.block_count; i++)
        unit_bytes =
            common_unit(unit_bytes, job.blocks[i].data, job.blocks[i].start, job.blocks[i].width);

    block_table table;
    table.whole = job.whole;
    table.rows = job.rows;
    table.row_units = job.row_bytes / unit_bytes;
    table.count = job.block_count;
    table.into_whole = job.into_whole;
    table.many = nullptr;
    scratch<placed_block> many(on);
    if (job.block_count <= INLINE_BLOCKS) {
        table.packed_units = divider(place_blocks(job, unit_bytes, table.few));
    } else {
        int64_t count = job.block_count + 1;
        std::unique_ptr<placed_block[]> placed(new (std::nothrow) placed_block[count]);
        if (!placed)
            return FAIL(TOPS_OUT_OF_MEMORY, "out of memory on cpu for %" PRId64 " parts", count);
        table.packed_units = divider(place_blocks(job, unit_bytes, placed.get()));
        TRY(many.allocate(count, err));
        /* A copy from pageable memory has read it by the time that it returns. */
        CUDA_TRY(cudaMemcpyAsync(many.data(), placed.get(), count * sizeof(placed_block),
                                 cudaMemcpyHostToDevice, state_of(on).stream));
        table.many = many.data();
    }
    if (blocks_suit_staging(table, unit_bytes))
        return stage_blocks(on, table, unit_bytes, err);
    return blocks_suit_tiling(table, unit_bytes) ? tile_blocks(on, table, unit_bytes, err)
                                                 : copy_directly(on, table, unit_bytes, err);
}
