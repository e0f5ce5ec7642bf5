#pragma once
#include <stdlib.h>
#include <stdio.h>
static inline int knob(const char *name, int otherwise)
{
    return getenv(name) ? atoi(getenv(name)) : otherwise;
}
