/* cuBLAS, over CBLAS and LAPACKE. */
#include "tests/emulator/vendor.h"

#include <cblas.h>
#include <cublas_v2.h>

struct cublasContext : emulator::vendor_handle {
};

static cublasStatus_t submit(cublasHandle_t handle, std::function<void()> run)
{
    return handle->submit(std::move(run)) ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
}

cublasStatus_t cublasCreate(cublasHandle_t *handle)
{
    *handle = new cublasContext;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle)
{
    delete handle;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream)
{
    handle->stream = stream;
    handle->work = nullptr;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void *workspace, size_t bytes)
{
    handle->work = workspace;
    handle->work_bytes = bytes;
    return uintptr_t(workspace) % 256 ? CUBLAS_STATUS_INVALID_VALUE : CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t, cublasMath_t)
{
    return CUBLAS_STATUS_SUCCESS;
}

const char *cublasGetStatusString(cublasStatus_t code)
{
    return code == CUBLAS_STATUS_ALLOC_FAILED ? "out of memory" : "the call was refused";
}

static CBLAS_TRANSPOSE operation(cublasOperation_t op)
{
    return op == CUBLAS_OP_N ? CblasNoTrans : op == CUBLAS_OP_T ? CblasTrans : CblasConjTrans;
}

/* CBLAS takes a real scalar by value, and a complex one by address. */
template <class T>
static auto scalar(const T &x)
{
    if constexpr (std::is_floating_point_v<T>)
        return x;
    else
        return &x;
}

#define ROUTINES(X, x, T, R)                                                                                 \
    cublasStatus_t cublas##X##gemmStridedBatched(                                                            \
        cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k,          \
        const T *alpha, const T *a, int lda, long long step_a, const T *b, int ldb, long long step_b,        \
        const T *beta, T *c, int ldc, long long step_c, int batch)                                           \
    {                                                                                                        \
        if (lda < std::max(1, op_a == CUBLAS_OP_N ? m : k) ||                                                \
            ldb < std::max(1, op_b == CUBLAS_OP_N ? k : n) || ldc < std::max(1, m) ||                        \
            (uintptr_t(a) | uintptr_t(b) | uintptr_t(c)) % sizeof(T))                                        \
            return CUBLAS_STATUS_INVALID_VALUE;                                                              \
        return submit(handle, [=, by = *alpha, keep = *beta] {                                               \
            for (int i = 0; i < batch; ++i)                                                                  \
                cblas_##x##gemm(CblasColMajor, operation(op_a), operation(op_b), m, n, k, scalar(by),        \
                                a + i * step_a, lda, b + i * step_b, ldb, scalar(keep), c + i * step_c,      \
                                ldc);                                                                        \
        });                                                                                                  \
    }                                                                                                        \
                                                                                                             \
    cublasStatus_t cublas##X##getrfBatched(cublasHandle_t handle, int n, T *const a[], int lda, int *pivots, \
                                           int *info, int batch)                                             \
    {                                                                                                        \
        return submit(handle, [=] {                                                                          \
            for (int64_t i = 0; i < batch; ++i)                                                              \
                info[i] = LAPACKE_##x##getrf_work(LAPACK_COL_MAJOR, n, n, a[i], lda, pivots + i * n);        \
        });                                                                                                  \
    }

FOR_EACH_TYPE(ROUTINES)
