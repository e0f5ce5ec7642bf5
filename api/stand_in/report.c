#define _GNU_SOURCE
#include "api/stand_in/report.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_CALL_TEXT = 128 };

/* Opened for each line, since the program may close descriptors that it does not know. */
void report_log(const char *variable, const char *place, const char *why, const char *format, ...)
{
    const char *path = secure_getenv(variable);
    const int file = path ? open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666) : -1;
    if (file < 0)
        return;
    char call[MAX_CALL_TEXT];
    va_list values;
    va_start(values, format);
    (void)vsnprintf(call, sizeof call, format, values);
    va_end(values);
    (void)dprintf(file, "%s %s%s%s\n", call, place, *why ? " " : "", why);
    (void)close(file);
}

void report_once(const char *outcome, const char *why)
{
    static atomic_flag said = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&said))
        (void)fprintf(stderr, "resla: %s: %s\n", outcome, why);
}
