/* QR factorisations on the host, through LAPACKE. */
#ifndef RESLA_HOST_FALLBACK_QR_HOST_QR_H
#define RESLA_HOST_FALLBACK_QR_HOST_QR_H

#include "host_fallback/batch.h"
#include "solver/common/qr_problem.h"

typedef struct host_qr_plan {
    qr_shape shape;
    int64_t lwork; /* in elements */
    thread_partition partition;
} host_qr_plan;

/* These are as host_svd_plan and host_svd_execute. The batch may be shorter than the planned one. */
resla_status host_qr_plan_init(host_qr_plan *plan, const qr_shape *shape, message *error);
status_word host_qr_execute(const host_qr_plan *plan, const qr_operands *x, void *workspace);

#endif
