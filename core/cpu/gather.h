/* gather_rows, for kernels that are already running on a thread of their own. */
#ifndef TOPS_CPU_GATHER_H
#define TOPS_CPU_GATHER_H

#include "primitives/moves.h"

/* For a job with bytes in its rows. It only lowers `first_bad`, which starts as NONE. */
void gather_here(const gather_rows_job *job);

#endif
