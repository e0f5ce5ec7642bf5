/* Linux grants allocations that it cannot back, and kills the process when they are used. The program
 * therefore compares its needs with the memory there is before it allocates. */
#ifndef RESLA_CLI_MEMORY_H
#define RESLA_CLI_MEMORY_H

#include "api/cli/failure.h"

/* Whether so many processes can have `bytes` each, within physical memory, the container's limit and
 * ulimit -v. */
bool memory_holds(double bytes, int processes, failure *why);

#endif
