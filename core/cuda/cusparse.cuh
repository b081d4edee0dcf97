/* Sparse times dense by cuSPARSE, with the algorithms whose results repeat. */
#pragma once

#include "cuda/runtime.cuh"

/* Whether the job is a product within cuSPARSE's limits. */
bool suits_cusparse(const reduce_segments_job &job);

tops_status multiply_by_cusparse(processor *on, const reduce_segments_job &job, tops_error *err);
