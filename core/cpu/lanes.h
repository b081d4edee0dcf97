/* Vectors of the terms of a fold. They have the same lanes for any vector instructions, so sums
 * come to the same bits. Every kind travels as the bits of floats. */
#ifndef TOPS_CPU_LANES_H
#define TOPS_CPU_LANES_H

#include "cpu/bytes.h"
#include "cpu/terms.h"

/* A span is two vectors. */
enum { VECTOR_BYTES = 32, SPAN_BYTES = 2 * VECTOR_BYTES, FLOAT_LANES = VECTOR_BYTES / 4 };

typedef float lanes __attribute__((vector_size(VECTOR_BYTES)));
typedef double double_lanes __attribute__((vector_size(VECTOR_BYTES)));
typedef int64_t long_lanes __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t wrapping_lanes __attribute__((vector_size(VECTOR_BYTES)));
typedef int32_t lane_mask __attribute__((vector_size(VECTOR_BYTES)));

INLINE lanes load_lanes(const void *from)
{
    lanes loaded;
    memcpy(&loaded, from, sizeof loaded);
    return loaded;
}

INLINE void store_lanes(void *to, lanes stored)
{
    memcpy(to, &stored, sizeof stored);
}

INLINE lanes every_lane(tops_dtype kind, term value)
{
    if (kind == TOPS_FLOAT32)
        return value.f32 - (lanes){0};
    return kind == TOPS_FLOAT64 ? (lanes)(value.f64 - (double_lanes){0})
                                : (lanes)(value.i64 - (long_lanes){0});
}

INLINE term first_lane(lanes all)
{
    return (term){all[0], ((double_lanes)all)[0], ((long_lanes)all)[0]};
}

/* Chooses the first `bytes` of a vector: from -VECTOR_BYTES, for none, up to SPAN_BYTES. */
INLINE lane_mask leading_bytes(int64_t bytes)
{
    _Alignas(CACHE_LINE) static const int64_t MASKS[2 * SPAN_BYTES / sizeof(int64_t)] = {
        -1, -1, -1, -1, -1, -1, -1, -1};
    return (lane_mask)load_lanes((const char *)MASKS + SPAN_BYTES - bytes);
}

#ifdef __x86_64__
FOR_AVX2 static inline void load_masked(lanes *loaded, const char *from, int64_t bytes)
{
    *loaded = _mm256_maskload_ps((const float *)from, (__m256i)leading_bytes(bytes));
}

FOR_AVX512 static inline void store_masked(char *to, const lanes *stored, int64_t bytes)
{
    _mm256_mask_storeu_ps(to, (__mmask8)_bzhi_u32(~0u, (unsigned)bytes / 4), *stored);
}
#endif

/* Copies up to a vector of whole floats. */
INLINE void copy_short(char *dst, const char *src, int64_t bytes)
{
#pragma GCC unroll 4
    for (int64_t piece = VECTOR_BYTES; piece >= 4; piece /= 2) {
        int64_t done = bytes & (VECTOR_BYTES - 1) & -2 * piece;
        if (bytes & piece)
            memcpy(dst + done, src + done, (size_t)piece);
    }
}

/* Up to a vector of bytes that may be the last in memory, and then zeros. */
INLINE lanes load_short(simd_level simd, const char *from, int64_t bytes)
{
    lanes loaded = {0};
#ifdef __x86_64__
    if (simd >= SIMD_AVX2) {
        load_masked(&loaded, from, bytes);
        return loaded;
    }
#endif
    (void)simd;
    copy_short((char *)&loaded, from, bytes);
    return loaded;
}

INLINE void store_short(simd_level simd, char *to, lanes stored, int64_t bytes)
{
#ifdef __x86_64__
    if (simd == SIMD_AVX512) {
        store_masked(to, &stored, bytes);
        return;
    }
#endif
    (void)simd;
    copy_short(to, (const char *)&stored, bytes);
}

INLINE lanes choose_lanes(lane_mask mask, lanes chosen, lanes others)
{
    return (lanes)(((lane_mask)chosen & mask) | ((lane_mask)others & ~mask));
}

INLINE lanes lanes_scaled(tops_dtype kind, lanes a, term factor)
{
    if (kind == TOPS_FLOAT32)
        return a * factor.f32;
    return kind == TOPS_FLOAT64 ? (lanes)((double_lanes)a * factor.f64)
                                : (lanes)((wrapping_lanes)a * (uint64_t)factor.i64);
}

INLINE lanes lanes_plus(tops_dtype kind, lanes a, lanes b)
{
    if (kind == TOPS_FLOAT32)
        return a + b;
    return kind == TOPS_FLOAT64 ? (lanes)((double_lanes)a + (double_lanes)b)
                                : (lanes)((wrapping_lanes)a + (wrapping_lanes)b);
}

/* What a fold is compiled for. */
typedef struct {
    tops_dtype kind;
    tops_reduction pass;
    simd_level simd;
} fold_form;

/* pass_term and pass_merge, in each lane. */

INLINE lanes load_terms(fold_form form, const void *from)
{
    lanes loaded = load_lanes(from);
    if (form.pass != TOPS_NORM)
        return loaded;
    return form.kind == TOPS_FLOAT32 ? loaded * loaded
                                     : (lanes)((double_lanes)loaded * (double_lanes)loaded);
}

#ifdef __x86_64__
FOR_AVX2 static inline void keep_extremes(fold_form form, lanes *a, const lanes *b)
{
    if (form.kind == TOPS_FLOAT32) {
        __m256 extreme = form.pass == TOPS_MIN ? _mm256_min_ps(*b, *a) : _mm256_max_ps(*b, *a);
        *a = _mm256_blendv_ps(extreme, *b, _mm256_cmp_ps(*b, *b, _CMP_UNORD_Q));
        return;
    }
    __m256d x = (__m256d)*a, y = (__m256d)*b;
    __m256d extreme = form.pass == TOPS_MIN ? _mm256_min_pd(y, x) : _mm256_max_pd(y, x);
    *a = (lanes)_mm256_blendv_pd(extreme, y, _mm256_cmp_pd(y, y, _CMP_UNORD_Q));
}
#endif

INLINE lanes merge_lanes(fold_form form, lanes a, lanes b)
{
    if (form.pass == TOPS_SUM || form.pass == TOPS_NORM)
        return lanes_plus(form.kind, a, b);
#ifdef __x86_64__
    if (form.simd >= SIMD_AVX2 && form.kind != TOPS_INT64) {
        keep_extremes(form, &a, &b);
        return a;
    }
#endif
    /* GCC turns this loop into better code than it does a comparison of vectors. */
    union {
        lanes all;
        float f32[VECTOR_BYTES / sizeof(float)];
        double f64[VECTOR_BYTES / sizeof(double)];
        int64_t i64[VECTOR_BYTES / sizeof(int64_t)];
    } merged = {a}, other = {b};
    const int64_t count = VECTOR_BYTES / kind_bytes(form.kind);
#pragma GCC unroll 1
    for (int i = 0; i < count; i++)
        term_store(
            form.kind, &merged, i,
            pass_merge(form.pass, term_at(form.kind, &merged, i), term_at(form.kind, &other, i)));
    return merged.all;
}

/* The terms of a vector's leading bytes, and in the other lanes what changes no total. */
INLINE lanes load_leading(fold_form form, const void *from, int64_t bytes)
{
    return choose_lanes(leading_bytes(bytes), load_terms(form, from),
                        every_lane(form.kind, pass_start(form.pass)));
}

INLINE lanes merge_two(fold_form form, const char *first, const char *second)
{
    return merge_lanes(form, load_terms(form, first), load_terms(form, second));
}

/* Folds the rows that a vector holds into the first. */
INLINE lanes fold_lanes(fold_form form, lanes v, int64_t row_bytes)
{
    v = merge_lanes(form, v, (lanes){v[4], v[5], v[6], v[7], v[0], v[1], v[2], v[3]});
    if (row_bytes < 16)
        v = merge_lanes(form, v, (lanes){v[2], v[3], v[0], v[1], v[6], v[7], v[4], v[5]});
    if (row_bytes < 8 && form.kind == TOPS_FLOAT32)
        v = merge_lanes(form, v, (lanes){v[1], v[0], v[3], v[2], v[5], v[4], v[7], v[6]});
    return v;
}

/* Whether a vector holds several rows, and no part of one. */
INLINE bool fills_vectors(int64_t row_bytes)
{
    return row_bytes == 4 || row_bytes == 8 || row_bytes == 16;
}

/* Folds a run of such rows into the first lanes. It may read a span past their end. */
INLINE lanes fold_run(fold_form form, const char *run, int64_t bytes, int64_t row_bytes)
{
    /* The odd part comes first, so that a run that fits a span needs no guess at its length. */
    int64_t done = least(bytes, ((bytes - 1) & (SPAN_BYTES - 1)) + 1);
    lanes low = load_leading(form, run, done);
    lanes high = load_leading(form, run + VECTOR_BYTES, done - VECTOR_BYTES);
    if (bytes > SPAN_BYTES) {
        for (; bytes - done > 4 * SPAN_BYTES; done += 2 * SPAN_BYTES) {
            const char *at = run + done, *next = at + SPAN_BYTES;
            prefetch_bytes(at + 2 * STREAM_LEAD, 2 * SPAN_BYTES);
            low = merge_lanes(form, low, merge_two(form, at, next));
            high = merge_lanes(form, high, merge_two(form, at + VECTOR_BYTES, next + VECTOR_BYTES));
        }
        for (; done < bytes; done += SPAN_BYTES) {
            __builtin_prefetch(run + done + 2 * STREAM_LEAD);
            low = merge_lanes(form, low, load_terms(form, run + done));
            high = merge_lanes(form, high, load_terms(form, run + done + VECTOR_BYTES));
        }
    }
    return fold_lanes(form, merge_lanes(form, low, high), row_bytes);
}

#endif
