/* The device memory that counts against a context's limit: one arena, which is reused from call to call, the
 * workspace of each captured graph, and what plans keep. For an entered device. */
#ifndef RESLA_RUNTIME_DEVICE_ARENA_H
#define RESLA_RUNTIME_DEVICE_ARENA_H

#include "runtime/device/device.h"

/* The most that the limit lets a call reserve. This alone needs no device. */
size_t arena_allowance(const device *gpu);

/* The most that it should reserve, which also depends on what the card has free. CUDA is not asked if
 * `wanted` bytes are there already. */
size_t arena_room(device *gpu, size_t wanted);

/* Fails, naming the need, unless the limit leaves so much once the arena has been freed. */
resla_status arena_check(device *gpu, size_t bytes);

/* Allocates only if the arena is smaller, and then loses its contents. */
resla_status arena_grow(device *gpu, size_t bytes);

/* A call's workspace: at least `bytes`, aligned to 256. It is the lender's, the arena, or during a capture,
 * memory that only that graph's calls on this stream use. */
resla_status arena_reserve(device *gpu, size_t bytes, void **memory);

/* A plan's own memory. During a capture, lending keeps it for as long as the graph lives. Giving it up does
 * not touch the card, and leaves it for the next call to free or to count as room. */
resla_status arena_keep(device *gpu, size_t bytes, struct arena_block **block, void **memory);
resla_status arena_lend(device *gpu, struct arena_block *block);
void arena_give_up(struct arena_block *block);

/* Frees what neither a plan nor a graph uses. That waits for the device, unless it is left to the stream
 * of `silently_by`, an entered device on the same card. */
void arena_collect(device *gpu, const device *silently_by);

/* Frees all that no graph uses. */
void arena_release(device *gpu);

/* Memory beside the arena, which may be shrunk for it and then loses its contents. */
resla_status kept_alloc(device *gpu, void **memory, size_t bytes);
resla_status kept_free(device *gpu, void *memory, size_t bytes);

/* The same, but it frees nothing, and fails with no message if the limit is in the way. */
resla_status spare_alloc(device *gpu, void **memory, size_t bytes);

#endif
