/* A short cut for sort_pairs. The entries of two sparse tensors, one after the other, take it. */
#ifndef TOPS_CPU_MERGE_H
#define TOPS_CPU_MERGE_H

#include "primitives/ids.h"

/* Does the job, if its keys fall at most once, and gives whether they do. */
bool merge_two_runs(const sort_pairs_job *job);

#endif
