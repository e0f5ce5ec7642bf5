/* The cuSOLVER that a call would have reached without this library. It owns the handles. */
#ifndef RESLA_API_CUSOLVER_REAL_H
#define RESLA_API_CUSOLVER_REAL_H

#include <cusolverDn.h>
#include <dlfcn.h>
#include <stdbool.h>

typedef struct real_cusolver {
    void *library;           /* for dlsym; NULL if the process has none */
    bool is_called_by_resla; /* whose vendor methods must get what they ask for */
} real_cusolver;

real_cusolver real_find(const void *caller);

/* In a function that the program calls. */
#define REAL_FOR_CALLER() real_find(__builtin_return_address(0))

/* Calls its function of that name. */
#define REAL(real, name, ...)                                                                                \
    __extension__({                                                                                          \
        __typeof__(name) *function = NULL;                                                                   \
        *(void **)&function = (real).library ? dlsym((real).library, #name) : NULL;                          \
        function ? function(__VA_ARGS__) : CUSOLVER_STATUS_NOT_SUPPORTED;                                    \
    })

#endif
