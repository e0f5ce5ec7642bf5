/* cuSOLVER's drivers, at their default settings, and cuBLAS's batched QR. Of the SVD's, only gesvd can leave
 * out just one factor. */
#include "perf/peers/peers_cuda.h"

#include "perf/bench/buffer.h"
#include "perf/bench/cublas_calls.h"
#include "perf/bench/platform.h"
#include "perf/peers/peer_choice.h"
#include <cusolverDn.h>
#include <stdio.h>

/* gesvdjBatched takes sides up to the first, and is faster than gesvda up to the second. */
enum { GESVDJ_BATCHED_MAX_ORDER = 32, GESVDJ_BATCHED_BEST_ORDER = 8 };

static cublasHandle_t blas;
static cusolverDnHandle_t solver;
static gesvdjInfo_t jacobi_settings;
static cusolverDnParams_t generic_settings;

static resla_status from_cusolver(cusolverStatus_t status)
{
    if (status == CUSOLVER_STATUS_SUCCESS)
        return RESLA_OK;
    char why[32];
    snprintf(why, sizeof why, "status %d", (int)status);
    return failure(status == CUSOLVER_STATUS_ALLOC_FAILED ? RESLA_ERROR_MEMORY : RESLA_ERROR_DEVICE,
                   "cuSOLVER", why);
}

resla_status cuda_peers_open(cudaStream_t stream, cublasHandle_t handle)
{
    blas = handle;
    TRY(from_cusolver(cusolverDnCreate(&solver)));
    TRY(from_cusolver(cusolverDnSetStream(solver, stream)));
    TRY(from_cusolver(cusolverDnCreateParams(&generic_settings)));
    return from_cusolver(cusolverDnCreateGesvdjInfo(&jacobi_settings));
}

void cuda_peers_close(void)
{
    if (jacobi_settings)
        cusolverDnDestroyGesvdjInfo(jacobi_settings);
    if (generic_settings)
        cusolverDnDestroyParams(generic_settings);
    if (solver)
        cusolverDnDestroy(solver);
}

static cusolverEigMode_t vectors(const peer *p)
{
    return p->want_u || p->want_v ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
}

static resla_status gesvd_size(peer *p)
{
    return from_cusolver(BY_TYPE(p->dtype, cusolverDnSgesvd_bufferSize, cusolverDnDgesvd_bufferSize,
                                 cusolverDnCgesvd_bufferSize, cusolverDnZgesvd_bufferSize, solver, p->m, p->n,
                                 &p->work_size));
}

static resla_status gesvd_solve(const peer *p)
{
    const signed char u_job = p->full ? 'A' : 'S';
    return from_cusolver(BY_TYPE(p->dtype, cusolverDnSgesvd, cusolverDnDgesvd, cusolverDnCgesvd,
                                 cusolverDnZgesvd, solver, p->want_u ? u_job : 'N', p->want_v ? 'S' : 'N',
                                 p->m, p->n, p->a, p->m, p->s, p->u, p->m, p->v, p->n, p->work, p->work_size,
                                 p->real_work, p->info));
}

static resla_status gesvdj_size(peer *p)
{
    return from_cusolver(BY_TYPE(p->dtype, cusolverDnSgesvdj_bufferSize, cusolverDnDgesvdj_bufferSize,
                                 cusolverDnCgesvdj_bufferSize, cusolverDnZgesvdj_bufferSize, solver,
                                 vectors(p), !p->full, p->m, p->n, p->a, p->m, p->s, p->u, p->m, p->v, p->n,
                                 &p->work_size, jacobi_settings));
}

static resla_status gesvdj_solve(const peer *p)
{
    return from_cusolver(BY_TYPE(p->dtype, cusolverDnSgesvdj, cusolverDnDgesvdj, cusolverDnCgesvdj,
                                 cusolverDnZgesvdj, solver, vectors(p), !p->full, p->m, p->n, p->a, p->m,
                                 p->s, p->u, p->m, p->v, p->n, p->work, p->work_size, p->info,
                                 jacobi_settings));
}

static resla_status gesvdj_batched_size(peer *p)
{
    return from_cusolver(BY_TYPE(
        p->dtype, cusolverDnSgesvdjBatched_bufferSize, cusolverDnDgesvdjBatched_bufferSize,
        cusolverDnCgesvdjBatched_bufferSize, cusolverDnZgesvdjBatched_bufferSize, solver, vectors(p), p->m,
        p->n, p->a, p->m, p->s, p->u, p->m, p->v, p->n, &p->work_size, jacobi_settings, p->batch));
}

static resla_status gesvdj_batched_solve(const peer *p)
{
    return from_cusolver(BY_TYPE(p->dtype, cusolverDnSgesvdjBatched, cusolverDnDgesvdjBatched,
                                 cusolverDnCgesvdjBatched, cusolverDnZgesvdjBatched, solver, vectors(p), p->m,
                                 p->n, p->a, p->m, p->s, p->u, p->m, p->v, p->n, p->work, p->work_size,
                                 p->info, jacobi_settings, p->batch));
}

static resla_status gesvda_size(peer *p)
{
    const long long tall = (long long)p->m * p->n, square = (long long)p->n * p->n;
    return from_cusolver(
        BY_TYPE(p->dtype, cusolverDnSgesvdaStridedBatched_bufferSize,
                cusolverDnDgesvdaStridedBatched_bufferSize, cusolverDnCgesvdaStridedBatched_bufferSize,
                cusolverDnZgesvdaStridedBatched_bufferSize, solver, vectors(p), p->k, p->m, p->n, p->a, p->m,
                tall, p->s, p->k, p->u, p->m, tall, p->v, p->n, square, &p->work_size, p->batch));
}

/* Given no place for the residual norms, it neither computes nor downloads them. */
static resla_status gesvda_solve(const peer *p)
{
    const long long tall = (long long)p->m * p->n, square = (long long)p->n * p->n;
    return from_cusolver(BY_TYPE(p->dtype, cusolverDnSgesvdaStridedBatched, cusolverDnDgesvdaStridedBatched,
                                 cusolverDnCgesvdaStridedBatched, cusolverDnZgesvdaStridedBatched, solver,
                                 vectors(p), p->k, p->m, p->n, p->a, p->m, tall, p->s, p->k, p->u, p->m, tall,
                                 p->v, p->n, square, p->work, p->work_size, p->info, NULL, p->batch));
}

static cudaDataType data_type(resla_dtype dtype)
{
    if (type_is_complex(dtype))
        return type_is_single(dtype) ? CUDA_C_32F : CUDA_C_64F;
    return type_is_single(dtype) ? CUDA_R_32F : CUDA_R_64F;
}

/* What gesvdp, gesvdr and their size queries all take: A, S, U, V and the type to compute in. */
#define OPERANDS(p)                                                                                          \
    data_type((p)->dtype), (p)->a, (p)->m, data_type(resla_real_dtype((p)->dtype)), (p)->s,                  \
        data_type((p)->dtype), (p)->u, (p)->m, data_type((p)->dtype), (p)->v, (p)->n, data_type((p)->dtype)

static resla_status gesvdp_size(peer *p)
{
    return from_cusolver(cusolverDnXgesvdp_bufferSize(solver, generic_settings, vectors(p), !p->full, p->m,
                                                      p->n, OPERANDS(p), &p->work_bytes,
                                                      &p->host_work_bytes));
}

static resla_status gesvdp_solve(const peer *p)
{
    /* Static, in case it is written in stream order, after the return. */
    static double perturbation;
    return from_cusolver(cusolverDnXgesvdp(solver, generic_settings, vectors(p), !p->full, p->m, p->n,
                                           OPERANDS(p), p->work, p->work_bytes, p->host_work,
                                           p->host_work_bytes, p->info, &perturbation));
}

static resla_status gesvdr_size(peer *p)
{
    return from_cusolver(cusolverDnXgesvdr_bufferSize(solver, generic_settings, 'S', 'S', p->m, p->n,
                                                      p->triplets, p->oversampling, p->iterations,
                                                      OPERANDS(p), &p->work_bytes, &p->host_work_bytes));
}

static resla_status gesvdr_solve(const peer *p)
{
    return from_cusolver(cusolverDnXgesvdr(solver, generic_settings, 'S', 'S', p->m, p->n, p->triplets,
                                           p->oversampling, p->iterations, OPERANDS(p), p->work,
                                           p->work_bytes, p->host_work, p->host_work_bytes, p->info));
}

/* What syevd, syevBatched and their size queries all start with. */
#define EIGH_ARGUMENTS(p)                                                                                    \
    solver, generic_settings, vectors(p), CUBLAS_FILL_MODE_LOWER, (p)->n, data_type((p)->dtype), (p)->a,     \
        (p)->n, data_type(resla_real_dtype((p)->dtype)), (p)->s, data_type((p)->dtype)

static resla_status syevd_size(peer *p)
{
    return from_cusolver(cusolverDnXsyevd_bufferSize(EIGH_ARGUMENTS(p), &p->work_bytes, &p->host_work_bytes));
}

static resla_status syevd_solve(const peer *p)
{
    return from_cusolver(cusolverDnXsyevd(EIGH_ARGUMENTS(p), p->work, p->work_bytes, p->host_work,
                                          p->host_work_bytes, p->info));
}

#if CUSOLVER_VERSION >= 11701
static resla_status syev_batched_size(peer *p)
{
    return from_cusolver(
        cusolverDnXsyevBatched_bufferSize(EIGH_ARGUMENTS(p), &p->work_bytes, &p->host_work_bytes, p->batch));
}

static resla_status syev_batched_solve(const peer *p)
{
    return from_cusolver(cusolverDnXsyevBatched(EIGH_ARGUMENTS(p), p->work, p->work_bytes, p->host_work,
                                                p->host_work_bytes, p->info, p->batch));
}
#else
static resla_status syev_batched_solve(const peer *p)
{
    (void)p;
    return failure(RESLA_ERROR_UNAVAILABLE, "absent", "it needs CUDA 12.6.2 or later");
}

static resla_status syev_batched_size(peer *p)
{
    return syev_batched_solve(p);
}
#endif

static resla_status geqrf_size(peer *p)
{
    int for_q = 0;
    TRY(from_cusolver(BY_TYPE(p->dtype, cusolverDnSgeqrf_bufferSize, cusolverDnDgeqrf_bufferSize,
                              cusolverDnCgeqrf_bufferSize, cusolverDnZgeqrf_bufferSize, solver, p->m, p->n,
                              p->a, p->m, &p->work_size)));
    if (p->want_u)
        TRY(from_cusolver(BY_TYPE(p->dtype, cusolverDnSorgqr_bufferSize, cusolverDnDorgqr_bufferSize,
                                  cusolverDnCungqr_bufferSize, cusolverDnZungqr_bufferSize, solver, p->m,
                                  peer_vectors(p, p->m), p->k, peer_q(p), p->m, p->tau, &for_q)));
    /* A size that has overflowed stays negative. */
    if (p->work_size >= 0 && (for_q < 0 || for_q > p->work_size))
        p->work_size = for_q;
    return RESLA_OK;
}

/* Packs A's first rows into `to`. */
static resla_status copy_rows(const peer *p, int rows, void *to)
{
    return from_cublas(BY_TYPE(p->dtype, cublasSgeam, cublasDgeam, cublasCgeam, cublasZgeam, blas,
                               CUBLAS_OP_N, CUBLAS_OP_N, rows, p->n, scalar(p->dtype, true), p->a, p->m,
                               scalar(p->dtype, false), to, rows, to, rows));
}

static resla_status geqrf_solve(const peer *p)
{
    TRY(from_cusolver(BY_TYPE(p->dtype, cusolverDnSgeqrf, cusolverDnDgeqrf, cusolverDnCgeqrf,
                              cusolverDnZgeqrf, solver, p->m, p->n, p->a, p->m, p->tau, p->work, p->work_size,
                              p->info)));
    if (!p->want_u)
        return RESLA_OK;
    TRY(copy_rows(p, p->k, p->v));
    if (p->full)
        TRY(copy_rows(p, p->m, peer_q(p)));
    return from_cusolver(BY_TYPE(p->dtype, cusolverDnSorgqr, cusolverDnDorgqr, cusolverDnCungqr,
                                 cusolverDnZungqr, solver, p->m, peer_vectors(p, p->m), p->k, peer_q(p), p->m,
                                 p->tau, p->work, p->work_size, p->info));
}

/* Its one info is on the host, and is only about the arguments. */
static resla_status geqrf_batched_solve(const peer *p)
{
    void *taus = (void **)p->pointers + p->batch;
    int info = 0;
    TRY(from_cublas(BY_TYPE(p->dtype, cublasSgeqrfBatched, cublasDgeqrfBatched, cublasCgeqrfBatched,
                            cublasZgeqrfBatched, blas, p->m, p->n, p->pointers, p->m, taus, &info,
                            p->batch)));
    return info == 0 ? RESLA_OK : failure(RESLA_ERROR_UNSUPPORTED, "cuBLAS", "it refused an argument");
}

static bool has_full_u(const perf_case *c)
{
    return c->full_u;
}

static bool is_batch(const perf_case *c)
{
    return c->batch > 1;
}

static bool is_tiny_batch(const perf_case *c)
{
    return is_batch(c) && larger(c->rows, c->cols) <= GESVDJ_BATCHED_BEST_ORDER;
}

/* gesvdj is several times slower on these than on random input. */
static bool is_graded_square(const perf_case *c)
{
    return c->input == CASE_GRADED && c->rows == c->cols;
}

const peer_driver cuda_peers[] = {
    {.name = "gesvd",
     .only_tall = true,
     .gives_vh = true,
     .preferred = has_full_u,
     .size_work = gesvd_size,
     .solve = gesvd_solve},
    {.name = "gesvdjBatched",
     .batched = true,
     .only_full = true,
     .most_order = GESVDJ_BATCHED_MAX_ORDER,
     .preferred = is_tiny_batch,
     .size_work = gesvdj_batched_size,
     .solve = gesvdj_batched_solve},
    {.name = "gesvda",
     .batched = true,
     .preserves_input = true,
     .only_tall = true,
     .only_thin = true,
     .approximate = true,
     .preferred = is_batch,
     .size_work = gesvda_size,
     .solve = gesvda_solve},
    {.name = "gesvdp",
     .approximate = true,
     .preferred = is_graded_square,
     .size_work = gesvdp_size,
     .solve = gesvdp_solve},
    {.name = "gesvdr",
     .randomized = true,
     .approximate = true,
     .size_work = gesvdr_size,
     .solve = gesvdr_solve},
    {.name = "gesvdj", .size_work = gesvdj_size, .solve = gesvdj_solve},
    {.name = "syevBatched",
     .kind = FACTOR_EIGH,
     .batched = true,
     .preferred = is_batch,
     .size_work = syev_batched_size,
     .solve = syev_batched_solve},
    {.name = "syevd", .kind = FACTOR_EIGH, .size_work = syevd_size, .solve = syevd_solve},
    {.name = "geqrfBatched",
     .kind = FACTOR_QR,
     .batched = true,
     .only_r = true,
     .takes_pointers = true,
     .preferred = is_batch,
     .solve = geqrf_batched_solve},
    {.name = "geqrf+orgqr", .kind = FACTOR_QR, .size_work = geqrf_size, .solve = geqrf_solve},
    {.name = NULL},
};
_Static_assert(sizeof cuda_peers / sizeof *cuda_peers <= MAX_PEERS + 1, "a row has no room for every peer");
