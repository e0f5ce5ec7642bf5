#include "api/lapack/call.h"

#include "host_fallback/entries.h"

#include <ctype.h>
#include <float.h>

const char *routine_name(lapack_driver driver, resla_dtype dtype)
{
    static const char *const names[][LAPACK_DRIVERS] = {
        [RESLA_F32] = {"sgesvd", "sgesdd", "sgelsd", "ssyevd"},
        [RESLA_F64] = {"dgesvd", "dgesdd", "dgelsd", "dsyevd"},
        [RESLA_C64] = {"cgesvd", "cgesdd", "cgelsd", "cheevd"},
        [RESLA_C128] = {"zgesvd", "zgesdd", "zgelsd", "zheevd"}};
    return names[dtype][driver];
}

static char letter_at(const char *given)
{
    return (char)(given ? *given : 0);
}

static int32_t integer_at(const int32_t *given)
{
    return given ? *given : 0;
}

/* The members that a call holds as they arrive. */
#define SAME_MEMBERS(x)                                                                                      \
    .driver = (x)->driver, .dtype = (x)->dtype, .a = (x)->a, .s = (x)->s, .u = (x)->u, .vt = (x)->vt,        \
    .work = (x)->work, .rwork = (x)->rwork, .iwork = (x)->iwork, .b = (x)->b, .rcond = (x)->rcond,           \
    .rank = (x)->rank

lapack_call call_read(const lapack_arguments *given)
{
    return (lapack_call){SAME_MEMBERS(given),
                         .jobu = letter_at(given->jobu),
                         .jobvt = letter_at(given->jobvt),
                         .uplo = letter_at(given->uplo),
                         .m = *given->m,
                         .n = *given->n,
                         .nrhs = integer_at(given->nrhs),
                         .lda = *given->lda,
                         .ldb = integer_at(given->ldb),
                         .ldu = integer_at(given->ldu),
                         .ldvt = integer_at(given->ldvt),
                         .lwork = *given->lwork,
                         .lrwork = integer_at(given->lrwork),
                         .liwork = integer_at(given->liwork)};
}

lapack_arguments call_arguments(const lapack_call *call, int32_t *info)
{
    return (lapack_arguments){SAME_MEMBERS(call),      .jobu = &call->jobu,     .jobvt = &call->jobvt,
                              .uplo = &call->uplo,     .m = &call->m,           .n = &call->n,
                              .nrhs = &call->nrhs,     .lda = &call->lda,       .ldb = &call->ldb,
                              .ldu = &call->ldu,       .ldvt = &call->ldvt,     .lwork = &call->lwork,
                              .lrwork = &call->lrwork, .liwork = &call->liwork, .info = info};
}

bool call_is_query(const lapack_call *call)
{
    return call->lwork == WORKSPACE_QUERY || call->lrwork == WORKSPACE_QUERY ||
           call->liwork == WORKSPACE_QUERY;
}

bool call_has_work(const lapack_call *call)
{
    return !call_is_query(call) && call->m > 0 && call->n > 0;
}

bool call_is_upper(const lapack_call *call)
{
    return toupper((unsigned char)call->uplo) == 'U';
}

lapack_jobs call_jobs(const lapack_call *call)
{
    const lapack_jobs jobs = {(char)toupper((unsigned char)call->jobu),
                              (char)toupper((unsigned char)call->jobvt)};
    if (call->driver == GELSD || call->driver == SYEVD)
        return (lapack_jobs){jobs.u == 'V' ? 'O' : 'N', 'N'};
    if (call->driver == GESDD && jobs.u == 'O')
        return call->m >= call->n ? (lapack_jobs){'O', 'S'} : (lapack_jobs){'S', 'O'};
    return jobs;
}

/* The vectors that a job gives of a factor whose full size is `all`. */
static int64_t vectors_of(const lapack_call *call, char job, int64_t all)
{
    if (job == 'N')
        return 0;
    return job == 'A' ? all : min64(call->m, call->n);
}

static resla_matrix view_of(const lapack_call *call, void *data, int64_t rows, int64_t cols, int64_t pitch)
{
    return resla_colmajor_ld(data, call->dtype, rows, cols, pitch, 1);
}

svd_operands call_operands(const lapack_call *call)
{
    const lapack_jobs jobs = call_jobs(call);
    const int64_t m = call->m, n = call->n, k = min64(m, n);
    const resla_matrix a = view_of(call, call->a, m, n, call->lda);
    return (svd_operands){
        .a = a,
        .s = resla_colmajor(call->s, resla_real_dtype(call->dtype), k, 1, 1),
        .u = jobs.u == 'O' ? view_of(call, call->a, m, k, call->lda)
                           : view_of(call, call->u, m, vectors_of(call, jobs.u, m), call->ldu),
        .vh = jobs.vt == 'O' ? view_of(call, call->a, k, n, call->lda)
                             : view_of(call, call->vt, vectors_of(call, jobs.vt, n), n, call->ldvt)};
}

resla_matrix call_b(const lapack_call *call, int64_t rows)
{
    return view_of(call, call->b, rows, call->nrhs, call->ldb);
}

bool call_a_is_finite(const lapack_call *call)
{
    const resla_matrix a = call_operands(call).a;
    if (call->driver != SYEVD)
        return entries_are_finite(&a);
    for (int64_t j = 0; j < a.cols; ++j) {
        const resla_matrix beside =
            call_is_upper(call) ? view_block(a, 0, j, j, 1) : view_block(a, j + 1, j, a.rows - j - 1, 1);
        if (!isfinite(creal(entry_get(&a, j, j))) || !entries_are_finite(&beside))
            return false;
    }
    return true;
}

/* LAPACK documents the unit roundoff for a negative RCOND, and takes it for any outside (0, 1). */
double call_cutoff(const lapack_call *call)
{
    const bool single = dtype_is_single(call->dtype);
    const double rcond = part_get(call->rcond, single, 0);
    if (rcond > 0 && rcond < 1)
        return rcond;
    return (single ? FLT_EPSILON : DBL_EPSILON) / 2;
}
