#include "runtime/arena.h"

#include "runtime/tuning.h"

#include <stdlib.h>

typedef struct arena_block {
    void *memory;
    size_t size;
    bool captured; /* a graph may use it, so it lives as long as the context */
    struct arena_block *older;
} arena_block;

static size_t arena_size(const device *gpu)
{
    return gpu->arena ? gpu->arena->size : 0;
}

/* Freeing waits for the device, which a capture does not allow. */
static bool can_free(const device *gpu, const arena_block *block)
{
    return !block->captured && !gpu->capturing;
}

static size_t reclaimable(const device *gpu)
{
    size_t bytes = 0;
    for (const arena_block *block = gpu->arena; block; block = block->older)
        bytes += can_free(gpu, block) ? block->size : 0;
    return bytes;
}

static size_t unused(const device *gpu)
{
    return gpu->limit / (size_t)gpu->sharers - gpu->held;
}

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

size_t arena_allowance(const device *gpu)
{
    return larger(arena_size(gpu), unused(gpu) + reclaimable(gpu));
}

size_t arena_room(device *gpu, size_t wanted)
{
    if (wanted <= arena_size(gpu))
        return arena_size(gpu);
    const size_t available = device_free_memory(gpu),
                 share = (available - smaller(available / 8, UNCLAIMED_BYTES)) / (size_t)gpu->sharers;
    return larger(arena_size(gpu), smaller(unused(gpu), share) + reclaimable(gpu));
}

resla_status arena_check(device *gpu, size_t bytes)
{
    if (bytes <= unused(gpu) + reclaimable(gpu))
        return RESLA_OK;
    size_t needed = 0;
    if (__builtin_add_overflow(gpu->held - reclaimable(gpu), bytes, &needed) ||
        __builtin_mul_overflow(needed, gpu->sharers, &needed))
        return FAIL(gpu->error, RESLA_ERROR_MEMORY, "the device memory for this call overflows");
    return FAIL(gpu->error, RESLA_ERROR_MEMORY,
                "this needs %zu bytes of device memory, but options.memory_limit is %zu", needed, gpu->limit);
}

/* Fails with no message if the limit is in the way. */
static resla_status take(device *gpu, void **memory, size_t bytes)
{
    if (bytes > unused(gpu))
        return RESLA_ERROR_MEMORY;
    TRY(device_alloc(gpu, memory, bytes));
    device *books = device_books(gpu);
    gpu->held += bytes;
    books->all_held += bytes;
    books->peak_held = larger(books->peak_held, books->all_held);
    return RESLA_OK;
}

resla_status kept_free(device *gpu, void *memory, size_t bytes)
{
    if (!memory)
        return RESLA_OK;
    gpu->held -= bytes;
    device_books(gpu)->all_held -= bytes;
    return device_free(gpu, memory);
}

static void free_blocks(device *gpu, arena_block **link, bool all)
{
    while (*link) {
        arena_block *block = *link;
        if (!all && !can_free(gpu, block)) {
            link = &block->older;
            continue;
        }
        *link = block->older;
        (void)kept_free(gpu, block->memory, block->size);
        free(block);
    }
}

static resla_status add_block(device *gpu, size_t bytes)
{
    arena_block *block = malloc(sizeof *block);
    if (!block)
        return FAIL(gpu->error, RESLA_ERROR_MEMORY, "out of host memory");
    *block = (arena_block){.size = bytes, .older = gpu->arena};
    const resla_status status = take(gpu, &block->memory, bytes);
    if (status == RESLA_OK)
        gpu->arena = block;
    else
        free(block);
    return status;
}

/* So that existing plans keep their room, as far as they can. */
static void restore(device *gpu, size_t old_size)
{
    const message reason = *gpu->error;
    const size_t bytes = smaller(old_size, unused(gpu));
    if (bytes > arena_size(gpu))
        (void)add_block(gpu, bytes);
    *gpu->error = reason;
}

static resla_status grow(device *gpu, size_t bytes)
{
    const size_t old_size = arena_size(gpu);
    TRY(arena_check(gpu, bytes));
    /* The new block comes first if there is room for both. */
    resla_status status = add_block(gpu, bytes);
    if (status == RESLA_ERROR_MEMORY && reclaimable(gpu)) {
        free_blocks(gpu, &gpu->arena, false);
        status = add_block(gpu, bytes);
    }
    if (status == RESLA_OK)
        free_blocks(gpu, &gpu->arena->older, false);
    else
        restore(gpu, old_size);
    return status;
}

resla_status arena_reserve(device *gpu, size_t bytes, void **memory)
{
    *memory = NULL;
    if (bytes == 0)
        return RESLA_OK;
    if (!gpu->arena || gpu->arena->size < bytes)
        TRY(grow(gpu, bytes));
    gpu->arena->captured |= gpu->capturing;
    *memory = gpu->arena->memory;
    return RESLA_OK;
}

void arena_release(device *gpu)
{
    free_blocks(gpu, &gpu->arena, true);
}

resla_status kept_alloc(device *gpu, void **memory, size_t bytes)
{
    const size_t old_size = arena_size(gpu);
    *memory = NULL;
    if (bytes == 0)
        return RESLA_OK;
    TRY(arena_check(gpu, bytes));
    resla_status status = take(gpu, memory, bytes);
    if (status == RESLA_ERROR_MEMORY && reclaimable(gpu)) {
        free_blocks(gpu, &gpu->arena, false);
        status = take(gpu, memory, bytes);
        restore(gpu, old_size);
    }
    return status;
}
