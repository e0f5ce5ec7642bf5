/* Device memory that a plan owns. Freeing it waits for the device, which a capture does not allow, and the
 * stream cannot be asked about one when a plan is destroyed, since the caller may have destroyed that first.
 * So the memory is only given up then, and is freed by the next call that waits anyway. */
#ifndef RESLA_API_HOLDINGS_H
#define RESLA_API_HOLDINGS_H

#include "api/context.h"

/* On an entered device that is not being captured. */
resla_status holdings_take(const svd_plan *owner, size_t bytes, void **memory);

void holdings_give_up(const svd_plan *owner);

/* Frees what has been given up, outside any capture. The memory of a context that was `inherited` through
 * fork is left alone. */
void holdings_collect(resla_context *ctx, bool inherited);

#endif
