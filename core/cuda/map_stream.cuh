/* How a thread of the map primitive reads its share of an input: a few vectors, a block apart. */
#pragma once

#include "cuda/loads.cuh"
#include "cuda/vectors.cuh"

#include <type_traits>

/* Blocks are small: the memory is fastest when each takes about 4 KiB of an input. */
constexpr int MAP_THREADS = 64, MAP_DEPTH = 4;

/* A map_input, with what the host can work out once. */
struct map_source {
    enum { CONSTANT, FLAT, MISALIGNED, BROADCAST } form;
    const char *data;
    int ndim;
    divider sizes[TOPS_MAX_AXES];
    int64_t strides[TOPS_MAX_AXES];
    uint4 constant;

    explicit map_source(const map_input &input)
        : data(static_cast<const char *>(input.data)), ndim(input.ndim), sizes(), strides()
    {
        for (int axis = 0; axis < ndim; axis++) {
            sizes[axis] = divider(input.sizes[axis]);
            strides[axis] = input.strides[axis];
        }
        memcpy(&constant, input.constant, sizeof constant);
        bool is_whole = ndim == 1 && strides[0] == 1,
             is_aligned = common_unit(data) == VECTOR_BYTES;
        form = !data ? CONSTANT : !is_whole ? BROADCAST : is_aligned ? FLAT : MISALIGNED;
    }

    /* A row is a run along the last axis. Gives where it starts, in elements. */
    __device__ int64_t row_start(int64_t row) const
    {
        int64_t start = 0;
#pragma unroll 1
        for (int axis = ndim - 2; axis > 0; axis--) {
            quotient_remainder place = sizes[axis](row);
            start += place.remainder * strides[axis];
            row = place.quotient;
        }
        return start + row * strides[0];
    }
};

template <int bytes>
using bits_of = std::conditional_t<
    bytes == 1, uint8_t,
    std::conditional_t<
        bytes == 2, uint16_t,
        std::conditional_t<bytes == 4, uint32_t, std::conditional_t<bytes == 8, uint64_t, uint4>>>>;

/* A thread's share of the result: up to MAP_DEPTH vectors of N elements. */
template <int N>
struct map_share {
    static constexpr int STEP = MAP_THREADS * N, TILE = MAP_DEPTH * STEP;
    int64_t count, first;
    int left; /* the elements from `first` to the end of the block's tile */
    bool is_whole_tile;

    __device__ explicit map_share(int64_t all) : count(all)
    {
        int64_t start = (int64_t)blockIdx.x * TILE;
        int in_tile = (int)least(count - start, TILE), own = (int)threadIdx.x * N;
        first = start + own;
        left = in_tile - own;
        is_whole_tile = in_tile == TILE;
    }

    /* Stores make(position), a pack of N, for each vector. */
    template <typename Make>
    __device__ void produce(void *dst, Make make) const
    {
        using Results = decltype(make(first));
        using Unit = bits_of<sizeof(Results) / N>;
#pragma unroll 1
        for (int done = 0; done < left; done += STEP) {
            Results results = make(first + done);
            Unit *at = static_cast<Unit *>(dst) + first + done;
            if (done + N <= left) {
                *reinterpret_cast<bits_of<sizeof results> *>(at) =
                    with_bits_of<bits_of<sizeof results>>(results);
                continue;
            }
#pragma unroll
            for (int i = 0; i < N - 1; i++) {
                if (done + i < left)
                    at[i] = with_bits_of<Unit>(results.at[i]);
            }
        }
    }
};

/* The N elements from any position of any input, as far as the result's `count` goes. */
template <typename Unit, int N>
__device__ bits_of<sizeof(Unit) * N> gather_vector(const map_source &source, int64_t position,
                                                   int64_t count)
{
    using Bits = bits_of<sizeof(Unit) * N>;
    const divider &width = source.sizes[source.ndim - 1];
    const Unit *data = reinterpret_cast<const Unit *>(source.data);
    int step = (int)source.strides[source.ndim - 1];
    auto [row, column] = width(position);
    const Unit *at = data + source.row_start(row) + column * step;
    int left_in_row = (int)least(width.divisor - column, N);
    pack<Unit, N> units;
    if (left_in_row == N) {
        if (step == 1 && (uintptr_t)at % sizeof(Bits) == 0)
            return *reinterpret_cast<const Bits *>(at);
#pragma unroll
        for (int i = 0; i < N; i++)
            units.at[i] = step || i == 0 ? at[i] : units.at[0];
        return with_bits_of<Bits>(units);
    }
    int wanted = (int)least(count - position, N);
#pragma unroll
    for (int i = 0; i < N; i++) {
        if (left_in_row == 0 && i < wanted) {
            at = data + source.row_start(++row);
            left_in_row = (int)least(width.divisor, N);
        }
        units.at[i] = i < wanted ? *at : Unit{};
        at += step;
        left_in_row--;
    }
    return with_bits_of<Bits>(units);
}

/* Starts all of a flat input's loads at once, and then hands the vectors out in turn. Moving them
 * along lets the caller's loop stay rolled, so that each op is compiled for one vector alone. */
template <typename T, int N>
class map_stream
{
    using Bits = bits_of<sizeof(T) * N>;

  public:
    __device__ map_stream(const map_source &source, const map_share<N> &share)
        : source_(source), count_(share.count)
    {
        const Bits *first = reinterpret_cast<const Bits *>(source.data + share.first * sizeof(T));
        bool is_flat = source.form == map_source::FLAT && share.is_whole_tile;
        gathers_ = !is_flat && source.form != map_source::CONSTANT;
#pragma unroll
        for (int k = 0; k < MAP_DEPTH; k++)
            ahead_[k] = is_flat ? first[k * MAP_THREADS] : with_bits_of<Bits>(source.constant);
        if (source.form == map_source::MISALIGNED && share.is_whole_tile) {
#pragma unroll
            for (int k = 1; k < MAP_DEPTH; k++)
                prefetch_line(first + k * MAP_THREADS);
        }
    }

    __device__ pack<T, N> next(int64_t position)
    {
        Bits bits = ahead_[0];
#pragma unroll
        for (int k = 1; k < MAP_DEPTH; k++)
            ahead_[k - 1] = ahead_[k];
        if (gathers_)
            bits = gather_vector<bits_of<sizeof(T)>, N>(source_, position, count_);
        return with_bits_of<pack<T, N>>(bits);
    }

  private:
    const map_source &source_;
    int64_t count_;
    bool gathers_;
    Bits ahead_[MAP_DEPTH];
};
