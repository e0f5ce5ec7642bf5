/* Passes as kernels, and the rest through cuBLAS and cuSOLVER. */
#include "solver/algebra.h"

#include "solver/gemm.h"
#include "solver/kernels/algebra.h"
#include "solver/lu.h"

static void run_pass(device *gpu, const pass *p)
{
    launch_elements(gpu->stream, p);
}

static resla_status multiply(device *gpu, layout *room, resla_matrix out, double alpha, resla_matrix a,
                             resla_matrix b, double beta)
{
    TRY(gemm_begin(gpu, room));
    return room->base ? gemm_run(gpu, out, alpha, a, b, beta) : RESLA_OK;
}

static void run_small_polar(device *gpu, const small_polar *job)
{
    launch_small_polar(gpu->stream, job);
}

const algebra gpu_algebra = {run_pass, multiply, lu_factor, run_small_polar};
