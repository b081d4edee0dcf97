/* Primitives that move bytes and know no dtype. Sources never overlap destinations. */
#ifndef TOPS_PRIMITIVES_MOVES_H
#define TOPS_PRIMITIVES_MOVES_H

#include "primitives/common.h"

/* Writes `count` copies of an element of 1, 2, 4, 8 or 16 bytes. */
typedef struct {
    void *dst;
    int64_t count;
    int element_bytes;
    unsigned char element[16];
} fill_job;

/* Writes dst as a contiguous array of runs with the given sizes, reading each run at the sum of its
 * coordinates times `strides`, in bytes. No axes is a plain copy, and a stride of 0 broadcasts. */
typedef struct {
    void *dst;
    const void *src;
    int64_t run_bytes;
    int ndim;
    int64_t sizes[TOPS_MAX_AXES], strides[TOPS_MAX_AXES];
} copy_strided_job;

/* A contiguous matrix that stands for the bytes start..start + width of each row of a whole. */
typedef struct {
    char *data;
    int64_t start, width;
} block;

/* Copies blocks into the whole, which they then cover, or out of it, when they may leave gaps.
 * `blocks` is in host memory, in rising order, and none has a width of 0. */
typedef struct {
    char *whole;
    int64_t rows, row_bytes;
    const block *blocks;
    int64_t block_count;
    bool into_whole;
} copy_blocks_job;

/* Lays the spans begins[i]..ends[i] of src's steps out as [count, length] steps, or [length, count]
 * if `time_major`. A longer span loses its last steps, or its first if `keep_last`. The padding is
 * copies of the step `fill`, or zeros if that is NULL. Without a src, every real byte is 1. */
typedef struct {
    void *dst;
    const void *src, *fill;
    int64_t step_bytes;
    id_array begins, ends;
    int64_t count, length;
    bool pad_left, keep_last, time_major;
} pad_segments_job;

/* The steps of a span that stay: `kept` from src's step `source`, placed from position `shift`. */
typedef struct {
    int64_t source, kept, shift;
} padded_span;

PORTABLE padded_span pad_span(const pad_segments_job *job, int64_t i)
{
    int64_t begin = id_at(job->begins, i), end = id_at(job->ends, i);
    padded_span span;
    span.kept = least(end - begin, job->length);
    span.source = job->keep_last ? end - span.kept : begin;
    span.shift = job->pad_left ? job->length - span.kept : 0;
    return span;
}

/* Fills the segments of dst with steps of src. Segment i starts at src's step `sources[i]`, or i
 * without sources, times `segment_stride`, and its steps are `step_stride` steps apart. If
 * `end_at` is not 0, it first skips as many as make it end that many steps from the start. Only the
 * segments' own bytes are read, so a source may be negative or lie in another block. */
typedef struct {
    void *dst;
    const void *src;
    int64_t step_bytes;
    segments into;
    id_array sources;
    int64_t segment_stride, step_stride, end_at;
} copy_segments_job;

/* The step of src that segment i, which has `length` steps, reads first. */
PORTABLE int64_t segment_source(const copy_segments_job *job, int64_t i, int64_t length)
{
    int64_t start = (job->sources.data ? id_at(job->sources, i) : i) * job->segment_stride;
    return job->end_at ? start + (job->end_at - length) * job->step_stride : start;
}

/* dst[o, i] = src[o, ids[i]], for src of [outer, src_rows] rows. With a `fill` row, the id NONE
 * gives that. `first_bad` gets the first i whose id is out of range, or NONE, even where there is
 * nothing to copy; it is NULL for trusted ids. */
typedef struct {
    void *dst;
    const void *src, *fill;
    int64_t outer, src_rows, row_bytes;
    id_array ids;
    int64_t count;
    int64_t *first_bad;
} gather_rows_job;

/* dst[ids[i]] = src[i], for trusted, distinct ids. */
typedef struct {
    void *dst;
    const void *src;
    int64_t row_bytes;
    id_array ids;
    int64_t count;
} scatter_rows_job;

#endif
