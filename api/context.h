/* The inside of a context. */
#ifndef RESLA_API_CONTEXT_H
#define RESLA_API_CONTEXT_H

#include "runtime/device/canary.h"
#include "runtime/device/progress.h"
#include "runtime/trace/call.h"

#include <sys/types.h>

/* More than there are public functions that leave a status word for resla_synchronize. */
enum { MAX_DEFERRING_CALLS = 31 };

typedef struct plan_lists {
    struct op_plan *cached; /* most recently used first */
    struct op_plan *explicit_plans;
    struct op_plan *discarded; /* whose vendor plans may still be at work */
} plan_lists;

struct resla_context {
    resla_options options;               /* its back end is the host if there is no GPU, and never DEFAULT */
    bool lacks_gpu;                      /* it is the host for that reason */
    bool is_unstarted;                   /* it has yet to find that out */
    int32_t devices[RESLA_MOST_DEVICES]; /* the options' */
    pid_t process;
    message error, description;
    device gpu;              /* under the host back end, opened only once device memory is met */
    progress_range progress; /* over the whole of a call */
    workspace_source lender;
    plan_lists plans;
    bool status_word_pending;  /* a call on device data has run since resla_synchronize */
    bool status_word_captured; /* or is in a graph, which may run at any time */
    const char *deferring_calls[MAX_DEFERRING_CALLS]; /* their names, in the order of first use */
    resla_context *next_retired;
    canary mark; /* of a retired context; it has no memory if the driver could not identify that */
};

/* For failures that have no context to hold their message. */
extern _Thread_local message thread_error;

/* Comes first in every call: refuses a NULL context, and one inherited through fork. */
resla_status context_check(resla_context *ctx);

/* Looks for the GPU, if RESLA_START_WHEN_NEEDED has put that off. Until then the context is taken to have
 * one. */
resla_status context_start(resla_context *ctx);

static inline bool context_has_gpu(const resla_context *ctx)
{
    return ctx->options.backend != RESLA_BACKEND_HOST;
}

/* options.plan_cache_bytes, with its default worked out. */
size_t context_cache_bytes(const resla_context *ctx);

/* device_enter, then device_use_stream, if the device is open. If it succeeds, context_leave must follow,
 * which returns `status`. */
resla_status context_enter(resla_context *ctx);
resla_status context_leave(resla_context *ctx, resla_status status);

/* Finds where the memory called `name` is, as memory_location does, refusing another card's. Host memory that
 * the stream's kernels can use counts as pinned. After this the device is open if the memory is on it. */
resla_status context_locate(resla_context *ctx, const void *memory, const char *name, int *location);

/* Counts a call that computes on the host. `named`: the caller chose a method that only the host has. */
void context_count_host_call(resla_context *ctx, bool named);

/* Comes before all else in a public function that may use the GPU, and lasts until it returns. What happens
 * meanwhile is put down to that function. `ctx` may be NULL. */
#define NAME_THIS_CALL(ctx)                                                                                  \
    __attribute__((cleanup(call_leave))) call_scope this_call;                                               \
    call_enter(&this_call, context_device(ctx), __func__)

static inline device *context_device(resla_context *ctx)
{
    return ctx ? &ctx->gpu : NULL;
}

/* Says that this call leaves its status word for resla_synchronize. Returns the number to give its first
 * matrix, whose high bits name the call. */
int64_t context_defer_status_word(resla_context *ctx);

/* The status and message for a status word. */
resla_status context_report(resla_context *ctx, status_word word);

#endif
