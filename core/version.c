#include "tensorops.h"

const char *tops_version(void)
{
    return TOPS_VERSION;
}
