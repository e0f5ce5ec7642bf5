/* Arithmetic on densely packed, column-major matrices. */
#ifndef RESLA_PERF_BUFFER_H
#define RESLA_PERF_BUFFER_H

#include "perf/failure.h"
#include "tests/support/matrix.h"

static inline size_t bytes_of(resla_dtype dtype, int64_t elements)
{
    return resla_dtype_size(dtype) * (size_t)elements;
}

static inline void *element_at(const void *data, resla_dtype dtype, int64_t index)
{
    return (char *)data + bytes_of(dtype, index);
}

static inline resla_status buffer_alloc(resla_context *ctx, void **memory, resla_dtype dtype,
                                        int64_t elements)
{
    return from_resla(ctx, resla_alloc(ctx, memory, bytes_of(dtype, elements)));
}

#endif
