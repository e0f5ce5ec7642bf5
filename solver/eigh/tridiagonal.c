/* LAPACK's syevd in outline: reflectors reduce A to a tridiagonal matrix, divide and conquer solves that, and
 * the reflectors carry its vectors back. Their cost does not depend on the data. */
#include "solver/eigh/tridiagonal.h"

#include "solver/divide/corners.h"
#include "solver/eigh/sytrd_phases.h"
#include "solver/kernels/cublas.h"

static const char *suits(const solver_plan *plan)
{
    (void)plan;
    return "reflectors make the matrix tridiagonal, and divide and conquer solves that";
}

static void run_sytrd(const job *work, workspace_layout *room, sytrd_args how)
{
    const resla_dtype dtype = work->a.dtype;
    sytrd_size size = {&work->plan->caps, dtype, work->a.cols, work->plan->chunk};
    how.tiles = take_aligned(room, dtype, sytrd_tile_elements(&size), 1, work->q.batch);
    how.posts = take_aligned(room, dtype, sytrd_post_elements(&size), 1, work->q.batch);
    if (!room->base)
        return;
    size.caps = work->q.caps;
    if (how.is_input)
        launch_amax_lower(work->q, how.a);
    sytrd_phase phase = {0};
    do {
        phase = sytrd_phase_from(&size, phase.end);
        launch_sytrd(work->q, how, phase);
    } while (phase.end < size.n - 1);
}

resla_status tridiagonal_solve(const job *work, workspace_layout *room, bool is_input)
{
    const int64_t n = work->a.cols;
    sytrd_args reduced = {work->a, is_input, work->plan->conjugated, work->plan->negated,
                          .q = reflectors_take(work, room, n, n, 1)};
    reduced.band = take_matrix(work, room, RESLA_F64, n, 2);
    workspace_layout reducing = *room;
    run_sytrd(work, &reducing, reduced);

    larfb_target factors[] = {{.out = work->left}, {.out = work->right}};
    ormbr_take_corners(work, room, factors + 1, 1);
    workspace_layout turns[] = {*room, *room, reducing};
    divide_and_conquer(work, &turns[0], launch_stedc, reduced.band, factors);
    TRY(ormbr_apply(work, &turns[1], reduced.q, factors + 1, 1));
    layout_share(room, turns, 3);
    return RESLA_OK;
}

static resla_status solve(const job *work, workspace_layout *room)
{
    TRY(gemm_begin(work->gpu, room));
    TRY(tridiagonal_solve(work, room, true));
    if (room->base)
        orient_factors(work);
    return RESLA_OK;
}

const method tridiagonal_method = {.name = "tridiagonal",
                                   .silent = true,
                                   .bounded = true,
                                   .suits = suits,
                                   .prepare = prepare_for_cublas,
                                   .solve = solve};
