/* exp, log, log1p and tanh without branches or calls, so that loops over them vectorise and every
 * set of vector instructions gives the same bits. They err by at most 3 in the last place. */
#ifndef TOPS_CPU_FUNCTIONS_H
#define TOPS_CPU_FUNCTIONS_H

#include "cpu/simd.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* The series of (e^r - 1 - r) / r^2 in r, and of (2 atanh(s) / s - 2) / s^2 in s^2. */
static const double EXP_SERIES[] = {1. / 2,       1. / 6,        1. / 24,        1. / 120,
                                    1. / 720,     1. / 5040,     1. / 40320,     1. / 362880,
                                    1. / 3628800, 1. / 39916800, 1. / 479001600, 1. / 6227020800};
static const double LOG_SERIES[] = {2. / 3,  2. / 5,  2. / 7,  2. / 9,  2. / 11,
                                    2. / 13, 2. / 15, 2. / 17, 2. / 19, 2. / 21};

#define REAL float
#define BITS uint32_t
#define NAMED(name) float_##name
#define BY_PRECISION(for_float, for_double) (for_float)
#include "cpu/functions_of_real.h"

#define REAL double
#define BITS uint64_t
#define NAMED(name) double_##name
#define BY_PRECISION(for_float, for_double) (for_double)
#include "cpu/functions_of_real.h"

#endif
