/* The range finder of Halko, Martinsson and Tropp (2011), with shifted power iterations. From Y = A Omega,
 * each round takes an orthonormal basis Q of Y and the SVD of Z = Ah Q = V S Wh, so that A is near U S Vh
 * with U = Q W. The next Y is (A Ah - alpha) U / S = A V - alpha U / S, where alpha, half the least value's
 * square, centres the unwanted part of the spectrum on zero. The GPU takes the same steps. */
#include "host_fallback/svd/randomized.h"

#include "host_fallback/blas.h"
#include "host_fallback/entries.h"
#include "host_fallback/packed.h"
#include "host_fallback/svd/deliver.h"
#include "solver/common/sketch.h"

resla_status randomized_plan_init(randomized_plan *plan, const svd_shape *shape, const svd_options *options,
                                  message *error)
{
    const int64_t m = max64(shape->m, shape->n), n = min64(shape->m, shape->n);
    *plan = (randomized_plan){.dtype = shape->dtype,
                              .m = m,
                              .n = n,
                              .width = sketch_width(shape->triplets, options->oversampling, n),
                              .seed = options->seed,
                              .iterations = options->power_iterations};
    TRY(driver_check_side(m, error));
    return plan->width ? driver_plan_init(&plan->small, shape->dtype, 'S', n, plan->width, error) : RESLA_OK;
}

static void draw(const resla_matrix *omega, uint64_t seed)
{
    for (int64_t j = 0; j < omega->cols; j++)
        for (int64_t i = 0; i < omega->rows; i++)
            entry_set(omega, i, j, sketch_entry(seed, i, j, 0),
                      dtype_is_complex(omega->dtype) ? sketch_entry(seed, i, j, 1) : 0);
}

randomized_scratch randomized_prepare(const randomized_plan *plan, workspace_layout *from)
{
    const resla_dtype dtype = plan->dtype;
    const int64_t m = plan->m, n = plan->n, width = plan->width;
    /* First, since it also aligns what follows. */
    randomized_scratch w = {.small = scratch_partition(&plan->small, from)};
    w.a = layout_take_matrices(from, dtype, m, n, 1);
    w.y = layout_take_matrices(from, dtype, m, width, 1);
    w.u = layout_take_matrices(from, dtype, m, width, 1);
    w.omega = layout_take_matrices(from, dtype, n, width, 1);
    w.z = layout_take_matrices(from, dtype, n, width, 1);
    w.v = layout_take_matrices(from, dtype, n, width, 1);
    w.s = layout_take_matrices(from, resla_real_dtype(dtype), width, 1, 1);
    w.wh = layout_take_matrices(from, dtype, width, width, 1);
    w.basis_work = layout_take(from, blas_basis_work(width), 1, resla_dtype_size(dtype));
    if (from->base)
        draw(&w.omega, plan->seed);
    return w;
}

/* From Y to U, S and V. */
static bool project(const randomized_plan *plan, const randomized_scratch *w)
{
    const int64_t width = plan->width;
    const svd_shape shape = {plan->dtype, plan->n, width, 1, width, width, width};
    const svd_operands small = {w->z, w->v, w->s, w->wh, NULL};
    blas_basis(&w->y, w->basis_work);
    blas_gemm(ADJOINT_A_B, &w->a, &w->y, 0, &w->z);
    if (matrix_svd(&shape, &plan->small, &w->small, &small, 0).code != RESLA_OK)
        return false;
    blas_gemm(A_ADJOINT_B, &w->y, &w->wh, 0, &w->u);
    return true;
}

/* From those to the next Y. */
static void advance(const randomized_scratch *w)
{
    const double least = creal(entry_get(&w->s, w->s.rows - 1, 0));
    packed_copy(&w->y, &w->u);
    for (int64_t j = 0; j < w->y.cols; j++) {
        const resla_matrix column = view_block(w->y, 0, j, w->y.rows, 1);
        packed_scale(&column, least > 0 ? least / creal(entry_get(&w->s, j, 0)) * least / 2 : 0);
    }
    blas_gemm(A_B, &w->a, &w->v, -1, &w->y);
}

static bool iterate(const randomized_plan *plan, const randomized_scratch *w)
{
    blas_gemm(A_B, &w->a, &w->omega, 0, &w->y);
    for (int round = 0; project(plan, w); round++) {
        if (round == plan->iterations)
            return true;
        advance(w);
    }
    return false;
}

svd_info randomized_svd(const svd_shape *shape, const randomized_plan *plan, const randomized_scratch *w,
                        const svd_operands *operands, int64_t index)
{
    const resla_matrix tall = tall_input(operands, index);
    double scale = 1;
    if (!packed_load(&w->a, &tall, &scale))
        return deliver_failure(operands, index, RESLA_ERROR_NOT_FINITE);
    if (plan->width && !iterate(plan, w))
        return deliver_failure(operands, index, RESLA_ERROR_NO_CONVERGENCE);

    const resla_matrix kept = view_block(w->s, 0, 0, shape->triplets, 1);
    const double total = packed_squares(&w->a);
    const double discarded = total > 0 ? fmax(0, 1 - packed_squares(&kept) / total) : 0;
    packed_conjugate(&w->v);
    const tall_factors found = {w->u, w->s, view_transposed(w->v), scale};
    return (svd_info){deliver_factors(shape, &found, operands, index), 0, shape->triplets, discarded};
}
