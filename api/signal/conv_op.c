#include "api/signal/conv_op.h"

#include "fft/fft.h"
#include "host_fallback/fft/host_fft.h"
#include "runtime/base/layout.h"

#include <math.h>
#include <stddef.h>
#include <strings.h>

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

/* The fastest of the methods, or the named one, and its cycles: INFINITY if it cannot do the problem. An axis
 * with one tap may as well be part of the batch, so that is tried too. */
static double fastest(conv_solver *best, const conv_parameters *wanted, const resla_array views[ARRAY_COUNT],
                      conv_candidates among, const conv_method *named)
{
    const signal_job *job = &wanted->job;
    if (named == &any_transform)
        ++among.table;
    else if (named)
        among.name = named->name;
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
        conv_method_improve(best, &cycles, among, &recast);
    }
    return cycles;
}

/* A small filter is summed directly whatever the cost, so that each output's error follows its own terms. If
 * the border is zero, it may have been passed as the input. */
static double choose(conv_solver *best, const conv_parameters *wanted, const resla_array views[ARRAY_COUNT],
                     conv_candidates among, const conv_method *named)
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
                        (conv_candidates){host_conv_methods, .adapter = &host_conv_adapter}, named) /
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
    const conv_candidates among = {
        methods_for(chunk), on_host(chunk) ? &host_conv_adapter : &gpu_conv_adapter, .caps = &gpu->caps};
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

const op conv_op = {.names = {"in", "filter", "out"},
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

resla_status conv_check_method(const problem *call, message *error)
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
