/* The device memory that counts against a context's limit: one arena, which is reused from call to call, and
 * what plans keep. For an entered device. */
#ifndef RESLA_RUNTIME_ARENA_H
#define RESLA_RUNTIME_ARENA_H

#include "runtime/device.h"

/* The most that the limit lets the arena have. This alone needs no device. */
size_t arena_allowance(const device *gpu);

/* The most that it should have, which also depends on what the card has free. CUDA is not asked if the arena
 * has `wanted` bytes already. */
size_t arena_room(device *gpu, size_t wanted);

/* Fails, naming the need, unless the limit leaves so much once the arena has been freed. */
resla_status arena_check(device *gpu, size_t bytes);

/* At least `bytes`, aligned to 256. Allocates only if the arena is smaller, and then loses its contents. */
resla_status arena_reserve(device *gpu, size_t bytes, void **memory);
void arena_release(device *gpu);

/* Memory beside the arena, which may be shrunk for it and then loses its contents. Not during a capture. */
resla_status kept_alloc(device *gpu, void **memory, size_t bytes);
resla_status kept_free(device *gpu, void *memory, size_t bytes);

#endif
