/* Without a GPU, the peer is LAPACKE's gesdd as a program would plainly call it. */
#include "perf/buffer.h"
#include "perf/platform.h"
#include <cblas.h>
#include <lapacke.h>
#include <string.h>

static resla_status host_open(resla_context *ctx)
{
    (void)ctx;
    return RESLA_OK;
}

static void host_close(void) {}

static resla_status host_wait(void)
{
    return RESLA_OK;
}

static resla_status host_fill(void *memory, int byte, size_t bytes)
{
    memset(memory, byte, bytes);
    return RESLA_OK;
}

static resla_status host_product(resla_dtype dtype, int m, int n, int k, const void *a, const void *b,
                                 void *c)
{
    static const float one_single[] = {1, 0}, zero_single[] = {0, 0};
    static const double one[] = {1, 0}, zero[] = {0, 0};
    if (dtype == RESLA_F32)
        cblas_sgemm(CblasColMajor, CblasTrans, CblasNoTrans, m, n, k, 1, a, k, b, k, 0, c, m);
    else if (dtype == RESLA_F64)
        cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, m, n, k, 1, a, k, b, k, 0, c, m);
    else if (dtype == RESLA_C64)
        cblas_cgemm(CblasColMajor, CblasConjTrans, CblasNoTrans, m, n, k, one_single, a, k, b, k, zero_single,
                    c, m);
    else
        cblas_zgemm(CblasColMajor, CblasConjTrans, CblasNoTrans, m, n, k, one, a, k, b, k, zero, c, m);
    return RESLA_OK;
}

static resla_status gesdd_prepare(peer *p)
{
    const perf_case *c = p->problem;
    p->name = "gesdd";
    TRY(buffer_alloc(p->ctx, &p->u, c->dtype, c->batch * c->rows * case_u_cols(c)));
    return buffer_alloc(p->ctx, &p->v, c->dtype, c->batch * case_k(c) * c->cols);
}

static resla_status gesdd_run(const peer *p)
{
    const perf_case *c = p->problem;
    const resla_dtype dtype = c->dtype;
    const int m = (int)c->rows, n = (int)c->cols, k = (int)case_k(c);
    const char job = case_u_cols(c) > k ? 'A' : 'S';
    memcpy(p->a, p->input, bytes_of(dtype, c->batch * m * n));
    for (int64_t b = 0; b < c->batch; b++) {
        const lapack_int info = BY_TYPE(
            dtype, LAPACKE_sgesdd, LAPACKE_dgesdd, LAPACKE_cgesdd, LAPACKE_zgesdd, LAPACK_COL_MAJOR, job, m,
            n, element_at(p->a, dtype, b * m * n), m, element_at(p->s, resla_real_dtype(dtype), b * k),
            element_at(p->u, dtype, b * m * case_u_cols(c)), m, element_at(p->v, dtype, b * k * n), k);
        if (info == LAPACK_WORK_MEMORY_ERROR)
            return out_of_host_memory();
        if (info != 0)
            return failure(RESLA_ERROR_NO_CONVERGENCE, p->name, "info is not zero");
    }
    return RESLA_OK;
}

/* A run that failed has already said so. */
static resla_status gesdd_verdict(const peer *p)
{
    (void)p;
    return RESLA_OK;
}

const platform host_platform = {
    .copy_bytes = (size_t)256 << 20,
    .product_order = 1024,
    .open = host_open,
    .close = host_close,
    .wait = host_wait,
    .fill = host_fill,
    .product = host_product,
    .peer_prepare = gesdd_prepare,
    .peer_run = gesdd_run,
    .peer_verdict = gesdd_verdict,
};
