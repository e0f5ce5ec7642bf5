/* cuSOLVER's SVD drivers. */
#include "api/cusolver/entry.h"

#define SHAPE(which, type, left, right, count)                                                               \
    .driver = (which), .dtype = (type), .jobu = (char)(left), .jobv = (char)(right), .m = m, .n = n,         \
    .batch = (count)
#define MODE_SHAPE(which, type, is_thin, count)                                                              \
    SHAPE(which, type, job_of(jobz, (is_thin) ? 'S' : 'A'), job_of(jobz, (is_thin) ? 'S' : 'A'), count)
#define ARRAYS .a = {a, lda, 0}, .s = {s, 0, 0}, .u = {u, ldu, 0}, .v = {v, ldv, 0}

// NOLINTBEGIN(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name): T is a type
/* gesvd's query is not told the jobs, so it allows for O. */
#define GESVD_ROUTINES(routine, type, T, R)                                                                  \
    cusolverStatus_t routine##_bufferSize(cusolverDnHandle_t handle, int m, int n, int *lwork)               \
    {                                                                                                        \
        QUERY_32(routine, T, (SHAPE(GESVD, type, 'O', 'A', 1)), handle, m, n, lwork);                        \
    }                                                                                                        \
    cusolverStatus_t routine(cusolverDnHandle_t handle, signed char jobu, signed char jobvt, int m, int n,   \
                             T *a, int lda, R *s, T *u, int ldu, T *v, int ldv, T *work, int lwork,          \
                             R *rwork, int *info)                                                            \
    {                                                                                                        \
        SOLVE_32(routine, (SHAPE(GESVD, type, jobu, jobvt, 1), ARRAYS), (handle, m, n, &least), handle,      \
                 jobu, jobvt, m, n, a, lda, s, u, ldu, v, ldv, work, lwork, rwork, info);                    \
    }

#define MATRICES m, n, a, lda, s, u, ldu, v, ldv

#define GESVDJ_ROUTINES(routine, type, T, R)                                                                 \
    cusolverStatus_t routine##_bufferSize(cusolverDnHandle_t handle, cusolverEigMode_t jobz, int econ,       \
                                          int m, int n, const T *a, int lda, const R *s, const T *u,         \
                                          int ldu, const T *v, int ldv, int *lwork, gesvdjInfo_t params)     \
    {                                                                                                        \
        QUERY_32(routine, T, (MODE_SHAPE(GESVDJ, type, econ, 1)), handle, jobz, econ, MATRICES, lwork,       \
                 params);                                                                                    \
    }                                                                                                        \
    cusolverStatus_t routine(cusolverDnHandle_t handle, cusolverEigMode_t jobz, int econ, int m, int n,      \
                             T *a, int lda, R *s, T *u, int ldu, T *v, int ldv, T *work, int lwork,          \
                             int *info, gesvdjInfo_t params)                                                 \
    {                                                                                                        \
        SOLVE_32(routine, (MODE_SHAPE(GESVDJ, type, econ, 1), ARRAYS, .params = params),                     \
                 (handle, jobz, econ, MATRICES, &least, params), handle, jobz, econ, MATRICES, work, lwork,  \
                 info, params);                                                                              \
    }

#define GESVDJ_BATCHED_ROUTINES(routine, type, T, R)                                                         \
    cusolverStatus_t routine##_bufferSize(cusolverDnHandle_t handle, cusolverEigMode_t jobz, int m, int n,   \
                                          const T *a, int lda, const R *s, const T *u, int ldu, const T *v,  \
                                          int ldv, int *lwork, gesvdjInfo_t params, int batch)               \
    {                                                                                                        \
        QUERY_32(routine, T, (MODE_SHAPE(GESVDJ, type, false, batch)), handle, jobz, MATRICES, lwork,        \
                 params, batch);                                                                             \
    }                                                                                                        \
    cusolverStatus_t routine(cusolverDnHandle_t handle, cusolverEigMode_t jobz, int m, int n, T *a, int lda, \
                             R *s, T *u, int ldu, T *v, int ldv, T *work, int lwork, int *info,              \
                             gesvdjInfo_t params, int batch)                                                 \
    {                                                                                                        \
        SOLVE_32(routine,                                                                                    \
                 (MODE_SHAPE(GESVDJ, type, false, batch), ARRAYS, .params = params, .is_batched = true),     \
                 (handle, jobz, MATRICES, &least, params, batch), handle, jobz, MATRICES, work, lwork, info, \
                 params, batch);                                                                             \
    }

#define STRIDED rank, m, n, a, lda, stride_a, s, stride_s, u, ldu, stride_u, v, ldv, stride_v
#define STRIDED_ARRAYS                                                                                       \
    .a = {a, lda, stride_a}, .s = {s, 0, stride_s}, .u = {u, ldu, stride_u}, .v = {v, ldv, stride_v}

#define GESVDA_ROUTINES(routine, type, T, R)                                                                 \
    cusolverStatus_t routine##_bufferSize(cusolverDnHandle_t handle, cusolverEigMode_t jobz, int rank,       \
                                          int m, int n, const T *a, int lda, long long stride_a, const R *s, \
                                          long long stride_s, const T *u, int ldu, long long stride_u,       \
                                          const T *v, int ldv, long long stride_v, int *lwork, int batch)    \
    {                                                                                                        \
        QUERY_32(routine, T, (MODE_SHAPE(GESVDA, type, true, batch)), handle, jobz, STRIDED, lwork, batch);  \
    }                                                                                                        \
    cusolverStatus_t routine(cusolverDnHandle_t handle, cusolverEigMode_t jobz, int rank, int m, int n,      \
                             const T *a, int lda, long long stride_a, R *s, long long stride_s, T *u,        \
                             int ldu, long long stride_u, T *v, int ldv, long long stride_v, T *work,        \
                             int lwork, int *info, double *residuals, int batch)                             \
    {                                                                                                        \
        SOLVE_32(                                                                                            \
            routine,                                                                                         \
            (MODE_SHAPE(GESVDA, type, true, batch), STRIDED_ARRAYS, .rank = rank, .residuals = residuals),   \
            (handle, jobz, STRIDED, &least, batch), handle, jobz, STRIDED, work, lwork, info, residuals,     \
            batch);                                                                                          \
    }

#define ROUTINES(X, ...)                                                                                     \
    GESVD_ROUTINES(cusolverDn##X##gesvd, __VA_ARGS__)                                                        \
    GESVDJ_ROUTINES(cusolverDn##X##gesvdj, __VA_ARGS__)                                                      \
    GESVDJ_BATCHED_ROUTINES(cusolverDn##X##gesvdjBatched, __VA_ARGS__)                                       \
    GESVDA_ROUTINES(cusolverDn##X##gesvdaStridedBatched, __VA_ARGS__)

ROUTINES(S, RESLA_F32, float, float)
ROUTINES(D, RESLA_F64, double, double)
ROUTINES(C, RESLA_C64, cuComplex, float)
ROUTINES(Z, RESLA_C128, cuDoubleComplex, double)

#define TYPED_PARAMETERS(Pointer)                                                                            \
    int64_t m, int64_t n, cudaDataType a_type, Pointer a, int64_t lda, cudaDataType s_type, Pointer s,       \
        cudaDataType u_type, Pointer u, int64_t ldu, cudaDataType v_type, Pointer v, int64_t ldv,            \
        cudaDataType compute_type
#define TYPED m, n, a_type, a, lda, s_type, s, u_type, u, ldu, v_type, v, ldv, compute_type
#define DTYPE dtype_of(a_type, s_type, u_type, v_type, compute_type)

cusolverStatus_t cusolverDnXgesvd_bufferSize(cusolverDnHandle_t handle, cusolverDnParams_t params,
                                             signed char jobu, signed char jobvt,
                                             TYPED_PARAMETERS(const void *), size_t *device_bytes,
                                             size_t *host_bytes)
{
    QUERY_64(cusolverDnXgesvd, (SHAPE(GESVD, DTYPE, jobu, jobvt, 1)), handle, params, jobu, jobvt, TYPED,
             device_bytes, host_bytes);
}

cusolverStatus_t cusolverDnXgesvd(cusolverDnHandle_t handle, cusolverDnParams_t params, signed char jobu,
                                  signed char jobvt, TYPED_PARAMETERS(void *), void *work,
                                  size_t device_bytes, void *host_work, size_t host_bytes, int *info)
{
    SOLVE_64(cusolverDnXgesvd, (SHAPE(GESVD, DTYPE, jobu, jobvt, 1), ARRAYS),
             (handle, params, jobu, jobvt, TYPED, &least, &least_on_host), handle, params, jobu, jobvt, TYPED,
             work, device_bytes, host_work, host_bytes, info);
}

cusolverStatus_t cusolverDnXgesvdp_bufferSize(cusolverDnHandle_t handle, cusolverDnParams_t params,
                                              cusolverEigMode_t jobz, int econ,
                                              TYPED_PARAMETERS(const void *), size_t *device_bytes,
                                              size_t *host_bytes)
{
    QUERY_64(cusolverDnXgesvdp, (MODE_SHAPE(GESVDP, DTYPE, econ, 1)), handle, params, jobz, econ, TYPED,
             device_bytes, host_bytes);
}

cusolverStatus_t cusolverDnXgesvdp(cusolverDnHandle_t handle, cusolverDnParams_t params,
                                   cusolverEigMode_t jobz, int econ, TYPED_PARAMETERS(void *), void *work,
                                   size_t device_bytes, void *host_work, size_t host_bytes, int *info,
                                   double *perturbation)
{
    SOLVE_64(cusolverDnXgesvdp, (MODE_SHAPE(GESVDP, DTYPE, econ, 1), ARRAYS, .perturbation = perturbation),
             (handle, params, jobz, econ, TYPED, &least, &least_on_host), handle, params, jobz, econ, TYPED,
             work, device_bytes, host_work, host_bytes, info, perturbation);
}
// NOLINTEND(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name)
