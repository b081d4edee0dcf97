/* The columns of a sparse matrix, numbered again with the busiest first.
 *
 * A product with a vector fetches a line of the cache for each number that it reads. In a graph
 * with hubs most reads go to few numbers, which stay cached once they lie together. The entries
 * keep their order, so the sums keep their bits. */
#ifndef TOPS_OPS_SPARSE_HUBS_H
#define TOPS_OPS_SPARSE_HUBS_H

#include "ops/sparse.h"

struct hub_order {
    object header;
    tops_tensor *columns; /* those that have entries, in the new order */
    tops_tensor *ids;     /* each entry's place among them */
};

/* Call it once for each product of s and a vector, with the column of each entry. It gives an order
 * that s keeps, or NULL. Finding one costs several products, so that is left until the second. */
tops_status sparse_hub_order(const tops_sparse *s, const tops_tensor *ids, const hub_order **out,
                             tops_error *err);

#endif
