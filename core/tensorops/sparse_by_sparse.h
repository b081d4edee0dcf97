/* Products whose results are sparse. Include <tensorops.h>, not this file.
 *
 * A sparse operand has 2 axes, or 3 for a batch, and none is dense. The dtype is that which
 * tops_tensor_matmul gives for the two factors, and the format is that of s. */

/* s x t, with an entry wherever stored entries meet, even if their products add up to 0. One
 * matrix, or a batch of one, goes with each matrix of the other factor. */
tops_status tops_sparse_matmul_sparse(const tops_sparse *s, const tops_sparse *t, tops_sparse **out,
                                      tops_error *err);

/* a x b at the entries of s, whose values play no part. Each factor is one matrix, or has one for
 * each of s. */
tops_status tops_sparse_sampled_matmul(const tops_sparse *s, const tops_tensor *a,
                                       const tops_tensor *b, tops_sparse **out, tops_error *err);
