/* Products of a sparse matrix and a dense one. Include <tensorops.h>, not this file. */

/* The shapes and dtypes are as for tops_tensor_matmul, where s has 2 axes, or 3 for a batch, and
 * none is dense. Only the stored entries take part. */
tops_status tops_sparse_matmul_dense(const tops_sparse *s, const tops_tensor *x, tops_tensor **out,
                                     tops_error *err);
/* This transposes s first. */
tops_status tops_tensor_matmul_sparse(const tops_tensor *x, const tops_sparse *s, tops_tensor **out,
                                      tops_error *err);
