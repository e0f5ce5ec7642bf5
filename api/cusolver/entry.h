/* What the exported functions share. The macros use their parameters, by the names that they have there. */
#ifndef RESLA_API_CUSOLVER_ENTRY_H
#define RESLA_API_CUSOLVER_ENTRY_H

#include "api/cusolver/serve.h"

#include <limits.h>

/* Zero unless the types are all A's, and the values' is its real type. */
static inline resla_dtype dtype_of(cudaDataType a, cudaDataType values, cudaDataType u, cudaDataType v,
                                   cudaDataType compute)
{
    if (u != a || v != a || compute != a)
        return 0;
    if (values == CUDA_R_32F)
        return a == CUDA_R_32F ? RESLA_F32 : a == CUDA_C_32F ? RESLA_C64 : 0;
    if (values == CUDA_R_64F)
        return a == CUDA_R_64F ? RESLA_F64 : a == CUDA_C_64F ? RESLA_C128 : 0;
    return 0;
}

static inline char job_of(cusolverEigMode_t jobz, char with_vectors)
{
    return (char)(jobz == CUSOLVER_EIG_MODE_VECTOR     ? with_vectors
                  : jobz == CUSOLVER_EIG_MODE_NOVECTOR ? 'N'
                                                       : 0);
}

#define LIST(...) __VA_ARGS__

/* The body of a workspace query, which leaves its answer in *size. `shape` is designated fields of dn_call.
 */
#define QUERY(routine, shape, size, Size, unit, most, ...)                                                   \
    const real_cusolver real = REAL_FOR_CALLER();                                                            \
    const cusolverStatus_t status = REAL(real, routine##_bufferSize, __VA_ARGS__);                           \
    if (status == CUSOLVER_STATUS_SUCCESS && (size))                                                         \
        *(size) = (Size)serve_workspace(real, &(dn_call){LIST shape}, (size_t) * (size), unit, most);        \
    return status

#define QUERY_32(routine, T, shape, ...) QUERY(routine, shape, lwork, int, sizeof(T), INT_MAX, __VA_ARGS__)
#define QUERY_64(routine, shape, ...) QUERY(routine, shape, device_bytes, size_t, 1, SIZE_MAX, __VA_ARGS__)

/* The body of a solve. `query` is the arguments of its workspace query, and `is_enough` judges the answer. */
#define SOLVE(routine, fields, bytes, query, is_enough, ...)                                                 \
    const real_cusolver real = REAL_FOR_CALLER();                                                            \
    dn_call call = {LIST fields,  .name = #routine,      .handle = handle,                                   \
                    .work = work, .work_bytes = (bytes), .info = info};                                      \
    const bool suits = call_is_regular(&call) &&                                                             \
                       REAL(real, routine##_bufferSize, LIST query) == CUSOLVER_STATUS_SUCCESS &&            \
                       (is_enough);                                                                          \
    cusolverStatus_t status;                                                                                 \
    return serve_solve(real, &call, suits, &status) ? status : REAL(real, routine, __VA_ARGS__)

/* The query puts its answer in `least`, and in `least_on_host` too if it is a 64-bit one. */
#define SOLVE_32(routine, fields, query, ...)                                                                \
    int least = 0;                                                                                           \
    SOLVE(routine, fields, lwork > 0 ? (size_t)lwork * sizeof *work : 0, query, lwork >= least, __VA_ARGS__)

#define SOLVE_64(routine, fields, query, ...)                                                                \
    size_t least = 0, least_on_host = 0;                                                                     \
    SOLVE(routine, fields, device_bytes, query, device_bytes >= least && host_bytes >= least_on_host,        \
          __VA_ARGS__)

#endif
