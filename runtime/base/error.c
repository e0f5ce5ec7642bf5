#include "runtime/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void message_set(message *to, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(to->text, sizeof to->text, format, arguments);
    va_end(arguments);
}

void message_append(message *to, const char *format, ...)
{
    const size_t used = strlen(to->text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(to->text + used, sizeof to->text - used, format, arguments);
    va_end(arguments);
}

const char *resla_status_string(resla_status status)
{
    static const char *const names[] = {
        [RESLA_OK] = "success",
        [RESLA_ERROR_ARGUMENT] = "bad argument",
        [RESLA_ERROR_UNSUPPORTED] = "not supported",
        [RESLA_ERROR_MEMORY] = "out of memory",
        [RESLA_ERROR_NO_DEVICE] = "no usable GPU",
        [RESLA_ERROR_DEVICE] = "CUDA failed",
        [RESLA_ERROR_NOT_FINITE] = "the input holds a NaN or Inf",
        [RESLA_ERROR_NO_CONVERGENCE] = "the iteration did not converge",
        [RESLA_ERROR_OVERFLOW] = "the largest value or a result overflows",
        [RESLA_ERROR_CAPTURE] = "not possible during graph capture",
        [RESLA_ERROR_FORKED] = "the context belongs to another process",
        [RESLA_ERROR_UNAVAILABLE] = "tracing is unavailable",
        [RESLA_ERROR_CANCELLED] = "cancelled",
        [RESLA_ERROR_INDEFINITE] = "the input is not positive semi-definite",
    };
    return (size_t)status < sizeof names / sizeof *names ? names[status] : "unknown status";
}
