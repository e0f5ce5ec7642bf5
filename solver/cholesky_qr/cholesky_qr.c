/* Shifted Cholesky QR (Fukaya et al., 2020), repeated until it is safe to stop. From X = A, a pass does:
 *
 *   1. G = X^H X, in double if the data is single and FP64 is fast.
 *   2. G = L L^H. If X with unit columns is well conditioned, Q = X L^-H is orthonormal, and that is all.
 *   3. Otherwise G + shift diag(G) = L L^H, and X L^-H replaces X. Its small singular values have grown by
 *      1 / sqrt(shift), and its large ones are near one.
 *
 * R is the product of the passes' L^H. A singular value of zero would never grow, so the first pass adds
 * noise of the size of rounding errors to A, which is our own. Then Q is orthonormal at any rank, with no
 * pivoting and no basis to complete. Which passes a matrix needs is decided on the device. */
#include "solver/cholesky_qr/cholesky_qr.h"

#include "solver/cholesky_qr/cholesky_qr_kernels.h"

#include <float.h>
#include <math.h>

enum { ATTEMPTS = 3 }; /* at Cholesky in a pass: with no shift, with the usual, and with a safe one */

static unsigned rejected(int pass)
{
    return (unsigned)STEP_OF_PASSES << 2 * pass;
}

static unsigned broken(int pass)
{
    return 2 * rejected(pass);
}

qr_factors cholesky_qr_take(const job *work, workspace_layout *room, int64_t cols)
{
    const resla_dtype dtype = work->a.dtype;
    const int64_t m = work->a.rows, n = work->a.cols;
    qr_factors f = {.split = split_pays(&work->plan->caps, dtype, m, cols, n, work->plan->chunk)};
    f.r = take_matrix(work, room, dtype, n, n);
    f.x = take_aligned(room, dtype, m, n, work->q.batch);
    f.inverse = take_matrix(work, room, dtype, n, n);
    return f;
}

/* Above the norm of the errors in G and its factor, but for rare matrices of like entries. */
static double usual_shift(const resla_matrix *g)
{
    const double n = (double)g->cols;
    return dtype_is_single(g->dtype) ? (16 + 8 * sqrt(n)) * FLT_EPSILON : 16 * n * DBL_EPSILON;
}

static void factor(launch_context q, gram_factor by, resla_matrix counters, resla_dtype dtype, int pass,
                   bool is_last)
{
    const bool wide = by.g.dtype != dtype;
    potrf_args how = {by.g,
                      by.parts,
                      view_block(counters, 0, 0, counters.rows, 1),
                      .lowest = wide ? ACCEPTED_LOWEST_WIDE : ACCEPTED_LOWEST,
                      .highest = wide ? ACCEPTED_HIGHEST_WIDE : ACCEPTED_HIGHEST,
                      .floor = dtype_is_single(dtype) ? ACCEPTED_SHORTEST * ACCEPTED_SHORTEST : 0,
                      .on_failure = is_last ? 0 : rejected(pass)};
    launch_potrf(q, how);
    for (int attempt = 1; attempt < ATTEMPTS && !is_last; ++attempt) {
        const launch_context again = only_for(q, how.on_failure);
        how.counters = view_block(counters, 0, attempt, counters.rows, 1);
        how.shift = usual_shift(&by.g) * (attempt == 1 ? 1 : SAFE_SHIFT);
        how.on_failure = attempt == 1 ? broken(pass) : 0;
        launch_potrf(again, how);
    }
}

static void run_pass(const job *work, workspace_layout *room, const qr_factors *f, resla_dtype sums,
                     resla_matrix counters, int pass, bool is_last)
{
    const resla_dtype dtype = work->a.dtype;
    const int64_t m = work->a.rows, n = work->a.cols;
    gram_factor by = {take_matrix(work, room, sums, n, n), .of_input = pass == 0};
    gram_product gram = {by.g, by.of_input ? work->a : f->x, .scale = by.of_input,
                         .splits = gram_splits(&work->plan->caps, dtype, m, n, work->plan->chunk)};
    workspace_layout beside = *room;
    gram.partials = take_matrix(work, &beside, dtype_doubled(dtype), n * gram.splits, n).data;
    by.parts = take_matrix(work, room, sums, potrf_rows(n), POTRF_PARTS * n);
    const resla_matrix product = take_matrix(work, room, dtype, n, n);
    layout_share(room, &beside, 1);
    if (!room->base)
        return;

    const launch_context q = by.of_input ? work->q : only_for(work->q, rejected(pass - 1));
    if (by.of_input && sums == dtype)
        launch_amax(q, work->a);
    launch_gram(q, gram);
    factor(q, by, counters, dtype, pass, is_last);
    launch_update_triangle(
        q, (triangle_update){by.of_input ? f->r : product, f->r, f->inverse, by, rejected(pass), f->split});
    if (!by.of_input)
        launch_copy_scaled(q, (copy_scaled_args){.out = f->r, .in = product});
    if (!is_last)
        launch_trsm(only_for(q, rejected(pass)), f->x, gram.x, by);
}

resla_status cholesky_qr(const job *work, workspace_layout *room, const qr_factors *f)
{
    const resla_dtype dtype = work->a.dtype;
    const int narrow = dtype_is_single(dtype) && !has_wide_gram(dtype, &work->plan->caps) ? NARROW_PASSES : 0;
    const int passes = narrow + (dtype_is_single(dtype) ? WIDE_PASSES : DOUBLE_PASSES);
    const int64_t each = potrf_counters(work->a.cols);
    const resla_matrix counters = take_matrix(work, room, RESLA_F32, each, (int64_t)ATTEMPTS * passes);
    if (room->base)
        TRY(device_zero(work->gpu, counters.data,
                        (size_t)(counters.batch * counters.batch_stride) * sizeof(int)));
    const workspace_layout start = *room;
    for (int pass = 0; pass < passes; ++pass) {
        workspace_layout turn = start;
        run_pass(work, &turn, f, pass < narrow ? dtype : dtype_doubled(dtype),
                 view_block(counters, 0, (int64_t)ATTEMPTS * pass, each, ATTEMPTS), pass, pass == passes - 1);
        layout_share(room, &turn, 1);
    }
    return RESLA_OK;
}

void cholesky_qr_multiply(const job *work, const qr_factors *f, resla_matrix out, resla_matrix w)
{
    for (int direct = 0; direct < 2 && out.cols; ++direct) {
        const launch_context q = only_for(work->q, direct ? STEP_DIRECT : rejected(0));
        const resla_matrix x = direct ? work->a : f->x;
        if (f->split)
            launch_gemm_split(q, (split_product){out, x, w, INVERSE_GAIN, .scale = direct, .unit = true});
        else
            launch_gemm(q, (gemm_args){out, x, w, .scale = direct});
    }
}

void cholesky_qr_apply(const job *work, workspace_layout *room, const qr_factors *f, resla_matrix out,
                       resla_matrix small)
{
    const resla_matrix w = take_matrix(work, room, out.dtype, small.rows, small.cols);
    if (!room->base || !out.cols)
        return;
    if (f->split && split_pays(&work->plan->caps, w.dtype, w.rows, w.cols, w.rows, work->plan->chunk))
        launch_gemm_split(work->q, (split_product){w, f->inverse, small, .weight = 1});
    else
        launch_gemm(work->q, (gemm_args){.out = w, .a = f->inverse, .b = small});
    cholesky_qr_multiply(work, f, out, w);
}
