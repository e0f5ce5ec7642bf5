/* CUDA contexts, as a program makes them through the driver. Only built with the CUDA back end. */
#ifndef RESLA_TESTS_HARNESS_DRIVER_H
#define RESLA_TESTS_HARNESS_DRIVER_H

#include "tests/harness/driver_call.h"
#include "tests/harness/stream.h"

#include <cuda.h>

#define HAS_GREEN_CONTEXTS (CUDART_VERSION >= 12050)

/* With one non-blocking stream. */
typedef struct own_context {
    void *handle, *green;
    cudaStream_t stream;
} own_context;

/* A green one of at least so many multiprocessors or, for zero, a whole one. It is not made current. */
own_context own_context_new(int multiprocessors);
void own_context_free(own_context *own);

void *current_context(void);
void make_current(void *handle);

#endif
