/* Finding and opening devices. */
#ifndef TOPS_PROCESSOR_H
#define TOPS_PROCESSOR_H

#include "backend.h"

enum { MAX_CUDA_DEVICES = 64 };

processor *processor_cpu(void);

/* Opens the device on first use, loading the CUDA library if it is the first of its kind. */
tops_status processor_get(tops_device device, processor **out, tops_error *err);

#endif
