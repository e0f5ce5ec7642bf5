#include "runtime/device/arena.h"

#include "runtime/device/allocator.h"
#include "runtime/device/claims.h"
#include "runtime/device/tuning.h"

#include <stdlib.h>

/* Workspace that one capture has to itself, or a plan's own memory. */
typedef struct arena_block {
    memory_block block;
    const struct claim *claim; /* of the capture */
    int users;                 /* the plan, and graphs */
    struct arena_block *older;
} arena_block;

/* What a call gets without allocating. */
static memory_block own_block(const device *gpu)
{
    if (!gpu->capturing)
        return gpu->arena;
    for (const arena_block *g = gpu->blocks; g; g = g->older)
        if (g->users && g->claim && g->claim == gpu->claim)
            return g->block;
    return (memory_block){NULL, 0};
}

static size_t reclaimable(const device *gpu)
{
    size_t bytes = gpu->arena.size;
    for (const arena_block *g = gpu->blocks; g; g = g->older)
        bytes += g->users ? 0 : g->block.size;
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
    return larger(own_block(gpu).size, unused(gpu) + reclaimable(gpu));
}

size_t arena_room(device *gpu, size_t wanted)
{
    const size_t size = own_block(gpu).size;
    if (wanted <= size)
        return size;
    const size_t available = allocator_available(gpu),
                 share = (available - smaller(available / 8, UNCLAIMED_BYTES)) / (size_t)gpu->sharers;
    return larger(size, smaller(unused(gpu), share) + reclaimable(gpu));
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

resla_status spare_alloc(device *gpu, void **memory, size_t bytes)
{
    if (bytes > unused(gpu))
        return RESLA_ERROR_MEMORY;
    TRY(allocator_take(gpu, memory, bytes));
    device *books = device_books(gpu);
    gpu->held += bytes;
    books->all_held += bytes;
    books->peak_held = larger(books->peak_held, books->all_held);
    return RESLA_OK;
}

static void write_off(device *gpu, size_t bytes)
{
    gpu->held -= bytes;
    device_books(gpu)->all_held -= bytes;
}

resla_status kept_free(device *gpu, void *memory, size_t bytes)
{
    if (!memory)
        return RESLA_OK;
    write_off(gpu, bytes);
    return allocator_return(gpu, (memory_block){memory, bytes});
}

void arena_collect(device *gpu, const device *silently_by)
{
    for (arena_block **link = &gpu->blocks; *link;) {
        arena_block *g = *link;
        if (g->users ||
            (silently_by && !allocator_return_silently(gpu, g->block, g->claim != NULL, silently_by))) {
            link = &g->older;
            continue;
        }
        if (silently_by)
            write_off(gpu, g->block.size);
        else
            (void)kept_free(gpu, g->block.memory, g->block.size);
        *link = g->older;
        free(g);
    }
}

void arena_release(device *gpu)
{
    (void)kept_free(gpu, gpu->arena.memory, gpu->arena.size);
    gpu->arena = (memory_block){NULL, 0};
    arena_collect(gpu, NULL);
}

/* So that existing plans keep their room, as far as they can. */
static void restore(device *gpu, size_t old_size)
{
    const message reason = *gpu->error;
    memory_block block = {NULL, smaller(old_size, unused(gpu))};
    if (block.size && spare_alloc(gpu, &block.memory, block.size) == RESLA_OK)
        gpu->arena = block;
    *gpu->error = reason;
}

/* Frees the arena only if there is no room for both. */
static resla_status make_room_and_take(device *gpu, void **memory, size_t bytes)
{
    TRY(arena_check(gpu, bytes));
    arena_collect(gpu, NULL);
    const resla_status status = spare_alloc(gpu, memory, bytes);
    if (status != RESLA_ERROR_MEMORY || !gpu->arena.size)
        return status;
    arena_release(gpu);
    return spare_alloc(gpu, memory, bytes);
}

resla_status kept_alloc(device *gpu, void **memory, size_t bytes)
{
    const size_t old_size = gpu->arena.size;
    *memory = NULL;
    if (bytes == 0)
        return RESLA_OK;
    const resla_status status = make_room_and_take(gpu, memory, bytes);
    if (!gpu->arena.size)
        restore(gpu, old_size);
    return status;
}

/* With room to spare, so that needs which rise a little at a time allocate a logarithmic number of times. */
static size_t grown_size(device *gpu, size_t old_size, size_t bytes)
{
    const size_t ample = smaller(2 * old_size, larger(MAX_WORKSPACE_BYTES, old_size + old_size / 8));
    return ample > bytes ? larger(bytes, smaller(ample, arena_room(gpu, ample))) : bytes;
}

resla_status arena_grow(device *gpu, size_t bytes)
{
    const size_t old_size = gpu->arena.size;
    if (bytes <= old_size)
        return RESLA_OK;
    memory_block block = {NULL, grown_size(gpu, old_size, bytes)};
    resla_status status = make_room_and_take(gpu, &block.memory, block.size);
    if (status == RESLA_ERROR_MEMORY && block.size > bytes)
        status = make_room_and_take(gpu, &block.memory, block.size = bytes);
    if (status == RESLA_OK) {
        arena_release(gpu);
        gpu->arena = block;
    } else if (!gpu->arena.size) {
        restore(gpu, old_size);
    }
    return status;
}

resla_status arena_keep(device *gpu, size_t bytes, arena_block **block, void **memory)
{
    arena_block *g = malloc(sizeof *g);
    if (!g)
        return out_of_host_memory(gpu->error);
    *g = (arena_block){.block.size = bytes, .users = 1};
    const resla_status status = kept_alloc(gpu, &g->block.memory, bytes);
    if (status != RESLA_OK) {
        free(g);
        return status;
    }
    g->older = gpu->blocks;
    gpu->blocks = *block = g;
    *memory = g->block.memory;
    return RESLA_OK;
}

resla_status arena_lend(device *gpu, arena_block *block)
{
    return claims_hold(gpu, &block->users);
}

void arena_give_up(arena_block *block)
{
    --block->users;
}

/* The capture's earlier calls keep the smaller blocks that they have. */
static resla_status add_graph_block(device *gpu, size_t bytes)
{
    arena_block *g = NULL;
    const size_t ample = grown_size(gpu, own_block(gpu).size, bytes);
    /* Memory to spare is not worth the arena, or a failure. */
    if (ample == bytes || ample > unused(gpu) || arena_keep(gpu, ample, &g, &(void *){NULL}) != RESLA_OK)
        TRY(arena_keep(gpu, bytes, &g, &(void *){NULL}));
    arena_give_up(g);
    TRY(arena_lend(gpu, g));
    g->claim = gpu->claim;
    return RESLA_OK;
}

static resla_status borrow(device *gpu, size_t bytes, void **memory)
{
    TRY(arena_check(gpu, bytes));
    if (bytes > unused(gpu))
        arena_release(gpu);
    TRY(allocator_borrow(gpu, memory, bytes));
    gpu->peak_held = larger(gpu->peak_held, gpu->all_held + bytes);
    return RESLA_OK;
}

resla_status arena_reserve(device *gpu, size_t bytes, void **memory)
{
    *memory = NULL;
    if (bytes == 0)
        return RESLA_OK;
    if (gpu->lender.callback)
        return borrow(gpu, bytes, memory);
    if (own_block(gpu).size < bytes)
        TRY((gpu->capturing ? add_graph_block : arena_grow)(gpu, bytes));
    *memory = own_block(gpu).memory;
    return RESLA_OK;
}
