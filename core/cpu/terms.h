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

enum { RUN_TERMS = 4096, ROW_TERMS = 1024 };

#define TERM_ARRAY(count)                                                                          \
    union {                                                                                        \
        _Alignas(CACHE_LINE) float f32[count];                                                     \
        double f64[count];                                                                         \
        int64_t i64[count];                                                                        \
    }

/* Room for a stretch of single numbers, and for the columns of a row that are folded together. */
typedef TERM_ARRAY(RUN_TERMS) term_run;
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

INLINE term term_exp(tops_dtype kind, term value)
{
    return kind == TOPS_FLOAT32 ? (term){.f32 = float_exp(value.f32)}
                                : (term){.f64 = double_exp(value.f64)};
}

INLINE term term_choose(bool condition, term a, term b)
{
    return (term){condition ? a.f32 : b.f32, condition ? a.f64 : b.f64, condition ? a.i64 : b.i64};
}

INLINE bool term_displaces(tops_dtype kind, bool is_least, term a, term b)
{
    if (kind == TOPS_FLOAT32)
        return DISPLACES(is_least, a.f32, b.f32);
    if (kind == TOPS_FLOAT64)
        return DISPLACES(is_least, a.f64, b.f64);
    return is_least ? a.i64 < b.i64 : a.i64 > b.i64;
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
INLINE void add_terms(tops_dtype kind, void *dst, const void *a, const void *b, int64_t count)
{
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        term_store(kind, dst, i, term_plus(term_at(kind, a, i), term_at(kind, b, i)));
}

/* Adds one term to a run of them. dst may be src. */
INLINE void shift_terms(tops_dtype kind, void *dst, const void *src, term shift, range run)
{
#pragma omp simd
    for (int64_t i = run.begin; i < run.end; i++)
        term_store(kind, dst, i, term_plus(term_at(kind, src, i), shift));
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

INLINE term pass_merge(tops_dtype kind, tops_reduction pass, term a, term b)
{
    if (pass == TOPS_SUM || pass == TOPS_NORM)
        return term_plus(a, b);
    return term_choose(term_displaces(kind, pass == TOPS_MIN, b, a), b, a);
}

/* What to add to terms before exp, so that none overflows and -inf still gives 0. */
INLINE term shift_below(term peak)
{
    return (term){peak.f32 > -INFINITY ? -peak.f32 : 0, peak.f64 > -INFINITY ? -peak.f64 : 0, 0};
}

enum { RUN_LANES = 16 };

INLINE void fold_lanes(tops_dtype kind, tops_reduction pass, void *lanes, int half)
{
#pragma omp simd
    for (int i = 0; i < half; i++)
        term_store(kind, lanes, i,
                   pass_merge(kind, pass, term_at(kind, lanes, i), term_at(kind, lanes, i + half)));
}

INLINE void add_to_lanes(tops_dtype kind, tops_reduction pass, void *lanes, int first,
                         const void *terms, int64_t start)
{
#pragma omp simd
    for (int i = 0; i < RUN_LANES / 2; i++)
        term_store(kind, lanes, first + i,
                   pass_merge(kind, pass, term_at(kind, lanes, first + i),
                              pass_term(pass, term_at(kind, terms, start + i))));
}

/* One pass over a run of terms, in lanes that are the same for any vector instructions. Each half
 * of the lanes takes half of the run, since memory gives two streams faster than one. */
INLINE term fold_run(tops_dtype kind, tops_reduction pass, const void *terms, range run)
{
    term total = pass_start(pass);
    if (range_size(run) >= RUN_LANES) {
        TERM_ARRAY(RUN_LANES) lanes;
        for (int i = 0; i < RUN_LANES; i++)
            term_store(kind, &lanes, i, total);
        int64_t half = range_size(run) / RUN_LANES * (RUN_LANES / 2);
        for (int64_t i = run.begin; i < run.begin + half; i += RUN_LANES / 2) {
            add_to_lanes(kind, pass, &lanes, 0, terms, i);
            add_to_lanes(kind, pass, &lanes, RUN_LANES / 2, terms, i + half);
        }
        run.begin += 2 * half;
        fold_lanes(kind, pass, &lanes, RUN_LANES / 2);
        fold_lanes(kind, pass, &lanes, RUN_LANES / 4);
        for (int i = 0; i < RUN_LANES / 4; i++)
            total = pass_merge(kind, pass, total, term_at(kind, &lanes, i));
    }
    for (int64_t i = run.begin; i < run.end; i++)
        total = pass_merge(kind, pass, total, pass_term(pass, term_at(kind, terms, i)));
    return total;
}

/* A range of src's elements as terms: where they lie, or if they must be converted, in `room`. */
const void *read_terms(const void *src, tops_dtype dtype, range elements, void *room);

/* The same for steps of one number, through their ids and weights. */
const void *read_steps(const reduce_segments_job *job, range steps, term_run *room);

/* Stores terms as elements of a dtype that is folded in their kind. */
void write_terms(void *dst, tops_dtype dtype, range elements, const void *terms);

/* Replaces each float with its exp. */
void exponentiate(tops_dtype kind, void *terms, int64_t count);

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
