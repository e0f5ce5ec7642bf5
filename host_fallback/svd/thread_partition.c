/* When the BLAS calls of an SVD let a batch be spread over threads, and how long one takes. */
#include "host_fallback/svd/thread_partition.h"

#include "host_fallback/workers.h"
#include "runtime/base/view.h"

enum {
    /* Above this many columns gesdd applies its reflectors in blocks, through trmv and trmm, which are
     * threaded at almost any size. gesvd does so only above 128. */
    GESDD_UNBLOCKED = 32,
    /* gesvd's time over gesdd's, at the largest squares that stay on one thread. */
    REAL_GESVD_SLOWDOWN = 2,
    COMPLEX_GESVD_SLOWDOWN = 3
};

static bool stays_on_one_thread(driver which, const driver_plan *p)
{
    if (!update_stays_on_one_thread(p->dtype, p->m * (p->job == 'A' ? p->m : p->n)))
        return false;
    if (p->job == 'N')
        return true;
    const bool multiplies_by_q = p->m + 1 >= p->n * 8 / 5;
    if (multiplies_by_q && !product_stays_on_one_thread(p->dtype, p->m * p->n * p->n))
        return false;
    return which == DRIVER_GESVD || p->n <= GESDD_UNBLOCKED;
}

/* Within a factor of about two of `OPENBLAS_NUM_THREADS=1 resla-perf` on a 2.6 GHz Xeon. */
static int64_t matrix_nanoseconds(const driver_plan *p)
{
    const int64_t reduction = p->m * (p->job == 'A' ? p->m : p->n) * (8 + p->n) / 8;
    const int64_t iteration = (p->job == 'N' ? 40 : 100) * p->n * p->n;
    return 1000 + iteration + reduction * (dtype_is_complex(p->dtype) ? 3 : 1);
}

thread_partition partition_choose(driver_plan *plan, int64_t batch)
{
    if (!stays_on_one_thread(DRIVER_GESVD, plan))
        return partition_alone(batch);
    const thread_partition spread = partition_by_time(batch, matrix_nanoseconds(plan));
    if (spread.threads > 1 && !stays_on_one_thread(DRIVER_GESDD, plan)) {
        const int slowdown = dtype_is_complex(plan->dtype) ? COMPLEX_GESVD_SLOWDOWN : REAL_GESVD_SLOWDOWN;
        /* With a margin of two, since two threads may share a core. */
        if (min64(spread.threads, workers_limit()) / 2 < slowdown)
            return partition_alone(batch);
        driver_prefer_gesvd(plan);
    }
    return spread;
}
