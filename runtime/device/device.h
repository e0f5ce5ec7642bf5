/* A context's hold on one GPU. No CUDA type appears here, so that no_cuda.c can stand in for all of it. */
#ifndef RESLA_RUNTIME_DEVICE_DEVICE_H
#define RESLA_RUNTIME_DEVICE_DEVICE_H

#include "runtime/base/status_word.h"
#include "runtime/device/caps.h"
#include "runtime/device/tuning.h"
#include "runtime/trace/hooks.h"

#include <resla/context.h>

/* The streams on which a chunk pipeline copies, and for each slot an event after its latest step. */
typedef struct copy_streams {
    void *up, *down;
    void *passed[PIPELINE_SLOTS];
} copy_streams;

/* The caller's context and stream, while a call runs on another: see relay.h. */
typedef struct relay {
    void *context, *stream;
    void *given; /* to resla_set_stream, for that stream */
} relay;

typedef struct memory_block {
    void *memory;
    size_t size;
} memory_block;

typedef struct workspace_source {
    resla_workspace_callback callback;
    void *user;
} workspace_source;

typedef struct device {
    bool open;
    int ordinal;
    int64_t multiprocessor_limit; /* zero for none */
    device_caps card;             /* within that and the profile */
    device_caps caps;             /* of the part of it that the stream has; set by device_use_stream */
    const void *probe;            /* see facts.h; NULL if no kernels are used */
    message description;
    message *error; /* where every function here explains a failure */

    void *stream;
    void *last_work;     /* an event after the newest work that was not captured */
    bool capturing;      /* whether the stream is being captured; set by device_use_stream */
    bool in_use;         /* that has been called since the device was entered */
    int depth;           /* of calls to device_enter, which may nest */
    void *primary;       /* the card's primary CUcontext */
    void *outer_context; /* the thread's state, to be put back on leaving */
    int outer_capture_mode, outer_card;
    relay relay;
    bool was_relayed; /* so `last_work` may be on another context's stream */

    struct device *first;      /* NULL in the context's first device, which alone has the counts and hooks */
    struct device *others;     /* and the devices after it */
    int device_count, sharers; /* of the context, and those on this card */

    size_t limit; /* for the card; its devices have equal shares */
    resla_allocator allocator;
    size_t held; /* by this device */
    memory_block arena;
    workspace_source lender;      /* during a call that borrows its workspace */
    struct arena_block *blocks;   /* newest first */
    struct claim *claims, *claim; /* all that have not been seen to end, and the current capture's */
    int graphs;                   /* that use the status words and handles */
    struct pinned_ring *ring;
    struct thread_pool *thread_pool; /* in the first device alone */
    copy_streams copy_streams;
    status_word *deferred;  /* on the device: for calls that resla_synchronize reports */
    status_word *immediate; /* and for a call that waits for its own results */
    void *cublas, *cusolver;
    resla_counts counts;
    size_t all_held, peak_held; /* by all the devices */
    hooks hooks;
} device;

static inline device *device_books(device *gpu)
{
    return gpu->first ? gpu->first : gpu;
}

/* ---- device.c ---- */

/* Keeps `error`, `stream`, the devices, the limits, the allocator, `counts` and `hooks`. A device after the
 * first has a stream of its own. A negative ordinal is the current device. */
resla_status device_open(device *gpu, int ordinal);
void device_close(device *gpu);

/* Frees all that graphs cannot use. After this the device can only be entered, shed again or closed. */
void device_shed(device *gpu);

/* Everything below is called between these two. They make the card's primary context current, and let
 * allocation go on while this or another thread captures a graph. `leave` passes a failed `status` through.
 */
resla_status device_enter(device *gpu);
resla_status device_leave(device *gpu, resla_status status);

/* Comes before any work on the stream: finds out what it has of the card, and whether it is being captured.
 */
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

/* Without a fault. */
bool host_can_read(const void *pointer);

typedef enum copy_way { HOST_TO_HOST, HOST_TO_DEVICE, DEVICE_TO_HOST, DEVICE_TO_DEVICE } copy_way;

/* In stream order. Host memory is in use until device_wait. */
resla_status device_copy(device *gpu, void *to, const void *from, size_t bytes, copy_way way);
resla_status device_copy_on(device *gpu, void *stream, void *to, const void *from, size_t bytes,
                            copy_way way);
resla_status device_zero(device *gpu, void *memory, size_t bytes);
resla_status device_wait(device *gpu);

/* For the end of a region, which must not show in those around it. */
resla_status device_wait_uncounted(device *gpu);

/* For the work up to the last device_submitted. It does not need the stream, which may be gone. */
resla_status device_wait_submitted(device *gpu);

/* These do not count against the limit: see arena.h. */
resla_status device_alloc(device *gpu, void **memory, size_t bytes);
resla_status device_free(device *gpu, void *memory);

/* Does not wait: the memory comes back when the stream is next synchronised. False if the card cannot. */
bool device_free_in_stream(const device *gpu, void *memory);
size_t device_free_memory(device *gpu);

/* ---- trace.c ---- */

resla_status trace_begin(device *gpu);
resla_status trace_end(device *gpu, resla_counts *counts);

/* Ends this device's trace, if it has one. */
void trace_abandon(device *gpu);

#endif
