#include "api/retired.h"

#include "api/holdings.h"
#include "runtime/arena.h"
#include "runtime/claims.h"
#include "runtime/lanes.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

/* A thread takes the whole list and puts back what is left, so there is no lock for a fork to inherit. */
static resla_context *_Atomic retired;

static void put_back(resla_context *ctx)
{
    ctx->next_retired = retired;
    while (!atomic_compare_exchange_weak(&retired, &ctx->next_retired, ctx))
        continue;
}

static resla_context *take_all(void)
{
    return retired ? atomic_exchange(&retired, NULL) : NULL;
}

static void free_unused(resla_context *ctx, bool closes)
{
    /* A forked child must not touch its parent's CUDA state. */
    const bool inherited = ctx->process != getpid();
    claims_update(&ctx->gpu);
    holdings_collect(ctx, inherited);
    if (inherited || (closes && !ctx->gpu.claims)) {
        lanes_close(&ctx->gpu, inherited);
        free(ctx);
        return;
    }
    lanes_shed(&ctx->gpu);
    put_back(ctx);
}

static void free_all_unused(bool closes)
{
    for (resla_context *ctx = take_all(), *next = NULL; ctx; ctx = next) {
        next = ctx->next_retired;
        free_unused(ctx, closes);
    }
}

void retire(resla_context *ctx)
{
    free_all_unused(true);
    free_unused(ctx, true);
}

void retired_collect(void)
{
    free_all_unused(false);
}

void retired_collect_silently(const device *by)
{
    for (resla_context *ctx = take_all(), *next = NULL; ctx; ctx = next) {
        next = ctx->next_retired;
        claims_update(&ctx->gpu);
        if (ctx->gpu.ordinal == by->ordinal && ctx->gpu.graph_blocks && ctx->process == getpid())
            arena_collect(&ctx->gpu, by);
        put_back(ctx);
    }
}
