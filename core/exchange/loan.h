/* Tensors over another library's memory. */
#ifndef TOPS_EXCHANGE_LOAN_H
#define TOPS_EXCHANGE_LOAN_H

#include "exchange/handback.h"
#include "tensor.h"

/* The base of every tensor that shares the lender's memory. */
typedef struct {
    tops_tensor base;
    handback *ending;
} loan;

/* The lender gets nothing back until the caller has armed `ending`. */
tops_status loan_new(processor *on, bool read_only, int64_t bytes, loan **out, tops_error *err);

typedef struct {
    tops_dtype dtype; /* for uint16, uint32 and uint64, the signed dtype of the same size */
    bool is_unsigned; /* of those three only */
} foreign_type;

/* The lender's elements from `first`, at `strides` that count elements, or row-major if those are
 * NULL. They are shared if a tensor can hold them as they lie. */
tops_status loan_tensor(const loan *from, const void *first, foreign_type type,
                        const tops_shape *shape, const int64_t *strides, tops_tensor **out,
                        tops_error *err);

/* What may be handed out for x: itself, unless a write could harm a structure, or a lender while
 * the consumer does not heed "read-only". */
tops_status loan_offer(const tops_tensor *x, bool heeds_read_only, tops_tensor **out,
                       tops_error *err);

#endif
