#include "perf/row.h"

#include "perf/buffer.h"
#include "tests/support/generate.h"
#include <stdio.h>
#include <unistd.h>

enum { SEED = 1 };

/* Linux grants more memory than it has and kills the process later, so the host's share is estimated first:
 * copies of the input in double, to generate and judge it, and the operands with the solver's workspace. */
static bool fits_on_host(const perf_case *c, const bench *b)
{
    const double input = (double)c->batch * (double)(c->rows * c->cols) * (double)resla_dtype_size(c->dtype);
    const double needed = 6 * input + (b->on == &host_platform ? 3 : 1) * case_bytes(c);
    return needed < (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
}

static resla_matrix new_input(const perf_case *c)
{
    const resla_matrix input = matrix_new(c->dtype, c->rows, c->cols, c->batch);
    if (c->input == CASE_RAMP)
        generate_ramp(&input);
    else if (c->input == CASE_GRADED)
        generate_graded(&input, SEED);
    else
        generate_normal(&input, SEED);
    return input;
}

static resla_status with_job(row *r, const bench *b, resla_status (*step)(row *, const job *))
{
    job j;
    resla_status status = job_open(&j, b, &r->problem, &r->input);
    if (status == RESLA_OK)
        status = step(r, &j);
    job_close(&j);
    return status;
}

static resla_status time_job(row *r, const job *j)
{
    snprintf(r->method, sizeof r->method, "%s", svd_plan_method(j->plan));
    TRY(bench_time(j->b, job_run, j, &r->seconds));
    return from_resla(j->b->ctx, resla_synchronize(j->b->ctx));
}

resla_status row_time(row *r, const bench *b)
{
    if (!fits_on_host(&r->problem, b))
        return failure(RESLA_ERROR_MEMORY, "host", "too little memory");
    r->input = new_input(&r->problem);
    return with_job(r, b, time_job);
}

typedef struct peer_call {
    const platform *on;
    peer p;
} peer_call;

static resla_status run_peer(const void *argument)
{
    const peer_call *call = argument;
    return call->on->peer_run(&call->p);
}

static resla_status time_peer(row *r, const bench *b, peer_call *call)
{
    const perf_case *c = &r->problem;
    peer *p = &call->p;
    TRY(buffer_alloc(b->ctx, &p->input, c->dtype, c->batch * c->rows * c->cols));
    TRY(buffer_alloc(b->ctx, &p->a, c->dtype, c->batch * c->rows * c->cols));
    TRY(buffer_alloc(b->ctx, &p->s, resla_real_dtype(c->dtype), c->batch * case_k(c)));
    TRY(from_resla(b->ctx, resla_copy(b->ctx, p->input, r->input.data, matrix_bytes(&r->input))));
    TRY(b->on->peer_prepare(p));
    TRY(bench_time(b, run_peer, call, &r->peer_seconds));
    r->peer = p->name;
    return b->on->peer_verdict(p);
}

resla_status row_time_peer(row *r, const bench *b)
{
    peer_call call = {b->on, {.ctx = b->ctx, .problem = &r->problem}};
    const resla_status status = time_peer(r, b, &call);
    const peer *p = &call.p;
    void *const owned[] = {p->input, p->a, p->u, p->s, p->v, p->work, p->real_work, p->info};
    for (size_t i = 0; i < sizeof owned / sizeof *owned; i++)
        resla_free(b->ctx, owned[i]);
    return status;
}

static resla_status count_transfers(row *r, const job *j)
{
    resla_context *ctx = j->b->ctx;
    resla_status traced = resla_trace_begin(ctx);
    if (traced == RESLA_OK) {
        const resla_status ran = job_run(j);
        traced = resla_trace_end(ctx, &r->transfers, sizeof r->transfers);
        TRY(ran);
    }
    r->counted = traced == RESLA_OK;
    return traced == RESLA_ERROR_UNAVAILABLE ? RESLA_OK : from_resla(ctx, traced);
}

static resla_status check_job(row *r, const job *j)
{
    TRY(job_run(j));
    TRY(count_transfers(r, j));
    TRY(from_resla(j->b->ctx, resla_synchronize(j->b->ctx)));
    return accuracy_measure(j, &r->input, &r->accuracy);
}

resla_status row_check(row *r, const bench *b)
{
    return with_job(r, b, check_job);
}

void row_release(row *r)
{
    matrix_free(&r->input);
}
