/* The public C interface of tensorops.
 *
 * Values are opaque, counted handles. A function that can fail returns a status, fills the caller's
 * tops_error, and leaves its inputs and its `out` arguments as they were. A handle written to an
 * `out` argument is the caller's to release; any other handle that a function returns is borrowed
 * from the value that it came from. Positions, axes, levels and ids count from 0, and a negative
 * axis counts from the last. Any thread may call any function.
 */
#ifndef TENSOROPS_H
#define TENSOROPS_H

/* Defined when the header is turned into declarations for a foreign function interface. */
#ifndef TOPS_DECLARATIONS_ONLY
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#pragma GCC visibility push(default)
#endif

#ifdef __cplusplus
extern "C" {
#endif

#include "tensorops/base.h"

#include "tensorops/tensor.h"

#include "tensorops/ragged.h"

#include "tensorops/batches.h"
#include "tensorops/elementwise.h"
#include "tensorops/reduce.h"
#include "tensorops/sparse.h"
#include "tensorops/sparse_by_sparse.h"
#include "tensorops/sparse_products.h"
#include "tensorops/tdm.h"
#include "tensorops/tdm_search.h"
#include "tensorops/text.h"

#include "tensorops/forest.h"

#include "tensorops/files.h"
#include "tensorops/order.h"
#include "tensorops/sparse_algebra.h"
#include "tensorops/tables.h"

#include "tensorops/exchange.h"

#ifdef __cplusplus
}
#endif

#ifndef TOPS_DECLARATIONS_ONLY
#pragma GCC visibility pop
#endif

#endif
