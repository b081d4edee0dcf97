/* Putting a vector together from runs of bytes at any address. Loading units of one or two bytes
 * would take more instructions than the memory leaves time for, so this loads aligned words of four
 * and shifts them. It may read, and discard, the rest of a word that holds a wanted byte. */
#pragma once

#include "cuda/vectors.cuh"

template <typename Unit>
constexpr bool is_under_word = sizeof(Unit) < sizeof(unsigned);

/* A bit for each byte of a vector. */
using byte_mask = unsigned;
constexpr byte_mask ALL_BYTES = (1u << VECTOR_BYTES) - 1;

/* The bytes of the units before `end`, which may lie on either side of the vector. */
template <typename Unit>
__device__ byte_mask bytes_before(int end)
{
    return (1u << min(max(end, 0), vector_of<Unit>::size) * sizeof(Unit)) - 1;
}

/* The wanted bytes of the vector that starts at `from`. The others are undefined. */
__device__ inline uint4 load_bytes(const void *from, byte_mask wanted = ALL_BYTES)
{
    unsigned skew = (uintptr_t)from % 4, words[5];
    const auto *aligned = reinterpret_cast<const unsigned *>((const char *)from - skew);
#pragma unroll
    for (int i = 0; i < 5; i++)
        words[i] = wanted << skew & 0xfu << 4 * i ? __ldg(aligned + i) : 0;
    auto word = [&](int i) { return __funnelshift_r(words[i], words[i + 1], 8 * skew); };
    return {word(0), word(1), word(2), word(3)};
}

/* The chosen bytes of `over`, and the rest of `under`. */
__device__ inline uint4 blend(uint4 under, uint4 over, byte_mask chosen)
{
    auto word = [=](unsigned below, unsigned above, int i) {
        /* The product moves each of four bits to a byte of its own. */
        unsigned bits = ((chosen >> 4 * i & 0xf) * 0x00204081 & 0x01010101) * 0xff;
        return (below & ~bits) | (above & bits);
    };
    return {word(under.x, over.x, 0), word(under.y, over.y, 1), word(under.z, over.z, 2),
            word(under.w, over.w, 3)};
}

/* Two runs, each given by where the whole vector would start in it. */
__device__ inline uint4 splice_runs(const void *first, byte_mask of_first, const void *second,
                                    byte_mask of_second)
{
    return blend(load_bytes(first, of_first), load_bytes(second, of_second), of_second);
}

/* A vector's worth of units, aligned only as units are. */
template <typename Unit>
__device__ uint4 load_unaligned(const Unit *from)
{
    if constexpr (is_under_word<Unit>) {
        return load_bytes(from);
    } else {
        vector_of<Unit> units;
#pragma unroll
        for (int i = 0; i < units.size; i++)
            units.at[i] = from[i];
        return with_bits_of<uint4>(units);
    }
}
