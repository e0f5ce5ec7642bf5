/* A progress bar on standard error, if that is a terminal. */
#ifndef RESLA_CLI_BAR_H
#define RESLA_CLI_BAR_H

#include "api/cli/interrupt.h"
#include <resla/context.h>
#include <stdbool.h>

typedef struct bar {
    bool shown;
    int percent;
    tidying erasure;
} bar;

/* It follows the context's calls until it is hidden, which leaves the line blank. So does an interrupt. */
void bar_show(bar *b, resla_context *ctx);
void bar_hide(bar *b, resla_context *ctx);

#endif
