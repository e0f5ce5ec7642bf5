/* LAPACK's geqrf and orgqr: a block group factors a panel, and two products update the columns after it.
 * Each column has its own scale, so each is factored to its own precision. */
#include "solver/qr/geqrf.h"

#include "solver/householder/ormbr.h"
#include "solver/kernels/cublas.h"
#include "solver/qr/qr_kernels.h"

static const char *suits(const solver_plan *plan)
{
    (void)plan;
    return "the matrix is not long, so panels of reflectors do least work";
}

resla_status scale_columns(const job *work, resla_matrix out, resla_matrix sizes)
{
    TRY(device_zero(work->gpu, sizes.data, (size_t)(sizes.batch * sizes.batch_stride) * sizeof(unsigned)));
    launch_scale_columns(work->q, out, work->a, sizes);
    return RESLA_OK;
}

static resla_status update(const job *work, resla_matrix a, const geqr2_args *panel, resla_matrix dots)
{
    const int64_t first = panel->first, width = panel->width, rows = a.rows - first, cols = a.cols - first;
    const resla_matrix v = view_block(a, first, first, rows, width);
    dots = view_block(dots, 0, 0, width, cols);
    launch_dots(work->q,
                (dot_products){dots, v, view_block(a, first, first, rows, cols), panel->by.taus.rows});
    launch_solve_dots(work->q, dots, view_block(panel->by.taus, first, 0, width, 1));
    return gemm_run(work->gpu, view_block(a, first, first + width, rows, cols - width), -1, v,
                    view_block(dots, 0, width, width, cols - width), 1);
}

/* Leaves the reflectors in `by`, and what Q is to start from in `turns`. */
static resla_status factor(const job *work, workspace_layout *room, reflectors by, resla_matrix turns)
{
    const resla_dtype dtype = work->a.dtype;
    const int64_t n = work->a.cols, k = by.vectors.cols;
    const resla_matrix a = view_block(by.vectors, 0, 0, work->a.rows, n),
                       dots = take_matrix(work, room, dtype, GEQRF_PANEL, n),
                       sizes = take_matrix(work, room, RESLA_F32, n, 1);
    geqr2_args panel = {by, .triangles = take_matrix(work, room, dtype, GEQRF_PANEL, k)};
    panel.posts = take_matrix(work, room, dtype, GEQRF_PANEL,
                              2 * (geqr2_max_blocks(&work->plan->caps, work->plan->chunk) + 1));
    if (!room->base)
        return RESLA_OK;
    TRY(scale_columns(work, a, sizes));
    for (; panel.first < k; panel.first += GEQRF_PANEL) {
        panel.width = (int)min64(GEQRF_PANEL, k - panel.first);
        launch_geqr2(work->q, panel);
        if (panel.first + panel.width < n)
            TRY(update(work, a, &panel, dots));
    }
    launch_write_triangle(work->q,
                          (triangle_args){view_transposed(work->right), a, sizes, panel.triangles, turns});
    return RESLA_OK;
}

static resla_status solve(const job *work, workspace_layout *room)
{
    job tall = *work;
    tall.a = leading_columns(work->a, work->a.rows);
    TRY(gemm_begin(work->gpu, room));
    const reflectors by = reflectors_take(&tall, room, work->a.rows, work->a.cols, 1);
    larfb_target q = {.out = work->left, .is_diagonal = true};
    ormbr_take_corners(&tall, room, &q, 1);
    workspace_layout turns[] = {*room, *room};
    TRY(factor(work, &turns[0], by, q.corner));
    TRY(ormbr_apply(&tall, &turns[1], by, &q, 1));
    layout_share(room, turns, 2);
    return RESLA_OK;
}

const method householder_method = {.name = "householder",
                                   .silent = true,
                                   .bounded = true,
                                   .suits = suits,
                                   .prepare = prepare_for_cublas,
                                   .solve = solve};
