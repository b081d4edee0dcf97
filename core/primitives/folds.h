/* Primitives that fold the steps of each segment, column by column.
 *
 * The segments lie along a path, where each takes a place a step and then one for its end. The path
 * is cut into equal stretches, so neither a long segment nor many empty ones can load one worker,
 * and the order of a sum depends on the sizes and the bounds alone. A stretch folds its piece of
 * each segment; the pieces of a segment that was cut are joined afterwards. */
#ifndef TOPS_PRIMITIVES_FOLDS_H
#define TOPS_PRIMITIVES_FOLDS_H

#include "primitives/numbers.h"

/* A row of `width` real numbers for each step. */
typedef struct {
    const void *src;
    tops_dtype dtype;
    int64_t width;
    segments of;     /* without bounds, they are all of one length */
    int64_t longest; /* no segment is longer */
    /* Sums, means, min and max may take either or both of these. */
    id_array ids;        /* the row of src for each step */
    const void *weights; /* a factor for each step, of the total_dtype */
} fold_terms;

/* Reduces each segment to a row, by any reduction up to TOPS_LOGSUMEXP. dst is int64 for positions,
 * and otherwise has src's dtype, or for integers int64 (a sum) or float64 (a mean). Only floats
 * have a norm and a logsumexp. `first_bad` gets the first step whose id is not under `src_rows`,
 * which is not 0, or NONE; it is NULL for trusted ids. */
typedef struct {
    void *dst;
    tops_dtype dst_dtype;
    fold_terms terms;
    tops_reduction op;
    uint64_t empty[2]; /* the element of an empty segment's even columns, and of its odd ones */
    int64_t src_rows, *first_bad;
} reduce_segments_job;

/* Writes a row for each step: int64 for integers, which have no softmax, or else of src's dtype. */
typedef struct {
    void *dst;
    fold_terms terms;
    tops_scan op;
} scan_segments_job;

/* The dtype that numbers are folded in. */
PORTABLE tops_dtype total_dtype(tops_dtype dtype)
{
    if (dtype == TOPS_FLOAT16 || dtype == TOPS_BFLOAT16 || dtype == TOPS_FLOAT32)
        return TOPS_FLOAT32;
    return dtype == TOPS_FLOAT64 ? TOPS_FLOAT64 : TOPS_INT64;
}

PORTABLE bool seeks_least(tops_reduction op)
{
    return op == TOPS_MIN || op == TOPS_ARGMIN;
}

PORTABLE bool seeks_position(tops_reduction op)
{
    return op == TOPS_ARGMIN || op == TOPS_ARGMAX;
}

/* Whether a takes the place of b as the least, or the greatest, so far. A NaN always does. */
#define DISPLACES(is_least, a, b) (((a) != (a)) | ((is_least) ? (a) < (b) : (a) > (b)))

/* Whether the total of a segment with steps goes to dst as it is. */
PORTABLE bool stores_totals(const reduce_segments_job *job)
{
    return (job->op == TOPS_SUM || job->op == TOPS_MIN || job->op == TOPS_MAX) &&
           job->dst_dtype == total_dtype(job->terms.dtype);
}

/* Whether a segment of one step gives that step, bit for bit. Arithmetic would change a NaN's. */
PORTABLE bool keeps_lone_steps(const reduce_segments_job *job)
{
    return job->op <= TOPS_MAX && job->dst_dtype == job->terms.dtype && !job->terms.ids.data &&
           !job->terms.weights;
}

typedef struct {
    segments of;
    int64_t length; /* of each segment, if they have no bounds */
    int64_t places, stretches;
    bool cuts_segments;
} fold_path;

/* Stretches of up to `places` steps, for one segment or more. Short, even segments stay whole. */
PORTABLE fold_path fold_path_of(segments of, int64_t places)
{
    fold_path path = {of, of.total / of.count, places, 0, false};
    bool stay_whole = !of.bounds.data && path.length <= places;
    if (stay_whole)
        path.places = greatest(places / (path.length + 1), 1) * (path.length + 1);
    path.stretches = divide_up(of.total + of.count, path.places);
    path.cuts_segments = !stay_whole && path.stretches > 1;
    return path;
}

PORTABLE int64_t fold_bound(const fold_path *path, int64_t segment)
{
    return path->of.bounds.data ? id_at(path->of.bounds, segment) : segment * path->length;
}

/* The stretch that holds a step of a segment or, given the step after its last, its end. */
PORTABLE int64_t stretch_holding(const fold_path *path, int64_t segment, int64_t step)
{
    return (step + segment) / path->places;
}

/* How many segments end before a stretch. */
PORTABLE int64_t segments_before(const fold_path *path, int64_t stretch_index)
{
    int64_t place = stretch_index * path->places, low = greatest(place - path->of.total, 0);
    if (stretch_index == path->stretches)
        return path->of.count;
    if (!path->of.bounds.data)
        return place / (path->length + 1);
    for (int64_t high = least(place, path->of.count); low < high;) {
        int64_t middle = low + (high - low) / 2;
        if (id_at(path->of.bounds, middle + 1) + middle < place)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A stretch has the steps start..stop - 1, and a piece of each of the segments first..last. The
 * first began earlier if its bound is under `start`. The segment numbered `open` ends later. */
typedef struct {
    int64_t index, start, stop, first, last, open;
} fold_stretch;

/* `first` and `next` are the segments_before this stretch and the next. */
PORTABLE fold_stretch stretch_between(const fold_path *path, int64_t index, int64_t first,
                                      int64_t next)
{
    int64_t end = least((index + 1) * path->places, path->of.total + path->of.count);
    bool is_open = path->cuts_segments && next < path->of.count;
    fold_stretch part = {index, index * path->places - first, end - next,
                         first, is_open ? next : next - 1,    next};
    return part;
}

#endif
