/* Device memory that a plan owns, or a vendor library for it. Freeing it waits for the device, which a
 * capture does not allow, and the stream cannot be asked about one when a plan is destroyed, since the caller
 * may have destroyed that first. So the memory is only given up then, and is freed by the next call that
 * waits anyway, once no graph uses it. */
#ifndef RESLA_API_HOLDINGS_H
#define RESLA_API_HOLDINGS_H

#include "api/context.h"

/* On an entered device that is not being captured. */
resla_status holdings_take(resla_context *ctx, const void *owner, size_t bytes, void **memory);

/* The same for anything else, which `release` will be given on an entered device. */
resla_status holdings_adopt(resla_context *ctx, const void *owner, void *thing,
                            resla_status (*release)(device *gpu, void *thing));

/* During a capture, keeps all that `owner` has for as long as the graph lives. Otherwise it does nothing. */
resla_status holdings_lend(resla_context *ctx, const void *owner);
bool holdings_are_lent(const resla_context *ctx, const void *owner);

void holdings_give_up(resla_context *ctx, const void *owner);

/* Frees what has been given up, outside any capture. The memory of a context that was `inherited` through
 * fork is left alone. */
void holdings_collect(resla_context *ctx, bool inherited);

#endif
