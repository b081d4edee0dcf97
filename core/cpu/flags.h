/* From flags of a byte each, which are quick to set, to bits, which are quick to search. */
#ifndef TOPS_CPU_FLAGS_H
#define TOPS_CPU_FLAGS_H

#include "cpu/simd.h"
#include "primitives/entries.h"

/* A bit from each of MARK_WORD flags, which are 0 or 1. */
INLINE uint64_t pack_flags(const uint8_t *flags)
{
    uint64_t word = 0;
#ifdef __x86_64__
    for (int at = 0; at < MARK_WORD; at += 16) {
        __m128i top_bits = _mm_slli_epi16(_mm_loadu_si128((const void *)(flags + at)), 7);
        word |= (uint64_t)_mm_movemask_epi8(top_bits) << at;
    }
#else
    for (int at = 0; at < MARK_WORD; at++)
        word |= (uint64_t)flags[at] << at;
#endif
    return word;
}

#endif
