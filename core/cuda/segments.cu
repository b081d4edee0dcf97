/* copy_segments and expand_offsets: outputs whose every unit must first find its segment.
 *
 * A small kernel finds the segment in which each tile starts. A tile then keeps, in shared memory,
 * where each of its segments ends and one number, the origin, from which `Units` makes its units. */
#include "cuda/produce.cuh"

namespace {

constexpr int CACHED_SEGMENTS = 1024;

/* A tile's segments, numbered from its first. Their ends count from the tile's start, and those
 * past the last are as large as can be. */
struct cached_segments {
    using index = int;
    const int *ends;
    const int64_t *origins;

    __device__ int end(int segment) const
    {
        return ends[segment];
    }

    __device__ int64_t origin(int segment) const
    {
        return origins[segment];
    }

    /* A fixed number of steps lets the searches of several vectors interleave. */
    __device__ int holding(int position) const
    {
        int segment = 0;
#pragma unroll
        for (int step = CACHED_SEGMENTS / 2; step > 0; step /= 2) {
            if (ends[segment + step - 1] <= position)
                segment += step;
        }
        return segment;
    }
};

/* Kept out of line, since it is rare and would be unrolled many times. */
__device__ __noinline__ int64_t search_bounds(id_array bounds, int64_t first, int64_t last, int64_t position, int64_t step_units)
{
    return segment_holding(bounds, first, last, position / step_units);
}

/* The same straight from the offsets, for a tile with too many segments to cache. */
template <typename Units>
struct uncached_segments {
    using index = int64_t;
    const Units &units;
    id_array bounds;
    int64_t first, last, step_units, tile_start;

    __device__ int end(int64_t segment) const
    {
        return (int)least(id_at(bounds, first + segment + 1) * step_units - tile_start, INT32_MAX);
    }

    __device__ int64_t origin(int64_t segment) const
    {
        int64_t i = first + segment;
        return units.origin(i, id_at(bounds, i), id_at(bounds, i + 1));
    }

    __device__ int64_t holding(int position) const
    {
        return search_bounds(bounds, first, first + last, tile_start + position, step_units) - first;
    }
};

template <typename Units, typename Segments>
struct segment_reader {
    const Units &units;
    Segments in_tile;
    int64_t tile_start;

    struct cursor {
        typename Segments::index segment;
        int position;
    };

    __device__ cursor seek(int position) const
    {
        return {in_tile.holding(position), position};
    }

    template <typename Unit, int N>
    __device__ void read(cursor at, Unit (&out)[N]) const
    {
        int end = in_tile.end(at.segment);
        int64_t origin = in_tile.origin(at.segment);
#pragma unroll
        for (int i = 0; i < N; i++) {
            if (i > 0 && at.position + i >= end) {
                /* Usually the very next segment, but a run of empty ones is searched. */
                if (in_tile.end(++at.segment) <= at.position + i)
                    at.segment = in_tile.holding(at.position + i);
                end = in_tile.end(at.segment);
                origin = in_tile.origin(at.segment);
            }
            out[i] = units.at(origin, tile_start + at.position + i);
        }
    }
};

template <typename Units>
struct segmented_source {
    Units units;
    id_array bounds;
    int64_t step_units;
    const int64_t *tile_segments;

    template <typename Use>
    __device__ void with_tile(int64_t start, int64_t, Use use) const
    {
        __shared__ int ends[CACHED_SEGMENTS];
        __shared__ int64_t origins[CACHED_SEGMENTS];
        int64_t first = tile_segments[blockIdx.x], last = tile_segments[blockIdx.x + 1] - first;
        uncached_segments<Units> uncached{units, bounds, first, last, step_units, start};
        if (last >= CACHED_SEGMENTS) {
            use(segment_reader<Units, uncached_segments<Units>>{units, uncached, start});
            return;
        }
        int segment = threadIdx.x;
        for (; segment <= last; segment += THREADS) {
            int64_t origin = uncached.origin(segment);
            ends[segment] = uncached.end(segment);
            origins[segment] = origin;
        }
        for (; segment < CACHED_SEGMENTS; segment += THREADS)
            ends[segment] = INT32_MAX;
        __syncthreads();
        use(segment_reader<Units, cached_segments>{units, {ends, origins}, start});
    }
};

template <typename Unit>
tops_status find_tile_segments(processor *on, tiling<Unit> out, segments of, divider step,
                               int64_t *found, tops_error *err)
{
    return for_each(on, out.tiles + 1, err, [=] __device__(int64_t tile) {
        int64_t position = least(out.start(tile), out.count - 1);
        found[tile] = segment_holding(of.bounds, 0, of.count - 1, step(position).quotient);
    });
}

template <typename Unit, typename Units>
tops_status produce_segments(processor *on, void *dst, segments of, int64_t step_units, Units units,
                             tops_error *err)
{
    tiling<Unit> out(dst, of.total * step_units);
    if (out.count == 0)
        return TOPS_OK;
    scratch<int64_t> tile_segments(on);
    TRY(tile_segments.allocate(out.tiles + 1, err));
    TRY(find_tile_segments(on, out, of, divider(step_units), tile_segments.data(), err));
    return produce(on, out, segmented_source<Units>{units, of.bounds, step_units, tile_segments.data()},
                   err);
}

template <typename Unit, bool strided>
struct copied_units {
    copy_segments_job job;
    divider step;

    __device__ int64_t origin(int64_t segment, int64_t begin, int64_t end) const
    {
        return (segment_source(&job, segment, end - begin) - begin * job.step_stride) * step.divisor;
    }

    __device__ Unit at(int64_t origin, int64_t position) const
    {
        if constexpr (strided)
            origin += step(position).quotient * (job.step_stride - 1) * step.divisor;
        return static_cast<const Unit *>(job.src)[origin + position];
    }
};

template <typename Id>
struct expanded_ids {
    bool positions;

    __device__ int64_t origin(int64_t segment, int64_t begin, int64_t) const
    {
        return positions ? -begin : segment;
    }

    __device__ Id at(int64_t origin, int64_t position) const
    {
        return (Id)(positions ? origin + position : origin);
    }
};

} // namespace

tops_status cuda_copy_segments(processor *on, const copy_segments_job &job, tops_error *err)
{
    return with_unit(common_unit(job.dst, job.src, job.step_bytes), [&](auto unit) {
        using Unit = decltype(unit);
        divider step(units_in<Unit>(job.step_bytes));
        auto copy = [&](auto units) {
            return produce_segments<Unit>(on, job.dst, job.into, step.divisor, units, err);
        };
        return job.step_stride == 1 ? copy(copied_units<Unit, false>{job, step})
                                    : copy(copied_units<Unit, true>{job, step});
    });
}

tops_status cuda_expand_offsets(processor *on, const expand_offsets_job &job, tops_error *err)
{
    return with_id_type(job.dst, [&](auto id) {
        using Id = decltype(id);
        return produce_segments<Id>(on, job.dst.data, job.of, 1, expanded_ids<Id>{job.positions},
                                    err);
    });
}
