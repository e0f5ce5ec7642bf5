/* With streams.c and launch.c, the one place that copies, waits, allocates and launches, so that the counts
 * are complete. */
#define _GNU_SOURCE
#include "runtime/device/cuda_driver.h"
#include "runtime/device/cuda_status.h"
#include "runtime/device/driver_context.h"
#include "runtime/device/launch.h"
#include "runtime/device/streams.h"
#include "runtime/trace/origin.h"

#include <errno.h>
#include <sys/uio.h>
#include <unistd.h>

bool host_can_read(const void *pointer)
{
    char byte = 0;
    const struct iovec to = {&byte, 1}, from = {(void *)pointer, 1};
    return process_vm_readv(getpid(), &to, 1, &from, 1, 0) == 1 || errno != EFAULT;
}

int memory_location(const void *pointer)
{
    /* A process that has not loaded the driver has no device memory. */
    if (!cuda_driver_if_loaded())
        return MEMORY_PAGEABLE;
    /* Asking would start a driver that some library has only loaded. In a forked child it has stopped. */
    void *context = NULL;
    if (!driver_find_context(&context))
        return host_can_read(pointer) ? MEMORY_PAGEABLE : MEMORY_LOST;
    struct cudaPointerAttributes found;
    const cudaError_t code = cudaPointerGetAttributes(&found, pointer);
    driver_set_context(context); /* some runtimes make one current to answer */
    /* Once CUDA has failed it no longer says whose memory is whose, and the host must not touch the device's.
     */
    if (code != cudaSuccess)
        return code == cudaErrorNoDevice || host_can_read(pointer) ? MEMORY_PAGEABLE : MEMORY_LOST;
    if (found.type == cudaMemoryTypeDevice || found.type == cudaMemoryTypeManaged)
        return found.device;
    return found.type == cudaMemoryTypeHost ? MEMORY_PINNED : MEMORY_PAGEABLE;
}

resla_status device_copy(device *gpu, void *to, const void *from, size_t bytes, copy_way way)
{
    return device_copy_on(gpu, gpu->stream, to, from, bytes, way);
}

resla_status device_copy_on(device *gpu, void *stream, void *to, const void *from, size_t bytes, copy_way way)
{
    device *books = device_books(gpu);
    if (bytes == 0 || launch_rehearsal())
        return RESLA_OK;
    this_thread.origin.own = true;
    const cudaError_t code = cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream);
    this_thread.origin.own = false;
    TRY(cuda_status(code, "copying", gpu->error));
    if (way == HOST_TO_DEVICE) {
        ++books->counts.htod;
        books->counts.htod_bytes += (int64_t)bytes;
        hooks_tell_own(&books->hooks, RESLA_HTOD, (int64_t)bytes);
    } else if (way == DEVICE_TO_HOST) {
        ++books->counts.dtoh;
        books->counts.dtoh_bytes += (int64_t)bytes;
        hooks_tell_own(&books->hooks, RESLA_DTOH, (int64_t)bytes);
    }
    return RESLA_OK;
}

resla_status device_zero(device *gpu, void *memory, size_t bytes)
{
    if (launch_rehearsal())
        return RESLA_OK;
    return cuda_status(cudaMemsetAsync(memory, 0, bytes, gpu->stream), "clearing device memory", gpu->error);
}

resla_status device_wait(device *gpu)
{
    return stream_wait(gpu, gpu->stream);
}

resla_status device_wait_uncounted(device *gpu)
{
    this_thread.muted = true;
    const cudaError_t code = cudaStreamSynchronize(gpu->stream);
    this_thread.muted = false;
    return cuda_status(code, "waiting for the stream", gpu->error);
}

resla_status device_wait_submitted(device *gpu)
{
    return event_wait(gpu, gpu->last_work);
}

resla_status device_alloc(device *gpu, void **memory, size_t bytes)
{
    message doing;
    message_set(&doing, "allocating %zu bytes on the device", bytes);
    TRY(cuda_status(cudaMalloc(memory, bytes), doing.text, gpu->error));
    ++device_books(gpu)->counts.allocations;
    return RESLA_OK;
}

resla_status device_free(device *gpu, void *memory)
{
    /* cudaFree waits for the work that may be using the memory. */
    device_books(gpu)->counts.synchronizations += memory != NULL;
    return cuda_status(cudaFree(memory), "freeing device memory", gpu->error);
}

bool device_free_in_stream(const device *gpu, void *memory)
{
    return cudaFreeAsync(memory, gpu->stream) == cudaSuccess;
}

size_t device_free_memory(device *gpu)
{
    size_t available = 0, total = 0;
    /* If CUDA has failed, the allocation that follows will say how. */
    return cudaMemGetInfo(&available, &total) == cudaSuccess ? available : gpu->caps.memory;
}
