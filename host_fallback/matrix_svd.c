/* Each matrix is copied into the workspace, scaled by a power of two and solved there, so LAPACK never sees
 * the caller's strides, a non-finite entry (on which it may not return) or an extreme scale. A wide matrix
 * is solved as its plain transpose, since QR is faster than LQ on column-major data. */
#include "host_fallback/matrix_svd.h"

#include "host_fallback/entries.h"
#include "host_fallback/signs.h"
#include <float.h>
#include <math.h>
#include <string.h>

static int64_t part_count(const resla_matrix *v)
{
    return v->rows * v->cols * (dtype_is_complex(v->dtype) ? 2 : 1);
}

/* The largest magnitude of any real or imaginary part of a packed matrix; not finite if one of them is not.
 * Without their signs, floating-point numbers are ordered like their bits, with NaN above infinity. */
static double largest_part(const resla_matrix *packed)
{
    const int64_t count = part_count(packed);
    union {
        float single;
        double twice;
        int32_t single_bits;
        int64_t twice_bits;
    } part;
    int64_t largest = 0;
    if (dtype_is_single(packed->dtype)) {
        for (int64_t i = 0; i < count; i++) {
            part.single = ((const float *)packed->data)[i];
            largest = max64(largest, part.single_bits & INT32_MAX);
        }
        part.single_bits = (int32_t)largest;
        return part.single;
    }
    for (int64_t i = 0; i < count; i++) {
        part.twice = ((const double *)packed->data)[i];
        largest = max64(largest, part.twice_bits & INT64_MAX);
    }
    part.twice_bits = largest;
    return part.twice;
}

static void scale_parts(const resla_matrix *packed, double factor)
{
    const bool single = dtype_is_single(packed->dtype);
    const int64_t count = part_count(packed);
    for (int64_t i = 0; i < count; i++)
        part_set(packed->data, single, i, factor * part_get(packed->data, single, i));
}

/* The power of two that brings `largest` into [1/2, 1), or as near as a normal double can. */
static double scale_for(double largest)
{
    int exponent = 0;
    (void)frexp(largest, &exponent);
    return ldexp(1, (int)max64(DBL_MIN_EXP, min64(-exponent, DBL_MAX_EXP - 1)));
}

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

scratch scratch_partition(const driver_plan *p, layout *from)
{
    /* BLAS kernels may order their sums by alignment, which therefore must not vary with the caller's. */
    (void)layout_take(from, 1, LAYOUT_ALIGNMENT, 1);
    if (from->base)
        from->size -= (uintptr_t)from->base % LAYOUT_ALIGNMENT;

    const resla_dtype real = resla_real_dtype(p->dtype);
    const int64_t vectors = p->job == 'N' ? 0 : p->n;
    scratch w;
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

static bool is_packed(const resla_matrix *v)
{
    return v->row_stride == 1 && (v->col_stride == v->rows || v->cols == 1);
}

/* On a tiny matrix, the general copy takes longer to set up than to run. */
static void copy_matrix(const resla_matrix *to, const resla_matrix *from)
{
    if (is_packed(to) && is_packed(from))
        memcpy(to->data, from->data,
               (size_t)part_count(to) * (dtype_is_single(to->dtype) ? sizeof(float) : sizeof(double)));
    else
        view_copy(to, from);
}

static bool factors_are_finite(const scratch *w)
{
    return isfinite(largest_part(&w->s)) && isfinite(largest_part(&w->u)) && isfinite(largest_part(&w->vh));
}

/* Leaves in the workspace the SVD of `tall` times *scale. */
static resla_status factor(const driver_plan *p, const scratch *w, const resla_matrix *tall, double *scale)
{
    for (int attempt = 0; attempt < p->driver_count; attempt++) {
        copy_matrix(&w->a, tall);
        const double largest = largest_part(&w->a);
        if (!isfinite(largest))
            return RESLA_ERROR_NOT_FINITE;
        *scale = scale_for(largest);
        scale_parts(&w->a, *scale);
        if (driver_run(p->drivers[attempt], p, &w->arrays) && factors_are_finite(w))
            return RESLA_OK;
    }
    return RESLA_ERROR_NO_CONVERGENCE;
}

/* Fills matrix `index` of an output with the leading block of `from`. */
static void deliver(const resla_matrix *output, int64_t index, resla_matrix from)
{
    if (view_is_empty(output))
        return;
    const resla_matrix to = view_slice(*output, index, 1);
    from.rows = to.rows;
    from.cols = to.cols;
    copy_matrix(&to, &from);
}

/* Sets both parts of every entry in matrix `index` of an output. */
static void fill(const resla_matrix *output, int64_t index, double value)
{
    union {
        float single[2];
        double twice[2];
    } element;
    resla_matrix constant = {
        .data = &element, .dtype = output->dtype, .rows = output->rows, .cols = output->cols, .batch = 1};
    entry_set(&constant, 0, 0, value, value);
    deliver(output, index, constant);
}

static void fill_identity(const resla_matrix *output, int64_t index)
{
    if (view_is_empty(output))
        return;
    fill(output, index, 0);
    const resla_matrix to = view_slice(*output, index, 1);
    for (int64_t i = 0; i < to.rows; i++)
        entry_set(&to, i, i, 1, 0);
}

svd_info matrix_svd(const svd_shape *shape, const driver_plan *plan, const scratch *w,
                    const svd_operands *operands, int64_t index)
{
    const bool wide = shape->m < shape->n;
    const resla_matrix a = view_slice(operands->a, index, 1), tall = wide ? view_transposed(a) : a;
    double scale = 1;
    svd_info info = {.code = factor(plan, w, &tall, &scale), .rank = shape->triplets};
    if (info.code != RESLA_OK) {
        fill(&operands->u, index, NAN);
        fill(&operands->s, index, NAN);
        fill(&operands->vh, index, NAN);
        info.rank = info.code == RESLA_ERROR_NOT_FINITE ? 0 : info.rank;
        info.discarded = NAN;
        return info;
    }

    info.discarded = discarded_share(&w->s, shape->triplets);
    const bool single = dtype_is_single(w->s.dtype);
    /* LAPACK can return a negative zero. */
    for (int64_t i = 0; i < w->s.rows; i++)
        part_set(w->s.data, single, i, fabs(part_get(w->s.data, single, i)) / scale);
    if (!isfinite(largest_part(&w->s)))
        info.code = RESLA_ERROR_OVERFLOW;

    const resla_matrix u = wide ? view_transposed(w->vh) : w->u, vh = wide ? view_transposed(w->u) : w->vh;
    apply_sign_rule(shape, &u, &vh);
    deliver(&operands->u, index, u);
    deliver(&operands->s, index, w->s);
    deliver(&operands->vh, index, vh);
    return info;
}

svd_info matrix_svd_empty(const svd_operands *operands, int64_t index)
{
    fill_identity(&operands->u, index);
    fill_identity(&operands->vh, index);
    return (svd_info){0};
}
