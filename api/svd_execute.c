/* Running a plan: the checks of each execution, the route to its back end, and reporting the outcome. */
#include "api/host_solve.h"
#include "api/list_plan.h"
#include "api/options.h"
#include "api/svd_gpu.h"

static resla_status run_on_host(const svd_plan *plan, const svd_call *call, void *workspace)
{
    resla_context *ctx = plan->ctx;
    if (ctx->gpu.open)
        TRY(device_refuse_capture(&ctx->gpu, "solving on the host"));
    for (int i = 0; i < OPERAND_COUNT; ++i)
        if (call->on_device[i])
            TRY(check_download(ctx, operand_names[i]));
    context_count_host_call(ctx, plan->options.method && !options_are_randomized(&plan->options));
    verdict word = 0;
    TRY(solve_on_host(plan, call, workspace, &word));
    return context_report(ctx, word);
}

static resla_status run_on_backend(const svd_plan *plan, const svd_call *call, void *workspace)
{
    TRY(context_enter(plan->ctx));
    return context_leave(plan->ctx, (plan->on_host ? run_on_host : gpu_solve)(plan, call, workspace));
}

static resla_status run(svd_plan *plan, const svd_call *call, void *workspace)
{
    plan->heard = context_progress(plan->ctx, call->where.any_on_host);
    TRY(progress_tell(plan->heard, 0, &plan->ctx->error));
    return progress_end(plan->heard, run_on_backend(plan, call, workspace));
}

static resla_status read_call(resla_context *ctx, svd_call *call, const resla_matrix *a,
                              const resla_matrix *u, const resla_matrix *s, const resla_matrix *vh,
                              svd_info *info)
{
    TRY(context_check(ctx));
    TRY(svd_check_shapes(call, a, u, s, vh, info, &ctx->error));
    TRY(svd_check_memory(call, &ctx->error));
    return svd_locate(ctx, call);
}

resla_status svd_compute(resla_context *ctx, const resla_matrix *a, const resla_matrix *u,
                         const resla_matrix *s, const resla_matrix *vh, svd_info *info,
                         const svd_options *options)
{
    NAME_THIS_CALL(ctx);
    svd_call call;
    svd_options checked;
    svd_plan *plan = NULL;
    TRY(read_call(ctx, &call, a, u, s, vh, info));
    TRY(options_read_svd(&checked, options, &ctx->error));
    TRY(context_enter(ctx));
    resla_status status = plans_find(ctx, &call, &checked, &plan);
    if (status == RESLA_OK)
        status = run(plan, &call, NULL);
    plans_trim(&ctx->cached_plans, ctx->options.plan_cache_size);
    return context_leave(ctx, status);
}

static resla_status check_given_workspace(const svd_plan *plan, const svd_call *call, void *workspace,
                                          size_t size)
{
    const size_t needed = svd_plan_workspace_size(plan);
    TRY(check_workspace(plan->ctx, workspace, size, needed, plan->on_host));
    return svd_check_workspace(call, workspace, needed, &plan->ctx->error);
}

static resla_status check_plan(const svd_plan *plan, bool for_list)
{
    if (!plan)
        return FAIL(&thread_error, RESLA_ERROR_ARGUMENT, "plan is NULL");
    TRY(context_check(plan->ctx));
    const char *suffix = plan->list ? "_list" : "";
    if (for_list != (plan->list != NULL))
        return FAIL(&plan->ctx->error, RESLA_ERROR_ARGUMENT,
                    "plan was made by svd_plan_create%s, so only svd_plan_execute%s can run it", suffix,
                    suffix);
    return RESLA_OK;
}

resla_status svd_plan_execute(svd_plan *plan, const resla_matrix *a, const resla_matrix *u,
                              const resla_matrix *s, const resla_matrix *vh, svd_info *info, void *workspace,
                              size_t workspace_size)
{
    NAME_THIS_CALL(plan ? plan->ctx : NULL);
    TRY(check_plan(plan, false));
    svd_call call;
    TRY(read_call(plan->ctx, &call, a, u, s, vh, info));
    const char *field = shape_difference(&plan->shape, &call.shape);
    if (field)
        return FAIL(&plan->ctx->error, RESLA_ERROR_ARGUMENT, "%s is not what the plan was made for", field);
    if (workspace)
        TRY(check_given_workspace(plan, &call, workspace, workspace_size));
    return run(plan, &call, workspace);
}

resla_status svd_plan_execute_list(svd_plan *plan, svd_info *info, void *workspace, size_t workspace_size)
{
    NAME_THIS_CALL(plan ? plan->ctx : NULL);
    TRY(check_plan(plan, true));
    resla_context *ctx = plan->ctx;
    const list_views *given = &plan->list->given;
    svd_call call = given->call;
    call.views[OPERAND_INFO] = info_view(info, call.shape.batch);
    TRY(svd_check_addresses(&call, &ctx->error));
    TRY(list_check_apart(given, &call.views[OPERAND_INFO], "info", &ctx->error));
    TRY(svd_locate(ctx, &call));
    if (workspace) {
        const resla_matrix used = workspace_view(workspace, svd_plan_workspace_size(plan));
        TRY(check_given_workspace(plan, &call, workspace, workspace_size));
        TRY(list_check_apart(given, &used, "workspace", &ctx->error));
    }
    return run(plan, &call, workspace);
}
