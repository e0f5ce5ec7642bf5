/* Each matrix is copied into the workspace, scaled by a power of two and solved there, so LAPACK never sees
 * the caller's strides, a non-finite entry (on which it may not return) or an extreme scale. A wide matrix
 * is solved as its plain transpose, since QR is faster than LQ on column-major data. */
#include "host_fallback/svd/matrix_svd.h"

#include "host_fallback/entries.h"
#include "host_fallback/packed.h"
#include "host_fallback/svd/deliver.h"
#include <math.h>

/* Sums from the small end, and in units of the largest value, so that nothing is lost to cancellation. */
static double discarded_share(const resla_matrix *s, int64_t kept)
{
    const bool single = dtype_is_single(s->dtype);
    const double largest = part_get(s->data, single, 0);
    if (kept == s->rows || largest == 0)
        return 0;
    double total = 0, discarded = 0;
    for (int64_t i = s->rows - 1; i >= 0; i--) {
        const double value = part_get(s->data, single, i) / largest;
        total += value * value;
        if (i == kept)
            discarded = total;
    }
    return discarded / total;
}

scratch scratch_partition(const driver_plan *p, workspace_layout *from)
{
    /* BLAS kernels may order their sums by alignment, which therefore must not vary with the caller's. */
    (void)layout_take(from, 1, LAYOUT_ALIGNMENT, 1);
    if (from->base)
        from->size -= (uintptr_t)from->base % LAYOUT_ALIGNMENT;

    const resla_dtype real = resla_real_dtype(p->dtype);
    const int64_t vectors = p->job == 'N' ? 0 : p->n;
    scratch w = {0};
    w.a = layout_take_matrices(from, p->dtype, p->m, p->n, 1);
    w.u = layout_take_matrices(from, p->dtype, p->m, p->job == 'A' ? p->m : vectors, 1);
    w.vh = layout_take_matrices(from, p->dtype, p->n, vectors, 1);
    w.s = layout_take_matrices(from, real, p->n, 1, 1);
    w.arrays = (driver_arrays){.a = w.a.data, .u = w.u.data, .s = w.s.data, .vh = w.vh.data};
    /* OpenBLAS's complex gemv reads up to one stride past the end of a vector, and LAPACK passes it rows of
     * a, u and vh. So `work`, which is longer than any of their columns, must come after them in every
     * thread's share: otherwise that read would leave the workspace, or race with another thread. */
    w.arrays.work = layout_take(from, p->lwork, 1, resla_dtype_size(p->dtype));
    w.arrays.rwork = layout_take(from, p->lrwork, 1, resla_dtype_size(real));
    w.arrays.iwork = layout_take(from, p->liwork, 1, sizeof(int32_t));
    return w;
}

static bool factors_are_finite(const scratch *w)
{
    return isfinite(packed_largest(&w->s)) && isfinite(packed_largest(&w->u)) &&
           isfinite(packed_largest(&w->vh));
}

/* Leaves in the workspace the SVD of `tall` times *scale. */
static resla_status factor(const driver_plan *p, const scratch *w, const resla_matrix *tall, double *scale)
{
    for (int attempt = 0; attempt < p->driver_count; attempt++) {
        if (!packed_load(&w->a, tall, scale))
            return RESLA_ERROR_NOT_FINITE;
        if (attempt > 0)
            ++*w->retries;
        if (driver_run(p->drivers[attempt], p, &w->arrays) && factors_are_finite(w))
            return RESLA_OK;
    }
    return RESLA_ERROR_NO_CONVERGENCE;
}

svd_info matrix_svd(const svd_shape *shape, const driver_plan *plan, const scratch *w,
                    const svd_operands *operands, int64_t index)
{
    const resla_matrix tall = tall_input(operands, index);
    double scale = 1;
    const resla_status code = factor(plan, w, &tall, &scale);
    if (code != RESLA_OK)
        return deliver_failure(operands, index, code);
    const double discarded = discarded_share(&w->s, shape->triplets);
    const tall_factors found = {w->u, w->s, w->vh, scale};
    return (svd_info){deliver_factors(shape, &found, operands, index), 0, shape->triplets, discarded};
}
