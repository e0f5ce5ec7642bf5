/* These are the sizes that LAPACK's routines test for, some of which are below those that they document. A
 * problem is k x `length` or its transpose; one that is long enough starts with a QR factorisation. */
#include "api/lapack/workspace.h"

#include "host_fallback/entries.h"

#include <math.h>

/* The largest integer of 32 bits that a float holds. */
enum { MAX_WORK = INT32_MAX - 127 };

static int64_t gesvd_work(int64_t length, int64_t k, bool is_complex, char long_job)
{
    const bool drops_q = long_job == 'N' && length >= (int64_t)((float)k * 1.6f);
    if (is_complex)
        return drops_q ? 3 * k : 2 * k + length;
    return drops_q ? 5 * k : max64(3 * k + length, 5 * k);
}

static int64_t gesdd_real_work(int64_t length, int64_t k, char long_job)
{
    const int64_t bidiagonal = long_job == 'N' ? 7 * k : 3 * k * k + 4 * k;
    if (length < k * 11 / 6)
        return 3 * k + max64(length, bidiagonal + (long_job == 'O' ? k * k : 0));
    if (long_job == 'N')
        return k + bidiagonal;
    if (long_job == 'A')
        return k * k + max64(3 * k + bidiagonal, k + length);
    return (long_job == 'O' ? 2 : 1) * k * k + 3 * k + bidiagonal;
}

static int64_t gesdd_complex_work(int64_t length, int64_t k, char long_job)
{
    if (length < k * 17 / 9)
        return 2 * k + length + (long_job == 'O' ? k * k : 0);
    if (long_job == 'N')
        return 3 * k;
    if (long_job == 'A')
        return k * k + max64(3 * k, k + length);
    return (long_job == 'O' ? 2 : 1) * k * k + 3 * k;
}

/* The order of the blocks at which gelsd's divide and conquer stops: ilaenv's SMLSIZ. */
enum { LEAF = 25 };

/* The depth of that tree, with the routine's own rounding. */
static int64_t gelsd_levels(int64_t k, bool single)
{
    const double depth =
        single ? logf((float)k / (LEAF + 1)) / logf(2) : log((double)k / (LEAF + 1)) / log(2);
    return max64((int64_t)depth + 1, 0);
}

static workspace_sizes gelsd_sizes(const lapack_call *call, int64_t length, int64_t k)
{
    const int64_t levels = gelsd_levels(k, dtype_is_single(call->dtype)), nrhs = call->nrhs, leaf = LEAF;
    const int64_t tree = k * (2 * leaf + 8 * levels), block = (leaf + 1) * (leaf + 1),
                  iwork = k * (3 * levels + 11);
    if (!dtype_is_complex(call->dtype))
        return (workspace_sizes){12 * k + tree + k * nrhs + block, 0, iwork};
    const bool starts_with_qr = call->m >= call->n && length >= (int64_t)((float)k * 1.6f);
    return (workspace_sizes){2 * k + max64(starts_with_qr ? k : length, k * nrhs),
                             10 * k + tree + 3 * leaf * nrhs + max64(block, call->n * (1 + nrhs) + 2 * nrhs),
                             iwork};
}

static workspace_sizes syevd_sizes(int64_t n, bool is_complex, bool has_vectors)
{
    if (n == 1)
        return (workspace_sizes){1, is_complex, 1};
    if (!has_vectors)
        return is_complex ? (workspace_sizes){n + 1, n, 1} : (workspace_sizes){2 * n + 1, 0, 1};
    return is_complex ? (workspace_sizes){2 * n + n * n, 1 + 5 * n + 2 * n * n, 3 + 5 * n}
                      : (workspace_sizes){1 + 6 * n + 2 * n * n, 0, 3 + 5 * n};
}

static workspace_sizes one_of_each(const lapack_call *call)
{
    const bool reports_all = call->driver == GELSD || call->driver == SYEVD;
    return (workspace_sizes){1, reports_all && dtype_is_complex(call->dtype), reports_all};
}

static workspace_sizes lapack_sizes(const lapack_call *call)
{
    const int64_t length = max64(call->m, call->n), k = min64(call->m, call->n);
    const lapack_jobs jobs = call_jobs(call);
    const char long_job = (char)(call->m >= call->n ? jobs.u : jobs.vt);
    const bool is_complex = dtype_is_complex(call->dtype);
    if (k <= 0)
        return one_of_each(call);
    if (k > MAX_WORK / 3) /* A alone would take exabytes, and the squares below would overflow */
        return (workspace_sizes){.work = INT64_MAX};
    switch (call->driver) {
    case GELSD:
        return gelsd_sizes(call, length, k);
    case SYEVD:
        return syevd_sizes(k, is_complex, jobs.u != 'N');
    case GESVD:
        return (workspace_sizes){.work = gesvd_work(length, k, is_complex, long_job)};
    default:
        return (workspace_sizes){
            .work = (is_complex ? gesdd_complex_work : gesdd_real_work)(length, k, long_job)};
    }
}

static bool fit_integers(workspace_sizes sizes)
{
    return max64(sizes.work, max64(sizes.rwork, sizes.iwork)) <= MAX_WORK;
}

bool workspace_suits_lapack(const lapack_call *call)
{
    return fit_integers(lapack_sizes(call));
}

workspace_sizes workspace_least(const lapack_call *call)
{
    const workspace_sizes sizes = lapack_sizes(call);
    return fit_integers(sizes) ? sizes : one_of_each(call);
}

static void report_length(void *array, resla_dtype dtype, double least, bool after_query)
{
    const bool single = dtype_is_single(dtype);
    const double best = after_query ? part_get(array, single, 0) : 0;
    const resla_matrix first = resla_colmajor(array, dtype, 1, 1, 1);
    /* Upwards, or the caller would come back with too little. */
    const double rounded = single && (float)least < least ? nextafterf((float)least, INFINITY) : least;
    entry_set(&first, 0, 0, best > rounded && best <= MAX_WORK ? best : rounded, 0);
}

void workspace_report(const lapack_call *call, bool after_query)
{
    const workspace_sizes least = workspace_least(call);
    report_length(call->work, call->dtype, (double)least.work, after_query);
    if (least.rwork)
        report_length(call->rwork, resla_real_dtype(call->dtype), (double)least.rwork, after_query);
    if (least.iwork)
        *call->iwork = (int32_t)max64(least.iwork, after_query ? *call->iwork : 0);
}
