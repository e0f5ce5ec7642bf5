/* The signatures of LAPACK's routines with 32-bit integers, with every array of numbers untyped. Fortran adds
 * the lengths of the jobs at the end; C callers often leave them out, so the definitions here do without. */
#ifndef RESLA_API_LAPACK_ROUTINES_H
#define RESLA_API_LAPACK_ROUTINES_H

#include <stddef.h>
#include <stdint.h>

#define SVD_PARAMETERS                                                                                       \
    const int32_t *m, const int32_t *n, void *a, const int32_t *lda, void *s, void *u, const int32_t *ldu,   \
        void *vt, const int32_t *ldvt, void *work, const int32_t *lwork

typedef void real_gesvd(const char *jobu, const char *jobvt, SVD_PARAMETERS, int32_t *info, size_t, size_t);
typedef void complex_gesvd(const char *jobu, const char *jobvt, SVD_PARAMETERS, void *rwork, int32_t *info,
                           size_t, size_t);
typedef void real_gesdd(const char *jobz, SVD_PARAMETERS, int32_t *iwork, int32_t *info, size_t);
typedef void complex_gesdd(const char *jobz, SVD_PARAMETERS, void *rwork, int32_t *iwork, int32_t *info,
                           size_t);

#define GELSD_PARAMETERS                                                                                     \
    const int32_t *m, const int32_t *n, const int32_t *nrhs, void *a, const int32_t *lda, void *b,           \
        const int32_t *ldb, void *s, const void *rcond, int32_t *rank, void *work, const int32_t *lwork

typedef void real_gelsd(GELSD_PARAMETERS, int32_t *iwork, int32_t *info);
typedef void complex_gelsd(GELSD_PARAMETERS, void *rwork, int32_t *iwork, int32_t *info);

#define SYEVD_PARAMETERS                                                                                     \
    const char *jobz, const char *uplo, const int32_t *n, void *a, const int32_t *lda, void *w, void *work,  \
        const int32_t *lwork

typedef void real_syevd(SYEVD_PARAMETERS, int32_t *iwork, const int32_t *liwork, int32_t *info, size_t,
                        size_t);
typedef void complex_heevd(SYEVD_PARAMETERS, void *rwork, const int32_t *lrwork, int32_t *iwork,
                           const int32_t *liwork, int32_t *info, size_t, size_t);

#endif
