/* Choosing sequences by ids, and steps by position or by a mask. */
#include "ops/ragged.h"

/* A ragged with r's levels above `level`. The caller sets the rest, and the values. */
static tops_status keep_outer_levels(const tops_ragged *r, int level, tops_ragged **out,
                                     tops_error *err)
{
    TRY(ragged_blank(r->levels, out, err));
    for (int outer = 0; outer < level; outer++)
        (*out)->level[outer] = tops_retain(r->level[outer]);
    return TOPS_OK;
}

/* Offsets to take the place of `old`, as wide as those or wider. */
static tops_status offsets_replacing(const offsets *old, const tops_tensor *lengths, offsets **out,
                                     tops_error *err)
{
    return offsets_from_lengths(lengths, "the lengths", lengths->on, NONE,
                                index_dtype_of(old->bounds->dtype), out, err);
}

/* Views of where each segment begins, and of where it ends. */
static tops_status edges_of(const offsets *o, tops_tensor **begins, tops_tensor **ends,
                            tops_error *err)
{
    TRY(tensor_rows(o->bounds, 0, o->count, begins, err));
    return tensor_rows(o->bounds, 1, o->count + 1, ends, err);
}

/* Gives r with the sequences of a level replaced by spans of what that level divides. Each inner
 * level is read only within the spans, so the cost is that of the result. */
static tops_status copy_spans(const tops_ragged *r, int level, const tops_tensor *span_starts,
                              const offsets *spans, tops_ragged **out, tops_error *err)
{
    OWNED tops_ragged *part = NULL;
    OWNED tops_tensor *starts = tops_retain(span_starts);
    TRY(keep_outer_levels(r, level, &part, err));
    part->level[level] = tops_retain(spans);
    for (int inner = level + 1; inner < r->levels; inner++) {
        OWNED tops_tensor *all_begins = NULL, *all_ends = NULL;
        OWNED tops_tensor *begins = NULL, *ends = NULL, *lengths = NULL;
        TRY(edges_of(r->level[inner], &all_begins, &all_ends, err));
        TRY(offsets_gather_runs(part->level[inner - 1], all_begins, starts, &begins, err));
        TRY(offsets_gather_runs(part->level[inner - 1], all_ends, starts, &ends, err));
        TRY(ids_map(IDS_SUBTRACT, ends, begins, ends->dtype, &lengths, err));
        TRY(offsets_replacing(r->level[inner], lengths, &part->level[inner], err));
        REPLACE(starts, begins);
    }
    TRY(offsets_gather_runs(part->level[r->levels - 1], r->values, starts, &part->values, err));
    return GIVE(out, part);
}

tops_status ragged_gather(const tops_ragged *r, const tops_tensor *ids, tops_ragged **out,
                          tops_error *err)
{
    OWNED tops_tensor *begins = NULL;
    OWNED offsets *spans = NULL;
    const offsets *all = r->level[0];
    TRY(offsets_take(all, ids, index_dtype_of(all->bounds->dtype), &spans, &begins, err));
    return copy_spans(r, 0, begins, spans, out, err);
}

tops_status tops_ragged_take(const tops_ragged *r, const tops_tensor *ids, tops_ragged **out,
                             tops_error *err)
{
    OWNED tops_tensor *wanted = NULL;
    TRY(ids_accept_vector(ids, "ids", r->values->on, &wanted, err));
    return ragged_gather(r, wanted, out, err);
}

tops_status tops_ragged_truncate(const tops_ragged *r, int64_t length, tops_keep keep, int level,
                                 tops_ragged **out, tops_error *err)
{
    REQUIRE(length >= 0, "length must not be negative, got %" PRId64, length);
    REQUIRE(keep == TOPS_KEEP_FIRST || keep == TOPS_KEEP_LAST, "keep must be first or last");
    TRY(ragged_check_level(r, level, err));
    OWNED tops_tensor *begins = NULL, *ends = NULL, *lengths = NULL, *kept = NULL, *tails = NULL;
    TRY(edges_of(r->level[level], &begins, &ends, err));
    TRY(offsets_lengths(r->level[level], ends->dtype, &lengths, err));
    TRY(ids_map_constant(IDS_LEAST, lengths, length, ends->dtype, &kept, err));
    if (keep == TOPS_KEEP_LAST)
        TRY(ids_map(IDS_SUBTRACT, ends, kept, ends->dtype, &tails, err));
    OWNED offsets *spans = NULL;
    TRY(offsets_replacing(r->level[level], kept, &spans, err));
    return copy_spans(r, level, tails ? tails : begins, spans, out, err);
}

tops_status ragged_select(const tops_ragged *r, const selection *chosen, tops_ragged **out,
                          tops_error *err)
{
    int last = r->levels - 1;
    const offsets *all = r->level[last];
    OWNED tops_ragged *part = NULL;
    OWNED tops_tensor *bounds = NULL;
    TRY(keep_outer_levels(r, last, &part, err));
    TRY(tensor_new_rows(r->values, chosen->total, &part->values, err));
    TRY(tensor_new_rows(all->bounds, all->count + 1, &bounds, err));
    place_marked_job job = {.row_bounds = tensor_ids(bounds),
                            .row_starts = tensor_ids(all->bounds),
                            .cells.sizes = {all->count}};
    TRY(selection_place(chosen, r->values, part->values, job, err));
    TRY(offsets_adopt(bounds, chosen->total, &part->level[last], err));
    return GIVE(out, part);
}

tops_status tops_ragged_compress(const tops_ragged *r, const tops_tensor *mask, tops_ragged **out,
                                 tops_error *err)
{
    int64_t steps = r->values->shape.sizes[0];
    TRY(tensor_check_on(mask, "mask", r->values->on, err));
    REQUIRE(mask->shape.ndim == 1 && mask->count == steps,
            "mask must hold one element for each of the %s, got %s", COUNTED(steps, "step"),
            tensor_phrase(mask).text);
    OWNED selection *chosen = NULL;
    TRY(selection_of_nonzero(mask, 1, &chosen, err));
    return ragged_select(r, chosen, out, err);
}

tops_status tops_ragged_compress_by(const tops_ragged *r, const tops_ragged *mask,
                                    tops_ragged **out, tops_error *err)
{
    TRY(ragged_check_alike(mask, "mask", r, "the ragged", r->levels + 1, err));
    return tops_ragged_compress(r, mask->values, out, err);
}

static tops_status update(id_op op, tops_tensor *a, const tops_tensor *b, int64_t constant,
                          tops_error *err)
{
    return RUN(a->on, map_ids, .dst = tensor_ids(a), .a = tensor_ids(a), .b = tensor_ids(b),
               .constant = constant, .count = a->count, .op = op);
}

/* A window starts at every stride-th of the steps before a sequence's last size - 1. */
static tops_status count_windows(const offsets *steps, int64_t size, int64_t stride, offsets **out,
                                 tops_error *err)
{
    OWNED tops_tensor *counts = NULL, *tails = NULL;
    TRY(offsets_lengths(steps, TOPS_INT64, &counts, err));
    TRY(ids_map_constant(IDS_LEAST, counts, size - 1, steps->bounds->dtype, &tails, err));
    TRY(update(IDS_SUBTRACT, counts, tails, 0, err));
    TRY(update(IDS_ADD, counts, NULL, stride - 1, err));
    TRY(update(IDS_DIVIDE, counts, NULL, stride, err));
    return offsets_replacing(steps, counts, out, err);
}

static tops_status copy_windows(const tops_ragged *r, const offsets *windows, int64_t stride,
                                tops_tensor *dst, tops_error *err)
{
    const tops_tensor *bounds = r->level[r->levels - 1]->bounds;
    int64_t size = dst->shape.sizes[1];
    OWNED tops_tensor *sequences = NULL, *begins = NULL, *shifts = NULL, *ends = NULL;
    TRY(offsets_step_ids(windows, dtype_for_ids(windows->count), &sequences, err));
    TRY(elements_gather(bounds, sequences, &begins, err));
    slot_release(&sequences);
    TRY(offsets_step_positions(windows, bounds->dtype, &shifts, err));
    TRY(update(IDS_MULTIPLY, shifts, NULL, stride, err));
    TRY(update(IDS_ADD, begins, shifts, 0, err));
    slot_release(&shifts);
    TRY(ids_map_constant(IDS_ADD, begins, size, bounds->dtype, &ends, err));
    return RUN(dst->on, pad_segments, .dst = dst->data, .src = r->values->data,
               .step_bytes = tensor_bytes_from(dst, 2), .begins = tensor_ids(begins),
               .ends = tensor_ids(ends), .count = windows->total, .length = size);
}

tops_status tops_ragged_windows(const tops_ragged *r, int64_t size, int64_t stride,
                                tops_ragged **out, tops_error *err)
{
    REQUIRE(size > 0, "size must be at least 1, got %" PRId64, size);
    REQUIRE(stride > 0, "stride must be at least 1, got %" PRId64, stride);
    int last = r->levels - 1;
    /* A longer stride gives the same windows, and could overflow. */
    stride = least(stride, greatest(r->level[last]->total, 1));

    OWNED tops_ragged *result = NULL;
    tops_shape shape;
    TRY(keep_outer_levels(r, last, &result, err));
    TRY(count_windows(r->level[last], size, stride, &result->level[last], err));
    TRY(shape_splice(&r->values->shape, 0, 1, SHAPE(result->level[last]->total, size), &shape,
                     err));
    TRY(tensor_new(r->values->on, r->values->dtype, &shape, &result->values, err));
    if (result->values->count > 0)
        TRY(copy_windows(r, result->level[last], stride, result->values, err));
    return GIVE(out, result);
}
