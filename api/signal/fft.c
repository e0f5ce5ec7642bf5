/* The public face of the FFT. */
#include "api/options.h"
#include "api/signal/signal.h"
#include "fft/common/fft_route.h"
#include "host_fallback/fft/host_fft.h"

#include <inttypes.h>
#include <math.h>

typedef struct fft_state {
    signal_state base;
    fft_route route;
    unsigned moved; /* by the planned pointers */
} fft_state;

/* Host data stays on the host while its elements, times the square of the logarithm of a transform's points,
 * are below this. Short transforms stay in the host's cache. Fitted to `resla-perf --crossover` on an H100.
 */
static const double host_effort = 7e6;

static double points_of(const signal_job *job, const resla_array *signal)
{
    double points = 1;
    for (int i = 0; i < job->count; ++i)
        points *= (double)signal->shape[job->axes[i]];
    return points;
}

static const resla_array *signal_of(const problem *p)
{
    return &p->operands[((const signal_job *)p->parameters)->variety == FFT_FORWARD ? ARRAY_IN : ARRAY_OUT];
}

static double gpu_gain(const problem *call)
{
    const double levels = log2(points_of(call->parameters, signal_of(call)));
    return host_has_fftw ? (double)array_count(signal_of(call)) * levels * levels / host_effort : INFINITY;
}

static double scale_of(const problem *p)
{
    const signal_job *job = p->parameters;
    const double points = points_of(job, signal_of(p));
    if (job->norm == FFT_NORM_ORTHO)
        return 1 / sqrt(points);
    return (job->norm == FFT_NORM_FORWARD) == (job->variety == FFT_FORWARD) ? 1 / points : 1;
}

static resla_status run(const signal_state *s, const problem *chunk, void *const data[ARRAY_COUNT],
                        void *workspace)
{
    return fft_route_run(&((const fft_state *)s)->route, chunk->on.gpu, data[ARRAY_IN], data[ARRAY_OUT],
                         workspace);
}

static resla_status create(void *state, const problem *chunk, requirements *needs)
{
    const signal_job *job = chunk->parameters;
    signal_state *s = state;
    fft_route *route = &((fft_state *)state)->route;
    signal_state_begin(s, chunk);
    if (chunk->is_idle)
        return RESLA_OK;
    const bool staged = needs_staging(chunk, ARRAY_IN);
    s->run = run;
    s->in_place = chunk->in_place && !staged;
    s->spends_staging =
        staged && (chunk->in_place || !dtype_is_complex(s->local[ARRAY_OUT].dtype) || scale_of(chunk) != 1);
    fft_problem wanted = {s->local[ARRAY_IN],
                          s->local[ARRAY_OUT],
                          .last = job->axes[job->count - 1],
                          .sign = job->variety,
                          .scale = scale_of(chunk),
                          .in_place = s->in_place,
                          .spends_input = staged || chunk->in_place || job->flags & FFT_OVERWRITE_INPUT};
    for (int i = 0; i < job->count; ++i)
        wanted.axes |= 1U << job->axes[i];
    TRY(fft_route_create(route, s->on, &wanted, chunk->on.gpu));
    /* Between two copies, it makes no difference whether the arrays share their memory. */
    s->in_place &= route->source_place != IN_WORKSPACE || route->target_place != IN_WORKSPACE;
    s->alignment[ARRAY_IN] = route->in_alignment;
    s->alignment[ARRAY_OUT] = route->out_alignment;
    s->solver_size = route->workspace_size;
    ((fft_state *)state)->moved = signal_moved(s, chunk);
    needs->held_size = route->plan.held_size;
    needs->safe_size = signal_size_for(s, signal_fussy(s, chunk));
    return RESLA_OK;
}

static void destroy(void *state, device *gpu)
{
    (void)gpu;
    fft_route_destroy(&((fft_state *)state)->route);
}

static void describe(const void *state, const problem *call, message *to)
{
    const fft_state *s = state;
    message_append(to, "%s on the %s%s", s->base.on->library, on_host(call) ? "host: " : "GPU",
                   on_host(call) ? call->on.host_reason : "");
    if (!call->is_idle)
        fft_route_describe(&s->route, s->moved >> ARRAY_IN & 1, s->moved >> ARRAY_OUT & 1, to);
}

static const op fft_op = {.names = {"in", NULL, "out"},
                          .inputs = ARRAY_OUT,
                          .takes_arrays = true,
                          .parameters_size = sizeof(signal_job),
                          .key_size = sizeof(signal_job),
                          .state_size = sizeof(fft_state),
                          .prefix = "fft",
                          .keeps_vendor_plans = true,
                          .gpu_gain = gpu_gain,
                          .batch_axes = signal_batch_axes,
                          .create = create,
                          .workspace_size = signal_chunk_size,
                          .run = signal_run,
                          .destroy = destroy,
                          .describe = describe};

static resla_status check_types(resla_dtype in, resla_dtype out, int direction, message *error)
{
    if (direction != FFT_FORWARD && direction != FFT_INVERSE)
        return REFUSE("direction is %d; expected FFT_FORWARD or FFT_INVERSE", direction);
    if (out != dtype_complex(in) && (out != resla_real_dtype(in) || in == out))
        return REFUSE("out.dtype is %s, but in.dtype is %s; they need one precision, and one must be complex",
                      dtype_names[out], dtype_names[in]);
    if (direction == FFT_FORWARD && !dtype_is_complex(out))
        return REFUSE("direction is FFT_FORWARD, but out.dtype is real, which needs FFT_INVERSE");
    if (direction == FFT_INVERSE && !dtype_is_complex(in))
        return REFUSE("direction is FFT_INVERSE, but in.dtype is real, which needs FFT_FORWARD");
    return RESLA_OK;
}

static resla_status check_shapes(const problem *call, const signal_job *job, message *error)
{
    const resla_array *in = &call->operands[ARRAY_IN], *out = &call->operands[ARRAY_OUT];
    const int halved = in->dtype != out->dtype ? job->axes[job->count - 1] : -1;
    const int whole = dtype_is_complex(out->dtype) ? ARRAY_IN : ARRAY_OUT;
    for (int i = 0; i < job->count; ++i) {
        const int axis = job->axes[i], operand = in->shape[axis] == 0 ? ARRAY_IN : whole;
        if (call->operands[operand].shape[axis] == 0)
            return REFUSE("%s.shape[%d] is 0, but a transformed axis needs at least one point",
                          call->op->names[operand], axis);
    }
    for (int i = 0; i < in->ndim; ++i)
        if (i != halved)
            TRY(signal_expect(call, ARRAY_OUT, i, in->shape[i], "like in.shape there"));
    const int half = whole == ARRAY_IN ? ARRAY_OUT : ARRAY_IN;
    if (halved < 0 || call->operands[half].shape[halved] == call->operands[whole].shape[halved] / 2 + 1)
        return RESLA_OK;
    return REFUSE("%s.shape[%d] is %" PRId64 "; it must be n / 2 + 1, where n is %s.shape[%d] (%" PRId64 ")",
                  call->op->names[half], halved, call->operands[half].shape[halved], call->op->names[whole],
                  halved, call->operands[whole].shape[halved]);
}

static resla_status add_operands(problem *p, const resla_array *in, const resla_array *out)
{
    TRY(problem_add_array(p, ARRAY_IN, in));
    TRY(problem_add_array(p, ARRAY_OUT, out));
    p->in_place = in->data && in->data == out->data;
    p->is_idle = array_is_empty(out);
    return RESLA_OK;
}

typedef struct request {
    problem call;
    signal_job job;
    fft_options options;
} request;

static resla_status read_request(resla_context *ctx, request *r, const resla_array *in,
                                 const resla_array *out, int count, const int *axes, fft_direction direction,
                                 const fft_options *options, bool executed)
{
    TRY(problem_begin(&r->call, ctx, &fft_op, &r->job));
    message *error = &ctx->error;
    TRY(options_read_fft(&r->options, options, error));
    r->job = (signal_job){.count = count,
                          .variety = direction,
                          .norm = (uint16_t)r->options.norm,
                          .flags = r->options.flags & FFT_OVERWRITE_INPUT};
    TRY(add_operands(&r->call, in, out));
    TRY(check_types(in->dtype, out->dtype, direction, error));
    TRY(signal_read_axes(&r->call, &r->job, MAX_RANK, axes));
    TRY(check_shapes(&r->call, &r->job, error));
    TRY(problem_place(&r->call, executed));
    return on_host(&r->call) && !host_has_fftw ? FAIL(error, RESLA_ERROR_UNSUPPORTED, WITHOUT_FFTW)
                                               : RESLA_OK;
}

resla_status fft_compute(resla_context *ctx, const resla_array *in, const resla_array *out, int count,
                         const int *axes, fft_direction direction, const fft_options *options)
{
    NAME_THIS_CALL(ctx);
    request r;
    TRY(read_request(ctx, &r, in, out, count, axes, direction, options, true));
    return pipeline_compute(&r.call);
}

resla_status fft_plan_create(resla_context *ctx, fft_plan **plan, const resla_array *in,
                             const resla_array *out, int count, const int *axes, fft_direction direction,
                             const fft_options *options)
{
    NAME_THIS_CALL(ctx);
    request r;
    TRY(plan_check_handle(ctx, plan));
    TRY(read_request(ctx, &r, in, out, count, axes, direction, options, false));
    return pipeline_plan(&r.call, r.options.flags & FFT_CALLER_WORKSPACE, plan);
}

resla_status fft_plan_execute(fft_plan *plan, const resla_array *in, const resla_array *out, void *workspace,
                              size_t workspace_size)
{
    NAME_THIS_CALL(plan_context(plan));
    problem call;
    TRY(plan_begin_call(plan, &fft_op, &call));
    TRY(add_operands(&call, in, out));
    TRY(check_as_planned(&call, planned_problem(plan)));
    return pipeline_execute(plan, &call, workspace, workspace_size);
}

size_t fft_plan_workspace_size(const fft_plan *plan)
{
    return plan_workspace_size(plan);
}

const char *fft_plan_describe(const fft_plan *plan)
{
    return plan_describe(plan);
}

resla_backend fft_plan_backend(const fft_plan *plan)
{
    return plan_backend(plan);
}

void fft_plan_destroy(fft_plan *plan)
{
    NAME_THIS_CALL(plan_context(plan));
    plan_destroy(plan);
}
