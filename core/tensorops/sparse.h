/* Sparse tensors, always sorted and without repeats. Include <tensorops.h>, not this file. */

typedef struct tops_sparse tops_sparse;

typedef enum { TOPS_COO, TOPS_CSR } tops_sparse_format;

typedef enum {
    TOPS_DUPLICATES_SUM,
    TOPS_DUPLICATES_MIN,
    TOPS_DUPLICATES_MAX,
    TOPS_DUPLICATES_LAST,
    TOPS_DUPLICATES_ERROR,
} tops_duplicates;

/* All zeros gives the defaults. */
typedef struct {
    tops_duplicates duplicates;
    int base; /* what the given ids count from: 0 or 1 */
    tops_index_dtype index_dtype;
} tops_sparse_options;

/* ---- Make. Entries may come in any order. A NULL shape is the least that holds them. ---- */

/* indices is [sparse_dim, nnz] and values [nnz, dense axes...]. */
tops_status tops_sparse_coo(const tops_tensor *indices, const tops_tensor *values,
                            const tops_shape *shape, const tops_sparse_options *options,
                            tops_sparse **out, tops_error *err);

/* For a shape [B, rows, columns], crows is [B, rows + 1] or that flattened. The shape is needed. */
tops_status tops_sparse_csr(const tops_tensor *crows, const tops_tensor *cols,
                            const tops_tensor *values, const tops_shape *shape,
                            const tops_sparse_options *options, tops_sparse **out, tops_error *err);

/* A CSR matrix. NULL values are float64 ones. */
tops_status tops_sparse_from_edges(const tops_tensor *rows, const tops_tensor *cols,
                                   const tops_tensor *values, const tops_shape *shape,
                                   const tops_sparse_options *options, tops_sparse **out,
                                   tops_error *err);

/* A square CSR matrix with the vector on its diagonal. */
tops_status tops_sparse_diag(const tops_tensor *diagonal, tops_index_dtype index_dtype,
                             tops_sparse **out, tops_error *err);

tops_status tops_sparse_with_values(const tops_sparse *s, const tops_tensor *values,
                                    tops_sparse **out, tops_error *err);
tops_status tops_sparse_to(const tops_sparse *s, tops_device device, tops_sparse **out,
                           tops_error *err);

/* ---- Convert ---- */

tops_status tops_tensor_to_coo(const tops_tensor *x, int sparse_dim, tops_index_dtype index_dtype,
                               tops_sparse **out, tops_error *err);
tops_status tops_tensor_to_csr(const tops_tensor *x, tops_index_dtype index_dtype,
                               tops_sparse **out, tops_error *err);
tops_status tops_sparse_to_coo(const tops_sparse *s, tops_index_dtype index_dtype,
                               tops_sparse **out, tops_error *err);
tops_status tops_sparse_to_csr(const tops_sparse *s, tops_index_dtype index_dtype,
                               tops_sparse **out, tops_error *err);
tops_status tops_sparse_to_dense(const tops_sparse *s, tops_tensor **out, tops_error *err);

/* A sequence a row; a batch of matrices gives two levels. */
tops_status tops_sparse_to_ragged(const tops_sparse *s, tops_ragged **cols, tops_ragged **values,
                                  tops_error *err);

/* ---- Look ---- */

tops_sparse_format tops_sparse_get_format(const tops_sparse *s);
const tops_shape *tops_sparse_shape(const tops_sparse *s);
int64_t tops_sparse_nnz(const tops_sparse *s);
const tops_tensor *tops_sparse_values(const tops_sparse *s);

/* The first fails for CSR, the others for COO. */
tops_status tops_sparse_indices(const tops_sparse *s, tops_tensor **out, tops_error *err);
tops_status tops_sparse_crows(const tops_sparse *s, tops_tensor **out, tops_error *err);
tops_status tops_sparse_cols(const tops_sparse *s, tops_tensor **out, tops_error *err);
