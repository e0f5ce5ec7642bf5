#include "api/linalg/linalg_check.h"

#include "api/linalg/composites.h"
#include "api/linalg/linalg_op.h"
#include "api/linalg/threshold_check.h"

#include <inttypes.h>
#include <resla/linalg.h>

#define FUNCTION(name) .suffix = "_" #name, .out_of_core = &long_linalg_op, LINALG_OP
#define FIT(name) FIT_X, .takes_ridge = true, FUNCTION(name)
#define INFO [OPERAND_INFO] = "info"

const op pinv_op = {{"a", NULL, "x", [FIT_CONDITION] = "condition", INFO}, FIT(pinv)};
const op pinv_hermitian_op = {{"a", NULL, "x", [FIT_CONDITION] = "condition", INFO}, FIT(pinv_hermitian)};
const op lstsq_op = {{"a", "b", "x", "residuals", "s", "condition", INFO}, FIT(lstsq)};
const op polar_op = {{"a", "q", "h", INFO}, 1, FUNCTION(polar)};
const op rotation_op = {{"a", "r", INFO}, 1, FUNCTION(rotation)};
const op rebuild_op = {{"u", "s", "vh", "out"}, REBUILD_OUT, .suffix = "_rebuild", LINALG_OP};
const op filter_op = {{"a", "out", INFO}, 1, .may_alias = true, FUNCTION(filter)};
const op filter_each_op = {
    {"a", THRESHOLD_NAMES, "out", "s", "noise", INFO}, EACH_OUT, .may_alias = true, FUNCTION(filter_each)};
const op truncate_op = {{"a", THRESHOLD_NAMES, "u", "s", "noise", "vh", INFO}, EACH_OUT, FUNCTION(truncate)};
const op pca_op = {{"a", "mean", "components", "scores", "variance", "share", INFO}, 1, FUNCTION(pca)};

enum { REAL = 1, OPTIONAL = 2 };

/* n eps, the usual cut-off, covers the eigensolver's noise of (8 + 2 sqrt(n)) eps if n >= MIN_EIGH_ORDER. */
enum { MIN_EIGH_ORDER = 16 };

/* `first` sets the type and the batch. */
static resla_status begin(linalg_request *r, const op *kind, const resla_matrix *first)
{
    r->parameters = (linalg_call){0};
    TRY(problem_begin(&r->call, r->ctx, kind, &r->parameters));
    TRY(problem_add_matrix(&r->call, 0, first));
    const resla_matrix none = resla_colmajor(NULL, first->dtype, 0, 0, first->batch);
    for (int i = 1; i < OPERAND_INFO; ++i)
        r->call.operands[i] = resla_array_of(&none);
    problem_set_info(&r->call, r->info, first->batch);
    TRY(svd_parameters_read(&r->parameters.svd, &r->call, r->options));
    if (r->parameters.svd.options.flags & SVD_RETRY_ON_HOST)
        return FAIL(&r->ctx->error, RESLA_ERROR_UNSUPPORTED,
                    "options.flags has SVD_RETRY_ON_HOST, which is only for the SVD itself");
    r->parameters.svd.options.flags &= ~(uint32_t)SVD_OVERWRITE_INPUT;
    return RESLA_OK;
}

static resla_status add(linalg_request *r, int operand, const resla_matrix *v, int64_t rows, int64_t cols,
                        unsigned kind)
{
    const resla_dtype dtype = r->call.operands[0].dtype;
    if (!v && kind & OPTIONAL)
        return RESLA_OK;
    return problem_add_shaped(&r->call, operand, v, kind & REAL ? resla_real_dtype(dtype) : dtype, rows,
                              cols);
}

static int64_t short_side(const resla_matrix *a)
{
    return min64(a->rows, a->cols);
}

static resla_status with_svd(linalg_request *r, void (*compose)(op_builder *, const resla_matrix *),
                             int64_t triplets, bool with_u)
{
    const resla_matrix a = problem_matrix(&r->call, 0);
    const resla_dtype dtype = r->parameters.svd.ridge > 0 ? dtype_doubled(a.dtype) : a.dtype;
    r->parameters.triplets = triplets;
    r->parameters.dtype = dtype;
    r->parameters.shape =
        (svd_shape){dtype, a.rows, a.cols, a.batch, triplets, with_u ? triplets : 0, triplets};
    r->parameters.compose = compose;
    return RESLA_OK;
}

/* NumPy works in double whatever the type, with these shares of the largest value for pinv and for lstsq. */
static const double numpy_pinv_cutoff = 1e-15;

static double numpy_cutoff(const resla_matrix *a)
{
    return (double)max64(a->rows, a->cols) * DBL_EPSILON;
}

/* The level up to which the SVD's rounding may have made a value. max(m, n) epsilons would take in real
 * values of long single-precision data, and all of them from 2^23 rows. So there it stops at the SVD's error
 * bound, with a little more for LAPACK's noise, which grows with the length. */
static double noise_cutoff(const resla_matrix *a)
{
    const double length = (double)max64(a->rows, a->cols),
                 noise = 50 + 20 * sqrt((double)short_side(a)) + sqrt(length) / 8;
    return dtype_is_single(a->dtype) ? fmin(length, noise) * FLT_EPSILON : numpy_cutoff(a);
}

/* The values must be seen before they are cut, so the rules move from the SVD to the fit. A ridge is in the
 * caller's units, which rules out scaling the columns; double precision keeps their digits instead. */
static resla_status fit(linalg_request *r, void (*compose)(op_builder *, const resla_matrix *),
                        const resla_matrix *a, const resla_matrix *condition, double negligible)
{
    linalg_call *t = &r->parameters;
    TRY(add(r, FIT_CONDITION, condition, 1, 1, REAL | OPTIONAL));
    const bool has_ridge = t->svd.ridge > 0;
    t->solves_again = short_side(a) > 1 && !has_ridge;
    t->fit = (fit_rules){t->svd.rules, .noise = has_ridge ? numpy_cutoff(a) : noise_cutoff(a),
                         .negligible = negligible, .ridge = t->svd.ridge};
    if (!truncation_is_on(&t->fit.cut)) {
        t->fit.cut.relative_cutoff = t->fit.noise;
        t->fit.by_noise = dtype_is_single(a->dtype) && !has_ridge;
    }
    t->svd.rules = no_truncation();
    return with_svd(r, compose, short_side(a), true);
}

resla_status read_pinv(linalg_request *in, const resla_matrix *a, const resla_matrix *x,
                       const resla_matrix *condition)
{
    TRY(begin(in, &pinv_op, a));
    TRY(add(in, FIT_X, x, a->cols, a->rows, 0));
    return fit(in, compose_pinv, a, condition, numpy_pinv_cutoff);
}

resla_status read_pinv_hermitian(linalg_request *in, const resla_matrix *a, const resla_matrix *x,
                                 const resla_matrix *condition)
{
    TRY(begin(in, &pinv_hermitian_op, a));
    TRY(add(in, FIT_A, a, a->rows, a->rows, 0));
    TRY(add(in, FIT_X, x, a->rows, a->rows, 0));
    in->parameters.by_eigh = !in->call.method && a->rows >= MIN_EIGH_ORDER;
    return fit(in, compose_pinv_hermitian, a, condition, numpy_pinv_cutoff);
}

resla_status read_lstsq(linalg_request *in, const resla_matrix *a, const resla_matrix *b,
                        const resla_matrix *x, const resla_matrix *residuals, const resla_matrix *s,
                        const resla_matrix *condition)
{
    TRY(begin(in, &lstsq_op, a));
    const int64_t sides = b ? b->cols : 0;
    TRY(add(in, FIT_B, b, a->rows, sides, 0));
    TRY(add(in, FIT_X, x, a->cols, sides, 0));
    TRY(add(in, FIT_RESIDUALS, residuals, 1, sides, REAL | OPTIONAL));
    TRY(add(in, FIT_S, s, short_side(a), 1, REAL | OPTIONAL));
    in->parameters.compose_long = compose_long_lstsq;
    return fit(in, compose_lstsq, a, condition, numpy_cutoff(a));
}

static resla_status refuse_truncation(const linalg_request *r)
{
    message *error = r->call.on.gpu->error;
    return truncation_is_on(&r->parameters.svd.rules)
               ? REFUSE("options has a truncation rule, but a polar factor needs every triplet")
               : RESLA_OK;
}

resla_status read_polar(linalg_request *in, const resla_matrix *a, const resla_matrix *q,
                        const resla_matrix *h)
{
    TRY(begin(in, &polar_op, a));
    TRY(refuse_truncation(in));
    TRY(add(in, POLAR_Q, q, a->rows, a->cols, 0));
    TRY(add(in, POLAR_H, h, a->cols, a->cols, OPTIONAL));
    return with_svd(in, compose_polar, short_side(a), true);
}

resla_status read_rotation(linalg_request *in, const resla_matrix *a, const resla_matrix *r)
{
    TRY(begin(in, &rotation_op, a));
    TRY(refuse_truncation(in));
    TRY(add(in, POLAR_A, a, a->rows, a->rows, 0));
    TRY(add(in, POLAR_Q, r, a->rows, a->rows, 0));
    return with_svd(in, compose_rotation, a->rows, true);
}

static resla_status set_band(linalg_request *r, int64_t triplets, int64_t first, int64_t count, double shrink)
{
    message *error = r->call.on.gpu->error;
    if (first < 0 || first > triplets)
        return REFUSE("first is %" PRId64 ", but there are %" PRId64 " triplets", first, triplets);
    if (count < SVD_REST || count > triplets - first)
        return REFUSE("count is %" PRId64 "; expected SVD_REST, or 0 to %" PRId64, count, triplets - first);
    if (!(shrink >= 0))
        return REFUSE("shrink is %g; it must be zero or more", shrink);
    r->parameters.first = first;
    r->parameters.count = count == SVD_REST ? triplets - first : count;
    r->parameters.shrink = shrink;
    return RESLA_OK;
}

resla_status read_rebuild(linalg_request *in, const resla_matrix *u, const resla_matrix *s,
                          const resla_matrix *vh, const resla_matrix *out, int64_t first, int64_t count,
                          double shrink)
{
    TRY(begin(in, &rebuild_op, u));
    in->call.method = NULL;
    if (!s || !vh)
        return FAIL(&in->ctx->error, RESLA_ERROR_ARGUMENT, "%s is NULL", s ? "vh" : "s");
    TRY(add(in, REBUILD_S, s, min64(s->rows, u->cols), 1, REAL));
    TRY(add(in, REBUILD_VH, vh, max64(vh->rows, s->rows), vh->cols, 0));
    TRY(add(in, REBUILD_OUT, out, u->rows, vh->cols, 0));
    TRY(set_band(in, s->rows, first, count, shrink));
    /* The rest of a full factor need not cross. */
    in->call.operands[REBUILD_U].shape[1] = in->call.operands[REBUILD_VH].shape[0] = s->rows;
    in->parameters.compose = compose_rebuild;
    return RESLA_OK;
}

resla_status read_filter(linalg_request *in, const resla_matrix *a, const resla_matrix *out, int64_t first,
                         int64_t count, double shrink)
{
    TRY(begin(in, &filter_op, a));
    TRY(add(in, FILTER_OUT, out, a->rows, a->cols, 0));
    TRY(set_band(in, short_side(a), first, count, shrink));
    return with_svd(in, compose_filter, in->parameters.first + in->parameters.count, true);
}

/* The rules move from the SVD to the pass that applies the thresholds. */
static resla_status add_thresholds(linalg_request *in, const resla_matrix *noise,
                                   const svd_thresholds *thresholds)
{
    linalg_call *t = &in->parameters;
    TRY(add(in, EACH_NOISE, noise, 1, 1, REAL | OPTIONAL));
    TRY(thresholds_read(&t->each, &in->call, thresholds));
    t->each.cut = t->svd.rules;
    t->svd.rules = no_truncation();
    return RESLA_OK;
}

static bool needs_every_value(const linalg_request *in)
{
    return in->parameters.each.marchenko_pastur || problem_has(&in->call, EACH_NOISE);
}

/* What every matrix's band lies within. */
static void set_widest_band(linalg_request *in, int64_t k)
{
    linalg_call *t = &in->parameters;
    const double first = fmax(t->each.constants[THRESHOLD_FIRST], 0),
                 count = t->each.constants[THRESHOLD_COUNT];
    const bool has_end = count >= 0 && !problem_has(&in->call, EACH_THRESHOLDS + THRESHOLD_FIRST);
    int64_t end = has_end ? (int64_t)fmin(first + count, (double)k) : k;
    if (t->each.cut.max_rank >= 0)
        end = min64(end, t->each.cut.max_rank);
    t->first = (int64_t)fmin(first, (double)end);
    t->count = end - t->first;
}

resla_status read_filter_each(linalg_request *in, const resla_matrix *a, const resla_matrix *out,
                              const resla_matrix *s, const resla_matrix *noise,
                              const svd_thresholds *thresholds)
{
    TRY(begin(in, &filter_each_op, a));
    const int64_t k = short_side(a), p = s ? min64(s->rows, k) : 0;
    TRY(add(in, EACH_OUT, out, a->rows, a->cols, 0));
    TRY(add(in, EACH_S, s, p, 1, REAL | OPTIONAL));
    TRY(add_thresholds(in, noise, thresholds));
    set_widest_band(in, k);
    return with_svd(in, compose_filter_each,
                    needs_every_value(in) ? k : max64(p, in->parameters.first + in->parameters.count), true);
}

resla_status read_truncate(linalg_request *in, const resla_matrix *a, const resla_matrix *u,
                           const resla_matrix *s, const resla_matrix *vh, const resla_matrix *noise,
                           const svd_thresholds *thresholds)
{
    TRY(begin(in, &truncate_op, a));
    const int64_t p = s ? min64(s->rows, short_side(a)) : 0;
    truncation *cut = &in->parameters.each.cut;
    TRY(add(in, EACH_S, s, p, 1, REAL));
    TRY(add(in, TRUNCATE_U, u, a->rows, p, OPTIONAL));
    TRY(add(in, TRUNCATE_VH, vh, p, a->cols, OPTIONAL));
    TRY(add_thresholds(in, noise, thresholds));
    cut->max_rank = cut->max_rank < 0 ? p : min64(cut->max_rank, p);
    TRY(with_svd(in, compose_truncate, needs_every_value(in) ? short_side(a) : p, u && p));
    if (!vh || !p)
        in->parameters.shape.vh_rows = 0;
    return RESLA_OK;
}

resla_status read_pca(linalg_request *in, const resla_matrix *a, const resla_matrix *mean,
                      const resla_matrix *components, const resla_matrix *scores,
                      const resla_matrix *variance, const resla_matrix *share)
{
    TRY(begin(in, &pca_op, a));
    const int64_t p = variance ? min64(variance->rows, short_side(a)) : 0;
    TRY(add(in, PCA_VARIANCE, variance, p, 1, REAL));
    TRY(add(in, PCA_MEAN, mean, 1, a->cols, OPTIONAL));
    TRY(add(in, PCA_COMPONENTS, components, p, a->cols, OPTIONAL));
    TRY(add(in, PCA_SCORES, scores, a->rows, p, OPTIONAL));
    TRY(add(in, PCA_SHARE, share, p, 1, REAL | OPTIONAL));
    in->parameters.compose_long = compose_long_pca;
    return with_svd(in, compose_pca, p, scores != NULL);
}

/* LAPACK errs by some eps times the leading values, which could swamp what a filter keeps without them. */
resla_status linalg_place(linalg_request *in, bool executed)
{
    linalg_call *t = &in->parameters;
    const problem *call = &in->call;
    TRY(problem_place(&in->call, executed));
    const bool skips_leading = call->op == &filter_each_op
                                   ? t->first > 0 || problem_has(call, EACH_THRESHOLDS + THRESHOLD_FIRST)
                                   : call->op == &filter_op && t->first > 0;
    if (skips_leading && on_host(call) && !is_randomized(call))
        t->dtype = t->shape.dtype = dtype_doubled(t->shape.dtype);
    return RESLA_OK;
}
