#include "api/lapack/other.h"

#include "api/lapack/routines.h"
#include "runtime/base/view.h"

#include <dlfcn.h>
#include <stdio.h>

lapack_routine routine_find(void *library, const lapack_call *call)
{
    char symbol[sizeof "dgesvd_"];
    (void)snprintf(symbol, sizeof symbol, "%s_", routine_name(call->driver, call->dtype));
    lapack_routine routine = NULL;
    *(void **)&routine = dlsym(library, symbol);
    return routine;
}

#define SVD_ARGUMENTS(x)                                                                                     \
    (x)->m, (x)->n, (x)->a, (x)->lda, (x)->s, (x)->u, (x)->ldu, (x)->vt, (x)->ldvt, (x)->work, (x)->lwork

static void forward_svd(lapack_routine routine, const lapack_arguments *x)
{
    if (x->driver == GESVD && dtype_is_complex(x->dtype))
        ((complex_gesvd *)routine)(x->jobu, x->jobvt, SVD_ARGUMENTS(x), x->rwork, x->info, 1, 1);
    else if (x->driver == GESVD)
        ((real_gesvd *)routine)(x->jobu, x->jobvt, SVD_ARGUMENTS(x), x->info, 1, 1);
    else if (dtype_is_complex(x->dtype))
        ((complex_gesdd *)routine)(x->jobu, SVD_ARGUMENTS(x), x->rwork, x->iwork, x->info, 1);
    else
        ((real_gesdd *)routine)(x->jobu, SVD_ARGUMENTS(x), x->iwork, x->info, 1);
}

static void forward_gelsd(lapack_routine routine, const lapack_arguments *x)
{
    if (dtype_is_complex(x->dtype))
        ((complex_gelsd *)routine)(x->m, x->n, x->nrhs, x->a, x->lda, x->b, x->ldb, x->s, x->rcond, x->rank,
                                   x->work, x->lwork, x->rwork, x->iwork, x->info);
    else
        ((real_gelsd *)routine)(x->m, x->n, x->nrhs, x->a, x->lda, x->b, x->ldb, x->s, x->rcond, x->rank,
                                x->work, x->lwork, x->iwork, x->info);
}

static void forward_syevd(lapack_routine routine, const lapack_arguments *x)
{
    if (dtype_is_complex(x->dtype))
        ((complex_heevd *)routine)(x->jobu, x->uplo, x->n, x->a, x->lda, x->s, x->work, x->lwork, x->rwork,
                                   x->lrwork, x->iwork, x->liwork, x->info, 1, 1);
    else
        ((real_syevd *)routine)(x->jobu, x->uplo, x->n, x->a, x->lda, x->s, x->work, x->lwork, x->iwork,
                                x->liwork, x->info, 1, 1);
}

void routine_forward(lapack_routine routine, const lapack_arguments *x)
{
    if (x->driver == GELSD)
        forward_gelsd(routine, x);
    else if (x->driver == SYEVD)
        forward_syevd(routine, x);
    else
        forward_svd(routine, x);
}

int32_t routine_run(lapack_routine routine, const lapack_call *call)
{
    int32_t info = 0;
    const lapack_arguments x = call_arguments(call, &info);
    routine_forward(routine, &x);
    return info;
}
