#include "api/cli/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* Infinity if the file is absent or says "max". */
static double cgroup_limit(const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return INFINITY;
    char line[32];
    const double limit = fgets(line, sizeof line, file) ? strtod(line, NULL) : 0;
    fclose(file);
    return limit > 0 ? limit : INFINITY;
}

bool memory_holds(double bytes, int processes, failure *why)
{
    double limit = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    limit = fmin(limit, cgroup_limit("/sys/fs/cgroup/memory.max"));
    limit = fmin(limit, cgroup_limit("/sys/fs/cgroup/memory/memory.limit_in_bytes"));
    struct rlimit address_space;
    if (getrlimit(RLIMIT_AS, &address_space) == 0)
        limit = fmin(limit, (double)address_space.rlim_cur * processes);
    bytes *= processes;
    return bytes <= limit || REFUSE(why, "at least %.2f GiB of memory, and the limit here is %.2f GiB",
                                    bytes / 0x1p30, limit / 0x1p30);
}
