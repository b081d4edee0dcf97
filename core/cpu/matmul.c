/* Dense products, cut into blocks by their shapes alone so that any thread count adds alike. */
#include "cpu/blas.h"
#include "cpu/halves.h"
#include "cpu/primitives.h"

enum {
    /* A block copies its share of both factors, so larger ones waste less; but there should be
     * enough to go round. Work counts multiplications. */
    SHORTEST_SIDE = 128,
    LONGEST_SIDE = 1024,
    ENOUGH_BLOCKS = 16,
    TILE_WORK = 1 << 18,
    /* A plain loop has finished this much before OpenBLAS has started. */
    TINY_WORK = 256,
    /* The part of the second factor that the plain loop keeps in the cache. */
    PANEL_BYTES = 128 << 10,
};

typedef struct {
    matmul_job job;
    int64_t block_rows, block_columns, down, across;
    bool uses_blas;
} blocking;

static blocking choose_blocks(const matmul_job *job)
{
    blocking plan = {.job = *job,
                     .block_rows = least(job->rows, LONGEST_SIDE),
                     .block_columns = least(job->columns, LONGEST_SIDE)};
    for (;;) {
        plan.down = divide_up(job->rows, plan.block_rows);
        plan.across = divide_up(job->columns, plan.block_columns);
        int64_t *longer =
            plan.block_rows >= plan.block_columns ? &plan.block_rows : &plan.block_columns;
        if (job->batches * plan.down * plan.across >= ENOUGH_BLOCKS || *longer <= SHORTEST_SIDE)
            return plan;
        *longer = divide_up(*longer, 2 * 16) * 16;
    }
}

/* Adds each element of a, times its row of b, to its row of dst. With one column that would
 * not vectorise, so each row is then summed in a register. */
#define DEFINE_PLAIN_PRODUCT(name, type)                                                           \
    INLINE void name(const matrix_product *p)                                                      \
    {                                                                                              \
        typedef __typeof__(type) element;                                                          \
        int64_t columns = p->columns, pitch = p->pitch, inner = p->inner;                          \
        for (int64_t row = 0; row < p->rows && pitch == 1; row++) {                                \
            element sum = 0;                                                                       \
            for (int64_t k = 0; k < inner; k++)                                                    \
                sum += ((const element *)p->a)[row * inner + k] * ((const element *)p->b)[k];      \
            ((element *)p->dst)[row] = sum;                                                        \
        }                                                                                          \
        if (pitch == 1)                                                                            \
            return;                                                                                \
        int64_t panel = p->rows == 1 ? inner : PANEL_BYTES / (int)sizeof(element) / p->columns;    \
        for (int64_t first = 0; first < inner; first += panel) {                                   \
            for (int64_t row = 0; row < p->rows; row++) {                                          \
                const element *restrict a = (const element *)p->a + row * inner;                   \
                const element *restrict b = p->b;                                                  \
                element *restrict sums = (element *)p->dst + row * pitch;                          \
                for (int64_t j = 0; j < columns && first == 0; j++)                                \
                    sums[j] = 0;                                                                   \
                for (int64_t k = first; k < least(first + panel, inner); k++) {                    \
                    for (int64_t j = 0; j < columns; j++)                                          \
                        sums[j] += a[k] * b[k * pitch + j];                                        \
                }                                                                                  \
            }                                                                                      \
        }                                                                                          \
    }

DEFINE_PLAIN_PRODUCT(multiply_int32, uint32_t)
DEFINE_PLAIN_PRODUCT(multiply_int64, uint64_t)
DEFINE_PLAIN_PRODUCT(multiply_float32, float)
DEFINE_PLAIN_PRODUCT(multiply_float64, double)

INLINE matrix_product block_at(const blocking *plan, int64_t index, int64_t bytes)
{
    const matmul_job *job = &plan->job;
    int64_t blocks = plan->down * plan->across, batch = index / blocks, within = index % blocks;
    int64_t row = within / plan->across * plan->block_rows;
    int64_t column = within % plan->across * plan->block_columns;
    return (matrix_product){
        .dst = (char *)job->dst + ((batch * job->rows + row) * job->columns + column) * bytes,
        .a = (const char *)job->a + (batch * job->a_stride + row * job->inner) * bytes,
        .b = (const char *)job->b + (batch * job->b_stride + column) * bytes,
        .rows = (int)least(plan->block_rows, job->rows - row),
        .inner = (int)job->inner,
        .columns = (int)least(plan->block_columns, job->columns - column),
        .pitch = (int)job->columns};
}

INLINE void multiply_tile(const void *context, tile part)
{
    const blocking *plan = context;
    tops_dtype dtype = plan->job.dtype;
    int64_t bytes = tops_dtype_bytes(dtype);
    for (int64_t index = part.rows.begin; index < part.rows.end; index++) {
        matrix_product piece = block_at(plan, index, bytes);
        if (plan->uses_blas)
            blas_multiply(dtype, &piece);
        else if (dtype == TOPS_INT32)
            multiply_int32(&piece);
        else if (dtype == TOPS_INT64)
            multiply_int64(&piece);
        else if (dtype == TOPS_FLOAT32)
            multiply_float32(&piece);
        else
            multiply_float64(&piece);
    }
}
VECTORISED(multiply_tile);

static tops_status multiply(const matmul_job *job, tops_error *err)
{
    blocking plan = choose_blocks(job);
    int64_t work = plan.block_rows * plan.block_columns * job->inner;
    plan.uses_blas =
        job->dtype >= TOPS_COMPLEX64 || (job->dtype >= TOPS_FLOAT32 && work > TINY_WORK);
    if (plan.uses_blas)
        TRY(blas_load(err));
    tiling grid = tile_every(job->batches * plan.down * plan.across, TILE_WORK / work, work);
    if (plan.uses_blas)
        grid.threads = (int)least(grid.threads, BLAS_MOST_THREADS);
    run_tiles(grid, BEST(multiply_tile), &plan);
    return TOPS_OK;
}

static tops_status widen(processor *on, const void *src, tops_dtype dtype, int64_t count,
                         scratch *wide, tops_error *err)
{
    TRY(scratch_new(on, count * (int64_t)sizeof(float), wide, err));
    return RUN(on, convert, .dst = wide->data, .src = src, .dst_dtype = TOPS_FLOAT32,
               .src_dtype = dtype, .count = count);
}

CPU_PRIMITIVE(matmul)
{
    if (!is_half(job->dtype))
        return multiply(job, err);
    SCRATCH a = {0};
    SCRATCH b = {0};
    SCRATCH product = {0};
    int64_t last = job->batches - 1, count = job->batches * job->rows * job->columns;
    TRY(widen(on, job->a, job->dtype, last * job->a_stride + job->rows * job->inner, &a, err));
    TRY(widen(on, job->b, job->dtype, last * job->b_stride + job->inner * job->columns, &b, err));
    TRY(scratch_new(on, count * (int64_t)sizeof(float), &product, err));
    matmul_job wide = *job;
    wide.dst = product.data;
    wide.a = a.data;
    wide.b = b.data;
    wide.dtype = TOPS_FLOAT32;
    TRY(multiply(&wide, err));
    return RUN(on, convert, .dst = job->dst, .src = product.data, .dst_dtype = job->dtype,
               .src_dtype = TOPS_FLOAT32, .count = count);
}
