/* Running a plan: the checks of each execution, the route to its back end, and reporting the outcome. */
#include "api/host_solve.h"
#include "api/list_plan.h"
#include "api/options.h"
#include "api/retry.h"
#include "api/transfers.h"
#include "solver/truncation.h"

/* The call's info, or else the workspace's if it has one. */
static svd_info *device_info(const svd_plan *plan, const resla_matrix local[OPERAND_COUNT], void *workspace)
{
    svd_info *given = local[OPERAND_INFO].data;
    return given ? given : plan_partition(plan, &(layout){workspace, 0});
}

static resla_status submit(const svd_plan *plan, const resla_matrix local[OPERAND_COUNT], void *workspace,
                           verdict *word)
{
    device *gpu = &plan->ctx->gpu;
    svd_operands operands = operands_of(local);
    operands.info = device_info(plan, local, workspace);
    if (plan->list)
        return solver_list_execute(&plan->list->gpu, gpu, &plan->rules, operands.info, workspace, word);
    TRY(solver_execute(&plan->gpu, gpu, &operands, workspace, word));
    return solver_truncate(gpu, &plan->rules, &operands.s, operands.info);
}

static resla_status run_on_gpu_and_wait(const svd_plan *plan, const svd_call *call, void *workspace)
{
    device *gpu = &plan->ctx->gpu;
    resla_matrix local[OPERAND_COUNT];
    void *staging = NULL;
    TRY(arena_reserve(gpu, &gpu->staging, call_localise(plan, call, local, NULL), &staging));
    (void)call_localise(plan, call, local, staging);

    TRY(call_load_inputs(plan, call, local));
    TRY(device_zero(gpu, gpu->immediate, sizeof(verdict)));
    TRY(submit(plan, local, workspace, gpu->immediate));
    TRY(call_store_outputs(plan, call, local));

    /* The status comes down once: in the info array if the caller has one here, otherwise as a verdict. */
    const bool info_on_host = call_is_foreign(plan, call, OPERAND_INFO);
    verdict word = 0;
    if (!info_on_host)
        TRY(device_copy(gpu, &word, gpu->immediate, sizeof word, DEVICE_TO_HOST));
    TRY(device_wait(gpu));
    if (info_on_host)
        word = first_failure(call->views[OPERAND_INFO].data, call->shape.batch);
    if (word && plan_retries(plan))
        TRY(retry_unconverged(plan, call, device_info(plan, local, workspace), &word));
    return context_report(plan->ctx, word);
}

/* A call that gives up halfway may have left a copy on its way to the caller's pinned memory. */
static resla_status settle(device *gpu, resla_status status)
{
    if (status == RESLA_ERROR_MEMORY || status == RESLA_ERROR_DEVICE) {
        const message reason = *gpu->error;
        (void)device_wait(gpu);
        *gpu->error = reason;
    }
    return status;
}

static resla_status run_on_gpu(const svd_plan *plan, const svd_call *call, void *workspace)
{
    resla_context *ctx = plan->ctx;
    device *gpu = &ctx->gpu;
    if (call->where.any_on_host)
        TRY(device_refuse_capture(gpu, "a call with an operand in host memory"));
    if (plan_retries(plan))
        TRY(device_refuse_capture(gpu, "a call with SVD_RETRY_ON_HOST"));
    if (!plan->silent)
        TRY(device_refuse_capture(gpu, "a method that is not silent"));
    if (!workspace)
        TRY(arena_reserve(gpu, &gpu->workspace, svd_plan_workspace_size(plan), &workspace));
    ++gpu->counts.gpu_calls;
    if (call->where.any_on_host || plan_retries(plan))
        return settle(gpu, run_on_gpu_and_wait(plan, call, workspace));
    ctx->verdict_pending = true;
    ctx->verdict_captured |= gpu->capturing;
    return submit(plan, call->views, workspace, gpu->deferred);
}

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
    resla_context *ctx = plan->ctx;
    if (!ctx->gpu.open)
        return run_on_host(plan, call, workspace);
    TRY(context_enter(ctx));
    return device_leave(&ctx->gpu, (plan->on_host ? run_on_host : run_on_gpu)(plan, call, workspace));
}

static resla_status run(svd_plan *plan, const svd_call *call, void *workspace)
{
    plan->heard = call->where.any_on_host ? plan->ctx->progress : (progress){0};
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
    TRY(plans_find(ctx, &call, &checked, &plan));
    const resla_status status = run(plan, &call, NULL);
    plans_trim(&ctx->cached_plans, ctx->options.plan_cache_size);
    return status;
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
