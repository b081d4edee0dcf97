/* The kernel behind most moves. It shares work out by output bytes, so skew costs nothing, and
 * writes whole vectors whatever the alignment of what it reads.
 *
 * A source says where the units come from. Its with_tile(first, end, use) passes `use` a reader for
 * that range of the output, which has two steps so that the loads of several vectors overlap:
 *     cursor = reader.seek(position)  an int, which counts from `first`
 *     reader.read(cursor, units)      fills an array of units from there on
 * A reader that CAN_SPLICE units under a word gives whole vectors faster where it `splices()`:
 *     reader.splice(cursor) */
#pragma once

#include "cuda/splice.cuh"

constexpr int TILE_VECTORS = THREADS * VECTORS_PER_THREAD;

/* The output as `head` units before its first vector boundary, whole vectors, and the rest. */
template <typename Unit>
struct tiling {
    static constexpr int N = vector_of<Unit>::size;
    Unit *dst;
    int64_t count, head, vectors, tiles;

    tiling(void *output, int64_t units)
        : dst(static_cast<Unit *>(output)), count(units),
          head(least(units_to_boundary(dst), units)), vectors((units - head) / N),
          tiles(units ? greatest(divide_up(vectors, TILE_VECTORS), 1) : 0)
    {
    }

    /* The first unit of a tile, or the count after the last. */
    __device__ int64_t start(int64_t tile) const
    {
        return tile == 0 ? 0 : tile == tiles ? count : head + tile * TILE_VECTORS * N;
    }
};

/* The base of a source that prepares nothing, and itself seeks by positions in the whole output. */
template <typename Source>
struct plain_source {
    struct reader {
        static constexpr bool CAN_SPLICE = Source::CAN_SPLICE;
        const Source &source;
        int64_t tile_start;

        __device__ auto seek(int position) const
        {
            return source.seek(tile_start + position);
        }

        template <typename Cursor, typename Units>
        __device__ void read(Cursor at, Units &units) const
        {
            source.read(at, units);
        }

        __device__ bool splices() const
        {
            return source.splices();
        }

        template <typename Cursor>
        __device__ uint4 splice(Cursor at) const
        {
            return source.splice(at);
        }
    };

    template <typename Use>
    __device__ void with_tile(int64_t start, int64_t, Use use) const
    {
        use(reader{static_cast<const Source &>(*this), start});
    }
};

/* Stores make(cursor) for each vector of the tile. */
template <int threads, int BATCH, typename Unit, typename Reader, typename Make>
__device__ void store_tile(const tiling<Unit> &out, const Reader &reader, Make make)
{
    constexpr int N = tiling<Unit>::N, SHARE = TILE_VECTORS / threads;
    int64_t tile_first = (int64_t)blockIdx.x * TILE_VECTORS;
    int last = (int)least(out.vectors - tile_first, TILE_VECTORS) - 1;
    Unit *dst = out.dst + out.head + tile_first * N;
    int skipped = blockIdx.x == 0 ? (int)out.head : 0;
    int first = threadIdx.x / WARP * WARP * SHARE + threadIdx.x % WARP;
#pragma unroll 1
    for (int done = 0; done < SHARE && first <= last; done += BATCH) {
        decltype(reader.seek(0)) cursors[BATCH];
        decltype(make(cursors[0])) vectors[BATCH];
#pragma unroll
        for (int k = 0; k < BATCH; k++)
            cursors[k] = reader.seek(skipped + min(first + k * WARP, last) * N);
#pragma unroll
        for (int k = 0; k < BATCH; k++)
            vectors[k] = make(cursors[k]);
#pragma unroll
        for (int k = 0; k < BATCH; k++) {
            if (first + k * WARP <= last)
                store_vector(dst + (first + k * WARP) * N, vectors[k]);
        }
        first += BATCH * WARP;
    }
}

template <int threads, typename Unit, typename Reader>
__device__ void produce_vectors(const tiling<Unit> &out, const Reader &reader)
{
    if constexpr (is_under_word<Unit> && Reader::CAN_SPLICE) {
        if (reader.splices())
            return store_tile<threads, 2>(out, reader, [&](auto at) { return reader.splice(at); });
    }
    /* Narrow units take a register each until they are packed, so fewer go at once. */
    store_tile<threads, is_under_word<Unit> ? sizeof(Unit) : 4>(out, reader, [&](auto at) {
        vector_of<Unit> units;
        reader.read(at, units.at);
        return units;
    });
}

template <typename Unit, typename Reader>
__device__ void produce_edges(const tiling<Unit> &out, const Reader &reader)
{
    constexpr int N = tiling<Unit>::N;
    if (threadIdx.x >= 2 * N)
        return;
    bool is_head = threadIdx.x < N;
    int64_t position = is_head ? threadIdx.x : out.head + out.vectors * N + (threadIdx.x - N);
    if (is_head ? blockIdx.x == 0 && position < out.head
                : blockIdx.x == gridDim.x - 1 && position < out.count) {
        Unit unit[1];
        reader.read(reader.seek((int)(position - out.start(blockIdx.x))), unit);
        out.dst[position] = unit[0];
    }
}

template <int threads, int resident, typename Unit, typename Source>
__global__ void __launch_bounds__(threads, resident)
    produce_kernel(const __grid_constant__ tiling<Unit> out, const __grid_constant__ Source source)
{
    source.with_tile(out.start(blockIdx.x), out.start(blockIdx.x + 1), [&](const auto &reader) {
        produce_vectors<threads>(out, reader);
        if constexpr (tiling<Unit>::N > 1)
            produce_edges(out, reader);
    });
}

/* A count of `resident` blocks, if not 0, caps the registers so that they fit a multiprocessor. */
template <int threads = THREADS, int resident = 0, typename Unit, typename Source>
tops_status produce(processor *on, const tiling<Unit> &out, const Source &source, tops_error *err,
                    int shared_bytes = 0)
{
    return launch(on, err, produce_kernel<threads, resident, Unit, Source>,
                  {out.tiles, threads, shared_bytes}, out, source);
}
