#include "perf/platform.h"

const platform *cuda_platform(void)
{
    return NULL;
}
