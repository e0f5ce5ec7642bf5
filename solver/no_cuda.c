/* The solver of a build without CUDA. No device opens there, so the API never gets this far. */
#include "solver/eigh/eigh.h"
#include "solver/linalg/algebra.h"
#include "solver/list/list.h"
#include "solver/qr/qr.h"
#include "solver/truncation.h"
#include "solver/tsqr_block.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter)
const algebra gpu_algebra = {0};

resla_status solver_attach(device *gpu)
{
    return FAIL(gpu->error, RESLA_ERROR_NO_DEVICE, "this build has no GPU solver");
}

resla_status solver_plan_create(solver_plan *plan, device *gpu, const svd_shape *shape,
                                const svd_options *options)
{
    return solver_attach(gpu);
}

resla_status block_plan_create(block_plan *plan, device *gpu, const svd_shape *shape, int max_sweeps)
{
    return solver_attach(gpu);
}

resla_status block_execute(const block_plan *plan, device *gpu, block_operands x, void *workspace)
{
    return solver_attach(gpu);
}

resla_status solver_execute(const solver_plan *plan, device *gpu, const svd_operands *operands,
                            void *workspace, status_word *word)
{
    return solver_attach(gpu);
}

resla_status solver_plan_create_eigh(solver_plan *plan, device *gpu, const eigh_shape *shape,
                                     const char *name)
{
    return solver_attach(gpu);
}

resla_status solver_execute_eigh(const solver_plan *plan, device *gpu, const eigh_operands *x,
                                 void *workspace, status_word *word)
{
    return solver_attach(gpu);
}

resla_status solver_plan_create_qr(solver_plan *plan, device *gpu, const qr_shape *shape, const char *name)
{
    return solver_attach(gpu);
}

resla_status solver_execute_qr(const solver_plan *plan, device *gpu, const qr_operands *x, void *workspace,
                               status_word *word)
{
    return solver_attach(gpu);
}

resla_status solver_truncate(device *gpu, const truncation *rules, const resla_matrix *s, svd_info *info)
{
    return solver_attach(gpu);
}

size_t solver_list_table_size(int64_t matrices)
{
    return 0;
}

resla_status solver_list_create(solver_list *list, device *gpu, const svd_operands *entries, int64_t count,
                                const svd_options *options, size_t max_bytes)
{
    return solver_attach(gpu);
}

resla_status solver_list_upload(const solver_list *list, device *gpu, const svd_operands *entries,
                                void *table)
{
    return solver_attach(gpu);
}

resla_status solver_list_execute(const solver_list *list, device *gpu, const void *table,
                                 const truncation *rules, svd_info *info, void *workspace,
                                 int64_t first_matrix, status_word *word)
{
    return solver_attach(gpu);
}
// NOLINTEND(misc-unused-parameters, readability-non-const-parameter)
