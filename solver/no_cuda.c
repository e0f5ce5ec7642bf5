/* The solver of a build without CUDA. No device opens there, so the API never gets this far. */
#include "solver/solver.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter)
resla_status solver_attach(device *gpu)
{
    return FAIL(gpu->error, RESLA_ERROR_NO_DEVICE, "this build has no GPU solver");
}

resla_status solver_plan_create(solver_plan *plan, device *gpu, const svd_shape *shape, const char *name,
                                int max_sweeps)
{
    return solver_attach(gpu);
}

resla_status solver_execute(const solver_plan *plan, device *gpu, const svd_operands *operands,
                            void *workspace, verdict *word)
{
    return solver_attach(gpu);
}
// NOLINTEND(misc-unused-parameters, readability-non-const-parameter)
