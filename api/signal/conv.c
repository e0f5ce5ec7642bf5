/* The public face of convolution. */
#include "api/options.h"
#include "api/pipeline/execute.h"
#include "api/signal/signal.h"
#include "fft/common/conv_arrays.h"
#include "fft/fft.h"
#include "host_fallback/fft/host_fft.h"
#include "runtime/base/layout.h"
#include "runtime/transfer/staging.h"

#include <inttypes.h>
#include <math.h>
#include <stddef.h>
#include <string.h>
#include <strings.h>

/* A cached plan keeps no filter. Each call prepares its own in the workspace, so none can disturb another. An
 * explicit plan keeps it prepared, or if it is cut, as it was given, for each chunk to prepare its own part.
 */
typedef struct conv_parameters {
    signal_job job;
    conv_extras extras; /* the last of the key */
    bool keeps_filter, has_filter;
    resla_array filter; /* as the caller has it; a plan that keeps it is made for a dense one of its own */
} conv_parameters;

typedef struct conv_state {
    signal_state base;
    conv_solver solver; /* with no method if the input or the output is empty */
    bool is_prepared;   /* the plan's own memory has the filter so */
} conv_state;

/* Host data that takes fewer cycles than this stays on the host. Fitted to `resla-perf --crossover` on an
 * H100. */
static const double host_cycles = 1.1e5;

enum { MAX_SUMMED_TAPS = 64 };

/* SciPy's name for whichever method that transforms is the fastest. */
static const conv_method any_transform = {.name = "fft", .limits = WITHOUT_FFTW};

static const conv_method *method_named(const conv_method *const *table, const char *name)
{
    return strcasecmp(name, any_transform.name) == 0 ? &any_transform : conv_method_named(table, name);
}

static const conv_method *const *methods_for(const problem *p)
{
    return on_host(p) ? host_conv_methods : gpu_conv_methods;
}

/* A choice among one back end's methods. */
typedef struct candidates {
    const conv_method *const *table;
    const conv_adapter *adapter;
    const device_caps *caps;
} candidates;

/* The fastest of the methods, or the named one, and its cycles: INFINITY if it cannot do the problem. An axis
 * with one tap may as well be part of the batch, so that is tried too. */
static double fastest(conv_solver *best, const conv_parameters *wanted, const resla_array views[ARRAY_COUNT],
                      candidates among, const conv_method *named)
{
    const signal_job *job = &wanted->job;
    const conv_method *alone[] = {named, NULL, NULL};
    for (const conv_method *const *m = among.table; named && *m; ++m)
        alone[1] = *m != named && strcmp((*m)->name, named->name) == 0 ? *m : alone[1];
    const conv_method *const *const tried = !named                    ? among.table
                                            : named == &any_transform ? among.table + 1
                                                                      : alone;
    double cycles = INFINITY;
    unsigned one_tap = 0;
    for (int i = 0; i < job->count; ++i)
        one_tap |= (unsigned)(views[ARRAY_FILTER].shape[job->axes[i]] == 1) << i;
    for (unsigned dropped = 0; dropped < (1U << job->count) - 1; ++dropped) {
        if (dropped & ~one_tap)
            continue;
        conv_arrays given = {views[ARRAY_IN], views[ARRAY_FILTER], views[ARRAY_OUT], .count = 0};
        for (int i = 0; i < job->count; ++i)
            if (!(dropped >> i & 1))
                given.axes[given.count++] = job->axes[i];
        const conv_problem recast =
            conv_problem_of(&given, (conv_mode)job->variety, job->flags, wanted->extras);
        conv_method_improve(best, &cycles, tried, among.adapter, &recast, among.caps);
    }
    return cycles;
}

/* A small filter is summed directly whatever the cost, so that each output's error follows its own terms. If
 * the border is zero, it may have been passed as the input. */
static double choose(conv_solver *best, const conv_parameters *wanted, const resla_array views[ARRAY_COUNT],
                     candidates among, const conv_method *named)
{
    double taps = 1, entries = wanted->extras.border == CONV_BORDER_ZERO ? 1 : INFINITY;
    for (int i = 0; i < wanted->job.count; ++i) {
        taps *= (double)views[ARRAY_FILTER].shape[wanted->job.axes[i]];
        entries *= (double)views[ARRAY_IN].shape[wanted->job.axes[i]];
    }
    const double direct = !named && fmin(taps, entries) <= MAX_SUMMED_TAPS
                              ? fastest(best, wanted, views, among, *among.table)
                              : INFINITY;
    return isinf(direct) ? fastest(best, wanted, views, among, named) : direct;
}

static double gpu_gain(const problem *call)
{
    const conv_method *named = call->method ? method_named(host_conv_methods, call->method) : NULL;
    if (call->method && !named)
        return INFINITY;
    return !problem_has(call, ARRAY_IN)
               ? 0
               : choose(&(conv_solver){0}, call->parameters, call->operands,
                        (candidates){host_conv_methods, &host_conv_adapter, NULL}, named) /
                     host_cycles;
}

/* Returns the prepared filter, and sets the method's own part of the workspace. */
static void *partition(const conv_state *s, void *kept, workspace_layout *room, void **rest)
{
    void *prepared = s->is_prepared ? kept : layout_take(room, 1, 1, s->solver.prepared_size);
    *rest = layout_take(room, 1, 1, s->solver.workspace_size);
    return prepared;
}

static resla_status run(const signal_state *base, const problem *chunk, void *const data[ARRAY_COUNT],
                        void *workspace)
{
    const conv_state *s = (const conv_state *)base;
    const conv_solver *solver = &s->solver;
    device *gpu = chunk->on.gpu;
    if (!solver->method) {
        const resla_array out = array_at(base->local[ARRAY_OUT], data[ARRAY_OUT]);
        if (out.data)
            base->on->copy(gpu, &out, NULL, 0);
        return RESLA_OK;
    }
    void *rest = NULL, *prepared = partition(s, chunk->kept, &(workspace_layout){workspace, 0}, &rest);
    if (data[ARRAY_FILTER])
        TRY(solver->method->set_filter(solver, gpu, data[ARRAY_FILTER], prepared, rest));
    if (data[ARRAY_OUT])
        TRY(conv_solver_run(solver, gpu, data[ARRAY_IN], prepared, data[ARRAY_OUT], rest));
    return RESLA_OK;
}

static resla_status create(void *state, const problem *chunk, requirements *needs)
{
    const conv_parameters *given = chunk->parameters;
    const conv_method *named = chunk->method ? method_named(methods_for(chunk), chunk->method) : NULL;
    conv_state *s = state;
    device *gpu = chunk->on.gpu;
    signal_state_begin(&s->base, chunk);
    s->base.run = run;
    needs->method = named ? named->name : "none";
    if (!problem_has(chunk, ARRAY_IN))
        return RESLA_OK;
    conv_solver solver = {0};
    const candidates among = {methods_for(chunk), on_host(chunk) ? &host_conv_adapter : &gpu_conv_adapter,
                              &gpu->caps};
    (void)choose(&solver, given, s->base.local, among, named);
    if (!solver.method && !named)
        return FAIL(gpu->error, RESLA_ERROR_MEMORY,
                    "the workspace for these shapes of in and filter overflows");
    if (!solver.method)
        return FAIL(gpu->error, RESLA_ERROR_UNSUPPORTED,
                    "options.method is \"%s\", which cannot do this problem: %s%s", named->name,
                    named->limits ? "" : "it is for when ", named->limits ? named->limits : named->reason);
    TRY(conv_solver_create(&solver, gpu));
    s->solver = solver;
    s->is_prepared = given->keeps_filter && !chunk->is_part;
    workspace_layout room = {NULL, 0};
    (void)partition(s, NULL, &room, &(void *){NULL});
    s->base.alignment[ARRAY_IN] = solver.in_alignment;
    s->base.alignment[ARRAY_OUT] = solver.out_alignment;
    s->base.solver_size = room.size;
    const resla_array distinct = array_distinct(given->filter);
    const bool moves_filter =
        s->is_prepared && !arrays_lie_alike(&given->filter, &s->base.local[ARRAY_FILTER]);
    needs->method = solver.method->name;
    needs->held_size = solver.held_size;
    needs->kept_size = s->is_prepared        ? solver.prepared_size
                       : given->keeps_filter ? array_bytes(&distinct)
                                             : 0;
    needs->safe_size =
        signal_size_for(&s->base, signal_fussy(&s->base, chunk) | (unsigned)moves_filter << ARRAY_FILTER);
    return RESLA_OK;
}

static void destroy(void *state, device *gpu)
{
    conv_solver *solver = &((conv_state *)state)->solver;
    if (solver->method && solver->method->destroy)
        solver->method->destroy(solver, gpu);
}

static void describe(const void *state, const problem *call, message *to)
{
    const conv_method *method = ((const conv_state *)state)->solver.method;
    if (!method)
        message_append(to, "none: the input is empty");
    else
        message_append(to, "%s on the %s: %s", method->name, on_host(call) ? "host" : "GPU",
                       call->method ? named_by_caller : method->reason);
    if (((const conv_state *)state)->solver.adapter)
        message_append(to, "; types, borders and passed channels take passes of their own");
    if (method && on_host(call) && !call->method)
        message_append(to, "; %s", call->on.host_reason);
}

/* A chunk would number its channels afresh. */
static unsigned batch_axes(const problem *call)
{
    const conv_extras *extras = &((const conv_parameters *)call->parameters)->extras;
    return signal_batch_axes(call) & ~((unsigned)(extras->passed != 0) << extras->channel_axis);
}

static const op conv_op = {.names = {"in", "filter", "out"},
                           .inputs = ARRAY_OUT,
                           .takes_arrays = true,
                           .integer_operands = 1 << ARRAY_IN | 1 << ARRAY_OUT,
                           .parameters_size = sizeof(conv_parameters),
                           .key_size = offsetof(conv_parameters, keeps_filter),
                           .state_size = sizeof(conv_state),
                           .prefix = "conv",
                           .host_method = "fftw",
                           .keeps_vendor_plans = true,
                           .gpu_gain = gpu_gain,
                           .batch_axes = batch_axes,
                           .create = create,
                           .workspace_size = signal_chunk_size,
                           .run = signal_run,
                           .destroy = destroy,
                           .describe = describe};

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

static resla_status check_method(const problem *call, message *error)
{
    if (!call->method || method_named(methods_for(call), call->method))
        return RESLA_OK;
    message_set(error, "options.method is \"%s\"; on %s, expected auto, fft", call->method,
                call->on.ctx->description.text);
    for (const conv_method *const *m = methods_for(call); *m; ++m)
        if (conv_method_named(methods_for(call), (*m)->name) == *m)
            message_append(error, ", %s", (*m)->name);
    message_append(error, "%s", on_host(call) ? "" : ", fftw");
    return RESLA_ERROR_ARGUMENT;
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
    return check_method(&r->call, error);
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
