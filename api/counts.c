/* The public face of the runtime's counters and its trace. */
#include "api/context.h"
#include "api/options.h"

static resla_status check_counts(resla_context *ctx, const resla_counts *counts)
{
    TRY(context_check(ctx));
    return counts ? RESLA_OK : FAIL(&ctx->error, RESLA_ERROR_ARGUMENT, "counts is NULL");
}

resla_status resla_get_counts(resla_context *ctx, resla_counts *counts, size_t size)
{
    TRY(check_counts(ctx, counts));
    write_sized(counts, size, &ctx->gpu.counts, sizeof ctx->gpu.counts);
    return RESLA_OK;
}

static resla_status enter_to_trace(resla_context *ctx)
{
    TRY(context_start(ctx));
    if (!context_has_gpu(ctx))
        return FAIL(&ctx->error, RESLA_ERROR_UNAVAILABLE, "there is nothing to trace on %s",
                    ctx->description.text);
    TRY(context_enter(ctx));
    const resla_status status = device_refuse_capture(&ctx->gpu, "beginning or ending a trace");
    return status == RESLA_OK ? RESLA_OK : context_leave(ctx, status);
}

resla_status resla_trace_begin(resla_context *ctx)
{
    TRY(context_check(ctx));
    TRY(enter_to_trace(ctx));
    return context_leave(ctx, trace_begin(&ctx->gpu));
}

resla_status resla_trace_end(resla_context *ctx, resla_counts *counts, size_t size)
{
    resla_counts traced;
    TRY(check_counts(ctx, counts));
    TRY(enter_to_trace(ctx));
    TRY(context_leave(ctx, trace_end(&ctx->gpu, &traced)));
    write_sized(counts, size, &traced, sizeof traced);
    return RESLA_OK;
}
