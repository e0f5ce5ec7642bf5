/* The system's LAPACK: the one that a call would have reached without this library. */
#ifndef RESLA_API_LAPACK_SYSTEM_H
#define RESLA_API_LAPACK_SYSTEM_H

#include "api/lapack/other.h"

typedef struct system_lapack {
    lapack_routine routine; /* NULL only if Resla's OpenBLAS was needed and cannot be loaded */
    bool is_ilp64;          /* its integers, and so the caller's, are of 64 bits */
} system_lapack;

/* Reads only the call's driver and type. Resla's OpenBLAS serves a caller that has no LAPACK. */
system_lapack system_find(const lapack_call *call, const void *caller);

/* Tells xerbla that this argument is wrong. */
void system_complain(const lapack_call *call, int32_t argument);

#endif
