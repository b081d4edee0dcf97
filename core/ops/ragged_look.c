/* The structure of a ragged batch, and views of its sequences. */
#include "ops/ragged.h"

const tops_tensor *tops_ragged_values(const tops_ragged *r)
{
    return r->values;
}

int tops_ragged_levels(const tops_ragged *r)
{
    return r->levels;
}

int64_t tops_ragged_count(const tops_ragged *r)
{
    return r->level[0]->count;
}

tops_status ragged_check_level(const tops_ragged *r, int level, tops_error *err)
{
    REQUIRE(level >= 0 && level < r->levels, "level %d is out of range for %s; levels count from 0",
            level, COUNTED(r->levels, "level"));
    return TOPS_OK;
}

/* The first segment whose length differs between as many of each, or NONE. */
static tops_status first_unlike(const offsets *a, const offsets *b, int64_t *segment,
                                tops_error *err)
{
    int64_t bound = NONE;
    if (a != b)
        TRY(ids_first_where(IDS_UNEQUAL, a->bounds, b->bounds, &bound, err));
    *segment = bound == NONE ? NONE : bound - 1;
    return TOPS_OK;
}

static tops_status read_length(const offsets *o, int64_t segment, int64_t *length, tops_error *err)
{
    int64_t begin, end;
    TRY(ids_read(o->bounds->on, tensor_ids(o->bounds), segment, &begin, err));
    TRY(ids_read(o->bounds->on, tensor_ids(o->bounds), segment + 1, &end, err));
    *length = end - begin;
    return TOPS_OK;
}

tops_status ragged_check_alike(const tops_ragged *r, const char *name, const tops_ragged *model,
                               const char *model_name, int axes, tops_error *err)
{
    REQUIRE(r->values->on == model->values->on, "%s is on %s, but %s is on %s; move one with :to()",
            name, r->values->on->name, model_name, model->values->on->name);
    REQUIRE(r->levels == model->levels, "%s has %s, but %s has %d", name,
            COUNTED(r->levels, "level"), model_name, model->levels);
    REQUIRE(axes == 0 || r->level[0]->count == model->level[0]->count,
            "%s has %s, but %s has %" PRId64, name, COUNTED(r->level[0]->count, "sequence"),
            model_name, model->level[0]->count);
    for (int level = 0; level < least(axes - 1, r->levels); level++) {
        int64_t sequence, length, wanted;
        TRY(first_unlike(r->level[level], model->level[level], &sequence, err));
        if (sequence == NONE)
            continue;
        TRY(read_length(r->level[level], sequence, &length, err));
        TRY(read_length(model->level[level], sequence, &wanted, err));
        return FAIL(TOPS_BAD_ARGUMENT,
                    "sequence %" PRId64 "%s has the length %" PRId64 " in %s, but %" PRId64
                    " in %s",
                    sequence, ragged_level_phrase("", level, r->levels).text, length, name, wanted,
                    model_name);
    }
    return TOPS_OK;
}

tops_status ragged_runs(const tops_ragged *r, int level, offsets **out, tops_error *err)
{
    TRY(ragged_check_level(r, level, err));
    OWNED offsets *runs = tops_retain(r->level[level]);
    for (int inner = level + 1; inner < r->levels; inner++) {
        OWNED offsets *flatter = NULL;
        TRY(offsets_flatten(runs, r->level[inner], &flatter, err));
        REPLACE(runs, flatter);
    }
    return GIVE(out, runs);
}

tops_status tops_ragged_offsets(const tops_ragged *r, int level, tops_tensor **out, tops_error *err)
{
    TRY(ragged_check_level(r, level, err));
    return SHARE(out, r->level[level]->bounds);
}

tops_status tops_ragged_lengths(const tops_ragged *r, int level, tops_tensor **out, tops_error *err)
{
    TRY(ragged_check_level(r, level, err));
    return offsets_lengths(r->level[level], TOPS_INT64, out, err);
}

tops_status tops_ragged_row_ids(const tops_ragged *r, int level, tops_tensor **out, tops_error *err)
{
    OWNED offsets *runs = NULL;
    TRY(ragged_runs(r, level, &runs, err));
    return offsets_step_ids(runs, TOPS_INT64, out, err);
}

tops_status tops_ragged_positions(const tops_ragged *r, int level, tops_tensor **out,
                                  tops_error *err)
{
    OWNED offsets *runs = NULL;
    TRY(ragged_runs(r, level, &runs, err));
    return offsets_step_positions(runs, TOPS_INT64, out, err);
}

tops_status tops_ragged_rows(const tops_ragged *r, int64_t start, int64_t stop, tops_ragged **out,
                             tops_error *err)
{
    OWNED tops_ragged *part = NULL;
    TRY(shape_check_range(start, stop, r->level[0]->count, err));
    TRY(ragged_blank(r->levels, &part, err));
    for (int level = 0; level < r->levels; level++) {
        int64_t first;
        TRY(offsets_slice(r->level[level], start, stop, &part->level[level], &first, err));
        start = first;
        stop = first + part->level[level]->total;
    }
    TRY(tensor_rows(r->values, start, stop, &part->values, err));
    return GIVE(out, part);
}

tops_status tops_ragged_steps_at(const tops_ragged *r, int64_t row, tops_tensor **out,
                                 tops_error *err)
{
    TRY(shape_check_position(row, r->level[0]->count, err));
    int64_t start = row, stop = row + 1;
    for (int level = 0; level < r->levels; level++) {
        id_array bounds = tensor_ids(r->level[level]->bounds);
        TRY(ids_read(r->values->on, bounds, start, &start, err));
        TRY(ids_read(r->values->on, bounds, stop, &stop, err));
    }
    return tensor_rows(r->values, start, stop, out, err);
}

tops_status tops_ragged_at(const tops_ragged *r, int64_t row, tops_ragged **out, tops_error *err)
{
    OWNED tops_ragged *one = NULL;
    REQUIRE(r->levels > 1, "with one level, a sequence is a tensor of steps");
    TRY(shape_check_position(row, r->level[0]->count, err));
    TRY(tops_ragged_rows(r, row, row + 1, &one, err));
    return ragged_new(one->values, one->level + 1, one->levels - 1, out, err);
}
