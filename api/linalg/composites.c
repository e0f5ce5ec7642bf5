/* Products take no conjugates, so that any of their operands can be a transposed view. Passes make those
 * instead. */
#include "api/linalg/composites.h"

#include <string.h>

/* U^H b is taken in one product if m <= MAX_PLAIN_SUM. */
enum { MAX_PLAIN_SUM = 2048 };

static void conjugate(op_builder *builder, resla_matrix x)
{
    if (dtype_is_complex(x.dtype))
        builder_map(builder, (elementwise_op){EW_COPY, x, x, .conjugates = true});
}

/* The given view, or the workspace's if it is empty. */
static resla_matrix given_or_taken(op_builder *builder, resla_matrix given, resla_dtype dtype, int64_t rows,
                                   int64_t cols)
{
    return view_is_empty(&given) ? builder_take(builder, dtype, rows, cols) : given;
}

/* Does nothing if they are one view. */
static void copy_corner(op_builder *builder, resla_matrix to, resla_matrix from)
{
    if (to.data != from.data)
        builder_map(builder, (elementwise_op){EW_COPY, to, .in = from});
}

static bool widens(const op_builder *builder)
{
    return builder->call->shape.dtype != builder->chunk->operands[0].dtype;
}

/* The operand itself, or one in double precision if the call's SVD is wider than its matrices. */
static resla_matrix widened(op_builder *builder, resla_matrix operand, bool is_read)
{
    if (!widens(builder))
        return operand;
    resla_matrix wide = operand;
    wide.dtype = dtype_doubled(operand.dtype);
    wide = builder_take_like(builder, wide);
    if (is_read)
        copy_corner(builder, wide, operand);
    return wide;
}

/* Whatever factor the call's shape has and `x` lacks comes from the workspace. */
static svd_operands solve(op_builder *builder, svd_operands x)
{
    const svd_shape *shape = &builder->call->shape;
    x.u = given_or_taken(builder, x.u, shape->dtype, shape->m, shape->u_cols);
    x.s = given_or_taken(builder, x.s, resla_real_dtype(shape->dtype), shape->triplets, 1);
    x.vh = given_or_taken(builder, x.vh, shape->dtype, shape->vh_rows, shape->n);
    builder_solve(builder, &x);
    return x;
}

/* A matrix whose values overflow its own type fails, even if the SVD is in a wider one. */
static svd_operands solve_widely(op_builder *builder, svd_operands x)
{
    x = solve(builder, x);
    if (widens(builder)) {
        builder_map(builder, (elementwise_op){EW_OVERFLOW, x.s, x.s, .info = x.info});
        builder->posts_failures = true;
    }
    return x;
}

/* Gives factors for which the pseudo-inverse is vh^T u^H over s, where s is not zero. u is orthonormal.
 * `b_scales` is as in fit_job. */
static svd_operands solve_for_fit(op_builder *builder, const resla_matrix *x, resla_matrix b_scales)
{
    const resla_matrix a = x[FIT_A];
    const int64_t k = builder->call->shape.triplets;
    const bool may_scale = builder->call->fit.ridge == 0;
    const int64_t scaled_k = may_scale ? k : 0;
    fit_job job = {builder->call->fit, .condition = x[FIT_CONDITION], .b_scales = b_scales};
    job.plain = solve_widely(builder, (svd_operands){a, .s = x[FIT_S], .info = x[OPERAND_INFO].data});
    job.kept = builder_take(builder, RESLA_F64, k, 1);

    const size_t lasting = builder->room.size;
    job.is_scaled = layout_take(&builder->room, builder->batch, 1, sizeof(bool));
    job.states = layout_take(&builder->room, builder->batch, 1, sizeof(fit_state));
    job.scales = builder_take(builder, RESLA_F64, a.cols, 1);
    job.run = fit_run_length(a.rows);
    job.sums = builder_take(builder, RESLA_F64, ceil_div(a.rows, job.run), max64(a.cols, fit_probes(&job)));
    job.scaled.u = builder_take(builder, a.dtype, a.rows, scaled_k);
    job.scaled.s = builder_take(builder, job.plain.s.dtype, scaled_k, 1);
    job.scaled.vh = view_transposed(builder_take(builder, a.dtype, a.cols, scaled_k));
    job.scaled.info = layout_take(&builder->room, builder->batch, 1, sizeof(svd_info));

    const size_t factored = builder->room.size;
    job.scaled.a = builder_take_like(builder, view_block(a, 0, 0, a.rows, may_scale ? a.cols : 0));
    builder_fit(builder, &job, FIT_MEASURE, FIT_EQUILIBRATE);
    if (builder->call->solves_again)
        builder_solve_again(builder, &job.scaled, job.is_scaled);
    builder_release(builder, factored);

    job.basis = builder_take(builder, dtype_doubled(a.dtype), a.cols, scaled_k);
    job.coefficients = builder_take(builder, dtype_doubled(a.dtype), scaled_k, scaled_k);
    builder_fit(builder, &job, FIT_PROBE, FIT_RETRACT);
    builder_release(builder, lasting);

    conjugate(builder, job.plain.vh);
    job.plain.s = job.kept;
    return job.plain;
}

/* Follows `fit` in the type of the call's SVD. */
static void fit_widely(op_builder *builder, const resla_matrix *x,
                       void (*fit)(op_builder *, const resla_matrix *))
{
    resla_matrix wide[MAX_OPERANDS];
    memcpy(wide, x, sizeof wide);
    for (int i = FIT_A; i <= FIT_CONDITION; ++i)
        wide[i] = widened(builder, x[i], i < FIT_X);
    fit(builder, wide);
    for (int i = FIT_X; i <= FIT_CONDITION; ++i)
        copy_corner(builder, x[i], wide[i]);
}

static void invert(op_builder *builder, const resla_matrix *x)
{
    const svd_operands f = solve_for_fit(builder, x, (resla_matrix){0});
    builder_map(builder, (elementwise_op){EW_DIVIDE, f.u, f.u, for_columns(f.s), builder->call->fit.ridge,
                                          .conjugates = true});
    builder_gemm(builder, x[FIT_X], view_transposed(f.vh), view_transposed(f.u), false);
}

void compose_pinv(op_builder *builder, const resla_matrix *x)
{
    fit_widely(builder, x, invert);
}

void compose_pinv_hermitian(op_builder *builder, const resla_matrix *x)
{
    resla_matrix whole[MAX_OPERANDS];
    memcpy(whole, x, sizeof whole);
    whole[FIT_A] = builder_take_like(builder, x[FIT_A]);
    builder_map(builder, (elementwise_op){EW_COPY, whole[FIT_A], x[FIT_A], .is_lower = true});
    compose_pinv(builder, whole);
}

/* Returns U^H b over the triplets that are kept. With `subtracts`, b loses that part; otherwise it is spoilt.
 */
static resla_matrix project(op_builder *builder, const svd_operands *f, resla_matrix b, bool subtracts)
{
    const resla_matrix along = builder_take(builder, b.dtype, f->s.rows, b.cols);
    conjugate(builder, b);
    builder_gemm(builder, along, view_transposed(f->u), b, false);
    if (subtracts || dtype_is_complex(b.dtype))
        builder_map(builder, (elementwise_op){EW_MASK, along, along, for_rows(f->s), .conjugates = true});
    if (subtracts) {
        conjugate(builder, b);
        builder_gemm(builder, b, f->u, along, true);
    }
    return along;
}

/* The residual comes from U, not from A x, which a large x would swamp with rounding. BLAS's sums of like
 * terms err in proportion to their length, so a long b is projected again to recover what they lost. */
static void fit_sides(op_builder *builder, const resla_matrix *x)
{
    const double ridge = builder->call->fit.ridge;
    const bool has_residuals = !view_is_empty(&x[FIT_RESIDUALS]), is_long = x[FIT_B].rows > MAX_PLAIN_SUM;
    const resla_matrix scales = builder_take(builder, RESLA_F64, x[FIT_B].cols, 1);
    builder_reduce(builder, (elementwise_op){EW_LARGEST, view_transposed(scales), .in = x[FIT_B]});
    const svd_operands f = solve_for_fit(builder, x, scales);
    const resla_matrix b = builder_take_like(builder, x[FIT_B]);
    builder_map(builder, (elementwise_op){EW_DIVIDE, b, x[FIT_B], .by = for_columns(scales)});
    const resla_matrix along = project(builder, &f, b, has_residuals || is_long);
    if (is_long)
        builder_map(builder,
                    (elementwise_op){EW_ADD, along, along, .by = project(builder, &f, b, has_residuals)});
    if (has_residuals && ridge > 0) { /* b gets back the part that the ridge leaves unfitted */
        const resla_matrix unfitted = builder_take_like(builder, along);
        builder_map(builder, (elementwise_op){EW_DAMP, unfitted, along, for_rows(f.s), .number = ridge});
        builder_gemm(builder, b, f.u, unfitted, true);
    }
    builder_reduce(builder, (elementwise_op){EW_SQUARES, x[FIT_RESIDUALS], b, .by = for_columns(scales)});
    builder_map(builder, (elementwise_op){EW_DIVIDE, along, along, for_rows(f.s), .number = ridge});
    builder_gemm(builder, x[FIT_X], view_transposed(f.vh), along, false);
    builder_map(builder, (elementwise_op){EW_WEIGH, x[FIT_X], x[FIT_X], .by = for_columns(scales)});
}

void compose_lstsq(op_builder *builder, const resla_matrix *x)
{
    fit_widely(builder, x, fit_sides);
}

static small_polar polar_job(const resla_matrix *x, bool proper)
{
    return (small_polar){x[POLAR_A], x[POLAR_Q], x[POLAR_H], x[OPERAND_INFO].data, .proper = proper};
}

/* `size` receives builder_near_one's result. */
static svd_operands solve_scaled(op_builder *builder, const resla_matrix *x, resla_matrix *size)
{
    const resla_matrix scaled = builder_take_like(builder, x[POLAR_A]);
    *size = builder_near_one(builder, scaled, x[POLAR_A], false);
    return solve(builder, (svd_operands){scaled, .info = x[OPERAND_INFO].data});
}

void compose_polar(op_builder *builder, const resla_matrix *x)
{
    resla_matrix size;
    if (builder_small_polar(builder, polar_job(x, false)))
        return;
    const svd_operands f = solve_scaled(builder, x, &size);
    builder_unit_gemm(builder, x[POLAR_Q], f.u, f.vh);
    if (view_is_empty(&x[POLAR_H]))
        return;
    const resla_matrix weighed = builder_take_like(builder, f.vh);
    builder_map(builder, (elementwise_op){EW_WEIGH, weighed, f.vh, for_rows(f.s), .conjugates = true});
    builder_gemm(builder, x[POLAR_H], view_transposed(weighed), f.vh, false);
    builder_map(builder, (elementwise_op){EW_SCALE, x[POLAR_H], x[POLAR_H], size, .number = 1});
}

/* The determinant is that of the polar factor, which is well conditioned at any rank. */
void compose_rotation(op_builder *builder, const resla_matrix *x)
{
    if (builder_small_polar(builder, polar_job(x, true)))
        return;
    const svd_operands f = solve_scaled(builder, x, &(resla_matrix){0});
    if (f.s.rows == 0)
        return;
    const resla_matrix polar = builder_take(builder, f.u.dtype, f.u.rows, f.u.rows),
                       phases = builder_take(builder, f.u.dtype, f.u.rows, 1);
    builder_unit_gemm(builder, polar, f.u, f.vh);
    const int *pivots = builder_getrf(builder, polar);
    builder_map(builder, (elementwise_op){EW_PHASES, phases, f.s, polar, .pivots = pivots});
    builder_map(builder, (elementwise_op){EW_TURN, f.u, f.u, .by = for_columns(phases)});
    builder_unit_gemm(builder, x[POLAR_Q], f.u, f.vh);
}

/* The weights go on the shorter factor. */
static void rebuild(op_builder *builder, resla_matrix out, resla_matrix u, resla_matrix s, resla_matrix vh)
{
    const linalg_call *t = builder->call;
    const bool tall = out.rows >= out.cols;
    const resla_matrix left = view_block(tall ? u : view_transposed(vh), 0, t->first,
                                         max64(out.rows, out.cols), t->count),
                       right = view_block(tall ? vh : view_transposed(u), t->first, 0, t->count,
                                          min64(out.rows, out.cols)),
                       weighed = builder_take(builder, out.dtype, right.rows, right.cols);
    builder_map(builder,
                (elementwise_op){EW_WEIGH, weighed, right, for_rows(view_block(s, t->first, 0, t->count, 1)),
                                 .number = t->shrink});
    builder_gemm(builder, tall ? out : view_transposed(out), left, weighed, false);
}

void compose_rebuild(op_builder *builder, const resla_matrix *x)
{
    rebuild(builder, x[REBUILD_OUT], x[REBUILD_U], x[REBUILD_S], x[REBUILD_VH]);
}

static svd_operands solve_for_filter(op_builder *builder, const resla_matrix *x)
{
    return solve_widely(builder,
                        (svd_operands){widened(builder, x[FILTER_A], true), .info = x[OPERAND_INFO].data});
}

/* A is not read once it is factored, so `out` may be A, and a wider copy of A can take the product. */
static void rebuild_filtered(op_builder *builder, resla_matrix out, const svd_operands *f, resla_matrix s)
{
    const resla_matrix product = widens(builder) ? f->a : out;
    rebuild(builder, product, f->u, s, f->vh);
    copy_corner(builder, out, product);
}

void compose_filter(op_builder *builder, const resla_matrix *x)
{
    const svd_operands f = solve_for_filter(builder, x);
    rebuild_filtered(builder, x[FILTER_OUT], &f, f.s);
}

/* Returns the values that the thresholds leave. */
static resla_matrix apply_thresholds(op_builder *builder, const resla_matrix *x, resla_matrix s)
{
    threshold_job job = {builder->call->each, .s = s, .long_side = max64(x[EACH_A].rows, x[EACH_A].cols),
                         .kept = builder_take(builder, RESLA_F64, s.rows, 1), .noise = x[EACH_NOISE]};
    memcpy(job.arrays, x + EACH_THRESHOLDS, sizeof job.arrays);
    builder_thresholds(builder, job);
    return job.kept;
}

void compose_filter_each(op_builder *builder, const resla_matrix *x)
{
    const svd_operands f = solve_for_filter(builder, x);
    copy_corner(builder, x[EACH_S], f.s);
    rebuild_filtered(builder, x[EACH_OUT], &f, apply_thresholds(builder, x, f.s));
}

void compose_truncate(op_builder *builder, const resla_matrix *x)
{
    svd_operands f = {x[EACH_A], .info = x[OPERAND_INFO].data};
    if (builder->call->shape.triplets == x[EACH_S].rows) {
        f.u = x[TRUNCATE_U];
        f.vh = x[TRUNCATE_VH];
    }
    f = solve(builder, f);
    copy_corner(builder, x[TRUNCATE_U], f.u);
    copy_corner(builder, x[EACH_S], apply_thresholds(builder, x, f.s));
    copy_corner(builder, x[TRUNCATE_VH], f.vh);
}

/* Summed from the first row, so that the mean of a constant column is exact. */
static void find_mean(op_builder *builder, resla_matrix mean, resla_matrix a)
{
    if (a.rows == 0) {
        builder_reduce(builder, (elementwise_op){EW_SUM, mean, a, .number = 1});
        return;
    }
    builder_reduce(builder, (elementwise_op){EW_SUM, mean, a, a, .number = -(double)a.rows});
    builder_map(builder, (elementwise_op){EW_SUBTRACT, mean, a, .by = mean});
}

/* The mean is subtracted in double precision, so a large offset costs single-precision data nothing. */
void compose_pca(op_builder *builder, const resla_matrix *x)
{
    const resla_matrix a = x[PCA_A];
    const resla_matrix mean = builder_take(builder, dtype_doubled(a.dtype), a.cols, 1);
    const resla_matrix centred = builder_take_like(builder, a);
    find_mean(builder, view_transposed(mean), a);
    builder_map(builder, (elementwise_op){EW_COPY, x[PCA_MEAN], .in = view_transposed(mean)});
    builder_map(builder, (elementwise_op){EW_SUBTRACT, centred, a, .by = for_columns(mean)});
    const svd_operands f = solve(builder, (svd_operands){centred, x[PCA_SCORES], .vh = x[PCA_COMPONENTS],
                                                         .info = x[OPERAND_INFO].data});
    builder_map(builder, (elementwise_op){EW_WEIGH, f.u, f.u, .by = for_columns(f.s)});
    find_variances(builder, x, &f);
}

void find_variances(op_builder *builder, const resla_matrix *x, const svd_operands *f)
{
    const resla_matrix a = x[PCA_A];
    builder_map(builder,
                (elementwise_op){EW_VARIANCE, x[PCA_VARIANCE], f->s, .number = (double)max64(a.rows - 1, 1)});
    builder_map(builder, (elementwise_op){EW_SHARE, x[PCA_SHARE], f->s, .info = f->info});
}

/* The scaled columns are near one in length, and floats are factored in double. So R errs by no more than its
 * own rounding, and a fit of the stack finds the rank and keeps the digits that one of A would. */
void compose_lstsq_block(op_builder *builder, const resla_matrix *x)
{
    const resla_matrix a = x[BLOCK_A], scaled = builder_take(builder, dtype_doubled(a.dtype), a.rows, a.cols);
    const resla_matrix largest = builder_take(builder, RESLA_F64, a.cols, 1),
                       squares = builder_take(builder, RESLA_F64, a.cols, 1),
                       near_one = builder_take(builder, RESLA_F64, a.cols, 1);
    builder_reduce(builder, (elementwise_op){EW_LARGEST, view_transposed(largest), .in = a});
    builder_map(builder, (elementwise_op){EW_SCALE, scaled, a, for_columns(largest), .number = -1});
    builder_map(builder, (elementwise_op){EW_SCALE, near_one, largest, largest, .number = -1});
    builder_reduce(
        builder, (elementwise_op){EW_SQUARES, view_transposed(squares), scaled, .by = for_columns(near_one)});
    builder_map(builder, (elementwise_op){EW_SCALE, scaled, scaled, for_columns(squares), .number = -0.5});
    const svd_operands f = solve(builder, (svd_operands){.a = scaled});
    builder_map(builder, (elementwise_op){EW_WEIGH, f.vh, f.vh, .by = for_rows(f.s)});
    builder_map(builder, (elementwise_op){EW_MASK, f.vh, f.vh, .by = for_columns(largest)});
    builder_map(builder, (elementwise_op){EW_SCALE, f.vh, f.vh, for_columns(squares), .number = 0.5});
    builder_map(builder, (elementwise_op){EW_SCALE, x[BLOCK_R], f.vh, for_columns(largest), .number = 1});

    const resla_matrix b = builder_take(builder, scaled.dtype, a.rows, x[BLOCK_B].cols);
    builder_map(builder, (elementwise_op){EW_DIVIDE, b, x[BLOCK_B], .by = for_columns(x[BLOCK_B_SCALES])});
    const resla_matrix along = project(builder, &f, b, true);
    builder_map(builder, (elementwise_op){EW_ADD, x[BLOCK_C], along, .by = project(builder, &f, b, true)});
    builder_reduce(builder,
                   (elementwise_op){EW_SQUARES, x[BLOCK_RESIDUALS], b, .by = for_columns(x[BLOCK_B_SCALES])});
}

void compose_pca_block(op_builder *builder, const resla_matrix *x)
{
    const resla_matrix a = x[CENTRED_A], centred = builder_take_like(builder, a);
    find_mean(builder, x[CENTRED_MEAN], a);
    builder_map(builder, (elementwise_op){EW_SUBTRACT, centred, a,
                                          .by = for_columns(view_transposed(x[CENTRED_MEAN]))});
    const svd_operands f = solve(builder, (svd_operands){.a = centred});
    builder_map(builder, (elementwise_op){EW_WEIGH, x[CENTRED_R], f.vh, .by = for_rows(f.s)});
}

void compose_scores(op_builder *builder, const resla_matrix *x)
{
    const resla_matrix centred = builder_take_like(builder, x[SCORES_A]),
                       v = builder_take_like(builder, x[SCORES_VH]);
    builder_map(builder,
                (elementwise_op){EW_SUBTRACT, centred, x[SCORES_A], .by = for_columns(x[SCORES_MEAN])});
    builder_map(builder,
                (elementwise_op){EW_MASK, v, x[SCORES_VH], for_rows(x[SCORES_S]), .conjugates = true});
    builder_gemm(builder, x[SCORES_OUT], centred, view_transposed(v), false);
}
