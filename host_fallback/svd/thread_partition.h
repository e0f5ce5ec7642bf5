/* Whether and how to spread a batch over threads. */
#ifndef RESLA_HOST_FALLBACK_SVD_THREAD_PARTITION_H
#define RESLA_HOST_FALLBACK_SVD_THREAD_PARTITION_H

#include "host_fallback/batch.h"
#include "host_fallback/svd/drivers.h"

/* May reorder the plan's drivers. */
thread_partition partition_choose(driver_plan *plan, int64_t batch);

#endif
