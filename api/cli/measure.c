/* Reading a context's own counters fails only if it is NULL or another process's. */
#include "api/cli/measure.h"

#include <time.h>

double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

void measure_begin(measurements *m, resla_context *ctx)
{
    (void)resla_get_counts(ctx, &m->counts, sizeof m->counts);
    m->traced = resla_trace_begin(ctx) == RESLA_OK;
    m->solve_ms = now_ms();
}

void measure_end(measurements *m, resla_context *ctx)
{
    m->solve_ms = now_ms() - m->solve_ms;
    const resla_counts before = m->counts;
    resla_counts after = {0};
    m->traced = m->traced && resla_trace_end(ctx, &m->counts, sizeof m->counts) == RESLA_OK;
    (void)resla_get_counts(ctx, &after, sizeof after);
    if (!m->traced)
        m->counts = (resla_counts){.htod = after.htod - before.htod,
                                   .dtoh = after.dtoh - before.dtoh,
                                   .htod_bytes = after.htod_bytes - before.htod_bytes,
                                   .dtoh_bytes = after.dtoh_bytes - before.dtoh_bytes};
    m->counts.vendor_solves = after.vendor_solves - before.vendor_solves;
    m->counts.host_retries = after.host_retries - before.host_retries;
    (void)resla_get_memory(ctx, NULL, &m->peak_bytes);
}
