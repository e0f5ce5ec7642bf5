/* A benchmark case, named op-BATCHxROWSxCOLS-type[-marks]. */
#ifndef RESLA_PERF_CASE_H
#define RESLA_PERF_CASE_H

#include <resla/types.h>
#include <stdbool.h>

typedef enum case_input { CASE_NORMAL, CASE_RAMP, CASE_GRADED } case_input;

typedef struct perf_case {
    const char *name;
    resla_dtype dtype;
    int64_t batch, rows, cols;
    case_input input;
    bool full_u;
} perf_case;

/* The cases that run by default. NULL ends the list. */
extern const char *const standard_cases[];

/* False if `name` is not well formed. The case borrows it. */
bool case_parse(const char *name, perf_case *parsed);

int64_t case_k(const perf_case *c);
int64_t case_u_cols(const perf_case *c);

/* Of the input and all outputs together. */
double case_bytes(const perf_case *c);

#endif
