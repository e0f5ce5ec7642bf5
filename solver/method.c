/* The steps that several methods take. */
#include "solver/method.h"

resla_status prepare_for_cublas(solver_plan *plan, device *gpu)
{
    plan->calls_vendor = true;
    return device_bind_cublas(gpu);
}

void load_scaled(const job *work, resla_matrix a)
{
    launch_identity(only_for(work->q, STEP_ALWAYS), a);
    launch_amax(work->q, work->a);
    launch_copy_scaled(work->q, (copy_scaled_args){.out = a, .in = work->a, .scale = true});
}

void orient_factors(const job *work)
{
    const bool transposed = work->plan->transposed;
    const resla_matrix right = transposed ? work->left : work->right;
    if (right.cols && !work->plan->any_signs)
        launch_signs(work->q, work->signs, right, transposed ? work->right : work->left);
}
