/* What the ops of the SVD, eigh and QR tell the pipeline alike, from either back end's plan. */
#ifndef RESLA_API_BACKENDS_H
#define RESLA_API_BACKENDS_H

#include "api/pipeline/op.h"
#include "host_fallback/batch.h"
#include "solver/solver.h"

#define LAPACK_METHOD "lapack"

/* For an op that has no other method on the host. */
resla_status require_lapack(const problem *p, requirements *needs);

void require_threads(const thread_partition *partition, requirements *needs);
void require_solver(const solver_plan *plan, requirements *needs);

/* These give the method and why it was chosen. */
void describe_on_host(const problem *p, const char *method, const char *driver, message *to);
void describe_on_gpu(const solver_plan *plan, message *to);

/* Follows them for a method that is always silent and bounded. */
void describe_promises(const problem *p, message *to);

/* Counts matrices that needed a second LAPACK driver. */
void count_lapack_retries(device *gpu, int64_t retries);

#endif
