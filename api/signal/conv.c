/* The public face of convolution. */
#include "api/options.h"
#include "api/pipeline/execute.h"
#include "api/signal/conv_op.h"
#include "fft/fft.h"
#include "host_fallback/fft/host_fft.h"
#include "runtime/base/layout.h"
#include "runtime/transfer/staging.h"

#include <inttypes.h>

static resla_status check_convolved_axis(const problem *call, int axis, int mode, message *error)
{
    const int64_t n = call->operands[ARRAY_IN].shape[axis], taps = call->operands[ARRAY_FILTER].shape[axis];
    if (taps == 0)
        return REFUSE("filter.shape[%d] is 0, but a convolved axis needs at least one tap", axis);
    if (taps > n && (mode == CONV_VALID || mode == CONV_CIRCULAR))
        return REFUSE("filter.shape[%d] is %" PRId64
                      "; in this mode it must be at most in.shape[%d] (%" PRId64 ")",
                      axis, taps, axis, n);
    const int64_t outputs = mode == CONV_FULL ? n + taps - 1 : mode == CONV_VALID ? n - taps + 1 : n;
    return signal_expect(call, ARRAY_OUT, axis, outputs, "for this in, filter and mode");
}

static resla_status check_types(const problem *call, const signal_job *job, message *error)
{
    const resla_dtype in = call->operands[ARRAY_IN].dtype, filter = call->operands[ARRAY_FILTER].dtype,
                      out = call->operands[ARRAY_OUT].dtype;
    const bool real = !dtype_is_complex(filter);
    if (in != filter && !(real && dtype_is_integer(in)))
        return REFUSE("filter.dtype is %s, but in.dtype is %s", dtype_names[filter], dtype_names[in]);
    if (out != filter && !(real && dtype_is_integer(out)))
        return REFUSE("out.dtype is %s, but filter.dtype is %s", dtype_names[out], dtype_names[filter]);
    if (job->flags & CONV_INTEGERS && filter != RESLA_F64)
        return REFUSE("options.flags has CONV_INTEGERS, so %s.dtype must be %s, not %s",
                      in == filter ? "in" : "filter", dtype_names[RESLA_F64], dtype_names[filter]);
    return RESLA_OK;
}

static bool is_convolved(const signal_job *job, int axis)
{
    bool found = false;
    for (int i = 0; i < job->count; ++i)
        found |= job->axes[i] == axis;
    return found;
}

static resla_status check_shapes(const problem *call, const signal_job *job, message *error)
{
    const resla_array *in = &call->operands[ARRAY_IN];
    if (job->variety < CONV_FULL || job->variety > CONV_CAUSAL)
        return REFUSE("mode is %d, which is no mode", job->variety);
    TRY(check_types(call, job, error));
    for (int i = 0; i < in->ndim; ++i) {
        if (is_convolved(job, i)) {
            TRY(check_convolved_axis(call, i, job->variety, error));
            continue;
        }
        if (call->operands[ARRAY_FILTER].shape[i] != 1)
            TRY(signal_expect(call, ARRAY_FILTER, i, in->shape[i], "like in.shape there, or 1"));
        TRY(signal_expect(call, ARRAY_OUT, i, in->shape[i], "like in.shape there"));
    }
    return RESLA_OK;
}

static resla_status read_border(conv_parameters *to, conv_border border, message *error)
{
    if ((unsigned)border > CONV_BORDER_WRAP)
        return REFUSE("options.border is %d, which is no border", (int)border);
    if (to->job.variety == CONV_CIRCULAR && border != CONV_BORDER_ZERO && border != CONV_BORDER_WRAP)
        return REFUSE("options.border is %d, but CONV_CIRCULAR wraps", (int)border);
    to->extras.border =
        to->job.variety == CONV_CIRCULAR || to->job.variety == CONV_VALID ? CONV_BORDER_ZERO : border;
    return RESLA_OK;
}

static resla_status read_channels(conv_parameters *to, const problem *call, const conv_options *options,
                                  message *error)
{
    const resla_array *in = &call->operands[ARRAY_IN];
    const uint64_t passed = options->passed_channels;
    const int given = options->channel_axis, ndim = (int)in->ndim;
    if (!passed)
        return RESLA_OK;
    if (given < -ndim || given >= ndim)
        return REFUSE("options.channel_axis is %d, but in.ndim is %d", given, ndim);
    const int axis = given < 0 ? given + ndim : given;
    if (is_convolved(&to->job, axis))
        return REFUSE("options.channel_axis is %d, which is a convolved axis", given);
    if (in->shape[axis] < 64 && passed >> in->shape[axis])
        return REFUSE("options.passed_channels is %#" PRIx64 ", but in.shape[%d] is %" PRId64, passed, axis,
                      in->shape[axis]);
    for (int i = 0; i < ndim; ++i)
        TRY(signal_expect(call, ARRAY_OUT, i, in->shape[i],
                          "like in.shape there, for options.passed_channels"));
    to->extras.channel_axis = axis;
    to->extras.passed = passed;
    return RESLA_OK;
}

typedef struct request {
    problem call;
    conv_parameters parameters;
    conv_options options;
} request;

static resla_status read_request(resla_context *ctx, request *r, const resla_array *const given[ARRAY_COUNT],
                                 int count, const int *axes, conv_mode mode, const conv_options *options,
                                 bool executed)
{
    TRY(problem_begin(&r->call, ctx, &conv_op, &r->parameters));
    message *error = &ctx->error;
    TRY(options_read_conv(&r->options, options, error));
    r->parameters = (conv_parameters){.job = {.count = count,
                                              .variety = (int)mode,
                                              .flags = r->options.flags & (CONV_CORRELATE | CONV_INTEGERS)}};
    for (int i = 0; i < ARRAY_COUNT; ++i)
        TRY(problem_add_array(&r->call, i, given[i]));
    r->call.method = r->options.method;
    r->call.is_idle = array_is_empty(given[ARRAY_OUT]);
    TRY(signal_read_axes(&r->call, &r->parameters.job, MAX_RANK, axes));
    TRY(check_shapes(&r->call, &r->parameters.job, error));
    TRY(read_border(&r->parameters, r->options.border, error));
    TRY(read_channels(&r->parameters, &r->call, &r->options, error));
    TRY(problem_place(&r->call, executed));
    return conv_check_method(&r->call, error);
}

resla_status conv_compute(resla_context *ctx, const resla_array *in, const resla_array *filter,
                          const resla_array *out, int count, const int *axes, conv_mode mode,
                          const conv_options *options)
{
    NAME_THIS_CALL(ctx);
    request r;
    TRY(read_request(ctx, &r, (const resla_array *[]){in, filter, out}, count, axes, mode, options, true));
    return pipeline_compute(&r.call);
}

resla_status conv_plan_create(resla_context *ctx, conv_plan **plan, const resla_array *in,
                              const resla_array *filter, const resla_array *out, int count, const int *axes,
                              conv_mode mode, const conv_options *options)
{
    NAME_THIS_CALL(ctx);
    request r;
    TRY(plan_check_handle(ctx, plan));
    TRY(read_request(ctx, &r, (const resla_array *[]){in, filter, out}, count, axes, mode, options, false));
    r.parameters.keeps_filter = true;
    r.parameters.filter = r.call.operands[ARRAY_FILTER];
    r.call.operands[ARRAY_FILTER] = staging_array(&r.parameters.filter, &(workspace_layout){NULL, 0});
    r.call.on_device[ARRAY_FILTER] = !on_host(&r.call);
    return pipeline_plan(&r.call, r.options.flags & CONV_CALLER_WORKSPACE, plan);
}

/* Into a plan that is cut, on an entered context. */
static resla_status copy_filter(op_plan *own, const problem *call)
{
    device *gpu = call->on.gpu;
    const resla_array from = array_distinct(call->operands[ARRAY_FILTER]),
                      to = staging_array(&from, &(workspace_layout){call->kept, 0});
    TRY(pipeline_admit(call));
    if (any_needs_staging(call)) {
        TRY(stage_in(call, to, from));
        return device_wait(gpu);
    }
    TRY(plan_lend(own));
    TRY(wait_for_operands(call));
    (on_host(call) ? &host_engine : &gpu_engine)->copy(gpu, &to, &from, 1);
    return on_host(call) ? RESLA_OK : device_submitted(gpu);
}

resla_status conv_plan_set_filter(conv_plan *plan, const resla_array *filter, void *workspace,
                                  size_t workspace_size)
{
    NAME_THIS_CALL(plan_context(plan));
    op_plan *own = (op_plan *)plan;
    problem call;
    TRY(plan_begin_call(plan, &conv_op, &call));
    conv_parameters *parameters = (conv_parameters *)own->parameters;
    TRY(problem_add_array(&call, ARRAY_FILTER, filter));
    TRY(check_as_planned(&call, &(problem){.operands[ARRAY_FILTER] = parameters->filter}));
    if (own->schedule.chunks == 1) {
        TRY(pipeline_execute(plan, &call, workspace, workspace_size));
    } else {
        TRY(check_addresses(&call));
        TRY(problem_locate(&call));
        TRY(context_enter(call.on.ctx));
        TRY(context_leave(call.on.ctx, copy_filter(own, &call)));
    }
    parameters->has_filter = true;
    return RESLA_OK;
}

resla_status conv_plan_execute(conv_plan *plan, const resla_array *in, const resla_array *out,
                               void *workspace, size_t workspace_size)
{
    NAME_THIS_CALL(plan_context(plan));
    const op_plan *own = (op_plan *)plan;
    problem call;
    TRY(plan_begin_call(plan, &conv_op, &call));
    TRY(problem_add_array(&call, ARRAY_IN, in));
    TRY(problem_add_array(&call, ARRAY_OUT, out));
    if (!((const conv_parameters *)call.parameters)->has_filter)
        return FAIL(call.on.gpu->error, RESLA_ERROR_ARGUMENT,
                    "plan has no filter yet; conv_plan_set_filter comes first");
    TRY(check_as_planned(&call, &own->problem));
    if (own->schedule.chunks > 1)
        call.operands[ARRAY_FILTER] = array_at(own->problem.operands[ARRAY_FILTER], call.kept);
    return pipeline_execute(plan, &call, workspace, workspace_size);
}

size_t conv_plan_workspace_size(const conv_plan *plan)
{
    return plan_workspace_size(plan);
}

const char *conv_plan_describe(const conv_plan *plan)
{
    return plan_describe(plan);
}

const char *conv_plan_method(const conv_plan *plan)
{
    return plan_method(plan);
}

resla_backend conv_plan_backend(const conv_plan *plan)
{
    return plan_backend(plan);
}

void conv_plan_destroy(conv_plan *plan)
{
    NAME_THIS_CALL(plan_context(plan));
    plan_destroy(plan);
}
