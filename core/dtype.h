/* Facts about dtypes, and single numbers of them. */
#ifndef TOPS_DTYPE_H
#define TOPS_DTYPE_H

#include "error.h"

tops_status dtype_check(tops_dtype dtype, tops_error *err);

bool dtype_is_complex(tops_dtype dtype);
/* Real or complex. */
bool dtype_is_floating(tops_dtype dtype);
/* A complex number is two numbers of a real dtype; any other is one of its own. */
tops_dtype dtype_component(tops_dtype dtype);
int dtype_components(tops_dtype dtype);
/* The significant bits of a floating dtype. */
int dtype_precision(tops_dtype dtype);
/* The dtype of arithmetic on the two, as in PyTorch. */
tops_dtype dtype_promote(tops_dtype a, tops_dtype b);

/* int32 or int64, for offsets and ids up to `largest`. */
tops_dtype dtype_for_ids(int64_t largest);
/* The same, unless one was asked for. */
tops_status dtype_for_index(tops_index_dtype asked, int64_t largest, tops_dtype *dtype,
                            tops_error *err);
/* What to ask for so that ids stay as wide as these, or widen if they must. */
tops_index_dtype index_dtype_of(tops_dtype ids);

phrase scalar_phrase(tops_scalar value);
/* Fails, naming the value, unless the dtype holds it. */
tops_status scalar_check(tops_scalar value, tops_dtype dtype, tops_error *err);

#endif
