/* Each routine's arguments, in the order in which LAPACK checks them and with its numbers for them. */
#include "api/lapack/workspace.h"
#include "api/stand_in/letters.h"
#include "runtime/base/view.h"

#include <inttypes.h>

typedef struct bound {
    int32_t argument;
    const char *name;
    int64_t value, least;
} bound;

static int32_t check_bounds(const bound *bounds, size_t count, message *error)
{
    for (const bound *x = bounds; x < bounds + count; ++x)
        if (x->value < x->least)
            return FAIL(error, x->argument, "%s is %" PRId64 ", but must be at least %" PRId64, x->name,
                        x->value, x->least);
    return 0;
}

/* A query may give any lengths. */
static workspace_sizes least_lengths(const lapack_call *call)
{
    return call_is_query(call) ? (workspace_sizes){INT32_MIN, INT32_MIN, INT32_MIN} : workspace_least(call);
}

/* The rows that a factor's own array needs, given those of the thin and the full factor. */
static int64_t least_rows(char job, int64_t thin, int64_t all)
{
    if (job == 'A')
        return max64(all, 1);
    return job == 'S' ? max64(thin, 1) : 1;
}

static int32_t check_svd(const lapack_call *call, message *error)
{
    const lapack_jobs jobs = call_jobs(call);
    if (!is_one_of(jobs.u, "NOSA"))
        return FAIL(error, 1, "%s is not N, O, S or A", call->driver == GESDD ? "JOBZ" : "JOBU");
    if (!is_one_of(jobs.vt, "NOSA"))
        return FAIL(error, 2, "JOBVT is not N, O, S or A");
    if (jobs.u == 'O' && jobs.vt == 'O')
        return FAIL(error, 2, "JOBU and JOBVT are both O");
    const int32_t last_job = call->driver == GESVD ? 2 : 1;
    const bound bounds[] = {
        {last_job + 1, "M", call->m, 0},
        {last_job + 2, "N", call->n, 0},
        {last_job + 4, "LDA", call->lda, max64(call->m, 1)},
        {last_job + 7, "LDU", call->ldu, least_rows(jobs.u, call->m, call->m)},
        {last_job + 9, "LDVT", call->ldvt, least_rows(jobs.vt, min64(call->m, call->n), call->n)},
        {last_job + 11, "LWORK", call->lwork, least_lengths(call).work},
    };
    return check_bounds(bounds, sizeof bounds / sizeof *bounds, error);
}

static int32_t check_gelsd(const lapack_call *call, message *error)
{
    const bound bounds[] = {
        {1, "M", call->m, 0},
        {2, "N", call->n, 0},
        {3, "NRHS", call->nrhs, 0},
        {5, "LDA", call->lda, max64(call->m, 1)},
        {7, "LDB", call->ldb, max64(max64(call->m, call->n), 1)},
        {12, "LWORK", call->lwork, least_lengths(call).work},
    };
    return check_bounds(bounds, sizeof bounds / sizeof *bounds, error);
}

static int32_t check_syevd(const lapack_call *call, message *error)
{
    if (!is_one_of(call->jobu, "NnVv"))
        return FAIL(error, 1, "JOBZ is not N or V");
    if (!is_one_of(call->uplo, "UuLl"))
        return FAIL(error, 2, "UPLO is not U or L");
    const bool is_complex = dtype_is_complex(call->dtype);
    const workspace_sizes least = least_lengths(call);
    const bound bounds[] = {
        {3, "N", call->n, 0},
        {5, "LDA", call->lda, max64(call->n, 1)},
        {8, "LWORK", call->lwork, least.work},
        {10, "LRWORK", call->lrwork, is_complex ? least.rwork : INT32_MIN},
        {is_complex ? 12 : 10, "LIWORK", call->liwork, least.iwork},
    };
    return check_bounds(bounds, sizeof bounds / sizeof *bounds, error);
}

int32_t call_check(const lapack_call *call, message *error)
{
    if (call->driver == GELSD)
        return check_gelsd(call, error);
    return call->driver == SYEVD ? check_syevd(call, error) : check_svd(call, error);
}

int32_t call_not_finite_info(const lapack_call *call)
{
    return call->driver == GESVD ? -5 : -4;
}
