/* Looking up children in a retrieval tree's table. */
#include "ids.h"

static tops_status refuse_id(processor *on, const tdm_child_job *job, int64_t position,
                             tops_error *err)
{
    int64_t id, child = 0;
    TRY(ids_read(on, job->ids, position, &id, err));
    REQUIRE(!is_outside(id, job->rows),
            "id %" PRId64 ", at position %" PRId64 ", is out of range for the %s of info", id,
            position, COUNTED(job->rows, "row"));
    for (int64_t slot = 0; slot < job->child_count && !is_outside(child, job->rows); slot++)
        TRY(ids_read(on, job->info, id * job->columns + TDM_CHILD_COLUMN + slot, &child, err));
    return FAIL(TOPS_BAD_ARGUMENT,
                "node %" PRId64 " has the child %" PRId64 ", out of range for the %s of info", id,
                child, COUNTED(job->rows, "row"));
}

tops_status tops_tdm_child(const tops_tensor *ids, const tops_tensor *info, const int64_t *count,
                           tops_dtype dtype, tops_tensor **children, tops_tensor **leaf_mask,
                           tops_error *err)
{
    REQUIRE(info->shape.ndim == 2 && info->shape.sizes[1] > TDM_CHILD_COLUMN,
            "info must have rows of [item, layer, parent, child ids...], got %s",
            tensor_phrase(info).text);
    int64_t rows = info->shape.sizes[0], stored = info->shape.sizes[1] - TDM_CHILD_COLUMN;
    int64_t wanted = count ? *count : stored;
    REQUIRE(wanted >= 1 && wanted <= stored,
            "count must be from 1 to the %" PRId64 " child columns of info, got %" PRId64, stored,
            wanted);
    TRY(dtype_check(dtype, err));
    REQUIRE(dtype == TOPS_INT64 || dtype == dtype_for_ids(rows - 1),
            "dtype must be int64, or int32 if that holds the ids, got %s", tops_dtype_name(dtype));

    OWNED tops_tensor *nodes = NULL, *table = NULL, *found = NULL, *mask = NULL;
    tops_shape shape;
    TRY(ids_accept(info, "info", info->on, &table, err));
    TRY(ids_accept(ids, "ids", info->on, &nodes, err));
    TRY(shape_splice(&ids->shape, ids->shape.ndim, ids->shape.ndim, SHAPE(wanted), &shape, err));
    TRY(tensor_new(info->on, dtype, &shape, &found, err));
    TRY(tensor_new(info->on, dtype, &shape, &mask, err));

    int64_t bad;
    tdm_child_job job = {.children = tensor_ids(found),
                         .leaf_mask = tensor_ids(mask),
                         .ids = tensor_ids(nodes),
                         .info = tensor_ids(table),
                         .count = ids->count,
                         .child_count = wanted,
                         .rows = rows,
                         .columns = info->shape.sizes[1],
                         .first_bad = &bad};
    TRY(info->on->backend->tdm_child(info->on, &job, err));
    if (bad != NONE)
        return refuse_id(info->on, &job, bad, err);
    *children = MOVE(found);
    return GIVE(leaf_mask, mask);
}
