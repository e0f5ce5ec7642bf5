/* The eight symbols. */
#include "api/lapack/call.h"
#include "api/lapack/routines.h"

#define SERVE(driver, dtype, jobu, jobvt, rwork, iwork)                                                      \
    lapack_serve(&(lapack_arguments){driver, dtype, jobu, jobvt, m, n, lda, ldu, ldvt, lwork, a, s, u, vt,   \
                                     work, rwork, iwork, info},                                              \
                 __builtin_return_address(0))

// NOLINTBEGIN(readability-non-const-parameter): iwork and info are written through the struct
RESLA_API void sgesvd_(const char *jobu, const char *jobvt, SHARED_PARAMETERS, int32_t *info)
{
    SERVE(GESVD, RESLA_F32, jobu, jobvt, NULL, NULL);
}

RESLA_API void dgesvd_(const char *jobu, const char *jobvt, SHARED_PARAMETERS, int32_t *info)
{
    SERVE(GESVD, RESLA_F64, jobu, jobvt, NULL, NULL);
}

RESLA_API void cgesvd_(const char *jobu, const char *jobvt, SHARED_PARAMETERS, void *rwork, int32_t *info)
{
    SERVE(GESVD, RESLA_C64, jobu, jobvt, rwork, NULL);
}

RESLA_API void zgesvd_(const char *jobu, const char *jobvt, SHARED_PARAMETERS, void *rwork, int32_t *info)
{
    SERVE(GESVD, RESLA_C128, jobu, jobvt, rwork, NULL);
}

RESLA_API void sgesdd_(const char *jobz, SHARED_PARAMETERS, int32_t *iwork, int32_t *info)
{
    SERVE(GESDD, RESLA_F32, jobz, jobz, NULL, iwork);
}

RESLA_API void dgesdd_(const char *jobz, SHARED_PARAMETERS, int32_t *iwork, int32_t *info)
{
    SERVE(GESDD, RESLA_F64, jobz, jobz, NULL, iwork);
}

RESLA_API void cgesdd_(const char *jobz, SHARED_PARAMETERS, void *rwork, int32_t *iwork, int32_t *info)
{
    SERVE(GESDD, RESLA_C64, jobz, jobz, rwork, iwork);
}

RESLA_API void zgesdd_(const char *jobz, SHARED_PARAMETERS, void *rwork, int32_t *iwork, int32_t *info)
{
    SERVE(GESDD, RESLA_C128, jobz, jobz, rwork, iwork);
}
// NOLINTEND(readability-non-const-parameter)
