/* Calling the same routines of another library. */
#ifndef RESLA_API_LAPACK_OTHER_H
#define RESLA_API_LAPACK_OTHER_H

#include "api/lapack/call.h"

typedef void (*lapack_routine)(void);

/* By dlsym, in `library` or RTLD_NEXT. NULL if it is not there. */
lapack_routine routine_find(void *library, const lapack_call *call);

/* These take a routine of the call's driver and type. The first reads no integer, and so suits any width. The
 * second returns INFO. */
void routine_forward(lapack_routine routine, const lapack_arguments *x);
int32_t routine_run(lapack_routine routine, const lapack_call *call);

#endif
