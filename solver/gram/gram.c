/* The method for long matrices of few columns: all work on the long side is matrix products.
 *
 *   1. G = A^H A, pivoted Cholesky G = L L^H down to the numerical rank, and Jacobi on L, whose columns
 *      become V S (the preconditioning of Drmac and Veselic, 2008). For float data with G in double, that is
 *      exact to the data's precision, and so is an eigensolver on G, which is quicker unless the rank is low.
 *   2. A Gram matrix in the data's own precision blurs the small values. Unless A is well conditioned, step 1
 *      is repeated on A V, whose columns are graded, so that its Gram matrix is accurate entry by entry. The
 *      columns that were blurred most are rotated among themselves first, which spares sweeps of the whole.
 *   3. U = A V / S. Its later columns lean on the earlier by eps times the condition number, so unless that
 *      is small, Cholesky QR orthogonalises them in order. This moves A by about eps, and S and V stand.
 *
 * A is only ever multiplied by unitary matrices, so no input makes this unstable. Which steps a matrix needs
 * is decided on the device. */
#include "solver/eigh/tridiagonal.h"
#include "solver/householder/ormbr.h"
#include "solver/kernels/basis.h"

#include <float.h>
#include <math.h>

typedef struct gram_room {
    bool wide; /* the Gram matrix has twice the data's precision */
    gram_product gram;
    pstrf_args factor;
    ranking ranked;
    basis_room basis;
    resla_matrix v;
    job eigh;                            /* for a matrix whose Cholesky gives up, */
    workspace_layout eigh_room;          /* and its workspace */
    resla_matrix x, second_v, refined_v; /* for step 2: A V, its own V, and the product of the two */
} gram_room;

/* Cheap or not: with many columns, a Gram matrix of floats in their own precision is not safe. */
static bool is_wide(const svd_shape *tall, const device_caps *caps)
{
    return has_wide_gram(tall->dtype, caps) ||
           (dtype_is_single(tall->dtype) && tall->n > GRAM_MAX_SINGLE_COLUMNS);
}

static const char *suits(const solver_plan *plan)
{
    const svd_shape *tall = &plan->tall;
    const device_caps *caps = &plan->caps;
    if (has_wide_gram(tall->dtype, caps))
        return "matrix products reduce the long side, and FP64 is fast enough for one exact Gram matrix";
    if (is_wide(tall, caps))
        return "matrix products reduce the long side, in slow FP64 since there are too many columns for "
               "float";
    if (dtype_is_single(tall->dtype))
        return "matrix products reduce the long side, in float with refinement since FP64 is slow";
    return "matrix products reduce the long side, with refinement unless the matrix is well conditioned";
}

static bool takes_eigh(const job *work)
{
    const resla_dtype dtype = work->a.dtype;
    const int64_t n = work->a.cols;
    const bool is_busy = dtype == RESLA_F32 && work->plan->chunk >= work->plan->caps.multiprocessors;
    return dtype_is_single(dtype) && work->plan->caps.tensor_fp64 &&
           n >= (is_busy ? GRAM_EIGH_MIN_BUSY_COLUMNS : GRAM_EIGH_MIN_COLUMNS) &&
           orm2r_fits(dtype_doubled(dtype), n) &&
           pstrf_can_give_up(&work->plan->caps, dtype_doubled(dtype), n);
}

static gram_room take_room(const job *work, workspace_layout *room)
{
    const resla_dtype dtype = work->a.dtype, doubled = dtype_doubled(dtype);
    const int64_t m = work->a.rows, n = work->a.cols;
    gram_room r = {.wide = is_wide(&work->plan->tall, work->q.caps)};
    const resla_dtype sums = r.wide ? doubled : dtype;

    r.gram.splits = gram_splits(&work->plan->caps, dtype, m, n, work->plan->chunk);
    r.gram.partials = take_matrix(work, room, doubled, n * r.gram.splits, n).data;
    r.factor.gives_up = takes_eigh(work);
    const int64_t squares = r.factor.gives_up || !pstrf_keeps_g(&work->plan->caps, sums, n) ? 2 : 1;
    r.factor.g = r.gram.g = take_matrix(work, room, sums, squares * n, n);
    r.factor.panel = take_matrix(work, room, sums, n, PSTRF_PANEL);
    r.factor.work = take_matrix(work, room, RESLA_F64, n, 3);
    r.factor.out = take_matrix(work, room, dtype, jacobi_padded_length(n), n);
    r.ranked = (ranking){.columns = view_block(r.factor.out, 0, 0, n, n),
                         .lengths = r.factor.work,
                         .values = work->values,
                         .order = take_matrix(work, room, RESLA_F32, n, 1),
                         .max_sweeps = work->plan->max_sweeps,
                         .refine_above = r.wide ? 0 : REFINE_ABOVE,
                         .cholesky_qr_above = r.wide ? CHOLESKY_QR_ABOVE_WIDE : CHOLESKY_QR_ABOVE};
    if (work->plan->is_rough && r.wide)
        r.ranked.cholesky_qr_above = CHOLESKY_QR_ABOVE_ROUGH;
    r.basis = basis_take(work, room);
    r.v = take_matrix(work, room, dtype, n, n);
    if (!r.wide) {
        r.x = take_matrix(work, room, dtype, m, n);
        r.second_v = take_matrix(work, room, dtype, n, n);
        r.refined_v = take_matrix(work, room, dtype, n, n);
    }
    if (r.factor.gives_up) {
        r.eigh = (job){work->plan, work->gpu, only_for(work->q, STEP_EIGH), r.gram.g, .values = work->values};
        r.eigh.a.rows = n;
        r.eigh.right = view_block(r.gram.g, n, 0, n, work->left.cols || work->right.cols ? n : 0);
        r.ranked.eigh_cholesky_qr_above =
            sqrt(CHOLESKY_QR_MAX_LOSS * FLT_EPSILON / DBL_EPSILON / (double)(ceil_div(m, r.gram.splits) + n));
        r.eigh_room = *room;
        workspace_layout sizing = {NULL, room->size};
        (void)tridiagonal_solve(&r.eigh, &sizing, false);
        layout_share(room, &sizing, 1);
    }
    return r;
}

static void orthogonalise(launch_context q, resla_matrix triangle, int max_sweeps)
{
    const bool few = q.batch * triangle.cols <= (int64_t)DISTRIBUTED_MAX_COLUMNS * q.caps->multiprocessors;
    if (triangle.cols <= DISTRIBUTED_ALWAYS || (few && triangle.rows <= DISTRIBUTED_MAX_ROWS))
        launch_jacobi_distributed(q, triangle, max_sweeps);
    else if (!launch_jacobi_tiled(q, triangle, max_sweeps))
        launch_jacobi_global(q, triangle, triangle.cols, max_sweeps);
}

/* The values of x and, if `v` has columns, all its right vectors. */
static void gram_eig(launch_context q, const gram_room *r, resla_matrix x, bool is_input, resla_matrix v)
{
    gram_product gram = r->gram;
    gram.x = x;
    gram.scale = is_input;
    launch_gram(q, gram);
    launch_pstrf(q, r->factor);
    if (!r->factor.gives_up)
        launch_pstrf(only_for(q, STEP_SHIFT), r->factor);
    if (!is_input)
        orthogonalise(only_for(q, STEP_TAIL), r->factor.out, r->ranked.max_sweeps);
    orthogonalise(q, r->factor.out, r->ranked.max_sweeps);
    if (r->factor.gives_up)
        (void)tridiagonal_solve(&r->eigh, &(workspace_layout){r->eigh_room.base, r->eigh_room.size}, false);
    launch_rank(q, r->ranked);
    if (v.cols) {
        launch_copy_scaled(only_for(q, STEP_JACOBI), (copy_scaled_args){.out = v,
                                                                        .in = r->factor.out,
                                                                        .order = r->ranked.order,
                                                                        .values = r->ranked.values});
        if (r->factor.gives_up)
            launch_round_to_single(r->eigh.q, v, r->eigh.right);
        basis_complete(q, &r->basis, v);
    }
}

static void orthonormalise(launch_context q, const gram_room *r, resla_matrix u)
{
    gram_product gram = r->gram;
    gram.x = u;
    gram.ranked = true;
    pstrf_args factor = r->factor;
    factor.out = view_block(factor.out, 0, 0, u.cols, u.cols);
    factor.invert = true;
    factor.gives_up = false;
    launch_gram(q, gram);
    launch_pstrf(q, factor);
    launch_gemm(q,
                (gemm_args){u, u, factor.out, .ranked_cols = true, .ranked_depth = true, .triangular = true});
}

static void write_right(const job *work, const gram_room *r)
{
    const launch_context refining = only_for(work->q, STEP_REFINE);
    launch_copy_scaled(only_for(work->q, STEP_DIRECT),
                       (copy_scaled_args){.out = work->right, .in = r->v, .conjugate = true});
    if (!r->wide) {
        launch_gemm(refining, (gemm_args){.out = r->refined_v, .a = r->v, .b = r->second_v});
        launch_copy_scaled(refining,
                           (copy_scaled_args){.out = work->right, .in = r->refined_v, .conjugate = true});
    }
}

static void write_left(const job *work, const gram_room *r, resla_matrix phases)
{
    const resla_matrix u = leading_columns(work->left, work->a.cols);
    gemm_args form = {u,
                      work->a,
                      r->v,
                      .scale = true,
                      .ranked_cols = true,
                      .values = work->values,
                      .phases = phases,
                      .wide_b = r->eigh.right};
    launch_gemm(only_for(work->q, STEP_DIRECT), form);
    if (!r->wide) {
        form.a = r->x;
        form.b = r->second_v;
        form.scale = false;
        launch_gemm(only_for(work->q, STEP_REFINE), form);
    }
    orthonormalise(only_for(work->q, STEP_CHOLESKY_QR), r, u);
    if (!work->plan->is_rough)
        orthonormalise(only_for(work->q, STEP_CHOLESKY_QR_AGAIN), r, u);
    basis_complete(work->q, &r->basis, work->left);
}

static resla_status solve(const job *work, workspace_layout *room)
{
    const gram_room r = take_room(work, room);
    if (!room->base)
        return RESLA_OK;

    const resla_matrix none = {0};
    const bool vectors = work->left.cols || work->right.cols;
    if (!r.wide)
        launch_amax(work->q, work->a);
    gram_eig(work->q, &r, work->a, true, vectors || !r.wide ? r.v : none);
    if (!r.wide) {
        const launch_context refining = only_for(work->q, STEP_REFINE);
        launch_gemm(refining, (gemm_args){r.x, work->a, r.v, .scale = true});
        gram_eig(refining, &r, r.x, false, vectors ? r.second_v : none);
    }
    if (work->right.cols)
        write_right(work, &r);

    /* Where the sign rule looks at the short vectors, the long ones can be made with their signs right. */
    const bool signs_first = work->right.cols && !work->plan->transposed && !work->plan->any_signs;
    if (signs_first)
        launch_signs(work->q, work->signs, work->right, none);
    if (work->left.cols)
        write_left(work, &r, signs_first ? work->signs.phases : none);
    if (!signs_first)
        orient_factors(work);
    return RESLA_OK;
}

const method gram_method = {.name = "gram", .silent = true, .bounded = true, .suits = suits, .solve = solve};
