#include "perf/report.h"

#include <inttypes.h>
#include <stdio.h>

/* The figures that a row may lack. */
typedef struct cells {
    const char *peer;
    char peer_ms[24], ratio[24], dtoh[24], htod[24];
} cells;

static cells optional_cells(const row *r)
{
    cells c = {"-", "-", "-", "unavailable", "unavailable"};
    if (r->peer) {
        c.peer = r->peer;
        snprintf(c.peer_ms, sizeof c.peer_ms, "%.4f", 1e3 * r->peer_seconds);
        snprintf(c.ratio, sizeof c.ratio, "%.2f", r->peer_seconds / r->seconds);
    }
    if (r->counted) {
        snprintf(c.dtoh, sizeof c.dtoh, "%" PRId64, r->transfers.dtoh);
        snprintf(c.htod, sizeof c.htod, "%" PRId64, r->transfers.htod);
    }
    return c;
}

void report_table_header(const bench *b)
{
    printf("%s\n", resla_describe(b->ctx));
    printf("Ceilings: copy %.0f GB/s; GEMM %.0f GFLOP/s in single precision, %.0f in double\n\n",
           1e-9 * b->copy_rate, 1e-9 * b->single_rate, 1e-9 * b->double_rate);
    printf("%-40s %10s  %-13s %10s %8s %8s %11s %11s %9s  %s\n", "case", "ms", "peer", "peer ms", "speedup",
           "x floor", "DtoH", "HtoD", "error/eps", "method");
}

void report_table_row(const bench *b, const row *r)
{
    const cells c = optional_cells(r);
    printf("%-40s %10.4f  %-13s %10s %8s %8.1f %11s %11s %9.3g  %s\n", r->problem.name, 1e3 * r->seconds,
           c.peer, c.peer_ms, c.ratio, r->seconds / bench_floor(b, &r->problem, r->accuracy.rank), c.dtoh,
           c.htod, r->accuracy.error, r->method);
}

void report_tsv_header(void)
{
    puts("case\tms\tpeer\tpeer_ms\tdtoh\thtod\terror_eps");
}

void report_tsv_row(const row *r)
{
    const cells c = optional_cells(r);
    printf("%s\t%.4f\t%s\t%s\t%s\t%s\t%.2f\n", r->problem.name, 1e3 * r->seconds, c.peer, c.peer_ms, c.dtoh,
           c.htod, r->accuracy.error);
}
