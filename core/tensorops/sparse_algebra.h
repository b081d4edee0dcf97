/* The algebra of sparse tensors, apart from their matrix products. Include <tensorops.h>, not this
 * file.
 *
 * The last two sparse axes are the rows and the columns, and any before them are batches. A sparse
 * result has the format of the first operand, and ids as wide as any operand's, or wider if it
 * must. Only tops_sparse_prune drops a stored zero. */

/* `axes` is as for tops_tensor_transpose, but keeps the sparse axes before the dense ones. NULL
 * swaps the rows and the columns. */
tops_status tops_sparse_transpose(const tops_sparse *s, const int *axes, int axis_count,
                                  tops_sparse **out, tops_error *err);

/* ---- Each element. Dtypes promote as for tops_tensor_map. ---- */

/* Adds or subtracts, in the cells that either stores; or multiplies, in those that both do. */
tops_status tops_sparse_combine(tops_op op, const tops_sparse *a, const tops_sparse *b,
                                tops_sparse **out, tops_error *err);

/* Multiplies or divides the stored values by a number, or by a tensor that broadcasts to s. */
tops_status tops_sparse_map(tops_op op, const tops_sparse *s, const tops_operand *operand,
                            tops_sparse **out, tops_error *err);

/* Multiplies each row and each column by its factor. Either may be NULL, a vector for all the
 * batches, or a tensor with a vector for each. */
tops_status tops_sparse_scale(const tops_sparse *s, const tops_operand *rows,
                              const tops_operand *cols, tops_sparse **out, tops_error *err);

/* ---- To dense results ---- */

/* As tops_tensor_reduce with TOPS_SUM. */
tops_status tops_sparse_sum(const tops_sparse *s, const int *axis, bool keep_axes,
                            tops_tensor **out, tops_error *err);

/* The cells whose column is their row plus `offset`, as [batches..., length, dense axes...]. */
tops_status tops_sparse_diagonal(const tops_sparse *s, int64_t offset, tops_tensor **out,
                                 tops_error *err);

/* ---- Among the stored entries along a sparse axis, or with NULL within each row ---- */

tops_status tops_sparse_softmax(const tops_sparse *s, const int *axis, tops_sparse **out,
                                tops_error *err);

/* Keeps the first k of a descending sort, each in its cell. There must be no dense axes. */
tops_status tops_sparse_topk(const tops_sparse *s, int64_t k, const int *axis, tops_sparse **out,
                             tops_error *err);

/* ---- Choose ---- */

/* Drops each entry whose numbers all have a magnitude of at most `threshold`. NaN stays. */
tops_status tops_sparse_prune(const tops_sparse *s, double threshold, tops_sparse **out,
                              tops_error *err);

/* `ids` is a vector, in which ids may repeat. */
tops_status tops_sparse_take(const tops_sparse *s, const tops_tensor *ids, int axis,
                             tops_sparse **out, tops_error *err);

/* A range of the first axis, which shares the values. */
tops_status tops_sparse_rows(const tops_sparse *s, int64_t start, int64_t stop, tops_sparse **out,
                             tops_error *err);

/* ---- Join parts of one dtype. Along a dense axis, a slice that a part lacks is zeros. ---- */

tops_status tops_sparse_concat(const tops_sparse *const *parts, int64_t count, int axis,
                               tops_sparse **out, tops_error *err);

/* A result with more axes than CSR can have is COO. */
tops_status tops_sparse_stack(const tops_sparse *const *parts, int64_t count, int axis,
                              tops_sparse **out, tops_error *err);

/* Each part begins at the row and the column where the one before it ends. */
tops_status tops_sparse_block_diag(const tops_sparse *const *parts, int64_t count,
                                   tops_sparse **out, tops_error *err);
