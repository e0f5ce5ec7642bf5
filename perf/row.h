/* One row of results, and the two steps that fill it in. */
#ifndef RESLA_PERF_ROW_H
#define RESLA_PERF_ROW_H

#include "perf/accuracy.h"
#include <resla/counts.h>

typedef struct row {
    perf_case problem;
    resla_matrix input; /* on the host, from row_time until row_release */

    char method[32];
    double seconds;
    const char *peer; /* NULL if none was timed */
    double peer_seconds;
    bool counted;
    resla_counts transfers;
    accuracy accuracy;
} row;

/* Generates the input and times Resla. RESLA_ERROR_MEMORY, here and below: the case does not fit. */
resla_status row_time(row *r, const bench *b);
resla_status row_time_peer(row *r, const bench *b);

/* Counts the transfers of a warm call, and measures its error. */
resla_status row_check(row *r, const bench *b);
void row_release(row *r);

#endif
