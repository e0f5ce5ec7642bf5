#include "api/context.h"

#include "api/options.h"
#include "api/pipeline/plan.h"
#include "api/retired.h"
#include "runtime/device/arena.h"
#include "runtime/device/claims.h"
#include "runtime/device/device_list.h"
#include "solver/solver.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

_Thread_local message thread_error;

/* The bits of a matrix's number in a status word. Those above them name the call. */
enum { MATRIX_BITS = 50 };

static resla_status attach(device *gpu, int device_index, void *argument)
{
    resla_context *ctx = argument;
    if (device_index > 0)
        message_append(&ctx->description, "; %s", gpu->description.text);
    return solver_attach(gpu);
}

static resla_status choose_backend(resla_context *ctx)
{
    if (ctx->options.backend == RESLA_BACKEND_HOST) {
        message_set(&ctx->description, "the host, as asked");
        return RESLA_OK;
    }
    resla_status status =
        devices_open(&ctx->gpu, ctx->devices, (int)max64(1, (int64_t)ctx->options.device_count));
    if (status == RESLA_OK)
        status = device_enter(&ctx->gpu);
    if (status == RESLA_OK) {
        ctx->description = ctx->gpu.description;
        status = device_leave(&ctx->gpu, devices_each(&ctx->gpu, ctx->gpu.device_count, attach, ctx));
    }
    if (status == RESLA_OK)
        return RESLA_OK;
    devices_close(&ctx->gpu, false);
    if (ctx->options.backend == RESLA_BACKEND_CUDA || status == RESLA_ERROR_ARGUMENT)
        return status;
    ctx->options.backend = RESLA_BACKEND_HOST;
    ctx->lacks_gpu = true;
    message_set(&ctx->description, "the host (%s)", ctx->error.text);
    ctx->error.text[0] = '\0';
    return RESLA_OK;
}

resla_status context_start(resla_context *ctx)
{
    if (!ctx->is_unstarted)
        return RESLA_OK;
    TRY(choose_backend(ctx));
    ctx->is_unstarted = false;
    return RESLA_OK;
}

resla_status resla_create(resla_context **ctx, const resla_options *options)
{
    NAME_THIS_CALL(NULL);
    if (!ctx)
        return FAIL(&thread_error, RESLA_ERROR_ARGUMENT, "ctx is NULL");
    *ctx = NULL;
    resla_options checked;
    TRY(options_read_context(&checked, options, &thread_error));
    resla_context *made = malloc(sizeof *made);
    if (!made)
        return FAIL(&thread_error, RESLA_ERROR_MEMORY, "out of host memory");
    *made = (resla_context){.options = checked,
                            .process = getpid(),
                            .gpu = {.error = &made->error,
                                    .device_count = 1,
                                    .sharers = 1,
                                    .limit = checked.memory_limit,
                                    .multiprocessor_limit = checked.multiprocessor_limit,
                                    .allocator = checked.allocator}};
    made->devices[0] = checked.device;
    for (size_t i = 0; i < checked.device_count; ++i)
        made->devices[i] = checked.devices[i];
    made->options.device = made->devices[0];
    made->options.devices = NULL; /* the caller's list is not kept */
    made->is_unstarted = checked.backend == RESLA_BACKEND_AUTO && checked.flags & RESLA_START_WHEN_NEEDED;
    message_set(&made->description, "the host, until the GPU is needed");
    const resla_status status = made->is_unstarted ? RESLA_OK : choose_backend(made);
    if (status != RESLA_OK) {
        thread_error = made->error;
        free(made);
        return status;
    }
    *ctx = made;
    return RESLA_OK;
}

void resla_destroy(resla_context *ctx)
{
    NAME_THIS_CALL(NULL);
    if (!ctx)
        return;
    hooks_abandon(&ctx->gpu.hooks, ctx->process != getpid());
    while (ctx->plans.cached)
        plan_remove(&ctx->plans, &ctx->plans.cached);
    while (ctx->plans.explicit_plans)
        plan_remove(&ctx->plans, &ctx->plans.explicit_plans);
    retire(ctx);
}

resla_status context_check(resla_context *ctx)
{
    if (!ctx)
        return FAIL(&thread_error, RESLA_ERROR_ARGUMENT, "ctx is NULL");
    if (ctx->process != getpid())
        return FAIL(&ctx->error, RESLA_ERROR_FORKED,
                    "ctx was created before a fork; the child needs its own");
    return RESLA_OK;
}

size_t context_cache_bytes(const resla_context *ctx)
{
    if (ctx->options.plan_cache_bytes != RESLA_CACHE_BY_CARD)
        return ctx->options.plan_cache_bytes;
    return context_has_gpu(ctx) && ctx->gpu.open
               ? (size_t)max64((int64_t)ctx->gpu.card.memory / 16, 512 << 20)
               : (size_t)2 << 30;
}

resla_status context_enter(resla_context *ctx)
{
    if (!ctx->gpu.open)
        return RESLA_OK;
    TRY(device_enter(&ctx->gpu));
    const resla_status status = device_use_stream(&ctx->gpu);
    return status == RESLA_OK ? RESLA_OK : device_leave(&ctx->gpu, status);
}

resla_status context_leave(resla_context *ctx, resla_status status)
{
    device *gpu = &ctx->gpu;
    if (!gpu->open)
        return status;
    /* Last, so that a call which needs that memory has been able to take it at once. */
    if (gpu->depth == 1 && !gpu->capturing && !gpu->relay.context) {
        arena_collect(gpu, gpu);
        retired_collect_silently(gpu);
    }
    return device_leave(gpu, status);
}

/* Until its graph is launched, CUDA does not know the memory that a capture allocates in stream order. */
static resla_status locate_unknown(resla_context *ctx, const void *memory, int *location)
{
    device *gpu = &ctx->gpu;
    if (gpu->caps.pageable_access)
        *location = MEMORY_PINNED;
    if (!gpu->stream) /* which cannot be captured */
        return RESLA_OK;
    TRY(device_enter(gpu));
    const resla_status status = device_query_capture(gpu);
    if (status == RESLA_OK && gpu->capturing && !host_can_read(memory))
        *location = gpu->ordinal;
    return device_leave(gpu, status);
}

resla_status context_locate(resla_context *ctx, const void *memory, const char *name, int *location)
{
    *location = memory_location(memory);
    if (*location == MEMORY_LOST)
        return FAIL(&ctx->error, RESLA_ERROR_DEVICE, "%s is not host memory, and CUDA has failed", name);
    if (*location != MEMORY_PAGEABLE)
        TRY(context_start(ctx));
    if (*location == MEMORY_PAGEABLE && ctx->gpu.open)
        return locate_unknown(ctx, memory, location);
    if (*location < 0)
        return RESLA_OK;
    if (!ctx->gpu.open)
        TRY(device_open(&ctx->gpu, ctx->options.device < 0 ? *location : ctx->options.device));
    if (*location != ctx->gpu.ordinal)
        return FAIL(&ctx->error, RESLA_ERROR_ARGUMENT, "%s is on device %d, but the context is on device %d",
                    name, *location, ctx->gpu.ordinal);
    return RESLA_OK;
}

void context_count_host_call(resla_context *ctx, bool named)
{
    resla_counts *counts = &ctx->gpu.counts;
    ++counts->host_calls;
    if (named || !(ctx->lacks_gpu || context_has_gpu(ctx)))
        return;
    ++*(ctx->lacks_gpu ? &counts->no_gpu_calls : &counts->small_calls);
    ++counts->fallbacks;
}

int64_t context_defer_status_word(resla_context *ctx)
{
    ctx->status_word_pending = true;
    ctx->status_word_captured |= ctx->gpu.capturing;
    for (int64_t i = 0; i < MAX_DEFERRING_CALLS; ++i)
        if (!ctx->deferring_calls[i] || ctx->deferring_calls[i] == this_thread.origin.call) {
            ctx->deferring_calls[i] = this_thread.origin.call;
            return (i + 1) << MATRIX_BITS;
        }
    return 0;
}

resla_status context_report(resla_context *ctx, status_word word)
{
    if (!word)
        return RESLA_OK;
    const int64_t call = STATUS_MATRIX(word) >> MATRIX_BITS,
                  matrix = STATUS_MATRIX(word) - (call << MATRIX_BITS);
    return FAIL(&ctx->error, STATUS_CODE(word), "%s%smatrix %" PRId64 ": %s",
                call ? ctx->deferring_calls[call - 1] : "", call ? ", " : "", matrix,
                resla_status_string(STATUS_CODE(word)));
}

resla_status resla_set_stream(resla_context *ctx, void *stream)
{
    NAME_THIS_CALL(ctx);
    TRY(context_check(ctx));
    if (!ctx->gpu.open) {
        ctx->gpu.stream = stream;
        return RESLA_OK;
    }
    TRY(device_enter(&ctx->gpu));
    return device_leave(&ctx->gpu, device_set_stream(&ctx->gpu, stream));
}

static resla_status synchronize(resla_context *ctx)
{
    device *gpu = &ctx->gpu;
    status_word word = 0;
    TRY(device_refuse_capture(gpu, "resla_synchronize"));
    if (ctx->status_word_pending || ctx->status_word_captured)
        TRY(device_copy(gpu, &word, gpu->deferred, sizeof word, DEVICE_TO_HOST));
    TRY(device_wait(gpu));
    ctx->status_word_pending = false;
    if (word) {
        /* Waited for, so that it cannot erase the status word of a graph launched on another stream. */
        TRY(device_zero(gpu, gpu->deferred, sizeof word));
        TRY(device_wait(gpu));
    }
    return context_report(ctx, word);
}

/* Frees what destroyed plans, graphs and contexts have left. */
static void collect(resla_context *ctx)
{
    claims_update(&ctx->gpu);
    arena_collect(&ctx->gpu, NULL);
    plans_collect(&ctx->plans, &ctx->gpu, false);
    retired_collect();
}

resla_status resla_synchronize(resla_context *ctx)
{
    NAME_THIS_CALL(ctx);
    TRY(context_check(ctx));
    if (!ctx->gpu.open)
        return RESLA_OK;
    TRY(context_enter(ctx));
    const resla_status status = synchronize(ctx);
    if (status != RESLA_ERROR_CAPTURE)
        collect(ctx);
    return context_leave(ctx, status);
}

static resla_status trim_device(device *gpu, int device_index, void *argument)
{
    const resla_context *ctx = argument;
    size_t reserved = 0;
    for (const op_plan *p = ctx->plans.explicit_plans; p && device_index == 0; p = p->next)
        reserved = p->reserved > reserved ? p->reserved : reserved;
    if (gpu->arena.size <= reserved)
        return RESLA_OK;
    arena_release(gpu);
    return arena_grow(gpu, reserved);
}

static resla_status trim(resla_context *ctx)
{
    TRY(device_refuse_capture(&ctx->gpu, "resla_trim"));
    collect(ctx);
    return devices_each(&ctx->gpu, ctx->gpu.device_count, trim_device, ctx);
}

resla_status resla_trim(resla_context *ctx)
{
    NAME_THIS_CALL(ctx);
    TRY(context_check(ctx));
    if (!ctx->gpu.open)
        return RESLA_OK;
    TRY(context_enter(ctx));
    return context_leave(ctx, trim(ctx));
}

resla_status resla_get_memory(resla_context *ctx, size_t *held, size_t *peak)
{
    TRY(context_check(ctx));
    if (held)
        *held = ctx->gpu.all_held;
    if (peak)
        *peak = ctx->gpu.peak_held;
    return RESLA_OK;
}

resla_status resla_set_progress_callback(resla_context *ctx, resla_progress_callback callback, void *user)
{
    TRY(context_check(ctx));
    ctx->progress = (progress_range){callback, user, 0, 1};
    return RESLA_OK;
}

resla_status resla_set_workspace_callback(resla_context *ctx, resla_workspace_callback callback, void *user)
{
    TRY(context_check(ctx));
    ctx->lender = (workspace_source){callback, user};
    return RESLA_OK;
}

const char *resla_last_error(const resla_context *ctx)
{
    return ctx ? ctx->error.text : thread_error.text;
}

/* A question may be the first thing that needs the GPU. A context is never defined as const. */
static bool start_to_answer(const resla_context *ctx)
{
    return !ctx->is_unstarted ||
           (ctx->process == getpid() && context_start((resla_context *)ctx) == RESLA_OK);
}

resla_backend resla_get_backend(const resla_context *ctx)
{
    return ctx && start_to_answer(ctx) && context_has_gpu(ctx) ? RESLA_BACKEND_CUDA : RESLA_BACKEND_HOST;
}

const char *resla_describe(const resla_context *ctx)
{
    return !ctx ? "" : start_to_answer(ctx) ? ctx->description.text : ctx->error.text;
}
