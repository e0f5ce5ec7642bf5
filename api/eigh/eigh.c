/* The public face of eigh.h. */
#include "api/eigh/eigh_op.h"
#include "api/options.h"
#include "api/pipeline/pipeline.h"

#include <inttypes.h>

static resla_status add_square(problem *p, const resla_matrix *a, svd_info *info)
{
    message *error = p->on.gpu->error;
    TRY(problem_add_matrix(p, EIGH_A, a));
    if (a->cols != a->rows)
        return REFUSE("a.cols is %" PRId64 ", but a.rows is %" PRId64 "; a must be square", a->cols, a->rows);
    problem_set_info(p, info, a->batch);
    return RESLA_OK;
}

static resla_status add_operands(problem *p, const resla_matrix *a, const resla_matrix *w,
                                 const resla_matrix *v, svd_info *info)
{
    message *error = p->on.gpu->error;
    TRY(add_square(p, a, info));
    TRY(problem_add_shaped(p, EIGH_W, w, resla_real_dtype(a->dtype), w ? w->rows : 0, 1));
    if (w->rows > a->rows)
        return REFUSE("w.rows is %" PRId64 ", but a has only %" PRId64 " eigenvalues", w->rows, a->rows);
    return problem_add_optional(p, EIGH_V, v, a->rows, w->rows);
}

static resla_status read_call(resla_context *ctx, problem *p, eigh_parameters *parameters,
                              const resla_matrix *a, const resla_matrix *w, const resla_matrix *v,
                              svd_info *info, const eigh_options *given, bool executed)
{
    eigh_options options;
    TRY(problem_begin(p, ctx, &eigh_op, parameters));
    TRY(add_operands(p, a, w, v, info));
    TRY(options_read_eigh(&options, given, &ctx->error));
    p->method = options.method;
    *parameters = (eigh_parameters){options.flags & EIGH_UPPER, options.flags & EIGH_LARGEST,
                                    options.flags & EIGH_CALLER_WORKSPACE};
    return problem_place(p, executed);
}

resla_status eigh_compute(resla_context *ctx, const resla_matrix *a, const resla_matrix *w,
                          const resla_matrix *v, svd_info *info, const eigh_options *options)
{
    NAME_THIS_CALL(ctx);
    problem p;
    eigh_parameters parameters;
    TRY(read_call(ctx, &p, &parameters, a, w, v, info, options, true));
    return pipeline_compute(&p);
}

resla_status eigh_plan_create(resla_context *ctx, eigh_plan **plan, const resla_matrix *a,
                              const resla_matrix *w, const resla_matrix *v, const eigh_options *options)
{
    NAME_THIS_CALL(ctx);
    problem p;
    eigh_parameters parameters;
    TRY(plan_check_handle(ctx, plan));
    TRY(read_call(ctx, &p, &parameters, a, w, v, NULL, options, false));
    return pipeline_plan(&p, parameters.caller_workspace, plan);
}

resla_status eigh_plan_execute(eigh_plan *plan, const resla_matrix *a, const resla_matrix *w,
                               const resla_matrix *v, svd_info *info, void *workspace, size_t workspace_size)
{
    NAME_THIS_CALL(plan_context(plan));
    problem call;
    TRY(plan_begin_call(plan, &eigh_op, &call));
    TRY(add_operands(&call, a, w, v, info));
    TRY(check_as_planned(&call, planned_problem(plan)));
    return pipeline_execute(plan, &call, workspace, workspace_size);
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
