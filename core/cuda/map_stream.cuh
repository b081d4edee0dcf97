/* How a thread of the map primitive reads its share of an input: a few vectors, a block apart. */
#pragma once

#include "cuda/vectors.cuh"

#include <type_traits>

constexpr int MAP_DEPTH = 4;

/* A map_input, with what the host can work out once. */
struct map_source {
    enum { CONSTANT, FLAT, STRIDED } form;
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
        bool is_flat = ndim == 1 && strides[0] == 1 && common_unit(data) == VECTOR_BYTES;
        form = !data ? CONSTANT : is_flat ? FLAT : STRIDED;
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
    std::conditional_t<bytes == 2, uint16_t,
                       std::conditional_t<bytes == 4, uint32_t,
                                          std::conditional_t<bytes == 8, uint64_t, uint4>>>>;

template <typename To, typename From>
__device__ To with_bits_of(const From &from)
{
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

/* The first element of a thread's k-th vector of N. */
template <int N>
__device__ int64_t map_position(int k)
{
    return (((int64_t)blockIdx.x * MAP_DEPTH + k) * THREADS + threadIdx.x) * N;
}

/* The N elements from any position of any input, as far as the result's `count` goes. */
template <typename Unit, int N>
__device__ __noinline__ bits_of<sizeof(Unit) * N> gather_vector(const map_source &source,
                                                                int64_t position, int64_t count)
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
class map_stream {
    using Bits = bits_of<sizeof(T) * N>;

  public:
    __device__ map_stream(const map_source &source, int64_t count) : source_(source), count_(count)
    {
#pragma unroll
        for (int k = 0; k < MAP_DEPTH; k++) {
            int64_t position = map_position<N>(k);
            const char *at = source.data + position * sizeof(T);
            ahead_[k] = with_bits_of<Bits>(source.constant);
            if (position + N > count)
                continue;
            if (source.form == map_source::FLAT)
                ahead_[k] = *reinterpret_cast<const Bits *>(at);
            else if (source.ndim == 1 && source.strides[0] == 1) /* a misaligned view */
                asm volatile("prefetch.global.L2 [%0];" : : "l"(at));
        }
    }

    __device__ pack<T, N> next(int64_t position)
    {
        Bits bits = ahead_[0];
#pragma unroll
        for (int k = 1; k < MAP_DEPTH; k++)
            ahead_[k - 1] = ahead_[k];
        if (source_.form == map_source::STRIDED ||
            (source_.form == map_source::FLAT && position + N > count_))
            bits = gather_vector<bits_of<sizeof(T)>, N>(source_, position, count_);
        return with_bits_of<pack<T, N>>(bits);
    }

  private:
    const map_source &source_;
    int64_t count_;
    Bits ahead_[MAP_DEPTH];
};

template <typename T, int N>
__device__ void store_results(void *dst, int64_t position, int64_t count, const pack<T, N> &results)
{
    using Bits = bits_of<sizeof(T) * N>;
    using Unit = bits_of<sizeof(T)>;
    Unit *at = static_cast<Unit *>(dst) + position;
    if (position + N <= count) {
        *reinterpret_cast<Bits *>(at) = with_bits_of<Bits>(results);
        return;
    }
    int left = (int)(count - position);
#pragma unroll
    for (int i = 0; i < N - 1; i++) {
        if (i < left)
            at[i] = with_bits_of<Unit>(results.at[i]);
    }
}
