/* The table of QR's methods, with those for matrices that fit on the chip and for long ones. */
#include "solver/qr/qr.h"

#include "solver/cholesky_qr/cholesky_qr.h"
#include "solver/kernels/basis.h"
#include "solver/qr/geqrf.h"
#include "solver/qr/qr_kernels.h"

#include <inttypes.h>

static const char *fused_suits(const solver_plan *plan)
{
    const svd_shape *shape = &plan->tall;
    return fused_qr_fits(&plan->caps, shape->dtype, shape->m, max64(shape->n, shape->u_cols)) ? ON_CHIP_REASON
                                                                                              : NULL;
}

static resla_status fused_prepare(solver_plan *plan, device *gpu)
{
    return fused_suits(plan) ? RESLA_OK
                             : FAIL(gpu->error, RESLA_ERROR_UNSUPPORTED,
                                    "options.method is \"fused\", but a matrix of %" PRId64 " x %" PRId64
                                    " and its factors do not fit on this card's multiprocessors",
                                    plan->tall.m, plan->tall.n);
}

static void fused_solve_whole(const solver_plan *plan, device *gpu, const svd_operands *x, int64_t first,
                              status_word *word)
{
    (max64(plan->tall.m, plan->tall.n) <= QR_PER_THREAD_MAX ? launch_small_qr : launch_fused_qr)(
        (launch_context){gpu->stream, &gpu->caps, NULL, 1, 0},
        (fused_qr){x->a, x->u, view_transposed(x->vh), x->info, first, word});
}

static const char *cholesky_suits(const solver_plan *plan)
{
    const double aspect = saves_memory(plan->tall.n) ? QR_LEAN_ASPECT : TRIANGLE_MIN_ASPECT;
    return (double)plan->tall.m >= aspect * (double)plan->tall.n
               ? "the matrix is long, so matrix products do all the work on its long side"
               : NULL;
}

static resla_status cholesky_prepare(solver_plan *plan, device *gpu)
{
    return plan->tall.m >= plan->tall.n
               ? RESLA_OK
               : FAIL(gpu->error, RESLA_ERROR_UNSUPPORTED,
                      "options.method is \"cholesky\", but a has more columns than rows");
}

static resla_status cholesky_solve(const job *work, workspace_layout *room)
{
    const resla_matrix thin = leading_columns(work->left, work->a.cols);
    const qr_factors f = cholesky_qr_take(work, room, thin.cols);
    const resla_matrix sizes = take_matrix(work, room, RESLA_F32, work->a.cols, 1);
    job scaled = *work;
    scaled.a = f.x;
    if (room->base)
        TRY(scale_columns(work, f.x, sizes));
    workspace_layout turns[] = {*room, *room};
    TRY(cholesky_qr(&scaled, &turns[0], &f));
    if (room->base) {
        launch_write_triangle(work->q, (triangle_args){view_transposed(work->right), f.r, .sizes = sizes});
        cholesky_qr_multiply(&scaled, &f, thin, f.inverse);
    }
    if (work->left.cols > thin.cols) {
        const basis_room basis = basis_take(work, &turns[1]);
        if (room->base)
            basis_complete(work->q, &basis, work->left);
    }
    layout_share(room, turns, 2);
    return RESLA_OK;
}

static const method fused = {.name = "fused",
                             .silent = true,
                             .bounded = true,
                             .suits = fused_suits,
                             .prepare = fused_prepare,
                             .solve_whole = fused_solve_whole};
static const method cholesky = {.name = "cholesky",
                                .silent = true,
                                .bounded = true,
                                .suits = cholesky_suits,
                                .prepare = cholesky_prepare,
                                .solve = cholesky_solve};
static const method *const methods[] = {&fused, &cholesky, &householder_method, NULL};
static const factorisation qr = {.methods = methods};

resla_status solver_plan_create_qr(solver_plan *plan, device *gpu, const qr_shape *shape, const char *name)
{
    const svd_shape as_svd = {shape->dtype,  shape->m,     shape->n, shape->batch, 0,
                              shape->q_cols, shape->r_rows};
    return solver_plan_factorisation(plan, gpu, &qr, &as_svd, name);
}

resla_status solver_execute_qr(const solver_plan *plan, device *gpu, const qr_operands *x, void *workspace,
                               status_word *word)
{
    return solver_execute(plan, gpu, &(svd_operands){x->a, x->q, .vh = x->r, .info = x->info}, workspace,
                          word);
}
