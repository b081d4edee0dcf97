/* fill, copy_strided, gather_rows and scatter_rows. */
#include "cuda/produce.cuh"

namespace
{

template <typename Unit>
struct constant_source : plain_source<constant_source<Unit>> {
    static constexpr bool CAN_SPLICE = false;
    Unit value;

    __device__ int seek(int64_t) const
    {
        return 0;
    }

    template <int N>
    __device__ void read(int, Unit (&units)[N]) const
    {
        for (Unit &unit : units)
            unit = value;
    }
};

/* The output as rows of equal width, each of which `find(row)` gives the address of. */
template <typename Unit, typename Find>
struct row_source : plain_source<row_source<Unit, Find>> {
    static constexpr bool CAN_SPLICE = true;
    divider width;
    Find find;

    struct cursor {
        const Unit *from;
        int64_t row;
        int row_end; /* as a position in the vector, if it is that near */
    };

    __device__ cursor seek(int64_t position) const
    {
        auto [row, column] = width(position);
        return {find(row) + column, row, (int)least(width.divisor - column, VECTOR_BYTES)};
    }

    template <int N>
    __device__ void read(cursor at, Unit (&units)[N]) const
    {
#pragma unroll
        for (int i = 0; i < N; i++) {
            if (i > 0 && i == at.row_end) {
                at.from = find(++at.row) - i;
                at.row_end = i + (int)least(width.divisor, VECTOR_BYTES);
            }
            units[i] = at.from[i];
        }
    }

    __device__ bool splices() const
    {
        return width.divisor >= vector_of<Unit>::size;
    }

    __device__ uint4 splice(cursor at) const
    {
        byte_mask own = bytes_before<Unit>(at.row_end);
        const Unit *next = own == ALL_BYTES ? nullptr : find(at.row + 1) - at.row_end;
        return splice_runs(at.from, own, next, ALL_BYTES & ~own);
    }
};

template <typename Unit, typename Find>
tops_status produce_rows(processor *on, void *dst, int64_t rows, int64_t row_bytes, Find find,
                         tops_error *err)
{
    int64_t width = units_in<Unit>(row_bytes);
    return produce(on, tiling<Unit>(dst, rows * width),
                   row_source<Unit, Find>{{}, divider(width), find}, err);
}

template <typename Unit>
struct strided_rows {
    const char *src;
    int ndim;
    divider sizes[TOPS_MAX_AXES];
    int64_t strides[TOPS_MAX_AXES];

    __device__ const Unit *operator()(int64_t row) const
    {
        const char *from = src;
#pragma unroll 1
        for (int axis = ndim - 1; axis > 0; axis--) {
            auto [rest, coordinate] = sizes[axis](row);
            from += coordinate * strides[axis];
            row = rest;
        }
        return reinterpret_cast<const Unit *>(from + row * strides[0]);
    }
};

__device__ bool is_bad_id(const gather_rows_job &job, int64_t id)
{
    return is_outside(id, job.src_rows) && !(job.fill && id == NONE);
}

template <typename Unit>
struct gathered_rows {
    gather_rows_job job;
    divider count;
    first_noted *first_bad;

    __device__ const Unit *operator()(int64_t row) const
    {
        auto [outer, i] = job.outer == 1 ? quotient_remainder{0, row} : count(row);
        int64_t id = id_at(job.ids, i);
        if (first_bad && is_bad_id(job, id))
            first_bad->note(i);
        /* A bad id reads any row: the result is thrown away. */
        const void *otherwise = job.fill ? job.fill : job.src;
        const char *from = (const char *)job.src + (outer * job.src_rows + id) * job.row_bytes;
        return static_cast<const Unit *>(is_outside(id, job.src_rows) ? otherwise : from);
    }
};

tops_status check_ids(processor *on, const gather_rows_job &job, first_noted *first_bad,
                      tops_error *err)
{
    return for_each(on, first_bad ? job.count : 0, err, [=] __device__(int64_t i) {
        if (is_bad_id(job, id_at(job.ids, i)))
            first_bad->note(i);
    });
}

template <typename Unit>
tops_status scatter(processor *on, const scatter_rows_job &job, tops_error *err)
{
    divider width(units_in<Unit>(job.row_bytes));
    return for_each(on, job.count * width.divisor, err, [=] __device__(int64_t i) {
        auto [row, column] = width(i);
        ((Unit *)job.dst)[id_at(job.ids, row) * width.divisor + column] =
            ((const Unit *)job.src)[i];
    });
}

} // namespace

tops_status cuda_fill(processor *on, const fill_job &job, tops_error *err)
{
    return with_unit(job.element_bytes, [&](auto value) {
        using Unit = decltype(value);
        memcpy(&value, job.element, sizeof value);
        return produce(on, tiling<Unit>(job.dst, job.count), constant_source<Unit>{{}, value}, err);
    });
}

tops_status cuda_copy_strided(processor *on, const copy_strided_job &job, tops_error *err)
{
    int64_t rows = 1, stride_bits = 0;
    for (int axis = 0; axis < job.ndim; axis++) {
        rows *= job.sizes[axis];
        stride_bits |= job.strides[axis];
    }
    return with_unit(common_unit(job.dst, job.src, job.run_bytes, stride_bits), [&](auto unit) {
        using Unit = decltype(unit);
        strided_rows<Unit> find{(const char *)job.src, job.ndim, {}, {}};
        for (int axis = 0; axis < job.ndim; axis++) {
            find.sizes[axis] = divider(job.sizes[axis]);
            find.strides[axis] = job.strides[axis];
        }
        return produce_rows<Unit>(on, job.dst, rows, job.run_bytes, find, err);
    });
}

tops_status cuda_gather_rows(processor *on, const gather_rows_job &job, tops_error *err)
{
    return with_note(on, job.first_bad, err, [&](first_noted *first_bad) {
        if (job.outer == 0 || job.row_bytes == 0 || (job.src_rows == 0 && !job.fill))
            return check_ids(on, job, first_bad, err);
        return with_unit(common_unit(job.dst, job.src, job.fill, job.row_bytes), [&](auto unit) {
            using Unit = decltype(unit);
            return produce_rows<Unit>(on, job.dst, job.outer * job.count, job.row_bytes,
                                      gathered_rows<Unit>{job, divider(job.count), first_bad}, err);
        });
    });
}

tops_status cuda_scatter_rows(processor *on, const scatter_rows_job &job, tops_error *err)
{
    return with_unit(common_unit(job.dst, job.src, job.row_bytes),
                     [&](auto unit) { return scatter<decltype(unit)>(on, job, err); });
}
