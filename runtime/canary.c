#include "runtime/canary.h"

#include "runtime/cuda_driver.h"
#include "runtime/driver_context.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stddef.h>
#include <stdint.h>

/* cuda.h's values and prototypes, which the driver's ABI fixes. */
enum { SUCCESS = 0, INVALID_VALUE = 1 };
enum { POINTER_CONTEXT = 1, POINTER_BUFFER_ID = 7, POINTER_DEVICE_ORDINAL = 9 };

static struct {
    int (*cuDevicePrimaryCtxGetState)(int device, unsigned *flags, int *active);
    int (*cuPointerGetAttribute)(void *value, int attribute, unsigned long long pointer);
    bool complete;
} driver;

static void find_functions(void)
{
    driver.complete =
        DRIVER_FIND(driver, cuDevicePrimaryCtxGetState) && DRIVER_FIND(driver, cuPointerGetAttribute);
}

static bool driver_is_loaded(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!cuda_driver_if_loaded())
        return false;
    pthread_once(&once, find_functions);
    return driver.complete;
}

static int ask(const canary *c, int attribute, void *value)
{
    return driver.cuPointerGetAttribute(value, attribute, (uintptr_t)c->memory);
}

bool canary_identify(canary *c)
{
    return driver_is_loaded() && ask(c, POINTER_CONTEXT, &c->context) == SUCCESS &&
           ask(c, POINTER_BUFFER_ID, &c->id) == SUCCESS &&
           ask(c, POINTER_DEVICE_ORDINAL, &c->device) == SUCCESS;
}

bool canary_is_gone(const canary *c)
{
    unsigned flags = 0;
    int active = 0;
    if (driver.cuDevicePrimaryCtxGetState(c->device, &flags, &active) == SUCCESS && !active)
        return true;
    /* A primary context keeps its handle through a reset. With a live one current, any other error than that
     * for an unknown pointer means that CUDA has failed, which is for the solve to report. */
    void *const current = driver_context();
    driver_set_context(c->context);
    unsigned long long id = 0;
    const int code = ask(c, POINTER_BUFFER_ID, &id);
    driver_set_context(current);
    return code == SUCCESS ? id != c->id : code == INVALID_VALUE;
}
