#define _GNU_SOURCE
#include "api/lapack/report.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Opened for each line, since the program may close descriptors that it does not know. */
void report_log(const lapack_call *call, const char *place, const char *why)
{
    const char *path = secure_getenv("RESLA_LAPACK_LOG");
    const int file = path ? open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666) : -1;
    if (file < 0)
        return;
    const char second = (char)(call->driver == GESVD ? call->jobvt : call->uplo);
    char jobs[sizeof "-2147483648"] = {call->jobu, second};
    if (call->driver == GELSD) /* which has none */
        (void)snprintf(jobs, sizeof jobs, "%d", call->nrhs);
    (void)dprintf(file, "%s %s %dx%d %s%s%s\n", routine_name(call->driver, call->dtype), jobs, call->m,
                  call->n, place, *why ? " " : "", why);
    (void)close(file);
}

void report_once(const char *outcome, const char *why)
{
    static atomic_flag said = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&said))
        (void)fprintf(stderr, "resla: %s: %s\n", outcome, why);
}
