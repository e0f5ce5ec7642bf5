#include "api/cli/failure.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

void failure_set(failure *why, const char *format, ...)
{
    failure fresh;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.text, sizeof fresh.text, format, arguments);
    va_end(arguments);
    for (char *c = fresh.text; *c; c++)
        if (iscntrl((unsigned char)*c))
            *c = '?';
    *why = fresh;
}
