/* LAPACK's symbols. */
#include "api/lapack/call.h"
#include "api/lapack/routines.h"

#define SERVE(...)                                                                                           \
    lapack_serve(&(lapack_arguments){__VA_ARGS__, .n = n, .a = a, .lda = lda, .work = work, .lwork = lwork,  \
                                     .info = info},                                                          \
                 __builtin_return_address(0))

#define SERVE_SVD(driver, dtype, jobu, jobvt, reals, integers)                                               \
    SERVE(driver, dtype, jobu, jobvt, m, .s = s, .u = u, .ldu = ldu, .vt = vt, .ldvt = ldvt,                 \
          .rwork = (reals), .iwork = (integers))

#define SERVE_GELSD(dtype, reals)                                                                            \
    SERVE(GELSD, dtype, .m = m, .nrhs = nrhs, .b = b, .ldb = ldb, .s = s, .rcond = rcond, .rank = rank,      \
          .rwork = (reals), .iwork = iwork)

#define SERVE_SYEVD(dtype, reals, length)                                                                    \
    SERVE(SYEVD, dtype, jobz, .uplo = uplo, .m = n, .s = w, .rwork = (reals), .lrwork = (length),            \
          .iwork = iwork, .liwork = liwork)

// NOLINTBEGIN(readability-non-const-parameter): rank, iwork and info are written through the struct
RESLA_API void sgesvd_(const char *jobu, const char *jobvt, SVD_PARAMETERS, int32_t *info)
{
    SERVE_SVD(GESVD, RESLA_F32, jobu, jobvt, NULL, NULL);
}

RESLA_API void dgesvd_(const char *jobu, const char *jobvt, SVD_PARAMETERS, int32_t *info)
{
    SERVE_SVD(GESVD, RESLA_F64, jobu, jobvt, NULL, NULL);
}

RESLA_API void cgesvd_(const char *jobu, const char *jobvt, SVD_PARAMETERS, void *rwork, int32_t *info)
{
    SERVE_SVD(GESVD, RESLA_C64, jobu, jobvt, rwork, NULL);
}

RESLA_API void zgesvd_(const char *jobu, const char *jobvt, SVD_PARAMETERS, void *rwork, int32_t *info)
{
    SERVE_SVD(GESVD, RESLA_C128, jobu, jobvt, rwork, NULL);
}

RESLA_API void sgesdd_(const char *jobz, SVD_PARAMETERS, int32_t *iwork, int32_t *info)
{
    SERVE_SVD(GESDD, RESLA_F32, jobz, jobz, NULL, iwork);
}

RESLA_API void dgesdd_(const char *jobz, SVD_PARAMETERS, int32_t *iwork, int32_t *info)
{
    SERVE_SVD(GESDD, RESLA_F64, jobz, jobz, NULL, iwork);
}

RESLA_API void cgesdd_(const char *jobz, SVD_PARAMETERS, void *rwork, int32_t *iwork, int32_t *info)
{
    SERVE_SVD(GESDD, RESLA_C64, jobz, jobz, rwork, iwork);
}

RESLA_API void zgesdd_(const char *jobz, SVD_PARAMETERS, void *rwork, int32_t *iwork, int32_t *info)
{
    SERVE_SVD(GESDD, RESLA_C128, jobz, jobz, rwork, iwork);
}

RESLA_API void sgelsd_(GELSD_PARAMETERS, int32_t *iwork, int32_t *info)
{
    SERVE_GELSD(RESLA_F32, NULL);
}

RESLA_API void dgelsd_(GELSD_PARAMETERS, int32_t *iwork, int32_t *info)
{
    SERVE_GELSD(RESLA_F64, NULL);
}

RESLA_API void cgelsd_(GELSD_PARAMETERS, void *rwork, int32_t *iwork, int32_t *info)
{
    SERVE_GELSD(RESLA_C64, rwork);
}

RESLA_API void zgelsd_(GELSD_PARAMETERS, void *rwork, int32_t *iwork, int32_t *info)
{
    SERVE_GELSD(RESLA_C128, rwork);
}

RESLA_API void ssyevd_(SYEVD_PARAMETERS, int32_t *iwork, const int32_t *liwork, int32_t *info)
{
    SERVE_SYEVD(RESLA_F32, NULL, NULL);
}

RESLA_API void dsyevd_(SYEVD_PARAMETERS, int32_t *iwork, const int32_t *liwork, int32_t *info)
{
    SERVE_SYEVD(RESLA_F64, NULL, NULL);
}

RESLA_API void cheevd_(SYEVD_PARAMETERS, void *rwork, const int32_t *lrwork, int32_t *iwork,
                       const int32_t *liwork, int32_t *info)
{
    SERVE_SYEVD(RESLA_C64, rwork, lrwork);
}

RESLA_API void zheevd_(SYEVD_PARAMETERS, void *rwork, const int32_t *lrwork, int32_t *iwork,
                       const int32_t *liwork, int32_t *info)
{
    SERVE_SYEVD(RESLA_C128, rwork, lrwork);
}
// NOLINTEND(readability-non-const-parameter)
