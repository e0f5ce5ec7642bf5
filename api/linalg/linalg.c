/* The public face of linalg.h. */
#include "api/linalg/composites.h"
#include "api/linalg/linalg_check.h"
#include "api/linalg/threshold_check.h"
#include "api/pipeline/pipeline.h"

#include <resla/linalg.h>

static bool has_no_output(const problem *call)
{
    for (int i = call->op->inputs; i < MAX_OPERANDS; ++i)
        if (problem_has(call, i))
            return false;
    return true;
}

/* `read` is what the function's reader returned. */
static resla_status compute(linalg_request *in, resla_status read)
{
    TRY(read);
    in->call.is_idle = has_no_output(&in->call);
    TRY(linalg_place(in, true));
    return pipeline_compute(&in->call);
}

static resla_status create(linalg_request *in, svd_plan **plan, resla_status read)
{
    TRY(plan_check_handle(in->ctx, plan));
    TRY(read);
    in->call.is_idle = has_no_output(&in->call);
    TRY(linalg_place(in, false));
    return pipeline_plan(&in->call, in->parameters.svd.caller_workspace, plan);
}

typedef const resla_matrix *views[OPERAND_INFO];

static bool has_thresholds(const op *kind)
{
    return kind == &filter_each_op || kind == &truncate_op;
}

static resla_status execute_with(svd_plan *plan, const op *kind, const views given,
                                 const svd_thresholds *thresholds, svd_info *info, void *workspace,
                                 size_t workspace_size)
{
    problem call;
    TRY(plan_begin_call(plan, kind, &call));
    const problem *planned = planned_problem(plan);
    for (int i = 0; i < OPERAND_INFO; ++i) {
        call.operands[i] = planned->operands[i];
        const bool is_threshold = has_thresholds(kind) && i >= EACH_THRESHOLDS && i < EACH_OUT;
        if (given[i] || (problem_has(planned, i) && !is_threshold))
            TRY(problem_add_matrix(&call, i, given[i]));
    }
    if (has_thresholds(kind))
        TRY(thresholds_read_as_planned(&((const linalg_call *)planned->parameters)->each, &call, thresholds));
    problem_set_info(&call, info, problem_matrix(planned, 0).batch);
    call.is_idle = has_no_output(&call);
    TRY(check_as_planned(&call, planned));
    return pipeline_execute(plan, &call, workspace, workspace_size);
}

static resla_status execute(svd_plan *plan, const op *kind, const views given, svd_info *info,
                            void *workspace, size_t workspace_size)
{
    return execute_with(plan, kind, given, NULL, info, workspace, workspace_size);
}

resla_status svd_pinv(resla_context *ctx, const resla_matrix *a, const resla_matrix *x,
                      const resla_matrix *condition, svd_info *info, const svd_options *options)
{
    NAME_THIS_CALL(ctx);
    linalg_request in = {ctx, info, .options = options};
    return compute(&in, read_pinv(&in, a, x, condition));
}

resla_status svd_plan_create_pinv(resla_context *ctx, svd_plan **plan, const resla_matrix *a,
                                  const resla_matrix *x, const resla_matrix *condition,
                                  const svd_options *options)
{
    NAME_THIS_CALL(ctx);
    linalg_request in = {ctx, .options = options};
    return create(&in, plan, read_pinv(&in, a, x, condition));
}

resla_status svd_plan_execute_pinv(svd_plan *plan, const resla_matrix *a, const resla_matrix *x,
                                   const resla_matrix *condition, svd_info *info, void *workspace,
                                   size_t workspace_size)
{
    NAME_THIS_CALL(plan_context(plan));
    return execute(plan, &pinv_op, (views){[FIT_A] = a, [FIT_X] = x, [FIT_CONDITION] = condition}, info,
                   workspace, workspace_size);
}

resla_status svd_pinv_hermitian(resla_context *ctx, const resla_matrix *a, const resla_matrix *x,
                                const resla_matrix *condition, svd_info *info, const svd_options *options)
{
    NAME_THIS_CALL(ctx);
    linalg_request in = {ctx, info, .options = options};
    return compute(&in, read_pinv_hermitian(&in, a, x, condition));
}

resla_status svd_plan_create_pinv_hermitian(resla_context *ctx, svd_plan **plan, const resla_matrix *a,
                                            const resla_matrix *x, const resla_matrix *condition,
                                            const svd_options *options)
{
    NAME_THIS_CALL(ctx);
    linalg_request in = {ctx, .options = options};
    return create(&in, plan, read_pinv_hermitian(&in, a, x, condition));
}

resla_status svd_plan_execute_pinv_hermitian(svd_plan *plan, const resla_matrix *a, const resla_matrix *x,
                                             const resla_matrix *condition, svd_info *info, void *workspace,
                                             size_t workspace_size)
{
    NAME_THIS_CALL(plan_context(plan));
    return execute(plan, &pinv_hermitian_op, (views){[FIT_A] = a, [FIT_X] = x, [FIT_CONDITION] = condition},
                   info, workspace, workspace_size);
}

resla_status svd_lstsq(resla_context *ctx, const resla_matrix *a, const resla_matrix *b,
                       const resla_matrix *x, const resla_matrix *residuals, const resla_matrix *s,
                       const resla_matrix *condition, svd_info *info, const svd_options *options)
{
    NAME_THIS_CALL(ctx);
    linalg_request in = {ctx, info, .options = options};
    return compute(&in, read_lstsq(&in, a, b, x, residuals, s, condition));
}

resla_status svd_plan_create_lstsq(resla_context *ctx, svd_plan **plan, const resla_matrix *a,
                                   const resla_matrix *b, const resla_matrix *x,
                                   const resla_matrix *residuals, const resla_matrix *s,
                                   const resla_matrix *condition, const svd_options *options)
{
    NAME_THIS_CALL(ctx);
    linalg_request in = {ctx, .options = options};
    return create(&in, plan, read_lstsq(&in, a, b, x, residuals, s, condition));
}

resla_status svd_plan_execute_lstsq(svd_plan *plan, const resla_matrix *a, const resla_matrix *b,
                                    const resla_matrix *x, const resla_matrix *residuals,
                                    const resla_matrix *s, const resla_matrix *condition, svd_info *info,
                                    void *workspace, size_t workspace_size)
{
    NAME_THIS_CALL(plan_context(plan));
    return execute(plan, &lstsq_op, (views){a, b, x, residuals, s, condition}, info, workspace,
                   workspace_size);
}

resla_status svd_polar(resla_context *ctx, const resla_matrix *a, const resla_matrix *q,
                       const resla_matrix *h, svd_info *info, const svd_options *options)
{
    NAME_THIS_CALL(ctx);
    linalg_request in = {ctx, info, .options = options};
    return compute(&in, read_polar(&in, a, q, h));
}

resla_status svd_plan_create_polar(resla_context *ctx, svd_plan **plan, const resla_matrix *a,
                                   const resla_matrix *q, const resla_matrix *h, const svd_options *options)
{
    NAME_THIS_CALL(ctx);
    linalg_request in = {ctx, .options = options};
    return create(&in, plan, read_polar(&in, a, q, h));
}

resla_status svd_plan_execute_polar(svd_plan *plan, const resla_matrix *a, const resla_matrix *q,
                                    const resla_matrix *h, svd_info *info, void *workspace,
                                    size_t workspace_size)
{
    NAME_THIS_CALL(plan_context(plan));
    return execute(plan, &polar_op, (views){a, q, h}, info, workspace, workspace_size);
}

resla_status svd_rotation(resla_context *ctx, const resla_matrix *a, const resla_matrix *r, svd_info *info,
                          const svd_options *options)
{
    NAME_THIS_CALL(ctx);
    linalg_request in = {ctx, info, .options = options};
    return compute(&in, read_rotation(&in, a, r));
}

resla_status svd_plan_create_rotation(resla_context *ctx, svd_plan **plan, const resla_matrix *a,
                                      const resla_matrix *r, const svd_options *options)
{
    NAME_THIS_CALL(ctx);
    linalg_request in = {ctx, .options = options};
    return create(&in, plan, read_rotation(&in, a, r));
}

resla_status svd_plan_execute_rotation(svd_plan *plan, const resla_matrix *a, const resla_matrix *r,
                                       svd_info *info, void *workspace, size_t workspace_size)
{
    NAME_THIS_CALL(plan_context(plan));
    return execute(plan, &rotation_op, (views){a, r}, info, workspace, workspace_size);
}

resla_status svd_rebuild(resla_context *ctx, const resla_matrix *u, const resla_matrix *s,
                         const resla_matrix *vh, const resla_matrix *out, int64_t first, int64_t count,
                         double shrink)
{
    NAME_THIS_CALL(ctx);
    linalg_request in = {.ctx = ctx};
    return compute(&in, read_rebuild(&in, u, s, vh, out, first, count, shrink));
}

resla_status svd_plan_create_rebuild(resla_context *ctx, svd_plan **plan, const resla_matrix *u,
                                     const resla_matrix *s, const resla_matrix *vh, const resla_matrix *out,
                                     int64_t first, int64_t count, double shrink, const svd_options *options)
{
    NAME_THIS_CALL(ctx);
    linalg_request in = {ctx, .options = options};
    return create(&in, plan, read_rebuild(&in, u, s, vh, out, first, count, shrink));
}

resla_status svd_plan_execute_rebuild(svd_plan *plan, const resla_matrix *u, const resla_matrix *s,
                                      const resla_matrix *vh, const resla_matrix *out, void *workspace,
                                      size_t workspace_size)
{
    NAME_THIS_CALL(plan_context(plan));
    /* Of a full factor, the plan has only the vectors that have values. */
    resla_matrix left = u ? *u : (resla_matrix){0}, right = vh ? *vh : (resla_matrix){0};
    left.cols = s ? min64(left.cols, s->rows) : left.cols;
    right.rows = s ? min64(right.rows, s->rows) : right.rows;
    return execute(plan, &rebuild_op, (views){u ? &left : NULL, s, vh ? &right : NULL, out}, NULL, workspace,
                   workspace_size);
}

resla_status svd_filter(resla_context *ctx, const resla_matrix *a, const resla_matrix *out, int64_t first,
                        int64_t count, double shrink, svd_info *info, const svd_options *options)
{
    NAME_THIS_CALL(ctx);
    linalg_request in = {ctx, info, .options = options};
    return compute(&in, read_filter(&in, a, out, first, count, shrink));
}

resla_status svd_plan_create_filter(resla_context *ctx, svd_plan **plan, const resla_matrix *a,
                                    const resla_matrix *out, int64_t first, int64_t count, double shrink,
                                    const svd_options *options)
{
    NAME_THIS_CALL(ctx);
    linalg_request in = {ctx, .options = options};
    return create(&in, plan, read_filter(&in, a, out, first, count, shrink));
}

resla_status svd_plan_execute_filter(svd_plan *plan, const resla_matrix *a, const resla_matrix *out,
                                     svd_info *info, void *workspace, size_t workspace_size)
{
    NAME_THIS_CALL(plan_context(plan));
    return execute(plan, &filter_op, (views){a, out}, info, workspace, workspace_size);
}

resla_status svd_filter_each(resla_context *ctx, const resla_matrix *a, const resla_matrix *out,
                             const resla_matrix *s, const resla_matrix *noise,
                             const svd_thresholds *thresholds, svd_info *info, const svd_options *options)
{
    NAME_THIS_CALL(ctx);
    linalg_request in = {ctx, info, .options = options};
    return compute(&in, read_filter_each(&in, a, out, s, noise, thresholds));
}

resla_status svd_plan_create_filter_each(resla_context *ctx, svd_plan **plan, const resla_matrix *a,
                                         const resla_matrix *out, const resla_matrix *s,
                                         const resla_matrix *noise, const svd_thresholds *thresholds,
                                         const svd_options *options)
{
    NAME_THIS_CALL(ctx);
    linalg_request in = {ctx, .options = options};
    return create(&in, plan, read_filter_each(&in, a, out, s, noise, thresholds));
}

resla_status svd_plan_execute_filter_each(svd_plan *plan, const resla_matrix *a, const resla_matrix *out,
                                          const resla_matrix *s, const resla_matrix *noise,
                                          const svd_thresholds *thresholds, svd_info *info, void *workspace,
                                          size_t workspace_size)
{
    NAME_THIS_CALL(plan_context(plan));
    return execute_with(plan, &filter_each_op, (views){a, [EACH_OUT] = out, s, noise}, thresholds, info,
                        workspace, workspace_size);
}

resla_status svd_truncate(resla_context *ctx, const resla_matrix *a, const resla_matrix *u,
                          const resla_matrix *s, const resla_matrix *vh, const resla_matrix *noise,
                          const svd_thresholds *thresholds, svd_info *info, const svd_options *options)
{
    NAME_THIS_CALL(ctx);
    linalg_request in = {ctx, info, .options = options};
    return compute(&in, read_truncate(&in, a, u, s, vh, noise, thresholds));
}

resla_status svd_plan_create_truncate(resla_context *ctx, svd_plan **plan, const resla_matrix *a,
                                      const resla_matrix *u, const resla_matrix *s, const resla_matrix *vh,
                                      const resla_matrix *noise, const svd_thresholds *thresholds,
                                      const svd_options *options)
{
    NAME_THIS_CALL(ctx);
    linalg_request in = {ctx, .options = options};
    return create(&in, plan, read_truncate(&in, a, u, s, vh, noise, thresholds));
}

resla_status svd_plan_execute_truncate(svd_plan *plan, const resla_matrix *a, const resla_matrix *u,
                                       const resla_matrix *s, const resla_matrix *vh,
                                       const resla_matrix *noise, const svd_thresholds *thresholds,
                                       svd_info *info, void *workspace, size_t workspace_size)
{
    NAME_THIS_CALL(plan_context(plan));
    return execute_with(plan, &truncate_op, (views){a, [TRUNCATE_U] = u, s, noise, vh}, thresholds, info,
                        workspace, workspace_size);
}

resla_status svd_pca(resla_context *ctx, const resla_matrix *a, const resla_matrix *mean,
                     const resla_matrix *components, const resla_matrix *scores, const resla_matrix *variance,
                     const resla_matrix *share, svd_info *info, const svd_options *options)
{
    NAME_THIS_CALL(ctx);
    linalg_request in = {ctx, info, .options = options};
    return compute(&in, read_pca(&in, a, mean, components, scores, variance, share));
}

resla_status svd_plan_create_pca(resla_context *ctx, svd_plan **plan, const resla_matrix *a,
                                 const resla_matrix *mean, const resla_matrix *components,
                                 const resla_matrix *scores, const resla_matrix *variance,
                                 const resla_matrix *share, const svd_options *options)
{
    NAME_THIS_CALL(ctx);
    linalg_request in = {ctx, .options = options};
    return create(&in, plan, read_pca(&in, a, mean, components, scores, variance, share));
}

resla_status svd_plan_execute_pca(svd_plan *plan, const resla_matrix *a, const resla_matrix *mean,
                                  const resla_matrix *components, const resla_matrix *scores,
                                  const resla_matrix *variance, const resla_matrix *share, svd_info *info,
                                  void *workspace, size_t workspace_size)
{
    NAME_THIS_CALL(plan_context(plan));
    return execute(plan, &pca_op, (views){a, mean, components, scores, variance, share}, info, workspace,
                   workspace_size);
}
