/* Finding out which call caused a transfer: named regions, and a callback. */
#ifndef RESLA_HOOKS_H
#define RESLA_HOOKS_H

#include <resla/counts.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Opens a region, which counts through CUPTI all that this thread causes on the GPU until it ends, and is an
 * NVTX range. Regions nest, and an outer one includes the inner. `name` is copied. Never waits. It succeeds
 * even where nothing can be counted, so that the pairs still match; resla_region_end then says why. */
RESLA_API resla_status resla_region_begin(resla_context *ctx, const char *name);

/* Waits for the context's stream, which is not counted, and closes its innermost region. `counts` may be
 * NULL, and is untouched on failure. RESLA_ERROR_UNAVAILABLE: there is no GPU or CUPTI, another profiler
 * holds it, it dropped records, or another thread used the context. During graph capture both functions
 * return RESLA_ERROR_CAPTURE and do nothing. */
RESLA_API resla_status resla_region_end(resla_context *ctx, resla_counts *counts, size_t size);

/* ---- The context's last ended region, by call ---- */

/* From 0 on, "other" for the thread's own use of CUDA and then the functions that it called, such as
 * "svd_compute". NULL after the last, or if nothing was counted. The names are never freed. */
RESLA_API const char *resla_region_call(const resla_context *ctx, int index);

/* The share of one of those. Any other name is an error, so that a misspelt one does not pass as silent. */
RESLA_API resla_status resla_region_counts(resla_context *ctx, const char *call, resla_counts *counts,
                                           size_t size);

/* The same for people, or why it is unavailable. Never NULL. Valid until the next resla_region_end. */
RESLA_API const char *resla_region_table(resla_context *ctx);

/* ---- A callback for each transfer ---- */

typedef enum resla_direction { RESLA_HTOD = 1, RESLA_DTOH = 2 } resla_direction;

enum {
    RESLA_TRANSFER_FOREIGN = 1, /* not Resla's own copy, but a vendor library's, a graph's or the program's */
    RESLA_TRANSFER_PLANNING = 2 /* one of those in the planning_* counts */
};

/* Only grows at the end. It and `region` are valid until the callback returns. */
typedef struct resla_transfer {
    size_t size;
    resla_direction direction;
    uint32_t flags;
    int64_t bytes;
    const char *call;   /* as resla_region_call names it */
    const char *region; /* the context's innermost when the copy was issued, or NULL */
} resla_transfer;

typedef void (*resla_transfer_callback)(const resla_transfer *transfer, void *user);

/* The callback runs inside calls on this context, on their thread, and must not call Resla or CUDA. It hears
 * of Resla's own copies as they are issued. It hears of foreign ones only if a region counts them, and later:
 * at the latest in that region's resla_region_end. NULL removes it. Refused while a region is open. */
RESLA_API resla_status resla_set_transfer_callback(resla_context *ctx, resla_transfer_callback callback,
                                                   void *user);

/* ---- For libraries that stand in for LAPACK ---- */

/* Non-zero while this thread is in a call from the host back end to gesdd, gesvd, syevd or heevd. A library
 * that defines those over Resla must pass such a call on to the real one, or it would never end. */
RESLA_API int resla_is_calling_lapack(void);

#ifdef __cplusplus
}
#endif
#endif
