/* pad_segments. */
#include "cuda/loads.cuh"
#include "cuda/produce.cuh"

namespace
{

/* Without a src the job is a mask, whose units are bytes. */
template <typename Unit>
__device__ Unit real_unit(const pad_segments_job &job, const Unit *from)
{
    if constexpr (sizeof(Unit) == 1)
        return job.src ? *from : 1;
    else
        return *from;
}

/* The real units of a row: `count` from the tile's position `begin`, found at from[position]. */
template <typename Unit>
struct alignas(VECTOR_BYTES) cached_row {
    const Unit *from;
    int begin, count;
};

/* For rows of a vector or more. Each tile works its rows out once, into shared memory, and after
 * that all arithmetic is on small numbers. */
template <typename Unit>
struct padded_rows {
    static constexpr int MAX_TILE = (TILE_VECTORS + 2) * vector_of<Unit>::size;

    pad_segments_job job;
    divider step, row_width;
    /* Within one tile, a wider row can pass for one of MAX_TILE. */
    small_divider capped_width;
    /* A tile fetches the offsets of the one that will take its place. */
    int64_t rows_ahead;

    struct reader {
        static constexpr bool CAN_SPLICE = true;
        const padded_rows &source;
        const cached_row<Unit> *rows;
        int64_t tile_start;
        int first_column;

        __device__ int seek(int position) const
        {
            return position;
        }

        template <int N>
        __device__ void overlay(int row, int position, Unit (&units)[N]) const
        {
            auto real = load_pack<cached_row<Unit>>(rows + row);
#pragma unroll
            for (int i = 0; i < N; i++) {
                if ((unsigned)(position + i - real.begin) < (unsigned)real.count)
                    units[i] = real_unit(source.job, real.from + position + i);
            }
        }

        /* The rows of the first and the last of N units, which are the same or neighbours. */
        template <int N>
        __device__ int2 rows_at(int position) const
        {
            int column = first_column + position, row = source.capped_width(column);
            return {row, row + (N > 1 && column + N > (row + 1) * source.capped_width.divisor)};
        }

        template <int N>
        __device__ void read(int position, Unit (&units)[N]) const
        {
            source.fill(tile_start + position, units);
            auto [row, last] = rows_at<N>(position);
            overlay(row, position, units);
            if (last > row)
                overlay(last, position, units);
        }

        __device__ bool splices() const
        {
            return true;
        }

        /* Where a vector would start in a row's steps, and which of its bytes they hold. */
        __device__ const Unit *locate(int row, int position, byte_mask &own) const
        {
            auto real = load_pack<cached_row<Unit>>(rows + row);
            own = bytes_before<Unit>(real.begin + real.count - position) &
                  ~bytes_before<Unit>(real.begin - position);
            return real.from + position;
        }

        __device__ uint4 splice(int position) const
        {
            uint4 vector = {};
            if (source.job.fill) {
                vector_of<Unit> padding;
                source.fill(tile_start + position, padding.at);
                vector = with_bits_of<uint4>(padding);
            }
            auto [row, last] = rows_at<vector_of<Unit>::size>(position);
            byte_mask of_first, of_last = 0;
            const Unit *first = locate(row, position, of_first);
            const Unit *second = last > row ? locate(last, position, of_last) : nullptr;
            if ((of_first | of_last) == 0)
                return vector;
            constexpr unsigned ONES = 0x01010101;
            return blend(vector,
                         source.job.src ? splice_runs(first, of_first, second, of_last)
                                        : uint4{ONES, ONES, ONES, ONES},
                         of_first | of_last);
        }
    };

    template <int N>
    __device__ void fill(int64_t position, Unit (&units)[N]) const
    {
        const Unit *pattern = static_cast<const Unit *>(job.fill);
        if (!pattern || step.divisor == 1) {
            Unit only = pattern ? *pattern : Unit{};
            for (Unit &unit : units)
                unit = only;
            return;
        }
        int64_t column = step(position).remainder;
        for (Unit &unit : units) {
            unit = pattern[column];
            column = column + 1 == step.divisor ? 0 : column + 1;
        }
    }

    template <typename Use>
    __device__ void with_tile(int64_t start, int64_t end, Use use) const
    {
        extern __shared__ uint4 cache[];
        auto *rows = reinterpret_cast<cached_row<Unit> *>(cache);
        auto [first_row, column] = row_width(start);
        int first_column = (int)greatest(capped_width.divisor - (row_width.divisor - column), 0);
        int last = capped_width(first_column + (int)(end - start) - 1);
        for (int row = threadIdx.x; row <= last; row += blockDim.x) {
            if (first_row + row + rows_ahead < job.count)
                prefetch_line(ids_from(job.ends, first_row + row + rows_ahead).data);
            auto clamped = [](int64_t n) { return (int)least(greatest(n, 0), MAX_TILE); };
            padded_span span = pad_span(&job, first_row + row);
            int64_t begin = row * row_width.divisor - column + span.shift * step.divisor;
            rows[row] = {static_cast<const Unit *>(job.src) + (span.source * step.divisor - begin),
                         clamped(begin),
                         clamped(begin + span.kept * step.divisor) - clamped(begin)};
        }
        __syncthreads();
        use(reader{*this, rows, start, first_column});
    }
};

template <typename Unit>
tops_status pad_rows(processor *on, const pad_segments_job &job, tops_error *err)
{
    using source = padded_rows<Unit>;
    int64_t step = units_in<Unit>(job.step_bytes), width = job.length * step;
    int capped = (int)least(width, source::MAX_TILE), rows_a_tile = source::MAX_TILE / capped + 2;
    int64_t rows_ahead = (int64_t)state_of(on).resident_blocks * source::MAX_TILE / width;
    /* The more tiles wait at once, the better. Splicing needs too many registers to cap them. */
    constexpr bool splices = is_under_word<Unit>;
    constexpr int threads = splices ? THREADS / 2 : THREADS, resident = splices ? 0 : 8;
    return produce<threads, resident>(
        on, tiling<Unit>(job.dst, job.count * width),
        source{job, divider(step), divider(width), small_divider(capped), rows_ahead}, err,
        rows_a_tile * (int)sizeof(cached_row<Unit>));
}

/* For the time-major layout, and for tiny rows. A thread follows one column through several times,
 * so that narrow steps which share a sector are read together, while a warp writes side by side. */
template <typename Unit>
tops_status pad_columns(processor *on, const pad_segments_job &job, tops_error *err)
{
    constexpr int TIMES = sizeof(Unit) <= 4 ? 16 : 64 / sizeof(Unit);
    divider step(units_in<Unit>(job.step_bytes)), columns(job.count * step.divisor);
    int64_t sequence_stride = job.time_major ? step.divisor : job.length * step.divisor;
    int64_t time_stride = job.time_major ? columns.divisor : step.divisor;
    int64_t threads = columns.divisor * divide_up(job.length, TIMES);
    return for_each(on, threads, err, [=] __device__(int64_t i) {
        auto [chunk, column] = columns(i);
        auto [sequence, unit] = step(column);
        padded_span span = pad_span(&job, sequence);
        Unit fill = job.fill ? ((const Unit *)job.fill)[unit] : Unit{}, units[TIMES];
        int64_t first = chunk * TIMES, position = first - span.shift;
        const Unit *from = (const Unit *)job.src + (span.source + position) * step.divisor + unit;
        Unit *to = (Unit *)job.dst + sequence * sequence_stride + first * time_stride + unit;
#pragma unroll
        for (int t = 0; t < TIMES; t++) {
            units[t] = fill;
            if (!is_outside(position + t, span.kept))
                units[t] = real_unit(job, from + t * step.divisor);
        }
#pragma unroll
        for (int t = 0; t < TIMES; t++) {
            if (first + t < job.length)
                to[t * time_stride] = units[t];
        }
    });
}

} // namespace

tops_status cuda_pad_segments(processor *on, const pad_segments_job &job, tops_error *err)
{
    int bytes = job.src ? common_unit(job.dst, job.src, job.fill, job.step_bytes) : 1;
    bool by_columns = job.time_major || job.length * job.step_bytes < VECTOR_BYTES;
    return with_unit(bytes, [&](auto unit) {
        using Unit = decltype(unit);
        return by_columns ? pad_columns<Unit>(on, job, err) : pad_rows<Unit>(on, job, err);
    });
}
