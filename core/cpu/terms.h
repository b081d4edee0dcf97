/* The numbers of a fold, in one of the three dtypes that total_dtype gives: its `kind`. */
#ifndef TOPS_CPU_TERMS_H
#define TOPS_CPU_TERMS_H

#include "cpu/functions.h"
#include "cpu/work.h"

/* Arithmetic works on all three members. Where the kind is a constant, the compiler keeps only the
 * one that is stored, so that a loop is written once and still vectorises. */
typedef struct {
    float f32;
    double f64;
    int64_t i64;
} term;

/* Rows of up to NARROW_TERMS are folded a stretch at a time, and wider ones a row at a time. */
enum { RUN_TERMS = 4096, ROW_TERMS = 1024, NARROW_TERMS = 32 };

/* Loops over narrow rows may read and write this far past their last term. */
enum { SLACK_TERMS = 6 * NARROW_TERMS };

#define TERM_ARRAY(count)                                                                          \
    union {                                                                                        \
        _Alignas(CACHE_LINE) float f32[count];                                                     \
        double f64[count];                                                                         \
        int64_t i64[count];                                                                        \
    }

/* Room for a stretch of narrow rows, and for the columns of a wide one that are folded together. */
typedef TERM_ARRAY(RUN_TERMS + SLACK_TERMS) term_run;
typedef TERM_ARRAY(ROW_TERMS) term_row;

#define WITH_KIND(function, kind, ...)                                                             \
    switch (kind) {                                                                                \
        CONSTANT_CASE(TOPS_FLOAT32, function, __VA_ARGS__)                                         \
        CONSTANT_CASE(TOPS_FLOAT64, function, __VA_ARGS__)                                         \
    default:                                                                                       \
        function(TOPS_INT64, __VA_ARGS__);                                                         \
    }

INLINE int64_t kind_bytes(tops_dtype kind)
{
    return kind == TOPS_FLOAT32 ? 4 : 8;
}

INLINE term real_term(double value)
{
    return (term){(float)value, value, 0};
}

INLINE double term_real(tops_dtype kind, term value)
{
    return kind == TOPS_FLOAT32 ? value.f32 : value.f64;
}

INLINE term term_at(tops_dtype kind, const void *terms, int64_t i)
{
    return (term){kind == TOPS_FLOAT32 ? ((const float *)terms)[i] : 0,
                  kind == TOPS_FLOAT64 ? ((const double *)terms)[i] : 0,
                  kind == TOPS_INT64 ? ((const int64_t *)terms)[i] : 0};
}

INLINE void term_store(tops_dtype kind, void *terms, int64_t i, term value)
{
    if (kind == TOPS_FLOAT32)
        ((float *)terms)[i] = value.f32;
    else if (kind == TOPS_FLOAT64)
        ((double *)terms)[i] = value.f64;
    else
        ((int64_t *)terms)[i] = value.i64;
}

INLINE term term_plus(term a, term b)
{
    return (term){a.f32 + b.f32, a.f64 + b.f64, (int64_t)((uint64_t)a.i64 + (uint64_t)b.i64)};
}

INLINE term term_times(term a, term b)
{
    return (term){a.f32 * b.f32, a.f64 * b.f64, (int64_t)((uint64_t)a.i64 * (uint64_t)b.i64)};
}

INLINE term term_over(term a, term b)
{
    return (term){a.f32 / b.f32, a.f64 / b.f64, 0};
}

/* b if it DISPLACES a, and otherwise a. Written in two steps, it vectorises even where nested. */
INLINE term term_extreme(bool is_least, term a, term b)
{
    term extreme = {(is_least ? b.f32 < a.f32 : b.f32 > a.f32) ? b.f32 : a.f32,
                    (is_least ? b.f64 < a.f64 : b.f64 > a.f64) ? b.f64 : a.f64,
                    is_least ? least(a.i64, b.i64) : greatest(a.i64, b.i64)};
    return (term){b.f32 != b.f32 ? b.f32 : extreme.f32, b.f64 != b.f64 ? b.f64 : extreme.f64,
                  extreme.i64};
}

/* Whether a term is the extreme of a run that holds it. */
INLINE bool term_matches(tops_dtype kind, term value, term extreme)
{
    if (kind == TOPS_FLOAT32)
        return (value.f32 == extreme.f32) | (value.f32 != value.f32);
    if (kind == TOPS_FLOAT64)
        return (value.f64 == extreme.f64) | (value.f64 != value.f64);
    return value.i64 == extreme.i64;
}

/* dst may be a or b. */
INLINE void multiply_terms(tops_dtype kind, void *dst, const void *a, const void *b, int64_t count)
{
#pragma GCC ivdep
    for (int64_t i = 0; i < count; i++)
        term_store(kind, dst, i, term_times(term_at(kind, a, i), term_at(kind, b, i)));
}

/* Likewise. */
INLINE void add_terms(tops_dtype kind, void *dst, const void *a, const void *b, int64_t count)
{
#pragma GCC ivdep
    for (int64_t i = 0; i < count; i++)
        term_store(kind, dst, i, term_plus(term_at(kind, a, i), term_at(kind, b, i)));
}

/* The first pass of any reduction is a sum, a sum of squares (TOPS_NORM), a min or a max. */
INLINE tops_reduction first_pass(tops_reduction op)
{
    if (op == TOPS_SUM || op == TOPS_MEAN)
        return TOPS_SUM;
    if (op == TOPS_NORM)
        return TOPS_NORM;
    return seeks_least(op) ? TOPS_MIN : TOPS_MAX;
}

/* Calls function(pass, kind, ...). Integers have no norm. */
#define WITH_PASS(function, pass, kind, ...)                                                       \
    if ((pass) == TOPS_SUM)                                                                        \
        function(TOPS_SUM, kind, __VA_ARGS__);                                                     \
    else if ((pass) == TOPS_NORM && (kind) != TOPS_INT64)                                          \
        function(TOPS_NORM, kind, __VA_ARGS__);                                                    \
    else if ((pass) == TOPS_MIN)                                                                   \
        function(TOPS_MIN, kind, __VA_ARGS__);                                                     \
    else                                                                                           \
        function(TOPS_MAX, kind, __VA_ARGS__);

INLINE term pass_start(tops_reduction pass)
{
    if (pass == TOPS_MIN)
        return (term){INFINITY, INFINITY, INT64_MAX};
    return pass == TOPS_MAX ? (term){-INFINITY, -INFINITY, INT64_MIN} : real_term(-0.0);
}

INLINE term pass_term(tops_reduction pass, term value)
{
    return pass == TOPS_NORM ? term_times(value, value) : value;
}

INLINE term pass_merge(tops_reduction pass, term a, term b)
{
    if (pass == TOPS_SUM || pass == TOPS_NORM)
        return term_plus(a, b);
    return term_extreme(pass == TOPS_MIN, a, b);
}

/* A range of src's elements as terms: where they lie, or if they must be converted, in `room`. */
const void *read_terms(const void *src, tops_dtype dtype, range elements, void *room);

/* Stores terms as elements of a dtype that is folded in their kind. */
void write_terms(void *dst, tops_dtype dtype, range elements, const void *terms);

/* dst[i] = exp(terms[i] - peaks[i]), for floats that no term is over, and 0 where that is NaN. dst
 * overlaps neither. This leaves memory idle, so it fetches as much again of what follows the terms,
 * and of `next`. */
void exps_below(tops_dtype kind, void *dst, const void *terms, const void *peaks, int64_t count,
                const void *next);

/* The row of src that a step reads. A bad id is noted, and reads as 0. */
INLINE int64_t row_of_step(const reduce_segments_job *job, int64_t step)
{
    if (!job->terms.ids.data)
        return step;
    int64_t id = id_at(job->terms.ids, step);
    if (!is_outside(id, job->src_rows))
        return id;
    if (job->first_bad)
        note_fault(job->first_bad, step);
    return 0;
}

#endif
