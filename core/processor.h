/* Finding and opening devices. */
#ifndef TOPS_PROCESSOR_H
#define TOPS_PROCESSOR_H

#include "backend.h"

enum { MAX_CUDA_DEVICES = 64 };

processor *processor_cpu(void);

/* Opens the device on first use, loading the CUDA library if it is the first of its kind. */
tops_status processor_get(tops_device device, processor **out, tops_error *err);

/* Fails if the system cannot spare a large block of the CPU's memory. It would grant the block all
 * the same, and end the process when the pages were touched. */
tops_status processor_check_available(const processor *on, int64_t bytes, tops_error *err);

#endif
