/* Contexts, streams and memory. A context belongs to one thread at a time; contexts share nothing. */
#ifndef RESLA_CONTEXT_H
#define RESLA_CONTEXT_H

#include <resla/types.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct resla_context resla_context;

typedef enum resla_backend {
    RESLA_BACKEND_DEFAULT = 0, /* as the variable RESLA_BACKEND says; auto if it is unset */
    RESLA_BACKEND_AUTO = 1,    /* the GPU, but the host if there is none or for small host data */
    RESLA_BACKEND_CUDA = 2,
    RESLA_BACKEND_HOST = 3
} resla_backend;

enum {
    /* Lets the host back end download device operands. Without it they are refused. */
    RESLA_ALLOW_DOWNLOAD = 1,
    /* Under the auto back end, CUDA is not started until a call needs the GPU or asks about it. `device` and
     * `devices` are checked then. */
    RESLA_START_WHEN_NEEDED = 2
};

enum { RESLA_MOST_DEVICES = 16 };

/* As a memory limit: what the card has free whenever a call needs more. */
#define RESLA_FREE_MEMORY SIZE_MAX

/* As plan_cache_bytes: a sixteenth of the card's memory and at least 512 MiB, or 2 GiB without a card. */
#define RESLA_CACHE_BY_CARD (SIZE_MAX - 1)

/* A source of device memory, such as a pool. Both functions are called with the card's primary context
 * current, and must not call Resla. */
typedef struct resla_allocator {
    /* Returns NULL, or memory on `device` that is aligned to 256 bytes and is ready for the work that
     * `stream`, a cudaStream_t, gets from now on. That is the context's stream; or one of Resla's own during
     * a capture, and for the later entries of `devices`. */
    void *(*allocate)(size_t bytes, int32_t device, void *stream, void *user);
    /* No work uses the memory any more, on any stream. What a graph used comes back once the graph is gone,
     * which may be after resla_destroy and in another context's call. */
    void (*free)(void *memory, size_t bytes, int32_t device, void *user);
    void *user;
} resla_allocator;

typedef struct resla_options {
    size_t size;             /* set by resla_options_init */
    resla_backend backend;   /* default: RESLA_BACKEND_DEFAULT */
    int32_t device;          /* CUDA device number; default -1, the calling thread's current device */
    int32_t plan_cache_size; /* of SVD plans, and again of the others; default 1024; zero keeps none */
    uint32_t flags;          /* RESLA_ALLOW_DOWNLOAD and the rest; default 0 */
    /* What the plans that fft_compute and conv_compute keep may hold, by estimate; default
     * RESLA_CACHE_BY_CARD. The newest is kept whatever its size, unless this is zero. */
    size_t plan_cache_bytes;
    /* The most device memory that the context holds on any one card: workspace, staging buffers for host
     * data, and what plans keep. Neither resla_alloc's memory nor CUDA's and its libraries' own counts. A
     * call that would need more goes in chunks, or is refused. Default RESLA_FREE_MEMORY. */
    size_t memory_limit;
    /* Instead of `device`: up to RESLA_MOST_DEVICES, which share calls whose operands are all on the host.
     * The first does every other call. One may be listed more than once. Default NULL and 0. */
    const int32_t *devices;
    size_t device_count;
    /* Supplies all the memory that counts against the limit. Default zeros, for CUDA's own. */
    resla_allocator allocator;
    /* Calls are planned as if each card had at most this many multiprocessors. That bounds the blocks which
     * must be resident together, in a cooperative grid or a cluster, so that a large solve need not wait for
     * other streams to leave the whole card. It reserves nothing: other kernels, the vendor libraries' among
     * them, run wherever there is room. Default 0, for no limit. */
    int64_t multiprocessor_limit;
} resla_options;

/* Fills the first `size` bytes with defaults. For bindings; C and C++ call resla_options_init. */
RESLA_API void resla_options_init_size(resla_options *options, size_t size);

static inline void resla_options_init(resla_options *options)
{
    resla_options_init_size(options, sizeof *options);
}

/* `options` may be NULL. On failure *ctx is NULL and resla_last_error(NULL) says why. */
RESLA_API resla_status resla_create(resla_context **ctx, const resla_options *options);

/* Waits for the context's work, then frees it and any explicit plans still alive. What a captured graph
 * uses stays for as long as the graph. NULL is ignored. */
RESLA_API void resla_destroy(resla_context *ctx);

/* `stream` is a cudaStream_t; NULL is the legacy default stream. New work is ordered after the old. It may
 * belong to any CUDA context on the card, a green one included. */
RESLA_API resla_status resla_set_stream(resla_context *ctx, void *stream);

/* Waits for the stream. If a matrix of a call on device data has failed since the last time, returns its
 * code, once, with a message that names the call. Reading that status word is one 8-byte download. */
RESLA_API resla_status resla_synchronize(resla_context *ctx);

/* Why the context's last failed call failed; with NULL, this thread's last failed call without a context,
 * such as resla_create. Never NULL. Valid until the next call on the context. */
RESLA_API const char *resla_last_error(const resla_context *ctx);

/* RESLA_BACKEND_CUDA if the context can compute on a GPU, otherwise RESLA_BACKEND_HOST. */
RESLA_API resla_backend resla_get_backend(const resla_context *ctx);

/* One line for people: the card, its profile and its limit, or the host and why no GPU is used. */
RESLA_API const char *resla_describe(const resla_context *ctx);

/* The device memory that counts against the limit, on all the context's cards together: now, and at its
 * highest so far. Either pointer may be NULL. */
RESLA_API resla_status resla_get_memory(resla_context *ctx, size_t *held, size_t *peak);

/* Gives back the device memory that nothing needs: all workspace but what graphs use and what explicit plans
 * have reserved. It may wait for the context's work, and is refused during capture. Cached plans stay. */
RESLA_API resla_status resla_trim(resla_context *ctx);

/* `done` rises from 0 to 1 in each call. Returning non-zero before 1 cancels the call. */
typedef int (*resla_progress_callback)(double done, void *user);

/* The callback runs inside calls that compute with an operand on the host, on their thread, and must not call
 * Resla. NULL removes it. */
RESLA_API resla_status resla_set_progress_callback(resla_context *ctx, resla_progress_callback callback,
                                                   void *user);

/* Returns NULL, or device memory that is aligned to 256 bytes. Only the work that the present call gives to
 * the context's stream uses it, so a pool may take it back in that stream's order once the call has returned.
 * During a capture it must last as long as the graph. */
typedef void *(*resla_workspace_callback)(size_t bytes, void *user);

/* Calls on device data then hold no workspace of their own, but ask the callback for it, at most once each.
 * It runs on their thread, and must not call Resla. NULL removes it. */
RESLA_API resla_status resla_set_workspace_callback(resla_context *ctx, resla_workspace_callback callback,
                                                    void *user);

/* Memory where the context computes: on its GPU, or on the host if it has none. With these three, a program
 * keeps its data resident without including CUDA. Any other allocator's memory works as well. */
RESLA_API resla_status resla_alloc(resla_context *ctx, void **memory, size_t bytes);
RESLA_API resla_status resla_free(resla_context *ctx, void *memory);

/* Copies in stream order between any two kinds of memory. Complete on return if either is the host's. */
RESLA_API resla_status resla_copy(resla_context *ctx, void *to, const void *from, size_t bytes);

#ifdef __cplusplus
}
#endif
#endif
