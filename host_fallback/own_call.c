#include "host_fallback/own_call.h"

#include <resla/hooks.h>
#include <stdbool.h>

static _Thread_local bool is_calling;

int resla_is_calling_lapack(void)
{
    return is_calling;
}

void own_call_begin(void)
{
    is_calling = true;
}

void own_call_end(void)
{
    is_calling = false;
}
