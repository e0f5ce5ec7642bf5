/* resla_alloc, resla_free and resla_copy. */
#include "api/context.h"

#include <stdlib.h>
#include <string.h>

resla_status resla_alloc(resla_context *ctx, void **memory, size_t bytes)
{
    NAME_THIS_CALL(ctx);
    TRY(context_check(ctx));
    if (!memory)
        return FAIL(&ctx->error, RESLA_ERROR_ARGUMENT, "memory is NULL");
    *memory = NULL;
    if (bytes == 0)
        return RESLA_OK;
    TRY(context_start(ctx));
    if (context_has_gpu(ctx)) {
        TRY(device_enter(&ctx->gpu));
        return device_leave(&ctx->gpu, device_alloc(&ctx->gpu, memory, bytes));
    }
    *memory = malloc(bytes);
    return *memory ? RESLA_OK
                   : FAIL(&ctx->error, RESLA_ERROR_MEMORY, "cannot allocate %zu bytes on the host", bytes);
}

static resla_status free_on_device(device *gpu, void *memory)
{
    TRY(device_refuse_capture(gpu, "resla_free"));
    return device_free(gpu, memory);
}

resla_status resla_free(resla_context *ctx, void *memory)
{
    NAME_THIS_CALL(ctx);
    TRY(context_check(ctx));
    if (memory)
        TRY(context_start(ctx));
    if (!memory || !context_has_gpu(ctx)) {
        free(memory);
        return RESLA_OK;
    }
    TRY(context_enter(ctx));
    return context_leave(ctx, free_on_device(&ctx->gpu, memory));
}

static resla_status copy_on_stream(device *gpu, void *to, const void *from, size_t bytes, copy_way way)
{
    if (way != DEVICE_TO_DEVICE)
        TRY(device_refuse_capture(gpu, "resla_copy with host memory"));
    TRY(device_copy(gpu, to, from, bytes, way));
    return way == DEVICE_TO_DEVICE ? device_submitted(gpu) : device_wait(gpu);
}

resla_status resla_copy(resla_context *ctx, void *to, const void *from, size_t bytes)
{
    NAME_THIS_CALL(ctx);
    int target = 0, source = 0;
    TRY(context_check(ctx));
    if (bytes == 0)
        return RESLA_OK;
    if (!to || !from)
        return FAIL(&ctx->error, RESLA_ERROR_ARGUMENT, "%s is NULL", to ? "from" : "to");
    TRY(context_locate(ctx, to, "to", &target));
    TRY(context_locate(ctx, from, "from", &source));
    if (!ctx->gpu.open || (target == MEMORY_PAGEABLE && source == MEMORY_PAGEABLE)) {
        memmove(to, from, bytes);
        return RESLA_OK;
    }
    static const copy_way ways[2][2] = {{HOST_TO_HOST, HOST_TO_DEVICE}, {DEVICE_TO_HOST, DEVICE_TO_DEVICE}};
    TRY(context_enter(ctx));
    return context_leave(ctx, copy_on_stream(&ctx->gpu, to, from, bytes, ways[source >= 0][target >= 0]));
}
