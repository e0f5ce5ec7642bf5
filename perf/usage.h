/* The text of --help. The first part also answers a bad command line. */
#ifndef RESLA_PERF_USAGE_H
#define RESLA_PERF_USAGE_H

#include <stdio.h>

void usage_print(FILE *to);
void usage_print_notes(FILE *to);

#endif
