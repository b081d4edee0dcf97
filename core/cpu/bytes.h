/* Copying and filling runs of bytes that are often too short to be worth a call to memcpy. */
#ifndef TOPS_CPU_BYTES_H
#define TOPS_CPU_BYTES_H

#include "cpu/work.h"

#include <string.h>

/* The processor fetches a stream on its own, but too late to keep memory busy. Asking for the lines
 * this far ahead, both to read and to write, measures faster than streaming stores. */
enum { STREAM_LEAD = 1024 };

/* Scattered reads of no more than this find it in a near cache, and are not worth fetching for. */
enum { CACHED_BYTES = 1 << 20 };

enum { PATTERN_BYTES = 2048 };

/* Fetches part of a stream, whose next part covers any line left over. The bytes need not exist. */
INLINE void prefetch_bytes(const void *start, int64_t bytes)
{
    for (int64_t at = 0; at < bytes; at += CACHE_LINE)
        __builtin_prefetch((const char *)start + at);
}

/* Fetches a line into the second-level cache, which can wait for more of them at once than the
 * first. For scattered lines that measures up to twice as fast. */
INLINE void prefetch_scattered(const void *line)
{
    __builtin_prefetch(line, 0, 2);
}

/* Fetches a run that stands alone. Among short runs, a branch on the length would be a guess. */
INLINE void prefetch_run(const void *start, int64_t bytes)
{
    __builtin_prefetch(start);
    prefetch_bytes((const char *)start + CACHE_LINE, bytes - CACHE_LINE);
    if (!__builtin_constant_p(bytes) || bytes > 8)
        __builtin_prefetch((const char *)start + bytes - 1);
}

#ifdef __x86_64__
FOR_AVX512 static inline void copy_masked(char *dst, const char *src, int64_t bytes)
{
    for (; bytes > CACHE_LINE; bytes -= CACHE_LINE, dst += CACHE_LINE, src += CACHE_LINE)
        _mm512_storeu_si512(dst, _mm512_loadu_si512(src));
    __mmask64 mask = _bzhi_u64(~0ull, (unsigned)bytes);
    _mm512_mask_storeu_epi8(dst, mask, _mm512_maskz_loadu_epi8(mask, src));
}
#endif

/* For a constant number of bytes. For AVX2, GCC would make a memcpy out of 16-byte moves. */
INLINE void copy_piece(simd_level simd, char *dst, const char *src, int64_t piece)
{
    typedef char half_line __attribute__((vector_size(CACHE_LINE / 2), aligned(1), may_alias));
    if (simd != SIMD_AVX2 || piece % (int64_t)sizeof(half_line)) {
        memcpy(dst, src, (size_t)piece);
        return;
    }
#pragma GCC unroll 2
    for (int64_t at = 0; at < piece; at += sizeof(half_line))
        *(half_line *)(dst + at) = *(const half_line *)(src + at);
}

/* Copies from `piece` to twice that many bytes, as two pieces that may overlap. */
INLINE void copy_ends(simd_level simd, char *dst, const char *src, int64_t bytes, int64_t piece)
{
    copy_piece(simd, dst, src, piece);
    copy_piece(simd, dst + bytes - piece, src + bytes - piece, piece);
}

/* For one of many runs of the same size, whose branches the processor will learn. */
INLINE void copy_row(simd_level simd, char *dst, const char *src, int64_t bytes)
{
    if (__builtin_constant_p(bytes)) {
        memcpy(dst, src, (size_t)bytes);
    } else if (bytes > CACHE_LINE) {
        for (int64_t at = 0; at < bytes - CACHE_LINE; at += CACHE_LINE) {
            /* Otherwise GCC turns the loop into a call. */
            __asm__("" : "+r"(at));
            copy_piece(simd, dst + at, src + at, CACHE_LINE);
        }
        copy_piece(simd, dst + bytes - CACHE_LINE, src + bytes - CACHE_LINE, CACHE_LINE);
    } else if (bytes >= 32) {
        copy_ends(simd, dst, src, bytes, 32);
    } else if (bytes >= 16) {
        copy_ends(simd, dst, src, bytes, 16);
    } else if (bytes >= 8) {
        copy_ends(simd, dst, src, bytes, 8);
    } else if (bytes >= 4) {
        copy_ends(simd, dst, src, bytes, 4);
    } else if (bytes >= 2) {
        copy_ends(simd, dst, src, bytes, 2);
    } else if (bytes == 1) {
        *dst = *src;
    }
}

/* For a run of any size. */
INLINE void copy_bytes(simd_level simd, char *dst, const char *src, int64_t bytes)
{
#ifdef __x86_64__
    if (simd == SIMD_AVX512 && !__builtin_constant_p(bytes)) {
        copy_masked(dst, src, bytes);
        return;
    }
#endif
    copy_row(simd, dst, src, bytes);
}

/* Copies one run of a stream that will go on being written. The source is worth fetching for
 * `src_extent` bytes, which is INT64_MAX if it goes on too. */
INLINE void copy_onward(simd_level simd, char *dst, const char *src, int64_t bytes,
                        int64_t src_extent)
{
    for (int64_t at = 0;; at += CACHE_LINE) {
        __builtin_prefetch(dst + at + STREAM_LEAD);
        if (at + STREAM_LEAD < src_extent)
            __builtin_prefetch(src + at + STREAM_LEAD);
        if (bytes - at <= CACHE_LINE) {
            copy_bytes(simd, dst + at, src + at, bytes - at);
            return;
        }
        copy_piece(simd, dst + at, src + at, CACHE_LINE);
    }
}

INLINE void copy_rows_of(int64_t bytes, simd_level simd, char *dst, int64_t dst_stride,
                         const char *src, int64_t src_stride, int64_t rows)
{
#pragma GCC unroll 2
    for (int64_t row = 0; row < rows; row++)
        copy_row(simd, dst + row * dst_stride, src + row * src_stride, bytes);
}

INLINE void copy_rows(simd_level simd, char *dst, int64_t dst_stride, const char *src,
                      int64_t src_stride, int64_t rows, int64_t bytes)
{
    if (bytes <= STREAM_LEAD) {
        WITH_BYTES(copy_rows_of, bytes, simd, dst, dst_stride, src, src_stride, rows)
        return;
    }
    for (int64_t row = 0; row < rows; row++)
        copy_onward(simd, dst + row * dst_stride, src + row * src_stride, bytes, bytes);
}

/* A value repeated without end, held as `size` bytes that are whole copies of it. */
typedef struct {
    const char *bytes;
    int64_t size;
    _Alignas(CACHE_LINE) char copies[PATTERN_BYTES];
} pattern;

/* `longest` bounds the runs that will be written, so that a small job prepares little. */
static inline void pattern_start(pattern *out, const void *value, int64_t bytes, int64_t longest)
{
    out->bytes = value;
    out->size = bytes;
    if (bytes > PATTERN_BYTES / 2)
        return;
    out->bytes = memcpy(out->copies, value, (size_t)bytes);
    for (; out->size < longest && out->size <= PATTERN_BYTES / 2; out->size *= 2)
        memcpy(out->copies + out->size, out->copies, (size_t)out->size);
}

/* Writes the pattern's bytes from `start` on. */
INLINE void pattern_write(simd_level simd, char *dst, const pattern *fill, int64_t start,
                          int64_t bytes)
{
    int64_t phase = start < fill->size ? start : start % fill->size;
    for (int64_t done = 0; done < bytes; phase = 0) {
        int64_t piece = least(bytes - done, fill->size - phase);
        copy_onward(simd, dst + done, fill->bytes + phase, piece, 0);
        done += piece;
    }
}

#endif
