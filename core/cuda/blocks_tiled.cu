/* copy_blocks for long rows of many narrow blocks, which is much like a transpose. A tile of rows
 * and columns passes through shared memory: by rows on the side of the whole, and by one block
 * after another on the other side, where the rows of a block lie together. */
#include "cuda/blocks.cuh"

namespace
{

constexpr int NARROW_BYTES = 96, TILE_ROW_BYTES = 512, BATCH = 8;
/* A launch block goes down so many tiles, to repay finding the blocks of its columns. */
constexpr int TILES_DOWN = 4;

__host__ __device__ constexpr int tile_columns(int unit_bytes)
{
    return TILE_ROW_BYTES / unit_bytes < THREADS ? TILE_ROW_BYTES / unit_bytes : THREADS;
}

/* The columns first..first + width - 1 of the tile, which are those of one block. */
template <typename Unit>
struct alignas(VECTOR_BYTES) block_piece {
    Unit *data; /* its first column, in the first row of the job */
    int64_t stride;
    int first;
    small_divider width;
};

template <typename Unit>
struct tile_mover {
    static constexpr int COLUMNS = tile_columns(sizeof(Unit)), EACH = WARP * COLUMNS / THREADS;
    /* A word more than its units, so that the rows of a column are on different banks. */
    static constexpr int PITCH = COLUMNS + (sizeof(Unit) < 4 ? 4 / sizeof(Unit) : 1);

    /* A unit in memory, or NULL past the job's edge, and its place in the tile. */
    struct cell {
        Unit *memory;
        int place;
    };

    const block_table &table;
    const block_piece<Unit> *pieces; /* for each column */
    Unit *own_column;                /* of the whole, in the first row of the job */
    int columns;

    __device__ cell in_whole(int64_t top, int rows, int k) const
    {
        int row = (int)threadIdx.x / COLUMNS + k * (THREADS / COLUMNS);
        int column = threadIdx.x % COLUMNS;
        bool is_inside = row < rows && column < columns;
        return {is_inside ? own_column + (top + row) * table.row_units : nullptr,
                row * PITCH + column};
    }

    /* A piece has a warp's worth of units for each of its columns. */
    __device__ cell in_block(int64_t top, int rows, int k) const
    {
        int unit = (int)threadIdx.x + k * THREADS;
        const block_piece<Unit> &piece = pieces[min(unit / WARP, columns - 1)];
        unit -= piece.first * WARP;
        int row = piece.width(unit), column = unit - row * piece.width.divisor;
        return {row < rows ? piece.data + (top + row) * piece.stride + column : nullptr,
                row * PITCH + piece.first + column};
    }

    template <bool into_whole>
    __device__ void move(Unit *tile, int64_t top) const
    {
        int rows = (int)least(table.rows - top, WARP);
        auto cell_at = [&](bool is_in_whole, int k) {
            return is_in_whole ? in_whole(top, rows, k) : in_block(top, rows, k);
        };
        constexpr int TOGETHER = EACH < BATCH ? EACH : BATCH;
#pragma unroll 1
        for (int done = 0; done < EACH; done += TOGETHER) {
            cell from[TOGETHER];
            Unit units[TOGETHER];
#pragma unroll
            for (int k = 0; k < TOGETHER; k++) {
                from[k] = cell_at(!into_whole, done + k);
                units[k] = from[k].memory ? __ldg(from[k].memory) : Unit{};
            }
#pragma unroll
            for (int k = 0; k < TOGETHER; k++)
                if (from[k].memory)
                    tile[from[k].place] = units[k];
        }
        __syncthreads();
#pragma unroll 4
        for (int k = 0; k < EACH; k++)
            if (cell to = cell_at(into_whole, k); to.memory)
                __stwb(to.memory, tile[to.place]);
        __syncthreads();
    }
};

template <typename Unit, bool into_whole>
__global__ void __launch_bounds__(THREADS, 5)
    tiled_kernel(const __grid_constant__ block_table table, divider tiles_across)
{
    using mover = tile_mover<Unit>;
    __shared__ Unit tile[WARP * mover::PITCH];
    __shared__ block_piece<Unit> pieces[mover::COLUMNS];
    auto [down, across] = tiles_across(blockIdx.x);
    int64_t left = across * mover::COLUMNS;
    int columns = (int)least(table.packed_units.divisor - left, mover::COLUMNS);

    const placed_block *found[1];
    int64_t column = left + min((int)threadIdx.x % mover::COLUMNS, columns - 1);
    table.find(table.open(), {column}, found);
    const placed_block *block = found[0];
    int64_t first = greatest(block->packed, left), end = least(block[1].packed, left + columns);
    if (threadIdx.x < mover::COLUMNS)
        pieces[threadIdx.x] = {(Unit *)block->data + (first - block->packed),
                               block[1].packed - block->packed, (int)(first - left),
                               small_divider((int)(end - first))};
    __syncthreads();

    mover tiles{table, pieces, (Unit *)table.whole + block->start + (column - block->packed),
                columns};
    int64_t bottom = least((down + 1) * TILES_DOWN * WARP, table.rows);
    for (int64_t top = down * TILES_DOWN * WARP; top < bottom; top += WARP)
        tiles.template move<into_whole>(tile, top);
}

} // namespace

bool blocks_suit_tiling(const block_table &table, int unit_bytes)
{
    int64_t columns = table.packed_units.divisor;
    /* Aligned vectors waste nothing once they fill sectors. */
    int narrow = unit_bytes == VECTOR_BYTES ? NARROW_BYTES / 3 : NARROW_BYTES;
    return table.rows >= 2 * TILES_DOWN * WARP && columns >= 2 * tile_columns(unit_bytes) &&
           columns * unit_bytes < table.count * narrow;
}

tops_status tile_blocks(processor *on, const block_table &table, int unit_bytes, tops_error *err)
{
    divider across(divide_up(table.packed_units.divisor, tile_columns(unit_bytes)));
    return with_unit(unit_bytes, [&](auto unit) {
        using Unit = decltype(unit);
        return launch(on, err,
                      table.into_whole ? tiled_kernel<Unit, true> : tiled_kernel<Unit, false>,
                      {across.divisor * divide_up(table.rows, TILES_DOWN * WARP)}, table, across);
    });
}
