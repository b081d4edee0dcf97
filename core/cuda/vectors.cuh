/* Moving bytes in units as wide as their alignment allows, gathered into vectors of 16 bytes. */
#pragma once

#include "cuda/divider.cuh"
#include "cuda/runtime.cuh"

constexpr int VECTOR_BYTES = 16, VECTORS_PER_THREAD = 4;

/* Numbers that load and store as one. */
template <typename T, int N>
struct alignas(sizeof(T) * N) pack {
    static constexpr int size = N;
    T at[N];
};

template <typename Unit>
using vector_of = pack<Unit, VECTOR_BYTES / sizeof(Unit)>;

/* For values in registers: from memory, it would load a byte at a time. */
template <typename To, typename From>
__device__ To with_bits_of(const From &from)
{
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

/* Going through a built-in type keeps the compiler from moving a narrow unit at a time. */
template <typename Pack>
__device__ Pack load_pack(const void *from)
{
    if constexpr (sizeof(Pack) == VECTOR_BYTES) {
        uint4 bits = *static_cast<const uint4 *>(from);
        return with_bits_of<Pack>(bits);
    } else {
        return *static_cast<const Pack *>(from);
    }
}

template <typename Pack>
__device__ void store_pack(void *to, const Pack &stored)
{
    if constexpr (sizeof(Pack) == VECTOR_BYTES) {
        *static_cast<uint4 *>(to) = with_bits_of<uint4>(stored);
    } else {
        *static_cast<Pack *>(to) = stored;
    }
}

/* To global memory, where the compiler would otherwise split a vector that was put together. */
template <typename Vector>
__device__ void store_vector(void *to, const Vector &stored)
{
    __stwb(static_cast<uint4 *>(to), with_bits_of<uint4>(stored));
}

/* The widest unit that divides all the addresses and sizes. */
template <typename... Values>
__host__ __device__ int common_unit(Values... values)
{
    uintptr_t bits = (VECTOR_BYTES | ... | (uintptr_t)values);
    return (int)(bits & (~bits + 1));
}

/* Each calls work with a value of the type that has `bytes`: under a vector's, or up to that. */
template <typename Work>
tops_status with_narrow_unit(int bytes, Work work)
{
    switch (bytes) {
    case 1:
        return work(uint8_t{});
    case 2:
        return work(uint16_t{});
    case 4:
        return work(uint32_t{});
    default:
        return work(uint64_t{});
    }
}

template <typename Work>
tops_status with_unit(int bytes, Work work)
{
    return bytes == VECTOR_BYTES ? work(uint4{}) : with_narrow_unit(bytes, work);
}

template <typename Unit>
__host__ __device__ int64_t units_in(int64_t bytes)
{
    return bytes / (int64_t)sizeof(Unit);
}

/* How many units lie between the address and the next vector boundary. */
template <typename Unit>
__host__ __device__ int units_to_boundary(const Unit *address)
{
    return (int)((~(uintptr_t)address + 1) % VECTOR_BYTES / sizeof(Unit));
}
