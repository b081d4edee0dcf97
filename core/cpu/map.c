/* The map primitive. It brings a batch of each input side by side, so that one loop an op serves
 * every way of broadcasting. */
#include "cpu/bytes.h"
#include "cpu/halves.h"
#include "cpu/map_loops.h"
#include "cpu/primitives.h"
#include "cpu/terms.h"

enum { BATCH_BYTES = 4096, BATCH_HALVES = BATCH_BYTES / sizeof(float), WIDEST_BYTES = 16 };

/* Room for a batch that starts within a row, and for writes that run over. */
typedef struct {
    _Alignas(CACHE_LINE) char bytes[2 * BATCH_BYTES + CACHE_LINE];
} stage;

/* Goes through an input in order, a row at a time. A row is its last axis. */
typedef struct {
    const map_input *input;
    int64_t bytes, place[TOPS_MAX_AXES];
    int64_t row_start; /* in elements from the input's data */
    int64_t period;    /* if not 0, the input repeats after so many, and is staged once for all */
    int64_t wanted;    /* by stage_batch */
    stage staged;
} reader;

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

/* The stage has room for the overshoot. */
INLINE void repeat_element(int64_t bytes, char *dst, const char *element, int64_t count)
{
    char copies[2 * WIDEST_BYTES];
    for (int64_t at = 0; at < (int64_t)sizeof copies; at += bytes)
        memcpy(copies + at, element, (size_t)bytes);
    for (int64_t at = 0; at < count * bytes; at += sizeof copies)
        memcpy(dst + at, copies, sizeof copies);
}

/* Stages whole rows of one element each, as far as they lie evenly. Gives how many elements. */
INLINE int64_t stage_column(int64_t bytes, reader *from, char *dst, int64_t count)
{
    const map_input *input = from->input;
    int axis = input->ndim - 2;
    int64_t width = input->sizes[axis + 1], stride = input->strides[axis];
    int64_t rows = least(count / width, input->sizes[axis] - 1 - from->place[axis]);
    const char *first = (const char *)input->data + (from->row_start + stride) * bytes;
    for (int64_t row = 0; row < rows; row++)
        repeat_element(bytes, dst + row * width * bytes, first + row * stride * bytes, width);
    from->place[axis] += rows;
    from->row_start += rows * stride;
    return rows * width;
}

INLINE void stage_rows(int64_t bytes, simd_level simd, reader *from, int64_t count)
{
    const map_input *input = from->input;
    int last = input->ndim - 1;
    int64_t width = input->sizes[last], column = from->place[last];
    bool repeats = input->strides[last] == 0;
    for (char *dst = from->staged.bytes; count > 0;) {
        if (column == width && repeats && last > 0) {
            int64_t staged = stage_column(bytes, from, dst, count - 1);
            dst += staged * bytes;
            count -= staged;
        }
        if (column == width) {
            next_row(from);
            column = 0;
        }
        const char *row = (const char *)input->data + from->row_start * bytes;
        int64_t run = least(width - column, count);
        if (repeats) {
            repeat_element(bytes, dst, row, run);
        } else {
            copy_bytes(simd, dst, row + column * bytes, run * bytes);
        }
        dst += run * bytes;
        column += run;
        count -= run;
    }
    from->place[last] = column;
}

INLINE void stage_batch(const void *context, tile part)
{
    reader *from = (reader *)context;
    WITH_BYTES(stage_rows, from->bytes, part.simd, from, from->wanted)
}
VECTORISED(stage_batch);

/* The elements after which an input is the same again, if they fit in a batch, or else 0. */
static int64_t short_period(const map_input *input, int64_t most)
{
    int axis = 0;
    int64_t period = 1;
    while (axis < input->ndim && input->strides[axis] == 0)
        axis++;
    if (axis == 0)
        return 0;
    for (; axis < input->ndim; axis++)
        period *= input->sizes[axis];
    return period <= most ? period : 0;
}

static void reader_start(reader *from, const map_input *input, int64_t bytes, range elements,
                         int64_t most)
{
    from->input = input;
    from->bytes = bytes;
    from->row_start = from->period = 0;
    for (int64_t at = 0; !input->data && at < most * bytes; at += WIDEST_BYTES)
        memcpy(from->staged.bytes + at, input->constant, WIDEST_BYTES);
    if (!input->data)
        return;
    int64_t position = elements.begin;
    for (int axis = input->ndim - 1; axis >= 0; axis--) {
        from->place[axis] = position % input->sizes[axis];
        position /= input->sizes[axis];
        if (axis < input->ndim - 1)
            from->row_start += from->place[axis] * input->strides[axis];
    }
    from->period = short_period(input, most);
    if (from->period == 0)
        return;
    from->wanted = from->period;
    BEST(stage_batch)(from, NO_TILE);
    int64_t all = least(from->period + most, range_size(elements)) * bytes;
    for (int64_t done = from->period * bytes; done < all; done *= 2)
        memcpy(from->staged.bytes + done, from->staged.bytes, (size_t)least(done, all - done));
}

/* The next `count` elements, after `done`: where they lie if that is side by side, or a copy. */
INLINE const void *read_batch(reader *from, int64_t done, int64_t count)
{
    const map_input *input = from->input;
    int last = input->ndim - 1;
    if (!input->data)
        return from->staged.bytes;
    if (from->period)
        return from->staged.bytes + done % from->period * from->bytes;
    if (input->strides[last] == 0 || from->place[last] + count > input->sizes[last]) {
        from->wanted = count;
        BEST(stage_batch)(from, NO_TILE);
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

/* A constant b stays in `b` from the first batch. */
static void map_halves(tops_dtype dtype, const map_batch *batch, float *b, bool has_b)
{
    _Alignas(CACHE_LINE) float a[BATCH_HALVES], c, results[BATCH_HALVES];
    range all = {0, batch->count};
    map_batch wide = {batch->op,
                      is_test(batch->op) ? batch->dst : results,
                      read_terms(batch->a, dtype, all, a),
                      has_b ? b : read_terms(batch->b, dtype, all, b),
                      read_terms(batch->c, dtype, (range){0, 1}, &c),
                      batch->count};
    map_loop(TOPS_FLOAT32)(&wide, NO_TILE);
    if (wide.dst == results)
        write_terms(batch->dst, dtype, all, results);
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
    int64_t most =
        least(is_half(job->dtype) ? BATCH_HALVES : BATCH_BYTES / bytes, range_size(part.rows));
    _Alignas(CACHE_LINE) float wide_b[BATCH_HALVES];
    reader a, b, c;
    reader_start(&a, &job->a, bytes, part.rows, most);
    reader_start(&b, &job->b, bytes, part.rows, most);
    reader_start(&c, &job->c, job->op == TOPS_WHERE ? 1 : bytes, part.rows, most);

    for (int64_t at = part.rows.begin; at < part.rows.end; at += most) {
        int64_t count = least(most, part.rows.end - at), done = at - part.rows.begin;
        map_batch batch = {job->op,
                           (char *)job->dst + at * dst_bytes,
                           read_batch(&a, done, count),
                           read_batch(&b, done, count),
                           read_batch(&c, done, count),
                           count};
        if (job->op == TOPS_WHERE)
            WITH_BYTES(choose_bytes, bytes, &batch, count)
        else if (is_half(job->dtype))
            map_halves(job->dtype, &batch, wide_b, !job->b.data && done > 0);
        else
            map_loop(job->dtype)(&batch, NO_TILE);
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
