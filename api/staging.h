/* Stand-ins for operands that are not in the memory where a plan runs. Each byte crosses the bus once. */
#ifndef RESLA_API_STAGING_H
#define RESLA_API_STAGING_H

#include "runtime/device.h"
#include "runtime/layout.h"

/* A dense view shaped like `v`, in the same order, taken from `room`. What `v` repeats through a zero
 * stride is stored once. */
resla_matrix staging_view(const resla_matrix *v, layout *room);

/* Copies between a caller's view and its stand-in, of which one is on the device. Host memory is in use
 * until device_wait. */
resla_status staging_load(device *gpu, const resla_matrix *stand_in, const resla_matrix *v, direction way);
resla_status staging_store(device *gpu, const resla_matrix *v, const resla_matrix *stand_in, direction way);

#endif
