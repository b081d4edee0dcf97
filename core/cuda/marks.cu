/* mark_nonzero and mark_runs. */
#include "cuda/marks.cuh"
#include "cuda/vectors.cuh"

namespace
{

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

/* The numbers are read as a stream, which leaves the cache to the marks. */
template <typename Number>
struct is_nonzero {
    const Number *numbers;
    Number significant;

    __device__ bool operator()(int64_t i) const
    {
        return (__ldcs(numbers + i) & significant) != 0;
    }
};

template <typename Key>
struct starts_run {
    const Key *keys;
    int ignored_bits;

    __device__ bool operator()(int64_t i) const
    {
        return ((keys[i] ^ keys[i - (i > 0)]) >> ignored_bits != 0) | (i == 0);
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
    auto with_test = [&](id_array keys, auto work) {
        return with_id_type(keys, [&](auto key) {
            using Key = decltype(key);
            return work(starts_run<Key>{(const Key *)keys.data, job.ignored_bits});
        });
    };
    if (job.key_arrays == 1)
        return with_test(job.keys[0],
                         [&](auto test) { return mark(on, job.marked, test, job.total, err); });
    return mark_flagged(on, job.marked, job.total, err, [&](uint8_t *flags) {
        for (int i = 0; i < job.key_arrays; i++)
            TRY(with_test(job.keys[i], [&](auto test) {
                return flag_items(on, flags, job.marked.count, 1, test, err);
            }));
        return TOPS_OK;
    });
}
