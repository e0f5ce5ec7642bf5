/* A call in terms of svd_compute and eigh_compute. */
#include "api/cusolver/companion.h"
#include "api/cusolver/finish.h"
#include "api/cusolver/module.h"
#include "runtime/base/view.h"
#include "runtime/device/cuda_status.h"
#include "runtime/device/launch.h"

#include <resla/eigh.h>

static const resla_matrix *if_wanted(const resla_matrix *factor)
{
    return factor->data ? factor : NULL;
}

static resla_status compute(resla_context *ctx, const dn_call *call, const dn_operands *x, svd_info *outcomes)
{
    if (!call_is_eigh(call))
        return svd_compute(ctx, &x->a, if_wanted(&x->u), &x->s, if_wanted(&x->vh), outcomes, NULL);
    eigh_options options;
    eigh_options_init(&options);
    options.flags = call->jobv == 'U' ? EIGH_UPPER : 0;
    return eigh_compute(ctx, &x->a, &x->s, if_wanted(&x->u), outcomes, &options);
}

/* A call on pinned host memory returns a matrix's failure. Like any other, it belongs in devInfo. */
static bool has_run(resla_status status)
{
    return status == RESLA_OK || status == RESLA_ERROR_NOT_FINITE || status == RESLA_ERROR_NO_CONVERGENCE ||
           status == RESLA_ERROR_OVERFLOW;
}

/* cuSOLVER's devInfo for no convergence. */
static int failure_info(const dn_call *call)
{
    return call_is_jacobi(call) || call->driver == GESVDA ? (int)min64(call->m, call->n) + 1 : 1;
}

static bool is_capturing(void *stream)
{
    enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    return cudaStreamIsCapturing(stream, &capture) != cudaSuccess || capture != cudaStreamCaptureStatusNone;
}

/* The handle may be on another stream by the time that the report is fetched. */
static resla_status mark_report(companion *c, void *stream, message *error)
{
    if (is_capturing(stream))
        return RESLA_OK;
    if (!c->reported)
        TRY(cuda_status(cudaEventCreateWithFlags(&c->reported, cudaEventDisableTiming), "creating an event",
                        error));
    return cuda_status(cudaEventRecord(c->reported, stream), "recording an event", error);
}

/* `x` has the results, and `wanted` says where they belong. */
static resla_status finish(companion *c, const dn_call *call, const dn_operands *x, const dn_operands *wanted,
                           int record, message *error)
{
    const dn_scratch scratch = call_scratch(call);
    void *stream = call->stream;
    launch_dev_info(stream, call->info, scratch.outcomes, call->batch, failure_info(call));
    if (call->residuals)
        launch_residuals(stream, *x, scratch);
    if (record != NO_RECORD)
        launch_store_report(stream, record, x->s, scratch.outcomes);
    if (call->jobu == 'O')
        launch_assign(stream, wanted->u, x->u, false);
    if (call->jobv == 'O')
        launch_assign(stream, wanted->vh, x->vh, false);
    if (x->vh.data && call->driver != GESVD && dtype_is_complex(call->dtype))
        launch_assign(stream, view_transposed(x->vh), view_transposed(x->vh), true);
    TRY(launch_status(error));
    if (record != NO_RECORD)
        TRY(mark_report(c, stream, error));
    if (call->perturbation)
        *call->perturbation = 0; /* gesvdp shifts a matrix that is nearly singular, and Resla never does */
    if (!call->residuals)
        return RESLA_OK;
    const size_t bytes = (size_t)call->batch * sizeof(double);
    return pool_explain(&c->lent, resla_copy(c->lent.ctx, call->residuals, scratch.sums, bytes), error);
}

static dn_outcome solve_with(companion *c, const dn_call *call, int record, message *error)
{
    if (call->residuals && is_capturing(call->stream))
        return FAIL(error, FAILED, "h_R_nrmF must be NULL during graph capture");
    const dn_scratch scratch = call_scratch(call);
    const dn_operands wanted = call_operands(call);
    dn_operands x = wanted;
    resla_matrix *over_a = call->jobu == 'O' ? &x.u : call->jobv == 'O' ? &x.vh : NULL;
    if (over_a)
        *over_a = resla_colmajor(scratch.factor, call->dtype, over_a->rows, over_a->cols, call->batch);
    if (!has_run(pool_explain(&c->lent, compute(c->lent.ctx, call, &x, scratch.outcomes), error)))
        return DECLINED;
    return finish(c, call, &x, &wanted, record, error) == RESLA_OK ? SERVED : FAILED;
}

static dn_outcome solve(const dn_call *call, int record, message *error)
{
    companion *c = NULL;
    if (companion_enter(&c, call->handle, call->stream, error) != RESLA_OK)
        return DECLINED;
    const dn_outcome outcome = solve_with(c, call, record, error);
    companion_leave(c);
    return outcome;
}

static resla_status fetch_with(companion *c, void *stream, int record, jacobi_report *report, message *error)
{
    if (is_capturing(stream))
        return FAIL(error, RESLA_ERROR_CAPTURE,
                    "the residual and sweeps cannot be read during graph capture");
    if (!c->fetched)
        TRY(pool_explain(&c->lent, resla_alloc(c->lent.ctx, &c->fetched, sizeof *report), error));
    if (c->reported)
        TRY(cuda_status(cudaStreamWaitEvent(stream, c->reported, 0), "following an event", error));
    launch_load_report(stream, c->fetched, record);
    TRY(launch_status(error));
    return pool_explain(&c->lent, resla_copy(c->lent.ctx, report, c->fetched, sizeof *report), error);
}

static resla_status fetch(void *handle, void *stream, int record, jacobi_report *report, message *error)
{
    companion *c = NULL;
    TRY(companion_enter(&c, handle, stream, error));
    const resla_status status = fetch_with(c, stream, record, report, error);
    companion_leave(c);
    return status;
}

const dn_module resla_cusolver_module = {solve, fetch, companion_forget};
