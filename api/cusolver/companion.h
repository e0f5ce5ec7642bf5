/* What Resla keeps beside each of cuSOLVER's handles. */
#ifndef RESLA_API_CUSOLVER_COMPANION_H
#define RESLA_API_CUSOLVER_COMPANION_H

#include "api/stand_in/pool.h"

#include <cuda_runtime_api.h>
#include <pthread.h>

typedef struct companion {
    pooled lent;
    cudaEvent_t reported; /* follows the last jacobi_report; NULL before the first */
    void *fetched;        /* device memory for one, or NULL */

    void *handle;
    int device;
    pthread_mutex_t lock;
    enum cudaStreamCaptureMode outer_mode;
    int outer_card;
    struct companion *next;
} companion;

/* The handle's on the current device, with its context on `stream`. If this succeeds, the thread has it to
 * itself, and may launch kernels, until companion_leave. */
resla_status companion_enter(companion **entered, void *handle, void *stream, message *error);
void companion_leave(companion *c);

void companion_forget(void *handle);

#endif
