/* The method for large matrices, and LAPACK's gesdd in outline: reflectors reduce A to a bidiagonal matrix,
 * divide and conquer solves that, and the reflectors carry its vectors back. Their cost does not depend on
 * the data.
 *
 * A long matrix is first reduced to a triangle, by Cholesky QR, and its left vectors are then one product. */
#include "solver/bidiagonal/gebrd_phases.h"
#include "solver/cholesky_qr/cholesky_qr.h"
#include "solver/divide/corners.h"
#include "solver/householder/ormbr.h"
#include "solver/kernels/basis.h"
#include "solver/kernels/cublas.h"

#include <math.h>

/* The reduction's sums would be too long for the error bound. */
static bool is_too_long(const svd_shape *tall)
{
    return tall->m > GEBRD_MAX_ASPECT * tall->n &&
           tall->m * (int64_t)resla_dtype_size(tall->dtype) > GEBRD_SHORT_COLUMN_BYTES;
}

/* Cholesky QR's noise would fill the padding. A full factor is quicker to make from reflectors. */
static bool takes_triangle(const solver_plan *plan)
{
    const svd_shape *tall = &plan->tall;
    const double m = (double)tall->m, n = (double)tall->n, batch = (double)tall->batch;
    const double chip = (double)plan->caps.multiprocessors * (double)plan->caps.shared_memory;
    const double aspect =
        m * n * (double)resla_dtype_size(tall->dtype) > chip ? TRIANGLE_SPILLED_ASPECT : TRIANGLE_MIN_ASPECT;
    const bool pays = tall->n >= TRIANGLE_MIN_COLUMNS && tall->u_cols <= tall->n && m >= aspect * n &&
                      m >= n + TRIANGLE_ROWS / fmin(batch, TRIANGLE_BUSY_BATCH);
    return !plan->padded && (pays || is_too_long(tall));
}

/* The Gram method's time hardly grows with m, but faster than this one's with n, the batch and the precision.
 */
static const char *suits(const solver_plan *plan)
{
    const svd_shape *tall = &plan->tall;
    const double n = (double)tall->n, effort = has_wide_gram(tall->dtype, &plan->caps) ? 1 : 2;
    const double aspect = tall->batch >= plan->caps.multiprocessors
                              ? effort * fmax(BIDIAGONAL_CROWDED_ASPECT, n / BIDIAGONAL_CROWDED_COLUMNS)
                              : effort * BIDIAGONAL_MAX_ASPECT * fmax(1, n / BIDIAGONAL_GROWING_COLUMNS);
    const bool near_square = effort * n >= BIDIAGONAL_MIN_COLUMNS && !is_too_long(tall) &&
                             ((double)tall->m <= aspect * n || effort * n > GRAM_MAX_COLUMNS);
    const double for_jacobi = effort == 1 && tall->batch < JACOBI_FEW ? JACOBI_MAX_COLUMNS_FEW
                              : effort == 1                           ? JACOBI_MAX_COLUMNS_WIDE
                                                                      : JACOBI_MAX_COLUMNS;
    if (takes_triangle(plan) && (near_square || n > for_jacobi))
        return "matrix products reduce the long side, and reflectors and divide and conquer solve the "
               "triangle";
    const bool is_small = is_beyond_fused(plan) && n < BIDIAGONAL_MIN_COLUMNS;
    return near_square || is_small
               ? "the matrix is near square, so reflectors and divide and conquer do least work"
               : NULL;
}

static resla_status prepare(solver_plan *plan, device *gpu)
{
    if (plan->method == &bidiagonal_method && plan->padded && is_too_long(&plan->tall))
        plan->reason = "the caller named it, but the matrix is too long for its sums, so gram does the work";
    /* The two sides of a square matrix count as two. */
    plan->chunk = min64(plan->chunk, MAX_MATRICES / 2);
    return prepare_for_cublas(plan, gpu);
}

/* The reduction reads whole vecs. */
static resla_status clear_padding(const job *work, resla_matrix v)
{
    const size_t element = resla_dtype_size(v.dtype);
    if ((size_t)v.rows * element % VEC_BYTES == 0)
        return RESLA_OK;
    return device_zero(work->gpu, v.data, (size_t)(v.batch * v.batch_stride) * element);
}

static resla_status run_gebrd(const job *work, workspace_layout *room, gebrd_args how)
{
    const resla_matrix a = how.left.vectors;
    const gebrd_size size = {work->q.caps, a.dtype, a.rows, a.cols, work->plan->chunk};
    const int64_t blocks = gebrd_max_blocks(&size), n = a.cols;
    how.partials = take_matrix(work, room, a.dtype, a.col_stride, blocks + 2);
    how.headers =
        take_matrix(work, room, a.dtype, VEC_BYTES / (int64_t)resla_dtype_size(a.dtype), blocks + 1);
    deferred_update later = {0};
    if (n > LABRD_DEPTH) {
        later.vectors = take_aligned(room, a.dtype, a.rows, LABRD_DEPTH, work->q.batch);
        later.weights = take_matrix(work, room, a.dtype, LABRD_DEPTH, n);
        later.shares = take_aligned(room, a.dtype, blocks, 2 * (int64_t)LABRD_DEPTH, work->q.batch);
        later.notices = take_matrix(work, room, a.dtype, LABRD_DEPTH, 2);
    }
    for (int done = 0, panels = 0; room->base && done < n;) {
        labrd_panel panel;
        if (!labrd_panel_from(&panel, &size, done)) {
            const gebrd_phase phase = gebrd_phase_from(&size, done);
            if (phase.in_registers)
                launch_register_gebrd(work->q, how, done);
            else
                launch_gebrd(work->q, how, phase);
            done = phase.end;
            continue;
        }
        if (panels++ == 0)
            TRY(clear_padding(work, later.shares));
        launch_labrd(work->q, how, later, panel);
        done += LABRD_STEPS;
        TRY(gemm_run(work->gpu, view_block(a, done, done + 1, a.rows - done, n - done - 1), 1,
                     view_block(later.vectors, done, 0, a.rows - done, LABRD_DEPTH),
                     view_block(later.weights, 0, done + 1, LABRD_DEPTH, n - done - 1), 1));
    }
    return RESLA_OK;
}

/* All but the signs. A matrix that is not the input has its scale already. */
static resla_status solve_by_reflectors(const job *work, workspace_layout *room, bool is_input)
{
    const resla_dtype dtype = work->a.dtype;
    const int64_t m = work->a.rows, n = work->a.cols, batch = work->q.batch;
    /* Complex factors are made beside their corners, so two at once take much room. */
    const bool paired =
        m == n && work->left.cols == work->right.cols && !(dtype_is_complex(dtype) && saves_memory(n));
    const reflectors first = reflectors_take(work, room, m, n, paired ? 2 : 1);
    gebrd_args reduced = {.left = reflectors_slice(first, 0, batch)};
    reduced.right = paired ? reflectors_slice(first, batch, batch) : reflectors_take(work, room, n, n, 1);
    reduced.band = take_matrix(work, room, RESLA_F64, n, 2);
    if (room->base) {
        TRY(clear_padding(work, reduced.left.vectors));
        if (is_input)
            launch_amax(work->q, work->a);
        launch_copy_scaled(work->q,
                           (copy_scaled_args){.out = reduced.left.vectors, .in = work->a, .scale = is_input});
    }
    workspace_layout reducing = *room;
    TRY(run_gebrd(work, &reducing, reduced));

    larfb_target factors[] = {{.out = work->left}, {.out = work->right, .conjugate = true}};
    ormbr_take_corners(work, room, factors, paired ? 2 : 1);
    if (!paired)
        ormbr_take_corners(work, room, factors + 1, 1);
    workspace_layout turns[] = {*room, *room, *room, reducing};
    divide_and_conquer(work, &turns[0], launch_bdsdc, reduced.band, factors);
    TRY(ormbr_apply(work, &turns[1], first, factors, paired ? 2 : 1));
    if (!paired)
        TRY(ormbr_apply(work, &turns[2], reduced.right, factors + 1, 1));
    layout_share(room, turns, 4);
    return RESLA_OK;
}

static resla_status solve_through_triangle(const job *work, workspace_layout *room)
{
    const int64_t n = work->a.cols;
    const resla_matrix thin = leading_columns(work->left, n);
    const qr_factors qr = cholesky_qr_take(work, room, thin.cols);
    workspace_layout factoring = *room;
    TRY(cholesky_qr(work, &factoring, &qr));

    job triangle = *work;
    triangle.a = qr.r;
    triangle.left = take_matrix(work, room, thin.dtype, n, thin.cols);
    workspace_layout turns[] = {*room, *room, *room, factoring};
    TRY(solve_by_reflectors(&triangle, &turns[0], false));
    /* Where the sign rule looks at the short vectors, the long ones can be made with their signs right. */
    if (room->base && !work->plan->transposed)
        orient_factors(&triangle);
    cholesky_qr_apply(work, &turns[1], &qr, thin, triangle.left);
    if (work->left.cols > n) {
        const basis_room basis = basis_take(work, &turns[2]);
        if (room->base)
            basis_complete(work->q, &basis, work->left);
    }
    layout_share(room, turns, 4);
    if (room->base && work->plan->transposed)
        orient_factors(work);
    return RESLA_OK;
}

static resla_status solve(const job *work, workspace_layout *room)
{
    if (work->plan->padded && is_too_long(&work->plan->tall))
        return gram_method.solve(work, room);
    TRY(gemm_begin(work->gpu, room));
    if (takes_triangle(work->plan))
        return solve_through_triangle(work, room);
    TRY(solve_by_reflectors(work, room, true));
    if (room->base)
        orient_factors(work);
    return RESLA_OK;
}

const method bidiagonal_method = {.name = "bidiagonal",
                                  .silent = true,
                                  .bounded = true,
                                  .suits = suits,
                                  .prepare = prepare,
                                  .solve = solve};
