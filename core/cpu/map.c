/* The map primitive. It brings a batch of each input side by side, so that one loop an op serves
 * every way of broadcasting. */
#include "cpu/bytes.h"
#include "cpu/halves.h"
#include "cpu/map_loops.h"
#include "cpu/primitives.h"

enum { BATCH_BYTES = 1024, WIDEST_BYTES = 16 };

/* Room for a batch, even of 16-bit floats as float32. */
typedef struct {
    _Alignas(CACHE_LINE) char bytes[2 * BATCH_BYTES];
} stage;

/* Goes through an input in order, a row at a time. A row is its last axis. */
typedef struct {
    const map_input *input;
    int64_t bytes, place[TOPS_MAX_AXES];
    int64_t row_start; /* in elements from the input's data */
    stage staged;
} reader;

INLINE void reader_start(reader *from, const map_input *input, int64_t bytes, int64_t position,
                         int64_t most)
{
    from->input = input;
    from->bytes = bytes;
    from->row_start = 0;
    for (int axis = input->ndim - 1; axis >= 0; axis--) {
        from->place[axis] = position % input->sizes[axis];
        position /= input->sizes[axis];
        if (axis < input->ndim - 1)
            from->row_start += from->place[axis] * input->strides[axis];
    }
    for (int64_t at = 0; !input->data && at < most * bytes; at += WIDEST_BYTES)
        memcpy(from->staged.bytes + at, input->constant, WIDEST_BYTES);
}

INLINE void next_row(reader *from)
{
    const map_input *input = from->input;
    for (int axis = input->ndim - 2; axis >= 0; axis--) {
        from->row_start += input->strides[axis];
        if (++from->place[axis] < input->sizes[axis])
            return;
        from->row_start -= input->sizes[axis] * input->strides[axis];
        from->place[axis] = 0;
    }
}

INLINE void stage_rows(int64_t bytes, simd_level simd, reader *from, int64_t count)
{
    const map_input *input = from->input;
    int last = input->ndim - 1;
    int64_t width = input->sizes[last], column = from->place[last];
    bool repeats = input->strides[last] == 0;
    for (char *dst = from->staged.bytes; count > 0;) {
        if (column == width) {
            next_row(from);
            column = 0;
        }
        const char *row = (const char *)input->data + from->row_start * bytes;
        int64_t run = least(width - column, count);
        if (repeats) {
            /* The stage has room for the overshoot. */
            char copies[2 * WIDEST_BYTES];
            for (int64_t at = 0; at < (int64_t)sizeof copies; at += bytes)
                memcpy(copies + at, row, (size_t)bytes);
            for (int64_t at = 0; at < run * bytes; at += sizeof copies)
                memcpy(dst + at, copies, sizeof copies);
        } else {
            copy_bytes(simd, dst, row + column * bytes, run * bytes);
        }
        dst += run * bytes;
        column += run;
        count -= run;
    }
    from->place[last] = column;
}

typedef struct {
    reader *from;
} staging;

INLINE void stage_batch(const void *context, tile part)
{
    reader *from = ((const staging *)context)->from;
    WITH_BYTES(stage_rows, from->bytes, part.simd, from, part.rows.end)
}
VECTORISED(stage_batch);

/* The next `count` elements: where they lie if that is side by side, and otherwise a copy. */
INLINE const void *read_batch(reader *from, int64_t count)
{
    const map_input *input = from->input;
    int last = input->ndim - 1;
    if (!input->data)
        return from->staged.bytes;
    if (input->strides[last] == 0 || from->place[last] + count > input->sizes[last]) {
        BEST(stage_batch)(&(staging){from}, (tile){.rows = {0, count}});
        return from->staged.bytes;
    }
    const char *run =
        (const char *)input->data + (from->row_start + from->place[last]) * from->bytes;
    from->place[last] += count;
    return run;
}

INLINE void choose_bytes(int64_t bytes, const map_batch *batch, int64_t count)
{
    const uint8_t *restrict takes_a = batch->c;
    const char *restrict a = batch->a, *restrict b = batch->b;
    char *restrict dst = batch->dst;
    /* Masks rather than a branch, which a random condition would make slow. */
    size_t word_bytes = (size_t)least(bytes, sizeof(uint64_t));
    for (int64_t i = 0; i < count; i++) {
        for (int64_t at = i * bytes; at < (i + 1) * bytes; at += (int64_t)word_bytes) {
            uint64_t first = 0, second = 0;
            memcpy(&first, a + at, word_bytes);
            memcpy(&second, b + at, word_bytes);
            // NOLINTNEXTLINE(clang-analyzer-core.*): it cannot tell that the whole batch is staged
            second ^= (first ^ second) & -(uint64_t)(takes_a[i] != 0);
            memcpy(dst + at, &second, word_bytes);
        }
    }
}

INLINE void widen_halves(tops_dtype dtype, float *restrict dst, const void *restrict src,
                         int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        uint16_t bits = ((const uint16_t *)src)[i];
        dst[i] = dtype == TOPS_FLOAT16 ? float16_to_float(bits) : bfloat16_to_float(bits);
    }
}

INLINE void map_halves(tops_dtype dtype, const map_batch *batch, tile part)
{
    enum { MOST = BATCH_BYTES / sizeof(uint16_t) };
    _Alignas(CACHE_LINE) float a[MOST], b[MOST], c, results[MOST];
    int64_t count = part.rows.end;
    bool is_unary = batch->op < TOPS_ADD;
    widen_halves(dtype, a, batch->a, count);
    widen_halves(dtype, b, batch->b, is_unary ? 0 : count);
    widen_halves(dtype, &c, batch->c, 1);
    map_batch wide = {batch->op, is_test(batch->op) ? batch->dst : results, a, is_unary ? a : b,
                      &c};
    map_loop(TOPS_FLOAT32)(&wide, part);
    for (int64_t i = 0; i < count && wide.dst == results; i++)
        ((uint16_t *)batch->dst)[i] = float_to_half(results[i], dtype);
}

static void note_undefined(const map_job *job, const void *b, range batch)
{
    for (int64_t i = 0; i < range_size(batch); i++) {
        if (is_undefined(job->op, number_at(b, job->dtype, i).integer)) {
            note_fault(job->first_bad, batch.begin + i);
            return;
        }
    }
}

INLINE void map_tile(const void *context, tile part)
{
    const map_job *job = context;
    int64_t bytes = tops_dtype_bytes(job->dtype), dst_bytes = is_test(job->op) ? 1 : bytes;
    int64_t most = least(BATCH_BYTES / bytes, range_size(part.rows));
    reader a, b, c;
    reader_start(&a, &job->a, bytes, part.rows.begin, most);
    reader_start(&b, &job->b, bytes, part.rows.begin, most);
    reader_start(&c, &job->c, job->op == TOPS_WHERE ? 1 : bytes, part.rows.begin, most);

    for (int64_t at = part.rows.begin; at < part.rows.end; at += most) {
        int64_t count = least(most, part.rows.end - at);
        tile span = {.rows = {0, count}};
        map_batch batch = {job->op, (char *)job->dst + at * dst_bytes, read_batch(&a, count),
                           read_batch(&b, count), read_batch(&c, count)};
        if (job->op == TOPS_WHERE) {
            WITH_BYTES(choose_bytes, bytes, &batch, count)
        } else if (job->dtype == TOPS_FLOAT16) {
            map_halves(TOPS_FLOAT16, &batch, span);
        } else if (job->dtype == TOPS_BFLOAT16) {
            map_halves(TOPS_BFLOAT16, &batch, span);
        } else {
            map_loop(job->dtype)(&batch, span);
        }
        if (job->first_bad)
            note_undefined(job, batch.b, (range){at, at + count});
    }
}
VECTORISED(map_tile);

CPU_PRIMITIVE(map)
{
    if (job->first_bad)
        *job->first_bad = NONE;
    run_tiles(tile_items(job->count, 2 * tops_dtype_bytes(job->dtype)), BEST(map_tile), job);
    return TOPS_OK;
}
