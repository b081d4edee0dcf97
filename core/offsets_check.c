/* Offsets from what a user gave: the one place where they are checked. */
#include "offsets.h"

/* For lengths that are not negative, and whose summary this is. */
static tops_status scan(const tops_tensor *lengths, id_summary summary,
                        tops_index_dtype index_dtype, offsets **out, tops_error *err)
{
    OWNED tops_tensor *bounds = NULL;
    tops_dtype dtype;
    TRY(dtype_for_index(index_dtype, summary.sum, &dtype, err));
    TRY(tensor_new(lengths->on, dtype, SHAPE(lengths->count + 1), &bounds, err));
    TRY(RUN(bounds->on, scan_lengths, .bounds = tensor_ids(bounds), .lengths = tensor_ids(lengths),
            .count = lengths->count));
    TRY(offsets_adopt(bounds, summary.sum, out, err));
    (*out)->longest = greatest(summary.largest, 0);
    return TOPS_OK;
}

static bool sum_may_wrap(id_summary summary, int64_t count)
{
    return count > 0 && summary.largest > INT64_MAX / count;
}

tops_status offsets_from_lengths(const tops_tensor *lengths, const char *name, processor *on,
                                 int64_t total, tops_index_dtype index_dtype, offsets **out,
                                 tops_error *err)
{
    OWNED tops_tensor *ids = NULL;
    id_summary summary;
    TRY(ids_accept_vector(lengths, name, on, &ids, err));
    TRY(ids_summarize(ids, 0, INT64_MAX, &summary, err));
    if (summary.first_outside != NONE) {
        int64_t length;
        TRY(ids_read(on, tensor_ids(ids), summary.first_outside, &length, err));
        return FAIL(TOPS_BAD_ARGUMENT,
                    "%s must not be negative, but position %" PRId64 " holds %" PRId64, name,
                    summary.first_outside, length);
    }
    REQUIRE(!sum_may_wrap(summary, ids->count), "%s hold %" PRId64 ", which is too long", name,
            summary.largest);
    REQUIRE(total == NONE || summary.sum == total,
            "%s add up to %" PRId64 ", but must add up to the %" PRId64 " that they divide", name,
            summary.sum, total);
    return scan(ids, summary, index_dtype, out, err);
}

tops_status offsets_take(const offsets *all, const tops_tensor *ids, tops_index_dtype index_dtype,
                         offsets **out, tops_tensor **begins, tops_error *err)
{
    OWNED tops_tensor *starts = NULL, *lengths = NULL;
    id_summary summary;
    TRY(tensor_new_rows(all->bounds, ids->count, &starts, err));
    TRY(tensor_new_rows(all->bounds, ids->count, &lengths, err));
    TRY(RUN(ids->on, gather_spans, .begins = tensor_ids(starts), .lengths = tensor_ids(lengths),
            .ids = tensor_ids(ids), .count = ids->count, .of = offsets_segments(all)));
    TRY(ids_summarize(lengths, 0, INT64_MAX, &summary, err));
    if (summary.first_outside != NONE)
        return ids_out_of_range(ids, summary.first_outside, all->count, err);
    REQUIRE(!sum_may_wrap(summary, ids->count), "the result is too large for any memory");
    TRY(scan(lengths, summary, index_dtype, out, err));
    return GIVE(begins, starts);
}

/* `count` columns from `start`, of bounds that are `width` to a batch. */
static tops_status columns(const tops_tensor *bounds, int64_t width, int64_t start, int64_t count,
                           tops_tensor **out, tops_error *err)
{
    return elements_strided(bounds, SHAPE(bounds->count / width, count), start,
                            (int64_t[]){width, 1}, out, err);
}

static tops_status check_starts(const tops_tensor *bounds, const char *name, int64_t width,
                                tops_error *err)
{
    OWNED tops_tensor *starts = NULL;
    id_summary summary;
    TRY(columns(bounds, width, 0, 1, &starts, err));
    TRY(ids_summarize(starts, 0, 0, &summary, err));
    if (summary.first_outside == NONE)
        return TOPS_OK;
    int64_t start;
    TRY(ids_read(starts->on, tensor_ids(starts), summary.first_outside, &start, err));
    return FAIL(TOPS_BAD_ARGUMENT, "%s must start at 0%s, but position %" PRId64 " holds %" PRId64,
                name, starts->count > 1 ? " in each batch" : "", summary.first_outside * width,
                start);
}

static tops_status refuse_fall(const tops_tensor *bounds, const char *name, int64_t position,
                               tops_error *err)
{
    int64_t before, after;
    TRY(ids_read(bounds->on, tensor_ids(bounds), position - 1, &before, err));
    TRY(ids_read(bounds->on, tensor_ids(bounds), position, &after, err));
    return FAIL(TOPS_BAD_ARGUMENT,
                "%s must not fall, but go from %" PRId64 " to %" PRId64 " at position %" PRId64,
                name, before, after, position);
}

tops_status offsets_from_bounds(const tops_tensor *bounds, const char *name, processor *on,
                                int64_t total, tops_index_dtype index_dtype, offsets **out,
                                tops_error *err)
{
    OWNED tops_tensor *ids = NULL, *begins = NULL, *ends = NULL, *lengths = NULL;
    TRY(ids_accept(bounds, name, on, &ids, err));
    int64_t width = ids->shape.sizes[ids->shape.ndim - 1], count = width - 1;
    REQUIRE(width > 0, "%s must start at 0, but are empty", name);
    TRY(check_starts(ids, name, width, err));

    /* A negative bound comes first, since a fall to it could wrap round to a rise. */
    id_summary summary;
    TRY(ids_summarize(ids, 0, INT64_MAX, &summary, err));
    if (summary.first_outside != NONE)
        return refuse_fall(ids, name, summary.first_outside, err);

    TRY(columns(ids, width, 0, count, &begins, err));
    TRY(columns(ids, width, 1, count, &ends, err));
    TRY(ids_map(IDS_SUBTRACT, ends, begins, ids->dtype, &lengths, err));
    TRY(ids_summarize(lengths, 0, INT64_MAX, &summary, err));
    int64_t fall = summary.first_outside;
    if (fall != NONE)
        return refuse_fall(ids, name, fall / count * width + fall % count + 1, err);

    REQUIRE(summary.sum == total && !(ids->count > width && sum_may_wrap(summary, lengths->count)),
            "%s end at %" PRId64 "%s, but must end at the %" PRId64 " that they divide", name,
            summary.sum, ids->count > width ? " in all" : "", total);
    return scan(lengths, summary, index_dtype, out, err);
}
