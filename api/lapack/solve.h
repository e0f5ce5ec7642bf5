/* A valid call, solved by svd_compute, svd_lstsq or eigh_compute. */
#ifndef RESLA_API_LAPACK_SOLVE_H
#define RESLA_API_LAPACK_SOLVE_H

#include "api/lapack/call.h"

/* On failure A and B are unchanged. With `gpu_only`, it fails where it would have used the host. `place` is
 * where the context's own counters say that the work was done. Exported for libresla_lapack alone. */
RESLA_API resla_status resla_lapack_solve(const lapack_call *call, bool gpu_only, const char **place,
                                          message *error);

#endif
