/* The public face of the Fourier, cosine and sine transforms. */
#include "api/options.h"
#include "api/signal/fft_op.h"
#include "host_fallback/fft/host_fft.h"

#include <inttypes.h>

static resla_status check_cosine_types(const resla_array *in, resla_dtype out, int type, message *error)
{
    if (type != 2 && type != 3)
        return REFUSE("type is %d; expected 2 or 3", type);
    if (out != in->dtype)
        return REFUSE("out.dtype is %s, but in.dtype is %s", dtype_names[out], dtype_names[in->dtype]);
    if (dtype_is_complex(out) && in->ndim == RESLA_MOST_AXES)
        return REFUSE("in.ndim is %d; complex data may have one axis fewer", RESLA_MOST_AXES);
    return RESLA_OK;
}

static resla_status check_types(resla_dtype in, resla_dtype out, int direction, message *error)
{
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

/* A transform as the caller gave it. */
typedef struct request {
    const resla_array *in, *out;
    int count;
    const int *axes;
    fft_direction direction;
    const fft_options *options;
    transform_basis basis;
    int type;
} request;

static resla_status read_request(resla_context *ctx, const request *r, problem *call, fft_job *job,
                                 fft_options *options, bool executed)
{
    TRY(problem_begin(call, ctx, &fft_op, job));
    message *error = &ctx->error;
    TRY(options_read_fft(options, r->options, error));
    const bool orthogonal = options->flags & FFT_ORTHOGONALIZE ||
                            (options->norm == FFT_NORM_ORTHO && !(options->flags & FFT_NO_ORTHOGONALIZE));
    *job = (fft_job){{.count = r->count,
                      .variety = r->direction,
                      .norm = (uint16_t)options->norm,
                      .flags = options->flags & FFT_OVERWRITE_INPUT},
                     r->basis,
                     r->type,
                     r->basis != BASIS_FOURIER && orthogonal};
    call->method = options->method;
    TRY(add_operands(call, r->in, r->out));
    if (r->direction != FFT_FORWARD && r->direction != FFT_INVERSE)
        return REFUSE("direction is %d; expected FFT_FORWARD or FFT_INVERSE", r->direction);
    TRY(r->basis == BASIS_FOURIER ? check_types(r->in->dtype, r->out->dtype, r->direction, error)
                                  : check_cosine_types(r->in, r->out->dtype, r->type, error));
    TRY(signal_read_axes(call, &job->signal, MAX_RANK, r->axes));
    TRY(check_shapes(call, &job->signal, error));
    TRY(problem_place(call, executed));
    TRY(fft_check_method(call, error));
    return on_host(call) && !host_has_fftw ? FAIL(error, RESLA_ERROR_UNSUPPORTED, WITHOUT_FFTW) : RESLA_OK;
}

static resla_status compute(resla_context *ctx, request r)
{
    problem call;
    fft_job job;
    fft_options options;
    TRY(read_request(ctx, &r, &call, &job, &options, true));
    return pipeline_compute(&call);
}

static resla_status make_plan(resla_context *ctx, fft_plan **plan, request r)
{
    problem call;
    fft_job job;
    fft_options options;
    TRY(plan_check_handle(ctx, plan));
    TRY(read_request(ctx, &r, &call, &job, &options, false));
    return pipeline_plan(&call, options.flags & FFT_CALLER_WORKSPACE, plan);
}

resla_status fft_compute(resla_context *ctx, const resla_array *in, const resla_array *out, int count,
                         const int *axes, fft_direction direction, const fft_options *options)
{
    NAME_THIS_CALL(ctx);
    return compute(ctx, (request){in, out, count, axes, direction, options, BASIS_FOURIER, 0});
}

resla_status fft_plan_create(resla_context *ctx, fft_plan **plan, const resla_array *in,
                             const resla_array *out, int count, const int *axes, fft_direction direction,
                             const fft_options *options)
{
    NAME_THIS_CALL(ctx);
    return make_plan(ctx, plan, (request){in, out, count, axes, direction, options, BASIS_FOURIER, 0});
}

resla_status dct_compute(resla_context *ctx, const resla_array *in, const resla_array *out, int count,
                         const int *axes, int type, fft_direction direction, const fft_options *options)
{
    NAME_THIS_CALL(ctx);
    return compute(ctx, (request){in, out, count, axes, direction, options, BASIS_COSINE, type});
}

resla_status dct_plan_create(resla_context *ctx, fft_plan **plan, const resla_array *in,
                             const resla_array *out, int count, const int *axes, int type,
                             fft_direction direction, const fft_options *options)
{
    NAME_THIS_CALL(ctx);
    return make_plan(ctx, plan, (request){in, out, count, axes, direction, options, BASIS_COSINE, type});
}

resla_status dst_compute(resla_context *ctx, const resla_array *in, const resla_array *out, int count,
                         const int *axes, int type, fft_direction direction, const fft_options *options)
{
    NAME_THIS_CALL(ctx);
    return compute(ctx, (request){in, out, count, axes, direction, options, BASIS_SINE, type});
}

resla_status dst_plan_create(resla_context *ctx, fft_plan **plan, const resla_array *in,
                             const resla_array *out, int count, const int *axes, int type,
                             fft_direction direction, const fft_options *options)
{
    NAME_THIS_CALL(ctx);
    return make_plan(ctx, plan, (request){in, out, count, axes, direction, options, BASIS_SINE, type});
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

const char *fft_plan_method(const fft_plan *plan)
{
    return plan_method(plan);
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
