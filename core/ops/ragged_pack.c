/* Packing whole sequences into rows of one length. */
#include "ops/best_fit.h"
#include "ops/ragged.h"

/* `order` lists the sequences from the longest. Groups those with any steps into rows. */
static tops_status choose_rows(const offsets *runs, const tops_tensor *order, int64_t length,
                               offsets **rows, tops_tensor **members, tops_error *err)
{
    OWNED tops_tensor *lengths = NULL, *sorted = NULL, *sizes = NULL;
    TRY(offsets_lengths(runs, runs->bounds->dtype, &lengths, err));
    TRY(elements_gather(lengths, order, &sorted, err));
    TRY(elements_on(sorted, processor_cpu(), &sizes, err));
    int64_t count = sizes->count, row_count;
    while (count > 0 && id_at(tensor_ids(sizes), count - 1) == 0)
        count--;
    if (count > 0 && id_at(tensor_ids(sizes), 0) > length) {
        int64_t sequence;
        TRY(ids_read(order->on, tensor_ids(order), 0, &sequence, err));
        return FAIL(TOPS_BAD_ARGUMENT,
                    "sequence %" PRId64 " has %" PRId64 " steps, more than length = %" PRId64
                    "; raise length or truncate first",
                    sequence, id_at(tensor_ids(sizes), 0), length);
    }

    OWNED tops_tensor *fitted = NULL, *row_ids = NULL, *placed = NULL;
    TRY(tensor_new(sizes->on, order->dtype, SHAPE(count), &fitted, err));
    TRY(best_fit(tensor_ids(sizes), count, length, tensor_ids(fitted), &row_count, err));
    TRY(elements_on(fitted, order->on, &row_ids, err));
    TRY(tensor_rows(order, 0, count, &placed, err));
    return offsets_group(row_ids, placed, row_count, rows, members, err);
}

/* Pads a tensor with a row for each packed step. */
static tops_status lay_out(const tops_tensor *steps, offsets *row_steps, tops_pad_options options,
                           tops_tensor **out, tops_error *err)
{
    OWNED tops_ragged *rows = NULL;
    TRY(ragged_new(steps, &row_steps, 1, &rows, err));
    return tops_ragged_pad(rows, &options, out, NULL, err);
}

/* For each step, the id that its run has in `members`. */
static tops_status step_owners(const offsets *runs, const tops_tensor *members, tops_tensor **out,
                               tops_error *err)
{
    OWNED tops_tensor *ids = NULL, *places = NULL;
    TRY(elements_as(members, TOPS_INT64, &ids, err));
    TRY(offsets_step_ids(runs, members->dtype, &places, err));
    return elements_gather(ids, places, out, err);
}

/* Each stage lets go of its steps before the next makes its own. */
static tops_status fill_rows(const tops_ragged *flat, const offsets *rows,
                             const tops_tensor *members, tops_pad_options padding, tops_packed *out,
                             tops_error *err)
{
    OWNED tops_ragged *packed = NULL;
    OWNED offsets *row_steps = NULL;
    OWNED tops_tensor *steps = NULL, *values = NULL, *ids = NULL, *positions = NULL;
    TRY(ragged_gather(flat, members, &packed, err));
    TRY(offsets_flatten(rows, packed->level[0], &row_steps, err));
    TRY(lay_out(packed->values, row_steps, padding, &values, err));
    slot_release(&packed->values);

    padding.step_value = NULL;
    padding.value = integer_scalar(NONE);
    TRY(step_owners(packed->level[0], members, &steps, err));
    TRY(lay_out(steps, row_steps, padding, &ids, err));
    slot_release(&steps);

    padding.value = integer_scalar(0);
    TRY(offsets_step_positions(packed->level[0], TOPS_INT64, &steps, err));
    TRY(lay_out(steps, row_steps, padding, &positions, err));
    *out = (tops_packed){MOVE(values), MOVE(ids), MOVE(positions)};
    return TOPS_OK;
}

tops_status tops_ragged_pack(const tops_ragged *r, int64_t length, const tops_pad_options *options,
                             tops_packed *out, tops_error *err)
{
    REQUIRE(length > 0, "length must be at least 1, got %" PRId64, length);
    OWNED offsets *runs = NULL, *rows = NULL;
    OWNED tops_ragged *flat = NULL;
    OWNED tops_tensor *ids = NULL, *order = NULL, *members = NULL;
    TRY(ragged_runs(r, 0, &runs, err));
    TRY(ragged_new(r->values, &runs, 1, &flat, err));
    TRY(ids_range(r->values->on, dtype_for_ids(runs->count), runs->count, 1, &ids, err));
    TRY(ragged_longest_first(flat, ids, &order, err));
    TRY(choose_rows(runs, order, length, &rows, &members, err));
    tops_pad_options padding = {.value = options->value,
                                .step_value = options->step_value,
                                .lengths = &length,
                                .length_count = 1};
    return fill_rows(flat, rows, members, padding, out, err);
}
