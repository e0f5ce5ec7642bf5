/* Turns a case into the job that a driver can do, and charges the driver for what preserving the input takes.
 * Nobody is charged for giving V in place of Vᴴ. */
#include "perf/peer.h"

#include "perf/bench.h"
#include "perf/buffer.h"
#include <stdlib.h>
#include <string.h>

/* LAPACK's bound on gesvd's real workspace, over k. */
enum { REAL_WORK_PER_VALUE = 5 };

typedef struct peer_job {
    const bench *b;
    const peer_driver *driver;
    peer p;
    void *input;
    void *scratch;  /* the driver's copy of the input, if it needs one */
    void *identity; /* k x k, if that copy is an adjoint */
} peer_job;

const peer_driver *peer_named(const peer_driver *table, const char *name)
{
    while (table->name && strcmp(table->name, name) != 0)
        table++;
    return table->name ? table : NULL;
}

const peer_driver *peer_preferred(const peer_driver *table, const perf_case *c)
{
    while (table->preferred && !table->preferred(c))
        table++;
    return table;
}

bool peer_accepts(const peer_driver *driver, const perf_case *c)
{
    return !(driver->only_thin && case_u_cols(c) > case_k(c)) &&
           (driver->most_order == 0 || larger(c->rows, c->cols) <= driver->most_order);
}

/* A full U is the whole job of a peer that can leave V out. */
static peer shape_of(const peer_driver *driver, const perf_case *c, bool transposed)
{
    const bool want_u = c->want_u, want_v = c->want_vh && !c->full_u;
    return (peer){.dtype = c->dtype,
                  .batch = (int)c->batch,
                  .m = (int)(transposed ? c->cols : c->rows),
                  .n = (int)(transposed ? c->rows : c->cols),
                  .k = (int)case_k(c),
                  .want_u = transposed ? want_v : want_u,
                  .want_v = transposed ? want_u : want_v,
                  .full = driver->only_full || case_u_cols(c) > case_k(c)};
}

static int64_t factor_elements(const peer *p, int64_t length)
{
    return length * (p->full ? length : p->k);
}

/* With a spare column, since OpenBLAS 0.3.21's complex gemv reads one element past a row. */
static resla_status alloc_batch(const peer_job *j, void **memory, int64_t elements)
{
    return buffer_alloc(j->b->ctx, memory, j->p.dtype, j->p.batch * elements + larger(j->p.m, j->p.n));
}

static resla_status upload_identity(peer_job *j)
{
    const int64_t k = j->p.k;
    TRY(buffer_alloc(j->b->ctx, &j->identity, j->p.dtype, k * k));
    resla_matrix identity = matrix_new(j->p.dtype, k, k, 1);
    for (int64_t i = 0; i < k; i++)
        matrix_set(&identity, i, i, 1);
    const resla_status status = buffer_upload(j->b->ctx, j->identity, 1, &identity);
    matrix_free(&identity);
    return status;
}

static resla_status open_input(peer_job *j, const perf_case *c, const resla_matrix *input)
{
    /* Row-major A is column-major Aᵀ, whose factors are A's row-major ones, exchanged. */
    const bool stored_wide = c->row_major ? c->cols < c->rows : c->rows < c->cols;
    const bool adjoint = j->driver->only_tall && stored_wide;
    j->p = shape_of(j->driver, c, c->row_major != adjoint);
    TRY(alloc_batch(j, &j->input, c->rows * c->cols));
    TRY(buffer_upload(j->b->ctx, j->input, c->batch, input));
    if (adjoint || !j->driver->preserves_input)
        TRY(alloc_batch(j, &j->scratch, c->rows * c->cols));
    j->p.a = j->scratch ? j->scratch : j->input;
    return adjoint ? upload_identity(j) : RESLA_OK;
}

/* Both factors get room whatever the job: cuSOLVER's Jacobi drivers fail without it. */
static resla_status open_outputs(peer_job *j)
{
    resla_context *ctx = j->b->ctx;
    peer *p = &j->p;
    const resla_dtype real = resla_real_dtype(p->dtype);
    TRY(alloc_batch(j, &p->u, factor_elements(p, p->m)));
    TRY(alloc_batch(j, &p->v, factor_elements(p, p->n)));
    TRY(buffer_alloc(ctx, &p->s, real, (int64_t)p->batch * p->k));
    TRY(buffer_alloc(ctx, &p->real_work, real, (int64_t)REAL_WORK_PER_VALUE * p->k));
    TRY(from_resla(ctx, resla_alloc(ctx, &p->info, sizeof(int) * (size_t)p->batch)));
    TRY(j->b->on->fill(p->info, 0, sizeof(int) * (size_t)p->batch));
    if (!j->driver->size_work)
        return RESLA_OK;
    TRY(j->driver->size_work(p));
    if (p->work_size < 0)
        return failure(RESLA_ERROR_MEMORY, j->driver->name, "the size of its workspace overflows an int");
    return buffer_alloc(ctx, &p->work, p->dtype, larger(p->work_size, 1));
}

static peer one_matrix(const peer *p, int64_t b)
{
    peer one = *p;
    one.batch = 1;
    one.a = element_at(p->a, p->dtype, b * p->m * p->n);
    one.u = element_at(p->u, p->dtype, b * factor_elements(p, p->m));
    one.v = element_at(p->v, p->dtype, b * factor_elements(p, p->n));
    one.s = element_at(p->s, resla_real_dtype(p->dtype), b * p->k);
    one.info = (int *)p->info + b;
    return one;
}

static resla_status run(const void *opened)
{
    const peer_job *j = opened;
    const peer *p = &j->p;
    const size_t bytes = bytes_of(p->dtype, (int64_t)p->batch * p->m * p->n);
    if (j->identity)
        TRY(j->b->on->adjoints(p->dtype, p->n, p->m, p->batch, j->input, j->identity, j->scratch));
    else if (j->scratch)
        TRY(from_resla(j->b->ctx, resla_copy(j->b->ctx, j->scratch, j->input, bytes)));
    if (j->driver->batched)
        return j->driver->solve(p);
    for (int64_t b = 0; b < p->batch; b++) {
        const peer one = one_matrix(p, b);
        TRY(j->driver->solve(&one));
    }
    return RESLA_OK;
}

static resla_status verdict(const peer_job *j)
{
    const size_t batch = (size_t)j->p.batch;
    int *info = calloc(batch, sizeof *info);
    if (!info)
        return out_of_host_memory();
    resla_status status = from_resla(j->b->ctx, resla_copy(j->b->ctx, info, j->p.info, batch * sizeof *info));
    for (size_t b = 0; b < batch && status == RESLA_OK; b++)
        if (info[b] != 0)
            status = failure(RESLA_ERROR_NO_CONVERGENCE, j->driver->name, "info is not zero");
    free(info);
    return status;
}

static resla_status open_and_time(peer_job *j, const perf_case *c, const resla_matrix *input, double *seconds)
{
    TRY(open_input(j, c, input));
    TRY(open_outputs(j));
    TRY(bench_time(j->b, run, j, seconds));
    return verdict(j);
}

resla_status peer_time(const bench *b, const peer_driver *driver, const perf_case *c,
                       const resla_matrix *input, double *seconds)
{
    if (!peer_accepts(driver, c))
        return failure(RESLA_ERROR_UNSUPPORTED, driver->name, "it does not take this shape or job");
    peer_job j = {.b = b, .driver = driver};
    const resla_status status = open_and_time(&j, c, input, seconds);
    void *const owned[] = {j.input, j.scratch, j.identity,    j.p.u,   j.p.s,
                           j.p.v,   j.p.work,  j.p.real_work, j.p.info};
    for (size_t i = 0; i < sizeof owned / sizeof *owned; i++)
        resla_free(b->ctx, owned[i]);
    return status;
}
