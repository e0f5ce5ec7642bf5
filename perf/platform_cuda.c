/* On a GPU the peers are cuSOLVER's, at their default settings: gesvd for full U, gesvdjBatched for the
 * batches that it accepts, and otherwise gesvdj in its economy form. */
#include "perf/buffer.h"
#include "perf/platform.h"
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusolverDn.h>
#include <stdio.h>
#include <stdlib.h>

enum { GESVDJ_BATCHED_MAX_ORDER = 32 };

static cudaStream_t stream;
static cublasHandle_t blas;
static cusolverDnHandle_t solver;
static gesvdjInfo_t jacobi_settings;

static resla_status from_cuda(cudaError_t error)
{
    return error == cudaSuccess ? RESLA_OK : failure(RESLA_ERROR_DEVICE, "CUDA", cudaGetErrorString(error));
}

static resla_status from_cublas(cublasStatus_t status)
{
    return status == CUBLAS_STATUS_SUCCESS
               ? RESLA_OK
               : failure(RESLA_ERROR_DEVICE, "cuBLAS", cublasGetStatusString(status));
}

static resla_status from_cusolver(cusolverStatus_t status)
{
    if (status == CUSOLVER_STATUS_SUCCESS)
        return RESLA_OK;
    char why[32];
    snprintf(why, sizeof why, "status %d", (int)status);
    return failure(status == CUSOLVER_STATUS_ALLOC_FAILED ? RESLA_ERROR_MEMORY : RESLA_ERROR_DEVICE,
                   "cuSOLVER", why);
}

static resla_status cuda_open(resla_context *ctx)
{
    TRY(from_cuda(cudaStreamCreate(&stream)));
    TRY(from_resla(ctx, resla_set_stream(ctx, stream)));
    TRY(from_cublas(cublasCreate(&blas)));
    TRY(from_cublas(cublasSetStream(blas, stream)));
    TRY(from_cusolver(cusolverDnCreate(&solver)));
    TRY(from_cusolver(cusolverDnSetStream(solver, stream)));
    return from_cusolver(cusolverDnCreateGesvdjInfo(&jacobi_settings));
}

static void cuda_close(void)
{
    if (jacobi_settings)
        cusolverDnDestroyGesvdjInfo(jacobi_settings);
    if (solver)
        cusolverDnDestroy(solver);
    if (blas)
        cublasDestroy(blas);
    if (stream)
        cudaStreamDestroy(stream);
}

/* Not resla_synchronize, whose download of the verdict would be timed too. */
static resla_status cuda_wait(void)
{
    return from_cuda(cudaStreamSynchronize(stream));
}

static resla_status cuda_fill(void *memory, int byte, size_t bytes)
{
    return from_cuda(cudaMemsetAsync(memory, byte, bytes, stream));
}

/* A real routine reads only the first of each pair. */
static const void *scalar(resla_dtype dtype, bool one)
{
    static const cuFloatComplex singles[] = {{0, 0}, {1, 0}};
    static const cuDoubleComplex doubles[] = {{0, 0}, {1, 0}};
    return type_is_single(dtype) ? (const void *)&singles[one] : &doubles[one];
}

static resla_status cuda_product(resla_dtype dtype, int m, int n, int k, const void *a, const void *b,
                                 void *c)
{
    return from_cublas(BY_TYPE(dtype, cublasSgemm, cublasDgemm, cublasCgemm, cublasZgemm, blas, CUBLAS_OP_C,
                               CUBLAS_OP_N, m, n, k, scalar(dtype, true), a, k, b, k, scalar(dtype, false), c,
                               m));
}

static bool suits_gesvdj_batched(const perf_case *c)
{
    return c->batch > 1 && larger(c->rows, c->cols) <= GESVDJ_BATCHED_MAX_ORDER;
}

static resla_status gesvd_prepare(peer *p)
{
    const perf_case *c = p->problem;
    const int k = (int)case_k(c);
    p->name = "gesvd";
    TRY(buffer_alloc(p->ctx, &p->u, c->dtype, c->batch * c->rows * c->rows));
    TRY(buffer_alloc(p->ctx, &p->real_work, resla_real_dtype(c->dtype), k));
    return from_cusolver(BY_TYPE(c->dtype, cusolverDnSgesvd_bufferSize, cusolverDnDgesvd_bufferSize,
                                 cusolverDnCgesvd_bufferSize, cusolverDnZgesvd_bufferSize, solver,
                                 (int)larger(c->rows, c->cols), k, &p->work_size));
}

/* gesvd refuses wide matrices. Their one copy is an adjoint, whose right vectors are the U that is wanted. */
static resla_status gesvd_run(const peer *p, int64_t b)
{
    const perf_case *c = p->problem;
    const resla_dtype dtype = c->dtype;
    const int m = (int)c->rows, n = (int)c->cols, k = (int)case_k(c), tall = (int)larger(m, n);
    const bool wide = m < n;
    void *a = element_at(p->a, dtype, b * m * n), *u = element_at(p->u, dtype, b * m * m);
    if (wide)
        TRY(from_cublas(BY_TYPE(dtype, cublasSgeam, cublasDgeam, cublasCgeam, cublasZgeam, blas, CUBLAS_OP_C,
                                CUBLAS_OP_N, n, m, scalar(dtype, true),
                                element_at(p->input, dtype, b * m * n), m, scalar(dtype, false), a, n, a,
                                n)));
    return from_cusolver(BY_TYPE(dtype, cusolverDnSgesvd, cusolverDnDgesvd, cusolverDnCgesvd,
                                 cusolverDnZgesvd, solver, wide ? 'N' : 'A', wide ? 'A' : 'N', tall, k, a,
                                 tall, element_at(p->s, resla_real_dtype(dtype), b * k), wide ? NULL : u,
                                 tall, wide ? u : NULL, k, p->work, p->work_size, p->real_work,
                                 (int *)p->info + b));
}

static resla_status gesvdj_prepare(peer *p)
{
    const perf_case *c = p->problem;
    const int m = (int)c->rows, n = (int)c->cols;
    p->name = "gesvdj";
    TRY(buffer_alloc(p->ctx, &p->u, c->dtype, c->batch * m * case_k(c)));
    TRY(buffer_alloc(p->ctx, &p->v, c->dtype, c->batch * n * case_k(c)));
    return from_cusolver(BY_TYPE(c->dtype, cusolverDnSgesvdj_bufferSize, cusolverDnDgesvdj_bufferSize,
                                 cusolverDnCgesvdj_bufferSize, cusolverDnZgesvdj_bufferSize, solver,
                                 CUSOLVER_EIG_MODE_VECTOR, 1, m, n, p->a, m, p->s, p->u, m, p->v, n,
                                 &p->work_size, jacobi_settings));
}

static resla_status gesvdj_run(const peer *p, int64_t b)
{
    const perf_case *c = p->problem;
    const resla_dtype dtype = c->dtype;
    const int m = (int)c->rows, n = (int)c->cols, k = (int)case_k(c);
    return from_cusolver(BY_TYPE(
        dtype, cusolverDnSgesvdj, cusolverDnDgesvdj, cusolverDnCgesvdj, cusolverDnZgesvdj, solver,
        CUSOLVER_EIG_MODE_VECTOR, 1, m, n, element_at(p->a, dtype, b * m * n), m,
        element_at(p->s, resla_real_dtype(dtype), b * k), element_at(p->u, dtype, b * m * k), m,
        element_at(p->v, dtype, b * n * k), n, p->work, p->work_size, (int *)p->info + b, jacobi_settings));
}

/* It has no economy form. */
static resla_status gesvdj_batched_prepare(peer *p)
{
    const perf_case *c = p->problem;
    const int m = (int)c->rows, n = (int)c->cols;
    p->name = "gesvdjBatched";
    TRY(buffer_alloc(p->ctx, &p->u, c->dtype, c->batch * m * m));
    TRY(buffer_alloc(p->ctx, &p->v, c->dtype, c->batch * n * n));
    return from_cusolver(BY_TYPE(c->dtype, cusolverDnSgesvdjBatched_bufferSize,
                                 cusolverDnDgesvdjBatched_bufferSize, cusolverDnCgesvdjBatched_bufferSize,
                                 cusolverDnZgesvdjBatched_bufferSize, solver, CUSOLVER_EIG_MODE_VECTOR, m, n,
                                 p->a, m, p->s, p->u, m, p->v, n, &p->work_size, jacobi_settings,
                                 (int)c->batch));
}

static resla_status gesvdj_batched_run(const peer *p)
{
    const perf_case *c = p->problem;
    const int m = (int)c->rows, n = (int)c->cols;
    return from_cusolver(BY_TYPE(c->dtype, cusolverDnSgesvdjBatched, cusolverDnDgesvdjBatched,
                                 cusolverDnCgesvdjBatched, cusolverDnZgesvdjBatched, solver,
                                 CUSOLVER_EIG_MODE_VECTOR, m, n, p->a, m, p->s, p->u, m, p->v, n, p->work,
                                 p->work_size, p->info, jacobi_settings, (int)c->batch));
}

static resla_status cusolver_prepare(peer *p)
{
    const perf_case *c = p->problem;
    TRY(from_resla(p->ctx, resla_alloc(p->ctx, &p->info, sizeof(int) * (size_t)c->batch)));
    if (c->full_u)
        TRY(gesvd_prepare(p));
    else if (suits_gesvdj_batched(c))
        TRY(gesvdj_batched_prepare(p));
    else
        TRY(gesvdj_prepare(p));
    if (p->work_size < 0)
        return failure(RESLA_ERROR_MEMORY, p->name, "the size of its workspace overflows an int");
    return buffer_alloc(p->ctx, &p->work, c->dtype, larger(p->work_size, 1));
}

static resla_status cusolver_run(const peer *p)
{
    const perf_case *c = p->problem;
    const bool copied_by_adjoint = c->full_u && c->rows < c->cols;
    if (!copied_by_adjoint)
        TRY(from_resla(p->ctx,
                       resla_copy(p->ctx, p->a, p->input, bytes_of(c->dtype, c->batch * c->rows * c->cols))));
    if (!c->full_u && suits_gesvdj_batched(c))
        return gesvdj_batched_run(p);
    for (int64_t b = 0; b < c->batch; b++)
        TRY(c->full_u ? gesvd_run(p, b) : gesvdj_run(p, b));
    return RESLA_OK;
}

static resla_status cusolver_verdict(const peer *p)
{
    const size_t batch = (size_t)p->problem->batch;
    int *info = calloc(batch, sizeof *info);
    if (!info)
        return out_of_host_memory();
    resla_status status = from_resla(p->ctx, resla_copy(p->ctx, info, p->info, batch * sizeof *info));
    for (size_t b = 0; b < batch && status == RESLA_OK; b++)
        if (info[b] != 0)
            status = failure(RESLA_ERROR_NO_CONVERGENCE, p->name, "info is not zero");
    free(info);
    return status;
}

const platform *cuda_platform(void)
{
    static const platform cuda = {
        .copy_bytes = (size_t)1 << 30,
        .product_order = 4096,
        .open = cuda_open,
        .close = cuda_close,
        .wait = cuda_wait,
        .fill = cuda_fill,
        .product = cuda_product,
        .peer_prepare = cusolver_prepare,
        .peer_run = cusolver_run,
        .peer_verdict = cusolver_verdict,
    };
    return &cuda;
}
