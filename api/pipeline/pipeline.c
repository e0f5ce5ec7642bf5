/* A call: admit it, find its schedule, execute that, and report. */
#include "api/pipeline/pipeline.h"

#include "api/pipeline/execute.h"
#include "runtime/device/arena.h"

resla_status pipeline_admit(const problem *call)
{
    device *gpu = call->on.gpu;
    if (gpu->open && problem_waits(call))
        TRY(device_refuse_capture(gpu, on_host(call)             ? "computing on the host"
                                       : call->where.any_on_host ? "a call with an operand in host memory"
                                                                 : "a call with SVD_RETRY_ON_HOST"));
    for (int i = 0; i < MAX_OPERANDS && on_host(call); ++i)
        if (needs_staging(call, i))
            TRY(check_download(call->on.ctx, call->op->names[i]));
    return RESLA_OK;
}

static resla_status run(const schedule *s, const problem *call, given_workspace given,
                        progress_range progress)
{
    resla_context *ctx = call->on.ctx;
    status_word word = 0;
    const bool waits = problem_waits(call) || s->op->stages_itself;
    if (schedule_first(s)->needs.talks)
        TRY(device_refuse_capture(call->on.gpu, "a method that is not silent"));
    TRY(progress_tell(progress, 0, &ctx->error));
    if (on_host(call))
        context_count_host_call(ctx, call->on.host_reason == named_by_caller);
    else
        ++ctx->gpu.counts.gpu_calls;
    const int64_t first = !waits && call->op->names[OPERAND_INFO] ? context_defer_status_word(ctx) : 0;
    TRY(schedule_explain(s, execute(s, call, given, (status_sink){waits ? &word : NULL, first, progress}),
                         &ctx->error));
    if (word && call->recover)
        TRY(call->recover(call, &word));
    return context_report(ctx, word);
}

static resla_status run_plan(op_plan *p, const problem *call, given_workspace given, progress_range progress)
{
    TRY(plan_lend(p));
    return run(&p->schedule, call, given, progress);
}

/* So that the allocation counts as planning. */
static resla_status reserve_cached(op_plan *made, const void *self)
{
    device *gpu = made->problem.on.gpu;
    (void)self;
    return on_host(&made->problem) || gpu->capturing || gpu->lender.callback
               ? RESLA_OK
               : arena_grow(gpu, made->schedule.size);
}

static resla_status run_cached(const problem *call, progress_range progress)
{
    resla_context *ctx = call->on.ctx;
    plan_lists *all = &ctx->plans;
    if (plans_find(all, call))
        return run_plan(all->cached, call, (given_workspace){0}, progress);
    TRY(plan_add(all, &all->cached, call, 0, reserve_cached, NULL));
    const resla_status status = run_plan(all->cached, call, (given_workspace){0}, progress);
    plans_evict(all, ctx->options.plan_cache_size, context_cache_bytes(ctx));
    return status;
}

static resla_status find_and_run(op_plan *p, const problem *call, given_workspace given,
                                 progress_range progress)
{
    TRY(pipeline_admit(call));
    if (!is_cut_afresh(call) && (p || !call->op->is_bound))
        return p ? run_plan(p, call, given, progress) : run_cached(call, progress);
    schedule s;
    resla_status status = schedule_create(&s, call, given.size);
    if (status == RESLA_OK)
        status = run(&s, call, given, progress);
    schedule_destroy(&s);
    return status;
}

static resla_status dispatch(op_plan *p, const problem *call, given_workspace given)
{
    resla_context *ctx = call->on.ctx;
    const progress_range progress = call->where.any_on_host ? ctx->progress : (progress_range){0};
    if (call->is_idle)
        return RESLA_OK;
    TRY(context_enter(ctx));
    if (!problem_waits(call))
        ctx->gpu.lender = ctx->lender;
    const resla_status status = find_and_run(p, call, given, progress);
    ctx->gpu.lender = (workspace_source){0};
    return progress_end(progress, context_leave(ctx, status));
}

resla_status pipeline_compute(const problem *call)
{
    return dispatch(NULL, call, (given_workspace){0});
}

resla_status plan_begin_call(const void *handle, const op *kind, problem *call)
{
    if (!handle)
        return FAIL(&thread_error, RESLA_ERROR_ARGUMENT, "plan is NULL");
    const problem *planned = planned_problem(handle);
    const char *prefix = planned->op->prefix ? planned->op->prefix : "svd",
               *suffix = planned->op->suffix ? planned->op->suffix : "";
    TRY(context_check(planned->on.ctx));
    if (planned->op != kind)
        return FAIL(planned->on.gpu->error, RESLA_ERROR_ARGUMENT,
                    "plan was made by %s_plan_create%s, so only %s_plan_execute%s can run it", prefix, suffix,
                    prefix, suffix);
    *call = (problem){planned->op,
                      planned->on,
                      planned->parameters,
                      planned->method,
                      .is_idle = planned->is_idle,
                      .kept = planned->kept,
                      .recover = planned->recover};
    return RESLA_OK;
}

resla_status pipeline_execute(void *handle, problem *call, void *workspace, size_t workspace_size)
{
    op_plan *p = handle;
    const size_t needed = p->schedule.workspace_size;
    TRY(check_addresses(call));
    TRY(check_overlap(call));
    TRY(problem_locate(call));
    if (workspace)
        TRY(check_workspace(call, workspace, workspace_size, needed));
    return dispatch(p, call, (given_workspace){workspace, workspace ? needed : 0});
}
