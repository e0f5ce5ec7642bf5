/* A context's hold on one GPU. No CUDA type appears here, so that no_cuda.c can stand in for all of it. */
#ifndef RESLA_RUNTIME_DEVICE_H
#define RESLA_RUNTIME_DEVICE_H

#include "runtime/facts.h"
#include "runtime/hooks.h"
#include "runtime/svd_problem.h"

/* Device memory that is reused from call to call and only grows. */
typedef struct arena {
    struct arena_block *newest; /* then the outgrown blocks that a graph may still use */
} arena;

typedef struct device {
    bool open;
    int ordinal;
    device_facts facts;
    message description;
    message *error; /* where every function here explains a failure */

    void *stream;
    void *last_work;  /* an event after the newest work that was not captured */
    bool capturing;   /* whether the stream is being captured; set by device_use_stream */
    int outer_device; /* the thread's state, to be put back on leaving */
    int outer_capture_mode;

    arena workspace, staging;
    verdict *deferred;  /* on the device: for calls that resla_synchronize reports */
    verdict *immediate; /* and for a call that waits for its own results */
    void *cublas, *cusolver;
    resla_counts counts;
    size_t all_held, peak_held;
    hooks hooks;
} device;

/* ---- device.c ---- */

/* Keeps `error`, `stream`, `counts` and `hooks`. A negative ordinal is the current device. */
resla_status device_open(device *gpu, int ordinal);
void device_close(device *gpu);

/* Everything below is called between these two. They select the card, and let allocation go on while this
 * or another thread captures a graph. `leave` passes `status` through. */
resla_status device_enter(device *gpu);
resla_status device_leave(device *gpu, resla_status status);

/* Comes before any work on the stream: finds out whether it is being captured. */
resla_status device_use_stream(device *gpu);

/* Fails if it is. `what` is the subject of the message. */
resla_status device_refuse_capture(device *gpu, const char *what);

resla_status device_set_stream(device *gpu, void *stream);

/* Ends a run of kernel launches: reports any that failed, and marks the place for device_set_stream. */
resla_status device_submitted(device *gpu);

/* Make gpu->cublas and gpu->cusolver handles on the current stream. */
resla_status device_bind_cublas(device *gpu);
resla_status device_bind_cusolver(device *gpu);

/* Fails unless a routine's `code` is cuSOLVER's for success. */
resla_status device_cusolver_status(device *gpu, const char *routine, int code);

/* ---- gateway.c: every copy, synchronisation and allocation, counted ---- */

/* A device ordinal, or one of these. Managed memory counts as its device's. Lost memory is not the host's,
 * and CUDA cannot say more. */
enum { MEMORY_PAGEABLE = -1, MEMORY_PINNED = -2, MEMORY_LOST = -3 };
int memory_location(const void *pointer);

typedef enum copy_way { HOST_TO_HOST, HOST_TO_DEVICE, DEVICE_TO_HOST, DEVICE_TO_DEVICE } copy_way;

/* In stream order. Host memory is in use until device_wait. */
resla_status device_copy(device *gpu, void *to, const void *from, size_t bytes, copy_way way);
resla_status device_zero(device *gpu, void *memory, size_t bytes);
resla_status device_wait(device *gpu);

/* For the end of a region, which must not show in those around it. */
resla_status device_wait_uncounted(device *gpu);

/* For the work up to the last device_submitted. It does not need the stream, which may be gone. */
resla_status device_wait_submitted(device *gpu);

resla_status device_alloc(device *gpu, void **memory, size_t bytes);
resla_status device_free(device *gpu, void *memory);

/* ---- arena.c ---- */

/* At least `bytes`, aligned to 256. Allocates only if the arena has never been this large. */
resla_status arena_reserve(device *gpu, arena *from, size_t bytes, void **memory);
void arena_release(device *gpu, arena *from);

/* ---- trace.c ---- */

resla_status trace_begin(device *gpu);
resla_status trace_end(device *gpu, resla_counts *counts);

/* Ends this device's trace, if it has one. */
void trace_abandon(device *gpu);

#endif
