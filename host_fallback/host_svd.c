/* Each matrix is copied into the workspace, scaled by a power of two and solved there, so LAPACK never sees
 * the caller's strides, a non-finite entry (on which it may not return) or an extreme scale. A wide matrix
 * is solved as its plain transpose, since QR is faster than LQ on column-major data. */
#include "host_fallback/host_svd.h"

#include "runtime/layout.h"
#include "runtime/view.h"
#include <complex.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>

/* Real number `at` of an array of any type, where a complex element counts as two. */
static double part_get(const void *data, bool single, int64_t at)
{
    return single ? ((const float *)data)[at] : ((const double *)data)[at];
}

static void part_set(void *data, bool single, int64_t at, double value)
{
    if (single)
        ((float *)data)[at] = (float)value;
    else
        ((double *)data)[at] = value;
}

static double complex entry_get(const resla_matrix *v, int64_t row, int64_t col)
{
    const int64_t at = row * v->row_stride + col * v->col_stride;
    if (!dtype_is_complex(v->dtype))
        return part_get(v->data, dtype_is_single(v->dtype), at);
    return dtype_is_single(v->dtype) ? ((const float complex *)v->data)[at]
                                     : ((const double complex *)v->data)[at];
}

static void entry_set(const resla_matrix *v, int64_t row, int64_t col, double real, double imaginary)
{
    const int64_t at = row * v->row_stride + col * v->col_stride;
    const bool single = dtype_is_single(v->dtype);
    if (dtype_is_complex(v->dtype)) {
        part_set(v->data, single, 2 * at, real);
        part_set(v->data, single, 2 * at + 1, imaginary);
    } else {
        part_set(v->data, single, at, real);
    }
}

static int64_t part_count(const resla_matrix *v)
{
    return v->rows * v->cols * (dtype_is_complex(v->dtype) ? 2 : 1);
}

/* The largest magnitude of any real or imaginary part of a packed matrix; infinity if one is not finite. */
static double largest_part(const resla_matrix *packed)
{
    const int64_t count = part_count(packed);
    double largest = 0;
    for (int64_t i = 0; i < count; i++) {
        const double size = fabs(part_get(packed->data, dtype_is_single(packed->dtype), i));
        if (!isfinite(size))
            return INFINITY;
        largest = size > largest ? size : largest;
    }
    return largest;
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

static double squared_magnitude(double complex z)
{
    return creal(z) * creal(z) + cimag(z) * cimag(z);
}

static void rotate_row(const resla_matrix *v, int64_t row, double complex phase)
{
    for (int64_t j = 0; j < v->cols; j++) {
        const double complex rotated = entry_get(v, row, j) * phase;
        entry_set(v, row, j, creal(rotated), cimag(rotated));
    }
}

static int64_t sign_pivot(const resla_matrix *vh, int64_t row)
{
    double largest = 0;
    for (int64_t j = 0; j < vh->cols; j++)
        largest = fmax(largest, squared_magnitude(entry_get(vh, row, j)));
    int64_t pivot = 0;
    while (squared_magnitude(entry_get(vh, row, pivot)) < SVD_SIGN_SHARE * SVD_SIGN_SHARE * largest)
        pivot++;
    return pivot;
}

/* Applied to U even when Vh is skipped, so that U is the same with and without it. */
static void apply_sign_rule(const svd_shape *shape, const resla_matrix *u, const resla_matrix *vh)
{
    const resla_matrix u_transposed = view_transposed(*u);
    const int64_t paired = min64(shape->u_cols, shape->triplets);
    for (int64_t i = 0; i < max64(paired, shape->vh_rows); i++) {
        const int64_t pivot = sign_pivot(vh, i);
        const double complex entry = entry_get(vh, i, pivot);
        const double size = cabs(entry);
        if (entry != size) {
            rotate_row(vh, i, conj(entry) / size);
            if (i < paired)
                rotate_row(&u_transposed, i, entry / size);
        }
        entry_set(vh, i, pivot, size, 0);
    }
}

/* Sums from the small end, and in units of the largest value, so that nothing is lost to cancellation. */
static double discarded_share(const resla_matrix *s, int64_t kept)
{
    const double largest = creal(entry_get(s, 0, 0));
    if (largest == 0)
        return 0;
    double total = 0, discarded = 0;
    for (int64_t i = s->rows - 1; i >= 0; i--) {
        total += squared_magnitude(entry_get(s, i, 0) / largest);
        if (i == kept)
            discarded = total;
    }
    return discarded / total;
}

/* The workspace, as LAPACK's arrays and as views of the tall problem's matrices. */
typedef struct scratch {
    driver_arrays arrays;
    resla_matrix a, u, s, vh;
} scratch;

static resla_matrix take_matrix(layout *from, resla_dtype dtype, int64_t rows, int64_t cols)
{
    return resla_colmajor(layout_take(from, rows, cols, resla_dtype_size(dtype)), dtype, rows, cols, 1);
}

static scratch partition(const driver_plan *p, layout *from)
{
    /* BLAS kernels may order their sums by alignment, which therefore must not vary with the caller's. */
    (void)layout_take(from, 1, LAYOUT_ALIGNMENT, 1);
    if (from->base)
        from->size -= (uintptr_t)from->base % LAYOUT_ALIGNMENT;

    const resla_dtype real = resla_real_dtype(p->dtype);
    const int64_t vectors = p->job == 'N' ? 0 : p->n;
    scratch w;
    w.a = take_matrix(from, p->dtype, p->m, p->n);
    w.u = take_matrix(from, p->dtype, p->m, p->job == 'A' ? p->m : vectors);
    w.vh = take_matrix(from, p->dtype, p->n, vectors);
    w.s = take_matrix(from, real, p->n, 1);
    w.arrays = (driver_arrays){.a = w.a.data, .u = w.u.data, .s = w.s.data, .vh = w.vh.data};
    w.arrays.work = layout_take(from, p->lwork, 1, resla_dtype_size(p->dtype));
    w.arrays.rwork = layout_take(from, p->lrwork, 1, resla_dtype_size(real));
    w.arrays.iwork = layout_take(from, p->liwork, 1, sizeof(int32_t));
    return w;
}

static bool factors_are_finite(const scratch *w)
{
    return isfinite(largest_part(&w->s)) && isfinite(largest_part(&w->u)) && isfinite(largest_part(&w->vh));
}

/* Leaves in the workspace the SVD of `tall` times *scale. */
static resla_status factor(const driver_plan *p, const scratch *w, const resla_matrix *tall, double *scale)
{
    view_copy(&w->a, tall);
    const double largest = largest_part(&w->a);
    if (!isfinite(largest))
        return RESLA_ERROR_NOT_FINITE;
    *scale = scale_for(largest);
    if (p->gesdd) {
        scale_parts(&w->a, *scale);
        if (driver_gesdd(p, &w->arrays) && factors_are_finite(w))
            return RESLA_OK;
        view_copy(&w->a, tall);
    }
    scale_parts(&w->a, *scale);
    return p->gesvd && driver_gesvd(p, &w->arrays) && factors_are_finite(w) ? RESLA_OK
                                                                            : RESLA_ERROR_NO_CONVERGENCE;
}

/* Fills matrix `index` of an output with the leading block of `from`. */
static void deliver(const resla_matrix *output, int64_t index, resla_matrix from)
{
    if (view_is_empty(output))
        return;
    const resla_matrix to = view_slice(*output, index, 1);
    from = view_block(from, 0, 0, to.rows, to.cols);
    view_copy(&to, &from);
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

static svd_info solve(const host_plan *plan, const scratch *w, const svd_operands *operands, int64_t index)
{
    const svd_shape *shape = &plan->shape;
    const bool wide = shape->m < shape->n;
    const resla_matrix a = view_slice(operands->a, index, 1), tall = wide ? view_transposed(a) : a;
    double scale = 1;
    svd_info info = {.code = factor(&plan->tall, w, &tall, &scale), .rank = shape->triplets};
    if (info.code != RESLA_OK) {
        fill(&operands->u, index, NAN);
        fill(&operands->s, index, NAN);
        fill(&operands->vh, index, NAN);
        info.rank = info.code == RESLA_ERROR_NOT_FINITE ? 0 : info.rank;
        info.discarded = NAN;
        return info;
    }

    info.discarded = discarded_share(&w->s, shape->triplets);
    /* LAPACK can return a negative zero. */
    for (int64_t i = 0; i < w->s.rows; i++)
        entry_set(&w->s, i, 0, cabs(entry_get(&w->s, i, 0)) / scale, 0);
    if (!isfinite(largest_part(&w->s)))
        info.code = RESLA_ERROR_OVERFLOW;

    const resla_matrix u = wide ? view_transposed(w->vh) : w->u, vh = wide ? view_transposed(w->u) : w->vh;
    apply_sign_rule(shape, &u, &vh);
    deliver(&operands->u, index, u);
    deliver(&operands->s, index, w->s);
    deliver(&operands->vh, index, vh);
    return info;
}

static void solve_empty(const svd_operands *operands, int64_t batch)
{
    /* A batch that occupies no memory can be of any length. */
    if (!operands->info && view_is_empty(&operands->u) && view_is_empty(&operands->vh))
        return;
    for (int64_t b = 0; b < batch; b++) {
        fill_identity(&operands->u, b);
        fill_identity(&operands->vh, b);
        if (operands->info)
            operands->info[b] = (svd_info){0};
    }
}

static bool shape_is_empty(const svd_shape *shape)
{
    return shape->m == 0 || shape->n == 0 || shape->batch == 0;
}

resla_status host_svd_plan(host_plan *plan, const svd_shape *shape, message *error)
{
    *plan = (host_plan){.shape = *shape, .driver = "gesdd"};
    if (shape_is_empty(shape))
        return RESLA_OK;

    const int64_t k = min64(shape->m, shape->n), vectors = max64(shape->u_cols, shape->vh_rows);
    char job = 'N';
    if (vectors > 0)
        job = vectors > k ? 'A' : 'S';
    TRY(driver_plan_init(&plan->tall, shape->dtype, job, max64(shape->m, shape->n), k, error));
    if (!plan->tall.gesdd)
        plan->driver = "gesvd";

    layout sizing = {0};
    (void)partition(&plan->tall, &sizing);
    if (sizing.size == SIZE_MAX)
        return FAIL(error, RESLA_ERROR_MEMORY,
                    "a: the workspace for %" PRId64 " x %" PRId64 " exceeds the address space", shape->m,
                    shape->n);
    plan->workspace_size = sizing.size;
    return RESLA_OK;
}

verdict host_svd_execute(const host_plan *plan, const svd_operands *operands, void *workspace)
{
    if (shape_is_empty(&plan->shape)) {
        solve_empty(operands, plan->shape.batch);
        return 0;
    }
    layout pieces = {.base = workspace};
    const scratch w = partition(&plan->tall, &pieces);
    verdict first_failure = 0;
    for (int64_t b = 0; b < plan->shape.batch; b++) {
        const svd_info info = solve(plan, &w, operands, b);
        if (operands->info)
            operands->info[b] = info;
        if (info.code != RESLA_OK && !first_failure)
            first_failure = VERDICT(b, info.code);
    }
    return first_failure;
}
