/* The weights of tree convolution, and its sums for narrow rows of float32. Those stay in
 * registers, a vector of columns at a time, since a loop over so few columns is mostly its start.
 */
#ifndef TOPS_CPU_PLANES_H
#define TOPS_CPU_PLANES_H

#include "cpu/lanes.h"

typedef struct {
    double of[PLANES];
} plane_weights;

INLINE plane_weights weights_at(const patch_weights *weights, int64_t node, int64_t distance)
{
    /* An only child has rank 0 and the place 1/2, which this finds without a branch. */
    int64_t others = id_at(weights->siblings, node) - 1, is_only = others == 0;
    double place =
        (double)(2 * id_at(weights->ranks, node) + is_only) / (double)(2 * (others + is_only));
    double down = (double)distance / (double)weights->reach;
    double leading = down * place, trailing = down * (1 - leading);
    return weights->mirrored ? (plane_weights){{trailing, leading, 1 - down}}
                             : (plane_weights){{leading, trailing, 1 - down}};
}

INLINE plane_weights member_weights(const sum_patches_job *job, int64_t head, int64_t node)
{
    int64_t distance = job->depths.data ? id_at(job->depths, node) - id_at(job->depths, head) : 1;
    return weights_at(&job->weights, node, distance);
}

INLINE bool has_narrow_planes(tops_dtype dtype, int64_t width)
{
    return dtype == TOPS_FLOAT32 && width <= 2 * FLOAT_LANES;
}

/* Up to a vector of the columns of a matrix. */
typedef struct {
    simd_level simd;
    int64_t width, first, bytes;
} lane_strip;

INLINE lane_strip strip_from(simd_level simd, int64_t width, int64_t first)
{
    return (lane_strip){simd, width, first, least(width - first, FLOAT_LANES) * 4};
}

INLINE char *strip_start(lane_strip strip, const void *data, int64_t row, int planes)
{
    return (char *)data + (row * strip.width + strip.first) * planes * 4;
}

INLINE lanes load_strip(lane_strip strip, const void *data, int64_t row)
{
    return load_short(strip.simd, strip_start(strip, data, row, 1), strip.bytes);
}

/* Either a vector for each plane, or the same numbers as they lie in memory, column by column. */
typedef struct {
    lanes of[PLANES];
} plane_lanes;

/* Lane i gets the lane (start + 3 i) mod 8, which differs for each i. */
INLINE lanes every_third(lanes v, int start)
{
    return (lanes){v[start % 8],        v[(start + 3) % 8],  v[(start + 6) % 8],
                   v[(start + 9) % 8],  v[(start + 12) % 8], v[(start + 15) % 8],
                   v[(start + 18) % 8], v[(start + 21) % 8]};
}

/* The lanes of the k-th vector in memory that belong to a plane. */
INLINE lane_mask lanes_of_plane(int k, int plane)
{
    return ((lane_mask){0, 1, 2, 3, 4, 5, 6, 7} + FLOAT_LANES * k) % PLANES == plane;
}

/* How much of that vector the strip has, if positive. */
INLINE int64_t laid_bytes(lane_strip strip, int64_t k)
{
    return least(PLANES * strip.bytes - k * VECTOR_BYTES, VECTOR_BYTES);
}

INLINE plane_lanes load_planes(lane_strip strip, const void *data, int64_t row)
{
    plane_lanes laid = {0}, planes;
#pragma GCC unroll 3
    for (int64_t k = 0; k < PLANES; k++)
        if (laid_bytes(strip, k) > 0)
            laid.of[k] =
                load_short(strip.simd, strip_start(strip, data, row, PLANES) + k * VECTOR_BYTES,
                           laid_bytes(strip, k));
#pragma GCC unroll 3
    for (int plane = 0; plane < PLANES; plane++) {
        lanes later = choose_lanes(lanes_of_plane(1, plane), laid.of[1], laid.of[2]);
        planes.of[plane] =
            every_third(choose_lanes(lanes_of_plane(0, plane), laid.of[0], later), plane);
    }
    return planes;
}

INLINE void store_plane_lanes(lane_strip strip, void *data, int64_t row, plane_lanes planes)
{
    lanes moved[PLANES];
    /* 3 times 3 is 1 mod 8, so this undoes every_third(v, plane). */
#pragma GCC unroll 3
    for (int plane = 0; plane < PLANES; plane++)
        moved[plane] = every_third(planes.of[plane], FLOAT_LANES - 3 * plane);
#pragma GCC unroll 3
    for (int k = 0; k < PLANES; k++) {
        lanes later = choose_lanes(lanes_of_plane(k, 1), moved[1], moved[2]);
        if (laid_bytes(strip, k) > 0)
            store_short(strip.simd,
                        strip_start(strip, data, row, PLANES) + (int64_t)k * VECTOR_BYTES,
                        choose_lanes(lanes_of_plane(k, 0), moved[0], later), laid_bytes(strip, k));
    }
}

INLINE void add_to_plane_lanes(plane_lanes *sums, plane_weights weights, lanes row)
{
#pragma GCC unroll 3
    for (int plane = 0; plane < PLANES; plane++)
        sums->of[plane] += row * (float)weights.of[plane];
}

INLINE void sum_narrow_patch(simd_level simd, const sum_patches_job *job, int64_t head,
                             range members)
{
    for (int64_t first = 0; first < job->width; first += FLOAT_LANES) {
        lane_strip strip = strip_from(simd, job->width, first);
        plane_lanes sums = {.of[TOP_PLANE] = load_strip(strip, job->x, head)};
        for (int64_t at = members.begin; at < members.end; at++) {
            int64_t node = id_at(job->members, at);
            add_to_plane_lanes(&sums, member_weights(job, head, node),
                               load_strip(strip, job->x, node));
        }
        store_plane_lanes(strip, job->dst, head, sums);
    }
}

INLINE void sum_above(bool from_planes, lane_strip strip, const sum_ancestors_job *job, int64_t row)
{
    int64_t node = job->first + row, head = id_at(job->parents, node);
    plane_lanes sums = {.of[TOP_PLANE] = from_planes
                                             ? load_planes(strip, job->src, node).of[TOP_PLANE]
                                             : load_strip(strip, job->src, node)};
    for (int64_t distance = 1; distance < job->weights.depth && head != NONE; distance++) {
        plane_weights weights = weights_at(&job->weights, node, distance);
        if (from_planes) {
            plane_lanes above = load_planes(strip, job->src, head);
#pragma GCC unroll 3
            for (int plane = 0; plane < PLANES; plane++)
                sums.of[TOP_PLANE] += above.of[plane] * (float)weights.of[plane];
        } else {
            add_to_plane_lanes(&sums, weights, load_strip(strip, job->src, head));
        }
        head = id_at(job->parents, head);
    }
    if (from_planes)
        store_short(strip.simd, strip_start(strip, job->dst, row, 1), sums.of[TOP_PLANE],
                    strip.bytes);
    else
        store_plane_lanes(strip, job->dst, row, sums);
}

INLINE void sum_narrow_ancestors(bool from_planes, simd_level simd, const sum_ancestors_job *job,
                                 range rows)
{
    for (int64_t row = rows.begin; row < rows.end; row++)
        for (int64_t first = 0; first < job->width; first += FLOAT_LANES)
            sum_above(from_planes, strip_from(simd, job->width, first), job, row);
}

#endif
