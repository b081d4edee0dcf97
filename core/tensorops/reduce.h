/* Reductions and scans, along an axis or within sequences. Include <tensorops.h>, not this file. */

/* Integer sums are int64 and wrap. The mean, norm and logsumexp of integers are float64. NaN is
 * both the least and the greatest, and of equal extremes the first is found. */
typedef enum {
    TOPS_SUM,
    TOPS_MEAN,
    TOPS_MIN,
    TOPS_MAX,
    TOPS_ARGMIN,
    TOPS_ARGMAX,
    TOPS_NORM, /* Euclidean */
    TOPS_LOGSUMEXP,
    TOPS_ANY,
    TOPS_ALL,
} tops_reduction;

typedef enum { TOPS_CUMSUM, TOPS_SOFTMAX } tops_scan;

/* ---- Along an axis, or with NULL over all the elements in row-major order ---- */

/* With `keep_axes`, each axis that is reduced stays, with a size of 1. */
tops_status tops_tensor_reduce(const tops_tensor *x, tops_reduction op, const int *axis,
                               bool keep_axes, tops_tensor **out, tops_error *err);
/* Divides the squared deviations by their number less `ddof`. */
tops_status tops_tensor_std(const tops_tensor *x, int64_t ddof, const int *axis, bool keep_axes,
                            tops_tensor **out, tops_error *err);
/* Without an axis, the result is a vector. */
tops_status tops_tensor_scan(const tops_tensor *x, tops_scan op, const int *axis, tops_tensor **out,
                             tops_error *err);
/* Each element less the one before it; for booleans, whether they differ. */
tops_status tops_tensor_diff(const tops_tensor *x, int axis, tops_tensor **out, tops_error *err);

/* ---- Within each sequence of a level, taken as one run of steps ---- */

/* Gives a row a sequence. An empty one gives `empty` or, if that is NULL, 0 as a sum or norm, -1 as
 * a position, -inf as a logsumexp, and as a mean, min or max NaN, which for integers is an error.
 */
tops_status tops_ragged_reduce(const tops_ragged *r, tops_reduction op, int level,
                               const tops_scalar *empty, tops_tensor **out, tops_error *err);
tops_status tops_ragged_scan(const tops_ragged *r, tops_scan op, int level, tops_ragged **out,
                             tops_error *err);

/* ---- By ids. `op` is the sum, mean, min or max. ---- */

/* Reduces the rows of `table` that each sequence names, each times its weight unless `weights`, a
 * vector with a number a step, is NULL. */
tops_status tops_ragged_lookup(const tops_ragged *ids, const tops_tensor *table,
                               const tops_tensor *weights, tops_reduction op, int level,
                               const tops_scalar *empty, tops_tensor **out, tops_error *err);

/* Sends each row of `values` to the row of the result that its id names. Rows that meet are reduced
 * or, if `op` is NULL, the last one stays. A row that no id names is `fill`. */
tops_status tops_tensor_scatter(const tops_tensor *values, const tops_tensor *ids, int64_t size,
                                const tops_reduction *op, const tops_scalar *fill,
                                tops_tensor **out, tops_error *err);
