/* The public face of qr.h. */
#include "api/options.h"
#include "api/pipeline/pipeline.h"
#include "api/qr/qr_op.h"

#include <inttypes.h>

static resla_status add_operands(problem *p, const resla_matrix *a, const resla_matrix *q,
                                 const resla_matrix *r, svd_info *info)
{
    message *error = p->on.gpu->error;
    TRY(problem_add_matrix(p, QR_A, a));
    TRY(problem_add_companion(p, QR_R, r, a->dtype));
    const int64_t k = min64(a->rows, a->cols);
    if (r->cols != a->cols)
        return REFUSE("r.cols is %" PRId64 "; for this a it must be %" PRId64, r->cols, a->cols);
    if (r->rows != k && r->rows != a->rows)
        return REFUSE("r.rows is %" PRId64 "; it must be %" PRId64 ", or a.rows for the full factorisation",
                      r->rows, k);
    problem_set_info(p, info, a->batch);
    return problem_add_optional(p, QR_Q, q, a->rows, r->rows);
}

static resla_status read_call(resla_context *ctx, problem *p, qr_parameters *parameters,
                              const resla_matrix *a, const resla_matrix *q, const resla_matrix *r,
                              svd_info *info, const qr_options *given, bool executed)
{
    qr_options options;
    TRY(problem_begin(p, ctx, &qr_op, parameters));
    TRY(add_operands(p, a, q, r, info));
    TRY(options_read_qr(&options, given, &ctx->error));
    p->method = options.method;
    parameters->caller_workspace = options.flags & QR_CALLER_WORKSPACE;
    return problem_place(p, executed);
}

resla_status qr_compute(resla_context *ctx, const resla_matrix *a, const resla_matrix *q,
                        const resla_matrix *r, svd_info *info, const qr_options *options)
{
    NAME_THIS_CALL(ctx);
    problem p;
    qr_parameters parameters;
    TRY(read_call(ctx, &p, &parameters, a, q, r, info, options, true));
    return pipeline_compute(&p);
}

resla_status qr_plan_create(resla_context *ctx, qr_plan **plan, const resla_matrix *a, const resla_matrix *q,
                            const resla_matrix *r, const qr_options *options)
{
    NAME_THIS_CALL(ctx);
    problem p;
    qr_parameters parameters;
    TRY(plan_check_handle(ctx, plan));
    TRY(read_call(ctx, &p, &parameters, a, q, r, NULL, options, false));
    return pipeline_plan(&p, parameters.caller_workspace, plan);
}

resla_status qr_plan_execute(qr_plan *plan, const resla_matrix *a, const resla_matrix *q,
                             const resla_matrix *r, svd_info *info, void *workspace, size_t workspace_size)
{
    NAME_THIS_CALL(plan_context(plan));
    problem call;
    TRY(plan_begin_call(plan, &qr_op, &call));
    TRY(add_operands(&call, a, q, r, info));
    TRY(check_as_planned(&call, planned_problem(plan)));
    return pipeline_execute(plan, &call, workspace, workspace_size);
}

size_t qr_plan_workspace_size(const qr_plan *plan)
{
    return plan_workspace_size(plan);
}

const char *qr_plan_describe(const qr_plan *plan)
{
    return plan_describe(plan);
}

const char *qr_plan_method(const qr_plan *plan)
{
    return plan_method(plan);
}

resla_backend qr_plan_backend(const qr_plan *plan)
{
    return plan_backend(plan);
}

int qr_plan_is_silent(const qr_plan *plan)
{
    return plan_is_silent(plan);
}

void qr_plan_destroy(qr_plan *plan)
{
    plan_destroy(plan);
}
