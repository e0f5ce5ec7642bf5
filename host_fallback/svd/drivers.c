/* Workspaces are sized from the minima in LAPACK's documentation, never by a workspace query. A query wraps
 * round in 32 bits and still reports success, and in single precision it may round down; a call with the
 * resulting size makes xerbla print, or writes out of bounds. */
#include "host_fallback/svd/drivers.h"

#include "host_fallback/blas.h"
#include "host_fallback/own_call.h"
#include "runtime/base/view.h"
#include <inttypes.h>
#include <lapacke.h>

_Static_assert(sizeof(lapack_int) == 4, "the limits below are those of 32-bit LAPACK");

/* What lets the Householder steps run blocked. A much taller matrix is reduced by QR first, so its height
 * matters only for a full U. */
static int64_t blocking_room(const driver_plan *p)
{
    return LAPACK_BLOCK * (p->n + (p->job == 'A' ? p->m : min64(p->m, 2 * p->n))) + LAPACK_BLOCK_TRIANGLE;
}

static int64_t gesdd_work(const driver_plan *p)
{
    const int64_t linear = p->m + 10 * p->n + blocking_room(p);
    if (p->job == 'N')
        return linear;
    if (dtype_is_complex(p->dtype))
        return p->n * p->n + linear;
    const bool qr_first = p->m + 1 >= p->n * 11 / 6;
    return (qr_first ? 4 : 3) * p->n * p->n + linear;
}

static int64_t gesdd_real_work(const driver_plan *p)
{
    if (!dtype_is_complex(p->dtype))
        return 0;
    if (p->job == 'N')
        return 7 * p->n;
    const int64_t bidiagonal = 5 * p->n * p->n + 5 * p->n;
    return p->m >= 2 * p->n ? bidiagonal : max64(bidiagonal, 2 * p->n * (p->m + p->n) + p->n);
}

static bool gesdd_fits(const driver_plan *p)
{
    /* The first test keeps the sizes themselves within 64 bits. */
    return (p->job == 'N' || p->n * p->n <= INT32_MAX) && gesdd_work(p) <= INT32_MAX &&
           gesdd_real_work(p) <= INT32_MAX;
}

static int64_t gesvd_work(const driver_plan *p)
{
    return p->m + 5 * p->n + blocking_room(p);
}

/* For vectors of a matrix with m >= 1.6 n, gesvd lays out its workspace by comparing lwork with
 * m n + n n + ..., which it computes in 32 bits. */
static bool gesvd_fits(const driver_plan *p)
{
    const bool compares = p->job != 'N' && p->m + 1 >= p->n * 8 / 5;
    return gesvd_work(p) <= INT32_MAX && (!compares || (p->m + p->n) * p->n <= INT32_MAX - gesvd_work(p));
}

/* Up to a side of 25 gesdd runs QR iteration too, and gesvd spends less time getting to it. But gesvd rotates
 * complex vectors where gesdd rotates real ones, and starts with a QR at a lower ratio of sides than pays. */
static bool gesvd_is_faster(const driver_plan *p)
{
    const bool early_qr = p->m >= p->n * 8 / 5 && p->m < p->n * 11 / 6;
    return p->m <= (dtype_is_complex(p->dtype) ? 4 : 25) && !early_qr;
}

void driver_prefer_gesvd(driver_plan *plan)
{
    plan->drivers[0] = DRIVER_GESVD;
    plan->drivers[1] = DRIVER_GESDD;
}

resla_status driver_check_side(int64_t m, message *error)
{
    if (m > INT32_MAX)
        return FAIL(error, RESLA_ERROR_UNSUPPORTED,
                    "a: a side of %" PRId64 " is above %d, the limit of LAPACK's 32-bit integers", m,
                    INT32_MAX);
    return RESLA_OK;
}

resla_status driver_plan_init(driver_plan *plan, resla_dtype dtype, char job, int64_t m, int64_t n,
                              message *error)
{
    TRY(driver_check_side(m, error));
    *plan = (driver_plan){.dtype = dtype, .job = job, .m = m, .n = n};
    if (gesdd_fits(plan))
        plan->drivers[plan->driver_count++] = DRIVER_GESDD;
    if (gesvd_fits(plan))
        plan->drivers[plan->driver_count++] = DRIVER_GESVD;
    if (gesvd_is_faster(plan))
        driver_prefer_gesvd(plan);
    if (gesdd_fits(plan)) {
        /* These cover gesvd's needs too. */
        plan->lwork = gesdd_work(plan);
        plan->lrwork = gesdd_real_work(plan);
        plan->liwork = 8 * n;
    } else if (gesvd_fits(plan)) {
        plan->lwork = gesvd_work(plan);
        plan->lrwork = dtype_is_complex(dtype) ? 5 * n : 0;
    } else {
        return FAIL(error, RESLA_ERROR_UNSUPPORTED,
                    "a: with sides of %" PRId64 " and %" PRId64
                    ", gesdd and gesvd both index their workspace "
                    "beyond %d, the limit of LAPACK's 32-bit integers",
                    m, n, INT32_MAX);
    }
    return RESLA_OK;
}

/* The arguments that all eight routines share, from m to lwork. */
#define SHARED_ARGUMENTS(p, x)                                                                               \
    (lapack_int)(p)->m, (lapack_int)(p)->n, (x)->a, (lapack_int)(p)->m, (x)->s, (x)->u, (lapack_int)(p)->m,  \
        (x)->vh, (lapack_int)(p)->n, (x)->work, (lapack_int)(p)->lwork

static bool run_gesdd(const driver_plan *p, const driver_arrays *x)
{
    switch (p->dtype) {
    case RESLA_F32:
        return LAPACKE_sgesdd_work(LAPACK_COL_MAJOR, p->job, SHARED_ARGUMENTS(p, x), x->iwork) == 0;
    case RESLA_F64:
        return LAPACKE_dgesdd_work(LAPACK_COL_MAJOR, p->job, SHARED_ARGUMENTS(p, x), x->iwork) == 0;
    case RESLA_C64:
        return LAPACKE_cgesdd_work(LAPACK_COL_MAJOR, p->job, SHARED_ARGUMENTS(p, x), x->rwork, x->iwork) == 0;
    default:
        return LAPACKE_zgesdd_work(LAPACK_COL_MAJOR, p->job, SHARED_ARGUMENTS(p, x), x->rwork, x->iwork) == 0;
    }
}

static bool run_gesvd(const driver_plan *p, const driver_arrays *x)
{
    switch (p->dtype) {
    case RESLA_F32:
        return LAPACKE_sgesvd_work(LAPACK_COL_MAJOR, p->job, p->job, SHARED_ARGUMENTS(p, x)) == 0;
    case RESLA_F64:
        return LAPACKE_dgesvd_work(LAPACK_COL_MAJOR, p->job, p->job, SHARED_ARGUMENTS(p, x)) == 0;
    case RESLA_C64:
        return LAPACKE_cgesvd_work(LAPACK_COL_MAJOR, p->job, p->job, SHARED_ARGUMENTS(p, x), x->rwork) == 0;
    default:
        return LAPACKE_zgesvd_work(LAPACK_COL_MAJOR, p->job, p->job, SHARED_ARGUMENTS(p, x), x->rwork) == 0;
    }
}

bool driver_run(driver which, const driver_plan *plan, const driver_arrays *arrays)
{
    own_call_begin();
    const bool converged = which == DRIVER_GESDD ? run_gesdd(plan, arrays) : run_gesvd(plan, arrays);
    own_call_end();
    return converged;
}
