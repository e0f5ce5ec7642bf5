#include "api/lapack/solve.h"

#include "api/lapack/least_squares.h"
#include "api/stand_in/pool.h"
#include "runtime/base/view.h"

#include <resla/counts.h>
#include <resla/eigh.h>
#include <stdlib.h>

/* A context keeps its largest workspace, some ten times the matrices, and the program has no way to free it.
 * From this size on, allocating again costs little beside the solve. */
static const size_t most_bytes_kept = (size_t)64 << 20;

static size_t dense_bytes(const resla_matrix *v)
{
    return (size_t)v->rows * (size_t)v->cols * resla_dtype_size(v->dtype);
}

static const resla_matrix *unless_skipped(const resla_matrix *v)
{
    return view_is_empty(v) ? NULL : v;
}

static svd_options options_for_svd(void)
{
    svd_options options;
    svd_options_init(&options);
    options.flags = SVD_ALLOW_VENDOR; /* the data crosses the bus anyway */
    return options;
}

static resla_status factorise(resla_context *ctx, const lapack_call *call, const svd_operands *x)
{
    svd_info info; /* on the host, so that the call waits even for managed memory */
    if (call->driver == SYEVD) {
        eigh_options options;
        eigh_options_init(&options);
        options.flags = call_is_upper(call) ? EIGH_UPPER : 0;
        return eigh_compute(ctx, &x->a, &x->s, unless_skipped(&x->u), &info, &options);
    }
    const svd_options options = options_for_svd();
    return svd_compute(ctx, &x->a, unless_skipped(&x->u), &x->s, unless_skipped(&x->vh), &info, &options);
}

static resla_status compute(resla_context *ctx, const lapack_call *call, const svd_operands *x,
                            message *error)
{
    const resla_status status = factorise(ctx, call, x);
    /* LAPACK too returns an infinite value and no error. */
    if (status == RESLA_OK || status == RESLA_ERROR_OVERFLOW)
        return RESLA_OK;
    return FAIL(error, status, "%s", resla_last_error(ctx));
}

/* `factor`, one of x's, belongs in A, which the solver is still reading. */
static resla_status compute_over_input(resla_context *ctx, const lapack_call *call, svd_operands *x,
                                       resla_matrix *factor, message *error)
{
    const resla_matrix place = *factor;
    char *result = malloc(dense_bytes(&place));
    if (!result)
        return FAIL(error, RESLA_ERROR_MEMORY, "cannot allocate %zu bytes on the host for the vectors",
                    dense_bytes(&place));
    *factor = resla_colmajor(result, place.dtype, place.rows, place.cols, 1);
    const resla_status status = compute(ctx, call, x, error);
    if (status == RESLA_OK)
        view_copy(&place, factor);
    free(result);
    return status;
}

static resla_status solve_on(resla_context *ctx, const lapack_call *call, const char **place, message *error)
{
    const lapack_jobs jobs = call_jobs(call);
    svd_operands x = call_operands(call);
    resla_counts before, after;
    TRY(resla_get_counts(ctx, &before, sizeof before));
    if (call->driver == GELSD)
        TRY(solve_least_squares(ctx, call, options_for_svd(), error));
    else if (jobs.u == 'O' || jobs.vt == 'O')
        TRY(compute_over_input(ctx, call, &x, jobs.u == 'O' ? &x.u : &x.vh, error));
    else
        TRY(compute(ctx, call, &x, error));
    TRY(resla_get_counts(ctx, &after, sizeof after));
    if (after.gpu_calls == before.gpu_calls)
        *place = "host";
    else
        *place = after.fallbacks == before.fallbacks ? "gpu" : "gpu-retried";
    return RESLA_OK;
}

resla_status resla_lapack_solve(const lapack_call *call, bool gpu_only, const char **place, message *error)
{
    pooled lent;
    TRY(pool_take(&lent, gpu_only, error));
    const resla_status status = solve_on(lent.ctx, call, place, error);
    const svd_operands x = call_operands(call);
    const resla_matrix b = call_b(call, max64(call->m, call->n));
    const bool is_large =
        dense_bytes(&x.a) + dense_bytes(&b) + dense_bytes(&x.u) + dense_bytes(&x.vh) > most_bytes_kept;
    pool_give_back(&lent, !is_large && status != RESLA_ERROR_MEMORY && status != RESLA_ERROR_DEVICE);
    return status;
}
