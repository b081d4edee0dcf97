/* Making a ragged batch. */
#include "ops/ragged.h"

static void ragged_clear(void *self)
{
    tops_ragged *r = self;
    tops_release(r->values);
    for (int level = 0; level < r->levels; level++)
        tops_release(r->level[level]);
}

tops_status ragged_blank(int levels, tops_ragged **out, tops_error *err)
{
    REQUIRE(levels > 0, "there must be at least one level, got %d", levels);
    TRY(object_new(sizeof **out + levels * sizeof(offsets *), ragged_clear, out, err));
    (*out)->levels = levels;
    return TOPS_OK;
}

tops_status ragged_new(const tops_tensor *values, offsets *const *level, int levels,
                       tops_ragged **out, tops_error *err)
{
    TRY(ragged_blank(levels, out, err));
    (*out)->values = tops_retain(values);
    for (int i = 0; i < levels; i++)
        (*out)->level[i] = tops_retain(level[i]);
    return TOPS_OK;
}

phrase ragged_level_phrase(const char *what, int level, int levels)
{
    phrase said;
    if (levels == 1)
        (void)snprintf(said.text, sizeof said.text, "%s", what);
    else
        (void)snprintf(said.text, sizeof said.text, "%s of level %d", what, level);
    return said;
}

tops_status ragged_from_lengths(processor *on, int64_t steps, const tops_tensor *const *lengths,
                                int levels, tops_index_dtype index_dtype, tops_ragged **out,
                                tops_error *err)
{
    OWNED tops_ragged *r = NULL;
    TRY(ragged_blank(levels, &r, err));
    for (int level = levels - 1; level >= 0; level--) {
        int64_t total = level == levels - 1 ? steps : r->level[level + 1]->count;
        TRY(offsets_from_lengths(lengths[level], ragged_level_phrase("lengths", level, levels).text,
                                 on, total, index_dtype, &r->level[level], err));
    }
    return GIVE(out, r);
}

tops_status tops_ragged_from_lengths(const tops_tensor *values, const tops_tensor *const *lengths,
                                     int levels, tops_index_dtype index_dtype, tops_ragged **out,
                                     tops_error *err)
{
    TRY(tensor_check_rows(values, "values", err));
    TRY(ragged_from_lengths(values->on, values->shape.sizes[0], lengths, levels, index_dtype, out,
                            err));
    return SHARE(&(*out)->values, values);
}

tops_status tops_ragged_from_offsets(const tops_tensor *values, const tops_tensor *const *bounds,
                                     int levels, tops_index_dtype index_dtype, tops_ragged **out,
                                     tops_error *err)
{
    OWNED tops_ragged *r = NULL;
    TRY(tensor_check_rows(values, "values", err));
    TRY(ragged_blank(levels, &r, err));
    r->values = tops_retain(values);
    for (int level = levels - 1; level >= 0; level--) {
        int64_t total = level == levels - 1 ? values->shape.sizes[0] : r->level[level + 1]->count;
        phrase name = ragged_level_phrase("offsets", level, levels);
        TRY(tensor_check_ndim(bounds[level], name.text, 1, err));
        TRY(offsets_from_bounds(bounds[level], name.text, values->on, total, index_dtype,
                                &r->level[level], err));
    }
    return GIVE(out, r);
}

tops_status tops_ragged_with_values(const tops_ragged *r, const tops_tensor *values,
                                    tops_ragged **out, tops_error *err)
{
    TRY(tensor_check_on(values, "values", r->values->on, err));
    TRY(tensor_check_rows(values, "values", err));
    REQUIRE(values->shape.sizes[0] == r->values->shape.sizes[0],
            "values is %s, but the sequences have %s", tensor_phrase(values).text,
            COUNTED(r->values->shape.sizes[0], "step"));
    return ragged_new(values, r->level, r->levels, out, err);
}

tops_status tops_ragged_to(const tops_ragged *r, tops_device device, tops_ragged **out,
                           tops_error *err)
{
    processor *on;
    TRY(processor_get(device, &on, err));
    if (on == r->values->on)
        return SHARE(out, r);
    OWNED tops_ragged *moved = NULL;
    TRY(ragged_blank(r->levels, &moved, err));
    TRY(elements_on(r->values, on, &moved->values, err));
    for (int level = 0; level < r->levels; level++)
        TRY(offsets_on(r->level[level], on, &moved->level[level], err));
    return GIVE(out, moved);
}
