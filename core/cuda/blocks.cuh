/* The blocks of a copy_blocks job, as its kernels see them. */
#pragma once

#include "cuda/splice.cuh"

/* `packed` is where the block would start if the blocks left no gaps. All count units. */
struct placed_block {
    char *data;
    int64_t start, packed;
};

/* So few blocks travel with the launch, which saves a transfer. */
constexpr int INLINE_BLOCKS = 64;

/* One more block follows the last, to give its end. */
struct block_table {
    char *whole;
    int64_t rows, row_units, count;
    divider packed_units;
    bool into_whole;
    const placed_block *many;
    placed_block few[INLINE_BLOCKS + 1];

    /* Threads that read different parameters take turns, so the blocks move to shared memory. */
    __device__ const placed_block *open() const
    {
        __shared__ placed_block shared[INLINE_BLOCKS + 1];
        if (many)
            return many;
        for (int i = threadIdx.x; i <= (int)count; i += blockDim.x)
            shared[i] = few[i];
        __syncthreads();
        return shared;
    }

    /* For each of the columns, the last block that begins at or before it. */
    template <typename Index, int N>
    __device__ void find(const placed_block *blocks, const Index (&columns)[N],
                         const placed_block *(&found)[N], Index scale = 1) const
    {
        for (auto &block : found)
            block = blocks;
        for (int left = (int)count; left > 1; left -= left / 2) {
#pragma unroll
            for (int k = 0; k < N; k++) {
                if ((Index)found[k][left / 2].packed * scale <= columns[k])
                    found[k] += left / 2;
            }
        }
    }
};

/* Whether staging suits the job: short rows that the blocks cover, in units under a vector. */
bool blocks_suit_staging(const block_table &table, int unit_bytes);
tops_status stage_blocks(processor *on, const block_table &table, int unit_bytes, tops_error *err);

/* Whether tiling suits it: long rows of narrow blocks. */
bool blocks_suit_tiling(const block_table &table, int unit_bytes);
tops_status tile_blocks(processor *on, const block_table &table, int unit_bytes, tops_error *err);
