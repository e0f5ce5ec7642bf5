/* The table of eigh's methods, and the one for matrices that fit on the chip.
 *
 * Every method finds the largest values first, from a lower triangle. So the smallest are those of the
 * negated matrix, and an upper triangle is the lower one of the conjugate. */
#include "solver/eigh/eigh.h"

#include "solver/eigh/eigh_kernels.h"
#include "solver/eigh/tridiagonal.h"

#include <inttypes.h>

static bool fits(const solver_plan *plan)
{
    return plan->tall.n <= EIGH_PER_THREAD_MAX || fused_ql_fits(&plan->caps, plan->tall.dtype, plan->tall.n);
}

static const char *suits(const solver_plan *plan)
{
    const bool is_busy = plan->tall.dtype == RESLA_F32 &&
                         plan->tall.batch >= (int64_t)EIGH_FUSED_BUSY * plan->caps.multiprocessors;
    return plan->tall.n <= (is_busy ? EIGH_FUSED_MAX_FLOATS : EIGH_FUSED_MAX) && fits(plan) ? ON_CHIP_REASON
                                                                                            : NULL;
}

static resla_status prepare(solver_plan *plan, device *gpu)
{
    return fits(plan) ? RESLA_OK
                      : FAIL(gpu->error, RESLA_ERROR_UNSUPPORTED,
                             "options.method is \"fused\", but a matrix of order %" PRId64
                             " is too large for a warp on this card",
                             plan->tall.n);
}

static void solve_whole(const solver_plan *plan, device *gpu, const svd_operands *x, int64_t first,
                        status_word *word)
{
    (plan->tall.n <= EIGH_PER_THREAD_MAX ? launch_fused_jacobi : launch_fused_ql)(
        (launch_context){gpu->stream, &gpu->caps, NULL, 1, 0},
        (fused_eigh){x->a, x->s, x->vh, plan->conjugated, plan->negated, x->info, first, word});
}

static const method fused = {.name = "fused",
                             .silent = true,
                             .bounded = true,
                             .suits = suits,
                             .prepare = prepare,
                             .solve_whole = solve_whole};
static const method *const methods[] = {&fused, &tridiagonal_method, NULL};
static const factorisation eigh = {.methods = methods};

resla_status solver_plan_create_eigh(solver_plan *plan, device *gpu, const eigh_shape *shape,
                                     const char *name)
{
    const svd_shape as_svd = {shape->dtype, shape->n,     shape->n,
                              shape->batch, shape->count, .vh_rows = shape->vectors ? shape->count : 0};
    TRY(solver_plan_factorisation(plan, gpu, &eigh, &as_svd, name));
    plan->conjugated = shape->upper;
    plan->negated = !shape->largest || shape->count == shape->n;
    return RESLA_OK;
}

static resla_matrix rows_reversed(resla_matrix v)
{
    if (v.rows)
        v.data = view_at(&v, v.rows - 1, 0, 0);
    v.row_stride = -v.row_stride;
    return v;
}

resla_status solver_execute_eigh(const solver_plan *plan, device *gpu, const eigh_operands *x,
                                 void *workspace, status_word *word)
{
    const resla_matrix vectors = view_transposed(x->v);
    const svd_operands as_svd = {plan->conjugated ? view_transposed(x->a) : x->a,
                                 resla_colmajor(NULL, x->a.dtype, x->a.rows, 0, x->a.batch),
                                 plan->negated ? x->w : rows_reversed(x->w),
                                 plan->negated ? vectors : rows_reversed(vectors), x->info};
    return solver_execute(plan, gpu, &as_svd, workspace, word);
}
