#include "selection.h"

static void selection_clear(void *self)
{
    tops_release(((selection *)self)->memory);
}

static tops_status selection_new(processor *on, int64_t items, selection **out, tops_error *err)
{
    OWNED selection *chosen = NULL;
    TRY(object_new(sizeof *chosen, selection_clear, &chosen, err));
    int64_t tiles = divide_up(items, MARK_TILE), words = tiles * (MARK_TILE / MARK_WORD);
    TRY(tensor_new(on, TOPS_INT64, SHAPE(words + tiles + 1), &chosen->memory, err));
    chosen->marked = (marks){.words = (uint64_t *)chosen->memory->data,
                             .tile_starts = (int64_t *)chosen->memory->data + words,
                             .count = items};
    return GIVE(out, chosen);
}

tops_status selection_of_nonzero(const tops_tensor *x, int axes, selection **out, tops_error *err)
{
    OWNED selection *chosen = NULL;
    TRY(selection_new(x->on, shape_product(&x->shape, 0, axes), &chosen, err));
    TRY(RUN(x->on, mark_nonzero, .marked = chosen->marked, .src = x->data,
            .width = shape_product(&x->shape, axes, x->shape.ndim) * dtype_components(x->dtype),
            .number_bytes = tops_dtype_bytes(dtype_component(x->dtype)),
            .floating = dtype_is_floating(x->dtype), .total = &chosen->total));
    return GIVE(out, chosen);
}

static tops_status mark_runs(processor *on, int64_t items, mark_runs_job job, selection **out,
                             tops_error *err)
{
    OWNED selection *chosen = NULL;
    TRY(selection_new(on, items, &chosen, err));
    job.marked = chosen->marked;
    job.total = &chosen->total;
    TRY(on->backend->mark_runs(on, &job, err));
    return GIVE(out, chosen);
}

tops_status selection_of_runs(tops_tensor *const *keys, int key_arrays, selection **out,
                              tops_error *err)
{
    mark_runs_job job = {.key_arrays = key_arrays};
    for (int i = 0; i < key_arrays; i++)
        job.keys[i] = tensor_ids(keys[i]);
    return mark_runs(keys[0]->on, keys[0]->count, job, out, err);
}

tops_status selection_of_runs_in(const tops_tensor *keys, int rows, selection **out,
                                 tops_error *err)
{
    int64_t items = keys->shape.sizes[1];
    mark_runs_job job = {.key_arrays = rows};
    for (int i = 0; i < rows; i++)
        job.keys[i] = ids_from(tensor_ids(keys), i * items);
    return mark_runs(keys->on, items, job, out, err);
}

tops_status selection_of_runs_above(tops_tensor *keys, int ignored_bits, selection **out,
                                    tops_error *err)
{
    mark_runs_job job = {.keys = {tensor_ids(keys)}, .key_arrays = 1, .ignored_bits = ignored_bits};
    return mark_runs(keys->on, keys->count, job, out, err);
}

tops_status selection_positions(const tops_tensor *x, tops_dtype dtype, tops_tensor **out,
                                tops_error *err)
{
    OWNED selection *chosen = NULL;
    OWNED tops_tensor *positions = NULL;
    TRY(selection_of_nonzero(x, x->shape.ndim, &chosen, err));
    TRY(tensor_new(x->on, dtype, SHAPE(chosen->total), &positions, err));
    TRY(RUN(x->on, place_marked, .marked = chosen->marked, .positions = tensor_ids(positions)));
    return GIVE(out, positions);
}

tops_status selection_place(const selection *chosen, const tops_tensor *x, tops_tensor *dst,
                            place_marked_job job, tops_error *err)
{
    processor *on = x->on;
    int64_t item_bytes = tensor_bytes_from(dst, 1);
    job.marked = chosen->marked;
    if (item_bytes == tops_dtype_bytes(x->dtype)) {
        job.dst = dst->data;
        job.src = x->data;
        job.item_bytes = item_bytes;
        return on->backend->place_marked(on, &job, err);
    }

    /* Wider slices are worth a gather, which shares the work out by bytes. */
    OWNED tops_tensor *positions = NULL;
    TRY(tensor_new(on, dtype_for_ids(job.marked.count), SHAPE(chosen->total), &positions, err));
    job.positions = tensor_ids(positions);
    TRY(on->backend->place_marked(on, &job, err));
    return RUN(on, gather_rows, .dst = dst->data, .src = x->data, .outer = 1,
               .src_rows = job.marked.count, .row_bytes = item_bytes, .ids = job.positions,
               .count = chosen->total);
}
