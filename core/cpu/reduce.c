/* Reducing each segment to a row. */
#include "cpu/halves.h"
#include "cpu/primitives.h"
#include "cpu/segments.h"

enum { REDUCE_COLUMNS = 256 };

typedef struct {
    reduce_segments_job job;
    char *carries; /* a row of `width` totals for each stretch, 8 bytes apiece */
} reduce_plan;

INLINE tops_dtype total_dtype(tops_dtype dtype)
{
    return is_half(dtype) ? TOPS_FLOAT32 : dtype;
}

INLINE tops_scalar combine(reduction op, tops_dtype dtype, tops_scalar a, tops_scalar b)
{
    if (a.kind == TOPS_SCALAR_INTEGER) {
        if (op == REDUCE_SUM)
            return integer_scalar((int64_t)((uint64_t)a.integer + (uint64_t)b.integer));
        return integer_scalar(op == REDUCE_MIN ? least(a.integer, b.integer)
                                               : greatest(a.integer, b.integer));
    }
    if (op == REDUCE_SUM)
        return real_scalar(dtype == TOPS_FLOAT64 ? a.real + b.real : (float)a.real + (float)b.real);
    bool keeps_a = op == REDUCE_MIN ? a.real <= b.real : a.real >= b.real;
    return real_scalar(keeps_a || isnan(a.real) ? a.real : b.real);
}

/* Combines a row of `dtype`, from its element `first` on, into the totals. */
INLINE void absorb(reduction op, tops_dtype dtype, void *restrict totals, const void *row,
                   int64_t first, int64_t width)
{
    tops_dtype kept = total_dtype(dtype);
    for (int64_t i = 0; i < width; i++)
        number_store(
            totals, kept, i,
            combine(op, kept, number_at(totals, kept, i), number_at(row, dtype, first + i)));
}

/* Starts the totals from one or more steps. */
INLINE void total_steps(reduction op, tops_dtype dtype, void *restrict totals,
                        const reduce_segments_job *job, range steps, range columns)
{
    int64_t width = range_size(columns);
    for (int64_t i = 0; i < width; i++)
        number_store(totals, total_dtype(dtype), i,
                     number_at(job->src, dtype, steps.begin * job->width + columns.begin + i));
    for (int64_t step = steps.begin + 1; step < steps.end; step++)
        absorb(op, dtype, totals, job->src, step * job->width + columns.begin, width);
}

INLINE void *carry_at(const reduce_plan *plan, int64_t stretch, int64_t column)
{
    return plan->carries + (stretch * plan->job.width + column) * 8;
}

INLINE void carry_as(tops_dtype dtype, const reduce_plan *plan, range steps, tile part)
{
    total_steps(plan->job.op, dtype,
                carry_at(plan, part.rows.begin / SUM_STRETCH, part.columns.begin), &plan->job,
                steps, part.columns);
}

static void carry_tile(const void *context, tile part)
{
    const reduce_plan plan = *(const reduce_plan *)context;
    int64_t segment;
    range steps = sum_carried_steps(plan.job.of, part.rows, &segment);
    if (steps.begin < steps.end)
        WITH_REAL_DTYPE(carry_as, plan.job.dtype, &plan, steps, part)
}

INLINE void reduce_columns(tops_dtype dtype, const reduce_plan *plan, range stretch, range columns)
{
    const reduce_segments_job *job = &plan->job;
    int64_t width = range_size(columns);
    range owned = path_segments_starting((segment_path){job->of, 1}, stretch);
    for (int64_t segment = owned.begin; segment < owned.end; segment++) {
        sum_terms terms = sum_terms_of(job->of, segment, stretch);
        if (job->width == 1 && range_size(terms.steps) == 1 && terms.carries.end == 0) {
            store_scalar(job->dst, dtype, segment, number_at(job->src, dtype, terms.steps.begin));
            continue;
        }
        union {
            uint8_t u8[REDUCE_COLUMNS];
            int16_t i16[REDUCE_COLUMNS];
            int32_t i32[REDUCE_COLUMNS];
            int64_t i64[REDUCE_COLUMNS];
            float f32[REDUCE_COLUMNS];
            double f64[REDUCE_COLUMNS];
        } totals;
        total_steps(job->op, dtype, &totals, job, terms.steps, columns);
        for (int64_t carry = terms.carries.begin; carry < terms.carries.end; carry++)
            absorb(job->op, total_dtype(dtype), &totals, carry_at(plan, carry, columns.begin), 0,
                   width);
        for (int64_t i = 0; i < width; i++)
            store_scalar(job->dst, dtype, segment * job->width + columns.begin + i,
                         number_at(&totals, total_dtype(dtype), i));
    }
}

/* A single column is worth loops of its own, which keep the total in a register. */
static void reduce_numbers_tile(const void *context, tile part)
{
    reduce_plan plan = *(const reduce_plan *)context;
    plan.job.width = 1;
    WITH_REAL_DTYPE(reduce_columns, plan.job.dtype, &plan, part.rows, ((range){0, 1}))
}

INLINE void reduce_rows_tile(const void *context, tile part)
{
    const reduce_plan plan = *(const reduce_plan *)context;
    WITH_REAL_DTYPE(reduce_columns, plan.job.dtype, &plan, part.rows, part.columns)
}
VECTORISED(reduce_rows_tile);

CPU_PRIMITIVE(reduce_segments)
{
    tiling grid = sum_tiling(job->of, job->width, REDUCE_COLUMNS, job->width * 8);
    reduce_plan plan = {.job = *job};
    SCRATCH carries = {0};
    bool may_have_long_segments = job->of.total - job->of.count >= SUM_STRETCH;
    if (may_have_long_segments) {
        TRY(scratch_new(on, divide_up(grid.rows, SUM_STRETCH) * job->width * 8, &carries, err));
        plan.carries = carries.data;
        run_tiles(grid, carry_tile, &plan);
    }
    run_tiles(grid, job->width == 1 ? reduce_numbers_tile : BEST(reduce_rows_tile), &plan);
    return TOPS_OK;
}
