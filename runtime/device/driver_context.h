/* The thread's current CUDA context. Only the driver knows it, since the program's runtime is not Resla's.
 * Nothing here loads or starts the driver, and all of it is harmless where there is none. */
#ifndef RESLA_RUNTIME_DEVICE_DRIVER_CONTEXT_H
#define RESLA_RUNTIME_DEVICE_DRIVER_CONTEXT_H

#include <stdbool.h>

/* A CUcontext, or NULL. */
void *driver_context(void);
void driver_set_context(void *context);

/* False if the driver is not loaded, or nobody has started it. */
bool driver_is_initialised(void);

/* That and driver_context, in one question to the driver. */
bool driver_find_context(void **context);

/* Its device, which is the first until there is a context; -1 if the driver will not say. */
int driver_device(void);

#endif
