/* Who last solved with each gesvdjInfo and syevjInfo, and so must answer its getters. */
#ifndef RESLA_API_CUSOLVER_RECORDS_H
#define RESLA_API_CUSOLVER_RECORDS_H

#include <stdbool.h>

/* For so many of those objects at once, each card keeps a jacobi_report. */
enum { MAX_RECORDS = 4096, NO_RECORD = -1 };

typedef struct jacobi_report {
    double residual;
    int sweeps;
} jacobi_report;

/* Notes that Resla solves with `params`, and returns its record's number, or NO_RECORD if all are taken. */
int record_claim(const void *params, bool is_batched);

/* NO_RECORD unless Resla made the last solve. */
int record_find(const void *params, bool *is_batched);

void record_release(const void *params);

#endif
