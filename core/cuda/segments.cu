/* copy_segments and expand_offsets: outputs whose every unit must first find its segment.
 *
 * A small kernel finds the segment in which each tile starts, unless they are few. A tile then
 * marks, in shared memory, the units at which segments start. So a unit finds its segment by
 * counting bits, and with it one number, the origin, from which `Units` makes the unit. */
#include "cuda/loads.cuh"
#include "cuda/produce.cuh"
#include "cuda/search.cuh"
#include "cuda/warp.cuh"

namespace
{

/* A tile has room for so many origins, or where segments are short for the most; and it looks
 * through no more than so many segments, empty ones included. */
constexpr int USUAL_ORIGINS = 1024, MOST_ORIGINS = 4096 + 16, MOST_SEGMENTS = 1 << 15;

/* A bit for each of 32 units, set where a segment starts after the tile's first unit, and the
 * number of such bits before them. */
struct alignas(8) start_word {
    unsigned bits;
    int before;
};

/* A segment that is not empty, by the number of starts up to its own; and the starts after that. */
struct marked_cursor {
    int position, segment;
    unsigned later_starts;
};

__device__ marked_cursor count_starts(const start_word *words, int position)
{
    start_word word = words[(unsigned)position / WARP];
    unsigned bit = (unsigned)position % WARP, next = words[(unsigned)position / WARP + 1].bits;
    return {position, word.before + __popc(word.bits << (WARP - 1 - bit)),
            __funnelshift_rc(word.bits, next, bit + 1)};
}

template <typename Units>
struct marked_reader {
    static constexpr bool CAN_SPLICE = Units::ARE_COPIED;
    const Units &units;
    const start_word *words;
    const int64_t *origins;
    int64_t tile_start;

    __device__ marked_cursor seek(int position) const
    {
        return count_starts(words, position);
    }

    template <typename Unit, int N>
    __device__ void read(marked_cursor at, Unit (&out)[N]) const
    {
#pragma unroll
        for (int i = 0; i < N; i++) {
            out[i] = units.at(origins[at.segment], tile_start + at.position + i);
            at.segment += at.later_starts >> i & 1;
        }
    }

    __device__ bool splices() const
    {
        return units.has_long_runs;
    }

    /* A run ends with its segment or, where the steps lie apart, with its step. */
    __device__ uint4 splice(marked_cursor at) const
    {
        using Unit = typename Units::unit;
        constexpr int N = vector_of<Unit>::size;
        const int64_t position = tile_start + at.position;
        unsigned ends = at.later_starts | units.step_end(position) | ~0u << (N - 1);
        int begin = 0;
        /* Past the vector's end, runs are empty. */
        auto next_run = [&](byte_mask &own) {
            const Unit *from = units.address(origins[at.segment], position + begin) - begin;
            int end = __ffs(ends);
            own = bytes_before<Unit>(end) & ~bytes_before<Unit>(begin);
            at.segment += end < N && at.later_starts >> (end - 1) & 1;
            ends &= ends - 1;
            begin = end;
            return from;
        };
        byte_mask of_first, own;
        const Unit *first = next_run(of_first), *from = next_run(own);
        uint4 vector = splice_runs(first, of_first, from, own);
#pragma unroll 1
        while (begin < N) {
            from = next_run(own);
            vector = blend(vector, load_bytes(from, own), own);
        }
        return vector;
    }
};

/* Kept out of line, since it is rare and would be unrolled many times. */
__device__ __noinline__ int64_t search_bounds(id_array bounds, int64_t first, int64_t last,
                                              int64_t position, int64_t step_units)
{
    return segment_holding(bounds, first, last, position / step_units);
}

/* Reads straight from the offsets, for a tile with too many segments to keep. */
template <typename Units>
struct searching_reader {
    static constexpr bool CAN_SPLICE = false;
    const Units &units;
    id_array bounds;
    int64_t first, last, step_units, tile_start;

    __device__ int seek(int position) const
    {
        return position;
    }

    template <typename Unit, int N>
    __device__ void read(int position, Unit (&out)[N]) const
    {
        int64_t at = tile_start + position,
                segment = search_bounds(bounds, first, last, at, step_units);
#pragma unroll
        for (int i = 0; i < N; i++) {
            /* Usually the very next segment, but a run of empty ones is searched. */
            if (ends_by(segment, at + i) && ends_by(++segment, at + i))
                segment = search_bounds(bounds, segment, last, at + i, step_units);
            out[i] = units.at(
                units.origin(segment, id_at(bounds, segment), id_at(bounds, segment + 1)), at + i);
        }
    }

    __device__ bool ends_by(int64_t segment, int64_t position) const
    {
        return id_at(bounds, segment + 1) * step_units <= position;
    }
};

/* One warp fills in every `before`. */
template <int WORDS>
__device__ void sum_starts(start_word (&words)[WORDS])
{
    constexpr int SHARE = WORDS / WARP;
    start_word *own = words + threadIdx.x * SHARE;
    int count = 0;
    for (int i = 0; i < SHARE; i++)
        count += __popc(own[i].bits);
    int before = sum_to_lane(count) - count;
    for (int i = 0; i < SHARE; i++) {
        own[i].before = before;
        before += __popc(own[i].bits);
    }
}

/* The segment that holds a unit, or the last unit if it is past that. A whole team calls it. */
__device__ int64_t find_segment(const segments &of, divider step, int64_t position)
{
    int64_t wanted = least(step(position).quotient, of.total - 1);
    return team_search(0, of.count - 1,
                       [&](int64_t segment) { return id_at(of.bounds, segment + 1) <= wanted; });
}

template <typename Unit, typename Units>
struct segmented_source {
    /* A tile with its edges, and a word to spare. */
    static constexpr int WORDS = (TILE_VECTORS * vector_of<Unit>::size / WARP / WARP + 1) * WARP;

    Units units;
    segments of;
    divider step;
    const int64_t *tile_segments; /* NULL where each tile finds its own */
    int room;

    __device__ longlong2 segments_of_tile(int64_t start, int64_t end) const
    {
        if (tile_segments)
            return {tile_segments[blockIdx.x], tile_segments[blockIdx.x + 1]};
        int64_t found = find_segment(of, step, threadIdx.x / TEAM % 2 ? end : start);
        return {__shfl_sync(ALL_LANES, found, 0), __shfl_sync(ALL_LANES, found, TEAM)};
    }

    /* Calls visit(place in the tile, segment, its bounds) for each segment with units there. */
    template <typename Visit>
    __device__ void visit_segments(int64_t first, int count, int64_t start, int64_t end,
                                   Visit visit) const
    {
#pragma unroll 1
        for (int i = threadIdx.x; i < count; i += blockDim.x) {
            int64_t steps[2];
            load_ids(ids_from(of.bounds, first), {i, i + 1}, steps);
            if (steps[0] != steps[1] && steps[0] * step.divisor < end)
                visit(i == 0 ? 0 : (int)(steps[0] * step.divisor - start), first + i, steps);
        }
    }

    template <typename Use>
    __device__ void with_tile(int64_t start, int64_t end, Use use) const
    {
        __shared__ start_word words[WORDS];
        extern __shared__ int64_t origins[];
        const longlong2 range = segments_of_tile(start, end);
        const int64_t first = range.x, last = range.y;
        int count = last - first < MOST_SEGMENTS ? (int)(last - first) + 1 : 0;
        for (int i = threadIdx.x; i < WORDS; i += blockDim.x)
            words[i].bits = 0;
        __syncthreads();
        visit_segments(first, count, start, end, [&](unsigned place, int64_t, const int64_t *) {
            if (place > 0)
                atomicOr(&words[place / WARP].bits, 1u << place % WARP);
        });
        __syncthreads();
        if (threadIdx.x < WARP)
            sum_starts(words);
        __syncthreads();
        if (count == 0 || words[WORDS - 1].before >= room) {
            use(searching_reader<Units>{units, of.bounds, first, last, step.divisor, start});
            return;
        }
        visit_segments(first, count, start, end,
                       [&](int place, int64_t segment, const int64_t *steps) {
                           origins[count_starts(words, place).segment] =
                               units.origin(segment, steps[0], steps[1]);
                       });
        __syncthreads();
        use(marked_reader<Units>{units, words, origins, start});
    }
};

template <typename Unit>
tops_status find_tile_segments(processor *on, tiling<Unit> out, segments of, divider step,
                               int64_t *found, tops_error *err)
{
    return search_each(on, out.tiles + 1, found, err, [=] __device__(int64_t tile) {
        return find_segment(of, step, out.start(tile));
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
    divider step(step_units);
    if (out.tiles > state_of(on).resident_blocks / 2) {
        TRY(tile_segments.allocate(out.tiles + 1, err));
        TRY(find_tile_segments(on, out, of, step, tile_segments.data(), err));
    }
    bool are_short = of.count / out.tiles >= USUAL_ORIGINS / 2;
    int room = are_short ? MOST_ORIGINS : USUAL_ORIGINS, bytes = room * (int)sizeof(int64_t);
    segmented_source<Unit, Units> source{units, of, step, tile_segments.data(), room};
    /* A tile of few segments mostly waits for its offsets, and with fewer threads more can wait. */
    return are_short ? produce(on, out, source, err, bytes)
                     : produce<THREADS / 2>(on, out, source, err, bytes);
}

template <typename Unit, bool strided>
struct copied_units {
    using unit = Unit;
    static constexpr bool ARE_COPIED = true;

    copy_segments_job job;
    divider step;
    bool has_long_runs;

    explicit copied_units(const copy_segments_job &of)
        : job(of), step(units_in<Unit>(job.step_bytes)),
          has_long_runs(
              job.step_bytes >= VECTOR_BYTES ||
              (!strided && job.into.total * job.step_bytes >= job.into.count * VECTOR_BYTES))
    {
    }

    __device__ int64_t origin(int64_t segment, int64_t begin, int64_t end) const
    {
        return (segment_source(&job, segment, end - begin) - begin * job.step_stride) *
               step.divisor;
    }

    __device__ const Unit *address(int64_t origin, int64_t position) const
    {
        if constexpr (strided)
            origin += step(position).quotient * (job.step_stride - 1) * step.divisor;
        return static_cast<const Unit *>(job.src) + origin + position;
    }

    __device__ Unit at(int64_t origin, int64_t position) const
    {
        return *address(origin, position);
    }

    /* A bit for the last unit of a step that lies apart from the next, counting from `position`. */
    __device__ unsigned step_end(int64_t position) const
    {
        return strided ? 1u << least(step.divisor - step(position).remainder - 1, WARP - 1) : 0;
    }
};

template <typename Id>
struct expanded_ids {
    static constexpr bool ARE_COPIED = false;

    bool positions;

    __device__ int64_t origin(int64_t segment, int64_t begin, int64_t) const
    {
        return positions ? -begin : segment;
    }

    __device__ Id at(int64_t origin, int64_t position) const
    {
        return (Id)(origin + positions * position);
    }
};

} // namespace

tops_status cuda_copy_segments(processor *on, const copy_segments_job &job, tops_error *err)
{
    return with_unit(common_unit(job.dst, job.src, job.step_bytes), [&](auto unit) {
        using Unit = decltype(unit);
        auto copy = [&](auto units) {
            return produce_segments<Unit>(on, job.dst, job.into, units.step.divisor, units, err);
        };
        return job.step_stride == 1 ? copy(copied_units<Unit, false>(job))
                                    : copy(copied_units<Unit, true>(job));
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
