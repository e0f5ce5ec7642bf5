#include "perf/bench.h"

#include "perf/buffer.h"
#include <math.h>
#include <stdlib.h>
#include <time.h>

/* Fast calls are repeated until the clocks have settled; slow ones are not waited for least_runs times. */
const pace careful_pace = {.least_runs = 5, .least_seconds = 0.15};
enum { MAX_RUNS = 1001 };
static const double TOO_MANY_SECONDS = 3;

/* Repeated in every byte, this makes a normal number in both precisions, and so do the products' sums. */
enum { OPERAND_BYTE = 0x3f };

static double now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

static int ascending(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

resla_status bench_time(const bench *b, bench_action action, const void *argument, double *seconds)
{
    if (!b->pace.warm)
        TRY(action(argument));
    TRY(b->on->wait());
    double times[MAX_RUNS], total = 0;
    size_t runs = 0;
    while (runs < MAX_RUNS &&
           total < (runs < b->pace.least_runs ? TOO_MANY_SECONDS : b->pace.least_seconds)) {
        const double start = now();
        TRY(action(argument));
        TRY(b->on->wait());
        times[runs] = now() - start;
        total += times[runs++];
    }
    qsort(times, runs, sizeof *times, ascending);
    *seconds = (times[(runs - 1) / 2] + times[runs / 2]) / 2;
    return RESLA_OK;
}

typedef struct probe {
    const bench *b;
    resla_dtype dtype;
    void *from, *to;
} probe;

static resla_status run_copy(const void *argument)
{
    const probe *p = argument;
    return from_resla(p->b->ctx, resla_copy(p->b->ctx, p->to, p->from, p->b->on->copy_bytes));
}

static resla_status run_product(const void *argument)
{
    const probe *p = argument;
    const int n = p->b->on->product_order;
    return p->b->on->product(p->dtype, n, n, n, p->from, element_at(p->from, p->dtype, (int64_t)n * n),
                             p->to);
}

static resla_status product_rate(probe *p, resla_dtype dtype, double *rate)
{
    double seconds = 0;
    p->dtype = dtype;
    TRY(bench_time(p->b, run_product, p, &seconds));
    *rate = 2 * pow(p->b->on->product_order, 3) / seconds;
    return RESLA_OK;
}

static resla_status probe_ceilings(bench *b, probe *p)
{
    const size_t bytes = b->on->copy_bytes;
    TRY(from_resla(b->ctx, resla_alloc(b->ctx, &p->from, bytes)));
    TRY(from_resla(b->ctx, resla_alloc(b->ctx, &p->to, bytes)));
    TRY(b->on->fill(p->from, OPERAND_BYTE, bytes));
    double seconds = 0;
    TRY(bench_time(b, run_copy, p, &seconds));
    b->copy_rate = 2 * (double)bytes / seconds;
    TRY(product_rate(p, RESLA_F32, &b->single_rate));
    return product_rate(p, RESLA_F64, &b->double_rate);
}

resla_status bench_measure_ceilings(bench *b)
{
    probe p = {.b = b};
    const resla_status status = probe_ceilings(b, &p);
    resla_free(b->ctx, p.from);
    resla_free(b->ctx, p.to);
    return status;
}

/* Every operand crosses the memory bus once. With l the longer side, reducing to a triangle takes at least
 * l k r flops, and multiplying back for the longer factor 2 l k r. The small SVD is free, and so is the
 * arithmetic for the rest of a full U, which tensor cores do far above the GEMM rate. */
double bench_floor(const bench *b, const perf_case *c, int64_t rank)
{
    const bool multiplies_back = c->rows < c->cols ? c->want_vh : c->want_u;
    const double flops = (multiplies_back ? 3 : 1) * (double)c->batch * (double)c->rows * (double)c->cols *
                         (double)rank * (type_is_complex(c->dtype) ? 4 : 1);
    return fmax(case_bytes(c) / b->copy_rate,
                flops / (type_is_single(c->dtype) ? b->single_rate : b->double_rate));
}
