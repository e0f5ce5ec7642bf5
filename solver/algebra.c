/* Passes as kernels, and the rest through cuBLAS. */
#include "solver/algebra.h"

#include "solver/gemm.h"
#include "solver/kernels/algebra.h"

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

static resla_status factor(device *gpu, layout *room, resla_matrix a, int *pivots)
{
    TRY(gemm_begin(gpu, room));
    void *addresses = layout_take(room, a.batch, 1, sizeof(void *));
    int *unread = layout_take(room, a.batch, 1, sizeof(int));
    if (!room->base)
        return RESLA_OK;
    launch_addresses(gpu->stream, addresses, &a);
    return getrf_run(gpu, a, addresses, pivots, unread);
}

static void run_small_polar(device *gpu, const small_polar *job)
{
    launch_small_polar(gpu->stream, job);
}

const algebra gpu_algebra = {run_pass, multiply, factor, run_small_polar};
