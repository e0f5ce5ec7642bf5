#include "runtime/device/driver_context.h"

#include "runtime/device/cuda_driver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>

enum { NOT_INITIALIZED = 3 }; /* CUDA_ERROR_NOT_INITIALIZED */

/* cuda.h's prototypes, which the driver's ABI fixes. Zero is success. */
static struct {
    int (*cuCtxGetCurrent)(void **context);
    int (*cuCtxSetCurrent)(void *context);
    int (*cuCtxGetDevice)(int *device);
    bool complete;
} contexts;

static void find_functions(void)
{
    contexts.complete = DRIVER_FIND(contexts, cuCtxGetCurrent) && DRIVER_FIND(contexts, cuCtxSetCurrent) &&
                        DRIVER_FIND(contexts, cuCtxGetDevice);
}

static bool has_contexts(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!cuda_driver_if_loaded())
        return false;
    pthread_once(&once, find_functions);
    return contexts.complete;
}

void *driver_context(void)
{
    void *context = NULL;
    return has_contexts() && contexts.cuCtxGetCurrent(&context) == 0 ? context : NULL;
}

bool driver_find_context(void **context)
{
    *context = NULL;
    return has_contexts() ? contexts.cuCtxGetCurrent(context) != NOT_INITIALIZED
                          : cuda_driver_if_loaded() != NULL;
}

bool driver_is_initialised(void)
{
    return driver_find_context(&(void *){NULL});
}

void driver_set_context(void *context)
{
    if (has_contexts() && driver_context() != context)
        (void)contexts.cuCtxSetCurrent(context);
}

int driver_device(void)
{
    int device = 0;
    return !driver_context() || contexts.cuCtxGetDevice(&device) == 0 ? device : -1;
}
