/* Every sort is a radix sort of keys, which hold only those bits of the ranks that are in use.
 * Sorting by two things, such as a segment and a number, puts both in one key where they fit. */
#include "ops/order.h"
#include "selection.h"

enum { KEY_BITS = 64 };

/* Numbers to sort by, and the bits that they take in a key: at least one. */
typedef struct {
    const tops_tensor *numbers;
    rank_field field;
    int bits;
} column;

static int bits_in(uint64_t value)
{
    return KEY_BITS - __builtin_clzll(value | 1);
}

static column column_spanning(const tops_tensor *x, bool descending, rank_span span)
{
    int dropped = span.varying ? __builtin_ctzll(span.varying) : 0;
    return (column){x,
                    {{x->data, x->dtype, descending}, span.lowest, dropped, 0},
                    bits_in(((uint64_t)span.highest - (uint64_t)span.lowest) >> dropped)};
}

static tops_status survey(const tops_tensor *x, bool descending, column *out, tops_error *err)
{
    rank_span span = {0};
    if (x->count > 0)
        TRY(RUN(x->on, survey_ranks, .numbers = {x->data, x->dtype, descending}, .count = x->count,
                .span = &span));
    *out = column_spanning(x, descending, span);
    return TOPS_OK;
}

/* `minor` may be NULL. */
static tops_status pack(column major, const column *minor, tops_tensor **out, tops_error *err)
{
    processor *on = major.numbers->on;
    pack_ranks_job job = {.count = major.numbers->count, .fields = {major.field}, .field_count = 1};
    if (minor) {
        job.fields[0].place = minor->bits;
        job.fields[job.field_count++] = minor->field;
    }
    OWNED tops_tensor *keys = NULL;
    tops_dtype dtype = job.fields[0].place + major.bits > 32 ? TOPS_INT64 : TOPS_INT32;
    TRY(tensor_new(on, dtype, SHAPE(job.count), &keys, err));
    job.keys = tensor_ids(keys);
    TRY(on->backend->pack_ranks(on, &job, err));
    return GIVE(out, keys);
}

static tops_status all_positions(const tops_tensor *x, tops_tensor **out, tops_error *err)
{
    return ids_range(x->on, dtype_for_ids(x->count), x->count, 1, out, err);
}

/* `minor` and `sorted_keys` may be NULL. */
static tops_status sort_once(column major, const column *minor, tops_tensor **carried,
                             tops_tensor **sorted_keys, tops_error *err)
{
    OWNED tops_tensor *keys = NULL, *other_keys = NULL, *other = NULL;
    TRY(pack(major, minor, &keys, err));
    TRY(tensor_new_rows(keys, keys->count, &other_keys, err));
    TRY(tensor_new_rows(*carried, keys->count, &other, err));
    bool wide = tops_dtype_bytes(other->dtype) == 8, in_place = false;
    TRY(RUN(keys->on, sort_pairs, .sorted_keys = tensor_ids(other_keys), .keys = tensor_ids(keys),
            .sorted_payload = {other->data, wide}, .payload = {(*carried)->data, wide},
            .count = keys->count, .key_bits = major.bits + (minor ? minor->bits : 0),
            .sorted_in_place = &in_place));
    if (!in_place) {
        REPLACE(keys, other_keys);
        REPLACE(*carried, other);
    }
    return sorted_keys ? GIVE(sorted_keys, keys) : TOPS_OK;
}

static bool fit_one_key(column major, column minor)
{
    return major.bits + minor.bits <= KEY_BITS;
}

/* For columns too wide to share a key. The sorted keys are those of `major`. */
static tops_status sort_twice(column major, column minor, tops_tensor **positions,
                              tops_tensor **sorted_keys, tops_error *err)
{
    OWNED tops_tensor *order = NULL, *moved = NULL;
    TRY(all_positions(minor.numbers, &order, err));
    TRY(sort_once(minor, NULL, &order, NULL, err));
    TRY(elements_gather(major.numbers, order, &moved, err));
    major.field.numbers.data = moved->data;
    TRY(sort_once(major, NULL, &order, sorted_keys, err));
    return GIVE(positions, order);
}

static tops_status carry_together(const tops_tensor *x, const offsets *within, bool descending,
                                  tops_tensor **carried, tops_error *err)
{
    column number;
    TRY(survey(x, descending, &number, err));
    if (!within || within->count <= 1)
        return sort_once(number, NULL, carried, NULL, err);

    OWNED tops_tensor *ids = NULL, *order = NULL, *moved = NULL;
    TRY(offsets_step_ids(within, dtype_for_ids(within->count), &ids, err));
    column segment = column_spanning(ids, false, (rank_span){0, within->count - 1, 1});
    if (fit_one_key(segment, number))
        return sort_once(segment, &number, carried, NULL, err);
    TRY(sort_twice(segment, number, &order, NULL, err));
    TRY(elements_gather(*carried, order, &moved, err));
    REPLACE(*carried, moved);
    return TOPS_OK;
}

/* Keys with a segment in them are wide. To bound their memory, large jobs go a slab at a time: as
 * many segments as fit a share of the steps, or one alone, whose keys are narrow. */
enum { SLAB_SHARES = 3, LEAST_SLAB_STEPS = 1 << 20 };

static tops_status carry_slab(const tops_tensor *x, const offsets *slab, int64_t first_step,
                              bool descending, tops_tensor *carried, tops_error *err)
{
    OWNED tops_tensor *numbers = NULL, *part = NULL, *sorted = NULL;
    TRY(tensor_view(x, first_step * tops_dtype_bytes(x->dtype), x->dtype, SHAPE(slab->total),
                    &numbers, err));
    TRY(tensor_rows(carried, first_step, first_step + slab->total, &part, err));
    sorted = tops_retain(part);
    TRY(carry_together(numbers, slab, descending, &sorted, err));
    return sorted == part ? TOPS_OK : elements_copy(part, sorted, err);
}

tops_status order_carry(const tops_tensor *x, const offsets *within, bool descending,
                        tops_tensor **carried, tops_error *err)
{
    int64_t slab_steps = greatest(x->count / SLAB_SHARES, LEAST_SLAB_STEPS);
    if (!within || within->count <= 1 || x->count <= slab_steps)
        return carry_together(x, within, descending, carried, err);
    for (int64_t segment = 0, step = 0; step < x->count;) {
        OWNED offsets *slab = NULL;
        int64_t bounds;
        TRY(order_count_under(within->bounds, step + slab_steps + 1, &bounds, err));
        TRY(offsets_slice(within, segment, greatest(bounds - 1, segment + 1), &slab, &step, err));
        TRY(carry_slab(x, slab, step, descending, *carried, err));
        segment += slab->count;
        step += slab->total;
    }
    return TOPS_OK;
}

tops_status order_positions(const tops_tensor *x, const offsets *within, bool descending,
                            tops_dtype dtype, tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *positions = NULL;
    TRY(all_positions(x, &positions, err));
    TRY(order_carry(x, within, descending, &positions, err));
    return elements_as(positions, dtype, out, err);
}

tops_status order_values(const tops_tensor *x, const offsets *within, bool descending,
                         tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *flat = NULL, *carried = NULL;
    TRY(tensor_view(x, 0, x->dtype, SHAPE(x->count), &flat, err));
    if (tops_dtype_bytes(x->dtype) < 4) {
        TRY(order_positions(x, within, descending, dtype_for_ids(x->count), &carried, err));
        return elements_gather(flat, carried, out, err);
    }
    TRY(tops_tensor_clone(flat, &carried, err));
    TRY(order_carry(x, within, descending, &carried, err));
    return GIVE(out, carried);
}

tops_status order_groups(const tops_tensor *keys, const tops_tensor *order_by, offsets **groups,
                         tops_tensor **positions, tops_error *err)
{
    OWNED tops_tensor *order = NULL, *sorted_keys = NULL;
    OWNED selection *heads = NULL;
    column major, minor = {0};
    TRY(survey(keys, false, &major, err));
    if (order_by)
        TRY(survey(order_by, false, &minor, err));
    bool once = !order_by || fit_one_key(major, minor);
    if (once) {
        TRY(all_positions(keys, &order, err));
        TRY(sort_once(major, order_by ? &minor : NULL, &order, &sorted_keys, err));
    } else {
        TRY(sort_twice(major, minor, &order, &sorted_keys, err));
    }
    TRY(selection_of_runs_above(sorted_keys, once ? minor.bits : 0, &heads, err));
    TRY(offsets_from_heads(heads, groups, err));
    return GIVE(positions, order);
}

tops_status order_ranks(const tops_tensor *x, bool descending, tops_tensor **out, tops_error *err)
{
    column whole = {
        x, {.numbers = {x->data, x->dtype, descending}}, 8 * tops_dtype_bytes(x->dtype)};
    return pack(whole, NULL, out, err);
}

tops_status order_check(const tops_tensor *x, const char *name, tops_error *err)
{
    REQUIRE(!dtype_is_complex(x->dtype), "%s must be real, but %s has no order", name,
            tops_dtype_name(x->dtype));
    return TOPS_OK;
}
