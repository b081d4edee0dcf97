/* place_marked. */
#include "cuda/marks.cuh"
#include "cuda/vectors.cuh"
#include "cuda/warp.cuh"

namespace
{

constexpr int PLACED_AT_ONCE = 4, MOST_LISTED = MARK_TILE / 4;

/* A lane's share of a tile's marks: for each, its number and its position in the tile, or NONE. */
struct mark_batch {
    int numbers[PLACED_AT_ONCE], positions[PLACED_AT_ONCE];

    template <typename Act>
    __device__ void each(Act act) const
    {
#pragma unroll
        for (int k = 0; k < PLACED_AT_ONCE; k++) {
            if (positions[k] != NONE)
                act(k);
        }
    }

    __device__ void store(id_array ids, int64_t before,
                          const int64_t (&stored)[PLACED_AT_ONCE]) const
    {
        if (ids.data && ids.wide)
            each([&](int k) {
                (static_cast<int64_t *>(ids.data) + before)[numbers[k]] = stored[k];
            });
        else if (ids.data)
            each([&](int k) {
                (static_cast<int32_t *>(ids.data) + before)[numbers[k]] = (int32_t)stored[k];
            });
    }
};

/* A tile's marks, which the lanes take in turn: from a list if they are few, else from the bits. */
struct tile_marks {
    uint64_t word;
    int before_word, count;
    uint16_t *listed;

    __device__ tile_marks(uint64_t own_word, uint16_t *list) : word(own_word), listed(list)
    {
        int end = sum_to_lane(__popcll(word));
        before_word = end - __popcll(word);
        count = __shfl_sync(ALL_LANES, end, WARP - 1);
        if (count > MOST_LISTED)
            return;
        int number = before_word;
        for (uint64_t bits = word; bits; bits &= bits - 1)
            listed[number++] = (uint16_t)(threadIdx.x % WARP * MARK_WORD + __ffsll(bits) - 1);
        __syncwarp();
    }

    __device__ int slots() const
    {
        return count > MOST_LISTED ? MARK_TILE : count;
    }

    /* How many of the tile's marks lie before a position in it, or at its end. For whole warps. */
    __device__ int before(int position) const
    {
        int holder = position / MARK_WORD;
        uint64_t earlier =
            __shfl_sync(ALL_LANES, word, holder) & ((1ULL << position % MARK_WORD) - 1);
        int found = __shfl_sync(ALL_LANES, before_word, holder) + __popcll(earlier);
        return position < MARK_TILE ? found : count;
    }

    __device__ mark_batch batch(int first_slot) const
    {
        mark_batch taken;
#pragma unroll
        for (int k = 0; k < PLACED_AT_ONCE; k++) {
            int lane = threadIdx.x % WARP, slot = first_slot + k * WARP + lane;
            if (count <= MOST_LISTED) {
                taken.numbers[k] = slot;
                taken.positions[k] = slot < count ? listed[slot] : NONE;
                continue;
            }
            int holder = first_slot / MARK_WORD + k / 2, bit = k % 2 * WARP + lane;
            uint64_t bits = __shfl_sync(ALL_LANES, word, holder);
            taken.numbers[k] =
                __shfl_sync(ALL_LANES, before_word, holder) + __popcll(bits & ((1ULL << bit) - 1));
            taken.positions[k] = bits >> bit & 1 ? slot : NONE;
        }
        return taken;
    }
};

struct placement {
    place_marked_job job;
    divider sizes[TOPS_MAX_AXES];
    bool bounds_rows;
};

/* Writes the bounds of the even rows that start in a tile, and in the last tile the final bound. */
__device__ void bound_rows(const placement &place, const tile_marks &marked, int64_t first,
                           int64_t before)
{
    const divider &width = place.sizes[1];
    int64_t count = place.job.marked.count;
    int64_t end = first + MARK_TILE < count ? first + MARK_TILE : count + 1;
    for (int64_t row = width(first + width.divisor - 1).quotient; row * width.divisor < end;
         row += WARP) {
        int64_t own = row + threadIdx.x % WARP, start = own * width.divisor;
        int in_tile = marked.before((int)least(start - first, MARK_TILE));
        if (start < end)
            id_store(place.job.row_bounds, own, before + in_tile);
    }
}

template <typename Item>
__global__ void __launch_bounds__(THREADS) place_kernel(const __grid_constant__ placement place)
{
    __shared__ uint16_t lists[WARPS][MOST_LISTED];
    const place_marked_job &job = place.job;
    int64_t tile = thread_index() / WARP, first = tile * MARK_TILE;
    if (first >= job.marked.count)
        return;
    int64_t before = job.marked.tile_starts[tile];
    tile_marks marked(job.marked.words[thread_index()], lists[threadIdx.x / WARP]);
    if (place.bounds_rows)
        bound_rows(place, marked, first, before);

#pragma unroll 1
    for (int slot = 0; slot < marked.slots(); slot += PLACED_AT_ONCE * WARP) {
        mark_batch batch = marked.batch(slot);
        int64_t keys[PLACED_AT_ONCE], ids[PLACED_AT_ONCE];
        Item items[PLACED_AT_ONCE];
        batch.each([&](int k) {
            keys[k] = ids[k] = first + batch.positions[k];
            if (job.keys)
                keys[k] = job.keys[ids[k]];
            if (job.dst)
                items[k] = static_cast<const Item *>(job.src)[ids[k]];
        });
        batch.store(job.positions, before, ids);
#pragma unroll 1
        for (int axis = job.cells.axes - 1; axis > 0; axis--) {
            batch.each([&](int k) {
                quotient_remainder parts = place.sizes[axis](keys[k]);
                keys[k] = parts.quotient;
                ids[k] = parts.remainder;
            });
            batch.store(job.cells.ids[axis], before, ids);
        }
        if (job.cells.axes > 0)
            batch.store(job.cells.ids[0], before, keys);
        if (job.dst)
            batch.each([&](int k) {
                (static_cast<Item *>(job.dst) + before)[batch.numbers[k]] = items[k];
            });
    }
}

} // namespace

tops_status cuda_place_marked(processor *on, const place_marked_job &job, tops_error *err)
{
    placement place{job, {}, job.row_bounds.data && !job.row_starts.data && job.marked.count > 0};
    for (int axis = 0; axis < greatest(job.cells.axes, 2); axis++)
        place.sizes[axis] = divider(job.cells.sizes[axis]);
    TRY(with_unit(job.dst ? (int)job.item_bytes : 1, [&](auto item) {
        return launch(on, err, place_kernel<decltype(item)>, warp_per_tile(job.marked), place);
    }));
    if (!job.row_bounds.data || place.bounds_rows)
        return TOPS_OK;
    return for_each(on, job.cells.sizes[0] + 1, err, [=] __device__(int64_t row) {
        id_store(job.row_bounds, row, marks_before(&job.marked, marked_row_start(&job, row)));
    });
}
