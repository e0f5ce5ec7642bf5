/* What eigh and qr share: they are plain.h's functions with a plan, a workspace and drivers for peers. */
#ifndef RESLA_PERF_OPS_FACTOR_CASE_H
#define RESLA_PERF_OPS_FACTOR_CASE_H

#include "perf/ops/factor_accuracy.h"
#include "perf/ops/plain.h"
#include "perf/peers/drivers.h"

/* A job's state. */
typedef struct planned_factors {
    operands x;
    void *plan;
} planned_factors;

/* take_input_mark's, or the name of one of `methods`, which NULL ends. */
bool take_factor_mark(const char **text, perf_case *c, const char *const *methods);

/* The case's, or else that of --method. */
const char *factor_method(const job *j);

bool factor_can_be_quick(const perf_case *c);
double factor_host_bytes(const perf_case *c);
void factor_peers(row *r, const bench *b);

/* The fields of an `op`, given those of its plain_function. */
#define PLANNED_FACTORS(...)                                                                                 \
    .function = &(const plain_function){__VA_ARGS__}, .bytes = plain_bytes,                                  \
    .state_size = sizeof(planned_factors), .run = plain_run, .judge = plain_judge,                           \
    .can_be_quick = factor_can_be_quick, .host_bytes = factor_host_bytes, .floor = plain_floor,              \
    .peers = factor_peers

#endif
