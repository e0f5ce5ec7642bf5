/* cuSOLVER's Hermitian eigenvalue drivers. */
#include "api/cusolver/entry.h"

static char triangle_of(cublasFillMode_t uplo)
{
    return (char)(uplo == CUBLAS_FILL_MODE_LOWER ? 'L' : uplo == CUBLAS_FILL_MODE_UPPER ? 'U' : 0);
}

#define SHAPE(which, type, count)                                                                            \
    .driver = (which), .dtype = (type), .jobu = job_of(jobz, 'O'), .jobv = triangle_of(uplo), .m = n,        \
    .n = n, .batch = (count)
#define ARRAYS .a = {a, lda, 0}, .s = {w, 0, 0}

// NOLINTBEGIN(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name): T is a type
#define PARAMETERS(T, R)                                                                                     \
    cusolverDnHandle_t handle, cusolverEigMode_t jobz, cublasFillMode_t uplo, int n, T *a, int lda, R *w
#define PROBLEM handle, jobz, uplo, n, a, lda, w

#define SYEVD_ROUTINES(routine, type, T, R)                                                                  \
    cusolverStatus_t routine##_bufferSize(PARAMETERS(const T, const R), int *lwork)                          \
    {                                                                                                        \
        QUERY_32(routine, T, (SHAPE(SYEVD, type, 1)), PROBLEM, lwork);                                       \
    }                                                                                                        \
    cusolverStatus_t routine(PARAMETERS(T, R), T *work, int lwork, int *info)                                \
    {                                                                                                        \
        SOLVE_32(routine, (SHAPE(SYEVD, type, 1), ARRAYS), (PROBLEM, &least), PROBLEM, work, lwork, info);   \
    }

#define SYEVJ_ROUTINES(routine, type, T, R)                                                                  \
    cusolverStatus_t routine##_bufferSize(PARAMETERS(const T, const R), int *lwork, syevjInfo_t params)      \
    {                                                                                                        \
        QUERY_32(routine, T, (SHAPE(SYEVJ, type, 1)), PROBLEM, lwork, params);                               \
    }                                                                                                        \
    cusolverStatus_t routine(PARAMETERS(T, R), T *work, int lwork, int *info, syevjInfo_t params)            \
    {                                                                                                        \
        SOLVE_32(routine, (SHAPE(SYEVJ, type, 1), ARRAYS, .params = params), (PROBLEM, &least, params),      \
                 PROBLEM, work, lwork, info, params);                                                        \
    }

#define SYEVJ_BATCHED_ROUTINES(routine, type, T, R)                                                          \
    cusolverStatus_t routine##_bufferSize(PARAMETERS(const T, const R), int *lwork, syevjInfo_t params,      \
                                          int batch)                                                         \
    {                                                                                                        \
        QUERY_32(routine, T, (SHAPE(SYEVJ, type, batch)), PROBLEM, lwork, params, batch);                    \
    }                                                                                                        \
    cusolverStatus_t routine(PARAMETERS(T, R), T *work, int lwork, int *info, syevjInfo_t params, int batch) \
    {                                                                                                        \
        SOLVE_32(routine, (SHAPE(SYEVJ, type, batch), ARRAYS, .params = params, .is_batched = true),         \
                 (PROBLEM, &least, params, batch), PROBLEM, work, lwork, info, params, batch);               \
    }

#define ROUTINES(X, ...)                                                                                     \
    SYEVD_ROUTINES(cusolverDn##X##evd, __VA_ARGS__)                                                          \
    SYEVJ_ROUTINES(cusolverDn##X##evj, __VA_ARGS__)                                                          \
    SYEVJ_BATCHED_ROUTINES(cusolverDn##X##evjBatched, __VA_ARGS__)

ROUTINES(Ssy, RESLA_F32, float, float)
ROUTINES(Dsy, RESLA_F64, double, double)
ROUTINES(Che, RESLA_C64, cuComplex, float)
ROUTINES(Zhe, RESLA_C128, cuDoubleComplex, double)

#define TYPED_PARAMETERS(Pointer)                                                                            \
    cusolverDnHandle_t handle, cusolverDnParams_t params, cusolverEigMode_t jobz, cublasFillMode_t uplo,     \
        int64_t n, cudaDataType a_type, Pointer a, int64_t lda, cudaDataType w_type, Pointer w,              \
        cudaDataType compute_type
#define TYPED handle, params, jobz, uplo, n, a_type, a, lda, w_type, w, compute_type
#define DTYPE dtype_of(a_type, w_type, a_type, a_type, compute_type)

cusolverStatus_t cusolverDnXsyevd_bufferSize(TYPED_PARAMETERS(const void *), size_t *device_bytes,
                                             size_t *host_bytes)
{
    QUERY_64(cusolverDnXsyevd, (SHAPE(SYEVD, DTYPE, 1)), TYPED, device_bytes, host_bytes);
}

cusolverStatus_t cusolverDnXsyevd(TYPED_PARAMETERS(void *), void *work, size_t device_bytes, void *host_work,
                                  size_t host_bytes, int *info)
{
    SOLVE_64(cusolverDnXsyevd, (SHAPE(SYEVD, DTYPE, 1), ARRAYS), (TYPED, &least, &least_on_host), TYPED, work,
             device_bytes, host_work, host_bytes, info);
}

/* These two are defined even if the headers predate them, since the program's cuSOLVER may not. */
cusolverStatus_t cusolverDnXsyevBatched_bufferSize(TYPED_PARAMETERS(const void *), size_t *device_bytes,
                                                   size_t *host_bytes, int64_t batch)
{
    QUERY_64(cusolverDnXsyevBatched, (SHAPE(SYEVD, DTYPE, batch)), TYPED, device_bytes, host_bytes, batch);
}

cusolverStatus_t cusolverDnXsyevBatched(TYPED_PARAMETERS(void *), void *work, size_t device_bytes,
                                        void *host_work, size_t host_bytes, int *info, int64_t batch)
{
    SOLVE_64(cusolverDnXsyevBatched, (SHAPE(SYEVD, DTYPE, batch), ARRAYS),
             (TYPED, &least, &least_on_host, batch), TYPED, work, device_bytes, host_work, host_bytes, info,
             batch);
}
// NOLINTEND(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name)
