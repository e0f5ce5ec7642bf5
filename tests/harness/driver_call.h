/* Calls of CUDA's driver by name, since the tests must also start where there is none to link. */
#ifndef RESLA_TESTS_HARNESS_DRIVER_CALL_H
#define RESLA_TESTS_HARNESS_DRIVER_CALL_H

#include "tests/harness/harness.h"

#include <dlfcn.h>

/* NULL if the driver is not loaded, or lacks it. */
static inline void *driver_function(const char *name)
{
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    return driver ? dlsym(driver, name) : NULL;
}

#define DRIVER_CALL_AS(type, name, ...)                                                                      \
    do {                                                                                                     \
        type *function = NULL;                                                                               \
        *(void **)&function = driver_function(name);                                                         \
        const int code = function ? (int)function(__VA_ARGS__) : -1;                                         \
        if (code)                                                                                            \
            ck_abort_msg("%s gave %d", name, code);                                                          \
    } while (0)

/* For a function that has been declared. Its name may be cuda.h's macro for a later version. */
#define DRIVER_CALL(name, ...) DRIVER_CALL_AS(__typeof__(name), DRIVER_NAME(name), __VA_ARGS__)
#define DRIVER_NAME(name) #name

#endif
