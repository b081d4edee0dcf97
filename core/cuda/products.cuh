/* The folds that are products of a sparse matrix and a dense one. */
#pragma once

#include "cuda/stretches.cuh"
#include "primitives/products.h"

/* From this width on, a product gains from more threads with fewer loads each, and longer walks. */
constexpr int64_t WIDE_ROW = 64;

/* Folds the pieces of a job that is_float_product. `heads` and `tails` have a row for each stretch,
 * for its pieces of the segments that began earlier and that end later. */
tops_status multiply_pieces(processor *on, const reduce_segments_job &job,
                            const stretch_table &table, void *heads, void *tails, tops_error *err);
