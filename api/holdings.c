#include "api/holdings.h"

#include "api/svd_plan.h"

#include <stdlib.h>

typedef struct holding {
    const svd_plan *owner; /* NULL once given up */
    void *memory;
    struct holding *next;
} holding;

static void drop_given_up(resla_context *ctx, bool free_memory)
{
    for (holding **link = &ctx->holdings; *link;) {
        holding *held = *link;
        if (held->owner) {
            link = &held->next;
            continue;
        }
        *link = held->next;
        if (free_memory)
            (void)device_free(&ctx->gpu, held->memory);
        free(held);
    }
}

resla_status holdings_take(const svd_plan *owner, size_t bytes, void **memory)
{
    resla_context *ctx = owner->ctx;
    *memory = NULL;
    drop_given_up(ctx, true);
    if (bytes == 0)
        return RESLA_OK;
    holding *held = malloc(sizeof *held);
    if (!held)
        return FAIL(&ctx->error, RESLA_ERROR_MEMORY, "out of host memory");
    const resla_status status = device_alloc(&ctx->gpu, memory, bytes);
    if (status != RESLA_OK) {
        free(held);
        return status;
    }
    *held = (holding){owner, *memory, ctx->holdings};
    ctx->holdings = held;
    return RESLA_OK;
}

void holdings_give_up(const svd_plan *owner)
{
    for (holding *held = owner->ctx->holdings; held; held = held->next)
        if (held->owner == owner)
            held->owner = NULL;
}

void holdings_collect(resla_context *ctx, bool inherited)
{
    const bool entered = ctx->holdings && !inherited && device_enter(&ctx->gpu) == RESLA_OK;
    drop_given_up(ctx, entered);
    if (entered)
        (void)device_leave(&ctx->gpu, RESLA_OK);
}
