/* Hermitian eigenproblems on the host, through LAPACKE. */
#ifndef RESLA_HOST_FALLBACK_EIGH_HOST_EIGH_H
#define RESLA_HOST_FALLBACK_EIGH_HOST_EIGH_H

#include "host_fallback/batch.h"
#include "host_fallback/eigh/drivers.h"

typedef struct host_eigh_plan {
    eigh_shape shape;
    eigh_drivers drivers; /* zeroed if A is empty */
    thread_partition partition;
} host_eigh_plan;

/* These are as host_svd_plan and host_svd_execute. The batch may be shorter than the planned one, and v may
 * be a. */
resla_status host_eigh_plan_init(host_eigh_plan *plan, const eigh_shape *shape, message *error);
status_word host_eigh_execute(const host_eigh_plan *plan, const eigh_operands *x, void *workspace,
                              _Atomic int64_t *retries);

#endif
