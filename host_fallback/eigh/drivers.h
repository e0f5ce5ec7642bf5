/* LAPACK's Hermitian eigensolvers behind one signature for the four types, and the limits of their integers.
 */
#ifndef RESLA_HOST_FALLBACK_EIGH_DRIVERS_H
#define RESLA_HOST_FALLBACK_EIGH_DRIVERS_H

#include "runtime/base/error.h"
#include "runtime/base/layout.h"
#include "solver/common/eigh_problem.h"

typedef enum eigh_driver { DRIVER_SYEVD, DRIVER_SYEV, DRIVER_SBEV } eigh_driver;

/* A problem with n >= 1. */
typedef struct eigh_drivers {
    resla_dtype dtype;
    char job; /* 'N', values only; 'V', with vectors */
    int64_t n;
    eigh_driver order[2]; /* in which to try them */
    int count;
    int64_t lwork, lrwork, liwork; /* in elements; enough for each */
} eigh_drivers;

/* Packed and column-major. */
typedef struct eigh_arrays {
    resla_matrix a, w;
    resla_matrix v; /* may be a */
    void *work, *rwork, *iwork;
} eigh_arrays;

/* Fails if no driver can take the problem. */
resla_status eigh_drivers_init(eigh_drivers *drivers, const eigh_shape *shape, message *error);

/* These two are of the first to be tried. */
bool eigh_stays_on_one_thread(const eigh_drivers *drivers);
const char *eigh_driver_name(const eigh_drivers *drivers);

eigh_arrays eigh_arrays_take(const eigh_drivers *drivers, workspace_layout *from);

/* Destroys the lower triangle of a, which must be finite, and returns whether the driver converged. */
bool eigh_driver_run(eigh_driver which, const eigh_drivers *drivers, const eigh_arrays *x);

#endif
