#include "folds.h"

/* The axes from..to - 1 of a tensor, and those before them, hold the steps of the segments. */
typedef struct {
    int from, to;
    const offsets *o; /* NULL where each place along the earlier axes is a segment */
    int64_t longest;  /* none of its segments is longer */
} fold_layout;

static fold_terms terms_of(const tops_tensor *x, fold_layout layout)
{
    fold_terms terms = {.src = x->data,
                        .dtype = dtype_component(x->dtype),
                        .width = shape_product(&x->shape, layout.to, x->shape.ndim) *
                                 dtype_components(x->dtype)};
    if (layout.o) {
        terms.of = offsets_segments(layout.o);
        terms.longest = layout.longest;
    } else {
        terms.of.count = shape_product(&x->shape, 0, layout.from);
        terms.of.total = shape_product(&x->shape, 0, layout.to);
        terms.longest = shape_product(&x->shape, layout.from, layout.to);
    }
    return terms;
}

/* The longest segment settles how a GPU shares out the work. But where there are millions, of a few
 * numbers each, finding it would cost as much as the fold. */
static tops_status layout_of_segments(const tops_tensor *x, const offsets *o, fold_layout *layout,
                                      tops_error *err)
{
    enum { MANY_SEGMENTS = 1 << 20, FEW_STEPS = 8 };
    *layout = (fold_layout){0, 1, o, o->total};
    if (x->shape.ndim == 1 && o->count > MANY_SEGMENTS && o->total < FEW_STEPS * o->count)
        return TOPS_OK;
    return offsets_longest(o, &layout->longest, err);
}

static tops_status refuse_complex(const tops_tensor *x, tops_error *err)
{
    REQUIRE(!dtype_is_complex(x->dtype),
            "this needs real numbers, got %s; take their real, imag or abs first",
            tensor_phrase(x).text);
    return TOPS_OK;
}

/* The dtype that the primitive reads. A sum of int64 could wrap where their mean is in range. */
static tops_dtype dtype_read(tops_dtype dtype, tops_reduction op)
{
    if (op == TOPS_ANY || op == TOPS_ALL)
        return TOPS_BOOL;
    bool needs_floats =
        op == TOPS_NORM || op == TOPS_LOGSUMEXP || (op == TOPS_MEAN && dtype == TOPS_INT64);
    return needs_floats && !dtype_is_floating(dtype) ? TOPS_FLOAT64 : dtype;
}

static tops_dtype dtype_given(tops_dtype read, tops_reduction op, bool keeps_dtype)
{
    if (seeks_position(op) || (op == TOPS_SUM && !dtype_is_floating(read) && !keeps_dtype))
        return TOPS_INT64;
    return op == TOPS_MEAN && !dtype_is_floating(read) ? TOPS_FLOAT64 : read;
}

static tops_scalar default_empty(tops_reduction op, tops_dtype dtype)
{
    if (op == TOPS_MEAN || op == TOPS_MIN || op == TOPS_MAX)
        return dtype_is_complex(dtype)    ? complex_scalar(NAN, NAN)
               : dtype_is_floating(dtype) ? real_scalar(NAN)
                                          : integer_scalar(0);
    if (op == TOPS_LOGSUMEXP)
        return real_scalar(-INFINITY);
    return integer_scalar(seeks_position(op) ? NONE : op == TOPS_ALL);
}

static tops_status set_empty(reduce_segments_job *job, tops_scalar empty, tops_dtype dtype,
                             tops_error *err)
{
    TRY(scalar_check(empty, dtype, err));
    for (int column = 0; column < 2; column++) {
        bool is_imag = column == 1 && dtype_is_complex(dtype);
        union {
            uint64_t bits;
            uint32_t u32;
            uint16_t u16;
            float f32;
            double f64[2]; /* the compiler cannot see that dst_dtype is not complex */
        } element = {0};
        number_store(&element, job->dst_dtype, 0,
                     is_imag ? real_scalar(scalar_imag(empty)) : empty);
        job->empty[column] = element.bits;
    }
    return TOPS_OK;
}

/* Runs a job on x's rows through the ids and weights, if there are any. */
static tops_status run_gathered(const tops_tensor *x, reduce_segments_job job, fold_options options,
                                tops_error *err)
{
    OWNED tops_tensor *weights = NULL;
    if (options.weights)
        TRY(elements_as(options.weights, total_dtype(job.terms.dtype), &weights, err));
    job.terms.weights = weights ? weights->data : NULL;
    job.terms.ids = tensor_ids(options.ids);
    job.src_rows = options.ids ? x->shape.sizes[0] : 0;

    id_summary ids = {.first_outside = NONE};
    if (options.checks_ids && x->count == 0)
        TRY(ids_summarize(options.ids, 0, job.src_rows - 1, &ids, err));
    else if (options.checks_ids)
        job.first_bad = &ids.first_outside;
    if (ids.first_outside == NONE)
        TRY(x->on->backend->reduce_segments(x->on, &job, err));
    return ids.first_outside == NONE
               ? TOPS_OK
               : ids_out_of_range(options.ids, ids.first_outside, job.src_rows, err);
}

/* `shape` is that of the result. */
static tops_status fold(const tops_tensor *x, fold_layout layout, const tops_shape *shape,
                        tops_reduction op, fold_options options, tops_tensor **out, tops_error *err)
{
    REQUIRE_KNOWN(op, TOPS_ALL, "reduction");
    OWNED tops_tensor *read = NULL, *folded = NULL;
    TRY(elements_as(x, dtype_read(x->dtype, op), &read, err));
    if (op != TOPS_SUM && op != TOPS_MEAN)
        TRY(refuse_complex(read, err));
    tops_dtype dtype = dtype_given(read->dtype, op, options.keeps_dtype);
    TRY(tensor_new(x->on, dtype, shape, &folded, err));

    reduce_segments_job job = {.dst = folded->data,
                               .dst_dtype = dtype_component(dtype),
                               .terms = terms_of(read, layout),
                               .op = op};
    if (dtype == TOPS_BOOL)
        job.op = op == TOPS_MIN || op == TOPS_ALL ? TOPS_MIN : TOPS_MAX;
    TRY(set_empty(&job, options.empty ? *options.empty : default_empty(op, dtype), dtype, err));
    TRY(run_gathered(read, job, options, err));
    return GIVE(out, folded);
}

static tops_status refuse_empty_segments(const offsets *o, tops_dtype dtype, tops_error *err)
{
    OWNED tops_tensor *lengths = NULL;
    id_summary summary;
    TRY(offsets_lengths(o, o->bounds->dtype, &lengths, err));
    TRY(ids_summarize(lengths, 1, INT64_MAX, &summary, err));
    REQUIRE(summary.first_outside == NONE,
            "sequence %" PRId64 " is empty, and %s has no NaN; pass empty to give it a value",
            summary.first_outside, tops_dtype_name(dtype));
    return TOPS_OK;
}

tops_status fold_segments(const tops_tensor *x, const offsets *o, tops_reduction op,
                          fold_options options, tops_tensor **out, tops_error *err)
{
    bool gives_nan = !options.empty && (op == TOPS_MEAN || op == TOPS_MIN || op == TOPS_MAX);
    if (gives_nan && !dtype_is_floating(x->dtype))
        TRY(refuse_empty_segments(o, x->dtype, err));
    tops_shape shape = x->shape;
    shape.sizes[0] = o->count;
    fold_layout layout;
    TRY(layout_of_segments(x, o, &layout, err));
    return fold(x, layout, &shape, op, options, out, err);
}

tops_status fold_axes(const tops_tensor *x, int from, int to, tops_reduction op, tops_tensor **out,
                      tops_error *err)
{
    bool picks = op == TOPS_MIN || op == TOPS_MAX || seeks_position(op);
    for (int axis = from; picks && axis < to; axis++)
        REQUIRE(x->shape.sizes[axis] > 0, "there is nothing to choose from: axis %d of %s is empty",
                axis, shape_phrase(&x->shape).text);
    tops_shape shape;
    TRY(shape_splice(&x->shape, from, to, &(tops_shape){0}, &shape, err));
    return fold(x, (fold_layout){from, to, NULL, 0}, &shape, op, (fold_options){0}, out, err);
}

static tops_status scan(const tops_tensor *x, fold_layout layout, tops_scan op, tops_tensor **out,
                        tops_error *err)
{
    REQUIRE_KNOWN(op, TOPS_SOFTMAX, "scan");
    if (op == TOPS_SOFTMAX)
        TRY(refuse_complex(x, err));
    OWNED tops_tensor *read = NULL, *scanned = NULL;
    tops_reduction like = op == TOPS_SOFTMAX ? TOPS_LOGSUMEXP : TOPS_SUM;
    TRY(elements_as(x, dtype_read(x->dtype, like), &read, err));
    TRY(tensor_new(x->on, dtype_given(read->dtype, like, false), &x->shape, &scanned, err));
    TRY(RUN(x->on, scan_segments, .dst = scanned->data, .terms = terms_of(read, layout), .op = op));
    return GIVE(out, scanned);
}

tops_status scan_segments(const tops_tensor *x, const offsets *o, tops_scan op, tops_tensor **out,
                          tops_error *err)
{
    fold_layout layout;
    TRY(layout_of_segments(x, o, &layout, err));
    return scan(x, layout, op, out, err);
}

tops_status scan_axis(const tops_tensor *x, int axis, tops_scan op, tops_tensor **out,
                      tops_error *err)
{
    return scan(x, (fold_layout){axis, axis + 1, NULL, 0}, op, out, err);
}
