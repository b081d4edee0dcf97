/* pad and mask. */
#include "ops/padding.h"

/* The spans that a level pads, as a job that still lacks its memory. */
static pad_segments_job level_job(const padding *plan, int level, id_array begins, id_array ends,
                                  int64_t count)
{
    const tops_pad_options *options = plan->options;
    return (pad_segments_job){.begins = begins,
                              .ends = ends,
                              .count = count,
                              .length = plan->length[level],
                              .pad_left = options->side == TOPS_SIDE_LEFT,
                              .keep_last = options->keep == TOPS_KEEP_LAST,
                              .time_major = level == 0 && options->layout == TOPS_LAYOUT_TIME};
}

static tops_status pad_ids(processor *on, pad_segments_job job, id_array ids, tops_tensor **out,
                           tops_error *err)
{
    TRY(tensor_new(on, ids.wide ? TOPS_INT64 : TOPS_INT32, SHAPE(job.count, job.length), out, err));
    job.dst = (*out)->data;
    job.src = ids.data;
    job.step_bytes = tops_dtype_bytes((*out)->dtype);
    return on->backend->pad_segments(on, &job, err);
}

/* An outer level pads only the bounds of the next, with empty spans, so that the steps move once.
 */
static tops_status pad_into(tops_tensor *dst, const padding *plan, const tops_tensor *steps,
                            const tops_tensor *fill, tops_error *err)
{
    if (dst->count == 0)
        return TOPS_OK;
    const tops_ragged *runs = plan->runs;
    OWNED tops_tensor *begins = NULL, *ends = NULL;
    id_array bounds = tensor_ids(runs->level[0]->bounds);
    pad_segments_job job = level_job(plan, 0, bounds, ids_from(bounds, 1), runs->level[0]->count);
    for (int level = 1; level < runs->levels; level++) {
        OWNED tops_tensor *inner_begins = NULL, *inner_ends = NULL;
        bounds = tensor_ids(runs->level[level]->bounds);
        TRY(pad_ids(dst->on, job, bounds, &inner_begins, err));
        TRY(pad_ids(dst->on, job, ids_from(bounds, 1), &inner_ends, err));
        REPLACE(begins, inner_begins);
        REPLACE(ends, inner_ends);
        job = level_job(plan, level, tensor_ids(begins), tensor_ids(ends), begins->count);
    }
    job.dst = dst->data;
    job.src = steps ? steps->data : NULL;
    job.fill = fill ? fill->data : NULL;
    job.step_bytes = tensor_bytes_from(dst, runs->levels + 1);
    return dst->on->backend->pad_segments(dst->on, &job, err);
}

/* One step of padding, or NULL if its bits are all zeros. */
static tops_status make_fill(const tops_tensor *values, const tops_pad_options *options,
                             tops_tensor **out, tops_error *err)
{
    tops_shape step = shape_part(&values->shape, 1, values->shape.ndim);
    if (!options->step_value) {
        double real = scalar_real(options->value), imag = scalar_imag(options->value);
        if (real == 0 && imag == 0 && !signbit(real) && !signbit(imag))
            return TOPS_OK;
        return elements_full(values->on, values->dtype, &step, options->value, out, err);
    }
    OWNED tops_tensor *value = NULL, *fill = NULL;
    TRY(tensor_check_on(options->step_value, "value", values->on, err));
    TRY(tops_tensor_astype_checked(options->step_value, values->dtype, &value, err));
    TRY(tensor_new(values->on, values->dtype, &step, &fill, err));
    TRY(elements_broadcast(fill, value, "value", err));
    return GIVE(out, fill);
}

static tops_status kept_lengths(const padding *plan, tops_tensor **lengths, tops_error *err)
{
    OWNED tops_ragged *kept = NULL;
    TRY(padding_kept(plan, &kept, err));
    for (int level = 0; level < kept->levels; level++) {
        tops_status status = offsets_lengths(kept->level[level], TOPS_INT64, &lengths[level], err);
        for (int made = 0; status != TOPS_OK && made < level; made++)
            slot_release(&lengths[made]);
        TRY(status);
    }
    return TOPS_OK;
}

tops_status tops_ragged_pad(const tops_ragged *r, const tops_pad_options *options,
                            tops_tensor **padded, tops_tensor **lengths, tops_error *err)
{
    const tops_tensor *values = r->values;
    OWNED padding *plan = NULL;
    OWNED tops_tensor *fill = NULL, *scaled = NULL, *result = NULL;
    TRY(padding_plan(r, options, NULL, &plan, err));
    TRY(make_fill(values, options, &fill, err));
    if (options->normalize) {
        int last = plan->runs->levels - 1;
        TRY(padding_normalize(values, plan->runs->level[last], plan->length[last], &scaled, err));
    }
    tops_shape shape = padding_grid(plan);
    TRY(shape_splice(&values->shape, 0, 1, &shape, &shape, err));
    TRY(tensor_new(values->on, values->dtype, &shape, &result, err));
    TRY(pad_into(result, plan, scaled ? scaled : values, fill, err));
    if (lengths)
        TRY(kept_lengths(plan, lengths, err));
    return GIVE(padded, result);
}

tops_status tops_ragged_mask(const tops_ragged *r, const tops_pad_options *options,
                             tops_tensor **out, tops_error *err)
{
    OWNED padding *plan = NULL;
    OWNED tops_tensor *mask = NULL;
    TRY(padding_plan(r, options, NULL, &plan, err));
    tops_shape grid = padding_grid(plan);
    TRY(tensor_new(r->values->on, TOPS_BOOL, &grid, &mask, err));
    TRY(pad_into(mask, plan, NULL, NULL, err));
    return GIVE(out, mask);
}
