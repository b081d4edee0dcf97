#include "ids.h"

tops_status ids_accept(const tops_tensor *given, const char *name, const processor *on,
                       tops_tensor **out, tops_error *err)
{
    TRY(tensor_check_on(given, name, on, err));
    REQUIRE(!dtype_is_complex(given->dtype), "%s must hold whole numbers, got %s", name,
            tensor_phrase(given).text);
    if (!dtype_is_floating(given->dtype))
        return elements_as(given, given->dtype == TOPS_INT64 ? TOPS_INT64 : TOPS_INT32, out, err);

    OWNED tops_tensor *ids = NULL;
    int64_t lost;
    TRY(elements_convert_checked(given, TOPS_INT64, &lost, &ids, err));
    if (lost == NONE)
        return GIVE(out, ids);
    tops_scalar value;
    TRY(tensor_read(given, lost, &value, err));
    return FAIL(TOPS_BAD_ARGUMENT,
                "%s must hold whole numbers that fit int64, but position %" PRId64 " holds %s",
                name, lost, scalar_phrase(value).text);
}

tops_status ids_accept_vector(const tops_tensor *given, const char *name, const processor *on,
                              tops_tensor **out, tops_error *err)
{
    TRY(tensor_check_ndim(given, name, 1, err));
    return ids_accept(given, name, on, out, err);
}

tops_status ids_check_base(int base, tops_error *err)
{
    REQUIRE(base == 0 || base == 1, "base must be 0 or 1, got %d", base);
    return TOPS_OK;
}

tops_status ids_range(processor *on, tops_dtype dtype, int64_t count, int64_t step,
                      tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *ids = NULL;
    TRY(tensor_new(on, dtype, SHAPE(count), &ids, err));
    TRY(RUN(on, generate, .dst = ids->data, .dtype = dtype, .count = count,
            .kind = GENERATE_INTEGER_RANGE, .step = step));
    return GIVE(out, ids);
}

static tops_status map(id_op op, const tops_tensor *a, const tops_tensor *b, int64_t constant,
                       tops_dtype dtype, tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *mapped = NULL;
    TRY(tensor_new(a->on, dtype, &a->shape, &mapped, err));
    TRY(RUN(a->on, map_ids, .dst = tensor_ids(mapped), .a = tensor_ids(a), .b = tensor_ids(b),
            .constant = constant, .count = a->count, .op = op));
    return GIVE(out, mapped);
}

tops_status ids_map(id_op op, const tops_tensor *a, const tops_tensor *b, tops_dtype dtype,
                    tops_tensor **out, tops_error *err)
{
    return map(op, a, b, 0, dtype, out, err);
}

tops_status ids_map_constant(id_op op, const tops_tensor *a, int64_t b, tops_dtype dtype,
                             tops_tensor **out, tops_error *err)
{
    return map(op, a, NULL, b, dtype, out, err);
}

tops_status ids_flatten(const tops_tensor *outer, int64_t count, const tops_tensor *inner,
                        int64_t size, tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *firsts = NULL;
    TRY(ids_map_constant(IDS_MULTIPLY, outer, size, dtype_for_ids(count * size), &firsts, err));
    return ids_map(IDS_ADD, firsts, inner, firsts->dtype, out, err);
}

tops_status ids_keep_on(const tops_tensor *ids, processor *on, tops_tensor **out, tops_error *err)
{
    TRY(elements_on(ids, on, out, err));
    (*out)->read_only = true;
    return TOPS_OK;
}

tops_status ids_summarize(const tops_tensor *ids, int64_t low, int64_t high, id_summary *summary,
                          tops_error *err)
{
    return RUN(ids->on, summarize_ids, .ids = tensor_ids(ids), .count = ids->count, .low = low,
               .high = high, .summary = summary);
}

tops_status ids_read(processor *on, id_array ids, int64_t position, int64_t *id, tops_error *err)
{
    int64_t wide;
    int32_t narrow;
    id_array host = {ids.wide ? (void *)&wide : &narrow, ids.wide};
    TRY(on->backend->download(on, host.data, ids_from(ids, position).data, ids.wide ? 8 : 4, err));
    *id = id_at(host, 0);
    return TOPS_OK;
}

tops_status ids_check_range(const tops_tensor *ids, int64_t size, tops_error *err)
{
    id_summary summary;
    TRY(ids_summarize(ids, 0, size - 1, &summary, err));
    int64_t bad = summary.first_outside;
    return bad == NONE ? TOPS_OK : ids_out_of_range(ids, bad, size, err);
}

tops_status ids_first_where(id_op op, const tops_tensor *a, const tops_tensor *b, int64_t *position,
                            tops_error *err)
{
    OWNED tops_tensor *flags = NULL;
    id_summary summary;
    TRY(ids_map(op, a, b, TOPS_INT32, &flags, err));
    TRY(ids_summarize(flags, 0, 0, &summary, err));
    *position = summary.first_outside;
    return TOPS_OK;
}

tops_status ids_trace(const tops_tensor *links, tops_tensor **distances, tops_tensor **ends,
                      int64_t *on_cycle, tops_error *err)
{
    OWNED tops_tensor *depths = NULL, *roots = NULL;
    TRY(tensor_new_rows(links, links->count, &depths, err));
    TRY(tensor_new_rows(links, links->count, &roots, err));
    TRY(RUN(links->on, trace_roots, .depths = tensor_ids(depths), .roots = tensor_ids(roots),
            .parents = tensor_ids(links), .nodes = links->count, .on_cycle = on_cycle));
    *distances = MOVE(depths);
    return GIVE(ends, roots);
}

tops_status ids_count(const tops_tensor *ids, int64_t size, tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *counts = NULL;
    int64_t bad;
    TRY(tensor_new(ids->on, TOPS_INT64, SHAPE(size), &counts, err));
    TRY(RUN(ids->on, count_ids, .counts = (int64_t *)counts->data, .ids = tensor_ids(ids),
            .count = ids->count, .size = size, .first_bad = &bad));
    return bad == NONE ? GIVE(out, counts) : ids_out_of_range(ids, bad, size, err);
}

tops_status ids_out_of_range(const tops_tensor *ids, int64_t position, int64_t size,
                             tops_error *err)
{
    int64_t id;
    TRY(ids_read(ids->on, tensor_ids(ids), position, &id, err));
    return FAIL(TOPS_BAD_ARGUMENT,
                "id %" PRId64 ", at position %" PRId64 ", is out of range for size %" PRId64
                "; ids count from 0",
                id, position, size);
}

tops_status ids_sort(const tops_tensor *ids, int64_t largest, const tops_tensor *payload,
                     tops_tensor **sorted_ids, tops_tensor **sorted_payload, tops_error *err)
{
    OWNED tops_tensor *keys = NULL, *carried = NULL;
    TRY(tensor_new_rows(ids, ids->count, &keys, err));
    TRY(tensor_new_rows(payload, ids->count, &carried, err));
    bool wide = tops_dtype_bytes(payload->dtype) == 8;
    TRY(RUN(ids->on, sort_pairs, .sorted_keys = tensor_ids(keys), .keys = tensor_ids(ids),
            .sorted_payload = {carried->data, wide}, .payload = {payload->data, wide},
            .count = ids->count, .key_bits = largest > 0 ? 64 - __builtin_clzll(largest) : 0));
    *sorted_ids = MOVE(keys);
    return GIVE(sorted_payload, carried);
}

tops_status ids_sort_rows(const tops_tensor *ids, int64_t largest, const tops_tensor *x,
                          tops_tensor **sorted_ids, tops_tensor **sorted_rows, tops_error *err)
{
    int bytes = tops_dtype_bytes(x->dtype);
    if (x->shape.ndim == 1 && (bytes == 4 || bytes == 8))
        return ids_sort(ids, largest, x, sorted_ids, sorted_rows, err);
    OWNED tops_tensor *positions = NULL, *keys = NULL, *order = NULL;
    TRY(ids_range(ids->on, dtype_for_ids(ids->count), ids->count, 1, &positions, err));
    TRY(ids_sort(ids, largest, positions, &keys, &order, err));
    slot_release(&positions);
    TRY(elements_gather(x, order, sorted_rows, err));
    return GIVE(sorted_ids, keys);
}
