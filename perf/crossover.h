/* The sizes from which a GPU repays the trip for data on the host, beside what the auto back end chooses. */
#ifndef RESLA_PERF_CROSSOVER_H
#define RESLA_PERF_CROSSOVER_H

#include <stdbool.h>
#include <stddef.h>

/* Runs the families whose names contain a filter, or all if there is none. Returns the exit status. */
int crossover_run(char *const *filters, size_t count, bool tsv);

#endif
