/* mark_nonzero, mark_runs and place_marked. A warp has a tile of marks, and a lane one word of it. */
#include "cuda/vectors.cuh"

namespace {

static_assert(MARK_TILE == WARP * MARK_WORD);
constexpr int WARPS = THREADS / WARP;

launch_shape warp_per_tile(const marks &marked)
{
    return {divide_up(divide_up(marked.count, MARK_TILE), WARPS)};
}

template <typename Test>
__device__ uint64_t ballot_tile(int64_t first, Test test)
{
    constexpr int BATCH = 16;
    int lane = threadIdx.x % WARP;
    uint32_t halves[2] = {};
#pragma unroll 1
    for (int done = 0; done < MARK_TILE / WARP; done += BATCH) {
        bool passes[BATCH];
#pragma unroll
        for (int k = 0; k < BATCH; k++)
            passes[k] = test(first + (done + k) * WARP + lane);
#pragma unroll
        for (int k = 0; k < BATCH; k++) {
            uint32_t half = __ballot_sync(ALL_LANES, passes[k]);
            if (lane == (done + k) / 2)
                halves[k % 2] = half;
        }
    }
    return (uint64_t)halves[1] << 32 | halves[0];
}

template <typename Test>
__global__ void __launch_bounds__(THREADS) mark_kernel(marks marked, int *tile_counts, Test test)
{
    int64_t tile = thread_index() / WARP, first = tile * MARK_TILE;
    if (first >= marked.count)
        return;
    auto guarded = [&](int64_t i) { return test(least(i, marked.count - 1)) & (i < marked.count); };
    uint64_t word =
        first + MARK_TILE <= marked.count ? ballot_tile(first, test) : ballot_tile(first, guarded);
    marked.words[thread_index()] = word;
    int count = __popcll(word);
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        count += __shfl_xor_sync(ALL_LANES, count, distance);
    if (threadIdx.x % WARP == 0)
        tile_counts[tile] = count;
}

template <typename Test>
tops_status mark(processor *on, const marks &marked, Test test, int64_t *total, tops_error *err)
{
    int64_t tiles = divide_up(marked.count, MARK_TILE);
    scratch<int> counts(on);
    TRY(counts.allocate(tiles, err));
    TRY(launch(on, err, mark_kernel<Test>, warp_per_tile(marked), marked, counts.data(), test));
    TRY(cuda_scan_lengths(on, {{marked.tile_starts, true}, {counts.data(), false}, tiles}, err));
    return cuda_download(on, total, marked.tile_starts + tiles, sizeof *total, err);
}

template <typename Number>
struct is_nonzero {
    const Number *numbers;
    Number significant;

    __device__ bool operator()(int64_t i) const
    {
        return (numbers[i] & significant) != 0;
    }
};

struct starts_run {
    const int64_t *keys;

    __device__ bool operator()(int64_t i) const
    {
        return (keys[i] != keys[i - (i > 0)]) | (i == 0);
    }
};

/* Flags each item of which any of the `width` positions passes the test. */
template <typename Test>
tops_status flag_items(processor *on, uint8_t *flags, int64_t items, int64_t width, Test test,
                       tops_error *err)
{
    divider item_of(width);
    return for_each(on, items * width, err, [=] __device__(int64_t i) {
        if (test(i))
            flags[item_of(i).quotient] = 1;
    });
}

/* Items that take more than one test go by way of a byte each, which flag(bytes) sets. */
template <typename Flag>
tops_status mark_flagged(processor *on, const marks &marked, int64_t *total, tops_error *err,
                         Flag flag)
{
    scratch<uint8_t> flags(on);
    TRY(flags.allocate_filled(marked.count, 0, err));
    TRY(flag(flags.data()));
    return mark(on, marked, is_nonzero<uint8_t>{flags.data(), 1}, total, err);
}

/* Spare slots keep lanes that list full words in different banks. */
__device__ int listed_slot(int n)
{
    return n + n / MARK_WORD * 2;
}

/* Lists the positions of the tile's marks, so that lanes can then take them in turn. */
__device__ int list_marks(uint64_t word, uint16_t *listed)
{
    int lane = threadIdx.x % WARP, end = __popcll(word);
    for (int distance = 1; distance < WARP; distance *= 2) {
        int before = __shfl_up_sync(ALL_LANES, end, distance);
        if (lane >= distance)
            end += before;
    }
    int n = end - __popcll(word);
    for (int half = 0; half < 2; half++) {
        for (auto bits = (uint32_t)(word >> 32 * half); bits; bits &= bits - 1)
            listed[listed_slot(n++)] = (uint16_t)(lane * MARK_WORD + 32 * half + __ffs(bits) - 1);
    }
    __syncwarp();
    return __shfl_sync(ALL_LANES, end, WARP - 1);
}

struct placement {
    place_marked_job job;
    divider sizes[TOPS_MAX_AXES];

    __device__ void store_ids(int64_t n, int64_t position, int64_t key) const
    {
        if (job.positions.data)
            id_store(job.positions, n, position);
#pragma unroll 1
        for (int axis = job.cells.axes - 1; axis > 0; axis--) {
            auto [rest, id] = sizes[axis](key);
            if (job.cells.ids[axis].data)
                id_store(job.cells.ids[axis], n, id);
            key = rest;
        }
        if (job.cells.axes > 0 && job.cells.ids[0].data)
            id_store(job.cells.ids[0], n, key);
    }
};

template <typename Item>
__global__ void __launch_bounds__(THREADS) place_kernel(const __grid_constant__ placement place)
{
    constexpr int BATCH = 4;
    __shared__ uint16_t lists[WARPS][MARK_TILE + 2 * WARP];
    const place_marked_job &job = place.job;
    int64_t tile = thread_index() / WARP, first = tile * MARK_TILE;
    if (first >= job.marked.count)
        return;
    int64_t before = job.marked.tile_starts[tile];
    uint16_t *listed = lists[threadIdx.x / WARP];
    int count = list_marks(job.marked.words[thread_index()], listed);

    for (int n = threadIdx.x % WARP; n < count; n += BATCH * WARP) {
        int64_t positions[BATCH], keys[BATCH];
        Item items[BATCH];
#pragma unroll
        for (int k = 0; k < BATCH && n + k * WARP < count; k++) {
            keys[k] = positions[k] = first + listed[listed_slot(n + k * WARP)];
            if (job.keys)
                keys[k] = job.keys[positions[k]];
            if (job.dst)
                items[k] = static_cast<const Item *>(job.src)[positions[k]];
        }
#pragma unroll
        for (int k = 0; k < BATCH && n + k * WARP < count; k++) {
            place.store_ids(before + n + k * WARP, positions[k], keys[k]);
            if (job.dst)
                static_cast<Item *>(job.dst)[before + n + k * WARP] = items[k];
        }
    }
}

} // namespace

tops_status cuda_mark_nonzero(processor *on, const mark_nonzero_job &job, tops_error *err)
{
    return with_narrow_unit(job.number_bytes, [&](auto unit) {
        using Number = decltype(unit);
        is_nonzero<Number> test{(const Number *)job.src, (Number)((Number)~0ULL >> job.floating)};
        if (job.width == 1)
            return mark(on, job.marked, test, job.total, err);
        return mark_flagged(on, job.marked, job.total, err, [&](uint8_t *flags) {
            return flag_items(on, flags, job.marked.count, job.width, test, err);
        });
    });
}

tops_status cuda_mark_runs(processor *on, const mark_runs_job &job, tops_error *err)
{
    if (job.key_arrays == 1)
        return mark(on, job.marked, starts_run{job.keys[0]}, job.total, err);
    return mark_flagged(on, job.marked, job.total, err, [&](uint8_t *flags) {
        for (int i = 0; i < job.key_arrays; i++)
            TRY(flag_items(on, flags, job.marked.count, 1, starts_run{job.keys[i]}, err));
        return TOPS_OK;
    });
}

tops_status cuda_place_marked(processor *on, const place_marked_job &job, tops_error *err)
{
    placement place{job, {}};
    for (int axis = 0; axis < job.cells.axes; axis++)
        place.sizes[axis] = divider(job.cells.sizes[axis]);
    TRY(with_unit(job.dst ? (int)job.item_bytes : 1, [&](auto item) {
        return launch(on, err, place_kernel<decltype(item)>, warp_per_tile(job.marked), place);
    }));
    if (!job.row_bounds.data)
        return TOPS_OK;
    return for_each(on, job.cells.sizes[0] + 1, err, [=] __device__(int64_t row) {
        id_store(job.row_bounds, row, marks_before(&job.marked, row * job.cells.sizes[1]));
    });
}
