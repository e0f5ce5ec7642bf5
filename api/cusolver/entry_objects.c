/* The functions on cuSOLVER's handle, gesvdjInfo and syevjInfo that must know of Resla's solves. */
#include "api/cusolver/serve.h"

cusolverStatus_t cusolverDnDestroy(cusolverDnHandle_t handle)
{
    const real_cusolver real = REAL_FOR_CALLER();
    if (!real.is_called_by_resla)
        serve_forget(handle);
    return REAL(real, cusolverDnDestroy, handle);
}

// NOLINTBEGIN(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name): T is a type
#define GETTER(name, Info, T, field)                                                                         \
    cusolverStatus_t name(cusolverDnHandle_t handle, Info info, T *field)                                    \
    {                                                                                                        \
        const real_cusolver real = REAL_FOR_CALLER();                                                        \
        jacobi_report report;                                                                                \
        cusolverStatus_t status;                                                                             \
        if (!field || !serve_report(real, handle, info, &report, &status))                                   \
            return REAL(real, name, handle, info, field);                                                    \
        if (status == CUSOLVER_STATUS_SUCCESS)                                                               \
            *field = report.field;                                                                           \
        return status;                                                                                       \
    }

#define FUNCTIONS(driver, Driver)                                                                            \
    GETTER(cusolverDnX##driver##GetResidual, driver##Info_t, double, residual)                               \
    GETTER(cusolverDnX##driver##GetSweeps, driver##Info_t, int, sweeps)                                      \
    cusolverStatus_t cusolverDnDestroy##Driver##Info(driver##Info_t info)                                    \
    {                                                                                                        \
        const real_cusolver real = REAL_FOR_CALLER();                                                        \
        record_release(info);                                                                                \
        return REAL(real, cusolverDnDestroy##Driver##Info, info);                                            \
    }

FUNCTIONS(gesvdj, Gesvdj)
FUNCTIONS(syevj, Syevj)
// NOLINTEND(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name)
