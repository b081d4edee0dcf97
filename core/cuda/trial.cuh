/* TEMP: TENSOROPS_SPMV and TENSOROPS_SPMM choose how a product is worked out, at each call. */
#pragma once

#include <cstdlib>
#include <cstring>

/* ours1 (the default), ours2, ours3, general, cusparse or cusparse-kept. */
inline bool trial_is(int64_t width, const char *choice)
{
    const char *chosen = getenv(width == 1 ? "TENSOROPS_SPMV" : "TENSOROPS_SPMM");
    return strcmp(chosen ? chosen : "ours1", choice) == 0;
}
