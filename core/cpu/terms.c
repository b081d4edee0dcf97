/* Between the elements of any real dtype and the terms of a fold. */
#include "cpu/terms.h"

#include "cpu/bytes.h"
#include "cpu/halves.h"

/* Some elements on one side, and terms from their start on the other. */
typedef struct {
    void *dst;
    const void *src;
    tops_dtype dtype;
    range elements;
} transfer;

INLINE term element_at(const void *src, tops_dtype dtype, int64_t i)
{
    tops_scalar value = number_at(src, dtype, i);
    return (term){(float)value.real, value.real, value.integer};
}

INLINE void read_as(tops_dtype dtype, void *restrict dst, const void *src, range elements)
{
    for (int64_t i = 0; i < range_size(elements); i++)
        term_store(total_dtype(dtype), dst, i, element_at(src, dtype, elements.begin + i));
}

#ifdef __x86_64__
enum { HALVES_AT_ONCE = 8 };

/* Both convert whole vectors, and give how many elements that was. Narrowing stops at a NaN, whose
 * payload the instruction would keep. */

FOR_AVX2 static inline int64_t widen_vectors(float *dst, const uint16_t *src, int64_t count)
{
    int64_t i = 0;
    for (; i + HALVES_AT_ONCE <= count; i += HALVES_AT_ONCE) {
        __builtin_prefetch(src + i + STREAM_LEAD);
        _mm256_storeu_ps(dst + i, _mm256_cvtph_ps(_mm_loadu_si128((const __m128i *)(src + i))));
    }
    return i;
}

FOR_AVX2 static inline int64_t narrow_vectors(uint16_t *dst, const float *src, int64_t count)
{
    int64_t i = 0;
    for (; i + HALVES_AT_ONCE <= count; i += HALVES_AT_ONCE) {
        __m256 x = _mm256_loadu_ps(src + i), is_nan = _mm256_cmp_ps(x, x, _CMP_UNORD_Q);
        __builtin_prefetch(dst + i + STREAM_LEAD);
        if (_mm256_movemask_ps(is_nan))
            break;
        _mm_storeu_si128((__m128i *)(dst + i), _mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT));
    }
    return i;
}
#endif

INLINE void read_tile(const void *context, tile part)
{
    transfer move = *(const transfer *)context;
    (void)part;
#ifdef __x86_64__
    if (move.dtype == TOPS_FLOAT16 && part.simd >= SIMD_AVX2) {
        int64_t done = widen_vectors(move.dst, (const uint16_t *)move.src + move.elements.begin,
                                     range_size(move.elements));
        move.dst = (float *)move.dst + done;
        move.elements.begin += done;
    }
#endif
    WITH_REAL_DTYPE(read_as, move.dtype, move.dst, move.src, move.elements)
}
VECTORISED(read_tile);

const void *read_terms(const void *src, tops_dtype dtype, range elements, void *room)
{
    if (dtype == total_dtype(dtype))
        return (const char *)src + elements.begin * kind_bytes(dtype);
    BEST(read_tile)(&(transfer){room, src, dtype, elements}, NO_TILE);
    return room;
}

INLINE void write_as(tops_dtype dtype, void *restrict dst, const void *terms, range elements)
{
    tops_dtype kind = total_dtype(dtype);
    for (int64_t i = 0; i < range_size(elements); i++) {
        term value = term_at(kind, terms, i);
        if (is_half(dtype))
            store_float(dst, dtype, elements.begin + i, value.f32);
        else if (dtype != kind)
            number_store(dst, dtype, elements.begin + i, integer_scalar(value.i64));
    }
}

INLINE void write_tile(const void *context, tile part)
{
    transfer move = *(const transfer *)context;
    (void)part;
#ifdef __x86_64__
    if (move.dtype == TOPS_FLOAT16 && part.simd >= SIMD_AVX2) {
        int64_t done = narrow_vectors((uint16_t *)move.dst + move.elements.begin, move.src,
                                      range_size(move.elements));
        move.src = (const float *)move.src + done;
        move.elements.begin += done;
    }
#endif
    WITH_REAL_DTYPE(write_as, move.dtype, move.dst, move.src, move.elements)
}
VECTORISED(write_tile);

void write_terms(void *dst, tops_dtype dtype, range elements, const void *terms)
{
    if (dtype == total_dtype(dtype))
        memcpy((char *)dst + elements.begin * kind_bytes(dtype), terms,
               range_size(elements) * kind_bytes(dtype));
    else
        BEST(write_tile)(&(transfer){dst, terms, dtype, elements}, NO_TILE);
}

typedef struct {
    void *dst;
    const void *terms, *peaks, *next;
    tops_dtype kind;
    int64_t count;
} exponents;

INLINE void exponentiate(tops_dtype kind, exponents of, range some)
{
#pragma GCC ivdep
    for (int64_t i = some.begin; i < some.end; i++) {
        term x = term_at(kind, of.terms, i), peak = term_at(kind, of.peaks, i);
        term_store(kind, of.dst, i,
                   (term){float_exp_under_one(x.f32 - peak.f32),
                          double_exp_under_one(x.f64 - peak.f64), 0});
    }
}

/* A line at a time. The last overlaps the one before, since exps taken one by one are slow. */
INLINE void exponentiate_lines(tops_dtype kind, exponents of)
{
    const int64_t line = CACHE_LINE / kind_bytes(kind);
    for (int64_t at = 0; at < of.count && of.count >= line; at += line) {
        int64_t first = least(at, of.count - line);
        __builtin_prefetch((const char *)of.terms + (of.count + at) * kind_bytes(kind));
        __builtin_prefetch((const char *)of.next + at * kind_bytes(kind));
        exponentiate(kind, of, (range){first, first + line});
    }
    if (of.count < line)
        exponentiate(kind, of, (range){0, of.count});
}

INLINE void exps_tile(const void *context, tile part)
{
    const exponents *of = context;
    (void)part;
    if (of->kind == TOPS_FLOAT32)
        exponentiate_lines(TOPS_FLOAT32, *of);
    else
        exponentiate_lines(TOPS_FLOAT64, *of);
}
VECTORISED(exps_tile);

void exps_below(tops_dtype kind, void *dst, const void *terms, const void *peaks, int64_t count,
                const void *next)
{
    BEST(exps_tile)(&(exponents){dst, terms, peaks, next, kind, count}, NO_TILE);
}
