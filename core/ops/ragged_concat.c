/* Joining raggeds along any of their axes. */
#include "ops/ragged.h"

typedef struct {
    const tops_ragged *const *at;
    int64_t count;
} part_list;

static tops_status check_part(part_list parts, int64_t i, int axis, tops_error *err)
{
    const tops_tensor *first = parts.at[0]->values, *values = parts.at[i]->values;
    phrase name;
    (void)snprintf(name.text, sizeof name.text, "parts[%" PRId64 "]", i + 1);
    TRY(ragged_check_alike(parts.at[i], name.text, parts.at[0], "parts[1]", axis, err));
    REQUIRE(values->dtype == first->dtype,
            "%s is %s, but parts[1] is %s; convert the values of one with :astype()", name.text,
            tops_dtype_name(values->dtype), tops_dtype_name(first->dtype));

    tops_shape step = shape_part(&values->shape, 1, values->shape.ndim);
    tops_shape first_step = shape_part(&first->shape, 1, first->shape.ndim), wanted = first_step;
    int step_axis = axis - parts.at[0]->levels - 1;
    if (step_axis >= 0 && step_axis < step.ndim)
        wanted.sizes[step_axis] = step.sizes[step_axis];
    REQUIRE(shape_equal(&step, &wanted), "%s has steps of the shape %s, but parts[1] has %s",
            name.text, shape_phrase(&step).text, shape_phrase(&first_step).text);
    return TOPS_OK;
}

static tops_status join_values(part_list parts, int axis, tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *holder = NULL;
    const tops_tensor **values;
    TRY(tensor_host_array(parts.count, sizeof(void *), &holder, &values, err));
    for (int64_t i = 0; i < parts.count; i++)
        values[i] = parts.at[i]->values;
    return tops_tensor_concat(values, parts.count, axis, out, err);
}

/* The parts' levels from `top` down, end to end. The caller sets the values. */
static tops_status join_levels(part_list parts, int top, tops_ragged **out, tops_error *err)
{
    OWNED tops_tensor *holder = NULL;
    const offsets **pieces;
    TRY(tensor_host_array(parts.count, sizeof(void *), &holder, &pieces, err));
    TRY(ragged_blank(parts.at[0]->levels - top, out, err));
    for (int level = 0; level < (*out)->levels; level++) {
        for (int64_t i = 0; i < parts.count; i++)
            pieces[i] = parts.at[i]->level[top + level];
        TRY(offsets_join(pieces, parts.count, &(*out)->level[level], err));
    }
    return TOPS_OK;
}

/* The parts' values as places in one source, so that one copy of segments can draw on them all.
 * Each device has one flat address space, and copy_segments reads only the segments' own bytes, so
 * a distance may be negative or cross memory that is not ours. */
typedef struct {
    const char *origin;
    int64_t unit_bytes, step_units;
} shared_source;

static int64_t bytes_from_origin(shared_source source, const tops_tensor *values)
{
    return values->count > 0 ? (int64_t)((uintptr_t)values->data - (uintptr_t)source.origin) : 0;
}

/* Some part has elements. The unit is the widest that measures a step and every part's distance. */
static shared_source share_source(part_list parts)
{
    shared_source source = {0};
    int64_t step_bytes = tensor_bytes_from(parts.at[0]->values, 1);
    uint64_t bits = (uint64_t)step_bytes;
    for (int64_t i = 0; i < parts.count; i++) {
        if (!source.origin && parts.at[i]->values->count > 0)
            source.origin = parts.at[i]->values->data;
        bits |= (uint64_t)bytes_from_origin(source, parts.at[i]->values);
    }
    source.unit_bytes = (int64_t)1 << __builtin_ctzll(bits);
    source.step_units = step_bytes / source.unit_bytes;
    return source;
}

/* Where each run of `joined`, which has as many from each part in turn, begins in the source. */
static tops_status place_runs(part_list parts, shared_source source, const offsets *joined,
                              tops_tensor **out, tops_error *err)
{
    TRY(ids_map_constant(IDS_MULTIPLY, joined->bounds, source.step_units, TOPS_INT64, out, err));
    int64_t runs = joined->count / parts.count, steps_before = 0;
    for (int64_t i = 0; i < parts.count; i++) {
        const tops_tensor *values = parts.at[i]->values;
        id_array places = ids_from(tensor_ids(*out), i * runs);
        int64_t start = bytes_from_origin(source, values) / source.unit_bytes;
        TRY(RUN(values->on, map_ids, .dst = places, .a = places, .count = runs, .op = IDS_ADD,
                .constant = start - steps_before * source.step_units));
        steps_before += values->shape.sizes[0];
    }
    return TOPS_OK;
}

/* Fills dst with the steps of `woven`, which is the sequences of `joined` in the given order. */
static tops_status weave_values(part_list parts, const tops_ragged *joined,
                                const tops_tensor *order, const tops_ragged *woven,
                                tops_tensor *dst, tops_error *err)
{
    OWNED offsets *from = NULL, *into = NULL;
    OWNED tops_tensor *places = NULL, *sources = NULL, *bounds = NULL;
    shared_source source = share_source(parts);
    TRY(ragged_runs(joined, 0, &from, err));
    TRY(ragged_runs(woven, 0, &into, err));
    TRY(place_runs(parts, source, from, &places, err));
    TRY(elements_gather(places, order, &sources, err));
    slot_release(&places);
    int64_t units = into->total * source.step_units;
    TRY(ids_map_constant(IDS_MULTIPLY, into->bounds, source.step_units, dtype_for_ids(units),
                         &bounds, err));
    return RUN(dst->on, copy_segments, .dst = dst->data, .src = source.origin,
               .step_bytes = source.unit_bytes, .into = {tensor_ids(bounds), into->count, units},
               .sources = tensor_ids(sources), .segment_stride = 1, .step_stride = 1);
}

/* The first sequence of a level from each part, then the second from each, and so on. */
static tops_status weave(part_list parts, int level, tops_ragged **out, tops_error *err)
{
    const tops_tensor *model = parts.at[0]->values;
    int64_t each = parts.at[0]->level[level]->count;
    OWNED tops_ragged *joined = NULL, *woven = NULL;
    OWNED tops_tensor *ids = NULL, *order = NULL, *values = NULL;
    TRY(join_levels(parts, level, &joined, err));
    int64_t count = joined->level[0]->count, steps = joined->level[joined->levels - 1]->total;
    TRY(ids_range(model->on, dtype_for_ids(count), count, 1, &ids, err));
    TRY(elements_strided(ids, SHAPE(each, parts.count), 0, (int64_t[]){1, each}, &order, err));

    /* Over steps of no bytes only the levels move, which leaves the values to move once. */
    TRY(tensor_new(model->on, model->dtype, SHAPE(steps, 0), &joined->values, err));
    TRY(ragged_gather(joined, order, &woven, err));
    TRY(tensor_new_rows(model, steps, &values, err));
    if (values->count > 0)
        TRY(weave_values(parts, joined, order, woven, values, err));
    REPLACE(woven->values, values);
    return GIVE(out, woven);
}

static tops_status lengthen_sequences(part_list parts, int level, tops_ragged **out,
                                      tops_error *err)
{
    const tops_ragged *first = parts.at[0];
    OWNED tops_ragged *woven = NULL;
    OWNED offsets *merged = NULL;
    TRY(weave(parts, level, &woven, err));
    TRY(offsets_merge(woven->level[0], first->level[level]->count, parts.count, &merged, err));
    REPLACE(woven->level[0], merged);

    TRY(ragged_blank(first->levels, out, err));
    for (int i = 0; i < first->levels; i++)
        (*out)->level[i] = tops_retain(i < level ? first->level[i] : woven->level[i - level]);
    return SHARE(&(*out)->values, woven->values);
}

tops_status tops_ragged_concat(const tops_ragged *const *parts, int64_t count, int axis,
                               tops_ragged **out, tops_error *err)
{
    REQUIRE(count > 0, "there must be at least one part");
    part_list list = {parts, count};
    int levels = parts[0]->levels;
    TRY(shape_axis(levels + parts[0]->values->shape.ndim, &axis, err));
    for (int64_t i = 1; i < count; i++)
        TRY(check_part(list, i, axis, err));

    if (axis == 0) {
        OWNED tops_ragged *joined = NULL;
        TRY(join_levels(list, 0, &joined, err));
        TRY(join_values(list, 0, &joined->values, err));
        return GIVE(out, joined);
    }
    if (axis <= levels)
        return lengthen_sequences(list, axis - 1, out, err);
    OWNED tops_tensor *values = NULL;
    TRY(join_values(list, axis - levels, &values, err));
    return ragged_new(values, parts[0]->level, levels, out, err);
}
