/* Primitives that compare real numbers, by way of integers in the same order: their ranks. */
#ifndef TOPS_PRIMITIVES_ORDER_H
#define TOPS_PRIMITIVES_ORDER_H

#include "primitives/numbers.h"

/* Real numbers, and the direction in which they are ranked. */
typedef struct {
    const void *data;
    tops_dtype dtype;
    bool descending;
} ranked;

/* `bits` is a float with its sign extended. Both zeros have one rank, and all NaNs the last. */
PORTABLE int64_t float_rank(int64_t bits, int width, int fraction_bits, bool descending)
{
    int64_t all = INT64_MAX >> (64 - width), infinity = all >> fraction_bits << fraction_bits;
    int64_t magnitude = bits & all, nan = infinity | (int64_t)1 << (fraction_bits - 1);
    int64_t rank = (bits < 0) != descending ? -magnitude : magnitude;
    return magnitude > infinity ? nan : rank;
}

PORTABLE int64_t integer_rank(int64_t value, bool descending)
{
    return descending ? ~value : value;
}

/* The rank of a number of up to 4 bytes fits int32. */
PORTABLE int64_t rank_at(ranked numbers, int64_t i)
{
    const void *data = numbers.data;
    switch (numbers.dtype) {
    case TOPS_FLOAT16:
        return float_rank(((const int16_t *)data)[i], 16, FLOAT16_FRACTION, numbers.descending);
    case TOPS_BFLOAT16:
        return float_rank(((const int16_t *)data)[i], 16, BFLOAT16_FRACTION, numbers.descending);
    case TOPS_FLOAT32:
        return float_rank(((const int32_t *)data)[i], 32, 23, numbers.descending);
    case TOPS_FLOAT64:
        return float_rank(((const int64_t *)data)[i], 64, 52, numbers.descending);
    default:
        return integer_rank(number_at(data, numbers.dtype, i).integer, numbers.descending);
    }
}

typedef struct {
    int64_t lowest, highest;
    uint64_t varying; /* the bits in which any two differ */
} rank_span;

/* Of at least one number. */
typedef struct {
    ranked numbers;
    int64_t count;
    rank_span *span;
} survey_ranks_job;

/* The part of a key that a rank becomes, from the key's bit `place` up. */
typedef struct {
    ranked numbers;
    int64_t lowest;
    int dropped_bits, place;
} rank_field;

PORTABLE uint64_t field_bits(const rank_field *field, int64_t rank)
{
    return ((uint64_t)rank - (uint64_t)field->lowest) >> field->dropped_bits << field->place;
}

enum { MAX_RANK_FIELDS = 2 };

/* Joins the field_bits of each position into its key. */
typedef struct {
    id_array keys;
    int64_t count;
    rank_field fields[MAX_RANK_FIELDS];
    int field_count;
} pack_ranks_job;

/* For each wanted number, writes whichever of these has somewhere to go:
 *   places  how many of the sorted numbers are less or, if `after_equals`, not greater
 *   found   whether one of them equals it, which NaN never does
 * Both are ranked ascending, and are compared as float64 if `as_reals`, or else as integers. */
typedef struct {
    int64_t *places;
    uint8_t *found;
    ranked sorted, wanted;
    int64_t sorted_count, count;
    bool after_equals, as_reals;
} search_ranks_job;

PORTABLE int64_t real_rank(double value)
{
    int64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return float_rank(bits, 64, 52, false);
}

/* A rank that compares with those of other dtypes. */
PORTABLE int64_t common_rank_at(ranked numbers, bool as_reals, int64_t i)
{
    tops_scalar value = number_at(numbers.data, numbers.dtype, i);
    return as_reals ? real_rank(scalar_real(value)) : value.integer;
}

/* Searches for `count` wanted ranks side by side, so that their loads overlap, and leaves the place
 * of each in `places`. `dtype` is that of the sorted numbers. */
PORTABLE void search_together(tops_dtype dtype, const search_ranks_job *job, const int64_t *wanted,
                              int64_t *places, int count)
{
    ranked sorted = {job->sorted.data, dtype, false};
    for (int k = 0; k < count; k++)
        places[k] = 0;
    for (int64_t left = job->sorted_count; left > 0; left /= 2) {
        int64_t step = left - left / 2;
        for (int k = 0; k < count; k++) {
            int64_t rank = common_rank_at(sorted, job->as_reals, places[k] + step - 1);
            bool is_before = (rank < wanted[k]) | (job->after_equals & (rank == wanted[k]));
            places[k] += step & -(int64_t)is_before;
        }
    }
}

/* `found` is never asked for with `after_equals`. */
PORTABLE void search_report(const search_ranks_job *job, int64_t i, int64_t wanted, int64_t place)
{
    if (job->places)
        job->places[i] = place;
    if (job->found)
        job->found[i] = place < job->sorted_count && !(job->as_reals && wanted == real_rank(NAN)) &&
                        common_rank_at(job->sorted, job->as_reals, place) == wanted;
}

#endif
