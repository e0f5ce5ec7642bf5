#include "api/cli/bar.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { CELLS = 25, WIDTH = CELLS + sizeof "solving [] 100%" - 1 };

static int draw(double done, void *user)
{
    bar *b = user;
    const int percent = (int)(100 * done);
    if (percent == b->percent)
        return 0;
    b->percent = percent;
    char cells[CELLS + 1] = "";
    memset(cells, '#', (size_t)(percent * CELLS / 100));
    fprintf(stderr, "\rsolving [%-*s] %3d%%", CELLS, cells, percent);
    return 0;
}

/* With spaces, which any terminal understands. */
static void erase(const void *unused)
{
    char line[1 + WIDTH + 1];
    memset(line, ' ', sizeof line);
    line[0] = line[1 + WIDTH] = '\r';
    const ssize_t written = write(STDERR_FILENO, line, sizeof line);
    (void)written, (void)unused;
}

void bar_show(bar *b, resla_context *ctx)
{
    *b = (bar){.percent = -1, .erasure = {.run = erase}};
    b->shown = isatty(STDERR_FILENO) && resla_set_progress_callback(ctx, draw, b) == RESLA_OK;
    if (b->shown)
        interrupt_add(&b->erasure);
}

void bar_hide(bar *b, resla_context *ctx)
{
    if (!b->shown)
        return;
    (void)resla_set_progress_callback(ctx, NULL, NULL);
    erase(NULL);
    interrupt_remove(&b->erasure);
}
