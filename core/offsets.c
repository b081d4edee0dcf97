#include "offsets.h"

static void offsets_clear(void *self)
{
    tops_release(((offsets *)self)->bounds);
}

tops_status offsets_adopt(tops_tensor *bounds, int64_t total, offsets **out, tops_error *err)
{
    offsets *o;
    TRY(object_new(sizeof *o, offsets_clear, &o, err));
    bounds->read_only = true;
    o->bounds = tops_retain(bounds);
    o->count = bounds->count - 1;
    o->total = total;
    atomic_init(&o->longest, NONE);
    *out = o;
    return TOPS_OK;
}

tops_status offsets_from_ids(const tops_tensor *ids, int64_t count, tops_dtype dtype, offsets **out,
                             tops_error *err)
{
    OWNED tops_tensor *bounds = NULL;
    TRY(tensor_new(ids->on, dtype, SHAPE(count + 1), &bounds, err));
    TRY(RUN(ids->on, bound_ids, .bounds = tensor_ids(bounds), .ids = tensor_ids(ids),
            .count = ids->count, .segment_count = count));
    return offsets_adopt(bounds, ids->count, out, err);
}

tops_status offsets_from_heads(const selection *heads, offsets **out, tops_error *err)
{
    processor *on = heads->memory->on;
    int64_t total = heads->marked.count;
    OWNED tops_tensor *bounds = NULL;
    TRY(elements_full(on, dtype_for_ids(total), SHAPE(heads->total + 1), integer_scalar(total),
                      &bounds, err));
    TRY(RUN(on, place_marked, .marked = heads->marked, .positions = tensor_ids(bounds)));
    return offsets_adopt(bounds, total, out, err);
}

tops_status offsets_group(const tops_tensor *ids, const tops_tensor *members, int64_t count,
                          offsets **out, tops_tensor **grouped, tops_error *err)
{
    OWNED tops_tensor *sorted_ids = NULL, *sorted = NULL;
    TRY(ids_sort(ids, count - 1, members, &sorted_ids, &sorted, err));
    tops_dtype dtype = members->dtype == TOPS_INT64 ? TOPS_INT64 : dtype_for_ids(ids->count);
    TRY(offsets_from_ids(sorted_ids, count, dtype, out, err));
    return GIVE(grouped, sorted);
}

tops_status offsets_slice(const offsets *all, int64_t start, int64_t stop, offsets **out,
                          int64_t *first_step, tops_error *err)
{
    OWNED tops_tensor *part = NULL, *bounds = NULL;
    int64_t end;
    TRY(ids_read(all->bounds->on, tensor_ids(all->bounds), start, first_step, err));
    TRY(ids_read(all->bounds->on, tensor_ids(all->bounds), stop, &end, err));
    TRY(tensor_rows(all->bounds, start, stop + 1, &part, err));
    TRY(ids_map_constant(IDS_SUBTRACT, part, *first_step, part->dtype, &bounds, err));
    return offsets_adopt(bounds, end - *first_step, out, err);
}

tops_status offsets_join(const offsets *const *parts, int64_t count, offsets **out, tops_error *err)
{
    int64_t joined = 0, total = 0;
    bool wide = false;
    for (int64_t i = 0; i < count; i++) {
        joined += parts[i]->count;
        wide |= parts[i]->bounds->dtype == TOPS_INT64;
        REQUIRE(!__builtin_add_overflow(total, parts[i]->total, &total),
                "the parts are too large for any memory");
    }
    OWNED tops_tensor *bounds = NULL;
    TRY(tensor_new(parts[0]->bounds->on, wide ? TOPS_INT64 : dtype_for_ids(total),
                   SHAPE(joined + 1), &bounds, err));
    for (int64_t i = 0, segment = 0, step = 0; i < count; i++) {
        TRY(RUN(bounds->on, map_ids, .dst = ids_from(tensor_ids(bounds), segment),
                .a = tensor_ids(parts[i]->bounds), .constant = step, .count = parts[i]->count + 1,
                .op = IDS_ADD));
        segment += parts[i]->count;
        step += parts[i]->total;
    }
    return offsets_adopt(bounds, total, out, err);
}

tops_status offsets_flatten(const offsets *outer, const offsets *inner, offsets **out,
                            tops_error *err)
{
    OWNED tops_tensor *bounds = NULL;
    TRY(elements_gather(inner->bounds, outer->bounds, &bounds, err));
    return offsets_adopt(bounds, inner->total, out, err);
}

tops_status offsets_merge(const offsets *o, int64_t count, int64_t each, offsets **out,
                          tops_error *err)
{
    OWNED tops_tensor *bounds = NULL;
    TRY(elements_strided(o->bounds, SHAPE(count + 1), 0, &each, &bounds, err));
    return offsets_adopt(bounds, o->total, out, err);
}

tops_status offsets_as(const offsets *o, tops_dtype dtype, offsets **out, tops_error *err)
{
    if (o->bounds->dtype == dtype)
        return SHARE(out, o);
    OWNED tops_tensor *bounds = NULL;
    TRY(elements_convert(o->bounds, dtype, &bounds, err));
    return offsets_adopt(bounds, o->total, out, err);
}

tops_status offsets_on(const offsets *o, processor *on, offsets **out, tops_error *err)
{
    OWNED tops_tensor *bounds = NULL;
    TRY(elements_on(o->bounds, on, &bounds, err));
    TRY(offsets_adopt(bounds, o->total, out, err));
    (*out)->longest = o->longest;
    return TOPS_OK;
}

tops_status offsets_lengths(const offsets *o, tops_dtype dtype, tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *lengths = NULL;
    id_array bounds = tensor_ids(o->bounds);
    TRY(tensor_new(o->bounds->on, dtype, SHAPE(o->count), &lengths, err));
    TRY(RUN(lengths->on, map_ids, .dst = tensor_ids(lengths), .a = ids_from(bounds, 1), .b = bounds,
            .count = o->count, .op = IDS_SUBTRACT));
    return GIVE(out, lengths);
}

tops_status offsets_longest(const offsets *o, int64_t *longest, tops_error *err)
{
    if (o->longest == NONE) {
        OWNED tops_tensor *lengths = NULL;
        id_summary summary;
        TRY(offsets_lengths(o, o->bounds->dtype, &lengths, err));
        TRY(ids_summarize(lengths, 0, INT64_MAX, &summary, err));
        ((offsets *)o)->longest = greatest(summary.largest, 0);
    }
    *longest = o->longest;
    return TOPS_OK;
}

static tops_status expand(const offsets *o, bool positions, tops_dtype dtype, tops_tensor **out,
                          tops_error *err)
{
    OWNED tops_tensor *ids = NULL;
    TRY(tensor_new(o->bounds->on, dtype, SHAPE(o->total), &ids, err));
    TRY(RUN(ids->on, expand_offsets, .dst = tensor_ids(ids), .of = offsets_segments(o),
            .positions = positions));
    return GIVE(out, ids);
}

tops_status offsets_step_ids(const offsets *o, tops_dtype dtype, tops_tensor **out, tops_error *err)
{
    return expand(o, false, dtype, out, err);
}

tops_status offsets_step_positions(const offsets *o, tops_dtype dtype, tops_tensor **out,
                                   tops_error *err)
{
    return expand(o, true, dtype, out, err);
}

tops_status offsets_gather_runs(const offsets *into, const tops_tensor *x,
                                const tops_tensor *starts, tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *rows = NULL;
    TRY(tensor_new_rows(x, into->total, &rows, err));
    if (rows->count > 0)
        TRY(RUN(x->on, copy_segments, .dst = rows->data, .src = x->data,
                .step_bytes = tensor_bytes_from(x, 1), .into = offsets_segments(into),
                .sources = tensor_ids(starts), .segment_stride = 1, .step_stride = 1));
    return GIVE(out, rows);
}
