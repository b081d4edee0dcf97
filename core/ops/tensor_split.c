/* split. */
#include "tensor.h"

/* Allocating a small part costs more than copying it, so small parts share an arena. Its limit
 * bounds the memory that one surviving part can pin. */
enum { SMALL_PART_BYTES = 256 << 10, ARENA_BYTES = 4 << 20, PART_ALIGNMENT = 16 };

typedef struct {
    const tops_tensor *x;
    const int64_t *sizes;
    const bool *keep;
    int64_t count;
    int axis;
    int64_t rest;        /* the size of a part that `sizes` leaves open */
    int64_t rows;        /* over the axes before `axis` */
    int64_t slice_bytes; /* of the axes after it */
} split_plan;

typedef struct {
    tops_tensor *memory;
    int64_t used;
} arena;

static tops_status plan_sizes(split_plan *plan, tops_error *err)
{
    int64_t whole = plan->x->shape.sizes[plan->axis], sum = 0;
    if (!plan->sizes) {
        REQUIRE(plan->count > 0 && whole % plan->count == 0,
                "%" PRId64 " equal parts do not divide axis %d, of size %" PRId64, plan->count,
                plan->axis, whole);
        plan->rest = whole / plan->count;
        return TOPS_OK;
    }
    bool has_rest = false;
    for (int64_t i = 0; i < plan->count; i++) {
        int64_t size = plan->sizes[i];
        REQUIRE(size >= 0 || (size == -1 && !has_rest),
                "sizes[%" PRId64 "] is %" PRId64 "; no size may be negative but for one -1", i + 1,
                size);
        has_rest |= size == -1;
        if (size > 0 && __builtin_add_overflow(sum, size, &sum))
            sum = INT64_MAX;
    }
    REQUIRE(has_rest ? sum <= whole : sum == whole,
            "the sizes add up to %" PRId64 ", but axis %d has size %" PRId64, sum, plan->axis,
            whole);
    plan->rest = whole - sum;
    return TOPS_OK;
}

static int64_t part_size(const split_plan *plan, int64_t i)
{
    return plan->sizes && plan->sizes[i] >= 0 ? plan->sizes[i] : plan->rest;
}

static bool is_kept(const split_plan *plan, int64_t i)
{
    return !plan->keep || plan->keep[i];
}

/* 0 for a part that is not in an arena. */
static int64_t bytes_in_arena(const split_plan *plan, int64_t i)
{
    int64_t bytes = plan->rows * part_size(plan, i) * plan->slice_bytes;
    return is_kept(plan, i) && bytes <= SMALL_PART_BYTES ? bytes : 0;
}

static int64_t arena_share(const split_plan *plan, int64_t i)
{
    return divide_up(bytes_in_arena(plan, i), PART_ALIGNMENT) * PART_ALIGNMENT;
}

/* For the parts from `first` on, as many as fit. */
static tops_status renew_arena(const split_plan *plan, int64_t first, arena *shared,
                               tops_error *err)
{
    int64_t bytes = 0;
    bool ends_within_word = false;
    for (int64_t i = first; i < plan->count && bytes < ARENA_BYTES; i++) {
        bytes += arena_share(plan, i);
        ends_within_word |= bytes_in_arena(plan, i) % GPU_WORD_BYTES != 0;
    }
    slot_release(&shared->memory);
    shared->used = 0;
    TRY(tensor_new(plan->x->on, TOPS_UINT8, SHAPE(bytes), &shared->memory, err));
    return ends_within_word ? tensor_define_gaps(shared->memory, err) : TOPS_OK;
}

static tops_status new_part(const split_plan *plan, int64_t i, arena *shared, tops_tensor **out,
                            tops_error *err)
{
    const tops_tensor *x = plan->x;
    tops_shape shape = x->shape;
    shape.sizes[plan->axis] = part_size(plan, i);
    int64_t share = arena_share(plan, i);
    if (share == 0)
        return tensor_new(x->on, x->dtype, &shape, out, err);

    if (!shared->memory || shared->used == shared->memory->count)
        TRY(renew_arena(plan, i, shared, err));
    shared->used += share;
    return tensor_view(shared->memory, shared->used - share, x->dtype, &shape, out, err);
}

static tops_status make_parts(const split_plan *plan, arena *shared, tops_tensor **parts,
                              tops_error *err)
{
    OWNED tops_tensor *table = NULL;
    block *blocks;
    TRY(tensor_host_array(plan->count, sizeof *blocks, &table, &blocks, err));
    int64_t used = 0, start = 0;
    for (int64_t i = 0; i < plan->count; i++) {
        int64_t width = part_size(plan, i) * plan->slice_bytes;
        if (is_kept(plan, i)) {
            TRY(new_part(plan, i, shared, &parts[i], err));
            if (width > 0)
                blocks[used++] = (block){parts[i]->data, start, width};
        }
        start += width;
    }
    return RUN(plan->x->on, copy_blocks, .whole = plan->x->data, .rows = plan->rows,
               .row_bytes = start, .blocks = blocks, .block_count = used);
}

tops_status tops_tensor_split(const tops_tensor *x, const int64_t *sizes, const bool *keep,
                              int64_t count, int axis, tops_tensor **parts, tops_error *err)
{
    TRY(tensor_check_rows(x, "the tensor", err));
    TRY(shape_axis(x->shape.ndim, &axis, err));
    split_plan plan = {.x = x,
                       .sizes = sizes,
                       .keep = keep,
                       .count = count,
                       .axis = axis,
                       .rows = shape_product(&x->shape, 0, axis),
                       .slice_bytes = tensor_bytes_from(x, axis + 1)};
    TRY(plan_sizes(&plan, err));

    for (int64_t i = 0; i < count; i++)
        parts[i] = NULL;
    arena shared = {0};
    tops_status status = make_parts(&plan, &shared, parts, err);
    tops_release(shared.memory);
    for (int64_t i = 0; status != TOPS_OK && i < count; i++)
        slot_release(&parts[i]);
    return status;
}
