#include "runtime/device/allocator.h"

#include "runtime/base/layout.h"
#include "runtime/device/driver_context.h"
#include "runtime/device/streams.h"

/* Like any of the caller's code, these may select another card. */
static void *call_allocate(const device *gpu, size_t bytes, void *stream)
{
    void *const context = driver_context();
    void *memory = gpu->allocator.allocate(bytes, gpu->ordinal, stream, gpu->allocator.user);
    driver_set_context(context);
    return memory;
}

static void call_free(const device *gpu, memory_block block)
{
    void *const context = driver_context();
    gpu->allocator.free(block.memory, block.size, gpu->ordinal, gpu->allocator.user);
    driver_set_context(context);
}

static resla_status check_supplied(device *gpu, const void *memory, const char *source)
{
    if ((uintptr_t)memory % LAYOUT_ALIGNMENT || memory_location(memory) != gpu->ordinal)
        return FAIL(gpu->error, RESLA_ERROR_ARGUMENT,
                    "%s must return memory on device %d that is aligned to %d bytes", source, gpu->ordinal,
                    LAYOUT_ALIGNMENT);
    return RESLA_OK;
}

resla_status allocator_borrow(device *gpu, void **memory, size_t bytes)
{
    void *const context = driver_context();
    *memory = gpu->lender.callback(bytes, gpu->lender.user);
    driver_set_context(context);
    if (!*memory)
        return FAIL(gpu->error, RESLA_ERROR_MEMORY, "the workspace callback could not supply %zu bytes",
                    bytes);
    /* CUDA does not know yet the memory that a capture allocates in stream order. */
    if (gpu->capturing && (uintptr_t)*memory % LAYOUT_ALIGNMENT == 0)
        return RESLA_OK;
    /* A pool lends the same block again and again. */
    static _Thread_local struct {
        const void *memory;
        int ordinal;
    } checked;
    if (*memory != checked.memory || gpu->ordinal != checked.ordinal)
        TRY(check_supplied(gpu, *memory, "the workspace callback"));
    checked.memory = *memory;
    checked.ordinal = gpu->ordinal;
    return RESLA_OK;
}

resla_status allocator_take(device *gpu, void **memory, size_t bytes)
{
    if (!gpu->allocator.allocate)
        return device_alloc(gpu, memory, bytes);
    /* On a stream that is being captured, a pool would put the allocation in the graph. */
    if (gpu->capturing)
        TRY(stream_create(gpu, &gpu->copy_streams.up));
    void *const stream = gpu->capturing ? gpu->copy_streams.up : gpu->stream;
    const memory_block block = {call_allocate(gpu, bytes, stream), bytes};
    if (!block.memory)
        return FAIL(gpu->error, RESLA_ERROR_MEMORY,
                    "options.allocator could not supply %zu bytes on the device", bytes);
    /* Whatever stream comes next must follow the allocation. */
    resla_status status =
        gpu->capturing ? stream_wait(gpu, stream) : event_record(gpu, gpu->last_work, stream);
    if (status == RESLA_OK)
        status = check_supplied(gpu, block.memory, "options.allocator");
    if (status != RESLA_OK) {
        call_free(gpu, block);
        return status;
    }
    ++device_books(gpu)->counts.allocations;
    *memory = block.memory;
    return RESLA_OK;
}

resla_status allocator_return(device *gpu, memory_block block)
{
    if (!gpu->allocator.free)
        return device_free(gpu, block.memory);
    /* Outside a call the stream may be gone. */
    const resla_status status =
        gpu->in_use && !gpu->capturing ? device_wait(gpu) : device_wait_submitted(gpu);
    call_free(gpu, block);
    return status;
}

bool allocator_return_silently(device *gpu, memory_block block, bool is_idle, const device *by)
{
    if (!gpu->allocator.free)
        return device_free_in_stream(by, block.memory);
    if (is_idle)
        call_free(gpu, block);
    return is_idle;
}

size_t allocator_available(device *gpu)
{
    return !gpu->allocator.allocate && !gpu->lender.callback ? device_free_memory(gpu)
           : gpu->card.memory > gpu->held                    ? gpu->card.memory - gpu->held
                                                             : 0;
}
