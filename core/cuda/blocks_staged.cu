/* copy_blocks for narrow blocks of odd widths. A tile of rows is contiguous both in the whole and
 * in each block. So it arrives in shared memory as whole vectors, and leaves as whole vectors that
 * are picked together there. Every tile has the same layout, which a thread works out once. */
#include "cuda/blocks.cuh"

#include <cuda_pipeline.h>

namespace
{

/* A multiple of this many rows is a whole number of vectors in every block. */
constexpr int ROW_MULTIPLE = VECTOR_BYTES;
/* Fewer rows do not repay working out the layout. */
constexpr int MIN_STAGED_ROWS = 16 * ROW_MULTIPLE;
/* Two tiles fit the shared memory that every launch may have. */
constexpr int TILE_BYTES = 22 << 10, BANK_ROW_BYTES = 128;
constexpr int BATCH = 4, MAX_THREADS = TILE_BYTES / VECTOR_BYTES / BATCH;

/* Vectors are shuffled within each row of banks, so that units a power of two apart spread out. */
__device__ int shuffled(int byte)
{
    return byte ^ ((byte >> 3 ^ byte >> 6) & (BANK_ROW_BYTES - VECTOR_BYTES));
}

/* Where a vector of the first tile lies, and how many units it moves on with each row. */
template <typename Unit>
struct moving_vector {
    Unit *start;
    int width;

    __device__ Unit *at_row(int64_t row) const
    {
        return start + row * width;
    }
};

/* A tile's units can be counted through the whole, or through one block after another. */
template <typename Unit>
struct tile_layout {
    const block_table &table;
    const placed_block *blocks;
    int rows, row_units;

    __device__ static int start(const placed_block *block)
    {
        return (int)block->packed;
    }

    __device__ static int width(const placed_block *block)
    {
        return start(block + 1) - start(block);
    }

    __device__ const placed_block *block_at(int position, int scale) const
    {
        const placed_block *found[1];
        table.find(blocks, {position}, found, scale);
        return found[0];
    }

    __device__ moving_vector<Unit> in_block(int unit) const
    {
        const placed_block *block = block_at(unit, rows);
        return {(Unit *)block->data + (unit - start(block) * rows), width(block)};
    }

    /* A unit, by its block and its place there. */
    struct cell {
        const placed_block *block;
        int row, column;
    };

    __device__ cell cell_at(bool in_whole, int unit) const
    {
        if (in_whole) {
            const placed_block *block = block_at(unit % row_units, 1);
            return {block, unit / row_units, unit % row_units - start(block)};
        }
        const placed_block *block = block_at(unit, rows);
        unit -= start(block) * rows;
        return {block, unit / width(block), unit % width(block)};
    }

    __device__ int unit_at(bool in_whole, cell at) const
    {
        return at.column + (in_whole ? at.row * row_units + start(at.block)
                                     : start(at.block) * rows + at.row * width(at.block));
    }

    /* The next unit of the same vector. */
    __device__ cell after(bool in_whole, cell at) const
    {
        if (at.column + 1 < width(at.block))
            return {at.block, at.row, at.column + 1};
        if (!in_whole)
            return {at.block, at.row + 1, 0};
        return at.block + 1 < blocks + table.count ? cell{at.block + 1, at.row, 0}
                                                   : cell{blocks, at.row + 1, 0};
    }
};

template <typename Unit>
__device__ void start_loading(char *staged, const Unit *from)
{
    if (units_to_boundary(from) == 0) {
        __pipeline_memcpy_async(staged, from, VECTOR_BYTES);
        return;
    }
    store_pack(staged, load_unaligned(from));
}

/* `places` holds each unit's byte in the tile, two to a word. */
template <typename Unit, int WORDS>
__device__ void pick_and_store(Unit *to, const char *tile, const unsigned (&places)[WORDS])
{
    vector_of<Unit> units;
#pragma unroll
    for (int i = 0; i < WORDS; i++) {
        unsigned pair = places[i];
        asm volatile("" : "+r"(pair)); /* or the compiler would keep them all unpacked */
        units.at[2 * i] = *reinterpret_cast<const Unit *>(tile + (pair & 0xffff));
        units.at[2 * i + 1] = *reinterpret_cast<const Unit *>(tile + (pair >> 16));
    }
    if (units_to_boundary(to) == 0) {
        store_pack(to, units);
        return;
    }
#pragma unroll
    for (int i = 0; i < units.size; i++)
        to[i] = units.at[i];
}

template <typename Unit, bool into_whole>
__global__ void __launch_bounds__(MAX_THREADS, sizeof(Unit) == 1 ? 2 : 3)
    staged_kernel(const __grid_constant__ block_table table, int tile_rows, int buffer_bytes)
{
    constexpr int N = vector_of<Unit>::size;
    extern __shared__ uint4 buffers[];
    tile_layout<Unit> layout{table, table.open(), tile_rows, (int)table.row_units};
    auto for_own_vectors = [&](auto act) {
#pragma unroll
        for (int k = 0; k < BATCH; k++) {
            int unit = (int)(threadIdx.x + k * blockDim.x) * N;
            if (unit < tile_rows * (int)table.row_units)
                act(k, unit);
        }
    };

    moving_vector<Unit> in_block[BATCH];
    unsigned places[BATCH][N / 2];
    for_own_vectors([&](int k, int unit) {
        auto at = layout.cell_at(into_whole, unit);
        in_block[k] = layout.in_block(unit);
#pragma unroll
        for (int i = 0; i < N; i++, at = layout.after(into_whole, at)) {
            unsigned place = shuffled(layout.unit_at(!into_whole, at) * sizeof(Unit));
            places[k][i / 2] = i % 2 ? places[k][i / 2] | place << 16 : place;
        }
    });

    /* The last tile overlaps the one before it rather than being short. */
    auto memory = [&](bool in_whole, int k, int unit, int64_t row) {
        row = least(row, table.rows - tile_rows);
        return in_whole ? (Unit *)table.whole + row * table.row_units + unit
                        : in_block[k].at_row(row);
    };
    auto buffer = [&](int which) {
        return reinterpret_cast<char *>(buffers) + which * buffer_bytes;
    };
    auto load_tile = [&](int64_t row, int which) {
        for_own_vectors([&](int k, int unit) {
            start_loading(buffer(which) + shuffled(unit * sizeof(Unit)),
                          memory(!into_whole, k, unit, row));
        });
        __pipeline_commit();
    };

    int64_t row = (int64_t)blockIdx.x * tile_rows, stride = (int64_t)gridDim.x * tile_rows;
    load_tile(row, 0);
#pragma unroll 1
    for (int which = 0; row < table.rows; row += stride, which ^= 1) {
        __pipeline_wait_prior(0);
        __syncthreads();
        if (row + stride < table.rows)
            load_tile(row + stride, which ^ 1);
        for_own_vectors([&](int k, int unit) {
            pick_and_store(memory(into_whole, k, unit, row), buffer(which), places[k]);
        });
    }
}

} // namespace

bool blocks_suit_staging(const block_table &table, int unit_bytes)
{
    return unit_bytes < VECTOR_BYTES && table.packed_units.divisor == table.row_units &&
           table.rows >= MIN_STAGED_ROWS &&
           table.row_units * unit_bytes <= TILE_BYTES / ROW_MULTIPLE;
}

tops_status stage_blocks(processor *on, const block_table &table, int unit_bytes, tops_error *err)
{
    int row_bytes = (int)table.row_units * unit_bytes;
    int tile_rows = (int)least(TILE_BYTES / row_bytes, table.rows) / ROW_MULTIPLE * ROW_MULTIPLE;
    int tile_bytes = tile_rows * row_bytes;
    int buffer_bytes = (int)divide_up(tile_bytes, BANK_ROW_BYTES) * BANK_ROW_BYTES;
    launch_shape shape{divide_up(table.rows, tile_rows),
                       (int)divide_up(tile_bytes, BATCH * VECTOR_BYTES * WARP) * WARP,
                       2 * buffer_bytes};
    return with_narrow_unit(unit_bytes, [&](auto unit) {
        using Unit = decltype(unit);
        auto kernel = table.into_whole ? staged_kernel<Unit, true> : staged_kernel<Unit, false>;
        static first_use use;
        TRY(use.check(on, err));
        int resident;
        CUDA_TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, shape.threads,
                                                               shape.shared_bytes));
        shape.blocks = least(shape.blocks, (int64_t)resident * state_of(on).multiprocessors);
        return launch(on, err, kernel, shape, table, tile_rows, buffer_bytes);
    });
}
