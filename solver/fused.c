/* The method for matrices that fit on the chip: one launch reads them, rotates them with V stacked
 * underneath, and writes the finished factors. It needs no workspace and no precision but the data's own. */
#include "solver/method.h"

#include <inttypes.h>

/* Rotations cost in proportion to the long side, which the Gram method removes at a price. */
static const char *suits(const svd_shape *tall, const device_facts *facts)
{
    const int64_t cols = max64(tall->n, tall->u_cols), elements = tall->m * cols;
    const bool small = elements <= (dtype_is_complex(tall->dtype) ? FUSED_MOST_COMPLEX : FUSED_MOST_REAL);
    const bool slim = tall->m <= FUSED_MOST_ROWS && elements * cols <= FUSED_MOST_WORK;
    return tall->n && tall->batch && (small || slim) && fused_choose(tall, facts).matrices
               ? "each matrix stays on the chip for the whole of one launch"
               : NULL;
}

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
    plan->fused = fused_choose(&plan->tall, &gpu->facts);
    if (!plan->fused.matrices)
        return FAIL(gpu->error, RESLA_ERROR_UNSUPPORTED,
                    "options.method is \"fused\", but a matrix with sides of %" PRId64 " and %" PRId64
                    " and its factors do not fit on this card's multiprocessors",
                    plan->tall.m, plan->tall.n);
    return RESLA_OK;
}

static void solve_whole(const solver_plan *plan, device *gpu, const svd_operands *tall, int64_t first,
                        verdict *word)
{
    launch_fused(
        (queue){gpu->stream, &gpu->facts, NULL, tall->a.batch, 0},
        (fused_solve){plan->tall, plan->fused, *tall, plan->transposed, plan->max_sweeps, first, word});
}

const method fused_method = {.name = "fused",
                             .silent = true,
                             .bounded = true,
                             .suits = suits,
                             .prepare = prepare,
                             .solve_whole = solve_whole};
