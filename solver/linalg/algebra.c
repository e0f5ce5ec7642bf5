/* Passes as kernels, and the rest through cuBLAS and cuSOLVER. */
#include "solver/linalg/algebra.h"

#include "solver/kernels/cublas.h"
#include "solver/kernels/kernels.h"
#include "solver/linalg/algebra_kernels.h"
#include "solver/linalg/lu.h"

static void run_elementwise(device *gpu, const elementwise_op *p)
{
    launch_elements(gpu->stream, p);
}

static void run_eigen_pass(device *gpu, const eigen_pass *p)
{
    launch_eigen_pass(gpu->stream, p);
}

static void run_fit(device *gpu, const fit_job *job, fit_phase first, fit_phase last)
{
    launch_fit(gpu->stream, gpu->caps.multiprocessors, job, first, last);
}

static void run_thresholds(device *gpu, const threshold_job *job)
{
    launch_thresholds(gpu->stream, job);
}

static void fill_failed(device *gpu, const failed_outputs *job)
{
    launch_fill_failed(gpu->stream, job);
}

static resla_status gemm(device *gpu, workspace_layout *room, resla_matrix out, double alpha, resla_matrix a,
                         resla_matrix b, double beta)
{
    TRY(gemm_begin(gpu, room));
    return room->base ? gemm_run(gpu, out, alpha, a, b, beta) : RESLA_OK;
}

static bool unit_gemm(device *gpu, resla_matrix out, resla_matrix a, resla_matrix b)
{
    if (out.batch > MAX_MATRICES || !split_pays(&gpu->caps, out.dtype, out.rows, out.cols, a.cols, out.batch))
        return false;
    launch_gemm_split((launch_context){gpu->stream, &gpu->caps, NULL, out.batch, 0},
                      (split_product){out, a, b, .weight = 1});
    return true;
}

static void run_small_polar(device *gpu, const small_polar *job)
{
    launch_small_polar(gpu->stream, job);
}

const algebra gpu_algebra = {run_elementwise, run_eigen_pass, run_fit,
                             run_thresholds,  fill_failed,    gemm,
                             unit_gemm,       lu_factor,      run_small_polar};
