/* cuSOLVER, over LAPACKE. Its SVDs are all gesvd, and always converge. */
#include "tests/emulator/vendor.h"
#include "tests/prof/mock_driver.h"

#include <cusolverDn.h>

using namespace emulator;

struct cusolverDnContext : vendor_handle {
};

struct gesvdjInfo {
};

namespace
{

constexpr int WORK_SIZE = 64;

template <class T>
vendor_handle with_work(cusolverDnHandle_t handle, T *work)
{
    return {handle->card, handle->stream, work, WORK_SIZE * sizeof(T)};
}

cusolverStatus_t submit(const vendor_handle &handle, std::function<void()> run)
{
    return handle.submit(std::move(run)) ? CUSOLVER_STATUS_SUCCESS : CUSOLVER_STATUS_EXECUTION_FAILED;
}

/* For the drivers that talk to the host. */
cusolverStatus_t converse(const vendor_handle &handle, std::function<void()> run)
{
    const std::lock_guard held(driver_lock);
    mock_copy(CUPTI_ACTIVITY_MEMCPY_KIND_HTOD, sizeof(int), 1);
    mock_copy(CUPTI_ACTIVITY_MEMCPY_KIND_DTOH, sizeof(int), 1);
    const bool done = handle.submit(std::move(run)) && cudaStreamSynchronize(handle.stream) == cudaSuccess;
    return done ? CUSOLVER_STATUS_SUCCESS : CUSOLVER_STATUS_EXECUTION_FAILED;
}

template <class Size>
cusolverStatus_t ask(Size *size)
{
    *size = WORK_SIZE;
    return CUSOLVER_STATUS_SUCCESS;
}

template <class T>
T conjugate(T x)
{
    if constexpr (!std::is_floating_point_v<T>)
        x.y = -x.y;
    return x;
}

#define GESVD(X, x, T, R)                                                                                    \
    int gesvd(char job_u, char job_vh, int m, int n, T *a, int lda, R *s, T *u, int ldu, T *vh, int ldvh)    \
    {                                                                                                        \
        std::vector<R> unread(size_t(std::min(m, n)));                                                       \
        return LAPACKE_##x##gesvd(LAPACK_COL_MAJOR, job_u, job_vh, m, n, a, lda, s, u, ldu, vh, ldvh,        \
                                  unread.data());                                                            \
    }

FOR_EACH_TYPE(GESVD)

/* Gives V, not its adjoint. */
template <class T, class R>
int gesvdj(cusolverEigMode_t mode, bool thin, int m, int n, T *a, int lda, R *s, T *u, int ldu, T *v, int ldv)
{
    const char job = mode == CUSOLVER_EIG_MODE_NOVECTOR ? 'N' : thin ? 'S' : 'A';
    const int rows = thin ? std::min(m, n) : n;
    std::vector<T> vh(size_t(rows) * n);
    const int info = gesvd(job, job, m, n, a, lda, s, u, ldu, vh.data(), rows);
    for (int64_t j = 0; job != 'N' && j < rows; ++j)
        for (int64_t i = 0; i < n; ++i)
            v[i + j * ldv] = conjugate(vh[j + i * rows]);
    return info;
}

} // namespace

cusolverStatus_t cusolverDnCreate(cusolverDnHandle_t *handle)
{
    *handle = new cusolverDnContext;
    return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnDestroy(cusolverDnHandle_t handle)
{
    delete handle;
    return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnSetStream(cusolverDnHandle_t handle, cudaStream_t stream)
{
    handle->stream = stream;
    return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnCreateGesvdjInfo(gesvdjInfo_t *settings)
{
    *settings = new gesvdjInfo;
    return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnDestroyGesvdjInfo(gesvdjInfo_t settings)
{
    delete settings;
    return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnXgesvdjSetMaxSweeps(gesvdjInfo_t, int)
{
    return CUSOLVER_STATUS_SUCCESS;
}

#define ROUTINES(X, x, T, R)                                                                                 \
    cusolverStatus_t cusolverDn##X##getrf_bufferSize(cusolverDnHandle_t, int, int, T *, int, int *size)      \
    {                                                                                                        \
        return ask(size);                                                                                    \
    }                                                                                                        \
    cusolverStatus_t cusolverDn##X##getrf(cusolverDnHandle_t handle, int m, int n, T *a, int lda, T *work,   \
                                          int *pivots, int *info)                                            \
    {                                                                                                        \
        return submit(with_work(handle, work),                                                               \
                      [=] { *info = LAPACKE_##x##getrf_work(LAPACK_COL_MAJOR, m, n, a, lda, pivots); });     \
    }                                                                                                        \
    cusolverStatus_t cusolverDn##X##gesvd_bufferSize(cusolverDnHandle_t, int, int, int *size)                \
    {                                                                                                        \
        return ask(size);                                                                                    \
    }                                                                                                        \
    cusolverStatus_t cusolverDn##X##gesvd(cusolverDnHandle_t handle, signed char job_u, signed char job_vh,  \
                                          int m, int n, T *a, int lda, R *s, T *u, int ldu, T *vh, int ldvh, \
                                          T *work, int, R *, int *info)                                      \
    {                                                                                                        \
        if (m < n)                                                                                           \
            return CUSOLVER_STATUS_INVALID_VALUE;                                                            \
        return converse(with_work(handle, work),                                                             \
                        [=] { *info = gesvd(job_u, job_vh, m, n, a, lda, s, u, ldu, vh, ldvh); });           \
    }                                                                                                        \
    cusolverStatus_t cusolverDn##X##gesvdj_bufferSize(cusolverDnHandle_t, cusolverEigMode_t, int, int, int,  \
                                                      const T *, int, const R *, const T *, int, const T *,  \
                                                      int, int *size, gesvdjInfo_t)                          \
    {                                                                                                        \
        return ask(size);                                                                                    \
    }                                                                                                        \
    cusolverStatus_t cusolverDn##X##gesvdj(cusolverDnHandle_t handle, cusolverEigMode_t mode, int thin,      \
                                           int m, int n, T *a, int lda, R *s, T *u, int ldu, T *v, int ldv,  \
                                           T *work, int, int *info, gesvdjInfo_t)                            \
    {                                                                                                        \
        return converse(with_work(handle, work),                                                             \
                        [=] { *info = gesvdj(mode, thin, m, n, a, lda, s, u, ldu, v, ldv); });               \
    }                                                                                                        \
    cusolverStatus_t cusolverDn##X##gesvdjBatched_bufferSize(cusolverDnHandle_t, cusolverEigMode_t, int,     \
                                                             int, const T *, int, const R *, const T *, int, \
                                                             const T *, int, int *size, gesvdjInfo_t, int)   \
    {                                                                                                        \
        return ask(size);                                                                                    \
    }                                                                                                        \
    cusolverStatus_t cusolverDn##X##gesvdjBatched(cusolverDnHandle_t handle, cusolverEigMode_t mode, int m,  \
                                                  int n, T *a, int lda, R *s, T *u, int ldu, T *v, int ldv,  \
                                                  T *work, int, int *info, gesvdjInfo_t, int batch)          \
    {                                                                                                        \
        return submit(with_work(handle, work), [=] {                                                         \
            for (int64_t i = 0; i < batch; ++i)                                                              \
                info[i] = gesvdj(mode, false, m, n, a + i * lda * n, lda, s + i * std::min(m, n),            \
                                 u + i * ldu * m, ldu, v + i * ldv * n, ldv);                                \
        });                                                                                                  \
    }

FOR_EACH_TYPE(ROUTINES)

cusolverStatus_t cusolverDnXgesvdp_bufferSize(cusolverDnHandle_t, cusolverDnParams_t, cusolverEigMode_t, int,
                                              int64_t, int64_t, cudaDataType, const void *, int64_t,
                                              cudaDataType, const void *, cudaDataType, const void *, int64_t,
                                              cudaDataType, const void *, int64_t, cudaDataType,
                                              size_t *on_device, size_t *on_host)
{
    *on_host = 0;
    return ask(on_device);
}

cusolverStatus_t cusolverDnXgesvdp(cusolverDnHandle_t handle, cusolverDnParams_t, cusolverEigMode_t mode,
                                   int thin, int64_t m, int64_t n, cudaDataType type, void *a, int64_t lda,
                                   cudaDataType, void *s, cudaDataType, void *u, int64_t ldu, cudaDataType,
                                   void *v, int64_t ldv, cudaDataType, void *work, size_t, void *, size_t,
                                   int *info, double *perturbation)
{
    const auto solve = [=](auto element, auto real) {
        using T = decltype(element);
        return gesvdj(mode, thin, int(m), int(n), static_cast<T *>(a), int(lda),
                      static_cast<decltype(real) *>(s), static_cast<T *>(u), int(ldu), static_cast<T *>(v),
                      int(ldv));
    };
    *perturbation = 0;
    return converse(with_work(handle, static_cast<char *>(work)), [=] {
        *info = type == CUDA_R_32F   ? solve(0.f, 0.f)
                : type == CUDA_R_64F ? solve(0., 0.)
                : type == CUDA_C_32F ? solve(cuComplex(), 0.f)
                                     : solve(cuDoubleComplex(), 0.);
    });
}

/* The rest is for libresla_cusolver, which needs the queries. A solve that it passes on is refused. */

struct syevjInfo {
};

cusolverStatus_t cusolverDnGetStream(cusolverDnHandle_t handle, cudaStream_t *stream)
{
    *stream = handle->stream;
    return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnCreateSyevjInfo(syevjInfo_t *settings)
{
    *settings = new syevjInfo;
    return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnDestroySyevjInfo(syevjInfo_t settings)
{
    delete settings;
    return CUSOLVER_STATUS_SUCCESS;
}

#define EIGH(T, R) cusolverDnHandle_t, cusolverEigMode_t, cublasFillMode_t, int, const T *, int, const R *
#define QUERIES(X, Xsy, T, R)                                                                                \
    cusolverStatus_t cusolverDn##X##gesvdaStridedBatched_bufferSize(                                         \
        cusolverDnHandle_t, cusolverEigMode_t, int, int, int, const T *, int, long long, const R *,          \
        long long, const T *, int, long long, const T *, int, long long, int *size, int)                     \
    {                                                                                                        \
        return ask(size);                                                                                    \
    }                                                                                                        \
    cusolverStatus_t cusolverDn##Xsy##evd_bufferSize(EIGH(T, R), int *size)                                  \
    {                                                                                                        \
        return ask(size);                                                                                    \
    }                                                                                                        \
    cusolverStatus_t cusolverDn##Xsy##evj_bufferSize(EIGH(T, R), int *size, syevjInfo_t)                     \
    {                                                                                                        \
        return ask(size);                                                                                    \
    }                                                                                                        \
    cusolverStatus_t cusolverDn##Xsy##evjBatched_bufferSize(EIGH(T, R), int *size, syevjInfo_t, int)         \
    {                                                                                                        \
        return ask(size);                                                                                    \
    }

QUERIES(S, Ssy, float, float)
QUERIES(D, Dsy, double, double)
QUERIES(C, Che, cuComplex, float)
QUERIES(Z, Zhe, cuDoubleComplex, double)

cusolverStatus_t cusolverDnXgesvd_bufferSize(cusolverDnHandle_t, cusolverDnParams_t, signed char, signed char,
                                             int64_t, int64_t, cudaDataType, const void *, int64_t,
                                             cudaDataType, const void *, cudaDataType, const void *, int64_t,
                                             cudaDataType, const void *, int64_t, cudaDataType,
                                             size_t *on_device, size_t *on_host)
{
    *on_host = 0;
    return ask(on_device);
}

#define TYPED_EIGH                                                                                           \
    cusolverDnHandle_t, cusolverDnParams_t, cusolverEigMode_t, cublasFillMode_t, int64_t, cudaDataType,      \
        const void *, int64_t, cudaDataType, const void *, cudaDataType, size_t *on_device, size_t *on_host

cusolverStatus_t cusolverDnXsyevd_bufferSize(TYPED_EIGH)
{
    *on_host = 0;
    return ask(on_device);
}

extern "C" cusolverStatus_t cusolverDnXsyevBatched_bufferSize(TYPED_EIGH, int64_t)
{
    *on_host = 0;
    return ask(on_device);
}
