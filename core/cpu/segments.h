/* Sharing out segments evenly, however skewed they are.
 *
 * The segments are laid along a path, where each takes `unit` places a step and then one more. A
 * tile's rows are a stretch of that path, so neither a long segment nor many empty ones can load a
 * single tile. */
#ifndef TOPS_CPU_SEGMENTS_H
#define TOPS_CPU_SEGMENTS_H

#include "cpu/work.h"

typedef struct {
    segments of;
    int64_t unit;
} segment_path;

INLINE int64_t path_length(segment_path path)
{
    return path.of.total * path.unit + path.of.count;
}

/* Where a segment's steps lie among all steps, in units. */
INLINE range path_extent(segment_path path, int64_t segment)
{
    return (range){id_at(path.of.bounds, segment) * path.unit,
                   id_at(path.of.bounds, segment + 1) * path.unit};
}

/* The first segment that starts at the place or after it. */
INLINE int64_t path_segment_from(segment_path path, int64_t place)
{
    int64_t low = 0, high = path.of.count;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (id_at(path.of.bounds, middle) * path.unit + middle < place)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

INLINE range path_segments_starting(segment_path path, range stretch)
{
    return (range){path_segment_from(path, stretch.begin), path_segment_from(path, stretch.end)};
}

INLINE range path_segments_touching(segment_path path, range stretch)
{
    return (range){path_segment_from(path, stretch.begin + 1) - 1,
                   path_segment_from(path, stretch.end)};
}

/* The part of a segment's extent that lies in a stretch which touches it. */
INLINE range path_share(range extent, int64_t segment, range stretch)
{
    return range_overlap(extent, (range){stretch.begin - segment, stretch.end - segment});
}

/* Sums over segments, in an order that depends on the bounds alone.
 *
 * The path has a place a step, and is cut into stretches of SUM_STRETCH. A segment belongs to the
 * stretch where it starts. If it is longer than a stretch, each later one that it reaches sums its
 * share into a carry beforehand, and the owner adds those carries in order. */
enum { SUM_STRETCH = 1024 };

INLINE tiling sum_tiling(segments of, int64_t width, int64_t tile_width, int64_t step_bytes)
{
    tiling grid = tile_every(of.total + of.count, SUM_STRETCH, step_bytes);
    grid.columns = width;
    grid.tile_columns = tile_width;
    return grid;
}

/* The steps that go into a stretch's carry, which may be none, and their segment. */
INLINE range sum_carried_steps(segments of, range stretch, int64_t *segment)
{
    segment_path path = {of, 1};
    *segment = path_segment_from(path, stretch.begin) - 1;
    range extent = *segment >= 0 ? path_extent(path, *segment) : (range){0, 0};
    return range_size(extent) > SUM_STRETCH ? path_share(extent, *segment, stretch) : (range){0, 0};
}

/* What the owner of a segment adds up: some steps, then the carries of some stretches. */
typedef struct {
    range steps, carries;
} sum_terms;

INLINE sum_terms sum_terms_of(segments of, int64_t segment, range stretch)
{
    range extent = path_extent((segment_path){of, 1}, segment);
    if (range_size(extent) <= SUM_STRETCH)
        return (sum_terms){.steps = extent};
    return (sum_terms){path_share(extent, segment, stretch),
                       {stretch.end / SUM_STRETCH, divide_up(extent.end + segment, SUM_STRETCH)}};
}

#endif
