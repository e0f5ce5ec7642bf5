/* As for the SVD, workspaces are sized from LAPACK's documentation and never by a query.
 *
 * syevd and syev call symv, which OpenBLAS hands to its pool from n = 6. So a small real matrix goes to sbev,
 * as a band of n - 1 subdiagonals, whose rotations stay on the calling thread. With a leading dimension of n
 * + 1, that band is the lower triangle as it lies. */
#include "host_fallback/eigh/drivers.h"

#include "host_fallback/blas.h"
#include "host_fallback/own_call.h"
#include "host_fallback/packed.h"
#include <inttypes.h>
#include <lapacke.h>

/* sbev comes first if n <= MAX_BAND_ORDER. */
enum { MAX_BAND_ORDER = 32 };

/* heevd's her2 stays on the calling thread if n <= MAX_SERIAL_COMPLEX_ORDER. */
enum { MAX_SERIAL_COMPLEX_ORDER = 16 };

resla_status eigh_drivers_init(eigh_drivers *drivers, const eigh_shape *shape, message *error)
{
    const int64_t n = shape->n, linear = (6 + LAPACK_BLOCK) * n + LAPACK_BLOCK_TRIANGLE;
    if (linear > INT32_MAX)
        return FAIL(
            error, RESLA_ERROR_UNSUPPORTED,
            "a: with a side of %" PRId64
            ", syevd and syev both index their workspace beyond %d, the limit of LAPACK's 32-bit integers",
            n, INT32_MAX);
    const bool vectors = shape->vectors && shape->count > 0, is_complex = dtype_is_complex(shape->dtype);
    const bool syevd_fits = !vectors || 2 * n * n + linear <= INT32_MAX;
    const int64_t square = vectors && syevd_fits ? n * n : 0;
    *drivers = (eigh_drivers){shape->dtype,
                              vectors ? 'V' : 'N',
                              n,
                              {DRIVER_SYEVD, DRIVER_SYEV},
                              2,
                              .lwork = (is_complex ? 1 : 2) * square + linear,
                              .lrwork = is_complex ? 2 * square + 5 * n + 1 : 0,
                              .liwork = 5 * n + 3};
    if (n <= MAX_BAND_ORDER && !is_complex) { /* hbev's phases of denormal entries are not of length one */
        drivers->order[0] = DRIVER_SBEV;
        drivers->order[1] = DRIVER_SYEVD;
    } else if (!syevd_fits) {
        drivers->order[0] = DRIVER_SYEV;
        drivers->count = 1;
    }
    return RESLA_OK;
}

bool eigh_stays_on_one_thread(const eigh_drivers *drivers)
{
    return drivers->n <= (dtype_is_complex(drivers->dtype) ? MAX_SERIAL_COMPLEX_ORDER : MAX_BAND_ORDER);
}

const char *eigh_driver_name(const eigh_drivers *drivers)
{
    static const char *const names[][2] = {
        [DRIVER_SYEVD] = {"syevd", "heevd"}, [DRIVER_SYEV] = {"syev", "heev"}, [DRIVER_SBEV] = {"sbev"}};
    return names[drivers->order[0]][dtype_is_complex(drivers->dtype)];
}

/* The alignment is fixed, and `work` follows the matrices, for the reasons that the SVD's scratch_partition
 * gives. */
eigh_arrays eigh_arrays_take(const eigh_drivers *drivers, workspace_layout *from)
{
    const resla_dtype dtype = drivers->dtype, real = resla_real_dtype(dtype);
    const int64_t n = drivers->n;
    eigh_arrays x;
    layout_align(from);
    x.a = layout_take_matrices(from, dtype, n, n, 1);
    x.v = drivers->order[0] == DRIVER_SBEV ? layout_take_matrices(from, dtype, n, n, 1) : x.a;
    x.v.cols = drivers->job == 'V' ? n : 0;
    x.w = layout_take_matrices(from, real, n, 1, 1);
    x.work = layout_take(from, drivers->lwork, 1, resla_dtype_size(dtype));
    x.rwork = layout_take(from, drivers->lrwork, 1, resla_dtype_size(real));
    x.iwork = layout_take(from, drivers->liwork, 1, sizeof(int32_t));
    return x;
}

/* Calls a driver's routine for the type, whose arguments end differently if that is complex. */
#define DRIVE(real, hermitian, shared, real_rest, complex_rest)                                              \
    (p->dtype == RESLA_F32   ? LAPACKE_s##real##_work(shared, real_rest)                                     \
     : p->dtype == RESLA_F64 ? LAPACKE_d##real##_work(shared, real_rest)                                     \
     : p->dtype == RESLA_C64 ? LAPACKE_c##hermitian##_work(shared, complex_rest)                             \
                             : LAPACKE_z##hermitian##_work(shared, complex_rest))
#define LIST(...) __VA_ARGS__
#define DENSE LAPACK_COL_MAJOR, p->job, 'L', n, x->a.data, n, x->w.data, x->work
#define BAND LAPACK_COL_MAJOR, p->job, 'L', n, n - 1, x->a.data, n + 1, x->w.data, x->v.data, n

static lapack_int run(eigh_driver which, const eigh_drivers *p, const eigh_arrays *x)
{
    const lapack_int n = (lapack_int)p->n, lwork = (lapack_int)p->lwork, lrwork = (lapack_int)p->lrwork,
                     liwork = (lapack_int)p->liwork;
    if (which == DRIVER_SBEV)
        return p->dtype == RESLA_F32 ? LAPACKE_ssbev_work(BAND, x->work) : LAPACKE_dsbev_work(BAND, x->work);
    if (which == DRIVER_SYEV)
        return DRIVE(syev, heev, DENSE, lwork, LIST(lwork, x->rwork));
    return DRIVE(syevd, heevd, DENSE, LIST(lwork, x->iwork, liwork),
                 LIST(lwork, x->rwork, lrwork, x->iwork, liwork));
}

bool eigh_driver_run(eigh_driver which, const eigh_drivers *drivers, const eigh_arrays *x)
{
    own_call_begin();
    const bool converged = run(which, drivers, x) == 0;
    own_call_end();
    if (which != DRIVER_SBEV && x->v.data != x->a.data)
        packed_copy(&x->v, &x->a);
    return converged;
}
