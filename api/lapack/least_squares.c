/* Below each solution, gelsd leaves the residual in a basis that it does not return, so only its length means
 * anything. Here the first of those rows has that length, and the others are zero. */
#include "api/lapack/least_squares.h"

#include "host_fallback/entries.h"

#include <resla/linalg.h>
#include <stdlib.h>

/* Each column of b and x is the caller's times its scale. */
typedef struct scaled_fit {
    double *scales;
    resla_matrix b, x, squares;
} scaled_fit;

/* svd_lstsq gives a residual's square, which needs twice the range. This power of two moves a column no
 * further than that requires, since its solution moves with it. */
static double scale_for(const resla_matrix *b, int64_t column)
{
    double largest = 0;
    for (int64_t i = 0; i < b->rows; ++i) {
        const double complex entry = entry_get(b, i, column);
        const double part = fabs(creal(entry)) > fabs(cimag(entry)) ? fabs(creal(entry)) : fabs(cimag(entry));
        largest = part > largest ? part : largest;
    }
    if (largest == 0 || !isfinite(largest))
        return 1;
    const int64_t max_exponent = dtype_is_single(b->dtype) ? 32 : 400, exponent = ilogb(largest);
    return ldexp(1, (int)(max64(-max_exponent, min64(exponent, max_exponent)) - exponent));
}

static void copy_column(const resla_matrix *to, const resla_matrix *from, int64_t column, double scale)
{
    for (int64_t i = 0; i < from->rows; ++i) {
        const double complex entry = entry_get(from, i, column);
        entry_set(to, i, column, creal(entry) * scale, cimag(entry) * scale);
    }
}

static void write_b(const lapack_call *call, const scaled_fit *fit)
{
    const resla_matrix b = call_b(call, max64(call->m, call->n));
    const bool has_residuals = *call->rank > 0; /* LAPACK clears all of B if A is zero */
    for (int64_t j = 0; j < b.cols; ++j) {
        copy_column(&b, &fit->x, j, 1 / fit->scales[j]);
        for (int64_t i = call->n; i < call->m; ++i)
            entry_set(&b, i, j, 0, 0);
        if (call->m > call->n && has_residuals)
            entry_set(&b, call->n, j, sqrt(creal(entry_get(&fit->squares, 0, j))) / fit->scales[j], 0);
    }
}

static resla_status solve_scaled(resla_context *ctx, const lapack_call *call, const scaled_fit *fit,
                                 const svd_options *options, message *error)
{
    const svd_operands x = call_operands(call);
    const resla_matrix b = call_b(call, call->m);
    for (int64_t j = 0; j < b.cols; ++j) {
        fit->scales[j] = scale_for(&b, j);
        copy_column(&fit->b, &b, j, fit->scales[j]);
    }
    svd_info info;
    const resla_status status = svd_lstsq(
        ctx, &x.a, &fit->b, &fit->x, call->m > call->n ? &fit->squares : NULL, &x.s, NULL, &info, options);
    if (status != RESLA_OK)
        return FAIL(error, status, "%s", resla_last_error(ctx));
    *call->rank = (int32_t)info.rank;
    write_b(call, fit);
    return RESLA_OK;
}

/* With a spare column, so that the data is NULL only if memory has run out. */
static resla_matrix new_columns(resla_dtype dtype, int64_t rows, int64_t cols)
{
    resla_matrix columns = resla_colmajor(NULL, dtype, rows, cols, 1);
    columns.data = calloc((size_t)cols + 1, (size_t)rows * resla_dtype_size(dtype));
    return columns;
}

resla_status solve_least_squares(resla_context *ctx, const lapack_call *call, svd_options options,
                                 message *error)
{
    options.relative_cutoff = call_cutoff(call);
    /* With this rule too, scaling A's columns never adds to the rank, so RANK agrees with S. */
    options.max_rank = min64(call->m, call->n);
    const scaled_fit fit = {new_columns(RESLA_F64, 1, call->nrhs).data,
                            new_columns(call->dtype, call->m, call->nrhs),
                            new_columns(call->dtype, call->n, call->nrhs),
                            new_columns(resla_real_dtype(call->dtype), 1, call->nrhs)};
    const resla_status status =
        fit.scales && fit.b.data && fit.x.data && fit.squares.data
            ? solve_scaled(ctx, call, &fit, &options, error)
            : FAIL(error, RESLA_ERROR_MEMORY, "cannot allocate a copy of B on the host");
    free(fit.scales);
    free(fit.b.data);
    free(fit.x.data);
    free(fit.squares.data);
    return status;
}
