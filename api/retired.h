/* A context that is destroyed while its graphs live is retired: what they use stays, until a later call on
 * any context finds that they are gone. */
#ifndef RESLA_API_RETIRED_H
#define RESLA_API_RETIRED_H

#include "api/context.h"

/* Frees a context that has no plans, or as much of it as no graph uses, and likewise those retired before. */
void retire(resla_context *ctx);

/* Frees what the retired contexts no longer need, and may wait for the device. It leaves the vendor
 * libraries' handles, since destroying one can break another thread's capture. */
void retired_collect(void);

/* Frees only the workspace that they have on the card of an entered device, without waiting. */
void retired_collect_silently(const device *by);

#endif
