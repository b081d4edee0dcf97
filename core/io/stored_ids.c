#include "io/stored_ids.h"

#include "ops/sparse.h"

static bool bounds_rise(const tops_tensor *bounds, int64_t total)
{
    id_array ids = tensor_ids(bounds);
    for (int64_t i = 1; i < bounds->count; i++)
        if (id_at(ids, i) < id_at(ids, i - 1))
            return false;
    return bounds->count > 0 && id_at(ids, 0) == 0 && id_at(ids, bounds->count - 1) == total;
}

tops_status stored_offsets(tops_tensor *bounds, const char *name, int64_t total,
                           tops_index_dtype index_dtype, offsets **out, tops_error *err)
{
    tops_dtype dtype;
    TRY(dtype_for_index(index_dtype, total, &dtype, err));
    if (bounds->dtype == dtype && bounds->shape.ndim == 1 && bounds_rise(bounds, total))
        return offsets_adopt(bounds, total, out, err);
    return offsets_from_bounds(bounds, name, bounds->on, total, index_dtype, out, err);
}

static bool columns_rise(const tops_tensor *bounds, id_array cols, int64_t width)
{
    for (int64_t row = 1, i = 0; row < bounds->count; row++) {
        int64_t last = NONE;
        for (int64_t end = id_at(tensor_ids(bounds), row); i < end; last = id_at(cols, i++))
            if (id_at(cols, i) <= last)
                return false;
        if (last >= width)
            return false;
    }
    return true;
}

/* Gives a blank s these parts, if they need neither mending nor refusing. */
static bool adopt_csr(tops_sparse *s, tops_tensor *crows, tops_tensor *cols,
                      const tops_tensor *values, tops_index_dtype asked, tops_error *err)
{
    const int64_t *sizes = s->shape.sizes;
    const tops_shape *entries = SHAPE(cols->count);
    bool batched = s->shape.ndim == 3;
    tops_dtype dtype;
    if (!shape_equal(&crows->shape,
                     batched ? SHAPE(sizes[0], sizes[1] + 1) : SHAPE(sizes[0] + 1)) ||
        !shape_equal(&cols->shape, entries) || !shape_equal(&values->shape, entries) ||
        sparse_index_dtype(s, cols->count, asked, &dtype, err) != TOPS_OK || dtype != cols->dtype ||
        stored_offsets(crows, "crows", cols->count, asked, &s->rows, err) != TOPS_OK ||
        !columns_rise(s->rows->bounds, tensor_ids(cols), sizes[1 + batched]))
        return false;
    cols->read_only = true;
    s->ids = tops_retain(cols);
    s->values = tops_retain(values);
    return true;
}

tops_status stored_csr(tops_tensor *crows, tops_tensor *cols, const tops_tensor *values,
                       const tops_shape *shape, tops_duplicates duplicates, tops_sparse **out,
                       tops_error *err)
{
    OWNED tops_sparse *s = NULL;
    tops_sparse_options options = {.duplicates = duplicates,
                                   .index_dtype = index_dtype_of(cols->dtype)};
    TRY(sparse_blank(TOPS_CSR, shape, shape->ndim, &s, err));
    if (adopt_csr(s, crows, cols, values, options.index_dtype, err))
        return GIVE(out, s);
    return tops_sparse_csr(crows, cols, values, shape, &options, out, err);
}
