/* What every call to cuBLAS needs. */
#ifndef RESLA_PERF_BENCH_CUBLAS_CALLS_H
#define RESLA_PERF_BENCH_CUBLAS_CALLS_H

#include "perf/bench/failure.h"
#include "tests/support/matrix.h"
#include <cublas_v2.h>

static inline resla_status from_cublas(cublasStatus_t status)
{
    return status == CUBLAS_STATUS_SUCCESS
               ? RESLA_OK
               : failure(RESLA_ERROR_DEVICE, "cuBLAS", cublasGetStatusString(status));
}

/* A real routine reads only the first of each pair. */
static inline const void *scalar(resla_dtype dtype, bool one)
{
    static const cuFloatComplex singles[] = {{0, 0}, {1, 0}};
    static const cuDoubleComplex doubles[] = {{0, 0}, {1, 0}};
    return type_is_single(dtype) ? (const void *)&singles[one] : &doubles[one];
}

#endif
