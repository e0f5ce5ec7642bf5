/* The table of crossovers: a line for each family of cases. */
#ifndef RESLA_PERF_CROSSOVER_REPORT_H
#define RESLA_PERF_CROSSOVER_REPORT_H

#include "perf/crossover_point.h"
#include <stdio.h>

void crossover_report_header(FILE *to, const char *card);

/* For at least one point, in rising order of size. */
void crossover_report_family(FILE *to, const char *name, const crossover_point *points, int count);

#endif
