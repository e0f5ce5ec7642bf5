/* Workspace comes from the caller's allocator, or else from CUDA. For an entered device. */
#ifndef RESLA_RUNTIME_DEVICE_ALLOCATOR_H
#define RESLA_RUNTIME_DEVICE_ALLOCATOR_H

#include "runtime/device/device.h"

resla_status allocator_take(device *gpu, void **memory, size_t bytes);

/* From the lender, which is owed nothing. */
resla_status allocator_borrow(device *gpu, void **memory, size_t bytes);

/* Waits for the work that may be using it. */
resla_status allocator_return(device *gpu, memory_block block);

/* Does not wait, or else returns false. CUDA can leave that to the stream of `by`, an entered device on the
 * same card, but the caller's allocator takes only a block that `is_idle`. */
bool allocator_return_silently(device *gpu, memory_block block, bool is_idle, const device *by);

/* What could be taken. A pool may hold idle memory that CUDA does not count as free. */
size_t allocator_available(device *gpu);

#endif
