/* The method for matrices that fit on the chip: one launch reads them, rotates them with V stacked
 * underneath, and writes the finished factors. It needs no workspace and no precision but the data's own.
 *
 * If the last value is near the noise, rounding decides its vector on the long side. Jobs must still agree on
 * that vector, so each one that includes it runs the thin job's kernel. A full factor that the chip should
 * not hold is completed afterwards. */
#include "solver/kernels/basis.h"

#include <inttypes.h>

static const fused_layout any_kernel = {0};

static bool wants_last_vector(const svd_shape *tall)
{
    return tall->m > tall->n && tall->u_cols >= tall->n;
}

static svd_shape thin_job(svd_shape tall)
{
    tall.u_cols = tall.vh_rows = tall.n;
    return tall;
}

/* Rotations cost in proportion to the long side, which the Gram method removes at a price. */
static bool is_small(const svd_shape *tall)
{
    const int64_t cols = max64(tall->n, tall->u_cols), elements = tall->m * cols;
    return elements <= (dtype_is_complex(tall->dtype) ? FUSED_MAX_COMPLEX : FUSED_MAX_REAL) ||
           (tall->m <= FUSED_MAX_ROWS && elements * cols <= FUSED_MAX_WORK);
}

static const char *suits(const solver_plan *plan)
{
    const svd_shape *tall = &plan->tall;
    const device_caps *caps = &plan->caps;
    const svd_shape judged = wants_last_vector(tall) ? thin_job(*tall) : *tall;
    return tall->n && tall->batch && !is_beyond_fused(plan) && is_small(&judged) &&
                   fused_choose(&judged, caps, any_kernel).matrices
               ? ON_CHIP_REASON
               : NULL;
}

static svd_shape without_complement(svd_shape tall)
{
    tall.u_cols = tall.n;
    return tall;
}

static resla_status solve_and_complete(const job *work, workspace_layout *room)
{
    const solver_plan *plan = work->plan;
    const int64_t m = work->a.rows, n = work->a.cols;
    svd_operands thin = {take_matrix(work, room, work->a.dtype, m, n), leading_columns(work->left, n),
                         .vh = work->right};
    thin.s = take_matrix(work, room, resla_real_dtype(work->a.dtype), n, 1);
    thin.info = layout_take(room, work->q.batch, 1, sizeof(svd_info));
    const basis_room for_basis = basis_take(work, room);
    if (!room->base)
        return RESLA_OK;

    load_scaled(work, thin.a);
    launch_fused(work->q, (fused_solve){without_complement(plan->tall), plan->fused, thin, plan->transposed,
                                        true, plan->max_sweeps, .word = NULL});
    launch_adopt_fused(work->q, work->values, thin.s, thin.info);
    basis_complete(work->q, &for_basis, work->left);
    if (plan->transposed)
        launch_signs(work->q, work->signs, view_block(work->left, 0, n, m, m - n), (resla_matrix){0});
    return RESLA_OK;
}

static const method completing_method = {.solve = solve_and_complete};

static resla_status prepare(solver_plan *plan, device *gpu)
{
    /* U comes with the values and V doubles the work, so a square matrix is turned to make its one factor U.
     */
    svd_shape *tall = &plan->tall;
    if (tall->m == tall->n && !tall->u_cols && tall->vh_rows) {
        plan->transposed = true;
        tall->u_cols = tall->vh_rows;
        tall->vh_rows = 0;
    }
    const svd_shape thin = thin_job(*tall), incomplete = without_complement(*tall);
    const fused_layout like =
        wants_last_vector(tall) ? fused_choose(&thin, &plan->caps, any_kernel) : any_kernel;
    plan->fused = fused_choose(tall, &plan->caps, like);
    if (like.matrices && tall->u_cols > tall->n && !(plan->fused.matrices && is_small(tall))) {
        plan->method = &completing_method;
        plan->fused = fused_choose(&incomplete, &plan->caps, like);
        plan->chunk = min64(plan->chunk, MAX_MATRICES);
        if (!plan->named)
            plan->reason = "the thin factors are made on the chip, and reflectors complete the full one";
    }
    if (!plan->fused.matrices)
        return FAIL(gpu->error, RESLA_ERROR_UNSUPPORTED,
                    "options.method is \"fused\", but a matrix with sides of %" PRId64 " and %" PRId64
                    " and its factors do not fit on this card's multiprocessors",
                    plan->tall.m, plan->tall.n);
    return RESLA_OK;
}

static void solve_whole(const solver_plan *plan, device *gpu, const svd_operands *tall, int64_t first,
                        status_word *word)
{
    launch_fused((launch_context){gpu->stream, &gpu->caps, NULL, tall->a.batch, 0},
                 (fused_solve){plan->tall, plan->fused, *tall, plan->transposed, plan->keeps_unconverged,
                               plan->max_sweeps, first, word, .mask = solver_mask_from(plan, first)});
}

const method fused_method = {.name = "fused",
                             .silent = true,
                             .bounded = true,
                             .suits = suits,
                             .prepare = prepare,
                             .solve_whole = solve_whole};
