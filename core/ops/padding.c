#include "ops/padding.h"

#include "ops/map.h"
#include "words.h"

static void padding_clear(void *self)
{
    tops_release(((padding *)self)->runs);
}

static tops_status choose_runs(const tops_ragged *r, padding *plan, tops_error *err)
{
    if (!plan->options->one_level) {
        REQUIRE(r->levels < TOPS_MAX_AXES,
                "padding all %d levels needs more than the %d axes that a tensor may have; "
                "pass level to pad one",
                r->levels, TOPS_MAX_AXES);
        return SHARE(&plan->runs, r);
    }
    OWNED offsets *runs = NULL;
    TRY(ragged_runs(r, plan->options->level, &runs, err));
    return ragged_new(r->values, &runs, 1, &plan->runs, err);
}

static int grid_axis(const padding *plan, int batch_major_axis)
{
    bool swapped = plan->options->layout == TOPS_LAYOUT_TIME && batch_major_axis < 2;
    return swapped ? 1 - batch_major_axis : batch_major_axis;
}

static tops_status choose_length(padding *plan, int level, int64_t longest,
                                 const tops_tensor *padded, tops_error *err)
{
    const tops_pad_options *options = plan->options;
    int64_t *length = &plan->length[level], multiple = greatest(options->multiple_of, 1);
    if (padded && options->length_count == 0) {
        *length = padded->shape.sizes[grid_axis(plan, level + 1)];
        return TOPS_OK;
    }
    int64_t asked = options->length_count == 0
                        ? longest
                        : options->lengths[options->length_count > 1 ? level : 0];
    REQUIRE(asked >= 0, "length must not be negative, got %" PRId64, asked);
    REQUIRE(!__builtin_mul_overflow(divide_up(asked, multiple), multiple, length),
            "length = %" PRId64 " is too large for any memory", asked);
    return TOPS_OK;
}

static tops_status refuse_overlong(const padding *plan, int level, const tops_tensor *padded,
                                   tops_error *err)
{
    OWNED tops_tensor *lengths = NULL;
    id_summary summary;
    int64_t length;
    TRY(offsets_lengths(plan->runs->level[level], TOPS_INT64, &lengths, err));
    TRY(ids_summarize(lengths, 0, plan->length[level], &summary, err));
    TRY(ids_read(lengths->on, tensor_ids(lengths), summary.first_outside, &length, err));
    int levels = plan->runs->levels;
    phrase where = ragged_level_phrase("", level, levels);
    count_phrase held = level == levels - 1 ? counted_as(length, "step", "steps")
                                            : counted_as(length, "sequence", "sequences");
    if (padded)
        return FAIL(TOPS_BAD_ARGUMENT,
                    "sequence %" PRId64 "%s has %s, but the padded tensor %s has room "
                    "for %" PRId64,
                    summary.first_outside, where.text, held.text, shape_phrase(&padded->shape).text,
                    plan->length[level]);
    return FAIL(TOPS_BAD_ARGUMENT,
                "sequence %" PRId64 "%s has %s, more than length = %" PRId64
                "; raise length or pass keep = \"first\" or \"last\"",
                summary.first_outside, where.text, held.text, plan->length[level]);
}

static tops_status check_padded(const padding *plan, const tops_tensor *padded, tops_error *err)
{
    tops_shape grid = padding_grid(plan), given = shape_part(&padded->shape, 0, grid.ndim);
    REQUIRE(shape_equal(&grid, &given),
            "the padded tensor has the shape %s, but for %s in the %s layout it must begin %s",
            shape_phrase(&padded->shape).text, COUNTED(plan->runs->level[0]->count, "sequence"),
            plan->options->layout == TOPS_LAYOUT_TIME ? "time" : "batch", shape_phrase(&grid).text);
    return TOPS_OK;
}

tops_status padding_plan(const tops_ragged *r, const tops_pad_options *options,
                         const tops_tensor *padded, padding **out, tops_error *err)
{
    REQUIRE_KNOWN(options->side, TOPS_SIDE_LEFT, "side");
    REQUIRE_KNOWN(options->layout, TOPS_LAYOUT_TIME, "layout");
    REQUIRE_KNOWN(options->keep, TOPS_KEEP_LAST, "end to keep");
    OWNED padding *plan = NULL;
    TRY(object_new(sizeof *plan, padding_clear, &plan, err));
    plan->options = options;
    TRY(choose_runs(r, plan, err));
    int levels = plan->runs->levels;
    REQUIRE(options->multiple_of >= 0, "multiple_of must be positive, got %" PRId64,
            options->multiple_of);
    REQUIRE(options->length_count == 0 || options->length_count == 1 ||
                options->length_count == levels,
            "length lists %d lengths, but %d level%s padded", options->length_count, levels,
            levels == 1 ? " is" : "s are");
    REQUIRE(!padded || padded->shape.ndim > levels,
            "the padded tensor must have at least %d axes, got %s", levels + 1,
            tensor_phrase(padded).text);

    int overlong = NONE;
    for (int level = levels - 1; level >= 0; level--) {
        int64_t longest;
        TRY(offsets_longest(plan->runs->level[level], &longest, err));
        TRY(choose_length(plan, level, longest, padded, err));
        if (longest > plan->length[level])
            overlong = level;
    }
    if (padded)
        TRY(check_padded(plan, padded, err));
    plan->cuts = overlong != NONE;
    if (plan->cuts && options->keep == TOPS_KEEP_ALL)
        return refuse_overlong(plan, overlong, padded, err);
    return GIVE(out, plan);
}

tops_shape padding_grid(const padding *plan)
{
    tops_shape grid = {.ndim = plan->runs->levels + 1};
    grid.sizes[grid_axis(plan, 0)] = plan->runs->level[0]->count;
    for (int level = 0; level < plan->runs->levels; level++)
        grid.sizes[grid_axis(plan, level + 1)] = plan->length[level];
    return grid;
}

/* Keeps, of a vector with an item a sequence, the runs from `starts` that fill `kept`. */
static tops_status keep_runs(tops_tensor **items, const tops_tensor *starts, const offsets *kept,
                             tops_error *err)
{
    OWNED tops_tensor *left = NULL;
    TRY(offsets_gather_runs(kept, *items, starts, &left, err));
    REPLACE(*items, left);
    return TOPS_OK;
}

/* `starts` says where each kept sequence begins: in the level above on entry, in this one after. */
static tops_status cut_level(const padding *plan, int level, tops_ragged *kept,
                             tops_tensor **starts, tops_error *err)
{
    const offsets *whole = plan->runs->level[level];
    bool keep_last = plan->options->keep == TOPS_KEEP_LAST;
    OWNED tops_tensor *lengths = NULL, *edges = NULL, *cut = NULL;
    TRY(offsets_lengths(whole, TOPS_INT64, &lengths, err));
    TRY(tensor_rows(whole->bounds, keep_last, whole->count + keep_last, &edges, err));
    if (level > 0) {
        TRY(keep_runs(&lengths, *starts, kept->level[level - 1], err));
        TRY(keep_runs(&edges, *starts, kept->level[level - 1], err));
    }
    TRY(ids_map_constant(IDS_LEAST, lengths, plan->length[level], TOPS_INT64, &cut, err));
    TRY(offsets_from_lengths(cut, "lengths", cut->on, NONE, index_dtype_of(whole->bounds->dtype),
                             &kept->level[level], err));
    slot_release(starts);
    return keep_last ? ids_map(IDS_SUBTRACT, edges, cut, TOPS_INT64, starts, err)
                     : GIVE(starts, edges);
}

tops_status padding_kept(const padding *plan, tops_ragged **out, tops_error *err)
{
    const tops_ragged *runs = plan->runs;
    if (!plan->cuts)
        return ragged_new(NULL, runs->level, runs->levels, out, err);
    OWNED tops_ragged *kept = NULL;
    OWNED tops_tensor *starts = NULL;
    TRY(ragged_blank(runs->levels, &kept, err));
    for (int level = 0; level < runs->levels; level++)
        TRY(cut_level(plan, level, kept, &starts, err));
    return GIVE(out, kept);
}

tops_status padding_normalize(const tops_tensor *src, const offsets *sequences, int64_t limit,
                              tops_tensor **out, tops_error *err)
{
    REQUIRE(dtype_is_floating(src->dtype),
            "normalize needs a floating dtype, got %s; convert with :astype()",
            tops_dtype_name(src->dtype));
    /* Each component is divided alone, by a length that a 16-bit float might not hold. */
    tops_dtype real = dtype_component(src->dtype);
    int64_t width = tensor_bytes_from(src, 1) / tops_dtype_bytes(real);
    OWNED tops_tensor *lengths = NULL, *kept = NULL, *divisors = NULL;
    OWNED tops_tensor *steps = NULL, *quotients = NULL, *rounded = NULL;
    TRY(offsets_lengths(sequences, sequences->bounds->dtype, &lengths, err));
    TRY(ids_map_constant(IDS_LEAST, lengths, limit, lengths->dtype, &kept, err));
    TRY(elements_convert(kept, dtype_promote(real, TOPS_FLOAT32), &divisors, err));
    TRY(tensor_view(src, 0, real, SHAPE(sequences->total, width), &steps, err));
    TRY(map_segments(TOPS_DIVIDE, steps, sequences, divisors, &quotients, err));
    TRY(elements_as(quotients, real, &rounded, err));
    return tensor_view(rounded, 0, src->dtype, &src->shape, out, err);
}
