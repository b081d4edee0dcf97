/* The folds that are products of a sparse matrix and a dense one, which have kernels of their own.
 */
#ifndef TOPS_PRIMITIVES_PRODUCTS_H
#define TOPS_PRIMITIVES_PRODUCTS_H

#include "primitives/folds.h"

/* Whether the job is a weighted sum through trusted ids, in float32 or float64, and 0 if empty. */
PORTABLE bool is_float_product(const reduce_segments_job *job)
{
    const fold_terms *terms = &job->terms;
    return job->op == TOPS_SUM && (terms->dtype == TOPS_FLOAT32 || terms->dtype == TOPS_FLOAT64) &&
           terms->of.bounds.data && terms->ids.data && !job->first_bad && terms->weights &&
           (job->empty[0] | job->empty[1]) == 0;
}

#endif
