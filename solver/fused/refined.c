/* The method for batches of small squares in double precision. The fused kernel finds V in single precision,
 * at under a third of the cost. From A V it then needs two or three sweeps in double, and not nine.
 *
 * A is only multiplied by a matrix that is unitary in double, so a poor V costs sweeps and never accuracy. A
 * graded matrix would gain nothing: its first solve is cut short, and the second starts from A itself.
 * What passes between the steps lies in the outputs, so there is no workspace. */
#include "solver/fused/warm_start.h"
#include "solver/method.h"

static resla_dtype single_of(resla_dtype dtype)
{
    return dtype_is_complex(dtype) ? RESLA_C64 : RESLA_F32;
}

/* V is the conjugate of the transpose's U, which comes with the values. */
static svd_shape single_job(const svd_shape *tall)
{
    svd_shape single = *tall;
    single.dtype = single_of(tall->dtype);
    single.vh_rows = 0;
    return single;
}

static bool can_solve(const solver_plan *plan)
{
    const svd_shape *tall = &plan->tall;
    return !dtype_is_single(tall->dtype) && tall->m == tall->n && tall->u_cols == tall->n &&
           tall->vh_rows == tall->n && tall->n >= GRADED_MIN_COLUMNS &&
           warm_start_fits(&plan->caps, tall->dtype, tall->n);
}

static const char *suits(const solver_plan *plan)
{
    const svd_shape *tall = &plan->tall;
    const bool pays = tall->n >= REFINED_MIN_COLUMNS &&
                      tall->batch >= (int64_t)REFINED_MIN_BATCH * plan->caps.multiprocessors;
    return pays && !plan->padded && can_solve(plan) && fused_method.suits(plan)
               ? "a solve in single precision leaves few sweeps to do in double"
               : NULL;
}

static resla_status prepare(solver_plan *plan, device *gpu)
{
    const svd_shape single = single_job(&plan->tall);
    plan->chunk = min64(plan->chunk, MAX_MATRICES);
    if (can_solve(plan)) {
        plan->fused = fused_choose(&plan->tall, &plan->caps, (fused_layout){0});
        plan->fused_single = fused_choose(&single, &plan->caps, (fused_layout){0});
    }
    if (!plan->fused.matrices || !plan->fused_single.matrices)
        return FAIL(gpu->error, RESLA_ERROR_UNSUPPORTED,
                    "options.method is \"refined\", which needs both factors of a square matrix in double "
                    "precision that has at least %d columns and fits on this card's multiprocessors",
                    GRADED_MIN_COLUMNS);
    return RESLA_OK;
}

/* A matrix of the same shape in single precision, within each one's own memory. */
static resla_matrix halved(resla_matrix v)
{
    v.dtype = single_of(v.dtype);
    v.row_stride *= v.row_stride == 1 ? 1 : 2;
    v.col_stride *= v.col_stride == 1 ? 1 : 2;
    v.batch_stride *= 2;
    return v;
}

static void solve_whole(const solver_plan *plan, device *gpu, const svd_operands *x, int64_t first,
                        status_word *word)
{
    const launch_context q = {gpu->stream, &gpu->caps, NULL, x->a.batch, 0};
    const bool *mask = solver_mask_from(plan, first);
    const svd_operands rough = {view_transposed(halved(x->u)), halved(x->vh), halved(x->s),
                                .vh = leading_columns(halved(x->vh), 0)};
    launch_rough_copy(q, mask, halved(x->u), x->a);
    launch_fused(q,
                 (fused_solve){single_job(&plan->tall), plan->fused_single, rough, .keeps_unconverged = true,
                               plan->max_sweeps, .mask = mask, .stops_if_graded = true});
    launch_warm_start(q, mask, x->u, x->vh, x->a, rough.u);
    svd_operands fine = *x;
    fine.a = x->u;
    launch_fused(q, (fused_solve){plan->tall, plan->fused, fine, .keeps_unconverged = plan->keeps_unconverged,
                                  plan->max_sweeps, first, word, mask, .has_start = true});
}

const method refined_method = {.name = "refined",
                               .silent = true,
                               .bounded = true,
                               .suits = suits,
                               .prepare = prepare,
                               .solve_whole = solve_whole};
