/* The leading triplets by randomized subspace iteration (Halko, Martinsson and Tropp, 2011). With Q a basis
 * of A times a random matrix, each round takes the SVD of Q^H A, and the next Q from A V. That is less half
 * the smallest value's square times the old one, which speeds convergence at no cost (Feng et al., 2024).
 *
 * The small SVDs are the planner's own, so every basis is whole at any rank. */
#include "solver/common/sketch.h"
#include "solver/method.h"
#include "solver/randomized/sketch.h"

static int64_t width_of(const solver_plan *plan)
{
    return max64(1, sketch_width(plan->tall.triplets, plan->oversampling, plan->tall.n));
}

/* For the basis of a range, or for the whole SVD of a projection's transpose. */
static resla_status plan_small(solver_plan *small, const solver_plan *plan, device *gpu, bool range)
{
    const int64_t width = width_of(plan);
    const svd_shape shape = {
        plan->tall.dtype, range ? plan->tall.m : plan->tall.n, width, plan->chunk, width, width,
        range ? 0 : width};
    return plan->plan_step(small, plan, gpu, &shape);
}

static resla_status prepare(solver_plan *plan, device *gpu)
{
    for (int range = 0; range < 2; ++range) {
        solver_plan small;
        TRY(plan_small(&small, plan, gpu, range));
        plan->calls_vendor |= small.calls_vendor;
    }
    return RESLA_OK;
}

static splitk_args take_splitk(const job *work, workspace_layout *room, resla_matrix out, resla_matrix a,
                               resla_matrix b)
{
    splitk_args taken = {out, a, b,
                         .splits = splitk_splits(&work->plan->caps, &a, b.cols, work->plan->chunk)};
    taken.partials = take_matrix(work, room, a.dtype, a.rows, taken.splits * b.cols);
    taken.packed = layout_take(room, work->q.batch, splitk_packed_bytes(work->q.caps, &b), 1);
    return taken;
}

static resla_status solve(const job *work, workspace_layout *room)
{
    const solver_plan *plan = work->plan;
    const launch_context q = work->q;
    const resla_dtype dtype = work->a.dtype;
    const int64_t m = work->a.rows, n = work->a.cols, width = width_of(plan), triplets = plan->tall.triplets;
    const resla_matrix y = take_matrix(work, room, dtype, m, width),
                       basis = take_matrix(work, room, dtype, m, width);
    const resla_matrix z = take_matrix(work, room, dtype, n, width),
                       right = take_matrix(work, room, dtype, n, width);
    const resla_matrix w = take_matrix(work, room, dtype, width, width);
    const resla_matrix s = take_matrix(work, room, resla_real_dtype(dtype), width, 1);
    const int64_t amax_blocks = min64(
        ceil_div(m * n, 4096), ceil_div((int64_t)ELEMENTWISE_BLOCKS * q.caps->multiprocessors, plan->chunk));
    const resla_matrix squares = take_matrix(work, room, RESLA_F64, 3, amax_blocks);
    svd_info *info = layout_take(room, q.batch, 2, sizeof *info);
    status_word *unread = layout_take(room, 1, 1, sizeof *unread);

    workspace_layout turns[] = {*room, *room, *room};
    splitk_args forward = take_splitk(work, &turns[0], y, work->a, right);
    const splitk_args backward = take_splitk(work, &turns[1], z, view_transposed(work->a), basis);
    solver_plan of_range, of_projection;
    TRY(plan_small(&of_range, plan, work->gpu, true));
    TRY(plan_small(&of_projection, plan, work->gpu, false));
    const bool range_larger = of_range.workspace_size > of_projection.workspace_size;
    void *workspace = layout_take(&turns[2], 1, 1, (range_larger ? of_range : of_projection).workspace_size);
    layout_share(room, turns, 3);
    if (!room->base)
        return RESLA_OK;

    const svd_operands range = {y, basis, s, view_transposed(leading_columns(w, 0)), info + q.batch};
    const svd_operands projection = {z, right, s, view_transposed(w), info};
    launch_amax_and_norm(q, work->a, squares);
    launch_gaussian(q, right, plan->seed);
    for (int round = 0; triplets && round <= plan->power_iterations; ++round) {
        of_range.is_rough = of_projection.is_rough = round < plan->power_iterations;
        if (round) {
            launch_gemm(q, (gemm_args){.out = y, .a = basis, .b = w});
            forward.shifted = y;
            forward.values = s;
        }
        launch_gemm_splitk(q, forward);
        TRY(work->plan->execute(&of_range, work->gpu, &range, workspace, unread));
        launch_gemm_splitk(q, backward);
        TRY(work->plan->execute(&of_projection, work->gpu, &projection, workspace, unread));
    }
    launch_adopt_sketch(q, (sketch_result){work->values, s, squares, info, triplets});
    if (work->left.cols)
        launch_gemm(q, (gemm_args){.out = work->left, .a = basis, .b = w});
    launch_copy_scaled(q, (copy_scaled_args){.out = work->right, .in = right});
    orient_factors(work);
    return RESLA_OK;
}

const method randomized_method = {.name = SKETCH_METHOD, .silent = true, .prepare = prepare, .solve = solve};
