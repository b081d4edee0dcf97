/* Primitives over offsets and ids. */
#ifndef TOPS_PRIMITIVES_IDS_H
#define TOPS_PRIMITIVES_IDS_H

#include "primitives/common.h"

typedef enum {
    IDS_ADD,
    IDS_SUBTRACT,
    IDS_MULTIPLY,
    IDS_DIVIDE,
    IDS_REMAINDER,
    IDS_LEAST,
    IDS_EQUAL,
    IDS_UNEQUAL,
} id_op;

/* dst[i] = op(a[i], b[i]), with `constant` for b if it has no data. dst may be a. */
typedef struct {
    id_array dst, a, b;
    int64_t constant, count;
    id_op op;
} map_ids_job;

/* Arithmetic wraps, since it may run on a user's ids before they are checked. A divisor must be
 * positive. */
PORTABLE void map_id(const map_ids_job *job, int64_t i)
{
    int64_t a = id_at(job->a, i), b = job->b.data ? id_at(job->b, i) : job->constant, result = 0;
    switch (job->op) {
    case IDS_ADD:
        result = (int64_t)((uint64_t)a + (uint64_t)b);
        break;
    case IDS_SUBTRACT:
        result = (int64_t)((uint64_t)a - (uint64_t)b);
        break;
    case IDS_MULTIPLY:
        result = (int64_t)((uint64_t)a * (uint64_t)b);
        break;
    case IDS_DIVIDE:
        result = a / b;
        break;
    case IDS_REMAINDER:
        result = a % b;
        break;
    case IDS_LEAST:
        result = least(a, b);
        break;
    case IDS_EQUAL:
        result = a == b;
        break;
    case IDS_UNEQUAL:
        result = a != b;
        break;
    }
    id_store(job->dst, i, result);
}

typedef struct {
    int64_t largest;       /* INT64_MIN of no ids */
    int64_t sum;           /* wraps */
    int64_t first_outside; /* the first position whose id is not in low..high, or NONE */
} id_summary;

/* `high` is inclusive. */
typedef struct {
    id_array ids;
    int64_t count, low, high;
    id_summary *summary;
} summarize_ids_job;

/* Where each of the segments that `ids` name begins, and its length: NONE for a bad id. */
typedef struct {
    id_array begins, lengths, ids;
    int64_t count;
    segments of;
} gather_spans_job;

PORTABLE void gather_span(const gather_spans_job *job, int64_t i)
{
    int64_t id = id_at(job->ids, i), begin = 0, end = NONE;
    if (!is_outside(id, job->of.count)) {
        begin = id_at(job->of.bounds, id);
        end = id_at(job->of.bounds, id + 1);
    }
    id_store(job->begins, i, begin);
    id_store(job->lengths, i, end - begin);
}

/* Writes the `count` + 1 running sums of `lengths`, from 0. They fit the width of `bounds`. */
typedef struct {
    id_array bounds, lengths;
    int64_t count;
} scan_lengths_job;

/* Gives each step the id of its segment or, if `positions`, its position within it. */
typedef struct {
    id_array dst;
    segments of;
    bool positions;
} expand_offsets_job;

/* The reverse: the `segment_count` + 1 bounds of trusted ids that never fall. */
typedef struct {
    id_array bounds, ids;
    int64_t count, segment_count;
} bound_ids_job;

/* Writes how often each of 0..size - 1 occurs. `first_bad` is as for gather_rows. */
typedef struct {
    int64_t *counts;
    id_array ids;
    int64_t count, size;
    int64_t *first_bad;
} count_ids_job;

/* A stable sort by keys, read as unsigned, that have at most `key_bits` bits, which may be 0.
 * The payload is any 4 or 8 bytes a key. Each output has its input's width. Giving
 * `sorted_in_place`, which starts as false, saves memory: the inputs are then overwritten, and it
 * is set, without a wait, if the result is in them and not in the outputs. */
typedef struct {
    id_array sorted_keys, sorted_payload, keys, payload;
    int64_t count;
    int key_bits;
    bool *sorted_in_place;
} sort_pairs_job;

#endif
