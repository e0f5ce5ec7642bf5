/* What the program has done with CUDA between two calls. Only the driver knows, since the program's runtime
 * is not Resla's. Nothing here loads or starts it, and all of it is harmless where there is none. */
#ifndef RESLA_API_LAPACK_DRIVER_H
#define RESLA_API_LAPACK_DRIVER_H

#include <stdbool.h>

/* This thread's current CUcontext, or NULL. */
void *driver_context(void);
void driver_set_context(void *context);

/* This thread's current device, which is the first until it has a context; -1 if the driver will not say. */
int driver_device(void);

/* Device memory that a reset would free. Its address may then be given out again, but its ID never is. */
typedef struct canary {
    void *memory, *context;
    unsigned long long id;
    int device;
} canary;

/* Fills in the rest from `memory`. False if the driver cannot. */
bool canary_identify(canary *c);

/* May leave the canary's context current. */
bool canary_is_gone(const canary *c);

#endif
