#include "api/signal/fft_op.h"

#include "fft/fft.h"
#include "host_fallback/fft/host_fft.h"

#include <math.h>
#include <strings.h>

typedef struct fft_state {
    signal_state base;
    fft_solver solver;
    unsigned moved; /* by the planned pointers */
} fft_state;

/* Host data stays on the host while its elements, times the square of the logarithm of a transform's points,
 * are below this. Short transforms stay in the host's cache. Fitted to `resla-perf --crossover` on an H100.
 */
static const double host_effort = 7e6;

static const fft_method *const *methods_for(const problem *p)
{
    return on_host(p) ? host_fft_methods : gpu_fft_methods;
}

static bool is_wanted(const problem *p, const fft_method *method)
{
    return !p->method || strcasecmp(p->method, method->name) == 0;
}

resla_status fft_check_method(const problem *call, message *error)
{
    for (const fft_method *const *method = methods_for(call); *method; ++method)
        if (is_wanted(call, *method))
            return RESLA_OK;
    return REFUSE("options.method is \"%s\"; on %s, expected auto, %sfftw", call->method,
                  call->on.ctx->description.text, on_host(call) ? "" : "cufft, fused, ");
}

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

/* The pipeline has seen to a call that names the host's method. */
static double gpu_gain(const problem *call)
{
    const double levels = log2(points_of(call->parameters, signal_of(call)));
    return host_has_fftw && !call->method
               ? (double)array_count(signal_of(call)) * levels * levels / host_effort
               : INFINITY;
}

static double scale_of(const problem *p)
{
    const fft_job *job = p->parameters;
    const double points =
        ldexp(points_of(&job->signal, signal_of(p)), job->basis == BASIS_FOURIER ? 0 : job->signal.count);
    if (job->signal.norm == FFT_NORM_ORTHO)
        return 1 / sqrt(points);
    return (job->signal.norm == FFT_NORM_FORWARD) == (job->signal.variety == FFT_FORWARD) ? 1 / points : 1;
}

/* With the real and imaginary parts along one more axis. */
static resla_array as_real(resla_array a)
{
    if (!dtype_is_complex(a.dtype))
        return a;
    a = array_real_parts(a);
    a.shape[a.ndim] = 2;
    a.strides[a.ndim++] = 1;
    return a;
}

/* An inverse is of the other type, and an axis of length 1 only has a factor. */
static void make_cosines(fft_problem *p, const fft_job *job)
{
    p->in = as_real(p->in), p->out = as_real(p->out);
    p->sign *= job->type == 2 ? 1 : -1;
    for (int i = 0; i < p->in.ndim; ++i)
        if (p->axes >> i & 1 && p->in.shape[i] == 1) {
            p->axes &= ~(1U << i);
            p->scale *= (double)fft_end_weight(p) * (p->sign < 0 ? 2 : 1);
        }
}

static resla_status choose(fft_solver *solver, const problem *chunk)
{
    const fft_method *named = NULL;
    double least = INFINITY;
    for (const fft_method *const *method = methods_for(chunk); *method; ++method) {
        const double cycles =
            is_wanted(chunk, *method) ? (*method)->cycles(&solver->problem, &chunk->on.gpu->caps) : INFINITY;
        named = is_wanted(chunk, *method) ? *method : named;
        if (cycles < least)
            least = cycles, solver->method = *method;
    }
    return solver->method ? RESLA_OK
                          : FAIL(chunk->on.gpu->error, RESLA_ERROR_UNSUPPORTED,
                                 "options.method is \"%s\", which cannot do this problem: %s", chunk->method,
                                 named ? named->limits : "");
}

static resla_status run(const signal_state *s, const problem *chunk, void *const data[ARRAY_COUNT],
                        void *workspace)
{
    const fft_solver *solver = &((const fft_state *)s)->solver;
    return solver->method->run(solver->state, chunk->on.gpu, data[ARRAY_IN], data[ARRAY_OUT], workspace);
}

static resla_status create(void *state, const problem *chunk, requirements *needs)
{
    const fft_job *job = chunk->parameters;
    signal_state *s = state;
    fft_solver *solver = &((fft_state *)state)->solver;
    signal_state_begin(s, chunk);
    needs->method = "none";
    if (chunk->is_idle)
        return RESLA_OK;
    const bool staged = needs_staging(chunk, ARRAY_IN);
    s->run = run;
    s->in_place = chunk->in_place && !staged;
    s->spends_staging = staged && (chunk->in_place || !dtype_is_complex(s->local[ARRAY_OUT].dtype) ||
                                   scale_of(chunk) != 1 || job->orthogonal);
    solver->problem =
        (fft_problem){s->local[ARRAY_IN],
                      s->local[ARRAY_OUT],
                      .last = job->signal.axes[job->signal.count - 1],
                      .sign = job->signal.variety,
                      .scale = scale_of(chunk),
                      .in_place = s->in_place,
                      .spends_input = staged || chunk->in_place || job->signal.flags & FFT_OVERWRITE_INPUT,
                      .basis = job->basis,
                      .orthogonal = job->orthogonal};
    for (int i = 0; i < job->signal.count; ++i)
        solver->problem.axes |= 1U << job->signal.axes[i];
    if (job->basis != BASIS_FOURIER)
        make_cosines(&solver->problem, job);
    TRY(choose(solver, chunk));
    TRY(solver->method->create(solver, chunk->on.gpu));
    s->in_place &= !solver->ignores_sharing;
    s->alignment[ARRAY_IN] = solver->in_alignment;
    s->alignment[ARRAY_OUT] = solver->out_alignment;
    s->solver_size = solver->workspace_size;
    ((fft_state *)state)->moved = signal_moved(s, chunk);
    needs->method = solver->method->name;
    needs->held_size = solver->held_size;
    needs->safe_size = signal_size_for(s, signal_fussy(s, chunk));
    return RESLA_OK;
}

static void destroy(void *state, device *gpu)
{
    const fft_solver *solver = &((fft_state *)state)->solver;
    if (solver->state)
        solver->method->destroy(solver->state, gpu);
}

static void describe(const void *state, const problem *call, message *to)
{
    const fft_state *s = state;
    const fft_method *method = s->solver.method ? s->solver.method : *methods_for(call);
    message_append(to, "%s on the %s%s", method->title, on_host(call) ? "host: " : "GPU",
                   on_host(call) ? call->on.host_reason : "");
    if (!call->is_idle)
        method->describe(s->solver.state, s->moved >> ARRAY_IN & 1, s->moved >> ARRAY_OUT & 1, to);
}

const op fft_op = {.names = {"in", NULL, "out"},
                   .inputs = ARRAY_OUT,
                   .takes_arrays = true,
                   .parameters_size = sizeof(fft_job),
                   .key_size = sizeof(fft_job),
                   .state_size = sizeof(fft_state),
                   .prefix = "fft",
                   .host_method = "fftw",
                   .keeps_vendor_plans = true,
                   .gpu_gain = gpu_gain,
                   .batch_axes = signal_batch_axes,
                   .create = create,
                   .workspace_size = signal_chunk_size,
                   .run = signal_run,
                   .destroy = destroy,
                   .describe = describe};
