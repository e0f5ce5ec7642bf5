/* Contexts for callers that have none. Each is lent to one call at a time, so there are as many as there have
 * been calls at once, however many threads come and go. */
#ifndef RESLA_API_STAND_IN_POOL_H
#define RESLA_API_STAND_IN_POOL_H

#include "runtime/base/error.h"
#include "runtime/device/canary.h"

#include <resla/context.h>
#include <stdbool.h>

typedef struct pooled {
    resla_context *ctx;
    canary mark;
    bool reusable; /* the canary can vouch for it */
} pooled;

/* A context on the thread's current device. Without `gpu_only`, a new one follows RESLA_BACKEND. */
resla_status pool_take(pooled *lent, bool gpu_only, message *error);

/* Passes on the status of a call on that context, with its message if it failed. */
resla_status pool_explain(const pooled *lent, resla_status status, message *error);

/* Destroys a context that is not to be kept. */
void pool_give_back(const pooled *lent, bool keep);

/* Destroys the idle contexts. No other thread may be using the pool. */
void pool_empty(void);

#endif
