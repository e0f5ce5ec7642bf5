/* The public face of regions and the transfer callback. */
#include "api/context.h"
#include "api/options.h"
#include "api/region_table.h"

#include <string.h>

static resla_status enter_outside_capture(resla_context *ctx)
{
    TRY(context_enter(ctx));
    const resla_status status = device_refuse_capture(&ctx->gpu, "beginning or ending a region");
    return status == RESLA_OK ? RESLA_OK : context_leave(ctx, status);
}

resla_status resla_region_begin(resla_context *ctx, const char *name)
{
    TRY(context_check(ctx));
    if (!name)
        return FAIL(&ctx->error, RESLA_ERROR_ARGUMENT, "name is NULL");
    device *gpu = &ctx->gpu;
    TRY(context_start(ctx));
    if (!context_has_gpu(ctx)) {
        message obstacle;
        message_set(&obstacle, "there is nothing to count on %s", ctx->description.text);
        return hooks_begin_region(&gpu->hooks, name, &obstacle, &ctx->error);
    }
    TRY(enter_outside_capture(ctx));
    return context_leave(ctx, hooks_begin_region(&gpu->hooks, name, NULL, &ctx->error));
}

/* Waiting for the whole device would stall other threads, and break their captures. */
static resla_status wait_and_end(resla_context *ctx)
{
    device *gpu = &ctx->gpu;
    const resla_status entered = enter_outside_capture(ctx);
    if (entered == RESLA_ERROR_CAPTURE)
        return entered;
    const resla_status status =
        entered == RESLA_OK && gpu->hooks.innermost->recording ? device_wait_uncounted(gpu) : entered;
    hooks_end_region(&gpu->hooks, status == RESLA_OK ? NULL : &ctx->error);
    return entered == RESLA_OK ? context_leave(ctx, status) : status;
}

static resla_status check_counted(resla_context *ctx)
{
    const region *r = ctx->gpu.hooks.ended;
    if (!r)
        return FAIL(&ctx->error, RESLA_ERROR_ARGUMENT, "ctx has not ended a region");
    return r->shortfall.text[0] ? FAIL(&ctx->error, RESLA_ERROR_UNAVAILABLE, "%s", r->shortfall.text)
                                : RESLA_OK;
}

resla_status resla_region_end(resla_context *ctx, resla_counts *counts, size_t size)
{
    TRY(context_check(ctx));
    hooks *h = &ctx->gpu.hooks;
    if (!h->innermost)
        return FAIL(&ctx->error, RESLA_ERROR_ARGUMENT, "ctx has no open region");
    if (context_has_gpu(ctx))
        TRY(wait_and_end(ctx));
    else
        hooks_end_region(h, NULL);
    TRY(check_counted(ctx));
    const resla_counts total = account_total(&h->ended->account);
    write_sized(counts, size, &total, sizeof total);
    return RESLA_OK;
}

const char *resla_region_call(const resla_context *ctx, int index)
{
    const region *r = ctx ? ctx->gpu.hooks.ended : NULL;
    return r && !r->shortfall.text[0] && index >= 0 && index < r->account.row_count
               ? r->account.rows[index].call
               : NULL;
}

resla_status resla_region_counts(resla_context *ctx, const char *call, resla_counts *counts, size_t size)
{
    TRY(context_check(ctx));
    if (!call || !counts)
        return FAIL(&ctx->error, RESLA_ERROR_ARGUMENT, "%s is NULL", call ? "counts" : "call");
    TRY(check_counted(ctx));
    const region *r = ctx->gpu.hooks.ended;
    for (const struct row *row = r->account.rows; row < r->account.rows + r->account.row_count; ++row)
        if (strcmp(row->call, call) == 0) {
            write_sized(counts, size, &row->counts, sizeof row->counts);
            return RESLA_OK;
        }
    return FAIL(&ctx->error, RESLA_ERROR_ARGUMENT, "call is \"%s\", which was not made in region \"%s\"",
                call, r->name);
}

const char *resla_region_table(resla_context *ctx)
{
    region *r = ctx ? ctx->gpu.hooks.ended : NULL;
    if (!r)
        return "";
    if (!r->table)
        r->table = region_table(r);
    return r->table ? r->table : "unavailable: out of host memory\n";
}

resla_status resla_set_transfer_callback(resla_context *ctx, resla_transfer_callback callback, void *user)
{
    TRY(context_check(ctx));
    hooks *h = &ctx->gpu.hooks;
    if (h->innermost)
        return FAIL(&ctx->error, RESLA_ERROR_ARGUMENT, "callback cannot change while region \"%s\" is open",
                    h->innermost->name);
    h->callback = callback;
    h->user = user;
    return RESLA_OK;
}
