/* The SVD on the host, through LAPACKE. */
#ifndef RESLA_HOST_FALLBACK_SVD_HOST_SVD_H
#define RESLA_HOST_FALLBACK_SVD_HOST_SVD_H

#include "host_fallback/svd/drivers.h"
#include "host_fallback/svd/randomized.h"
#include "host_fallback/svd/thread_partition.h"
#include "runtime/base/error.h"
#include "solver/common/svd_problem.h"
#include "solver/common/truncation.h"

typedef struct host_plan {
    svd_shape shape;
    thread_partition partition;
    size_t workspace_size;  /* a share for each thread */
    const char *driver;     /* the LAPACK driver that is tried first: "gesdd" or "gesvd" */
    driver_plan tall;       /* for A, or for its transpose if it is wide; zeroed if A is empty */
    randomized_plan sketch; /* instead of that, if its m is not zero */
    const bool *mask;       /* if not NULL, the matrices to solve */
} host_plan;

/* Fails, naming the limit, on a shape that LAPACK's integers cannot express. `sketch` is NULL, or the options
 * for the randomized method. */
resla_status host_svd_plan(host_plan *plan, const svd_shape *shape, const svd_options *sketch,
                           message *error);

/* Solves every matrix, whatever becomes of its neighbours. `workspace` is aligned to 16 bytes. Adds to
 * `retries` the matrices that needed a second driver. */
status_word host_svd_execute(const host_plan *plan, const truncation *rules, const svd_operands *operands,
                             void *workspace, _Atomic int64_t *retries);

#endif
