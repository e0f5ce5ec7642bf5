/* What the library tells a user whose program knows nothing of it. */
#ifndef RESLA_API_LAPACK_REPORT_H
#define RESLA_API_LAPACK_REPORT_H

#include "api/lapack/call.h"

/* A line in the file that RESLA_LAPACK_LOG names, if any. `why` may be empty. */
void report_log(const lapack_call *call, const char *place, const char *why);

/* A line on stderr, the first time in a process. */
void report_once(const char *outcome, const char *why);

#endif
