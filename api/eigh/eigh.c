/* The public face of eigh.h. */
#include "api/eigh/eigh_op.h"
#include "api/options.h"
#include "api/pipeline/pipeline.h"

#include <inttypes.h>

/* A function's arguments. */
typedef struct request {
    const op *kind;
    const resla_matrix *x[HERMITIAN_VH + 1];
    svd_info *info;
    double exponent;
} request;

static resla_status add_operands(problem *p, const request *r)
{
    message *error = p->on.gpu->error;
    const resla_matrix *a = r->x[EIGH_A];
    TRY(problem_add_matrix(p, EIGH_A, a));
    const int64_t n = a->rows;
    if (a->cols != n)
        return REFUSE("a.cols is %" PRId64 ", but a.rows is %" PRId64 "; a must be square", a->cols, n);
    problem_set_info(p, r->info, a->batch);
    p->is_idle = r->kind != &eigh_op && view_is_empty(a) && !problem_has(p, OPERAND_INFO);
    if (r->kind == &eigh_power_op)
        return problem_add_shaped(p, POWER_OUT, r->x[POWER_OUT], a->dtype, n, n);
    if (r->kind == &eigh_svd_op) {
        TRY(problem_add_optional(p, HERMITIAN_U, r->x[HERMITIAN_U], n, n));
        TRY(problem_add_shaped(p, HERMITIAN_S, r->x[HERMITIAN_S], resla_real_dtype(a->dtype), n, 1));
        return problem_add_optional(p, HERMITIAN_VH, r->x[HERMITIAN_VH], n, n);
    }
    const int64_t count = r->x[EIGH_W] ? r->x[EIGH_W]->rows : 0;
    TRY(problem_add_shaped(p, EIGH_W, r->x[EIGH_W], resla_real_dtype(a->dtype), count, 1));
    if (count > n)
        return REFUSE("w.rows is %" PRId64 ", but a has only %" PRId64 " eigenvalues", count, n);
    return problem_add_optional(p, EIGH_V, r->x[EIGH_V], n, count);
}

static resla_status read_call(resla_context *ctx, problem *p, eigh_parameters *parameters, const request *r,
                              const eigh_options *given)
{
    eigh_options o;
    TRY(problem_begin(p, ctx, r->kind, parameters));
    message *error = &ctx->error;
    TRY(add_operands(p, r));
    TRY(options_read_eigh(&o, given, error));
    if (!isfinite(r->exponent))
        return REFUSE("exponent is %g; it must be finite", r->exponent);
    p->method = o.method;
    *parameters =
        (eigh_parameters){o.flags & EIGH_UPPER,
                          o.flags & EIGH_LARGEST,
                          o.flags & EIGH_CALLER_WORKSPACE,
                          {r->exponent, o.shift, o.relative_shift, o.absolute_cutoff, o.relative_cutoff}};
    return RESLA_OK;
}

static resla_status compute(resla_context *ctx, request r, const eigh_options *options)
{
    problem p;
    eigh_parameters parameters;
    TRY(read_call(ctx, &p, &parameters, &r, options));
    TRY(problem_place(&p, true));
    return pipeline_compute(&p);
}

static resla_status create(resla_context *ctx, eigh_plan **plan, request r, const eigh_options *options)
{
    problem p;
    eigh_parameters parameters;
    TRY(plan_check_handle(ctx, plan));
    TRY(read_call(ctx, &p, &parameters, &r, options));
    TRY(problem_place(&p, false));
    return pipeline_plan(&p, parameters.caller_workspace, plan);
}

static resla_status execute(eigh_plan *plan, request r, void *workspace, size_t workspace_size)
{
    problem call;
    TRY(plan_begin_call(plan, r.kind, &call));
    TRY(add_operands(&call, &r));
    TRY(check_as_planned(&call, planned_problem(plan)));
    return pipeline_execute(plan, &call, workspace, workspace_size);
}

resla_status eigh_compute(resla_context *ctx, const resla_matrix *a, const resla_matrix *w,
                          const resla_matrix *v, svd_info *info, const eigh_options *options)
{
    NAME_THIS_CALL(ctx);
    return compute(ctx, (request){&eigh_op, {a, w, v}, .info = info}, options);
}

resla_status eigh_plan_create(resla_context *ctx, eigh_plan **plan, const resla_matrix *a,
                              const resla_matrix *w, const resla_matrix *v, const eigh_options *options)
{
    NAME_THIS_CALL(ctx);
    return create(ctx, plan, (request){&eigh_op, .x = {a, w, v}}, options);
}

resla_status eigh_plan_execute(eigh_plan *plan, const resla_matrix *a, const resla_matrix *w,
                               const resla_matrix *v, svd_info *info, void *workspace, size_t workspace_size)
{
    NAME_THIS_CALL(plan_context(plan));
    return execute(plan, (request){&eigh_op, {a, w, v}, .info = info}, workspace, workspace_size);
}

resla_status eigh_power(resla_context *ctx, const resla_matrix *a, const resla_matrix *out, double exponent,
                        svd_info *info, const eigh_options *options)
{
    NAME_THIS_CALL(ctx);
    return compute(ctx, (request){&eigh_power_op, {a, out}, .info = info, .exponent = exponent}, options);
}

resla_status eigh_plan_create_power(resla_context *ctx, eigh_plan **plan, const resla_matrix *a,
                                    const resla_matrix *out, double exponent, const eigh_options *options)
{
    NAME_THIS_CALL(ctx);
    return create(ctx, plan, (request){&eigh_power_op, .x = {a, out}, .exponent = exponent}, options);
}

resla_status eigh_plan_execute_power(eigh_plan *plan, const resla_matrix *a, const resla_matrix *out,
                                     svd_info *info, void *workspace, size_t workspace_size)
{
    NAME_THIS_CALL(plan_context(plan));
    return execute(plan, (request){&eigh_power_op, {a, out}, .info = info}, workspace, workspace_size);
}

resla_status eigh_svd(resla_context *ctx, const resla_matrix *a, const resla_matrix *u, const resla_matrix *s,
                      const resla_matrix *vh, svd_info *info, const eigh_options *options)
{
    NAME_THIS_CALL(ctx);
    return compute(ctx, (request){&eigh_svd_op, {a, u, s, vh}, .info = info}, options);
}

resla_status eigh_plan_create_svd(resla_context *ctx, eigh_plan **plan, const resla_matrix *a,
                                  const resla_matrix *u, const resla_matrix *s, const resla_matrix *vh,
                                  const eigh_options *options)
{
    NAME_THIS_CALL(ctx);
    return create(ctx, plan, (request){&eigh_svd_op, .x = {a, u, s, vh}}, options);
}

resla_status eigh_plan_execute_svd(eigh_plan *plan, const resla_matrix *a, const resla_matrix *u,
                                   const resla_matrix *s, const resla_matrix *vh, svd_info *info,
                                   void *workspace, size_t workspace_size)
{
    NAME_THIS_CALL(plan_context(plan));
    return execute(plan, (request){&eigh_svd_op, {a, u, s, vh}, .info = info}, workspace, workspace_size);
}

size_t eigh_plan_workspace_size(const eigh_plan *plan)
{
    return plan_workspace_size(plan);
}

const char *eigh_plan_describe(const eigh_plan *plan)
{
    return plan_describe(plan);
}

const char *eigh_plan_method(const eigh_plan *plan)
{
    return plan_method(plan);
}

resla_backend eigh_plan_backend(const eigh_plan *plan)
{
    return plan_backend(plan);
}

int eigh_plan_is_silent(const eigh_plan *plan)
{
    return plan_is_silent(plan);
}

void eigh_plan_destroy(eigh_plan *plan)
{
    plan_destroy(plan);
}
