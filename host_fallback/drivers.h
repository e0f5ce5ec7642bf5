/* LAPACK's two SVD drivers behind one signature for the four types, and the limits of their integers. */
#ifndef RESLA_HOST_FALLBACK_DRIVERS_H
#define RESLA_HOST_FALLBACK_DRIVERS_H

#include "runtime/error.h"
#include <stdbool.h>

/* A problem with m >= n >= 1. */
typedef struct driver_plan {
    resla_dtype dtype;
    char job; /* 'N', values only; 'S', thin factors; 'A', full factors */
    int64_t m, n;
    bool gesdd, gesvd;             /* which drivers can take it */
    int64_t lwork, lrwork, liwork; /* in elements; enough for each driver that can */
} driver_plan;

/* Packed and column-major. */
typedef struct driver_arrays {
    void *a, *u, *s, *vh;
    void *work, *rwork, *iwork;
} driver_arrays;

/* Fails if neither driver can take the problem. */
resla_status driver_plan_init(driver_plan *plan, resla_dtype dtype, char job, int64_t m, int64_t n,
                              message *error);

/* Both destroy `a`, which must be finite, and return whether they converged. */
bool driver_gesdd(const driver_plan *plan, const driver_arrays *arrays);
bool driver_gesvd(const driver_plan *plan, const driver_arrays *arrays);

#endif
