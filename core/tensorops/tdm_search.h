/* Beam search in a retrieval index. Include <tensorops.h>, not this file.
 *
 * A search scores a layer's nodes, and goes on to the children of the `beam` best inner ones. Of
 * all the leaves that it scores, it gives the k best: int64 items and their scores, both
 * [queries, k] and filled with -1 and -inf. NaN is the worst score, and ties go to the lower id. */

typedef struct {
    int64_t k, beam;
    const tops_ragged *exclude; /* the items that each query must not find, or NULL */
} tops_search_options;

/* By the inner product of each row of `queries` with the nodes' vectors, in their dtype. */
tops_status tops_tree_index_search(const tops_tree_index *index, const tops_tensor *queries,
                                   const tops_search_options *options, tops_tensor **items,
                                   tops_tensor **scores, tops_error *err);

/* ---- By the caller's own scores. A descent is a search that has reached some layer. ---- */

typedef struct tops_descent tops_descent;

tops_status tops_descent_start(const tops_tree_index *index, int64_t queries,
                               const tops_search_options *options, tops_descent **out,
                               tops_error *err);
/* The nodes to score, as int64 [queries, C] with 0 for none; NULL below the last layer. */
const tops_tensor *tops_descent_nodes(const tops_descent *descent);
/* The descent at the next layer, given a score for each of the nodes. */
tops_status tops_descent_step(const tops_descent *descent, const tops_tensor *scores,
                              tops_descent **out, tops_error *err);
/* The best of the leaves that have been scored. */
tops_status tops_descent_results(const tops_descent *descent, tops_tensor **items,
                                 tops_tensor **scores, tops_error *err);
