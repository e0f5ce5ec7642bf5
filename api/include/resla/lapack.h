/* libresla_lapack defines LAPACK's gesvd_, gesdd_, gelsd_ and syevd_ or heevd_, in the four types. Programs
 * declare those as they always have; only this one function is new, and it is in that library, not in
 * libresla.
 *
 * Workspace. The least lengths are checked as LAPACK checks them, although Resla does not use the arrays. A
 * query gives enough for whoever may solve the call. Where LAPACK's own workspace would not fit its integers,
 * Resla takes the call and asks for one element of each array.
 *
 * Overflow. A singular value or an eigenvalue that overflows is infinite, with INFO = 0. A fit in which a
 * value overflows goes to the system's LAPACK.
 *
 * NaN and Inf. A job for values alone goes to the system's LAPACK under every setting, since it returns from
 * those; if all of its values are finite, they are replaced with NaN. So does a fit whose A is finite and
 * whose B is not, with its results as they are. syevd and heevd look only at the triangle that UPLO names.
 *
 * gelsd. An RCOND outside (0, 1) means the unit roundoff. If M > N, row N + 1 of B gets the length of each
 * residual, at any rank but zero, and the rows below it get zeros.
 *
 * Threads and processes. Each call borrows a context from a pool and runs on its thread's own stream. A
 * context keeps its device workspace, unless the call's matrices exceeded 64 MiB. A forked child cannot use
 * CUDA if its parent has, so it gets the system's LAPACK.
 *
 * The program's own use of CUDA. A call runs on the thread's current device, in its primary context, and
 * leaves the current driver context as it was. The arrays may be managed memory of that device. The program
 * may call cudaDeviceReset between calls, but not during one. The pool then abandons its contexts on that
 * card, without freeing their host memory, and makes new ones.
 *
 * Loading. The library replaces nothing else, and loads the rest of Resla, through libresla_lapack_solver.so
 * in the same folder, only when a call needs it. */
#ifndef RESLA_LAPACK_H
#define RESLA_LAPACK_H

#include <resla/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Why this thread's last failed call to one of them set INFO. Never NULL. */
RESLA_API const char *resla_lapack_last_error(void);

#ifdef __cplusplus
}
#endif
#endif
