/* cuSOLVER's gesvdp, which works through a polar decomposition. It does far more arithmetic than the
 * bidiagonal method but all in matrix products, so it can be faster on a matrix that is many times the size
 * of the chip's memory. It reports success on results that are useless, so each is measured against the error
 * bounds, and the bidiagonal method solves the matrix again if it fails. */
#include "solver/cusolver/audit.h"
#include "solver/householder/reflectors.h"
#include "solver/kernels/cublas.h"
#include "solver/method.h"

#include <cusolverDn.h>
#include <limits.h>
#include <stdlib.h>

static const char *suits(const solver_plan *plan)
{
    const svd_shape *tall = &plan->tall;
    const device_caps *caps = &plan->caps;
    const double bytes = (double)tall->n * (double)tall->n * (double)resla_dtype_size(tall->dtype);
    const double chip = (double)caps->multiprocessors * (double)caps->shared_memory;
    if (dtype_is_single(tall->dtype) || !caps->tensor_fp64 || !tall->u_cols || !tall->vh_rows ||
        tall->m > 2 * tall->n || tall->m * tall->m > INT_MAX || bytes < VENDOR_MIN_CHIPS * chip)
        return NULL;
    return "the matrix is so large that products beat a reduction's passes over memory; each result is "
           "checked";
}

typedef struct gesvdp_call {
    resla_matrix a, s, u, v;
    void *work, *host_work;
    size_t work_size, host_work_size;
    int *info;
    double perturbation;
} gesvdp_call;

static cudaDataType type_of(resla_dtype dtype)
{
    return dtype == RESLA_F32   ? CUDA_R_32F
           : dtype == RESLA_F64 ? CUDA_R_64F
           : dtype == RESLA_C64 ? CUDA_C_32F
                                : CUDA_C_64F;
}

/* With no `work`, only asks how much it needs. */
static resla_status call_driver(device *gpu, gesvdp_call *c)
{
    const int64_t m = c->a.rows, n = c->a.cols;
    const cudaDataType type = type_of(c->a.dtype), real = type_of(c->s.dtype);
    TRY(device_bind_cusolver(gpu));
#define OPERANDS                                                                                             \
    gpu->cusolver, NULL, CUSOLVER_EIG_MODE_VECTOR, c->u.cols == n, m, n, type, c->a.data, m, real,           \
        c->s.data, type, c->u.data, m, type, c->v.data, n, type
    const cusolverStatus_t code =
        c->work ? cusolverDnXgesvdp(OPERANDS, c->work, c->work_size, c->host_work, c->host_work_size, c->info,
                                    &c->perturbation)
                : cusolverDnXgesvdp_bufferSize(OPERANDS, &c->work_size, &c->host_work_size);
    return device_cusolver_status(gpu, "gesvdp", (int)code);
}

static gesvdp_call take_call(const svd_shape *tall, workspace_layout *room)
{
    gesvdp_call c = {.a = layout_take_matrices(room, tall->dtype, tall->m, tall->n, 1)};
    c.s = layout_take_matrices(room, resla_real_dtype(tall->dtype), tall->n, 1, 1);
    c.u = layout_take_matrices(room, tall->dtype, tall->m, max64(tall->n, tall->u_cols), 1);
    c.v = layout_take_matrices(room, tall->dtype, tall->n, tall->n, 1);
    c.info = layout_take(room, 1, 1, sizeof(int));
    return c;
}

static resla_status prepare(solver_plan *plan, device *gpu)
{
    TRY(cusolver_check_size(plan, gpu));
    plan->chunk = 1;
    gesvdp_call query = take_call(&plan->tall, &(workspace_layout){NULL, 0});
    TRY(call_driver(gpu, &query));
    plan->gesvdp_work = query.work_size;
    plan->gesvdp_host_work = query.host_work_size;
    return bidiagonal_method.prepare(plan, gpu);
}

/* Sets the state's code if the factors are not within the bounds. */
static resla_status check(const job *work, workspace_layout *room, const gesvdp_call *c)
{
    const launch_context q = work->q;
    const int64_t n = c->a.cols;
    const resla_matrix square = take_matrix(work, room, c->a.dtype, c->u.cols, c->u.cols);
    const resla_matrix small = view_block(square, 0, 0, n, n);
    const resla_matrix sums = take_matrix(work, room, RESLA_F64, n, 1);
    if (!room->base)
        return RESLA_OK;
    launch_adopt(q, work->values, c->s, c->info);
    launch_dots(q, (dot_products){.out = square, .vectors = c->u, .short_side = n});
    launch_audit_basis(q, square, n);
    launch_dots(q, (dot_products){.out = small, .vectors = c->v, .short_side = n});
    launch_audit_basis(q, small, n);
    launch_copy_scaled(q, (copy_scaled_args){.out = c->a, .in = work->a, .scale = true});
    launch_weigh(q, small, c->v, work->values);
    TRY(gemm_run(work->gpu, c->a, -1, leading_columns(c->u, n), small, 1));
    launch_audit_residual(q, c->a, work->values, sums);
    return RESLA_OK;
}

static resla_status attempt(const job *work, workspace_layout *room, matrix_state *outcome)
{
    const launch_context q = work->q;
    gesvdp_call c = take_call(&work->plan->tall, room);
    c.work_size = work->plan->gesvdp_work;
    c.host_work_size = work->plan->gesvdp_host_work;
    workspace_layout turns[] = {*room, *room};
    c.work = layout_take(&turns[0], 1, 1, c.work_size);
    if (room->base) {
        load_scaled(work, c.a);
        TRY(device_bind_cusolver(work->gpu));
        c.host_work = malloc(c.host_work_size + 1);
        if (!c.host_work)
            return FAIL(work->gpu->error, RESLA_ERROR_MEMORY, "out of host memory");
        const resla_status status = call_driver(work->gpu, &c), waited = device_wait(work->gpu);
        free(c.host_work);
        TRY(waited);
        /* It gives up on some matrices of low rank, and the card is none the worse. */
        if (status == RESLA_ERROR_DEVICE) {
            outcome->code = RESLA_ERROR_NO_CONVERGENCE;
            return RESLA_OK;
        }
        TRY(status);
    }
    TRY(check(work, &turns[1], &c));
    layout_share(room, turns, 2);
    if (!room->base)
        return RESLA_OK;
    launch_copy_scaled(q, (copy_scaled_args){.out = work->left, .in = c.u});
    launch_copy_scaled(q, (copy_scaled_args){.out = work->right, .in = c.v, .conjugate = true});
    orient_factors(work);
    TRY(device_copy(work->gpu, outcome, q.states, sizeof *outcome, DEVICE_TO_HOST));
    return device_wait(work->gpu);
}

static resla_status solve(const job *work, workspace_layout *room)
{
    workspace_layout turns[] = {*room, *room};
    matrix_state outcome = {0};
    TRY(gemm_begin(work->gpu, &turns[0]));
    TRY(attempt(work, &turns[0], &outcome));
    if (room->base)
        device_books(work->gpu)->counts.vendor_solves += !work->plan->named;
    if (outcome.code) {
        ++device_books(work->gpu)->counts.vendor_retries;
        ++device_books(work->gpu)->counts.fallbacks;
        TRY(device_zero(work->gpu, work->q.states, sizeof outcome));
    }
    if (outcome.code || !room->base)
        TRY(bidiagonal_method.solve(work, &turns[1]));
    layout_share(room, turns, 2);
    return RESLA_OK;
}

const method gesvdp_method = {
    .name = "gesvdp", .bounded = true, .suits = suits, .prepare = prepare, .solve = solve};
