/* Turns a case into the job that a driver can do, and charges the driver for what preserving the input takes.
 * Nobody is charged for giving V in place of Vᴴ, and a driver of eigh or QR is given column-major input. */
#include "perf/peers/peer.h"

#include "perf/bench/bench.h"
#include "perf/bench/buffer.h"
#include "perf/peers/peer_accuracy.h"
#include <stdlib.h>

/* LAPACK's bound on gesvd's real workspace, over k. */
enum { REAL_WORK_PER_VALUE = 5 };

/* From the first order on, a driver may take seconds, so it loads its kernels on a square of the second. */
enum { MIN_PRIMED_ORDER = 2048, PRIMER_ORDER = 512 };

typedef struct peer_job {
    const bench *b;
    const peer_driver *driver;
    peer p;
    const solution *home; /* the operands on the host, if they start and end there */
    void *input;
    void *scratch;  /* the driver's copy of the input, if it needs one */
    void *identity; /* k x k, if that copy is an adjoint */
} peer_job;

/* A full U is the whole job of a peer that can leave V out. */
static peer shape_of(const peer_driver *driver, const perf_case *c, bool adjoint)
{
    const bool transposed = c->kind == FACTOR_SVD && c->row_major != adjoint;
    const bool want_u = c->want_u && !driver->only_r, want_v = c->want_vh && !c->full_u;
    return (peer){.dtype = c->dtype,
                  .batch = (int)c->batch,
                  .m = (int)(transposed ? c->cols : c->rows),
                  .n = (int)(transposed ? c->rows : c->cols),
                  .k = (int)case_k(c),
                  .triplets = (int)c->triplets,
                  .oversampling = c->oversampling,
                  .iterations = c->iterations,
                  .transposed = transposed,
                  .conjugated = adjoint,
                  .want_u = transposed ? want_v : want_u,
                  .want_v = transposed ? want_u : want_v,
                  .full = driver->only_full || case_u_cols(c) > case_k(c)};
}

static void size_factors(peer *p, factorisation kind)
{
    const bool makes_q = kind == FACTOR_QR && p->want_u;
    if (kind == FACTOR_SVD || (makes_q && p->full))
        p->u_elements = (int64_t)p->m * peer_vectors(p, p->m);
    if (kind == FACTOR_SVD || makes_q)
        p->v_elements = (int64_t)p->n * (makes_q ? p->k : peer_vectors(p, p->n));
}

/* With a spare column, since OpenBLAS 0.3.21's complex gemv reads one element past a row. */
static resla_status alloc_batch(const peer_job *j, void **memory, int64_t elements)
{
    const int64_t all = j->p.batch * elements + larger(j->p.m, j->p.n);
    TRY(buffer_alloc(j->b->ctx, memory, j->p.dtype, all));
    /* The memory may still hold another solver's right answer. */
    return j->b->on->fill(*memory, 0, bytes_of(j->p.dtype, all));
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

/* Of the input, its copies and the factors. */
static double operand_bytes(const peer_job *j)
{
    const peer *p = &j->p;
    const double input = (double)p->m * p->n * (p->conjugated || !j->driver->preserves_input ? 2 : 1);
    const double each = input + (double)(p->u_elements + p->v_elements + p->k);
    return (p->batch * each + (p->conjugated ? (double)p->k * p->k : 0)) * (double)resla_dtype_size(p->dtype);
}

static resla_status upload_input(const peer_job *j, const perf_case *c, const resla_matrix *input)
{
    if (c->kind == FACTOR_SVD || !c->row_major)
        return buffer_upload(j->b->ctx, j->input, c->batch, input);
    resla_matrix columns = matrix_new(input->dtype, input->rows, input->cols, input->batch);
    matrix_assign(&columns, input, 1);
    const resla_status status = buffer_upload(j->b->ctx, j->input, c->batch, &columns);
    matrix_free(&columns);
    return status;
}

static resla_status open_input(peer_job *j, const perf_case *c, const resla_matrix *input)
{
    /* Row-major A is column-major Aᵀ, whose factors are A's row-major ones, exchanged. */
    const bool stored_wide = c->row_major ? c->cols < c->rows : c->rows < c->cols;
    const bool adjoint = j->driver->only_tall && stored_wide;
    j->p = shape_of(j->driver, c, adjoint);
    size_factors(&j->p, c->kind);
    TRY(memory_require(operand_bytes(j), 0, "its operands"));
    TRY(alloc_batch(j, &j->input, c->rows * c->cols));
    TRY(upload_input(j, c, input));
    if (adjoint || !j->driver->preserves_input)
        TRY(alloc_batch(j, &j->scratch, c->rows * c->cols));
    j->p.a = j->scratch ? j->scratch : j->input;
    return adjoint ? upload_identity(j) : RESLA_OK;
}

static resla_status upload_pointers(peer_job *j)
{
    peer *p = &j->p;
    const int64_t batch = p->batch;
    const size_t bytes = 2 * (size_t)batch * sizeof(void *);
    TRY(memory_alloc(j->b->ctx, &p->pointers, bytes));
    void **pointers = must_alloc(1, bytes);
    for (int64_t b = 0; b < batch; b++) {
        pointers[b] = element_at(p->a, p->dtype, b * p->m * p->n);
        pointers[batch + b] = element_at(p->tau, p->dtype, b * p->k);
    }
    const resla_status status = from_resla(j->b->ctx, resla_copy(j->b->ctx, p->pointers, pointers, bytes));
    free(pointers);
    return status;
}

static resla_status open_work(peer_job *j)
{
    peer *p = &j->p;
    TRY(j->driver->size_work(p));
    if (p->work_size < 0)
        return failure(RESLA_ERROR_MEMORY, j->driver->name, "the size of its workspace overflows an int");
    const size_t bytes = p->work_bytes + bytes_of(p->dtype, larger(p->work_size, 1));
    TRY(memory_require((double)bytes, operand_bytes(j), "its operands and workspace"));
    p->host_work = p->host_work_bytes ? calloc(1, p->host_work_bytes) : NULL;
    if (p->host_work_bytes && !p->host_work)
        return out_of_host_memory();
    return memory_alloc(j->b->ctx, &p->work, bytes);
}

/* An SVD's factors both get room whatever the job: cuSOLVER's Jacobi drivers fail without it. gesvdr gets
 * room for all k triplets, as in NVIDIA's sample, since it may write more than it was asked for. */
static resla_status open_outputs(peer_job *j)
{
    resla_context *ctx = j->b->ctx;
    peer *p = &j->p;
    const resla_dtype real = resla_real_dtype(p->dtype);
    TRY(alloc_batch(j, &p->u, p->u_elements));
    TRY(alloc_batch(j, &p->v, p->v_elements));
    TRY(buffer_alloc(ctx, &p->s, real, (int64_t)p->batch * p->k));
    TRY(buffer_alloc(ctx, &p->real_work, real, (int64_t)REAL_WORK_PER_VALUE * p->k));
    TRY(memory_alloc(ctx, &p->info, sizeof(int) * (size_t)p->batch));
    TRY(j->b->on->fill(p->info, 0, sizeof(int) * (size_t)p->batch));
    if (j->driver->kind == FACTOR_QR)
        TRY(alloc_batch(j, &p->tau, p->k));
    if (j->driver->takes_pointers)
        TRY(upload_pointers(j));
    return j->driver->size_work ? open_work(j) : RESLA_OK;
}

/* The calls take turns with the workspace and tau. */
static peer one_matrix(const peer *p, int64_t b)
{
    peer one = *p;
    one.batch = 1;
    one.a = element_at(p->a, p->dtype, b * p->m * p->n);
    one.u = element_at(p->u, p->dtype, b * p->u_elements);
    one.v = element_at(p->v, p->dtype, b * p->v_elements);
    one.s = element_at(p->s, resla_real_dtype(p->dtype), b * p->k);
    one.info = (int *)p->info + b;
    return one;
}

/* Input that comes from the host is preserved there. */
static resla_status load(const peer_job *j)
{
    const peer *p = &j->p;
    const size_t bytes = bytes_of(p->dtype, (int64_t)p->batch * p->m * p->n);
    if (j->home)
        TRY(j->b->on->copy(j->identity ? j->input : p->a, j->home->a.data, bytes, MAIN_LANE));
    if (j->identity)
        TRY(j->b->on->adjoints(p->dtype, p->n, p->m, p->batch, j->input, j->identity, j->scratch));
    else if (j->scratch && !j->home)
        TRY(from_resla(j->b->ctx, resla_copy(j->b->ctx, j->scratch, j->input, bytes)));
    return RESLA_OK;
}

static resla_status solve(const peer_job *j)
{
    const peer *p = &j->p;
    if (j->driver->batched)
        return j->driver->solve(p);
    for (int64_t b = 0; b < p->batch; b++) {
        const peer one = one_matrix(p, b);
        TRY(j->driver->solve(&one));
    }
    return RESLA_OK;
}

/* As many bytes as Resla returns for these matrices, in whatever order the driver left them. */
static resla_status send_home(const peer_job *j, const resla_matrix *to, const void *from)
{
    return j->b->on->copy(to->data, from, bytes_of(to->dtype, j->p.batch * to->rows * to->cols), MAIN_LANE);
}

static resla_status run(const void *opened)
{
    const peer_job *j = opened;
    const peer *p = &j->p;
    TRY(load(j));
    TRY(solve(j));
    if (!j->home)
        return RESLA_OK;
    if (p->want_u)
        TRY(send_home(j, p->transposed ? &j->home->vh : &j->home->u, p->u));
    if (p->want_v)
        TRY(send_home(j, p->transposed ? &j->home->u : &j->home->vh, p->v));
    return send_home(j, &j->home->s, p->s);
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

static resla_status open_job(peer_job *j, const perf_case *c, const resla_matrix *input)
{
    TRY(open_input(j, c, input));
    return open_outputs(j);
}

static void close_job(const peer_job *j)
{
    void *const owned[] = {j->input,  j->scratch,     j->identity, j->p.u,   j->p.s,       j->p.v,
                           j->p.work, j->p.real_work, j->p.info,   j->p.tau, j->p.pointers};
    for (size_t i = 0; i < sizeof owned / sizeof *owned; i++)
        resla_free(j->b->ctx, owned[i]);
    free(j->p.host_work);
}

/* Solves a small square made of the input's first elements. */
static resla_status prime(const bench *b, const peer_driver *driver, const perf_case *c,
                          const resla_matrix *input)
{
    perf_case small = *c;
    small.batch = 1;
    small.rows = small.cols = small.triplets = PRIMER_ORDER;
    const resla_matrix start = resla_colmajor(input->data, c->dtype, PRIMER_ORDER, PRIMER_ORDER, 1);
    peer_job j = {.b = b, .driver = driver};
    resla_status status = open_job(&j, &small, &start);
    if (status == RESLA_OK)
        status = run(&j);
    if (status == RESLA_OK)
        status = b->on->wait();
    close_job(&j);
    return status;
}

static resla_status open_and_time(peer_job *j, const perf_case *c, const resla_matrix *input,
                                  peer_result *found)
{
    bench paced = *j->b;
    paced.pace.primed = !c->topk && case_k(c) >= MIN_PRIMED_ORDER;
    if (paced.pace.primed)
        TRY(prime(j->b, j->driver, c, input));
    TRY(open_job(j, c, input));
    double seconds = 0;
    TRY(bench_time(&paced, run, j, &seconds));
    if (found->judged)
        TRY(peer_accuracy(j->b->ctx, j->driver, &j->p, c, input, &found->accuracy));
    found->seconds = seconds;
    return verdict(j);
}

resla_status peer_time(const bench *b, const peer_driver *driver, const perf_case *c,
                       const resla_matrix *input, const solution *home, peer_result *found)
{
    peer_job j = {.b = b, .driver = driver, .home = home};
    found->between_copies = home != NULL;
    const resla_status status = open_and_time(&j, c, input, found);
    close_job(&j);
    return status;
}
