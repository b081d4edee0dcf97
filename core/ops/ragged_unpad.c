/* unpad. */
#include "ops/padding.h"

/* Takes from `src`, a level's padded rows, the kept items of the rows `slots`, or of all of them.
 */
static tops_status unpad_level(const padding *plan, int level, const offsets *kept,
                               const tops_tensor *slots, const tops_tensor *src, tops_tensor *dst,
                               tops_error *err)
{
    int64_t length = plan->length[level];
    bool time_major = level == 0 && plan->options->layout == TOPS_LAYOUT_TIME;
    return RUN(dst->on, copy_segments, .dst = dst->data, .src = src->data,
               .step_bytes = tensor_bytes_from(dst, 1), .into = offsets_segments(kept),
               .sources = tensor_ids(slots), .segment_stride = time_major ? 1 : length,
               .step_stride = time_major ? kept->count : 1,
               .end_at = plan->options->side == TOPS_SIDE_LEFT ? length : 0);
}

/* An outer level unpads only the numbers of the next one's rows, so that the steps move once. */
static tops_status unpad_steps(const padding *plan, const tops_ragged *kept,
                               const tops_tensor *padded, tops_tensor **out, tops_error *err)
{
    int last = kept->levels - 1;
    OWNED tops_tensor *slots = NULL, *steps = NULL;
    for (int level = 0; level < last; level++) {
        OWNED tops_tensor *all = NULL, *used = NULL;
        int64_t count = shape_product(&padded->shape, 0, level + 2);
        TRY(ids_range(padded->on, dtype_for_ids(count), count, 1, &all, err));
        TRY(tensor_new_rows(all, kept->level[level]->total, &used, err));
        TRY(unpad_level(plan, level, kept->level[level], slots, all, used, err));
        REPLACE(slots, used);
    }
    tops_shape shape;
    TRY(shape_splice(&padded->shape, 0, last + 2, SHAPE(kept->level[last]->total), &shape, err));
    TRY(tensor_new(padded->on, padded->dtype, &shape, &steps, err));
    TRY(unpad_level(plan, last, kept->level[last], slots, padded, steps, err));
    if (plan->options->normalize)
        return padding_normalize(steps, kept->level[last], INT64_MAX, out, err);
    return GIVE(out, steps);
}

tops_status tops_ragged_unpad(const tops_ragged *r, const tops_tensor *padded,
                              const tops_pad_options *options, tops_ragged **out, tops_error *err)
{
    OWNED padding *plan = NULL;
    OWNED tops_ragged *kept = NULL;
    OWNED tops_tensor *steps = NULL;
    TRY(tensor_check_on(padded, "the padded tensor", r->level[0]->bounds->on, err));
    TRY(padding_plan(r, options, padded, &plan, err));
    TRY(padding_kept(plan, &kept, err));
    TRY(unpad_steps(plan, kept, padded, &steps, err));
    if (!plan->cuts)
        return ragged_new(steps, r->level, r->levels, out, err);
    if (!options->one_level)
        return ragged_new(steps, kept->level, kept->levels, out, err);

    /* The levels above still hold, but a cut run has lost those within it. */
    TRY(ragged_new(steps, r->level, options->level + 1, out, err));
    REPLACE((*out)->level[options->level], kept->level[0]);
    return TOPS_OK;
}

tops_status tops_unpad(const tops_tensor *padded, const tops_tensor *const *lengths, int levels,
                       const tops_pad_options *options, tops_ragged **out, tops_error *err)
{
    OWNED tops_ragged *structure = NULL;
    TRY(ragged_from_lengths(padded->on, NONE, lengths, levels, options->index_dtype, &structure,
                            err));
    tops_pad_options as_padded = {
        .side = options->side, .layout = options->layout, .normalize = options->normalize};
    return tops_ragged_unpad(structure, padded, &as_padded, out, err);
}
