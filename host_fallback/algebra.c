/* Passes as plain loops, and the rest through OpenBLAS. */
#include "host_fallback/algebra.h"

#include "host_fallback/blas.h"
#include "runtime/base/view.h"

#include <lapacke.h>

static void run_elementwise(device *gpu, const elementwise_op *p)
{
    (void)gpu;
    const bool down = view_runs_down(&p->out);
    const int64_t length = down ? p->out.rows : p->out.cols, lines = down ? p->out.cols : p->out.rows;
    for (int64_t b = 0; b < p->out.batch; ++b) {
        if (elementwise_is_by_matrix(p)) {
            elementwise_matrix(p, b);
            continue;
        }
        for (int64_t line = 0; line < lines; ++line)
            for (int64_t at = 0; at < length; ++at)
                elementwise_element(p, down ? at : line, down ? line : at, b);
    }
}

static void run_eigen_pass(device *gpu, const eigen_pass *p)
{
    (void)gpu;
    for (int64_t b = 0; b < p->out.batch; ++b)
        for (int64_t j = 0; j < p->out.cols; ++j)
            for (int64_t i = 0; i < p->out.rows; ++i)
                eigen_pass_element(p, i, j, b);
}

static void run_fit(device *gpu, const fit_job *job, fit_phase first, fit_phase last)
{
    (void)gpu;
    for (int64_t b = 0; b < job->plain.a.batch; ++b)
        fit_run(job, b, group_of_one(), first, last);
}

static void run_thresholds(device *gpu, const threshold_job *job)
{
    (void)gpu;
    for (int64_t b = 0; b < job->s.batch; ++b)
        thresholds_apply(job, b);
}

static void fill_failed(device *gpu, const failed_outputs *job)
{
    (void)gpu;
    for (int64_t b = 0; b < job->views[0].batch; ++b)
        fill_if_failed(job, b, group_of_one());
}

static resla_status gemm(device *gpu, workspace_layout *room, resla_matrix out, double alpha, resla_matrix a,
                         resla_matrix b, double beta)
{
    (void)gpu;
    for (int64_t i = 0; room->base && i < out.batch; ++i)
        blas_multiply_views(view_slice(out, i, 1), alpha, view_slice(a, i, 1), view_slice(b, i, 1), beta);
    return RESLA_OK;
}

/* A NaN makes no difference to the work. */
static resla_status getrf(device *gpu, workspace_layout *room, resla_matrix a, int *pivots)
{
    (void)gpu;
    const lapack_int n = (lapack_int)a.rows;
    for (int64_t i = 0; room->base && i < a.batch; ++i)
        (void)BY_TYPE(a.dtype, LAPACKE_sgetrf_work, LAPACKE_dgetrf_work, LAPACKE_cgetrf_work,
                      LAPACKE_zgetrf_work, LAPACK_COL_MAJOR, n, n, view_at(&a, 0, 0, i), n, pivots + i * n);
    return RESLA_OK;
}

const algebra host_algebra = {.run_elementwise = run_elementwise,
                              .run_eigen_pass = run_eigen_pass,
                              .run_fit = run_fit,
                              .run_thresholds = run_thresholds,
                              .fill_failed = fill_failed,
                              .gemm = gemm,
                              .getrf = getrf};
